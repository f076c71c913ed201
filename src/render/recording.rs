//! Records one frame of a view: its uploads, what its passes bind, and its report.

use rustc_hash::FxHashMap;

use super::frame::FramePasses;
use super::gpu::{Bindings, Recorder, Slot, Switch, Uploader, Variant};
use super::layout::{CLUSTER_QUEUE, NODE_QUEUE};
use super::materials::Needs;
use super::passes::read_back::Recorded;
use super::renderer::Renderer;
use super::settings::{DebugView, Output, ViewSettings};
use super::statistics::Statistics;
use super::targets::{Image, Targets};
use super::view::{View, World};
use super::{ColorTarget, uniform};
use crate::camera::{Camera, DepthRange, Projection};
use crate::error::Result;

impl Renderer {
    pub(super) fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        camera: &Camera,
        color: Option<ColorTarget>,
    ) -> Result<()> {
        self.instances
            .refit(&self.tables, |asset, mesh| Some(self.assets.get(&asset)?.meshes.get(mesh as usize)?.bounds));
        let mut needs = self.assets.values().map(|asset| asset.needs).fold(Needs::default(), Needs::union);
        if view.settings.all_opaque {
            (needs.masks, needs.layers) = (false, false);
        }
        let world = World {
            device: &self.device,
            profile: &self.profile,
            instance_slots: self.instance_slots(),
            changes: &self.instances.changes,
            streamer: &self.streamer,
            needs,
        };
        view.prepare(&world, camera, color)?;
        view.frozen = view
            .settings
            .frozen_camera
            .map(|_| view.frozen.take().unwrap_or_else(|| self.create_view(view.size).into()));
        if let Some((frozen, camera)) = view.frozen.as_mut().zip(view.settings.frozen_camera) {
            let ViewSettings { error_px, traversal, raster, occlusion, all_opaque, tuning, .. } = view.settings;
            frozen.settings =
                ViewSettings { error_px, traversal, raster, occlusion, all_opaque, tuning, ..Default::default() };
            frozen.settings.shadows.enabled = false;
            self.record(encoder, frozen, &camera, None)?;
        }

        self.upload(encoder, view, camera, color);
        self.record_passes(encoder, view, self.variant(view, camera, needs), needs, color);
        let (recorded, sources) =
            (self.recorded(view), [&view.culling.counters, &view.shadows.culling.counters, &view.page_demand]);
        view.read_back.record(&self.device, encoder, &mut self.timer, sources, recorded);

        (view.previous_optics, view.has_pyramid) = (Some(view.optics(camera)), view.settings.occlusion);
        (view.drawn_in, view.frames) = (Some(self.frame), view.frames + 1);
        Ok(())
    }

    fn instance_slots(&self) -> u32 {
        self.instances.records.values().len() as u32
    }

    fn upload(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        camera: &Camera,
        color: Option<ColorTarget>,
    ) {
        let mut uploader = Uploader::new(&self.device, encoder);
        // Views that are drawn one after another share a frame, and so see the same motion.
        if self.instances.records.changed_values() > 0 || view.drawn_in.is_some_and(|frame| frame == self.frame) {
            self.instances.begin_frame(&mut self.tables);
            self.frame += 1;
        }
        // Pages must stay where the frozen camera has just found them.
        if view.frozen.is_none() {
            self.streamer.upload(&mut uploader, &mut self.tables);
        }
        self.textures.upload(&mut uploader);
        self.instances.records.upload(&mut uploader);
        self.tables.rows.upload(&mut uploader);
        let eye = view.optics(camera).eye;
        view.lights.upload(&mut uploader, &view.settings.lighting, eye);
        if let Some(targets) = &view.targets {
            let mut frame = uniform::for_camera(view, targets, camera, &self.profile, self.instance_slots());
            frame.encode_srgb = color.is_some_and(|color| color.needs_encoding()).into();
            frame.target_origin = color.map_or([0; 2], |color| color.origin.into());
            if let Some((_, range)) = color.and_then(|color| color.depth) {
                let [offset, slope] = camera.depth_terms(range).map(|term| term as f32);
                frame.host_depth = [offset, slope, matches!(range, DepthRange::Forward { .. }).into(), 0.0];
            }
            uploader.write(&view.culling.frame, 0, &[frame]);
        }
        if let Some(canvas) = view.shadows.canvas_to_draw() {
            uploader.write(
                &view.shadows.culling.frame,
                0,
                &[uniform::for_shadows(view, canvas, &self.profile, self.instance_slots())],
            );
        }
    }

    fn variant(&self, view: &View, camera: &Camera, needs: Needs) -> Variant {
        let (pool, lighting) = (&self.streamer.pool, &view.settings.lighting);
        Variant {
            switches: 0,
            pool_banks: pool.banks.len() as u32,
            bank_pages: pool.bank_pages,
            raster_lanes: self.profile.raster_lanes,
            map_arrays: self.textures.views().len() as u32,
        }
        .with(Switch::WideAtomics, self.profile.wide_atomics)
        .with(Switch::Orthographic, matches!(camera.projection, Projection::Orthographic { .. }))
        .with(Switch::CountsOverdraw, view.settings.debug_view == DebugView::Overdraw)
        .with(Switch::Shadows, view.shadows.is_used)
        .with(Switch::Lamps, !lighting.lights.is_empty())
        .with(Switch::Environment, lighting.environment.is_some())
        .with(Switch::OwnAnisotropy, !self.profile.has_anisotropy)
        .with(Switch::Glow, needs.glow)
        .with(Switch::Layers, needs.layers)
        .with(Switch::FeedsHistory, view.temporal.is_on())
    }

    fn record_passes(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        variant: Variant,
        needs: Needs,
        color: Option<ColorTarget>,
    ) {
        let Some(targets) = &view.targets else { return };
        let mut bindings = self.fixtures.bindings();
        bindings.pool(&self.streamer.pool.banks);
        bindings.maps(self.textures.views().map(|array| array.unwrap_or(&self.fixtures.blank_layers)));
        bindings.buffer(&[Slot::Instances], self.instances.records.buffer());
        bindings.buffer(&[Slot::Tables], self.tables.rows.buffer());
        bindings.buffer(&[Slot::PageDemand], &view.page_demand);
        bindings.buffer(&[Slot::ShadowMap], &view.shadows.depths);
        view.culling.bind(&mut bindings);
        view.lights.bind(&mut bindings);
        bind_targets(targets, view.temporal.turn(), &mut bindings);
        let picture = color.and_then(|color| targets.images.get(&Image::Picture(color.format)));
        picture.into_iter().for_each(|picture| bindings.texture(Slot::Picture, picture));

        let accumulators = [&view.culling.counters, &view.page_demand, &targets.tile_bins, &targets.overdraw];
        let queues = [&view.culling, &view.shadows.culling].map(|culling| culling.lists.capacities.queues());
        let most = |first: u32| queues.iter().flat_map(|own| &own[first as usize..][..2]).copied().max().unwrap_or(0);
        let passes = FramePasses {
            settings: &view.settings,
            targets,
            color,
            frozen: view.frozen.as_ref().map(|frozen| &frozen.culling),
            accumulators: &accumulators[..3 + usize::from(variant.has(Switch::CountsOverdraw))],
            instance_slots: self.instance_slots(),
            tree_depth: self.assets.values().map(|asset| asset.tree_depth).max().unwrap_or(0),
            workgroups: self.profile.workgroups(&view.settings, most(NODE_QUEUE), most(CLUSTER_QUEUE)),
            has_history: view.has_history(),
            needs,
            next_history: Image::History(view.temporal.turn()),
        };
        let (pipelines, timer, arguments) = (&mut self.pipelines, &mut self.timer, &view.culling.arguments);
        let mut recorder = Recorder {
            device: &self.device,
            encoder,
            pipelines,
            timer,
            bindings,
            arguments,
            variant,
            name: None,
            groups: FxHashMap::default(),
        };
        passes.geometry(&mut recorder);
        if let Some(canvas) = view.shadows.canvas_to_draw() {
            let mut bindings = recorder.bindings.clone();
            view.shadows.culling.bind(&mut bindings);
            bindings.buffer(&[Slot::VisibilityOut], &view.shadows.depths);
            let variant =
                Variant { switches: 0, ..variant }.with(Switch::ShadowPass, true).with(Switch::Orthographic, true);
            passes.shadows(
                &mut recorder.for_part("shadows", bindings, &view.shadows.culling.arguments, variant),
                &view.shadows,
                canvas,
            );
        }
        passes.picture(&mut recorder);
    }

    fn recorded(&self, view: &View) -> Recorded {
        let statistics = Statistics {
            frame: view.frames,
            instances: self.instances.count(),
            source_triangles: self.instances.source_triangles,
            cascades_drawn: view.shadows.to_draw.count_ones(),
            texture_bytes: self.textures.used_bytes,
            resident_bytes: self.streamer.resident_bytes(),
            streamed_bytes: self.streamer.read_bytes,
            ..Statistics::default()
        };
        Recorded {
            statistics,
            camera: view.culling.attempt(view.settings.error_px),
            shadows: (view.shadows.to_draw != 0)
                .then(|| view.shadows.culling.attempt(view.settings.shadows.error_texels)),
            has_converged: view.temporal.has_converged(),
            residency_version: self.streamer.version,
        }
    }
}

fn bind_targets<'a>(targets: &'a Targets, history_turn: bool, bindings: &mut Bindings<'a>) {
    bindings.buffer(&[Slot::Visibility, Slot::VisibilityOut, Slot::Pyramid, Slot::PyramidOut], &targets.visibility);
    bindings.buffer(&[Slot::Overdraw, Slot::OverdrawOut], &targets.overdraw);
    bindings.buffer(&[Slot::TileBins, Slot::TileBinsOut], &targets.tile_bins);
    let images = [
        (Slot::Albedo, Image::Output(Output::Albedo)),
        (Slot::Normal, Image::Output(Output::Normal)),
        (Slot::Velocity, Image::Output(Output::Velocity)),
        (Slot::Glow, Image::Glow),
        (Slot::LayerColors, Image::LayerColors),
        (Slot::LayerDensities, Image::LayerDensities),
        (Slot::Lit, Image::Lit),
        (Slot::History, Image::History(!history_turn)),
    ];
    for (slot, image) in images {
        targets.images.get(&image).into_iter().for_each(|texture| bindings.texture(slot, texture));
    }
}
