//! The `scree` program, run as users run it.

mod animation;
mod commands;
mod data;
mod dataset;
mod formats;
mod parts;
mod poser;
mod program;
mod publish;
mod structure;
mod survey;
#[cfg(target_os = "linux")]
mod window;
mod worm;
