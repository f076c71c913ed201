//! The renderer's public face.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DAffine3, UVec2};
use rustc_hash::FxHashSet;

use super::frame;
use super::gpu::{self, AllKeptGroups, Bindings, Commands, Fixtures, Pipelines, Profile, Receipts, Timer, Uploader};
use super::settings::{ColorTarget, RendererSettings};
use super::shadows::ShadowPool;
use super::view::{Statistics, View};
use super::world::{Appearance, AssetId, InstanceId, PoseId, Sides, World};
use crate::asset::Asset;
use crate::camera::Camera;
use crate::error::{Error, Result, ensure};
use crate::mesh::{Material, Pose};
use crate::player::Player;
use crate::task::Task;

/// Draws instances of baked assets into views, on the host's device.
///
/// It records into the host's encoder, and never submits or waits for the GPU, except in [`Renderer::capture`].
pub struct Renderer {
    /// Unique in the process.
    pub(crate) id: u64,
    pub(crate) world: World,
    pub(super) shadows: ShadowPool,
    pub(crate) pipelines: Pipelines,
    fixtures: Fixtures,
    kept_groups: AllKeptGroups,
    pub(crate) receipts: Receipts,
    /// For all views, since Metal allows a process only a few sets of queries.
    timer: Timer,
    timestamp_period: f32,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Renderer")
            .field("assets", &self.world.assets.len())
            .field("instances", &self.world.instances.count())
            .finish_non_exhaustive()
    }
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
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        gpu::check_alive(device, "cannot make a renderer")?;
        Ok(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            world: World::new(device, profile, settings)?,
            shadows: ShadowPool::new(device, &profile),
            pipelines: Pipelines::default(),
            fixtures: Fixtures::new(device),
            kept_groups: AllKeptGroups::default(),
            receipts: Receipts::default(),
            timer: Timer::new(device),
            timestamp_period: queue.get_timestamp_period(),
        })
    }

    /// Takes over the shaders that another renderer has compiled, which can save seconds. Both must be on one device.
    pub fn reuse_shaders(&mut self, other: &Self) -> Result<()> {
        ensure!(self.world.device == other.world.device, "the renderers are on different devices");
        self.pipelines.adopt(&other.pipelines);
        Ok(())
    }

    /// Whether pixels are written with 64-bit atomics.
    pub fn uses_64_bit_atomics(&self) -> bool {
        self.world.profile.wide_atomics
    }

    /// The most instances that this device can hold.
    pub fn instance_limit(&self) -> u64 {
        self.world.instances.records.limit()
    }

    /// Loads an asset's trees, its root pages and its textures' smallest levels. The rest is streamed when a view wants it.
    ///
    /// If its source is not [local](crate::Source::is_local), nothing is waited for. Its instances may be added at once,
    /// and show when those have arrived.
    pub fn add_asset(&mut self, asset: &Asset) -> Result<AssetId> {
        self.world.add_asset(asset)
    }

    /// Unloads an asset, and removes its instances and its poses.
    pub fn remove_asset(&mut self, id: AssetId) -> Result<()> {
        self.world.remove_asset(id)
    }

    /// Changes one of an asset's materials, for all its instances. Start from the one in [`Asset::materials`].
    ///
    /// Its factors and its kind of alpha may change freely, and its maps may name any of the asset's textures. It takes a
    /// bake to change its sides, to give it a first map, or to change the maps of an atlas whose coarse levels hold its
    /// colours. Those are errors. A map has alpha only if its material was not opaque when it was baked.
    pub fn set_material(&mut self, asset: AssetId, number: usize, material: &Material) -> Result<()> {
        self.world.set_material(asset, number, material)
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
        self.world.add_instance(asset, mesh, &transform, sides)
    }

    /// Places one mesh many times. After an error none was added.
    pub fn add_instances(
        &mut self,
        asset: AssetId,
        mesh: usize,
        transforms: &[DAffine3],
        sides: Sides,
    ) -> Result<Vec<InstanceId>> {
        self.world.check_mesh(asset, mesh)?;
        let mut added = Vec::with_capacity(transforms.len());
        for transform in transforms {
            match self.world.add_instance(asset, mesh, transform, sides) {
                Ok(instance) => added.push(instance),
                Err(error) => {
                    added.into_iter().rev().try_for_each(|instance| self.world.remove_instance(instance))?;
                    return Err(error);
                }
            }
        }
        Ok(added)
    }

    /// A pose of an asset, which starts at rest. Any number of [instances](Renderer::add_posed_instance) may share it.
    ///
    /// The first that a renderer holds calls for other shaders, so add it before [`Renderer::compile_pipelines`].
    pub fn add_pose(&mut self, asset: AssetId) -> Result<PoseId> {
        self.world.add_pose(asset)
    }

    /// Places the mesh of one of an asset's nodes, and has it follow a pose. [`Asset::placements`] lists the nodes that have one.
    ///
    /// The transform is that of the whole model, here and in [`Renderer::set_transform`]. The pose does the rest.
    pub fn add_posed_instance(
        &mut self,
        pose: PoseId,
        node: usize,
        world_from_model: DAffine3,
        sides: Sides,
    ) -> Result<InstanceId> {
        self.world.add_posed_instance(pose, node, &world_from_model, sides)
    }

    /// Changes a pose, at a cost that follows its joints and not its instances. After an error it is as it was.
    pub fn set_pose(&mut self, id: PoseId, pose: &Pose) -> Result<()> {
        self.world.set_pose(id, pose)
    }

    /// Like [`Renderer::set_pose`] with the player's pose, which is only worked out for a view that may show it or its shadow.
    ///
    /// While the player moves, a far pose is worked out less often: it may lag by half of the view's error.
    pub fn play(&mut self, id: PoseId, player: &Player) -> Result<()> {
        self.world.play(id, player)
    }

    /// Removes a pose, and the instances that follow it.
    pub fn remove_pose(&mut self, id: PoseId) -> Result<()> {
        self.world.remove_pose(id)
    }

    /// Moves an instance. After an error it stays where it was.
    pub fn set_transform(&mut self, instance: InstanceId, transform: DAffine3) -> Result<()> {
        self.world.set_transform(instance, &transform)
    }

    /// Moves each instance to the transform at its place in the list. If any of either is not usable, none moves.
    /// If the device runs out of room, the earlier ones have moved.
    pub fn set_transforms(&mut self, instances: &[InstanceId], transforms: &[DAffine3]) -> Result<()> {
        ensure!(
            instances.len() == transforms.len(),
            "{} instances have {} transforms",
            instances.len(),
            transforms.len()
        );
        let moves = || instances.iter().copied().zip(transforms);
        moves().try_for_each(|(instance, transform)| self.world.check_move(instance, transform))?;
        moves().try_for_each(|(instance, transform)| self.world.set_transform(instance, transform))
    }

    /// Hides or tints an instance, overrides its material, or keeps it to some views. After an error it looks as it did.
    pub fn set_appearance(&mut self, instance: InstanceId, appearance: &Appearance) -> Result<()> {
        self.world.set_appearance(instance, appearance)
    }

    /// Takes an instance out of the world.
    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<()> {
        self.world.remove_instance(instance)
    }

    /// A view of this size with the default settings.
    pub fn create_view(&self, size: UVec2) -> View {
        View::new(&self.world, self.id, size)
    }

    /// Compiles, in the background, the pipelines that [`Renderer::draw`] would need for the same arguments.
    ///
    /// They depend on the view's settings, the camera's kind of projection, the target's format, and the kinds of
    /// materials. So add the assets first. A frame that is drawn meanwhile waits only for those that it needs.
    pub fn compile_pipelines(&mut self, view: &View, camera: &Camera, color: Option<ColorTarget>) -> Result<Task<()>> {
        self.validate(view, camera, color.as_ref())?;
        // A stand-in is prepared, so that the view's history stays as it is.
        let mut stand_in = self.create_view(view.size);
        stand_in.settings = view.settings.clone();
        stand_in.shading.receivers = view.shading.receivers.clone();
        stand_in.prepare(&self.world, camera, color.as_ref());

        let (device, pipelines) = (self.world.device.clone(), self.pipelines.clone());
        let mut unused = device.create_command_encoder(&Default::default());
        let mut commands = Commands::new(&device, &mut unused, &pipelines, &stand_in.groups, &mut self.timer);
        commands.listed = Some(Vec::new());
        frame::record(&mut commands, &self.fixtures, &self.world, &self.shadows, &stand_in, color.as_ref());
        let keys: FxHashSet<_> = commands.listed.into_iter().flatten().collect();
        Ok(Task::spawn(move |progress| {
            keys.iter().enumerate().try_for_each(|(done, key)| {
                progress.report(done as f32 / keys.len() as f32).map(|()| pipelines.compile(&device, key))
            })
        }))
    }

    /// Records one frame of a view: uploads, culling, rasterising, the view's outputs and, with a
    /// colour target, the picture.
    ///
    /// Submit the encoders that this has recorded into in order. If one is dropped, the next frame makes up for its uploads.
    /// After an error nothing was recorded. Make all changes to instances before drawing a frame's first view.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        camera: &Camera,
        color: Option<ColorTarget>,
    ) -> Result<()> {
        let color = color.as_ref();
        self.validate(view, camera, color)?;
        self.receive_reports(view);
        let Self { world, shadows, pipelines, fixtures, kept_groups, receipts, timer, .. } = self;
        let poses_worked_out = world.work_out_poses(view.sight(camera, world.instances.changes.bounds));
        world.prepare();
        view.prepare(world, camera, color);

        let device = world.device.clone();
        let mut uploader = Uploader::new(&device, receipts);
        world.upload(&mut uploader, &mut view.drawn_in);
        view.upload(&mut uploader, world, shadows, camera, color);
        let uploaded_bytes = uploader.finish(encoder);

        let mut shared = Bindings::default();
        world.bind(&mut shared);
        shadows.bind(&mut shared);
        kept_groups.begin_frame(&view.groups, shared.resources);
        let mut commands = Commands::new(&device, encoder, pipelines, &view.groups, timer);
        frame::record(&mut commands, fixtures, world, shadows, view, color);
        let known = Statistics {
            uploaded_bytes,
            poses_worked_out,
            shadow_bytes: shadows.bytes(),
            pipelines_compiled: commands.stalls,
            dispatches: commands.dispatches,
            ..Statistics::default()
        };
        view.groups.end_frame();
        view.request_report(encoder, timer, world, known);
        Ok(())
    }

    /// The statistics of the view's latest frame that the GPU has finished, as far as polling the device has shown.
    pub fn statistics<'a>(&mut self, view: &'a mut View) -> Option<&'a Statistics> {
        if view.renderer == self.id {
            self.receive_reports(view);
        }
        view.statistics.as_ref()
    }

    /// Blocks until the pages that are being read are ready to upload. For offline rendering; in a browser it returns at once.
    pub fn wait_for_pages(&self) {
        self.world.streamer.loader.wait_until_idle();
    }

    /// Pauses or resumes the reading of pages. Frames are drawn from those that are resident.
    pub fn pause_streaming(&self, paused: bool) {
        self.world.streamer.loader.pause(paused);
    }

    /// The oldest failure to read a page, or a texture's tile, that has not been taken yet. A coarser one stays in its place.
    ///
    /// A page that is damaged is not read again. One whose source failed is, at growing intervals, and is reported once.
    pub fn take_streaming_error(&mut self) -> Option<Error> {
        self.world.streamer.errors.pop_front()
    }

    fn validate(&self, view: &View, camera: &Camera, color: Option<&ColorTarget>) -> Result<()> {
        ensure!(view.renderer == self.id, "the view belongs to another renderer");
        view.validate(&self.world, camera, color)?;
        gpu::check_alive(&self.world.device, "cannot draw")
    }

    fn receive_reports(&mut self, view: &mut View) {
        if self.receipts.check() {
            self.world.note_dropped_encoder();
        }
        view.receive_reports(&mut self.world, &mut self.shadows, self.timestamp_period);
    }
}
