//! The `scree` program, run as users run it.

mod commands;
mod data;
mod program;
