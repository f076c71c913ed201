//! Gives the far parts of a mesh grids of their own.
//!
//! A grid spans 2^23 steps. One stray vertex, or a second scan miles away, would make those too coarse for the bulk. So a
//! mesh is cut along a box around its bulk, and what lies outside becomes further meshes at the same place in the tree.

use std::borrow::Cow;

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

use super::grid;
use super::subset::subset;
use crate::mesh::{Mesh, Model, Node};
use crate::spatial::Bounds;

/// From the centre of the box around the bulk to its sides, in steps of the bulk's grid.
const BOX_STEPS: f64 = (1 << 21) as f64;
/// A triangle that leaves the box goes on through boxes that are each this much larger. So its rounding stays far below
/// a pixel, seen from the bulk.
const SHELL_GROWTH: f64 = 512.0;
/// The most bulks in one mesh. Each must hold one part in this many of the triangles that are left.
const MOST_BULKS: usize = 16;
/// A box that cuts more triangles than this, and more than this share of its own, has no gap around it.
const FEW_TRIANGLES: usize = 256;
const FEW_SHARE: f64 = 0.01;

/// The model with the far parts of its meshes as further meshes, after its own.
pub(super) fn set_apart<'a>(model: &'a Model, precision: Option<f64>, warnings: &mut Vec<String>) -> Cow<'a, Model> {
    let mut result = Cow::Borrowed(model);
    // A mesh that bends stays whole, and has its warning if the grid is too coarse.
    for (index, mesh) in model.meshes.iter().enumerate().filter(|(_, mesh)| mesh.deformation.is_none()) {
        let (mut parts, mut rest) = (Vec::new(), Cow::Borrowed(mesh));
        for _ in 0..MOST_BULKS {
            let Some((center, half)) = box_around_bulk(&rest, rest.bounds(&DAffine3::IDENTITY), precision) else {
                break;
            };
            let Some(outside) = cut(&rest, center, half, &mut parts) else { break };
            rest = Cow::Owned(outside);
        }
        if parts.is_empty() {
            continue;
        }
        parts.extend((!rest.triangles.is_empty()).then(|| rest.into_owned()));
        let step_of = |part: &Mesh| grid::with_step(part.bounds(&DAffine3::IDENTITY), f64::MIN_POSITIVE).step;
        warnings.push(format!(
            "mesh {index} is {:.3e} across, which is too far for one grid at its precision. It was cut into {} meshes, \
             and far from its bulk, positions are rounded to steps of up to {:.1e}",
            mesh.bounds(&DAffine3::IDENTITY).size().max_element(),
            parts.len(),
            parts.iter().map(step_of).fold(0.0, f64::max),
        ));
        let result = result.to_mut();
        result.meshes[index] = parts.remove(0);
        for part in parts {
            let parents = (0..model.nodes.len()).filter(|&node| model.nodes[node].mesh == Some(index));
            let mesh = Some(result.meshes.len());
            result.nodes.extend(parents.map(|parent| Node { parent: Some(parent), mesh, ..Node::default() }));
            result.meshes.push(part);
        }
    }
    result
}

/// Whether [`set_apart`] would cut a mesh with these bounds, by an even sample of it.
#[cfg(feature = "cache")]
pub(super) fn would_cut(sample: &Mesh, bounds: Bounds, precision: Option<f64>) -> bool {
    box_around_bulk(sample, bounds, precision)
        .is_some_and(|(center, half)| cut(sample, center, half, &mut Vec::new()).is_some())
}

/// Its centre, from the mesh's origin, and half its side. None if one grid serves the whole mesh.
fn box_around_bulk(mesh: &Mesh, bounds: Bounds, precision: Option<f64>) -> Option<(DVec3, f64)> {
    let sample: Vec<DVec3> = grid::sample(mesh).flatten().collect();
    let quartiles = [0, 1, 2].map(|axis| {
        let mut values: Vec<f64> = sample.iter().map(|point| point[axis]).collect();
        values.sort_by(f64::total_cmp);
        [1, 2, 3].map(|quarters| values.get(values.len() * quarters / 4).copied().unwrap_or(0.0))
    });
    let [low, median, high] = [0, 1, 2].map(|quartile| DVec3::from(quartiles.map(|of_axis| of_axis[quartile])));
    let edge = grid::median_edge(mesh);
    let wanted = precision.unwrap_or_else(|| grid::step_for_sizes(edge, (2.0 * (high - low)).max_element().max(edge)));
    let tolerated = precision.unwrap_or(grid::TOLERATED_COARSENESS * wanted);
    if wanted == 0.0 || grid::with_step(bounds, wanted).step <= tolerated {
        return None;
    }
    // The median itself may lie in the void between two bulks.
    let center = sample.into_iter().min_by(|a, b| a.distance_squared(median).total_cmp(&b.distance_squared(median)))?;
    Some((center, BOX_STEPS * grid::power_below(precision.unwrap_or(wanted / 2.0))))
}

