//! Hands a renderer what has changed in a scene.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::animation::playback::Playback;
use super::batch::{Batch, BatchKey};
use super::core::id::{NodeId, unique};
use super::instance_table::{InstanceTable, Sink};
use super::meshes::geometry::Geometry;
use super::parts::arrangement::Look;
use super::store::Scene;
use crate::asset::Asset;
use crate::error::{Error, Result};
use crate::render::{AssetId, InstanceId, PoseId, Renderer};

/// The assets and instances that one [`Renderer`] holds for a [`Scene`].
///
/// An update costs what has changed since the one before. With another scene, or after another link has been updated from
/// this one, it compares everything. To take it all out of the renderer, update from an empty scene.
#[derive(Default)]
pub struct Link {
    /// The one that it has handed things to.
    renderer: Option<u64>,
    token: u64,
    table: InstanceTable<InstanceId>,
    loaded: Loaded,
    refused: Vec<NodeId>,
    /// The meshes that were shown before they were loaded, which is said once.
    warned_of: FxHashSet<String>,
}

#[derive(Default)]
struct Loaded {
    /// By the asset's identity, which holding it keeps unique. Each has the count of its instances.
    assets: FxHashMap<usize, (Asset, AssetId, usize)>,
    /// Those whose count has touched zero in this update.
    idle: FxHashSet<usize>,
    /// By the instance's index.
    owners: Vec<Option<(NodeId, Shown)>>,
    /// By a playback's id and a phase.
    poses: BTreeMap<(u64, usize), HeldPose>,
    /// By the index of each instance that has one.
    pose_keys: FxHashMap<u32, (u64, usize)>,
}

struct HeldPose {
    id: PoseId,
    instances: usize,
    /// The playback's, when it was last handed over.
    version: u64,
}

impl HeldPose {
    /// Tells whether there was anything new.
    fn follow(&mut self, playback: &Playback, phase: usize, renderer: &mut Renderer) -> Result<bool> {
        if std::mem::replace(&mut self.version, playback.version) == playback.version {
            return Ok(false);
        }
        match &playback.solved {
            Some(pose) => renderer.set_pose(self.id, pose),
            None => renderer.play(self.id, &playback.player_in(phase)),
        }
        .map(|()| true)
    }
}

/// What of its node an instance shows.
#[derive(Clone, Copy)]
enum Shown {
    Part(u32),
    Tile,
    Plant,
}

impl std::fmt::Debug for Link {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Link").field("assets", &self.loaded.assets.len()).finish_non_exhaustive()
    }
}

impl Link {
    /// A link that has handed over nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Brings the renderer up to date, and keeps terrain baking. Call it before each frame.
    ///
    /// With another renderer than before, as after a lost device, it hands over everything. The earlier one keeps what it has.
    ///
    /// Tells whether any instance or pose may have changed; [lights](Scene::lights) and [settings](Scene::settings) are the host's to
    /// put into its views. A node that the renderer refuses gives the error, and is tried again with the next change.
    /// All others are still handed over.
    pub fn update(&mut self, scene: &mut Scene, renderer: &mut Renderer) -> Result<bool> {
        if self.renderer != Some(renderer.id) {
            *self = Self { renderer: Some(renderer.id), ..Self::default() };
        }
        let mut outcome = scene.poll_terrain();
        let mut nodes: Vec<NodeId> = match scene.unseen.take() {
            Some((token, nodes)) if token == self.token => nodes.into_iter().collect(),
            _ => {
                // Before the work, which could take minutes.
                let batches = scene.graph.entries.keys().flat_map(|&node| scene.batches(node)).filter(Handover::wants);
                let (count, limit) = (
                    batches.map(|batch| batch.instance_count()).fold(0, usize::saturating_add),
                    renderer.instance_limit(),
                );
                if count as u64 > limit {
                    return Err(Error::Device(format!("it has {count} instances; this device holds {limit}")));
                }
                self.token = unique();
                self.table
                    .nodes()
                    .filter(|node| !scene.graph.entries.contains_key(node))
                    .chain(scene.graph.entries.keys().copied())
                    .collect()
            }
        };
        scene.unseen = Some((self.token, FxHashSet::default()));
        if !nodes.is_empty() {
            nodes.append(&mut self.refused);
        }
        // What is gone makes room first. The rest is in order, so that a scene always gets the same numbers.
        nodes.sort_by_cached_key(|node| (scene.graph.entries.contains_key(node), *node));
        nodes.dedup();
        let (mut has_changed, mut handover) = (!nodes.is_empty(), Handover { loaded: &mut self.loaded, renderer });
        for node in nodes {
            if let Some(mesh) = scene.node(node).and_then(|node| node.mesh.as_ref())
                && scene.mesh_asset(mesh).is_none()
                && self.warned_of.insert(mesh.clone())
            {
                log::warn!("{} is not drawn until its mesh {mesh:?} is loaded", scene.label(node));
            }
            let updated = self.table.update(node, scene.batches(node), &mut handover);
            self.refused.extend(updated.is_err().then_some(node));
            outcome = outcome.and(updated.map_err(|error| match error {
                Error::Invalid(cause) => Error::Invalid(format!("{}: {cause}", scene.label(node))),
                other => other,
            }));
        }
        let mut failures = Vec::new();
        self.loaded.poses.retain(|&(playback, phase), held| {
            let followed = match scene.playbacks.all.get(&playback).filter(|_| held.instances > 0) {
                Some(playback) => held.follow(playback, phase, renderer),
                None if held.instances == 0 => renderer.remove_pose(held.id).map(|()| true),
                None => Ok(false),
            };
            has_changed |= followed.map_err(|error| failures.push(error)).unwrap_or(true);
            held.instances > 0
        });
        outcome = outcome.and(failures.pop().map_or(Ok(()), Err));
        for identity in std::mem::take(&mut self.loaded.idle) {
            if let Some(&(_, id, 0)) = self.loaded.assets.get(&identity) {
                self.loaded.assets.remove(&identity);
                outcome = outcome.and(renderer.remove_asset(id));
            }
        }
        outcome.map(|()| has_changed)
    }

