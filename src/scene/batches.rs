//! A node's instances, in batches that change together: its mesh's copies, each terrain tile, and each bed of plants.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, UVec3};

use super::foliage::Bed;
use super::graph::{Entry, Scene};
use super::meshes::Geometry;
use crate::spatial::Bounds;

/// A batch's name within its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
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

pub(super) struct Batch<'a> {
    pub part: Part,
    pub geometry: &'a Arc<Geometry>,
    pub double_sided: Option<bool>,
    pub is_drawn: bool,
    /// Whether it is in the index.
    pub is_solid: bool,
    pub world: DAffine3,
    pub layout: Layout<'a>,
}

impl Batch<'_> {
    /// Each copy has one instance for each of the model's placements.
    pub fn instance_count(&self) -> usize {
        self.layout.count().saturating_mul(self.geometry.placements.len())
    }

    /// The mesh within the asset, and its transform into the world.
    pub fn instance(&self, number: usize) -> (usize, DAffine3) {
        let placements = &self.geometry.placements;
        let placement = &placements[number % placements.len()];
        (placement.mesh, self.layout.copy(&self.world, number / placements.len()) * placement.transform)
    }
}

impl Scene {
    /// In the order of their parts.
    pub(super) fn batches<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = Batch<'a>> {
        let tiles = (0..entry.live.as_ref().map_or(0, |live| live.tiles.geometries.len() as u32)).map(Part::Tile);
        let beds = entry
            .record
            .foliage
            .values()
            .zip(0..)
            .flat_map(|(patch, kind)| (0..patch.beds.len() as u32).map(move |bed| Part::Plants(kind, bed)));
        [Part::Mesh].into_iter().chain(tiles).chain(beds).filter_map(|part| self.batch(entry, part))
    }

    pub(super) fn batch<'a>(&'a self, entry: &'a Entry, part: Part) -> Option<Batch<'a>> {
        let node = &entry.record.node;
        let plain = |geometry| Batch {
            part,
            geometry,
            double_sided: None,
            is_drawn: true,
            is_solid: true,
            world: entry.world.into(),
            layout: Layout::ONE,
        };
        Some(match part {
            Part::Mesh => Batch {
                double_sided: node.double_sided,
                is_drawn: node.volume.is_none(),
                layout: self.layout_of(entry),
                ..plain(self.geometry_of(node)?)
            },
            // Traces go by the heights, which the tiles may lag behind.
            Part::Tile(tile) => {
                Batch { is_solid: false, ..plain(entry.live.as_ref()?.tiles.geometries.get(tile as usize)?) }
            }
            Part::Plants(kind, bed) => {
                let (name, patch) = entry.record.foliage.iter().nth(kind as usize)?;
                let kind = self.tables.foliage_types.get(name)?;
                let geometry = self.tables.meshes.get(&kind.mesh)?.geometry.as_ref()?;
                Batch { is_solid: kind.solid, layout: Layout::Plants(patch.beds.get(bed as usize)?), ..plain(geometry) }
            }
        })
    }

    pub(super) fn layout_of(&self, entry: &Entry) -> Layout<'static> {
        entry.record.node.repeat.as_ref().map_or(Layout::ONE, |repeat| {
            Layout::Grid(
                repeat.count,
                DAffine3::from(self.frame_of(&entry.record)).matrix3 * DMat3::from_diagonal(repeat.step),
            )
        })
    }
}
