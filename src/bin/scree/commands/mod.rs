//! The commands that need no window.

pub mod bake;
pub mod bench;
pub mod check;
pub mod doctor;
pub mod info;
pub mod pack;
pub mod render;