/// Appends what lies in the box, and the shells of the triangles that leave it. Gives those that lie wholly outside,
/// or nothing if the box does not part the mesh well.
fn cut(mesh: &Mesh, center: DVec3, half: f64, parts: &mut Vec<Mesh>) -> Option<Mesh> {
    let is_within = |&vertex: &u32| (mesh.position(vertex) - center).abs().max_element() <= half;
    let [mut inside, mut leaving, mut outside] = [(); 3].map(|()| Vec::new());
    for (triangle, corners) in mesh.triangles.iter().enumerate() {
        match corners.iter().filter(|&corner| is_within(corner)).count() {
            3 => inside.push(triangle),
            0 => outside.push(triangle),
            _ => leaving.push(triangle),
        }
    }
    let cuts_few = leaving.len() <= FEW_TRIANGLES.max((FEW_SHARE * inside.len() as f64) as usize);
    if !cuts_few || inside.len() * MOST_BULKS < mesh.triangles.len() {
        return None;
    }
    let whole = |triangle: usize| Polygon {
        triangle,
        corners: mesh.triangles[triangle].map(|vertex| mesh.position(vertex)).into_iter().zip(Vec3::AXES).collect(),
    };
    let mut leaving: Vec<Polygon> = leaving.into_iter().map(whole).collect();
    let (mut part, mut half) = (subset(mesh, &inside), half);
    loop {
        for polygon in std::mem::take(&mut leaving) {
            polygon.clip(center, half, &mut leaving).append_to(&mut part, mesh);
        }
        parts.push(std::mem::replace(&mut part, subset(mesh, &[])));
        if leaving.is_empty() {
            return Some(subset(mesh, &outside));
        }
        half *= SHELL_GROWTH;
    }
}

/// A convex piece of a triangle.
struct Polygon {
    triangle: usize,
    /// Each with the weights of the triangle's corners there.
    corners: Vec<(DVec3, Vec3)>,
}

impl Polygon {
    /// What lies in the box. The pieces beyond it go to `outside` (Sutherland and Hodgman, 1974).
    fn clip(mut self, center: DVec3, half: f64, outside: &mut Vec<Self>) -> Self {
        for direction in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let excess = |corner: (DVec3, Vec3)| (corner.0 - center).dot(direction) - half;
            let (mut within, mut beyond) = (Vec::new(), Vec::new());
            for (&from, &to) in self.corners.iter().zip(self.corners.iter().cycle().skip(1)) {
                if excess(from) > 0.0 {
                    beyond.push(from)
                } else {
                    within.push(from)
                }
                if (excess(from) > 0.0) != (excess(to) > 0.0) {
                    // From the near end, so that the triangles on both sides of an edge get the same point, and an exact one.
                    let (near, far) = if excess(from) > 0.0 { (to, from) } else { (from, to) };
                    let share = excess(near) / (excess(near) - excess(far));
                    let crossing = (near.0 + (far.0 - near.0) * share, near.1.lerp(far.1, share as f32));
                    within.push(crossing);
                    beyond.push(crossing);
                }
            }
            outside.extend((!beyond.is_empty()).then_some(Self { triangle: self.triangle, corners: beyond }));
            self.corners = within;
        }
        self
    }

    fn append_to(&self, part: &mut Mesh, source: &Mesh) {
        let (vertices, first) = (source.triangles[self.triangle], part.positions.len() as u32);
        for &(position, weights) in &self.corners {
            // None where the mesh lacks the attribute.
            let blend = |value: &dyn Fn(usize) -> Option<Vec4>| -> Option<Vec4> {
                (0..3).map(|corner| Some(value(vertices[corner] as usize)? * weights[corner])).sum()
            };
            let uv = |uvs: &[[f32; 2]]| {
                blend(&|vertex| Some(Vec2::from(*uvs.get(vertex)?).extend(0.0).extend(0.0))).map(|uv| [uv.x, uv.y])
            };
            let normal = blend(&|vertex| Some(Vec3::from(*source.normals.get(vertex)?).extend(0.0)));
            let tangent = blend(&|vertex| Some(Vec4::from(*source.sound_tangents().get(vertex)?)));
            let color = blend(&|vertex| Some(Vec4::from(source.colors.get(vertex)?.map(f32::from))));
            part.positions.push(position.as_vec3().into());
            part.normals.extend(normal.map(|normal| normal.truncate().to_array()));
            part.tangents.extend(tangent.map(|tangent| tangent.to_array()));
            part.colors.extend(color.map(|color| color.round().to_array().map(|value| value as u8)));
            part.uvs.extend(uv(&source.uvs));
            part.second_uvs.extend(uv(&source.second_uvs));
        }
        for last in 2..self.corners.len() as u32 {
            part.triangles.push([first, first + last - 1, first + last]);
            part.triangle_materials.extend(source.triangle_materials.get(self.triangle));
        }
    }
}
