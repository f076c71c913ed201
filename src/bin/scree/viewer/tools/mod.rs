//! What works in the picture. Each tool is handed the state that it needs.

pub mod brush;
pub mod gizmo;
pub mod modelling;
pub mod overlay;
pub mod pointer;
