//! The scene file.

mod format;
pub(super) mod json;
pub(super) mod nodes;
mod plant_rows;
mod read;
mod write;
