//! What leaves the viewer: pictures, profiles, measurements, meshes and packs. All but the table is made in the background.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use scree::AntiAliasing;
use scree::glam::UVec2;
use scree::headless::{Gpu, PictureFormat, Shot};
use scree::scene::Link;

use super::Editor;
use crate::survey::orthophoto::{self, Orthophoto};
use crate::survey::profile::{self, Profile};
use crate::survey::table;
use crate::viewer::core::document::short_name;
use crate::viewer::core::requests::Order;
use crate::viewer::panels::{Dialog, PictureForm};
use crate::viewer::tools::marks::round_length;
use crate::viewer::tools::modelling::Export;
use crate::{reports, saving};

/// The longer side that a picture is offered with.
const USUAL_SIDE: f64 = 3840.0;

impl Editor {
    pub(super) fn ask_for_picture(&mut self, is_orthophoto: bool) -> Result<()> {
        let (scene, aspect) = (&self.document.scene, self.aspect());
        let covered = scene.shown_bounds();
        let ground = covered.size().with_y(0.0).max_element();
        ensure!(!is_orthophoto || ground > 0.0, "there is nothing to take an orthophoto of");
        let order = Order {
            size: (scree::glam::DVec2::new(aspect, 1.0) * USUAL_SIDE / aspect.max(1.0))
                .round()
                .as_uvec2()
                .max(UVec2::ONE),
            resolution: is_orthophoto.then(|| round_length(2.0 * ground / USUAL_SIDE)),
            is_transparent: is_orthophoto || self.settings.transparent_background,
        };
        self.dialog = Some(Dialog::Picture(PictureForm { order, covered, unit: scene.settings().unit }));
        Ok(())
    }

    /// On a device of its own, so that the window's frames do not queue behind its tiles.
    pub(super) fn save_picture(&mut self, order: Order, file: PathBuf) -> Result<()> {
        self.check_free(&file)?;
        let (mut scene, drawing) = (self.document.scene.snapshot(), self.drawing.clone());
        let format = PictureFormat::of(&file).unwrap_or(PictureFormat::Png);
        let orthophoto = order.resolution.map(|resolution| Orthophoto::of(&scene, resolution)).transpose()?;
        let (size, camera) = orthophoto.as_ref().map_or((order.size, self.rig.camera), |own| (own.size, own.camera));
        let mut shot = Shot::new(size, camera, self.settings.clone());
        // Sixteen frames of each tile would take a processor an hour, and a map has few edges.
        let is_hurried = self.screen.is_software || orthophoto.is_some();
        let usual = if is_hurried { AntiAliasing::Spatial } else { AntiAliasing::Temporal };
        shot.settings.anti_aliasing = drawing.aa.unwrap_or(usual);
        shot.settings.outputs.hdr = format == PictureFormat::Exr;
        shot.settings.frozen_camera = None;
        shot.settings.transparent_background = order.is_transparent;
        shot.settings.floor.take_if(|_| order.is_transparent);
        self.start_writing(format!("Drawing {}", short_name(&file)), move |progress| {
            let gpu = Gpu::open(drawing.adapter.as_deref(), &drawing.renderer_settings())?;
            let mut renderer = gpu.create_renderer(&drawing.renderer_settings())?;
            scene.wait_for_terrain()?;
            Link::new().update(&mut scene, &mut renderer)?;
            let picture = gpu.shoot(&mut renderer, &shot, &progress.stage(0.0..0.95))?;
            reports::warn_of_lacks(picture.statistics(), shot.settings.error_px);
            renderer.take_streaming_error().inspect(|error| log::warn!("{error}"));
            let contents = picture.encode(format)?;
            progress.report(0.99)?;
            saving::replace(&file, &contents)?;
            if let Some(orthophoto) = orthophoto {
                saving::replace(&orthophoto::world_file_of(&file), orthophoto.world_file.as_bytes())?;
            }
            Ok(file)
        });
        Ok(())
    }

    pub(super) fn export_measurements(&mut self, file: &Path) -> Result<()> {
        saving::replace(file, table::csv(&self.document.scene).as_bytes())?;
        self.tell_saved(file)
    }

    pub(super) fn export_profile(&mut self, file: PathBuf) -> Result<()> {
        self.check_free(&file)?;
        let (scene, format, cutter) =
            (self.document.scene.snapshot(), profile::Format::of(&file)?, self.cutter.unwrap_or(0));
        self.start_writing(format!("Exporting {}", short_name(&file)), move |progress| {
            saving::replace(&file, Profile::of(&scene, cutter, progress)?.encode(format).as_bytes()).map(|()| file)
        });
        Ok(())
    }

    pub(super) fn export_glb(&mut self, file: PathBuf) -> Result<()> {
        self.check_free(&file)?;
        let export = Export::of(&self.document.scene, self.selection.node().context("nothing is selected")?)?;
        self.start_writing(format!("Exporting {}", short_name(&file)), move |progress| {
            export.model(progress)?.save_glb(&file)?;
            Ok(file)
        });
        Ok(())
    }

    pub(super) fn pack(&mut self, folder: PathBuf) -> Result<()> {
        self.check_free(&folder)?;
        let scene = self.with_view(self.document.scene.snapshot())?;
        self.start_writing(format!("Packing {}", short_name(&folder)), move |progress| {
            Ok(scene.pack(folder, progress)?)
        });
        Ok(())
    }

    /// A new job would cancel the one that runs.
    pub(super) fn check_free(&self, file: &Path) -> Result<()> {
        ensure!(self.draft.is_none() && self.job.is_none(), "{}: other work must end first", file.display());
        Ok(())
    }
}
