//! The renderer: assets, instances and the page pool, and the recording of frames.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DAffine3, UVec2};
use rustc_hash::FxHashMap;

use super::adapter::Profile;
use super::assets::{AssetId, LoadedAsset, LoadedMesh};
use super::frame::FramePasses;
use super::gpu::{Bindings, Pipelines, Recorder, Slot, Uploader, Variant};
use super::instances::{InstanceId, Instances, Sides};
use super::passes::read_back::Recorded;
use super::settings::{DebugView, Output, RendererSettings};
use super::statistics::Statistics;
use super::streaming::Streamer;
use super::tables::Tables;
use super::view::View;
use super::{ColorTarget, uniform};
use crate::asset::Asset;
use crate::camera::Camera;
use crate::error::{Error, Result, ensure};

/// Draws instances of baked assets into views, on the host's device.
///
/// It records into the host's encoder, and never submits or waits for the GPU.
pub struct Renderer {
    id: u64,
    device: wgpu::Device,
    timestamp_period: f32,
    pub(super) profile: Profile,
    pipelines: Pipelines,
    pub(super) tables: Tables,
    assets: FxHashMap<AssetId, LoadedAsset>,
    pub(super) instances: Instances,
    pub(super) streamer: Streamer,
    frame: u64,
}

/// Unique in the process, so that one renderer's handle means nothing to another.
fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Renderer {
    /// Any device with the default limits will do; [`RendererSettings::device_descriptor`] asks for the best.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, settings: &RendererSettings) -> Result<Self> {
        Self::with_profile(device, queue, settings, Profile::of(device, settings)?)
    }

    pub(super) fn with_profile(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        settings: &RendererSettings,
        profile: Profile,
    ) -> Result<Self> {
        Ok(Self {
            id: next_id(),
            device: device.clone(),
            timestamp_period: queue.get_timestamp_period(),
            profile,
            pipelines: Pipelines::new(device),
            tables: Tables::new(device, profile.binding_bytes),
            assets: FxHashMap::default(),
            instances: Instances::new(device, profile.binding_bytes),
            streamer: Streamer::new(device, &profile, settings)?,
            frame: 0,
        })
    }

    /// Whether pixels are written with 64-bit atomics.
    pub fn uses_64_bit_atomics(&self) -> bool {
        self.profile.wide_atomics
    }

    /// The most instances that this device can hold.
    pub fn instance_limit(&self) -> u64 {
        self.instances.records.limit()
    }

    /// Loads an asset's trees and root pages. Its other pages are streamed when a view wants them.
    pub fn add_asset(&mut self, asset: &Asset) -> Result<AssetId> {
        let id = AssetId(next_id());
        self.assets.insert(id, LoadedAsset::load(asset, &mut self.tables, &mut self.streamer)?);
        Ok(id)
    }

    /// Unloads an asset, and removes its instances.
    pub fn remove_asset(&mut self, id: AssetId) -> Result<()> {
        let asset = self.assets.remove(&id).ok_or_else(unknown_asset)?;
        for (instance, mesh) in self.instances.of_asset(id) {
            self.instances.remove(instance, &asset.meshes[mesh as usize], &mut self.tables);
        }
        asset.unload(&mut self.tables, &mut self.streamer);
        Ok(())
    }

    /// Places one mesh of an asset in the world. [`Asset::placements`] lists those that make up the model.
    ///
    /// The transform may stretch, shear and mirror. One that scales to nothing draws nothing.
    pub fn add_instance(
        &mut self,
        asset: AssetId,
        mesh: usize,
        transform: DAffine3,
        sides: Sides,
    ) -> Result<InstanceId> {
        let loaded = loaded_mesh(&self.assets, asset, mesh)?;
        self.instances.add((asset, mesh as u32), loaded, &transform, sides, &mut self.tables)
    }

    /// Moves an instance. After an error it stays where it was.
    pub fn set_transform(&mut self, instance: InstanceId, transform: DAffine3) -> Result<()> {
        let (asset, mesh) = self.instances.mesh_of(instance)?;
        self.instances.set_transform(
            instance,
            loaded_mesh(&self.assets, asset, mesh as usize)?,
            &transform,
            &mut self.tables,
        )
    }

    /// Takes an instance out of the world.
    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<()> {
        let (asset, mesh) = self.instances.mesh_of(instance)?;
        self.instances.remove(instance, loaded_mesh(&self.assets, asset, mesh as usize)?, &mut self.tables);
        Ok(())
    }

    /// A view of this size with the default settings.
    pub fn create_view(&self, size: UVec2) -> View {
        View::new(&self.device, self.id, size)
    }

    /// Records one frame of a view: uploads, culling, rasterising, the view's outputs and, with a
    /// colour target of the view's size, the picture.
    ///
    /// Submit every encoder that this has recorded into, in order. After an error nothing was recorded.
    /// Make all changes to instances before drawing a frame's first view.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        camera: &Camera,
        color: Option<ColorTarget>,
    ) -> Result<()> {
        ensure!(view.renderer == self.id, "the view belongs to another renderer");
        camera.validate()?;
        color.map(|target| target.validate(view.size, &self.device)).transpose()?;
        self.receive_reports(view);
        let instance_slots = self.instances.records.values().len() as u32;
        view.prepare(&self.device, &self.profile, instance_slots, self.streamer.page_count(), color.is_some())?;

        self.upload(encoder, view, camera, color);
        self.record_passes(encoder, view, camera, color);
        let recorded = self.recorded(view);
        view.read_back.record(
            &self.device,
            encoder,
            &mut view.timer,
            [&view.buffers.counters, &view.buffers.page_demand],
            recorded,
        );

        (view.previous_camera, view.has_pyramid) = (Some(*camera), view.settings.occlusion);
        (view.drawn_in, view.frames) = (Some(self.frame), view.frames + 1);
        Ok(())
    }

    /// The statistics of the view's latest frame that the GPU has finished, as far as polling the device has shown.
    pub fn statistics<'a>(&mut self, view: &'a mut View) -> Option<&'a Statistics> {
        if view.renderer == self.id {
            self.receive_reports(view);
        }
        view.statistics.as_ref()
    }

    /// Blocks until the pages that are being read are ready to upload. For offline rendering.
    pub fn wait_for_pages(&self) {
        self.streamer.worker.wait_until_idle();
    }

    /// Pauses or resumes the reading of pages. Frames are drawn from those that are resident.
    pub fn pause_streaming(&self, paused: bool) {
        if paused { self.streamer.worker.pause() } else { self.streamer.worker.resume() }
    }

    /// The oldest failure to read a page that has not been taken yet. Such a page is not tried
    /// again, and coarser geometry stays in its place.
    pub fn take_streaming_error(&mut self) -> Option<Error> {
        self.streamer.errors.pop_front()
    }

    fn receive_reports(&mut self, view: &mut View) {
        while let Some(report) = view.read_back.receive(self.timestamp_period) {
            view.learn(report, &self.profile, &mut self.streamer, &mut self.tables);
        }
    }

    fn upload(&mut self, encoder: &mut wgpu::CommandEncoder, view: &View, camera: &Camera, color: Option<ColorTarget>) {
        let mut uploader = Uploader::new(&self.device, encoder);
        // Views that are drawn one after another share a frame, and so see the same motion.
        if self.instances.records.changed_values() > 0 || view.drawn_in.is_some_and(|frame| frame == self.frame) {
            self.instances.begin_frame(&mut self.tables);
            self.frame += 1;
        }
        self.streamer.upload(&mut uploader, &mut self.tables);
        self.instances.records.upload(&mut uploader);
        self.tables.rows.upload(&mut uploader);
        if let Some(targets) = &view.targets {
            let (instance_slots, encodes_srgb) =
                (self.instances.records.values().len() as u32, color.is_some_and(|c| c.needs_encoding()));
            uploader.write(
                &view.buffers.frame,
                0,
                &[uniform::frame(view, targets, camera, &self.profile, instance_slots, encodes_srgb)],
            );
        }
    }

    fn record_passes(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        camera: &Camera,
        color: Option<ColorTarget>,
    ) {
        let Some(targets) = &view.targets else { return };
        let (buffers, pool, steps) = (&view.buffers, &self.streamer.pool, self.pipelines.steps.clone());
        let mut bindings = Bindings::default();
        bindings.pool(&pool.banks);
        bindings.buffer(&[Slot::Step], &steps);
        bindings.buffer(&[Slot::Instances], self.instances.records.buffer());
        bindings.buffer(&[Slot::Tables], self.tables.rows.buffer());
        bindings.buffer(&[Slot::Frame], &buffers.frame);
        bindings.buffer(&[Slot::Counters], &buffers.counters);
        bindings.buffer(&[Slot::HiddenInstances], &buffers.hidden_instances);
        bindings.buffer(&[Slot::PageDemand], &buffers.page_demand);
        bindings.buffer(&[Slot::Arguments, Slot::ArgumentsOut], &buffers.arguments);
        bindings.buffer(&[Slot::Lists, Slot::FinishedLists], &view.lists.shared);
        bindings.buffer(&[Slot::Visible, Slot::VisibleOut], &view.lists.visible);
        bindings.buffer(&[Slot::Visibility, Slot::VisibilityOut], &targets.visibility);
        bindings.buffer(&[Slot::Pyramid, Slot::PyramidOut], &targets.pyramid);
        bindings.buffer(&[Slot::Overdraw, Slot::OverdrawOut], &targets.overdraw);
        bindings.buffer(&[Slot::TileBins, Slot::TileBinsOut], &targets.tile_bins);
        for (slot, output) in [(Slot::Albedo, Output::Albedo), (Slot::Normal, Output::Normal)] {
            targets.output(output).into_iter().for_each(|(texture, _)| bindings.texture(slot, texture));
        }

        let variant = Variant {
            wide_atomics: self.profile.wide_atomics,
            orthographic: matches!(camera.projection, crate::camera::Projection::Orthographic { .. }),
            counts_overdraw: view.settings.debug_view == DebugView::Overdraw,
            pool_banks: pool.banks.len() as u32,
            bank_pages: pool.bank_pages,
        };
        let accumulators =
            [&buffers.counters, &buffers.page_demand, &targets.visibility, &targets.tile_bins, &targets.overdraw];
        let passes = FramePasses {
            settings: &view.settings,
            targets,
            color,
            accumulators: &accumulators[..4 + usize::from(variant.counts_overdraw)],
            instance_slots: self.instances.records.values().len() as u32,
            tree_depth: self.assets.values().map(|asset| asset.tree_depth).max().unwrap_or(0),
            workgroups: self.profile.constants(&view.settings).workgroups,
            has_history: view.has_history(),
            has_colors: self.assets.values().any(|asset| asset.has_colors),
        };
        passes.record(&mut Recorder {
            device: &self.device,
            encoder,
            pipelines: &mut self.pipelines,
            timer: &mut view.timer,
            bindings,
            arguments: &buffers.arguments,
            variant,
            groups: FxHashMap::default(),
        });
    }

    fn recorded(&self, view: &View) -> Recorded {
        let statistics = Statistics {
            frame: view.frames,
            instances: self.instances.count(),
            source_triangles: self.instances.source_triangles,
            resident_bytes: self.streamer.resident_bytes(),
            streamed_bytes: self.streamer.read_bytes,
            error_px: view.error_px(),
            ..Statistics::default()
        };
        Recorded {
            statistics,
            capacities: view.lists.capacities,
            asked_error: view.settings.error_px,
            residency_version: self.streamer.version,
        }
    }
}

fn loaded_mesh(assets: &FxHashMap<AssetId, LoadedAsset>, asset: AssetId, mesh: usize) -> Result<&LoadedMesh> {
    let meshes = &assets.get(&asset).ok_or_else(unknown_asset)?.meshes;
    meshes
        .get(mesh)
        .ok_or_else(|| Error::Invalid(format!("mesh {mesh} does not exist; the asset has {}", meshes.len())))
}

fn unknown_asset() -> Error {
    Error::Invalid("the asset has been removed, or belongs to another renderer".to_owned())
}
