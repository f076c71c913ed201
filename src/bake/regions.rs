//! Bakes a mesh one region of space at a time, so that only a few regions' clusters are in memory
//! at full detail. The borders between regions stay until the regions are coarse enough to join.

use rayon::prelude::*;

use super::budget::Budget;
use super::graph::{Builder, Ceiling, Graph};
use super::materials::Materials;
use super::partition::Positions;
use super::patch::Draft;
use super::pieces::Piece;
use super::source::Source;
use super::surface::Surface;
use super::witnesses;
use crate::error::Result;

pub(super) const REGION_TRIANGLES: usize = 1 << 20;
/// Leaves a sixteenth of the triangles, among which the border's are still few.
pub(super) const REGION_LEVELS: u8 = 4;
/// The share of the work that comes before the first simplification.
pub(super) const CLUSTERING_SHARE: f32 = 0.2;

/// A piece's LOD graph, and the widest gap in it that was closed. `advance` is told of work that is done, in triangles.
pub(super) fn bake(
    piece: &Piece,
    materials: &Materials,
    region_triangles: usize,
    ceiling: Option<Ceiling>,
    advance: &(dyn Fn(f32) -> Result<()> + Sync),
) -> Result<(Graph, f64)> {
    let progress = &|removed: usize| advance(removed as f32 * (1.0 - CLUSTERING_SHARE));
    let ((mut source, mut triangles), budget) =
        rayon::join(|| Source::new(piece, materials), || Budget::of(piece, piece.mesh.triangles.len()));
    let widest_gap = source.widest_gap;
    if triangles.is_empty() {
        return Ok((Graph::default(), widest_gap));
    }
    let start = |triangles: &mut [u32]| {
        let clusters = source.clusters(triangles);
        advance(triangles.len() as f32 * CLUSTERING_SHARE).map(|()| at_full_detail(clusters, piece))
    };
    let (surface, mut graph, level, skin) = if triangles.len() <= region_triangles {
        let (surface, graph) = start(&mut triangles)?;
        (surface, graph, 0, source.skin)
    } else {
        let mut regions = source.divide(&mut triangles, region_triangles);
        let pinned: &Positions = &source.borders(&regions).union(&piece.pinned).copied().collect();
        let bake_region = |region: &mut &mut [u32]| {
            let (surface, mut graph) = start(region)?;
            let builder = Builder {
                source: &surface,
                materials,
                skin: source.skin.as_ref(),
                budget,
                ceiling,
                pinned,
                scratch: None,
                progress,
            };
            (0..REGION_LEVELS).try_for_each(|level| graph.add_level(builder, level, false)).map(|()| graph)
        };
        let mut graph = Graph::default();
        // Several at once, so that the serial steps of one leave no core idle.
        for batch in regions.chunks_mut(rayon::current_num_threads().clamp(2, 4)) {
            batch
                .par_iter_mut()
                .map(bake_region)
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .for_each(|part| graph.join(part));
        }
        let skin = source.skin.take();
        // They take as much memory as the surface will.
        drop((source, triangles));
        (Surface::gather(graph.source_clusters()), graph, REGION_LEVELS, skin)
    };
    graph.complete(
        Builder {
            source: &surface,
            materials,
            skin: skin.as_ref(),
            budget,
            ceiling,
            pinned: &piece.pinned,
            scratch: None,
            progress,
        },
        level,
    )?;
    Ok((graph, widest_gap))
}

/// Like [`bake`], with every cluster at full detail, and a root.
pub(super) fn bake_without_levels(piece: &Piece, materials: &Materials) -> (Graph, f64) {
    let (source, mut triangles) = Source::new(piece, materials);
    let graph = if triangles.is_empty() {
        Graph::default()
    } else {
        Graph::of_roots(source.clusters(&mut triangles), source.skin.as_ref())
    };
    (graph, source.widest_gap)
}

/// A graph that is yet to be simplified, and the surface that its levels are measured against.
pub(super) fn at_full_detail(clusters: Vec<Draft>, piece: &Piece) -> (Surface<'static>, Graph) {
    let (surface, witnesses) = rayon::join(|| Surface::new(&clusters), || witnesses::of(&clusters, piece.extent));
    (surface, Graph::new(clusters, witnesses))
}
