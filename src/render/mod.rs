//! Everything on the GPU. `frame.rs` lists the passes of a frame, and `passes/` has one file for each.

mod adapter;
mod assets;
mod chunks;
mod color_target;
mod frame;
mod gpu;
mod instances;
mod layout;
mod lists;
mod passes;
mod ranges;
mod renderer;
mod settings;
mod shape;
mod statistics;
mod streaming;
mod tables;
mod targets;
#[cfg(test)]
mod tests;
mod uniform;
mod view;

pub use assets::AssetId;
pub use color_target::ColorTarget;
pub use instances::{InstanceId, Sides};
pub use renderer::Renderer;
pub use settings::{
    Atomics, DebugView, Lighting, Output, Outputs, Raster, RendererSettings, Traversal, Tuning, ViewSettings,
};
pub use statistics::Statistics;
pub use view::View;
