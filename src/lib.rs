//! A virtual-geometry renderer on wgpu: billions of source triangles at a cost that follows the pixels.
//!
//! [`import`] reads a mesh file into a [`Model`], and [`bake`] turns that into an [`Asset`], which can be saved as a
//! `.scree` file. A [`Renderer`] on the host's device holds assets and their instances, and draws them into [`View`]s.
//!
//! ```no_run
//! use scree::{BakeSettings, Camera, Projection, Renderer, RendererSettings, Sides, glam::UVec2, wgpu};
//!
//! # fn host(device: &wgpu::Device, queue: &wgpu::Queue, target: &wgpu::TextureView) -> scree::Result<()> {
//! let asset = scree::bake(&scree::import("scan.ply")?, &BakeSettings::default())?;
//! let mut renderer = Renderer::new(device, queue, &RendererSettings::default())?;
//! let id = renderer.add_asset(&asset)?;
//! for placement in asset.placements() {
//!     renderer.add_instance(id, placement.mesh, placement.transform, Sides::ByMaterial)?;
//! }
//! let mut view = renderer.create_view(UVec2::new(1280, 720));
//! let camera = Camera::framing(asset.info().bounds, Projection::Perspective { fov_y: 60.0 }, 16.0 / 9.0);
//!
//! // Each frame:
//! let mut encoder = device.create_command_encoder(&Default::default());
//! renderer.draw(&mut encoder, &mut view, &camera, Some(target.into()))?;
//! queue.submit([encoder.finish()]);
//! # Ok(())
//! # }
//! ```

mod asset;
mod bake;
mod camera;
mod environment;
mod error;
mod files;
mod import;
mod light;
mod load;
mod mesh;
mod random;
mod render;
pub mod scene;
mod spatial;
mod task;
#[cfg(test)]
mod testing;

pub use asset::{Asset, AssetInfo};
pub use bake::{BakeSettings, bake, bake_with_progress};
pub use camera::{Camera, DepthRange, Projection};
pub use environment::Environment;
pub use error::{Error, Result};
pub use import::{ImportSettings, MESH_EXTENSIONS, import, import_with_progress, side_files};
pub use light::{Light, LightKind};
pub use load::load;
pub use mesh::{
    Alpha, BakedMaps, EditableMesh, Image, Map, MapSettings, Material, Mesh, Model, Node, Placement, PointId, Shape,
    TriangleId, Wrap,
};
pub use render::{
    AntiAliasing, AssetId, Atomics, ColorTarget, DebugView, InstanceId, Lighting, Output, Outputs, Raster, Renderer,
    RendererSettings, Shadows, Sides, Statistics, Traversal, Tuning, View, ViewSettings, read_texture,
};
pub use spatial::{Bounds, Ray};
pub use task::{Continuation, Progress, Task, Worker};
pub use {glam, serde_json, wgpu};
