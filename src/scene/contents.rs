//! What a scene holds as a whole: its camera, its light, and all copies of its meshes.

use glam::{DAffine3, DVec3};

use super::attach::Space;
use super::batch::{BatchKey, Layout};
use super::core::id::NodeId;
use super::record::Entry;
use super::settings::Settings;
use super::store::Scene;
use crate::camera::Camera;
use crate::error::{Fault, Result, ensure};
use crate::light::Light;
use crate::spatial::Bounds;

/// Copies of one mesh that belong to one node: its own, or some of the plants on it.
pub struct Copies<'a> {
    mesh: &'a str,
    turn: DAffine3,
    world: DAffine3,
    layout: Layout<'a>,
}

impl<'a> Copies<'a> {
    /// The mesh's name.
    pub fn mesh(&self) -> &'a str {
        self.mesh
    }

    /// For each copy, from the model's space to the world's.
    pub fn transforms(&self) -> impl ExactSizeIterator<Item = DAffine3> + use<'a> {
        let Self { turn, world, layout, .. } = *self;
        (0..layout.count()).map(move |copy| layout.copy(&world, copy) * turn)
    }

    /// The box around them all, given the box around the model after a transform. For a grid, that is asked only once.
    pub fn bounds(&self, mut around: impl FnMut(&DAffine3) -> Bounds) -> Bounds {
        self.layout.bounds(&self.world, |copy| around(&(*copy * self.turn)))
    }
}

impl std::fmt::Debug for Copies<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Copies").field("mesh", &self.mesh).field("count", &self.layout.count()).finish()
    }
}

impl Scene {
    /// Its camera and light.
    pub fn settings(&self) -> &Settings {
        &self.catalog.settings
    }

    /// Changes its camera or its light.
    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        let mut settings = self.catalog.settings.clone();
        change(&mut settings);
        self.check_settings(&settings)?;
        if settings != self.catalog.settings {
            self.catalog_mut().settings = settings;
        }
        Ok(())
    }

    pub(super) fn check_settings(&self, settings: &Settings) -> Result<(), Fault> {
        ensure!(settings.camera_node.is_none_or(|node| self.node(node).is_some()), "its camera's node does not exist");
        let mut anchors = settings.measurements.iter().filter_map(|measurement| measurement.node);
        ensure!(anchors.all(|node| self.node(node).is_some()), "the node of one of its measurements does not exist");
        settings.check()
    }

    /// A camera with the lens of `lens` that looks along a node's -Z, from its origin or from the end of its spring arm.
    pub fn camera_on(&self, node: NodeId, lens: &Camera) -> Option<Camera> {
        let place = self.socket_transform(node, "", Space::World)?;
        let ahead = place.rotation * DVec3::NEG_Z * lens.eye.distance(lens.target);
        Some(Camera {
            eye: place.translation,
            target: place.translation + ahead,
            up: place.rotation * DVec3::Y,
            ..*lens
        })
    }

    /// Its own lights, and then those of its nodes' meshes, in the world.
    pub fn lights(&self) -> impl Iterator<Item = Light> {
        let batches = self.active.iter().filter_map(|id| self.batch(&self.graph.entries[id], BatchKey::Mesh));
        let of_meshes = batches
            .filter(|batch| batch.is_drawn && !batch.geometry.lights.is_empty())
            .flat_map(|batch| (0..batch.layout.count()).flat_map(move |copy| batch.lights(copy)));
        self.catalog.settings.lights.iter().copied().chain(of_meshes)
    }

    /// What a node draws besides terrain: its mesh, and the foliage on it. The meshes need not be loaded.
    pub fn copies(&self, id: NodeId) -> impl Iterator<Item = Copies<'_>> {
        self.graph.entries.get(&id).into_iter().flat_map(move |entry| {
            let beds = entry
                .record
                .foliage
                .iter()
                .filter_map(|(name, patch)| Some((&self.catalog.foliage_types.get(name)?.mesh, patch)));
            let beds = beds.flat_map(move |(mesh, patch)| {
                patch.beds.iter().filter_map(move |bed| self.copies_of(entry, mesh, Layout::Plants(bed)))
            });
            self.own_copies(entry).filter(|_| entry.record.node.volume.is_none()).into_iter().chain(beds)
        })
    }

    fn own_copies<'a>(&'a self, entry: &'a Entry) -> Option<Copies<'a>> {
        self.copies_of(entry, entry.record.node.mesh.as_ref()?, self.layout_of(entry))
    }

    fn copies_of<'a>(&self, entry: &Entry, mesh: &'a str, layout: Layout<'a>) -> Option<Copies<'a>> {
        Some(Copies { mesh, turn: self.catalog.meshes.get(mesh)?.turn(), world: entry.world.into(), layout })
    }

    /// The box around a node's own mesh, seen or not, and its terrain. Its children and its foliage do not count.
    /// A mesh that plays a clip counts as it is all through that.
    pub fn bounds_of(&self, id: NodeId) -> Bounds {
        let Some(entry) = self.graph.entries.get(&id) else { return Bounds::EMPTY };
        let of_terrain =
            entry.record.node.terrain.iter().map(|terrain| terrain.bounds().transformed(&entry.world.into()));
        let of_mesh = self.own_copies(entry).zip(self.geometry_of(entry));
        let of_mesh = of_mesh.map(|(copies, geometry)| {
            let of_clip = self.player(id).and_then(|player| Some(player.asset().bounds_of_clip(player.clip()?)));
            let has_moved_parts = entry.record.node.parts.iter().flatten().any(|part| part.transform.is_some());
            let in_model = match of_clip {
                Some(of_clip) if !has_moved_parts => of_clip,
                _ => geometry.bounds().union(of_clip.unwrap_or(Bounds::EMPTY)),
            };
            copies.bounds(|copy| in_model.transformed(copy))
        });
        of_terrain.chain(of_mesh).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The box around the meshes and terrain of all nodes.
    pub fn bounds(&self) -> Bounds {
        self.graph.entries.keys().map(|&id| self.bounds_of(id)).fold(Bounds::EMPTY, Bounds::union)
    }
}
