//! Gives the vertices on a fragmented atlas their [paint](crate::asset::paint), and takes texture coordinates from those
//! that show nothing else. The seams between charts then no longer hold the simplifier back.

use glam::{UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::materials::Materials;
use super::numbering::Numbering;
use super::patch::Patch;
use super::pieces::Piece;
use super::{grid, weld};
use crate::asset::cluster::{UV_STEPS, Vertex};
use crate::asset::paint::{ONLY_PAINT, decode_reach, encode_reach};
use crate::mesh::color::{linear_from_byte, srgb_from_linear};
use crate::mesh::{Image, Map};
use crate::sets::Sets;

/// An image with fewer charts than this is no fragmented atlas.
pub(super) const FEWEST_CHARTS: usize = 4;
/// A chart shows only paint once it is this many pixels wide, if its triangles are then about as small as pixels.
/// If they are not, its texture has more to show, and stays down to the second width.
const PAINTED_WIDTHS: [f32; 2] = [6.0, 2.0];
const MOST_SAMPLES_ALONG_EDGE: f32 = 8.0;

/// Decides which materials are painted, and paints the vertices that have those. The maps must still name images.
///
/// The first `whole_pieces` decide. The rest are the same surfaces again, cut into parts.
pub(super) fn apply(pieces: &mut [Piece], whole_pieces: usize, materials: &mut Materials, images: &[Image]) {
    let charts: Vec<Charts> = pieces.par_iter().map(|piece| Charts::of(piece, materials)).collect();
    let mut by_image: Vec<Vec<(usize, &Chart)>> = vec![Vec::new(); images.len()];
    for (piece, charts) in charts.iter().enumerate() {
        charts.list.iter().for_each(|chart| by_image[chart.map.image].push((piece, chart)));
    }
    let mut sums: Vec<Vec<Vec4>> = charts.iter().map(|charts| vec![Vec4::ZERO; charts.places.len()]).collect();
    let is_fragmented = |on_image: &[(usize, &Chart)]| {
        on_image.iter().filter(|(piece, _)| *piece < whole_pieces).count() >= FEWEST_CHARTS
    };
    for (image, on_image) in images.iter().zip(by_image).filter(|(_, on_image)| is_fragmented(on_image)) {
        // Baking its texture will say what is wrong with it.
        let Ok(image) = image.decode_sample() else { continue };
        for (piece, chart) in on_image {
            chart.gather(&pieces[piece], materials, &image, &charts[piece].places, &mut sums[piece]);
            materials.is_painted[usize::from(chart.material)] = true;
        }
    }
    for ((piece, charts), sums) in pieces.iter_mut().zip(charts).zip(sums) {
        charts.paint(piece, materials, &sums);
    }
}

/// Takes the texture coordinates from the triangles that show only paint once a pixel is `pixel` wide.
/// Gives the least width for which that holds.
pub(super) fn drop_uvs(patch: &mut Patch, materials: &Materials, pixel: f32) -> f32 {
    let reach = |vertex: &Vertex| {
        let has_both = materials.is_painted[usize::from(vertex.material)] && vertex.color[3] != ONLY_PAINT;
        has_both.then(|| decode_reach(vertex.color[3])).filter(|&reach| reach <= pixel)
    };
    let Some(widest) = patch.vertices.iter().filter_map(reach).reduce(f32::max) else { return 0.0 };
    let mut vertices = Numbering::with_capacity(patch.vertices.len());
    let renumber = |&vertex: &Vertex| {
        let [red, green, blue, _] = vertex.color;
        let bare = Vertex { uv: [0; 4], tangent: Vertex::NO_TANGENT, color: [red, green, blue, ONLY_PAINT], ..vertex };
        vertices.number(if reach(&vertex).is_some() { bare } else { vertex })
    };
    let numbers: Vec<u32> = patch.vertices.iter().map(renumber).collect();
    patch.triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = numbers[*corner as usize]);
    patch.vertices = vertices.values;
    widest
}

/// The charts of a piece's triangles that could be painted.
#[derive(Default)]
pub(super) struct Charts {
    pub list: Vec<Chart>,
    /// For each vertex, the first at its position. Paint is the same on all sides of a seam.
    pub places: Vec<u32>,
}

pub(super) struct Chart {
    pub material: u16,
    pub map: Map,
    pub triangles: Vec<u32>,
    /// In squared grid steps.
    area: f32,
}

