//! The `scree` program: the viewer and the headless commands. It uses the library's public API alone.

mod arguments;
mod camera_file;
mod commands;
mod content;
mod demo;
mod inputs;
mod markup;
mod parts;
mod player;
mod reports;
mod saving;
mod series;
mod staging;
mod survey;
mod terminal;
mod text;
mod viewer;

use std::process::ExitCode;

fn main() -> ExitCode {
    commands::run(std::env::args_os(), viewer::run).into()
}
