//! The flags that `view`, `render`, `dataset` and `bench` share.

use anyhow::Result;
use clap::Args;
use scree::glam::{DVec3, UVec2};
use scree::scene::{Cutter, Scene};
use scree::{
    AntiAliasing, Atomics, Bounds, DebugView, Raster, RendererSettings, Section, Traversal, Unit, ViewSettings,
};

use super::Baking;
use super::aiming::Aiming;
use super::lighting::Lights;
use super::playing::Playing;
use super::values::{self, choice};
use crate::staging::ANTI_ALIASING;
use crate::survey::axes::Up;

#[derive(Args, Clone)]
#[command(next_help_heading = "Drawing")]
pub struct Drawing {
    /// The picture's size [default: 1920x1080 without a window; 512x512 in a data set]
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
    /// Show the parts and nodes of this name, and all below them, as nearly clear. Repeatable
    #[arg(long, value_name = "NAME")]
    pub ghost: Vec<String>,
    /// Keep only what has N.p <= D; closed meshes get caps. Repeatable
    #[arg(long, value_name = "NX,NY,NZ,D", value_parser = values::section, allow_hyphen_values = true)]
    section: Vec<Section>,
    /// Keep only what is in the box with these corners
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", value_parser = values::corners, allow_hyphen_values = true)]
    section_box: Option<Bounds>,
    /// Draw creases and outlines
    #[arg(long)]
    edges: bool,
    /// What the coordinates are in, for measurements and profiles
    #[arg(long, value_parser = choice(Unit::ALL.iter().map(|&unit| (unit.symbol(), unit))))]
    unit: Option<Unit>,
    /// Whether it is for the viewer, which shows a model part by part.
    #[arg(skip)]
    pub is_for_window: bool,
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
    /// Anti-aliasing: in one frame, or over 16 [default: taa; spatial in a data set or an orthophoto; none in a window on a software adapter]
    #[arg(long, value_parser = choice(ANTI_ALIASING))]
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
    /// Part of the name of the graphics adapter to use, or #N for the Nth of the best kind
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Bake mesh files again, even if the cache has them
    #[arg(long)]
    pub no_cache: bool,
    /// Whether only a large mesh file gets an entry in the cache.
    #[arg(skip)]
    pub spares_cache: bool,
    #[command(flatten)]
    pub playing: Playing,
    #[command(flatten)]
    pub aiming: Aiming,
    #[command(flatten)]
    pub lights: Lights,
    #[command(flatten)]
    pub baking: Baking,
}

impl Drawing {
    pub fn headless_size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1920, 1080))
    }

    /// Whether the flags make a scene differ from its file.
    pub fn alters_scene(&self) -> bool {
        let has_names = [&self.hide, &self.isolate, &self.ghost].iter().any(|names| !names.is_empty());
        has_names
            || self.playing.is_asked_for()
            || !self.section.is_empty()
            || self.section_box.is_some()
            || self.baking.up != Up::Y
    }

    /// Drops the flags that were meant for one file.
    pub fn forget_file(&mut self) {
        (self.grid, self.hide, self.isolate, self.ghost, self.section, self.section_box, self.unit) =
            Default::default();
        self.playing = Playing::default();
        self.aiming.forget_file();
        self.lights.heights = None;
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

    /// Those of `<scree-viewer>` that the flags ask for, each after a space.
    pub fn web_attributes(&self) -> String {
        let name_of = |wanted| ANTI_ALIASING.iter().find(|(_, own)| *own == wanted).map(|(name, _)| name.to_string());
        let attributes = [
            ("aa", self.aa.and_then(name_of)),
            ("pool-mb", self.pool_mb.map(|size| size.to_string())),
            ("texture-pool-mb", self.texture_pool_mb.map(|size| size.to_string())),
        ];
        attributes.into_iter().filter_map(|(name, value)| Some(format!(" {name}=\"{}\"", value?))).collect()
    }

    pub fn view_settings(&self, scene: &Scene) -> Result<ViewSettings> {
        let mut settings = ViewSettings::default();
        (settings.anti_aliasing, settings.all_opaque) = (self.aa.unwrap_or(AntiAliasing::Temporal), self.opaque);
        settings.error_px = self.error as f32;
        settings.traversal = self.traversal;
        settings.raster = self.raster;
        settings.occlusion = !self.no_occlusion;
        settings.debug_view = self.view;
        settings.edges = self.edges;
        self.lights.apply(scene, &mut settings)?;
        Ok(settings)
    }

    /// Adds the flags' sections and unit to the scene's.
    pub fn add_to_settings(&self, scene: &mut Scene) -> Result<()> {
        let middle = if self.section.is_empty() { DVec3::ZERO } else { scene.bounds().center() };
        Ok(scene.change_settings(|settings| {
            settings.cutters.splice(..0, self.section.iter().map(|&section| Cutter::plane(section, middle)));
            settings.cutters.extend(self.section_box.map(|bounds| Cutter::cuboid(bounds.center(), bounds.size())));
            settings.unit = self.unit.or(settings.unit);
        })?)
    }
}
