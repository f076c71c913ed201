//! Bakes a terrain's tiles in the background.
//!
//! All tiles share one grid and keep their borders at every level. Those that a change touches are replaced together,
//! so that a new one never stands beside an old one that it does not fit.

use std::sync::Arc;

use glam::{DAffine3, UVec2};
use rayon::prelude::*;

use super::{Region, Terrain};
use crate::bake::bake_tile;
use crate::error::{Error, Result};
use crate::mesh::color::srgb_from_linear;
use crate::mesh::{Mesh, Model};
use crate::scene::graph::Scene;
use crate::scene::meshes::Geometry;
use crate::scene::node::NodeId;
use crate::task::{Progress, Task};

const STEPS_PER_CELL: f64 = 256.0;

/// Tiles, each with its number.
type Baked = Vec<(usize, Arc<Geometry>)>;

#[derive(Default)]
pub(in crate::scene) struct Tiles {
    /// In rows along x.
    pub geometries: Vec<Arc<Geometry>>,
    /// What they show.
    shown: Option<Terrain>,
    /// What was last given to a bake, which is not tried again if it fails.
    attempted: Option<Terrain>,
    baking: Option<Task<Baked>>,
}

impl Terrain {
    fn tiles(&self) -> impl Iterator<Item = Region> {
        let counts = (self.cells() + self.tile_cells - 1) / self.tile_cells;
        let tiles = Region { first: UVec2::ZERO, last: counts - 1 }.samples();
        tiles.map(|tile| Region {
            first: tile * self.tile_cells,
            last: ((tile + 1) * self.tile_cells).min(self.cells()),
        })
    }

    /// A tile's normals also depend on the samples around it.
    fn has_same_tile(&self, other: &Self, tile: Region) -> bool {
        self.cells() == other.cells()
            && *self == (Self { heightmap: self.heightmap.clone(), ..other.clone() })
            && !self.heightmap.differs(&other.heightmap, tile.grown(self.heightmap.size()))
    }

    fn bake(&self, tile: Region, progress: &Progress) -> Result<Arc<Geometry>> {
        let index = |sample: UVec2| (sample - tile.first).dot(UVec2::new(1, tile.last.x - tile.first.x + 1));
        let cells = Region { last: tile.last - 1, ..tile }.samples();
        let mut mesh = Mesh::new(
            tile.samples().map(|sample| self.point(sample).as_vec3().into()).collect(),
            cells.flat_map(Self::triangles).map(|samples| samples.map(index)).collect(),
        );
        for sample in tile.samples() {
            let [along_x, along_z] = UVec2::AXES
                .map(|axis| self.point((sample + axis).min(self.cells())) - self.point(sample.saturating_sub(axis)));
            let normal = along_z.cross(along_x).normalize().as_vec3();
            let steepness = ((normal.y.min(1.0).acos().to_degrees() - 25.0) / 20.0).clamp(0.0, 1.0);
            let color = self.color.lerp(self.slope_color, steepness).extend(1.0);
            mesh.normals.push(normal.into());
            mesh.colors.push(color.to_array().map(|linear| (255.0 * srgb_from_linear(linear)).round() as u8));
        }
        let mut model = Model::from(mesh);
        model.materials[0].roughness = 0.95;
        let is_shared = |sample: &UVec2| {
            ((sample.cmpeq(tile.first) | sample.cmpeq(tile.last))
                & sample.cmpne(UVec2::ZERO)
                & sample.cmpne(self.cells()))
            .any()
        };
        let border: Vec<u32> = tile.samples().filter(is_shared).map(index).collect();
        let asset = bake_tile(&model, self.extent(), self.cell_size / STEPS_PER_CELL, &border, progress)?;
        Ok(Geometry::new(asset, DAffine3::IDENTITY))
    }
}

impl Tiles {
    /// Takes a finished bake, and starts one if the terrain is another. Tells whether any tile has changed.
    fn poll(&mut self, terrain: &Terrain, waits: bool) -> Result<bool> {
        let finished = self.baking.take_if(|task| waits || task.is_finished()).map(Task::wait).transpose()?;
        let has_changed = finished.is_some();
        for (number, geometry) in finished.into_iter().flatten() {
            match self.geometries.get_mut(number) {
                Some(old) => *old = geometry,
                None => self.geometries.push(geometry),
            }
        }
        if has_changed {
            self.shown = self.attempted.clone();
            self.geometries.truncate(self.shown.iter().flat_map(Terrain::tiles).count());
        }
        if self.baking.is_none() && self.attempted.as_ref() != Some(terrain) {
            let is_stale = |(_, tile): &(usize, Region)| {
                self.shown.as_ref().is_none_or(|shown| !shown.has_same_tile(terrain, *tile))
            };
            let (stale, terrain) = (terrain.tiles().enumerate().filter(is_stale).collect::<Vec<_>>(), terrain.clone());
            self.attempted = Some(terrain.clone());
            self.baking = Some(Task::spawn(move |progress| {
                // A tile's progress is not the whole's, but it still brings word of a cancel.
                stale
                    .into_par_iter()
                    .map(|(number, tile)| Ok((number, terrain.bake(tile, &progress.stage(0.0..0.0))?)))
                    .collect()
            }));
        }
        Ok(has_changed)
    }
}

impl Scene {
    /// Whether any terrain is not yet drawn as it is. [`Link::update`](crate::scene::Link::update) moves that work on.
    pub fn is_baking_terrain(&self) -> bool {
        self.having(|node| node.terrain.is_some()).any(|id| {
            let terrain = self.entries[&id].record.node.terrain.as_deref();
            self.live(id).is_none_or(|live| live.tiles.baking.is_some() || live.tiles.attempted.as_ref() != terrain)
        })
    }

    /// Blocks until all terrain is baked.
    pub fn wait_for_terrain(&mut self) -> Result<()> {
        while self.is_baking_terrain() {
            self.advance_terrain(true)?;
        }
        Ok(())
    }

    pub(in crate::scene) fn poll_terrain(&mut self) -> Result<()> {
        self.advance_terrain(false)
    }

    fn advance_terrain(&mut self, waits: bool) -> Result<()> {
        for id in self.having(|node| node.terrain.is_some()).collect::<Vec<NodeId>>() {
            let Some(entry) = self.entries.get_mut(&id) else { continue };
            let Some(terrain) = &entry.record.node.terrain else { continue };
            let polled = entry.live.get_or_insert_default().tiles.poll(terrain, waits);
            if polled.map_err(|error| Error::Invalid(format!("{}: baking its terrain: {error}", self.label(id))))? {
                self.announce(id);
            }
        }
        Ok(())
    }
}
