//! `scree check`: reads files to their end, and reports what is wrong with them.

use std::path::Path;

use anyhow::Result;
use scree::Asset;

use crate::arguments::Check;
use crate::inputs::{self, Kind};
use crate::{content, terminal};

pub fn run(arguments: &Check) -> Result<()> {
    let inputs = inputs::find(&arguments.paths, Kind::ALL);
    let mut failures = Vec::new();
    for input in &inputs {
        match input
            .file()
            .and_then(|file| content::open_models(file, &content::scene_of(file, Default::default())?, check_model))
        {
            Ok(_) => terminal::print(&format!("{}: ok", input.path.display()))?,
            Err(error) => failures.push(error),
        }
    }
    inputs::conclude(failures, inputs.len())
}

fn check_model(path: &Path) -> Result<()> {
    Ok(if Kind::of(path) == Some(Kind::Baked) { Asset::open(path)?.verify() } else { scree::import(path).map(drop) }?)
}
