//! What panels and tools ask of the editor. They hold only their own state, so it acts for them once they are done.

use std::path::PathBuf;

use scree::Camera;
use scree::glam::{DVec3, UVec2};

use super::bindings::Bindings;
use super::command::Command;
use super::selection::{Item, Selection};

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
    Picture(Order),
    Measurements,
    Profile,
    Pack,
}

/// A picture that is to be drawn apart from the window.
#[derive(Clone, Copy)]
pub struct Order {
    pub size: UVec2,
    /// Makes it an orthophoto, with this length of ground to a pixel. Its size then follows from that.
    pub resolution: Option<f64>,
    pub is_transparent: bool,
}

pub enum Request {
    Run(Command),
    /// A click on a node or a part, or on nothing.
    Choose(Option<Item>),
    /// Adds it to the selection, or takes it out.
    Toggle(Item),
    Select(Selection),
    GoTo(Camera),
    /// Toward it.
    PutSun(DVec3),
    ChooseFile(Purpose),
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
