//! What a renderer holds for all its views: assets, instances, poses and materials.

mod assets;
mod changes;
mod chunks;
mod essentials;
mod hierarchy;
mod instances;
pub(crate) mod linear;
mod materials;
mod poses;
mod styles;

use std::sync::OnceLock;

use glam::DAffine3;
use rustc_hash::FxHashMap;

use crate::asset::Asset;
use crate::error::{Error, Result};
use crate::mesh::{Material, Pose};
use crate::player::Player;
use crate::render::gpu::{AtomicLoads, Bindings, Profile, Slot, Switch, Tables, Uploader, Variant};
use crate::render::settings::RendererSettings;
use crate::render::streaming::Streamer;
use crate::spatial::Bounds;
pub use assets::AssetId;
use assets::{LoadedAsset, LoadedMesh};
pub(crate) use changes::{Change, Changes};
use essentials::{Arrival, Essentials};
use instances::{CheckedTransform, Instances};
pub use instances::{InstanceId, Sides};
pub(crate) use materials::MaterialKinds;
pub use poses::PoseId;
use poses::Poses;
pub use styles::{Appearance, Visibility};

pub(crate) struct World {
    pub device: wgpu::Device,
    pub profile: Profile,
    pub tables: Tables,
    pub assets: FxHashMap<AssetId, LoadedAsset>,
    /// Worked out when a frame first needs it after a change to the assets.
    summary: OnceLock<AssetSummary>,
    /// The assets that do not show yet.
    arrivals: Vec<(AssetId, Arrival)>,
    pub instances: Instances,
    pub poses: Poses,
    pub streamer: Streamer,
    /// How often an encoder was found to have been dropped. A view that sees this change distrusts all that it has kept.
    pub dropped_encoders: u64,
    /// Views that are drawn one after another share a frame, and so see the same motion.
    frame: u64,
}

/// What all assets together ask of a frame.
#[derive(Default)]
struct AssetSummary {
    tree_depth: u32,
    kinds: MaterialKinds,
}

