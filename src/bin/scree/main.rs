//! The `scree` program: the viewer and the headless commands. It uses the library's public API alone.

mod arguments;
mod commands;
mod content;
mod demo;
mod inputs;
mod markup;
mod parts;
mod player;
mod reports;
mod saving;
mod survey;
mod terminal;
mod text;
mod viewer;

use std::process::ExitCode;

use arguments::Command;

fn main() -> ExitCode {
    terminal::start_logging();
    let result = match arguments::parse() {
        Command::View(arguments) => viewer::run(arguments),
        Command::Render(arguments) => commands::render::run(&arguments),
        Command::Bench(arguments) => commands::bench::run(&arguments),
        Command::Bake(arguments) => commands::bake::run(&arguments),
        Command::Pack(arguments) => commands::pack::run(arguments),
        Command::Info(arguments) => commands::info::run(&arguments),
        Command::Check(arguments) => commands::check::run(&arguments),
        Command::Doctor(arguments) => commands::doctor::run(&arguments),
        Command::Completions { shell } => {
            terminal::print_own(String::from_utf8_lossy(&arguments::completions(shell)).trim_end())
        }
    };
    result.inspect_err(|error| log::error!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
