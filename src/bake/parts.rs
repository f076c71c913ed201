//! Makes a model of the parts within a model's meshes, to be baked beside it.
//!
//! A mesh is baked whole however it is grouped, so its parts cost a renderer nothing until something is drawn part by part. Each part
//! then is a mesh like any other, and those that meet share a LOD graph.

use glam::DAffine3;
use rayon::prelude::*;

use super::pieces::Piece;
use super::settings::BakeSettings;
use super::subset::subset;
use super::{grid, stitch};
use crate::mesh::{Mesh, Model, Node};

/// The tree of parts, and its meshes. It starts with the nodes of `whole`, which is `model` with its outliers set apart.
///
/// It is empty if no mesh has parts. If each has just one, it has no meshes, and its nodes name the whole ones.
pub(super) fn divide(model: &Model, whole: &Model, settings: &BakeSettings, warnings: &mut Vec<String>) -> Model {
    if settings.keeps_meshes_whole || model.meshes.iter().all(|mesh| mesh.parts.is_empty()) {
        return Model::default();
    }
    if let Some(index) = model.meshes.iter().position(|mesh| !has_sound_parts(mesh)) {
        warnings.push(format!(
            "the parts within its meshes are left out: those of mesh {index} do not match its triangles"
        ));
        return Model::default();
    }
    let is_divided = model.meshes.iter().any(|mesh| !mesh.parts.is_empty() && !mesh.triangle_parts.is_empty());
    if is_divided && model.meshes.iter().any(|mesh| mesh.deformation.is_some()) {
        warnings.push("the parts within its meshes are left out, since a mesh has a skin or morph targets".to_owned());
        return Model::default();
    }
    let mut divided = Model { nodes: whole.nodes.clone(), clips: whole.clips.clone(), ..Model::default() };
    divided.nodes.iter_mut().for_each(|node| node.mesh = None);

    let mut shares: Vec<Vec<Share>> = Vec::new();
    for (index, mesh) in model.meshes.iter().enumerate() {
        let mut own = Vec::new();
        if is_divided {
            // One grid over a mesh with outliers would weld far too much.
            let welded = (whole.meshes.len() == model.meshes.len()).then(|| with_gaps_closed(mesh, settings.precision));
            for (part, of_part) in split(welded.as_ref().unwrap_or(mesh)) {
                own.push(Share { part, mesh: divided.meshes.len() });
                divided.meshes.push(of_part);
            }
        } else {
            own.push(Share { part: mesh.parts.len().checked_sub(1), mesh: index });
        }
        shares.push(own);
    }

    // For each node, the last one that shows a share of its mesh.
    let mut holders: Vec<usize> = (0..model.nodes.len()).collect();
    for (index, mesh) in model.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.mesh?))) {
        let first = divided.nodes.len();
        let node_of = |part: Option<usize>| part.map_or(index, |part| first + part);
        divided.nodes.extend(model.meshes[mesh].parts.iter().map(|part| Node {
            name: part.name.clone(),
            parent: Some(node_of(part.parent)),
            ..Node::default()
        }));
        for share in &shares[mesh] {
            holders[index] = node_of(share.part);
            divided.nodes[holders[index]].mesh = Some(share.mesh);
        }
    }
    if !is_divided {
        let cut_off = whole.nodes[model.nodes.len()..].iter();
        divided.nodes.extend(cut_off.map(|node| Node { parent: node.parent.map(|of| holders[of]), ..node.clone() }));
    }
    divided
}

/// The mesh that shows one part's triangles. A mesh without parts has one, of no part.
struct Share {
    part: Option<usize>,
    mesh: usize,
}

/// They are no error, since a program may change a mesh's triangles and know nothing of its parts.
fn has_sound_parts(mesh: &Mesh) -> bool {
    let Mesh { parts, triangle_parts, triangles, .. } = mesh;
    parts.is_empty()
        || (parts.iter().enumerate().all(|(index, part)| part.parent.is_none_or(|parent| parent < index))
            && (triangle_parts.is_empty() || triangle_parts.len() == triangles.len())
            && triangle_parts.iter().all(|&part| (part as usize) < parts.len()))
}

/// With the vertices that the whole mesh's bake joins in exactly one place, so that parts meet wherever that is closed.
fn with_gaps_closed(mesh: &Mesh, precision: Option<f64>) -> Mesh {
    let bounds = mesh.bounds(&DAffine3::IDENTITY);
    let grid = grid::with_step(bounds, precision.unwrap_or_else(|| grid::step_for(mesh, bounds)));
    let (welded, _) = stitch::welded(&Piece::alone(0, mesh, grid, bounds, &[]));
    Mesh { positions: welded.iter().map(|&first| mesh.positions[first as usize]).collect(), ..mesh.clone() }
}

/// Each part that has triangles, and its mesh.
fn split(mesh: &Mesh) -> Vec<(Option<usize>, Mesh)> {
    let part_of = |&triangle: &usize| {
        let last = mesh.parts.len().checked_sub(1)?;
        Some(mesh.triangle_parts.get(triangle).map_or(last, |&part| part as usize))
    };
    let mut triangles: Vec<usize> = (0..mesh.triangles.len()).collect();
    triangles.par_sort_by_key(part_of);
    let runs = triangles.par_chunk_by(|a, b| part_of(a) == part_of(b));
    runs.map(|run| (part_of(&run[0]), subset(mesh, run))).collect()
}
