//! What a host may choose for a renderer, for each view and for each frame.

mod color_target;
mod debug_views;
mod lighting;
mod outputs;
mod renderer;
mod view;

pub use color_target::ColorTarget;
pub use debug_views::DebugView;
pub use lighting::{AmbientOcclusion, Floor, Lighting, Shadows, Sky};
pub use outputs::{Output, Outputs};
pub use renderer::{Atomics, RendererSettings};
pub(crate) use view::DEFAULT_LAYERS;
pub use view::{AntiAliasing, Raster, Traversal, Tuning, ViewSettings};
