//! The flags that `view`, `render` and `bench` share.

use clap::Args;
use scree::glam::{DVec3, UVec2};
use scree::{
    Atomics, Bounds, Camera, CameraPath, DebugView, Projection, Raster, RendererSettings, Traversal, ViewSettings,
};

use super::Baking;
use super::values::{self, choice};

#[derive(Args, Clone)]
#[command(next_help_heading = "Drawing")]
pub struct Drawing {
    /// The picture's size [default: 1920x1080 without a window]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<UVec2>,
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
    near: Option<f64>,
    /// The largest geometric error on screen; 0 is full detail
    #[arg(long, value_name = "PX", default_value_t = 1.0, value_parser = values::not_negative)]
    error: f64,
    /// How the bounds trees are walked
    #[arg(long, default_value = "persistent", value_parser = choice([("persistent", Traversal::Persistent), ("levels", Traversal::Levels)]))]
    traversal: Traversal,
    /// The rasteriser; `software` still leaves near-clipped clusters and edges over 120 px to the hardware
    #[arg(long, default_value = "auto", value_parser = choice([("auto", Raster::Auto), ("software", Raster::Software), ("hardware", Raster::Hardware)]))]
    raster: Raster,
    /// How pixels are written; 32 also keeps to the default limits and uses no optional feature
    #[arg(long, default_value = "auto", value_parser = choice([("auto", Atomics::Auto), ("64", Atomics::Bits64), ("32", Atomics::Bits32)]))]
    atomics: Atomics,
    /// Draw hidden geometry too; the picture is the same
    #[arg(long)]
    no_occlusion: bool,
    /// Accepted; there are no shadows to switch off
    #[arg(long)]
    no_shadows: bool,
    /// Accepted; there is no anti-aliasing to choose
    #[arg(long, value_parser = ["none", "taa"])]
    aa: Option<String>,
    /// The most GPU memory for geometry, in MiB [default: 512]
    #[arg(long, value_name = "N", value_parser = values::positive)]
    pool_mb: Option<f64>,
    /// What the picture shows
    #[arg(long, value_name = "NAME", default_value = "lit", value_parser = choice(DebugView::ALL.iter().map(|&view| (view.name(), view))))]
    view: DebugView,
    /// Part of the name of the graphics adapter to use
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    #[command(flatten)]
    pub baking: Baking,
}

impl Drawing {
    pub fn headless_size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1920, 1080))
    }

    pub fn renderer_settings(&self) -> RendererSettings {
        let mut settings = RendererSettings::default();
        settings.atomics = self.atomics;
        settings.pool_bytes =
            self.pool_mb.map_or(settings.pool_bytes, |mebibytes| (mebibytes * f64::from(1 << 20)) as u64);
        settings
    }

    pub fn view_settings(&self) -> ViewSettings {
        let mut settings = ViewSettings::default();
        settings.error_px = self.error as f32;
        settings.traversal = self.traversal;
        settings.raster = self.raster;
        settings.occlusion = !self.no_occlusion;
        settings.debug_view = self.view;
        settings
    }

    /// The file's camera, or one that frames `bounds`, after the flags. `--eye` or `--target` holds it still.
    pub fn camera(&self, from_file: Option<&CameraPath>, bounds: Bounds, size: UVec2) -> scree::Result<CameraPath> {
        let orthographic = self.ortho_height.map(|height| Projection::Orthographic { height });
        let projection = orthographic.or(self.fov.map(|fov_y| Projection::Perspective { fov_y }));
        let aspect = f64::from(size.x) / f64::from(size.y);
        let framing = || Camera::framing(bounds, projection.unwrap_or(Projection::Perspective { fov_y: 60.0 }), aspect);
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
        Ok(if self.eye.or(self.target).is_some() { path.start.into() } else { path })
    }
}
