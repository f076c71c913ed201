//! Words for what the bake did to a model. Each kind gets one warning, however many meshes it concerns.

use super::grid;
use super::pieces::Piece;
use crate::mesh::Model;

/// Gaps narrower than this many steps are what rounding to the grid closes too.
const NEGLIGIBLE_GAP_STEPS: f64 = 2.0;

/// Names the first of these pieces, and counts the rest.
fn names(pieces: &[&Piece]) -> Option<String> {
    let first = pieces.first()?.members[0].mesh;
    Some(match pieces.iter().map(|piece| piece.members.len()).sum::<usize>() - 1 {
        0 => format!("mesh {first}"),
        others => format!("mesh {first} and {others} more"),
    })
}

pub(super) fn of_cameras(model: &Model) -> Option<String> {
    let is_any_shifted = model.nodes.iter().filter_map(|node| node.camera).any(|camera| !camera.is_centered());
    is_any_shifted
        .then(|| "its cameras lose their lens shift and pixel aspect, which an asset does not hold".to_owned())
}

pub(super) fn of_coarse_grids<'a>(
    pieces: impl Iterator<Item = &'a Piece<'a>>,
    precision: Option<f64>,
) -> Option<String> {
    let tolerated = |piece: &Piece| {
        let for_edges = || grid::step_for_sizes(piece.median_edge, f64::INFINITY);
        precision.unwrap_or_else(|| grid::TOLERATED_COARSENESS * for_edges())
    };
    let coarse: Vec<&Piece> = pieces.filter(|piece| piece.extent > 0.0 && piece.grid.step > tolerated(piece)).collect();
    let (names, step) = (names(&coarse)?, coarse.iter().map(|piece| piece.grid.step).fold(0.0, f64::max));
    let loss = match precision {
        Some(precision) => format!("the precision of {precision:e} is not met"),
        None => "small triangles lose their shape".to_owned(),
    };
    Some(format!(
        "{names}: a grid spans 2^23 steps at most, so positions are rounded to steps of up to {step:.1e}, and {loss}"
    ))
}

/// Each piece comes with the widest gap that was closed in it.
pub(super) fn of_closed_gaps<'a>(pieces: impl Iterator<Item = (&'a Piece<'a>, f64)>) -> Option<String> {
    let (pieces, gaps): (Vec<_>, Vec<_>) =
        pieces.filter(|(piece, gap)| *gap > NEGLIGIBLE_GAP_STEPS * piece.grid.step).unzip();
    let widest = gaps.into_iter().fold(0.0, f64::max);
    Some(format!("{}: edges that nearly meet were joined, across gaps of up to {widest:.1e}", names(&pieces)?))
}

pub(super) fn of_lost_maps(model: &Model) -> Option<String> {
    let first = model.materials.iter().position(|material| material.fitted_to(model.images.len()) != *material)?;
    Some(format!("maps whose image does not exist are left out, first of material {first}"))
}