    /// The node that a number in [`Output::Instances`](crate::Output::Instances) stands for. For a plant, that is its base.
    pub fn node_of(&self, index: u32) -> Option<NodeId> {
        Some((*self.loaded.owners.get(index as usize)?)?.0)
    }

    /// Whether that number stands for a plant.
    pub fn is_foliage(&self, index: u32) -> bool {
        matches!(self.loaded.owners.get(index as usize), Some(Some((_, Shown::Plant))))
    }

    /// Which of the [parts](Scene::parts) of its node's mesh that number stands for. None on terrain and plants.
    ///
    /// To tell the parts within one mesh apart, such as an OBJ's groups, give the node a list of [`parts`](super::Node::parts).
    pub fn part_of(&self, index: u32) -> Option<usize> {
        match (*self.loaded.owners.get(index as usize)?)? {
            (_, Shown::Part(part)) => Some(part as usize),
            _ => None,
        }
    }

    /// The instances of a node's mesh, its terrain and the plants on it.
    pub fn instances(&self, node: NodeId) -> impl Iterator<Item = InstanceId> {
        self.table.ids(node)
    }
}

struct Handover<'a> {
    loaded: &'a mut Loaded,
    renderer: &'a mut Renderer,
}

impl Sink for Handover<'_> {
    type Id = InstanceId;

    fn wants(batch: &Batch) -> bool {
        batch.is_drawn
    }

    fn add(&mut self, node: NodeId, batch: &Batch, number: usize) -> Result<InstanceId> {
        let (Loaded { assets, idle, owners, poses, pose_keys }, asset) = (&mut *self.loaded, &batch.geometry.asset);
        let (_, asset, count) = match assets.entry(asset.identity()) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(place) => {
                idle.insert(asset.identity());
                place.insert((asset.clone(), self.renderer.add_asset(asset)?, 0))
            }
        };
        let id = match batch.playback {
            Some(playback) => {
                let key = (playback.id, playback.phase_of(batch.copy_of(number)));
                if let std::collections::btree_map::Entry::Vacant(place) = poses.entry(key) {
                    place.insert(HeldPose { id: self.renderer.add_pose(*asset)?, instances: 0, version: 0 });
                }
                let (node, transform) = (batch.placed(number).node, batch.world_from_model(number));
                let id = self.renderer.add_posed_instance(poses[&key].id, node, transform, batch.sides())?;
                poses.entry(key).and_modify(|held| held.instances += 1);
                pose_keys.insert(id.index(), key);
                id
            }
            None => {
                let (mesh, transform) = batch.instance(number);
                self.renderer.add_instance(*asset, mesh, transform, batch.sides())?
            }
        };
        *count += 1;
        owners.resize(owners.len().max(id.index() as usize + 1), None);
        let shown = match batch.key {
            BatchKey::Mesh => Shown::Part(batch.placed(number).node as u32),
            BatchKey::Tile(_) => Shown::Tile,
            BatchKey::Plants(..) => Shown::Plant,
        };
        owners[id.index() as usize] = Some((node, shown));
        Ok(id)
    }

    fn shift(&mut self, id: InstanceId, batch: &Batch, number: usize) -> Result<()> {
        let transform =
            if batch.playback.is_some() { batch.world_from_model(number) } else { batch.instance(number).1 };
        self.renderer.set_transform(id, transform)
    }

    fn restyle(&mut self, id: InstanceId, look: Look) -> Result<()> {
        self.renderer.set_appearance(id, &look.appearance())
    }

    fn remove(&mut self, id: InstanceId, geometry: &Geometry) {
        // It fails only if the host has removed it already.
        _ = self.renderer.remove_instance(id);
        self.loaded.owners[id.index() as usize] = None;
        if let Some(key) = self.loaded.pose_keys.remove(&id.index()) {
            self.loaded.poses.entry(key).and_modify(|held| held.instances -= 1);
        }
        if let Some((_, _, count)) = self.loaded.assets.get_mut(&geometry.asset.identity()) {
            *count -= 1;
            self.loaded.idle.extend((*count == 0).then(|| geometry.asset.identity()));
        }
    }
}
