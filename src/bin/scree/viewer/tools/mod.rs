//! What works in the picture. Each tool is handed the state that it needs.

pub mod axis_widget;
pub mod brush;
pub mod gizmo;
pub mod marks;
pub mod measuring;
pub mod modelling;
pub mod overlay;
pub mod pointer;
pub mod sun;
pub mod visibility;
pub mod walking;
