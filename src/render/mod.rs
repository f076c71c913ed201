//! Everything on the GPU. `frame.rs` lists the passes of a frame, and `passes/` has one file for each.

mod adapter;
mod assets;
mod changes;
mod chunks;
mod color_target;
mod constants;
mod culling;
mod debug_views;
mod frame;
mod gpu;
mod instances;
mod layout;
mod lights;
mod lists;
mod materials;
mod offline;
mod optics;
mod passes;
mod ranges;
mod recording;
mod records;
mod renderer;
mod settings;
mod shadows;
mod shape;
mod statistics;
mod streaming;
mod tables;
mod targets;
mod temporal;
#[cfg(test)]
mod tests;
mod textures;
mod uniform;
mod view;

pub use assets::AssetId;
pub use color_target::ColorTarget;
pub use instances::{InstanceId, Sides};
pub use offline::read_texture;
pub use renderer::Renderer;
pub use settings::{
    AntiAliasing, Atomics, DebugView, Lighting, Output, Outputs, Raster, RendererSettings, Shadows, Traversal, Tuning,
    ViewSettings,
};
pub use statistics::Statistics;
pub use view::View;
