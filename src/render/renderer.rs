//! The renderer: assets, instances and the page pool.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DAffine3, UVec2};
use rustc_hash::FxHashMap;

use super::ColorTarget;
use super::adapter::Profile;
use super::assets::{AssetId, LoadedAsset, LoadedMesh};
use super::gpu::{self, Fixtures, Pipelines, Timer};
use super::instances::{InstanceId, Instances, Sides};
use super::settings::RendererSettings;
use super::statistics::Statistics;
use super::streaming::Streamer;
use super::tables::Tables;
use super::textures::Textures;
use super::view::View;
use crate::asset::Asset;
use crate::camera::Camera;
use crate::error::{Error, Result, ensure};

/// Draws instances of baked assets into views, on the host's device.
///
/// It records into the host's encoder, and never submits or waits for the GPU, except in [`Renderer::capture`].
pub struct Renderer {
    id: u64,
    pub(super) device: wgpu::Device,
    timestamp_period: f32,
    pub(super) profile: Profile,
    pub(super) pipelines: Pipelines,
    pub(super) fixtures: Fixtures,
    /// For all views, since Metal allows a process only a few sets of queries.
    pub(super) timer: Timer,
    pub(super) textures: Textures,
    pub(super) tables: Tables,
    pub(super) assets: FxHashMap<AssetId, LoadedAsset>,
    pub(super) instances: Instances,
    pub(super) streamer: Streamer,
    pub(super) frame: u64,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Renderer")
            .field("assets", &self.assets.len())
            .field("instances", &self.instances.count())
            .finish_non_exhaustive()
    }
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
        gpu::check_alive(device)?;
        let id = next_id();
        Ok(Self {
            id,
            device: device.clone(),
            timestamp_period: queue.get_timestamp_period(),
            profile,
            pipelines: Pipelines::default(),
            fixtures: Fixtures::new(device, profile.has_anisotropy),
            timer: Timer::new(device),
            textures: Textures::new(&profile, settings.texture_bytes),
            tables: Tables::new(device, profile.binding_bytes),
            assets: FxHashMap::default(),
            instances: Instances::new(device, profile.binding_bytes, id as u32),
            streamer: Streamer::new(device, &profile, settings)?,
            frame: 0,
        })
    }

    /// Takes over the shaders that another renderer has compiled, which can save seconds. Both must be on one device.
    pub fn reuse_shaders(&mut self, other: &Self) -> Result<()> {
        ensure!(self.device == other.device, "the renderers are on different devices");
        self.pipelines.adopt(&other.pipelines);
        Ok(())
    }

    /// Whether pixels are written with 64-bit atomics.
    pub fn uses_64_bit_atomics(&self) -> bool {
        self.profile.wide_atomics
    }

    /// The most instances that this device can hold.
    pub fn instance_limit(&self) -> u64 {
        self.instances.records.limit()
    }

    /// Loads an asset's textures, trees and root pages. Its other pages are streamed when a view wants them.
    pub fn add_asset(&mut self, asset: &Asset) -> Result<AssetId> {
        let id = AssetId(next_id());
        self.assets.insert(id, LoadedAsset::load(asset, &mut self.tables, &mut self.streamer, &mut self.textures)?);
        Ok(id)
    }

    /// Unloads an asset, and removes its instances.
    pub fn remove_asset(&mut self, id: AssetId) -> Result<()> {
        let asset = self.assets.remove(&id).ok_or_else(unknown_asset)?;
        for (instance, mesh) in self.instances.of_asset(id) {
            self.instances.remove(instance, &asset.meshes[mesh as usize], &mut self.tables);
        }
        asset.unload(&mut self.tables, &mut self.streamer, &mut self.textures);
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
    /// colour target, the picture.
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
        color.map(|target| target.validate(view.size, camera, &self.device)).transpose()?;
        view.settings.frozen_camera.iter().try_for_each(Camera::validate)?;
        gpu::check_alive(&self.device)?;
        self.receive_reports(view);
        self.record(encoder, view, camera, color)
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
        view.frozen.iter_mut().for_each(|frozen| self.receive_reports(frozen));
        while let Some(report) = view.read_back.receive(self.timestamp_period) {
            view.learn(report, &self.profile, &mut self.streamer, &mut self.tables);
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
