//! A virtual-geometry renderer on wgpu: billions of source triangles at a cost that follows the pixels.
//!
//! [`import()`] reads a mesh file into a [`Model`], and [`bake()`] turns that into an [`Asset`], which can be saved as a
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
//!
//! # Features
//!
//! | Feature | What it adds |
//! |---|---|
//! | none | The renderer, `.scree` files, meshes and modelling |
//! | `import` | Reading mesh files, and writing GLB |
//! | `bake` | Baking models into assets |
//! | `cache` | The `cache` module; it needs both of the above |
//! | `scene` | The `scene` module, which needs them too |
//! | `app` | The `scree` program, with all of the above. It is the default, so a library's user turns it off |
//!
//! Without features it runs in a browser too, on `wasm32-unknown-unknown` with WebGPU. `HttpSource` streams assets there.

mod asset;
#[cfg(feature = "bake")]
mod bake;
#[cfg(feature = "cache")]
pub mod cache;
mod camera;
mod environment;
mod error;
mod files;
pub mod headless;
#[cfg(feature = "import")]
mod import;
mod light;
#[cfg(all(feature = "import", feature = "bake"))]
mod load;
mod measure;
mod mesh;
mod player;
#[cfg(any(feature = "scene", feature = "cache"))]
#[cfg_attr(not(feature = "scene"), expect(dead_code, reason = "a glimpse needs only its bits"))]
mod random;
mod render;
#[cfg(feature = "scene")]
pub mod scene;
#[cfg(any(feature = "import", feature = "bake"))]
#[cfg_attr(not(feature = "cache"), allow(dead_code, reason = "only a recipe bakes from disk"))]
mod scratch;
mod section;
#[cfg(any(feature = "import", feature = "bake"))]
mod sets;
mod spatial;
mod task;
#[cfg(test)]
mod testing;

#[cfg(target_family = "wasm")]
pub use asset::HttpSource;
pub use asset::{Asset, AssetInfo, FileSource, MeshHit, Reading, Source, SourceRange};
#[cfg(feature = "bake")]
pub use bake::{BAKE_REVISION, BakeSettings, bake, bake_with_progress};
pub use camera::{Camera, DepthRange, Intrinsics, Projection};
pub use environment::Environment;
pub use error::{Error, ErrorKind, Result};
pub use files::save_atomically;
pub use headless::read_texture;
#[cfg(feature = "import")]
pub use import::{ImportSettings, MESH_EXTENSIONS, import, import_bytes, import_with_progress, side_files};
pub use light::{Light, LightKind};
#[cfg(all(feature = "import", feature = "bake"))]
pub use load::load;
pub use measure::{Measure, Unit};
pub use mesh::{
    Alpha, BakedMaps, BindPose, Channel, Clearcoat, Clip, Deformation, EditableMesh, Image, Influence, Interpolation,
    Joint, Map, MapSettings, Material, Mesh, MeshPart, Model, MorphOffset, MorphTarget, Node, Parts, Placement,
    PointId, Pose, Property, Shape, Sheen, Specular, TriangleId, Volume, Wrap,
};
pub use player::Player;
pub use render::{
    AmbientOcclusion, AntiAliasing, Appearance, AssetId, Atomics, ColorTarget, DebugView, Floor, InstanceId, Lighting,
    Output, Outputs, PoseId, Raster, Renderer, RendererSettings, Shadows, Sides, Sky, Statistics, Traversal, Tuning,
    View, ViewSettings, Visibility,
};
pub use section::Section;
#[cfg(feature = "scene")]
pub use serde_json;
pub use spatial::{Bounds, Ray};
pub use task::{Continuation, Progress, Task, Worker};
pub use {glam, wgpu};

/// The manual's examples are compiled too.
#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/animation.md")]
#[doc = include_str!("../docs/modelling.md")]
struct Manual;

/// What a host holds may cross threads, and must go on doing so.
const _: () = {
    const fn shared<T: Send + Sync>() {}
    shared::<(Renderer, View, Asset, Model, EditableMesh, Player, Error, Task<()>)>();
    #[cfg(feature = "scene")]
    shared::<(scene::Scene, scene::Link, scene::Edit)>();
};
