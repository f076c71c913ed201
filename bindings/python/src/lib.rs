//! The native half of `scree3d`. It takes and gives plain bytes, which the Python half makes arrays of.

mod assets;
mod calls;
mod rendering;
mod scenes;

/// The `scree` program without its viewer. Compiled in, so that a cluster needs only the wheel, and draws the same files.
#[path = "../../../src/bin/scree"]
#[allow(dead_code, unused_imports, reason = "some of it serves only the viewer")]
mod program {
    pub mod arguments;
    pub mod camera_file;
    pub mod commands;
    pub mod content;
    pub mod demo;
    pub mod inputs;
    pub mod markup;
    pub mod parts;
    pub mod player;
    pub mod reports;
    pub mod saving;
    pub mod series;
    pub mod staging;
    pub mod survey;
    pub mod terminal;
    pub mod text;
}

use std::ffi::OsString;

use program::*;
use pyo3::prelude::*;

/// Runs a command line of the program, and gives its exit status.
#[pyfunction]
fn run(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| {
        commands::run(words, |_| anyhow::bail!("the viewer is not in the Python package; `--help` lists what is"))
    })
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        assets::Asset,
        rendering::{Picture, Renderer, read_cameras},
        run,
        scenes::Scene,
    };
}
