//! The normals of an OBJ's corners: given, or made by its smoothing groups.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::import::builder::MeshBuilder;
use crate::mesh::Mesh;
use crate::mesh::normals::Fans;
use crate::scratch::Column;

/// Where a corner's normal comes from.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Normal {
    /// From the bake, by the angles between faces.
    #[default]
    Generated,
    Given(u32),
    /// From the faces of this smoothing group.
    Smooth(u32),
    /// From the face of this number alone.
    Flat(u32),
}

/// A face corner's position, texture coordinate and normal.
pub(super) type Corner = (u32, Option<u32>, Normal);

/// Exporters put a chamfer in the smoothing group of the flat beside it, whose shading it must not bend.
pub(super) fn keep_flats_flat(corners: &[Corner], mesh: &mut Mesh) {
    let (mut firsts, mut welded) = (FxHashMap::default(), (0..mesh.positions.len() as u32).collect::<Vec<_>>());
    let smooth = || corners.iter().zip(0..).filter(|(corner, _)| matches!(corner.2, Normal::Smooth(_)));
    for (&(position, _, group), vertex) in smooth() {
        welded[vertex as usize] = *firsts.entry((position, group)).or_insert(vertex);
    }
    if firsts.is_empty() {
        return;
    }
    let fans = Fans::new(mesh, mesh.bounds(&DAffine3::IDENTITY).size().max_element() / 1e4, &welded);
    let changes = smooth().filter_map(|(_, vertex)| Some((vertex, fans.normal_beside_flat(welded[vertex as usize])?)));
    for (vertex, normal) in changes.collect::<Vec<_>>() {
        mesh.normals[vertex as usize] = normal.into();
    }
}

/// The builder has a vertex for each corner.
pub(super) fn of_corners(
    corners: &[Corner],
    builder: &MeshBuilder,
    given: &mut Column<[f32; 3]>,
) -> Result<Vec<[f32; 3]>> {
    let mut sums: FxHashMap<(u32, Normal), DVec3> = FxHashMap::default();
    let key = |&(position, _, normal): &Corner| (if matches!(normal, Normal::Flat(_)) { 0 } else { position }, normal);
    for vertices in &builder.mesh.triangles {
        let [a, b, c] = vertices.map(|vertex| builder.positions[vertex as usize]);
        for (vertex, [first, second]) in vertices.iter().zip([[b - a, c - a], [c - b, a - b], [a - c, b - c]]) {
            if let corner @ (_, _, Normal::Smooth(_) | Normal::Flat(_)) = &corners[*vertex as usize] {
                // By the corner's angle, so that it does not matter how a polygon was split.
                *sums.entry(key(corner)).or_default() += first
                    .cross(second)
                    .try_normalize()
                    .map_or(DVec3::ZERO, |normal| normal * first.angle_between(second));
            }
        }
    }
    let normal = |corner: &Corner| match corner.2 {
        Normal::Given(index) => given.get(index as usize).map(Option::unwrap_or_default),
        _ => Ok(sums.get(&key(corner)).map_or([0.0; 3], |sum| sum.normalize_or_zero().as_vec3().into())),
    };
    corners.iter().map(normal).collect()
}
