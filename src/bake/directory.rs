//! From LOD graphs to an asset's directory and pages.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::enclosure::Enclosure;
use super::materials::Materials;
use super::pages::{self, BakedGraph};
use super::pieces::{Member, Piece};
use super::tree;
use crate::asset::{BakedMesh, Directory, Grid, PagedMeshes, Spool};
use crate::error::{Result, ensure};
use crate::mesh::Model;
use crate::spatial::Bounds;

/// The pieces' meshes in order, without their trees. What was cut off counts as triangles of their mesh in `source`.
pub(super) fn baked_meshes(pieces: Vec<Piece>, source: &Model) -> Vec<BakedMesh> {
    let of_piece = |piece: &Piece, member: &Member| BakedMesh {
        grid: Grid { frame: member.frame, ..piece.grid },
        source_triangles: source.meshes.get(member.mesh).map_or(0, |mesh| mesh.triangles.len() as u64),
        has_colors: !piece.mesh.colors.is_empty() || !piece.paint.is_empty(),
        shares_graph: piece.members.len() > 1,
        is_solid: false,
        root: None,
        rig: piece.rigging.as_ref().map(|rigging| rigging.rig.clone().into()),
        in_bind_pose: member.in_bind_pose,
    };
    let members =
        pieces.iter().flat_map(|piece| piece.members.iter().map(|member| (member.mesh, of_piece(piece, member))));
    members.collect::<BTreeMap<_, _>>().into_values().collect()
}

/// The directory of a model's geometry. Its pages are appended to `spool`.
pub(super) fn lay_out(
    model: &Model,
    bounds: Bounds,
    materials: &Materials,
    meshes: Vec<BakedMesh>,
    graphs: Vec<BakedGraph>,
    spool: &mut Spool,
) -> Result<Directory> {
    let PagedMeshes { meshes, groups, tree, pages, root_pages } = paged_meshes(meshes, graphs, spool)?;
    Ok(Directory {
        source_tag: String::new(),
        warnings: Vec::new(),
        bounds,
        materials: materials.materials.clone(),
        is_painted: materials.is_painted.clone(),
        textures: Vec::new(),
        nodes: model.nodes.clone(),
        clips: model.clips.clone().into(),
        meshes,
        groups,
        tree,
        pages,
        root_pages,
        parts: None,
    })
}

/// Gives the meshes their trees, and appends their pages to `spool`.
pub(super) fn paged_meshes(
    mut meshes: Vec<BakedMesh>,
    graphs: Vec<BakedGraph>,
    spool: &mut Spool,
) -> Result<PagedMeshes> {
    let mut enclosures = vec![Enclosure::default(); meshes.len()];
    for graph in &graphs {
        for share in graph.groups.iter().flat_map(|group| &group.shares) {
            let sum = &mut enclosures[graph.meshes[share.member as usize]];
            *sum = sum.plus(share.enclosure);
        }
        if let Some(rig) = meshes[graph.meshes[0]].rig.as_mut().map(Arc::make_mut) {
            for &(joint, bounds) in graph.groups.iter().flat_map(|group| &group.sway).flat_map(|sway| &sway.boxes) {
                rig.boxes[usize::from(joint)] = rig.boxes[usize::from(joint)].union(bounds);
            }
        }
    }
    for (mesh, enclosure) in meshes.iter_mut().zip(enclosures) {
        mesh.is_solid = enclosure.is_solid() && !mesh.shares_graph;
    }
    let paged = pages::paginate(graphs, meshes.len(), spool)?;
    ensure!(!paged.groups.is_empty(), "all of its triangles are degenerate");
    let mut tree = Vec::new();
    for (mesh, groups) in meshes.iter_mut().zip(paged.groups_of_mesh) {
        mesh.root = tree::append(groups, &paged.groups, &mut tree);
    }
    Ok(PagedMeshes { meshes, groups: paged.groups, tree, pages: paged.pages, root_pages: paged.root_pages })
}
