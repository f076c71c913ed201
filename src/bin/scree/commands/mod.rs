//! The commands that need no window.

mod bake;
mod bench;
mod check;
mod dataset;
mod doctor;
mod info;
mod pack;
mod publish;
mod render;

use std::ffi::OsString;

use anyhow::Result;

use crate::arguments::{self, Command, View};
use crate::terminal;

/// Runs a command line, whose first word is the program's name. Gives the exit status.
pub fn run(words: impl IntoIterator<Item = OsString>, view: fn(View) -> Result<()>) -> u8 {
    terminal::start_logging();
    let command = match arguments::parse(words) {
        Ok(command) => command,
        Err(usage) => {
            _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    let result = match command {
        Command::View(arguments) => view(arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Dataset(arguments) => dataset::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Bake(arguments) => bake::run(&arguments),
        Command::Pack(arguments) => pack::run(arguments),
        Command::Publish(arguments) => publish::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Doctor(arguments) => doctor::run(&arguments),
        Command::Completions { shell } => {
            terminal::print_own(String::from_utf8_lossy(&arguments::completions(shell)).trim_end())
        }
    };
    result.inspect_err(|error| log::error!("{error:#}")).is_err().into()
}