impl Charts {
    /// `sums` has the [gathered](Chart::gather) colour of each place.
    pub fn paint(&self, piece: &mut Piece, materials: &Materials, sums: &[Vec4]) {
        for chart in self.list.iter().filter(|chart| materials.is_painted[usize::from(chart.material)]) {
            piece.paint.resize(piece.mesh.positions.len(), Vertex::WHITE);
            let reach = encode_reach(chart.reach());
            for vertex in chart.triangles.iter().flat_map(|&triangle| piece.mesh.triangles[triangle as usize]) {
                let sum = sums[self.places[vertex as usize] as usize];
                let [red, green, blue] =
                    (sum.truncate() / sum.w).to_array().map(|linear| (255.0 * srgb_from_linear(linear) + 0.5) as u8);
                piece.paint[vertex as usize] = [red, green, blue, reach];
            }
        }
    }

    pub fn of(piece: &Piece, materials: &Materials) -> Self {
        let mesh = &*piece.mesh;
        let paintable = || {
            let triangles = (0..mesh.triangles.len()).map(|triangle| (triangle, mesh.material_of(triangle)));
            triangles.filter_map(|(triangle, material)| Some((triangle, material, materials.paintable_map(material)?)))
        };
        if paintable().next().is_none() {
            return Self::default();
        }
        let places =
            weld::first_equal((0..mesh.positions.len() as u32).map(|vertex| grid::snap(mesh, &piece.grid, vertex)));
        let mut keys: Vec<[i32; 3]> = places.iter().map(|&place| [place as i32, 0, 0]).collect();
        for (triangle, material, map) in paintable() {
            for vertex in mesh.triangles[triangle] {
                keys[vertex as usize][1..].copy_from_slice(&materials.uv_for(&map, material, mesh, vertex));
            }
        }
        let corners = weld::first_equal(keys.into_iter());
        let mut sets = Sets::new(corners.len());
        for (triangle, ..) in paintable() {
            let [a, b, c] = mesh.triangles[triangle].map(|vertex| corners[vertex as usize] as usize);
            sets.join(a, b);
            sets.join(a, c);
        }
        let (mut list, mut numbers) = (Vec::new(), FxHashMap::default());
        for (triangle, material, map) in paintable() {
            let set = sets.first(corners[mesh.triangles[triangle][0] as usize] as usize);
            let number = *numbers.entry((set, material)).or_insert_with(|| {
                list.push(Chart { material, map, triangles: Vec::new(), area: 0.0 });
                list.len() - 1
            });
            list[number].triangles.push(triangle as u32);
            list[number].area += area_of(piece, triangle);
        }
        Self { list, places }
    }
}

fn area_of(piece: &Piece, triangle: usize) -> f32 {
    piece.mesh.area_normal(triangle as u32, piece.grid.step).length() / 2.0
}

impl Chart {
    fn reach(&self) -> f32 {
        let [least, most] = PAINTED_WIDTHS.map(|pixels| self.area.sqrt() / pixels);
        (self.area / self.triangles.len() as f32).sqrt().clamp(least, most)
    }

    /// Adds the image's linear colour around each place to its sum, whose last value is the weight.
    pub fn gather(
        &self,
        piece: &Piece,
        materials: &Materials,
        image: &image::RgbaImage,
        places: &[u32],
        sums: &mut [Vec4],
    ) {
        let size = UVec2::from(image.dimensions());
        for &triangle in &self.triangles {
            let vertices = piece.mesh.triangles[triangle as usize];
            let [a, b, c] = vertices.map(|vertex| {
                let uv = materials.uv_for(&self.map, self.material, &piece.mesh, vertex);
                self.map.transform.transform_point2(Vec2::from(uv.map(|value| value as f32)) / UV_STEPS)
                    * size.as_vec2()
            });
            let side = ((b - a).perp_dot(c - a).abs().sqrt() / 2.0).clamp(2.0, MOST_SAMPLES_ALONG_EDGE) as u32;
            let rows =
                (0..side).flat_map(|row| (0..side - row).map(move |column| [row, column, side - 1 - row - column]));
            let weight = area_of(piece, triangle as usize).max(1e-3) / (side * (side + 1)) as f32;
            for steps in rows {
                let weights = (Vec3::from(steps.map(|step| step as f32)) + 1.0 / 3.0) / side as f32;
                let texel = (a * weights.x + b * weights.y + c * weights.z).as_uvec2().min(size - 1);
                let color = Vec4::from(image.get_pixel(texel.x, texel.y).0.map(linear_from_byte)).with_w(1.0);
                for (vertex, share) in vertices.into_iter().zip(weights.to_array()) {
                    // Squared, so that it blurs less than interpolation will again.
                    sums[places[vertex as usize] as usize] += color * (weight * share * share);
                }
            }
        }
    }
}
