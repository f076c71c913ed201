//! The poses that instances share. A change to one costs as much as its joints, however many instances show it.

mod block;
mod pacing;
mod rough;

use std::sync::atomic::{AtomicU64, Ordering};

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::assets::{AssetId, LoadedAsset, LoadedMesh};
use super::instances::Instances;
use crate::asset::{Asset, PosedMesh};
use crate::error::{Error, Result, ensure};
use crate::mesh::{self, Pose};
use crate::player::Player;
use crate::render::gpu::Tables;
use crate::spatial::{Bounds, most_stretch};
use block::{Block, Whereabouts};
use pacing::{Playing, Verdict};

/// If more instances than this change their pose at once, shadows are told of one box for each block.
const MOST_NOTED_INSTANCES: usize = 2048;

/// A pose that a [`Renderer`](crate::Renderer) holds, and that any number of instances of one asset may share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PoseId(u64);

impl PoseId {
    /// The handle as an integer, for a script or another language. It is never 0, and holds for this process only.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that [`PoseId::to_bits`] was called on. An integer that no pose has gives a stale one.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

struct SharedPose {
    asset_id: AssetId,
    asset: Asset,
    pose: Pose,
    /// For each node, its transform into the model's space: in the pose, and at rest.
    placed: Vec<DAffine3>,
    at_rest: Vec<DAffine3>,
    /// For each node that has had an instance, its block's address.
    blocks: FxHashMap<usize, u32>,
    playing: Option<Playing>,
}

#[derive(Default)]
pub(crate) struct Poses {
    shared: FxHashMap<PoseId, SharedPose>,
    /// By their addresses.
    blocks: FxHashMap<u32, Block>,
    /// The blocks that have news, and those that had for the latest frame.
    changed: Vec<u32>,
    moved: Vec<u32>,
    /// Whether the latest view was shown a pose that is behind its player.
    pub is_lagging: bool,
}

impl Poses {
    pub fn is_empty(&self) -> bool {
        self.shared.is_empty()
    }

    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    pub(super) fn add(&mut self, asset_id: AssetId, asset: &Asset) -> PoseId {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let id = PoseId(NEXT.fetch_add(1, Ordering::Relaxed));
        let at_rest: Vec<DAffine3> = mesh::in_model_space(asset.nodes()).map(|(_, transform)| transform).collect();
        let (pose, placed, blocks) = (asset.rest_pose(), at_rest.clone(), FxHashMap::default());
        self.shared
            .insert(id, SharedPose { asset_id, asset: asset.clone(), pose, placed, at_rest, blocks, playing: None });
        id
    }

    pub(super) fn of_asset(&self, asset: AssetId) -> Vec<PoseId> {
        self.shared.iter().filter(|(_, shared)| shared.asset_id == asset).map(|(&id, _)| id).collect()
    }

    pub(super) fn asset_of(&self, id: PoseId) -> Result<AssetId> {
        Ok(self.shared.get(&id).ok_or_else(|| Error::stale("pose"))?.asset_id)
    }

    /// With its instances.
    pub(super) fn remove(&mut self, id: PoseId, instances: &mut Instances, tables: &mut Tables) -> Result<()> {
        let shared = self.shared.remove(&id).ok_or_else(|| Error::stale("pose"))?;
        let mut addresses: Vec<u32> = shared.blocks.into_values().collect();
        addresses.sort_unstable();
        for block in addresses.iter().filter_map(|address| self.blocks.remove(address)) {
            let mut members: Vec<u32> = block.members.into_iter().collect();
            members.sort_unstable();
            for member in members {
                if let Some(news) = block.news {
                    instances.note_change(member, news.swept, news.shift, tables);
                }
                instances.remove(instances.id_of(member), &block.mesh, tables);
            }
            tables.free(block.rows);
        }
        Ok(())
    }

