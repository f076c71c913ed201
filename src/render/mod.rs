//! Everything on the GPU. `frame.rs` shows a whole frame in order.
//!
//! Each of these uses only those before it: `settings`, `gpu`, `streaming`, `world`, `culling`, `shadows`, `view`, `passes`,
//! `frame`, `renderer`.

mod culling;
mod frame;
pub(crate) mod gpu;
mod passes;
mod renderer;
mod settings;
mod shadows;
mod streaming;
#[cfg(test)]
mod tests;
mod view;
mod world;

pub use renderer::Renderer;
pub use settings::{
    AmbientOcclusion, AntiAliasing, Atomics, ColorTarget, DebugView, Floor, Lighting, Output, Outputs, Raster,
    RendererSettings, Shadows, Sky, Traversal, Tuning, ViewSettings,
};
pub(crate) use view::targets::{MOST_REACH, Targets};
pub use view::{Statistics, View};
pub use world::{Appearance, AssetId, InstanceId, PoseId, Sides, Visibility};
