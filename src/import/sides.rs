//! Faces that lie back to back with a material each, as SketchUp writes them. Were they drawn from both sides, either could show.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::mesh::{Material, Mesh};

struct Face {
    outline: i64,
    first_triangle: u32,
    triangle_count: u32,
}

/// Gives such faces one-sided copies of their materials.
///
/// `continues_face` tells of each triangle whether it is of the same polygon as the one before. It may be empty.
pub(super) fn separate(mesh: &mut Mesh, continues_face: &[bool], materials: &mut Vec<Material>) {
    let numbers = &mesh.triangle_materials;
    let is_two_sided = |number: u16| materials.get(usize::from(number)).is_some_and(|material| material.double_sided);
    if numbers.iter().all(|&number| number == numbers[0]) || !numbers.iter().any(|&number| is_two_sided(number)) {
        return;
    }
    let mut faces: Vec<Face> = Vec::new();
    for (triangle, corners) in mesh.triangles.iter().enumerate() {
        let outline = outline_of(corners.map(|corner| mesh.positions[corner as usize]));
        match faces.last_mut().filter(|_| continues_face.get(triangle) == Some(&true)) {
            Some(face) => {
                face.outline = face.outline.wrapping_add(outline);
                face.triangle_count += 1;
            }
            None => faces.push(Face { outline, first_triangle: triangle as u32, triangle_count: 1 }),
        }
    }
    faces.par_sort_unstable_by_key(|face| (face.outline.unsigned_abs(), face.first_triangle));

    let mut one_sided = FxHashMap::default();
    for coincident in faces.chunk_by(|a, b| a.outline.unsigned_abs() == b.outline.unsigned_abs()) {
        let material_of = |face: &Face| mesh.triangle_materials[face.first_triangle as usize];
        let first = &coincident[0];
        if !coincident.iter().any(|face| face.outline != first.outline && material_of(face) != material_of(first)) {
            continue;
        }
        for face in coincident {
            let numbers = &mut mesh.triangle_materials[face.first_triangle as usize..][..face.triangle_count as usize];
            let copy = *one_sided.entry(numbers[0]).or_insert_with(|| one_sided_copy(numbers[0], materials));
            numbers.fill(copy);
        }
    }
}

fn one_sided_copy(number: u16, materials: &mut Vec<Material>) -> u16 {
    let copy = Material { double_sided: false, ..materials[usize::from(number)].clone() };
    let index = materials.iter().position(|material| *material == copy).unwrap_or(materials.len());
    let Ok(found) = u16::try_from(index) else { return number };
    if index == materials.len() {
        materials.push(copy);
    }
    found
}

/// A hash that changes its sign with the direction of each edge. In the sum over a polygon's triangles the diagonals cancel,
/// so it does not matter how that was split, and the polygon's back has the negative.
fn outline_of(corners: [[f32; 3]; 3]) -> i64 {
    let scramble = |hash: u64, value: f32| {
        // Adding zero turns -0 into 0.
        let mixed = (hash ^ u64::from((value + 0.0).to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(29)
    };
    let [a, b, c] = corners.map(|position| [1, 2].map(|seed| position.into_iter().fold(seed << 40, scramble) as i64));
    let edge = |from: [i64; 2], to: [i64; 2]| from[0].wrapping_mul(to[1]).wrapping_sub(from[1].wrapping_mul(to[0]));
    edge(a, b).wrapping_add(edge(b, c)).wrapping_add(edge(c, a))
}