    pub(super) fn set(&mut self, id: PoseId, pose: &Pose, tables: &mut Tables) -> Result<()> {
        let nodes = self.shared.get(&id).ok_or_else(|| Error::stale("pose"))?.asset.nodes().len();
        ensure!(pose.transforms.len() == nodes, "the pose has {} transforms for {nodes} nodes", pose.transforms.len());
        ensure!(
            pose.transforms.iter().all(DAffine3::is_finite)
                && pose.weights.iter().flatten().all(|weight| weight.is_finite()),
            "the pose is not finite"
        );
        self.show(id, pose.clone(), tables)?;
        self.shared.entry(id).and_modify(|shared| shared.playing = None);
        Ok(())
    }

    pub(super) fn play(&mut self, id: PoseId, player: &Player) -> Result<()> {
        let shared = self.shared.get_mut(&id).ok_or_else(|| Error::stale("pose"))?;
        let asset = player.asset();
        ensure!(*asset == shared.asset, "the player plays another asset's clips");
        shared.playing.get_or_insert_with(|| Playing::new(player)).follow(player);
        Ok(())
    }

    fn show(&mut self, id: PoseId, pose: Pose, tables: &mut Tables) -> Result<()> {
        let shared = self.shared.get_mut(&id).ok_or_else(|| Error::stale("pose"))?;
        let placed = pose.in_model_space(shared.asset.nodes());
        let meshes = shared
            .blocks
            .iter()
            .filter_map(|(&node, &address)| Some((address, shared.asset.posed_mesh(node, &pose, &placed)?.1)));
        let meshes: Vec<(u32, PosedMesh)> = meshes.collect();
        meshes.iter().try_for_each(|(address, posed)| self.blocks[address].check(posed))?;
        shared.pose = pose;
        shared.placed = placed;
        for (address, posed) in meshes {
            if self.blocks.get_mut(&address).is_some_and(|block| block.set(posed, tables)) {
                self.changed.push(address);
            }
        }
        Ok(())
    }

    /// The address of the block of a node's mesh, and the number of the mesh that it draws.
    pub(super) fn block_for(
        &mut self,
        id: PoseId,
        node: usize,
        loaded: &LoadedAsset,
        tables: &mut Tables,
    ) -> Result<(u32, usize)> {
        let shared = self.shared.get_mut(&id).ok_or_else(|| Error::stale("pose"))?;
        let shown = shared.asset.nodes().get(node).and_then(|node| node.mesh);
        let shown = shown.ok_or_else(|| Error::Invalid(format!("node {node} does not exist, or shows no mesh")))?;
        let drawn = shared.asset.posed_as(shown);
        if let Some(&address) = shared.blocks.get(&node) {
            return Ok((address, drawn));
        }
        // Poses count from the mesh at rest, so that floats suffice however far out that lies. Unless it is scaled to nothing there.
        let at_rest = Some(shared.at_rest[node]).filter(|own| !is_nearly_flat(own)).unwrap_or_default();
        let mesh = LoadedMesh {
            mesh_from_grid: at_rest * loaded.meshes[drawn].mesh_from_grid,
            source_triangles: loaded.meshes[shown].source_triangles,
            ..loaded.meshes[drawn]
        };
        let bends = shared.asset.directory().meshes[drawn].rig.is_some();
        let mut block = Block::new(mesh, shared.asset.rig(drawn).clone(), bends, tables)?;
        let (_, posed) = shared.asset.posed_mesh(node, &shared.pose, &shared.placed).unwrap_or_default();
        block.check(&posed).inspect_err(|_| tables.free(block.rows.clone()))?;
        block.set(posed, tables);
        let address = block.rows.start;
        shared.blocks.insert(node, address);
        self.blocks.insert(address, block);
        self.changed.push(address);
        Ok((address, drawn))
    }

    /// None for the address zero.
    pub(super) fn mesh_at(&self, address: u32) -> Option<&LoadedMesh> {
        Some(&self.blocks.get(&address)?.mesh)
    }

    /// An instance has come, or moved. The address may be zero.
    pub(super) fn note_member(&mut self, address: u32, index: u32, instances: &Instances, tables: &Tables) {
        let Some(block) = self.blocks.get_mut(&address) else { return };
        block.members.insert(index);
        let with = |known: Whereabouts, &member: &u32| {
            instances.world_from_grid(member, tables).map_or(known, |own| known.with(&own))
        };
        // By now the moves have paid for a look at every instance.
        block.whereabouts = match block.whereabouts.additions > 2 * block.members.len() {
            true => block.members.iter().fold(Whereabouts::NOWHERE, with),
            false => with(block.whereabouts, &index),
        };
    }

