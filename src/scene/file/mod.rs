//! The scene file, and what the other JSON files of scenes share with it.

mod format;
pub(super) mod json;
pub(super) mod nodes;
mod paths;
mod plant_rows;
mod read;
mod text;
mod write;

pub(super) use paths::local_path;
pub(super) use text::{from_json, parse, unknown};
