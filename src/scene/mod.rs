//! Scenes: which models stand where, and how the camera moves. No GPU code.

mod camera_path;
mod file;
mod json;
#[cfg(test)]
mod tests;

pub use camera_path::CameraPath;
pub use file::{SceneFile, SceneNode};
