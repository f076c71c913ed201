//! Bakes a terrain's tiles in the background.
//!
//! All tiles share one grid, and keep their borders down to their [coarse levels](super::far). Those that a change touches
//! are replaced together, so that a new one never stands beside an old one that it does not fit.

use std::sync::Arc;

use glam::{DAffine3, UVec2};
use rayon::prelude::*;

use super::far::Deviations;
use super::ground::{Terrain, encoded};
use super::heightmap::Region;
use crate::asset::Asset;
use crate::bake::{Switch, Tile, bake_tile};
use crate::error::Result;
use crate::mesh::{Mesh, Model};
use crate::scene::meshes::geometry::Geometry;
use crate::task::{Progress, Task};

const STEPS_PER_CELL: f64 = 256.0;

/// Gives the asset that it has kept for these inputs, or else bakes it.
pub(in crate::scene) type TileCache = Arc<dyn Fn(&[&[u8]], &dyn Fn() -> Result<Asset>) -> Result<Asset> + Send + Sync>;

struct Baked {
    /// Those that have changed, each with its number.
    geometries: Vec<(usize, Arc<Geometry>)>,
    /// Of all tiles.
    deviations: Vec<Deviations>,
}

#[derive(Default)]
pub(in crate::scene) struct Tiles {
    /// In rows along x.
    pub geometries: Vec<Arc<Geometry>>,
    deviations: Vec<Deviations>,
    /// What they show.
    shown: Option<Terrain>,
    /// What was last given to a bake, which is not tried again if it fails.
    attempted: Option<Terrain>,
    baking: Option<Task<Baked>>,
}

/// Without the bake that is under way, which the copy starts again.
impl Clone for Tiles {
    fn clone(&self) -> Self {
        let (geometries, deviations) = (self.geometries.clone(), self.deviations.clone());
        Self { geometries, deviations, shown: self.shown.clone(), attempted: self.shown.clone(), baking: None }
    }
}

impl Terrain {
    fn tiles(&self) -> impl Iterator<Item = Region> {
        let tiles = Region { first: UVec2::ZERO, last: self.tile_counts() - 1 }.samples();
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

    /// Bakes the tiles that differ from those of `shown`, which has these deviations.
    fn bake_changes(
        &self,
        shown: Option<&Self>,
        known: &[Deviations],
        cache: Option<&TileCache>,
        progress: &Progress,
    ) -> Result<Baked> {
        let tiles: Vec<Region> = self.tiles().collect();
        let is_same: Vec<bool> =
            tiles.iter().map(|&tile| shown.is_some_and(|shown| shown.has_same_tile(self, tile))).collect();
        let deviations_of =
            |number: usize| if is_same[number] { known[number].clone() } else { self.deviations(tiles[number]) };
        let deviations: Vec<Deviations> = (0..tiles.len()).into_par_iter().map(deviations_of).collect();
        let (switches, old_switches) =
            (self.switches(&deviations), shown.map_or(Vec::new(), |shown| shown.switches(known)));
        let stale = (0..tiles.len())
            .into_par_iter()
            .filter(|&number| !is_same[number] || switches[number] != old_switches[number]);
        // A tile's progress is not the whole's, but it still brings word of a cancel.
        let baked = stale
            .map(|number| Ok((number, self.bake(tiles[number], &switches[number], cache, &progress.stage(0.0..0.0))?)));
        Ok(Baked { geometries: baked.collect::<Result<_>>()?, deviations })
    }

    fn bake(
        &self,
        tile: Region,
        switches: &[Vec<Switch>],
        cache: Option<&TileCache>,
        progress: &Progress,
    ) -> Result<Arc<Geometry>> {
        let index = |sample: UVec2| (sample - tile.first).dot(UVec2::new(1, tile.last.x - tile.first.x + 1));
        let cells = Region { last: tile.last - 1, ..tile }.samples();
        let mut mesh = Mesh::new(
            tile.samples().map(|sample| self.point(sample).as_vec3().into()).collect(),
            cells.flat_map(Self::triangles).map(|samples| samples.map(index)).collect(),
        );
        for (normal, color) in tile.samples().map(|sample| self.look_at(sample)) {
            mesh.normals.push(normal.into());
            mesh.colors.push(encoded(color));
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
        let tile = Tile {
            model: &model,
            whole: self.extent(),
            step: self.cell_size / STEPS_PER_CELL,
            border: &border,
            coarse_levels: &self.coarse_levels(tile, switches),
        };
        let bake = || bake_tile(&tile, progress);
        let asset = match cache {
            Some(cache) => progress.report(0.0).and_then(|()| with_inputs(&tile, |inputs| cache(inputs, &bake))),
            None => bake(),
        };
        Ok(Geometry::new(asset?, DAffine3::IDENTITY))
    }
}

/// Hands over all that a tile's bake is given, as bytes.
fn with_inputs<T>(tile: &Tile, take: impl FnOnce(&[&[u8]]) -> T) -> T {
    let Tile { model, whole, step, border, coarse_levels } = tile;
    let switches: Vec<_> = coarse_levels.iter().map(|level| &level.switches).collect();
    let described = format!("{:?} {whole:?} {step:?} {switches:?}", model.materials);
    let mut inputs = vec![described.as_bytes(), bytemuck::cast_slice(border)];
    for mesh in model.meshes.iter().chain(coarse_levels.iter().flat_map(|level| &level.parts)) {
        inputs.extend([&mesh.positions, &mesh.normals].map(|vectors| bytemuck::cast_slice::<_, u8>(vectors)));
        inputs.extend([mesh.colors.as_flattened(), bytemuck::cast_slice(&mesh.triangles)]);
    }
    take(&inputs)
}

impl Tiles {
    /// Whether they show this terrain, or their bake of it has failed.
    pub(super) fn are_done_with(&self, terrain: &Terrain) -> bool {
        self.baking.is_none() && self.attempted.as_ref() == Some(terrain)
    }

    /// Takes a finished bake, and starts one if the terrain is another. Tells whether any tile has changed.
    pub(super) fn poll(&mut self, terrain: &Terrain, cache: Option<&TileCache>, waits: bool) -> Result<bool> {
        let finished = self.baking.take_if(|task| waits || task.is_finished()).map(Task::wait).transpose()?;
        let has_changed = finished.is_some();
        if let Some(Baked { geometries, deviations }) = finished {
            for (number, geometry) in geometries {
                match self.geometries.get_mut(number) {
                    Some(old) => *old = geometry,
                    None => self.geometries.push(geometry),
                }
            }
            self.geometries.truncate(deviations.len());
            self.deviations = deviations;
            self.shown = self.attempted.clone();
        }
        if self.baking.is_none() && self.attempted.as_ref() != Some(terrain) {
            let (terrain, shown, known) = (terrain.clone(), self.shown.clone(), self.deviations.clone());
            self.attempted = Some(terrain.clone());
            // What a brush leaves behind is soon replaced.
            let cache = cache.filter(|_| shown.is_none()).cloned();
            let bake =
                move |progress: &Progress| terrain.bake_changes(shown.as_ref(), &known, cache.as_ref(), progress);
            self.baking = Some(Task::spawn(bake));
        }
        Ok(has_changed)
    }
}
