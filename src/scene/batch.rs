//! A node's instances, in batches that change together: its mesh's copies, each terrain tile, and each bed of plants.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, UVec3};

use super::animation::playback::Playback;
use super::foliage::patch::Bed;
use super::meshes::geometry::Geometry;
use super::parts::arrangement::Look;
use super::trace::triangles::PlacedMesh;
use crate::light::Light;
use crate::mesh::Placement;
use crate::render::Sides;
use crate::spatial::Bounds;

/// A batch's name within its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum BatchKey {
    Mesh,
    Tile(u32),
    /// The place of the type among those on this node, and the bed.
    Plants(u32, u32),
}

/// Where the copies of a model stand.
#[derive(Clone, Copy)]
pub(super) enum Layout<'a> {
    /// Its columns are the steps in the world.
    Grid(UVec3, DMat3),
    Plants(&'a Arc<Bed>),
}

impl Layout<'_> {
    pub const ONE: Self = Self::Grid(UVec3::ONE, DMat3::ZERO);

    pub fn count(&self) -> usize {
        match self {
            Self::Grid(count, _) => count.as_usizevec3().to_array().into_iter().fold(1, usize::saturating_mul),
            Self::Plants(bed) => bed.plants.len(),
        }
    }

    /// In a grid, the place along z changes fastest, and that along x slowest.
    pub fn copy(&self, world: &DAffine3, number: usize) -> DAffine3 {
        match self {
            Self::Grid(count, steps) => {
                let (along_y, along_z) = (count.y as usize, count.z as usize);
                let place = DVec3::from(
                    [number / along_z / along_y, number / along_z % along_y, number % along_z].map(|i| i as f64),
                );
                DAffine3 { translation: world.translation + *steps * place, ..*world }
            }
            Self::Plants(bed) => *world * bed.plants[number].transform(),
        }
    }

    /// The box around all copies, given a way to find the box around one.
    pub fn bounds(&self, world: &DAffine3, mut around: impl FnMut(&DAffine3) -> Bounds) -> Bounds {
        match self {
            Self::Grid(count, steps) if self.count() > 0 => {
                let shifts =
                    Bounds { min: DVec3::ZERO, max: (*count - 1).as_dvec3() }.transformed(&DAffine3::from_mat3(*steps));
                let first = around(world);
                Bounds { min: first.min + shifts.min, max: first.max + shifts.max }
            }
            _ => (0..self.count()).map(|copy| around(&self.copy(world, copy))).fold(Bounds::EMPTY, Bounds::union),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub key: BatchKey,
    pub geometry: &'a Arc<Geometry>,
    pub double_sided: Option<bool>,
    /// Whether the renderer has it.
    pub is_drawn: bool,
    /// Its node's. Hidden instances keep their numbers.
    pub whole: Look,
    /// Whether it is in the index.
    pub is_solid: bool,
    pub world: DAffine3,
    /// New whenever its instances have moved.
    pub placement: u64,
    pub layout: Layout<'a>,
    pub playback: Option<&'a Playback>,
}

impl Batch<'_> {
    /// Each copy has one instance for each of the model's placements.
    pub fn instance_count(&self) -> usize {
        self.layout.count().saturating_mul(self.geometry.placements.len())
    }

    pub fn copy_of(&self, number: usize) -> usize {
        number / self.geometry.placements.len()
    }

    /// The mesh within the asset, and its transform into the world while the model is at rest.
    pub fn instance(&self, number: usize) -> (usize, DAffine3) {
        let placed = self.placed(number);
        (placed.mesh, self.layout.copy(&self.world, self.copy_of(number)) * placed.transform)
    }

    /// For an instance that follows a pose.
    pub fn world_from_model(&self, number: usize) -> DAffine3 {
        self.layout.copy(&self.world, self.copy_of(number)) * self.geometry.node_from_model(self.placed(number).node)
    }

    /// An instance as it stands now, for finding its triangles.
    pub fn as_posed(&self, number: usize) -> PlacedMesh {
        let (triangles, &Placement { node, mesh, .. }) = (self.geometry.triangles(), self.placed(number));
        let Some(playback) = self.playback.filter(|playback| *playback.player.asset() == self.geometry.asset) else {
            return triangles.place(mesh, &self.instance(number).1);
        };
        let (asset, posed) = (&self.geometry.asset, playback.posed(playback.phase_of(self.copy_of(number))));
        let (mesh, world_from_model) = (asset.posed_as(mesh), self.world_from_model(number));
        match asset.directory().meshes[mesh].rig {
            Some(_) => {
                PlacedMesh { mesh, world_from_own: world_from_model, bent: Some(posed.mesh(asset, node).clone()) }
            }
            None => triangles.place(mesh, &(world_from_model * posed.placed[node])),
        }
    }

    /// The model's placement that an instance is a copy of.
    pub fn placed(&self, number: usize) -> &Placement {
        &self.geometry.placements[number % self.geometry.placements.len()]
    }

    /// Those of one copy, in the world.
    pub fn lights(&self, copy: usize) -> Vec<Light> {
        let (geometry, world) = (self.geometry, self.layout.copy(&self.world, copy));
        let Some(playback) = self.playback else {
            return geometry.lights.iter().map(|light| light.transformed(&world)).collect();
        };
        let placed = geometry.asset.nodes().iter().zip(&playback.posed(playback.phase_of(copy)).placed).enumerate();
        let lights = placed.filter_map(|(number, (node, own))| {
            Some(node.light?.transformed(&(world * geometry.node_from_model(number) * *own)))
        });
        lights.collect()
    }

    pub fn sides(&self) -> Sides {
        self.double_sided.map_or(Sides::ByMaterial, |both| if both { Sides::Both } else { Sides::Front })
    }

    pub fn look(&self, number: usize) -> Look {
        self.geometry.look_of(self.placed(number).node).within(self.whole)
    }
}
