//! What a host may choose for a renderer and for each view.

use glam::Vec3;

pub use super::debug_views::DebugView;
use crate::camera::Camera;
use crate::environment::Environment;
use crate::light::Light;

/// Fixed when a [`Renderer`](super::Renderer) is made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RendererSettings {
    /// How pixels are written.
    pub atomics: Atomics,
    /// The most GPU memory for geometry: resident pages and trees together. The device's limits
    /// may lower it. Memory is taken as it is needed.
    pub pool_bytes: u64,
    /// The most bytes of pages that one draw uploads; at least one page goes.
    pub upload_bytes_per_frame: u64,
    /// The most GPU memory for textures. An asset that would pass it loses its textures' largest mip levels.
    /// Room that an array keeps for later textures of its size does not count.
    pub texture_bytes: u64,
}

impl Default for RendererSettings {
    fn default() -> Self {
        Self { atomics: Atomics::Auto, pool_bytes: 512 << 20, upload_bytes_per_frame: 8 << 20, texture_bytes: 2 << 30 }
    }
}

/// The atomics that fill the visibility buffer. Both kinds give the same depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Atomics {
    /// 64 bits if the device has them.
    #[default]
    Auto,
    /// One pass. An error on a device without them.
    Bits64,
    /// A depth pass, then an id pass. It needs no optional feature.
    Bits32,
}

/// How a [`View`](super::View) is drawn. It may change from frame to frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewSettings {
    /// The largest error on screen, in pixels. 0 is full detail.
    ///
    /// The surface lies within this of the source. Its shading and colours match the source's when averaged over this
    /// width, as far as about one triangle for each such square can make them.
    pub error_px: f32,
    /// How the bounds trees are walked.
    pub traversal: Traversal,
    /// Which rasteriser clusters go to.
    pub raster: Raster,
    /// Whether hidden geometry is culled. The picture is the same either way.
    pub occlusion: bool,
    /// For seeing culling at work: just the clusters that this camera selects are drawn, from wherever the view looks.
    pub frozen_camera: Option<Camera>,
    /// What the colour target shows.
    pub debug_view: DebugView,
    /// The textures to write for the host.
    pub outputs: Outputs,
    /// The sun, the sky and lamps.
    pub lighting: Lighting,
    /// The sun's shadows.
    pub shadows: Shadows,
    /// How edges are smoothed in the lit picture.
    pub anti_aliasing: AntiAliasing,
    /// Whether masked, blended and transmissive materials are drawn as if they were opaque.
    pub all_opaque: bool,
    /// Overrides of what is otherwise chosen for the adapter.
    pub tuning: Tuning,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self {
            error_px: 1.0,
            traversal: Traversal::default(),
            raster: Raster::default(),
            occlusion: true,
            frozen_camera: None,
            debug_view: DebugView::default(),
            outputs: Outputs::default(),
            lighting: Lighting::default(),
            shadows: Shadows::default(),
            anti_aliasing: AntiAliasing::default(),
            all_opaque: false,
            tuning: Tuning::default(),
        }
    }
}

/// Both traversals select the same clusters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Traversal {
    /// One dispatch, whose workgroups drain a shared queue.
    #[default]
    Persistent,
    /// One dispatch for each level of the trees.
    Levels,
}

/// The choice between the compute rasteriser and the hardware's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Raster {
    /// By the size of a cluster's triangles on screen.
    #[default]
    Auto,
    /// Compute, except for clusters that cross the near plane or may have an edge over 120 pixels.
    Software,
    /// The hardware for all.
    Hardware,
}

/// Textures that cost a pass each, and so are written only on request. [`View::output`](super::View::output) gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outputs {
    /// [`Output::Depth`].
    pub depth: bool,
    /// [`Output::Stencil`].
    pub stencil: bool,
    /// [`Output::Velocity`].
    pub velocity: bool,
    /// [`Output::Instances`].
    pub instances: bool,
    /// [`Output::Albedo`] and [`Output::Normal`]. A frame with a colour target writes them anyway.
    pub g_buffer: bool,
}

/// A texture of a view. Each can be sampled, copied from and attached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// `Depth32Float`: the camera's near distance over the distance along its axis, for either
    /// projection. That is reversed Z with an infinite far plane; the background is 0.
    Depth,
    /// `Stencil8`: 1 where Scree drew, and 0 elsewhere.
    Stencil,
    /// `Rg16Float`: pixels moved since the view's previous frame, with y down. The background is 0. For a view that is drawn less often than
    /// another, only the latest move of an instance counts.
    Velocity,
    /// `R32Uint`: the [`InstanceId::index`](super::InstanceId::index). The background is `u32::MAX`.
    Instances,
    /// `Rgba8UnormSrgb`: base colour, and metallic in alpha.
    Albedo,
    /// `Rgb10a2Unorm`: the world's normal in the octahedral map, then roughness. Alpha is 0 for the background.
    Normal,
}

/// A sun, and a sky over a ground. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// Toward the sun, in a world with +Y up.
    pub sun_direction: Vec3,
    /// The irradiance on a surface that faces the sun.
    pub sun_color: Vec3,
    /// The radiance from straight above.
    pub sky_color: Vec3,
    /// The radiance from below the horizon.
    pub ground_color: Vec3,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// Takes the place of the sky and the ground, as a light and as the background.
    pub environment: Option<Environment>,
    /// Lights besides the sun, in the world; at most 1,024. They cast no shadows, and each costs some work at every pixel.
    pub lights: Vec<Light>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            sun_direction: Vec3::new(-0.5, 0.7, 0.45),
            sun_color: Vec3::new(2.6, 2.4, 2.05),
            sky_color: Vec3::new(0.42, 0.55, 0.78),
            ground_color: Vec3::new(0.31, 0.29, 0.26),
            exposure: 1.0,
            environment: None,
            lights: Vec::new(),
        }
    }
}

/// The sun's shadows: up to four cascades, each kept for as long as nothing in it changes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadows {
    /// Whether there are any. A frame without a colour target keeps them up to date too, so turn them off in a view that is never lit.
    pub enabled: bool,
    /// The largest geometric error of what casts them, in texels.
    pub error_texels: f32,
    /// Texels along a cascade's side, from 64 to 4,096. `None` follows the view's size, up to 2,048.
    pub resolution: Option<u32>,
    /// How far from the camera they must reach. `None` is to the scene's end; less makes them sharper.
    pub distance: Option<f64>,
}

impl Default for Shadows {
    fn default() -> Self {
        Self { enabled: true, error_texels: 1.0, resolution: None, distance: None }
    }
}

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AntiAliasing {
    /// Not at all.
    #[default]
    None,
    /// Frames are jittered and blended. The outputs are jittered too: see [`View::jitter`](super::View::jitter).
    Temporal,
}

/// For benchmarks and for tests of an adapter. `None` leaves the choice to Scree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// Workgroups of the persistent kernel, from 1 to 65,535.
    pub workgroups: Option<u32>,
    /// The loop iterations after which such a group gives up, at most 50,000. With 0 it does at once.
    pub step_budget: Option<u32>,
    /// How often it reads a claimed entry that is not written yet, at most 256.
    pub polls: Option<u32>,
    /// The longest edge in pixels that [`Raster::Auto`] gives to the compute rasteriser, at most 120.
    pub software_edge_px: Option<f32>,
    /// The entries that each GPU list starts with.
    pub first_list_entries: Option<u32>,
    /// The entries that each may grow to. Past that, the error rises.
    pub most_list_entries: Option<u32>,
}