    /// Before an instance moves or goes: it was last drawn in a pose that its box may no longer hold.
    pub(super) fn note_leaving(&mut self, address: u32, index: u32, instances: &mut Instances, tables: &Tables) {
        let Some(block) = self.blocks.get_mut(&address) else { return };
        block.members.remove(&index);
        if let Some(news) = block.news.filter(|news| news.has_new_bounds) {
            instances.note_change(index, news.swept, news.shift, tables);
        }
    }

    /// Works out the poses that a view needs of those that follow a player, and tells how many.
    ///
    /// `errors_per_unit` tells for a box in the world how many allowed errors a unit there spans; none if the view shows nothing of it.
    pub(super) fn work_out(&mut self, errors_per_unit: impl Fn(Bounds) -> Option<f64>, tables: &mut Tables) -> u32 {
        let mut due = Vec::new();
        self.is_lagging = false;
        for (&id, shared) in &mut self.shared {
            let Some(playing) = shared.playing.as_mut().filter(|playing| !playing.is_shown()) else { continue };
            let in_any_instance = |in_model: Bounds| {
                let blocks = shared.blocks.values().map(|address| &self.blocks[address]);
                let densities = blocks.filter(|block| !block.members.is_empty()).filter_map(|block| {
                    let (grid_from_model, all) = (block.mesh.mesh_from_grid.inverse(), block.whereabouts);
                    let density = errors_per_unit(all.around(in_model.transformed(&grid_from_model)))?;
                    Some(density * all.most_stretch * most_stretch(grid_from_model.matrix3))
                });
                densities.reduce(f64::max)
            };
            match playing.judge(in_any_instance) {
                Verdict::Due => due.push((id, playing.work_out())),
                Verdict::Lags => self.is_lagging = true,
                Verdict::Unseen => {}
            }
        }
        let count = due.len() as u32;
        for (id, pose) in due {
            if let Err(error) = self.show(id, pose, tables) {
                log::warn!("a clip's pose is left out: {error}");
            }
        }
        count
    }

    /// Tells the hierarchy and the shadows of the changes since the latest frame.
    pub(super) fn pass_on_news(&mut self, instances: &mut Instances, tables: &Tables) {
        instances.changes.rounds += 1;
        let changed = || self.changed.iter().filter_map(|address| self.blocks.get(address));
        let are_few = changed().map(|block| block.members.len()).sum::<usize>() <= MOST_NOTED_INSTANCES;
        for block in changed().filter(|block| !block.members.is_empty()) {
            let Some(news) = block.news else { continue };
            if news.has_new_bounds {
                block.members.iter().for_each(|&member| instances.note_new_bounds(member));
            }
            if are_few {
                block.members.iter().for_each(|&member| instances.note_change(member, news.swept, news.shift, tables));
            } else {
                let all = block.whereabouts;
                instances.changes.note_shift(
                    all.around(news.swept),
                    news.shift * all.most_stretch,
                    &DAffine3::IDENTITY,
                );
            }
        }
    }

    /// Those that moved for the previous frame, and not since, come to rest.
    pub(super) fn begin_frame(&mut self, tables: &mut Tables) {
        for address in std::mem::replace(&mut self.moved, std::mem::take(&mut self.changed)) {
            if let Some(block) = self.blocks.get_mut(&address).filter(|block| block.news.is_none()) {
                block.come_to_rest(tables);
            }
        }
        for address in &self.moved {
            self.blocks.entry(*address).and_modify(|block| block.news = None);
        }
    }
}

fn is_nearly_flat(transform: &DAffine3) -> bool {
    let (stretch, shrinking) = (most_stretch(transform.matrix3), most_stretch(transform.matrix3.inverse()));
    !(stretch * shrinking < 1e3 && shrinking < 1e9)
}
