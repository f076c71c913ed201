//! What panels and tools ask of the editor. They hold only their own state, so it acts for them once they are done.

use std::path::PathBuf;

use scree::scene::NodeId;

use super::bindings::Bindings;
use super::command::Command;

/// What replaces the open scene.
#[derive(Clone)]
pub enum Leave {
    New,
    /// Without a file, the demo.
    Open(Option<PathBuf>),
    Quit,
}

/// What a file is chosen for.
#[derive(Clone)]
pub enum Purpose {
    Open,
    Add,
    Save(Option<Leave>),
    Export,
    Screenshot,
}

pub enum Request {
    Run(Command),
    /// A click on a node, or on nothing.
    Choose(Option<NodeId>),
    /// After asking about unsaved work.
    Leave(Leave),
    SaveAndLeave(Leave),
    DiscardAndLeave(Leave),
    UseFile(Purpose, PathBuf),
}

/// How the commands stand in this frame, and what has been asked for in it.
pub struct Commands<'a> {
    pub available: Vec<Command>,
    /// Those that stand for what is in force.
    pub in_force: Vec<Command>,
    pub bindings: &'a Bindings,
    pub requests: &'a mut Vec<Request>,
}

impl Commands<'_> {
    pub fn can_run(&self, command: Command) -> bool {
        self.available.contains(&command)
    }

    pub fn is_on(&self, command: Command) -> bool {
        self.in_force.contains(&command)
    }

    pub fn run(&mut self, command: Command) {
        self.requests.push(Request::Run(command));
    }
}
