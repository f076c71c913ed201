//! The flags that `view`, `render` and `bench` share.

use anyhow::Result;
use clap::Args;
use scree::glam::{DVec3, UVec2};
use scree::scene::{CameraPath, NodeId, Scene};
use scree::{AntiAliasing, Atomics, Camera, DebugView, Projection, Raster, RendererSettings, Traversal, ViewSettings};

use super::Baking;
use super::lighting::Lights;
use super::values::{self, choice};

#[derive(Args, Clone)]
#[command(next_help_heading = "Drawing")]
pub struct Drawing {
    /// The picture's size [default: 1920x1080 without a window]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<UVec2>,
    /// Show N by N copies of a model that is not a scene
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=8192))]
    pub grid: Option<u32>,
    /// Hide the parts and nodes of this name, and all below them; * stands for any text. Repeatable
    #[arg(long, value_name = "NAME")]
    pub hide: Vec<String>,
    /// Hide all but the parts and nodes of this name, and all below them. Repeatable
    #[arg(long, value_name = "NAME")]
    pub isolate: Vec<String>,
    /// Whether each part is to have an instance of its own.
    #[arg(skip)]
    pub by_parts: bool,
    /// Look through the model's own camera of this number, from 0
    #[arg(long, value_name = "N")]
    pub camera: Option<usize>,
    /// Where the camera stands
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    target: Option<DVec3>,
    /// Its vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = values::angle)]
    fov: Option<f64>,
    /// Make it orthographic, showing this height
    #[arg(long, value_name = "H", value_parser = values::positive, conflicts_with = "fov")]
    ortho_height: Option<f64>,
    /// The distance of its near plane
    #[arg(long, value_name = "D", value_parser = values::positive)]
    pub near: Option<f64>,
    /// The seconds that the scene plays from one frame to the next, without a window
    #[arg(long, value_name = "SECONDS", default_value_t = 1.0 / 60.0, value_parser = values::not_negative)]
    pub time_step: f64,
    /// The largest error on screen, in shape and in look; 0 is full detail
    #[arg(long, value_name = "PX", default_value_t = 1.0, value_parser = values::not_negative)]
    error: f64,
    /// How the bounds trees are walked
    #[arg(long, default_value = "persistent", value_parser = choice([("persistent", Traversal::Persistent), ("levels", Traversal::Levels)]))]
    traversal: Traversal,
    /// The rasteriser; `software` still leaves near-clipped clusters and edges over 120 px to the hardware
    #[arg(long, default_value = "auto", value_parser = choice([("auto", Raster::Auto), ("software", Raster::Software), ("hardware", Raster::Hardware)]))]
    raster: Raster,
    /// How pixels are written
    #[arg(long, default_value = "auto", value_parser = choice([("auto", Atomics::Auto), ("64", Atomics::Bits64), ("32", Atomics::Bits32)]))]
    atomics: Atomics,
    /// Ask the device for the default limits and no optional feature, as the weakest one has them
    #[arg(long)]
    default_limits: bool,
    /// Draw hidden geometry too; the picture is the same
    #[arg(long)]
    no_occlusion: bool,
    /// Anti-aliasing [default: taa, but none in a window on a software adapter]
    #[arg(long, value_parser = choice([("none", AntiAliasing::None), ("taa", AntiAliasing::Temporal)]))]
    pub aa: Option<AntiAliasing>,
    /// Draw masked, blended and transmissive materials as opaque
    #[arg(long)]
    opaque: bool,
    /// The most GPU memory for geometry, in MiB [default: 512]
    #[arg(long, value_name = "N", value_parser = values::positive)]
    pool_mb: Option<f64>,
    /// The most GPU memory for textures, in MiB [default: what the picture needs, up to 1536]
    #[arg(long, value_name = "N", value_parser = values::positive)]
    texture_pool_mb: Option<f64>,
    /// What the picture shows
    #[arg(long, value_name = "NAME", default_value = "lit", value_parser = choice(DebugView::ALL.iter().map(|&view| (view.name(), view))))]
    view: DebugView,
    /// Part of the name of the graphics adapter to use
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Bake mesh files again, even if the cache has them
    #[arg(long)]
    pub no_cache: bool,
    #[command(flatten)]
    pub lights: Lights,
    #[command(flatten)]
    pub baking: Baking,
}

impl Drawing {
    pub fn headless_size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1920, 1080))
    }

    /// Drops the flags that were meant for one file.
    pub fn forget_file(&mut self) {
        (self.grid, self.camera, self.eye, self.target, self.ortho_height, self.near) = Default::default();
        self.hide.clear();
        self.isolate.clear();
        self.baking = Baking::default();
    }

    pub fn renderer_settings(&self) -> RendererSettings {
        let mut settings = RendererSettings::default();
        settings.atomics = self.atomics;
        settings.asks_for_defaults = self.default_limits;
        let bytes = |mebibytes: f64| (mebibytes * f64::from(1 << 20)) as u64;
        settings.pool_bytes = self.pool_mb.map_or(settings.pool_bytes, bytes);
        settings.texture_bytes = self.texture_pool_mb.map_or(settings.texture_bytes, bytes);
        settings
    }

    pub fn view_settings(&self, scene: &Scene) -> Result<ViewSettings> {
        let mut settings = ViewSettings::default();
        self.lights.apply(scene, &mut settings)?;
        (settings.anti_aliasing, settings.all_opaque) = (self.aa.unwrap_or(AntiAliasing::Temporal), self.opaque);
        settings.error_px = self.error as f32;
        settings.traversal = self.traversal;
        settings.raster = self.raster;
        settings.occlusion = !self.no_occlusion;
        settings.debug_view = self.view;
        Ok(settings)
    }

    /// The node that carries the camera, unless a flag puts that elsewhere.
    pub fn camera_node(&self, scene: &Scene) -> Option<NodeId> {
        scene.settings().camera_node.filter(|_| self.camera.is_none() && self.eye.or(self.target).is_none())
    }

    /// The file's camera, or one that frames it all and orbits it, after the flags. `--eye` or `--target` holds it still.
    pub fn camera_path(&self, scene: &Scene, of_model: Option<Camera>, size: UVec2) -> Result<CameraPath> {
        let own = of_model.map(CameraPath::from);
        let from_file = own.as_ref().or(scene.settings().camera.as_ref());
        let orthographic = self.ortho_height.map(|height| Projection::Orthographic { height });
        let projection = orthographic.or(self.fov.map(|fov_y| Projection::Perspective { fov_y }));
        let aspect = f64::from(size.x) / f64::from(size.y);
        let framing =
            || Camera::framing(scene.bounds(), projection.unwrap_or(Projection::Perspective { fov_y: 60.0 }), aspect);
        let mut path = from_file.cloned().unwrap_or_else(|| framing().into());
        let camera = &mut path.start;
        camera.projection = projection.unwrap_or(camera.projection);
        camera.eye = self.eye.unwrap_or(camera.eye);
        camera.target = self.target.unwrap_or(camera.target);
        if from_file.is_none() {
            // The eye may have been put much closer than the model's size suggests.
            camera.near = camera.near.min(camera.eye.distance(camera.target) / 100.0);
        }
        camera.near = self.near.unwrap_or(camera.near);
        camera.validate()?;
        Ok(match (self.eye.or(self.target), from_file) {
            (Some(_), _) => path.start.into(),
            (None, Some(_)) => path,
            (None, None) => CameraPath::orbit(path.start),
        })
    }
}
