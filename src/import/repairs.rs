//! What is put right in a model once it is read, whatever its format.

use rustc_hash::FxHashMap;

use super::companions::Companions;
use super::flaws::{BAD_NORMAL, BAD_TANGENT, BAD_UV};
use super::{deformations, maps};
use crate::mesh::{MapRole, Material, Mesh, Model};

const WHITE: [u8; 4] = [255; 4];

/// Does [`clear_flawed`] to each mesh.
pub(super) fn clear_flawed_attributes(model: &mut Model, companions: &mut Companions) {
    let has_several = model.meshes.len() > 1;
    for (number, mesh) in model.meshes.iter_mut().enumerate() {
        let of_mesh = if has_several { format!(" of mesh {number}") } else { String::new() };
        clear_flawed(mesh, |kind, vertex| companions.flaws.note_at(kind, format_args!("vertex {vertex}{of_mesh}")));
    }
}

/// Zeroes the normals, tangents and texture coordinates that are not finite. The bake replaces such a normal.
/// `note` is told of each flaw, and its vertex.
pub(super) fn clear_flawed(mesh: &mut Mesh, mut note: impl FnMut(&'static str, usize)) {
    fn clear<const N: usize>(values: &mut [[f32; N]], mut note: impl FnMut(usize)) {
        for (vertex, value) in values.iter_mut().enumerate() {
            if !value.iter().all(|part| part.is_finite()) {
                *value = [0.0; N];
                note(vertex);
            }
        }
    }
    clear(&mut mesh.normals, |vertex| note(BAD_NORMAL, vertex));
    clear(&mut mesh.tangents, |vertex| note(BAD_TANGENT, vertex));
    clear(&mut mesh.uvs, |vertex| note(BAD_UV, vertex));
    clear(&mut mesh.second_uvs, |vertex| note(BAD_UV, vertex));
}

/// Keeps the maps that hold no colours from being sRGB-encoded.
pub(super) fn mark_maps_of_numbers(model: &mut Model, companions: &mut Companions) {
    for material in &mut model.materials {
        for (_, map) in MapRole::ALL.into_iter().zip(material.maps_mut()).filter(|(role, _)| !role.holds_colors()) {
            *map = maps::as_numbers(*map, companions);
        }
    }
}

/// Scans with a texture often carry its colours at their vertices too, and the two would multiply. So the corners of
/// textured triangles become white.
pub(super) fn prefer_textures(meshes: &mut [Mesh], materials: &[Material]) {
    let is_textured: Vec<bool> = materials.iter().map(|material| material.base_color_map.is_some()).collect();
    for mesh in meshes.iter_mut().filter(|mesh| !mesh.colors.is_empty() && is_textured.contains(&true)) {
        let has_texture =
            |triangle: usize| is_textured[usize::from(mesh.triangle_materials.get(triangle).copied().unwrap_or(0))];
        let mut needs_color = vec![false; mesh.positions.len()];
        for (_, corners) in mesh.triangles.iter().enumerate().filter(|&(triangle, _)| !has_texture(triangle)) {
            corners.iter().for_each(|&corner| needs_color[corner as usize] = true);
        }
        if !needs_color.contains(&true) {
            mesh.colors = Vec::new();
            continue;
        }
        let (mut white_copies, mut originals, first_copy) = (FxHashMap::default(), Vec::new(), mesh.positions.len());
        let textured = mesh.triangles.iter_mut().enumerate().filter(|&(triangle, _)| has_texture(triangle));
        for corner in textured.flat_map(|(_, corners)| corners) {
            let original = *corner as usize;
            if !needs_color[original] {
                mesh.colors[original] = WHITE;
                continue;
            }
            *corner = *white_copies.entry(original).or_insert_with(|| {
                mesh.positions.push(mesh.positions[original]);
                mesh.normals.extend(mesh.normals.get(original).copied());
                mesh.tangents.extend(mesh.tangents.get(original).copied());
                mesh.uvs.extend(mesh.uvs.get(original).copied());
                mesh.second_uvs.extend(mesh.second_uvs.get(original).copied());
                mesh.colors.push(WHITE);
                originals.push(original as u32);
                mesh.positions.len() as u32 - 1
            });
        }
        if let Some(deformation) = &mut mesh.deformation {
            let before = deformation.clone();
            deformations::append(deformation, first_copy, &before, &originals);
        }
    }
}