impl World {
    pub fn new(device: &wgpu::Device, profile: Profile, settings: &RendererSettings) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            profile,
            tables: Tables::new(device, profile.binding_bytes),
            assets: FxHashMap::default(),
            summary: OnceLock::new(),
            arrivals: Vec::new(),
            instances: Instances::new(device, profile.binding_bytes),
            poses: Poses::default(),
            streamer: Streamer::new(device, &profile, settings)?,
            dropped_encoders: 0,
            frame: 0,
        })
    }

    pub fn add_asset(&mut self, asset: &Asset) -> Result<AssetId> {
        let Self { tables, streamer, .. } = self;
        let (id, mut loaded) = (AssetId::next(), LoadedAsset::new(asset, tables, streamer)?);
        if asset.is_local() {
            match Essentials::read_now(asset) {
                Ok(essentials) => loaded.complete(essentials, tables, streamer),
                Err(error) => {
                    loaded.unload(tables, streamer);
                    return Err(error);
                }
            }
        } else {
            self.arrivals.push((id, Arrival::start(asset, streamer)));
        }
        self.assets.insert(id, loaded);
        self.summary.take();
        Ok(id)
    }

    pub fn remove_asset(&mut self, id: AssetId) -> Result<()> {
        let asset = self.assets.remove(&id).ok_or_else(|| Error::stale("asset"))?;
        self.summary.take();
        self.arrivals.retain(|(arriving, _)| *arriving != id);
        self.poses.of_asset(id).into_iter().try_for_each(|pose| self.remove_pose(pose))?;
        for (instance, mesh) in self.instances.of_asset(id) {
            self.instances.remove(instance, &asset.meshes[mesh as usize], &mut self.tables);
        }
        asset.unload(&mut self.tables, &mut self.streamer);
        Ok(())
    }

    pub fn set_material(&mut self, asset: AssetId, number: usize, material: &Material) -> Result<()> {
        let asset = self.assets.get_mut(&asset).ok_or_else(|| Error::stale("asset"))?;
        asset.set_material(number, material, &mut self.tables)?;
        self.summary.take();
        self.instances.changes.note_everything();
        Ok(())
    }

    pub fn add_instance(
        &mut self,
        asset: AssetId,
        mesh: usize,
        transform: &DAffine3,
        sides: Sides,
    ) -> Result<InstanceId> {
        let loaded = loaded_mesh(&self.assets, asset, mesh)?;
        self.instances.add(
            (asset, mesh as u32),
            loaded,
            &CheckedTransform::of(loaded, transform)?,
            sides,
            0,
            &mut self.tables,
        )
    }

    pub fn add_pose(&mut self, asset: AssetId) -> Result<PoseId> {
        Ok(self.poses.add(asset, &self.assets.get(&asset).ok_or_else(|| Error::stale("asset"))?.asset))
    }

    pub fn set_pose(&mut self, id: PoseId, pose: &Pose) -> Result<()> {
        self.poses.set(id, pose, &mut self.tables)
    }

    pub fn play(&mut self, id: PoseId, player: &Player) -> Result<()> {
        self.poses.play(id, player)
    }

    pub fn remove_pose(&mut self, id: PoseId) -> Result<()> {
        self.poses.remove(id, &mut self.instances, &mut self.tables)
    }

    pub fn add_posed_instance(
        &mut self,
        pose: PoseId,
        node: usize,
        transform: &DAffine3,
        sides: Sides,
    ) -> Result<InstanceId> {
        let Self { assets, poses, instances, tables, .. } = self;
        let asset = poses.asset_of(pose)?;
        let (address, drawn) = poses.block_for(pose, node, &assets[&asset], tables)?;
        let mesh = poses.mesh_at(address).ok_or_else(|| Error::stale("pose"))?;
        let id = instances.add(
            (asset, drawn as u32),
            mesh,
            &CheckedTransform::of(mesh, transform)?,
            sides,
            address,
            tables,
        )?;
        poses.note_member(address, id.index(), instances, tables);
        Ok(id)
    }

    /// See [`Poses::work_out`].
    pub fn work_out_poses(&mut self, errors_per_unit: impl Fn(Bounds) -> Option<f64>) -> u32 {
        self.poses.work_out(errors_per_unit, &mut self.tables)
    }

    pub fn check_mesh(&self, asset: AssetId, mesh: usize) -> Result<()> {
        loaded_mesh(&self.assets, asset, mesh).map(drop)
    }

    pub fn check_move(&self, instance: InstanceId, transform: &DAffine3) -> Result<()> {
        CheckedTransform::of(&self.mesh_of(instance)?.0, transform).map(drop)
    }

    pub fn set_transform(&mut self, instance: InstanceId, transform: &DAffine3) -> Result<()> {
        let (mesh, pose) = self.mesh_of(instance)?;
        let checked = CheckedTransform::of(&mesh, transform)?;
        let Self { instances, poses, tables, .. } = self;
        poses.note_leaving(pose, instance.index(), instances, tables);
        let outcome = instances.set_transform(instance, &mesh, &checked, tables);
        poses.note_member(pose, instance.index(), instances, tables);
        outcome
    }

    pub fn set_appearance(&mut self, instance: InstanceId, appearance: &Appearance) -> Result<()> {
        let (mesh, _) = self.mesh_of(instance)?;
        self.instances.set_appearance(instance, &mesh, appearance, &mut self.tables)
    }

    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<()> {
        let (mesh, pose) = self.mesh_of(instance)?;
        self.poses.note_leaving(pose, instance.index(), &mut self.instances, &self.tables);
        self.instances.remove(instance, &mesh, &mut self.tables);
        Ok(())
    }

    /// Also gives the address of its pose, or zero.
    fn mesh_of(&self, instance: InstanceId) -> Result<(LoadedMesh, u32)> {
        let (asset, mesh) = self.instances.mesh_of(instance)?;
        let pose = self.instances.pose_of(instance.index(), &self.tables);
        Ok((*self.poses.mesh_at(pose).map_or_else(|| loaded_mesh(&self.assets, asset, mesh as usize), Ok)?, pose))
    }

    /// Slots that are free count too.
    pub fn instance_slots(&self) -> u32 {
        self.instances.records.values().len() as u32
    }

    fn summary(&self) -> &AssetSummary {
        self.summary.get_or_init(|| {
            self.assets.values().fold(AssetSummary::default(), |all, asset| AssetSummary {
                tree_depth: all.tree_depth.max(asset.tree_depth),
                kinds: all.kinds.union(asset.kinds),
            })
        })
    }

    pub fn tree_depth(&self) -> u32 {
        self.summary().tree_depth
    }

    pub fn material_kinds(&self) -> MaterialKinds {
        self.summary().kinds.union(self.instances.styles.kinds())
    }

    /// Nothing that is wanted and fits is still to come.
    pub fn is_settled(&self) -> bool {
        self.streamer.is_settled() && !self.arrivals.iter().any(|(_, arrival)| arrival.is_under_way())
    }

    /// A read has failed, and a later frame will start it again.
    pub fn has_retries_pending(&self) -> bool {
        self.streamer.has_retries_pending() || self.arrivals.iter().any(|(_, arrival)| arrival.is_retry_pending())
    }

    /// The host has dropped an encoder. Frames that were recorded since may lack anything.
    pub fn note_dropped_encoder(&mut self) {
        self.dropped_encoders += 1;
        self.streamer.note_lost_uploads();
        self.instances.changes.note_everything();
    }

    /// Shows the assets that have arrived, and brings the boxes around instances up to date.
    pub fn prepare(&mut self) {
        let Self { arrivals, assets, instances, poses, tables, streamer, .. } = self;
        if streamer.retry_failed() {
            // Shadows that were finished without those pages must be drawn again, and so ask for them.
            instances.changes.note_everything();
        }
        arrivals.retain_mut(|(id, arrival)| {
            let Some((asset, essentials)) = assets.get_mut(id).zip(arrival.poll(streamer)) else { return true };
            asset.complete(essentials, tables, streamer);
            instances.changes.note_everything();
            false
        });
        poses.pass_on_news(instances, tables);
        instances.refit(tables, |asset, mesh, pose| {
            Some(poses.mesh_at(pose).or_else(|| assets.get(&asset)?.meshes.get(mesh as usize))?.bounds)
        });
    }

    /// Uploads all that has changed. `drawn_in` is the frame that the view was last drawn in, and becomes this one.
    pub fn upload(&mut self, uploader: &mut Uploader, drawn_in: &mut Option<u64>) {
        if self.instances.records.has_changes() || self.poses.has_changes() || *drawn_in == Some(self.frame) {
            self.instances.begin_frame(&mut self.tables);
            self.poses.begin_frame(&mut self.tables);
            self.frame += 1;
        }
        *drawn_in = Some(self.frame);
        self.streamer.upload(uploader, &mut self.tables);
        self.instances.records.upload(uploader);
        self.instances.hierarchy.upload(uploader);
        self.tables.rows.upload(uploader);
    }

    pub fn bind(&self, bindings: &mut Bindings) {
        bindings.pool(&self.streamer.geometry.pool.banks);
        if let Some(atlas) = &self.streamer.textures.atlas.view {
            bindings.texture(Slot::Atlas, atlas);
        }
        bindings.buffer(&[Slot::Instances], self.instances.records.buffer());
        self.instances.hierarchy.bind(bindings);
        bindings.buffer(&[Slot::Tables], self.tables.rows.buffer());
    }

    /// What shaders are specialised for, whatever the view.
    pub fn variant(&self) -> Variant {
        let pool = &self.streamer.geometry.pool;
        let plain = Variant {
            switches: 0,
            pool_banks: pool.banks.len() as u32,
            bank_pages: pool.bank_pages,
            raster_lanes: self.profile.raster_lanes,
        };
        plain
            .with(Switch::WideAtomics, self.profile.wide_atomics)
            .with(Switch::Poses, !self.poses.is_empty())
            .with(Switch::CoherentQueues, self.profile.atomic_loads == AtomicLoads::FreshIfDeclared)
    }
}

fn loaded_mesh(assets: &FxHashMap<AssetId, LoadedAsset>, asset: AssetId, mesh: usize) -> Result<&LoadedMesh> {
    let meshes = &assets.get(&asset).ok_or_else(|| Error::stale("asset"))?.meshes;
    meshes
        .get(mesh)
        .ok_or_else(|| Error::Invalid(format!("mesh {mesh} does not exist; the asset has {}", meshes.len())))
}
