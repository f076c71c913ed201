//! The finest levels of one bin's triangles.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::bins::Bin;
use super::survey::Shape;
use super::tint;
use crate::bake::budget::Budget;
use crate::bake::graph::{Builder, Graph};
use crate::bake::materials::Materials;
use crate::bake::regions::{CLUSTERING_SHARE, REGION_LEVELS, at_full_detail};
use crate::bake::source::Source;
use crate::error::Result;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Region {
    /// Of [`REGION_LEVELS`].
    pub graph: Graph,
    pub border: Vec<Shared>,
    /// The widest gap that was closed.
    pub widest_gap: f64,
}

/// A position that the triangles of several cells have.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Shared {
    pub position: [i32; 3],
    /// The first and the last of the other cells.
    pub cells: [u16; 2],
}

pub(super) struct Baker<'a> {
    pub shape: &'a Shape,
    pub materials: &'a Materials,
    pub budget: Budget,
    /// Told of work that is done, in triangles.
    pub advance: &'a (dyn Fn(f32) -> Result<()> + Sync),
}

impl Baker<'_> {
    pub fn bake(&self, cell: usize, bin: Bin) -> Result<Region> {
        let Bin { mesh, cells, tints } = bin;
        let mut piece = self.shape.piece(&mesh);
        tint::paint(&mut piece, self.materials, &tints);
        let (source, triangles) = Source::new(&piece, self.materials);
        let (mut own, halo): (Vec<u32>, Vec<u32>) =
            triangles.into_iter().partition(|&triangle| usize::from(cells[triangle as usize]) == cell);
        if own.is_empty() {
            return Ok(Region::default());
        }
        let (border, widest_gap) = (border(&source, &own, &halo, &cells), source.widest_gap);
        let clusters = source.clusters(&mut own);
        (self.advance)(own.len() as f32 * CLUSTERING_SHARE)?;
        drop((source, own));
        let (surface, mut graph) = at_full_detail(clusters, &piece);
        drop(piece);
        drop((mesh, cells, tints));

        let builder = Builder {
            source: &surface,
            materials: self.materials,
            budget: self.budget,
            skin: None,
            ceiling: None,
            pinned: &border.iter().map(|shared| shared.position).collect(),
            scratch: None,
            progress: &|removed| (self.advance)(removed as f32 * (1.0 - CLUSTERING_SHARE)),
        };
        (0..REGION_LEVELS).try_for_each(|level| graph.add_level(builder, level, false))?;
        Ok(Region { graph, border, widest_gap })
    }
}

/// `cells` has one for each triangle.
fn border(source: &Source, own: &[u32], halo: &[u32], cells: &[u16]) -> Vec<Shared> {
    let mut of_halo: FxHashMap<[i32; 3], [u16; 2]> = FxHashMap::default();
    for &triangle in halo {
        let cell = cells[triangle as usize];
        for position in source.positions(triangle) {
            let [first, last] = of_halo.entry(position).or_insert([cell; 2]);
            *first = cell.min(*first);
            *last = cell.max(*last);
        }
    }
    let positions = own.iter().flat_map(|&triangle| source.positions(triangle));
    positions.filter_map(|position| Some(Shared { position, cells: of_halo.remove(&position)? })).collect()
}
