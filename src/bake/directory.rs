//! From LOD graphs to an asset's directory and pages.

use std::collections::BTreeMap;

use super::materials::Materials;
use super::pages::{self, BakedGraph};
use super::pieces::{Member, Piece};
use super::tree;
use crate::asset::{BakedMesh, Directory, Grid};
use crate::error::{Result, ensure};
use crate::mesh::Model;
use crate::spatial::Bounds;

/// The pieces' meshes in order, without their trees. What was cut off from a mesh counts as that one's `source_triangles`.
pub(super) fn baked_meshes(pieces: Vec<Piece>, source_triangles: impl Fn(usize) -> usize) -> Vec<BakedMesh> {
    let of_piece = |piece: &Piece, member: &Member| BakedMesh {
        grid: Grid { frame: member.frame, ..piece.grid },
        source_triangles: source_triangles(member.mesh) as u64,
        has_colors: !piece.mesh.colors.is_empty() || !piece.paint.is_empty(),
        shares_graph: piece.members.len() > 1,
        root: None,
    };
    let members =
        pieces.iter().flat_map(|piece| piece.members.iter().map(|member| (member.mesh, of_piece(piece, member))));
    members.collect::<BTreeMap<_, _>>().into_values().collect()
}

/// The directory of a model's geometry, and its pages.
pub(super) fn lay_out(
    model: &Model,
    bounds: Bounds,
    materials: Materials,
    mut meshes: Vec<BakedMesh>,
    graphs: Vec<BakedGraph>,
) -> Result<(Directory, Vec<u8>)> {
    let paged = pages::paginate(graphs, meshes.len());
    ensure!(!paged.groups.is_empty(), "all of its triangles are degenerate");
    let mut tree = Vec::new();
    for (mesh, groups) in meshes.iter_mut().zip(paged.groups_of_mesh) {
        mesh.root = tree::append(groups, &paged.groups, &mut tree);
    }
    let directory = Directory {
        source_tag: String::new(),
        warnings: Vec::new(),
        bounds,
        materials: materials.materials,
        is_painted: materials.is_painted,
        textures: Vec::new(),
        nodes: model.nodes.clone(),
        part_nodes: Vec::new(),
        whole_meshes: model.meshes.len(),
        meshes,
        groups: paged.groups,
        tree,
        pages: paged.pages,
        root_pages: paged.root_pages,
    };
    Ok((directory, paged.bytes))
}
