//! The state that panels and tools share. It knows none of them.

pub mod background;
pub mod backlog;
pub mod bindings;
pub mod command;
pub mod config;
pub mod document;
pub mod mode;
pub mod notices;
pub mod requests;
pub mod rig;
pub mod screen;
pub mod selection;
pub mod sight;
