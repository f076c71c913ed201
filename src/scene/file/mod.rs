//! The scene file.

mod cameras;
mod format;
pub(super) mod json;
pub(super) mod nodes;
mod notes;
mod plant_rows;
mod read;
mod write;
