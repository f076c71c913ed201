//! Closes the hairline gaps between triangles whose corners nearly meet.
//!
//! Loose triangles cannot be simplified, only left out. Rounding to the grid joins some, but parts any two corners that
//! lie on either side of a step, however close they are.

use glam::DVec3;
use rayon::prelude::*;

use super::contacts::LAYERED_COSINE;
use super::nearby::NearbyPoints;
use super::pieces::Piece;
use super::{grid, weld};
use crate::sets::Sets;

/// A gap is closed if it is within this share of the whole mesh, and this share of its edges' length.
const WIDEST_OF_MESH: f64 = 1.0 / 2048.0;
const WIDEST_OF_EDGE: f64 = 1.0 / 32.0;

/// An edge that one triangle alone has.
struct OpenEdge {
    /// Numbers that nearby ends share, ascending, and the welded vertices in that order.
    places: [u32; 2],
    ends: [u32; 2],
    /// The triangle's third corner.
    behind: u32,
}

/// For each vertex, the one whose position it takes: the first there on the grid, or across a gap. Also the widest such gap.
pub(super) fn welded(piece: &Piece) -> (Vec<u32>, f64) {
    let vertices = 0..piece.mesh.positions.len() as u32;
    let mut welded = weld::first_equal(vertices.map(|vertex| grid::snap(&piece.mesh, &piece.grid, vertex)));
    let widest_gap = stitch(piece, &mut welded);
    (welded, widest_gap)
}

/// That may be closed, in the mesh's units.
pub(super) fn widest_gap(piece: &Piece) -> f64 {
    let of_mesh = WIDEST_OF_MESH * f64::from(piece.extent) * piece.grid.step;
    of_mesh.min(WIDEST_OF_EDGE * piece.median_edge).max(2.0 * piece.grid.step)
}

/// Joins the ends of open edges that lie side by side. Gives the furthest that one has moved.
fn stitch(piece: &Piece, welded: &mut [u32]) -> f64 {
    let position = |vertex: u32| piece.mesh.position(vertex);
    let mut edges = open_edges(piece, welded);
    let length = |edge: &OpenEdge| position(edge.ends[0]).distance(position(edge.ends[1]));
    let mut shortest = vec![f64::INFINITY; if edges.is_empty() { 0 } else { welded.len() }];
    for edge in &edges {
        edge.ends.iter().for_each(|&end| shortest[end as usize] = shortest[end as usize].min(length(edge)));
    }
    let tolerance = widest_gap(piece);
    let mut nearby = NearbyPoints::new(tolerance);
    let place_of = |(vertex, &shortest): (u32, &f64)| {
        // Other meshes count on a pinned vertex to stay.
        let may_move = shortest.is_finite() && !piece.pinned.contains(&grid::snap(&piece.mesh, &piece.grid, vertex));
        may_move.then(|| nearby.number(position(vertex), tolerance, WIDEST_OF_EDGE * shortest))
    };
    let places: Vec<Option<u32>> = (0..).zip(&shortest).map(place_of).collect();
    edges.retain_mut(|edge| {
        let [Some(a), Some(b)] = edge.ends.map(|end| places[end as usize]) else { return false };
        edge.places = [a.min(b), a.max(b)];
        if a > b {
            edge.ends.reverse();
        }
        a != b
    });
    edges.par_sort_unstable_by_key(|edge| (edge.places, edge.ends, edge.behind));

    let inward = |edge: &OpenEdge| -> DVec3 {
        let [from, to] = edge.ends.map(position);
        (position(edge.behind) - from).reject_from(to - from).normalize_or_zero()
    };
    let mut pairs = edges.windows(2).filter(|pair| pair[0].places == pair[1].places).peekable();
    if pairs.peek().is_none() {
        return 0.0;
    }
    let mut joined = Sets::new(welded.len());
    for pair in pairs.filter(|pair| inward(&pair[0]).dot(inward(&pair[1])) < LAYERED_COSINE) {
        (0..2).for_each(|end| joined.join(pair[0].ends[end] as usize, pair[1].ends[end] as usize));
    }
    let mut furthest = 0.0f64;
    for first in welded {
        let moved = joined.first(*first as usize) as u32;
        furthest = furthest.max(position(moved).distance(position(*first)));
        *first = moved;
    }
    furthest
}

fn open_edges(piece: &Piece, welded: &[u32]) -> Vec<OpenEdge> {
    let sides = || {
        let triangles = piece.mesh.triangles.iter().map(|corners| corners.map(|corner| welded[corner as usize]));
        triangles.filter(|[a, b, c]| a != b && b != c && c != a).flat_map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]])
    };
    // Where the surface is closed, each neighbour comes up twice and cancels. That spares sorting most edges.
    let scrambled = |vertex: u32| (vertex + 1).wrapping_mul(0x9e37_79b9).rotate_left(15).wrapping_mul(0x85eb_ca6b);
    let mut unmatched = vec![0; welded.len()];
    sides().for_each(|[own, next, last]| unmatched[own as usize] ^= scrambled(next) ^ scrambled(last));
    let on_rim = sides().filter(|&[from, to, _]| unmatched[from as usize] != 0 && unmatched[to as usize] != 0);
    let mut sides: Vec<[u32; 3]> = on_rim.map(|[from, to, behind]| [from.min(to), from.max(to), behind]).collect();
    sides.par_sort_unstable();
    sides.dedup();
    let lone = sides.chunk_by(|a, b| a[..2] == b[..2]).filter(|same| same.len() == 1);
    lone.map(|same| OpenEdge { places: [0; 2], ends: [same[0][0], same[0][1]], behind: same[0][2] }).collect()
}
