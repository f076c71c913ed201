//! Holds the fitted triangles against the source's look.

use glam::{IVec4, Vec3A, Vec4, Vec4Swizzles};

use super::Before;
use super::faces::Faces;
use super::fit::Fit;
use super::samples::{PLACES, Sample, uv_at};
use super::sight::{Flaws, Spot, line_visibility};
use super::value::{Look, UNLIKE, VISIBLE};
use crate::asset::paint;
use crate::bake::heritage::Heritage;
use crate::bake::simplify::topology::pick;

/// Flaws lie side by side, and so show from further than one alone would.
const CROWDING: f32 = 3.0;
/// A texture may slip by a pixel over this.
const SLIP_VISIBILITY: f32 = 2.0;
/// A surface that faces further away than this cosine is the back of what stands for it, and is not seen with it.
const LEAST_FACING: f32 = -0.3;
/// A wall that is gone was not seen from above, but this share of it from elsewhere.
const WALL_SHARE: f32 = 0.5;
/// The residuals hold the rest of what a level misses.
const KEPT_ROUGHNESS: f32 = 0.5;

/// The least width of a pixel at which a level looks like the source.
#[derive(Clone, Copy)]
pub(in crate::bake) struct Visibility {
    pub of_paint: f32,
    pub of_rest: f32,
}

/// Sums over the samples in a third of a face.
#[derive(Clone, Copy, Default)]
struct Third {
    heed: f32,
    miss: Look,
    slip: Vec4,
    /// The squared difference, with the roughness that the samples brought.
    roughness: f32,
}

/// What each face hands on to the next level, and how well the faces look like the source.
pub(super) fn compare(
    before: &Before,
    faces: &Faces,
    fit: &Fit,
    samples: &[Sample],
    holders: &[u32],
) -> (Vec<Heritage>, Visibility) {
    let mut thirds = vec![[Third::default(); 3]; faces.list.len()];
    let (mut flaws, mut paint_flaws, mut total_area) = (Flaws::new(), Flaws::new(), 0.0);
    for (triangle, samples) in samples.chunks(3).enumerate() {
        let (corners, heritage) = (before.corners(triangle), &before.patch.heritage[triangle]);
        let (spot, material) = (Spot::of(corners), before.material(triangle));
        let visibility_of = |contrast: f32| CROWDING * spot.visibility(contrast);
        total_area += 3.0 * spot.area;
        for (place, sample) in samples.iter().enumerate().filter(|(_, sample)| sample.facing > LEAST_FACING) {
            let vertices = fit.triangles[sample.face as usize];
            let drawn = Look::blend(&pick(&fit.looks, vertices), sample.weights);
            // The shaders normalise, and the source's mean is short where it is rough.
            let scale = (sample.look.normal.length_squared() / drawn.normal.length_squared().max(1e-12)).sqrt();
            let mut contrast = sample.look.normal.distance_squared(drawn.normal * scale);
            let first = &fit.vertices[vertices[0] as usize];
            let mut visibility = visibility_of(contrast.max(before.material_contrast(material, first.material)));
            if before.has_colors {
                let color_contrast = sample.look.color_contrast(&drawn);
                let of_color = visibility_of(color_contrast);
                contrast = contrast.max(color_contrast);
                if !before.is_painted(first) {
                    visibility = visibility.max(of_color);
                } else if of_color > paint::ONSET * paint::decode_reach(first.color[3]) {
                    paint_flaws.add(of_color, spot.area);
                }
            }
            let mut slip = Vec4::ZERO;
            if before.has_uvs && material == first.material && !before.has_only_paint(first) {
                let old_uvs = before.patch.triangles[triangle].map(|vertex| before.patch.vertices[vertex as usize].uv);
                let wanted = uv_at(old_uvs, PLACES[place], first.uv) + heritage.residuals[place].uv.as_vec4();
                let own =
                    wanted - uv_at(vertices.map(|vertex| fit.vertices[vertex as usize].uv), sample.weights, first.uv);
                // A sample that has crossed a seam shows another part of the texture, but is no larger for that.
                let (length, most) = (SLIP_VISIBILITY * slip_length(own, old_uvs, corners), visibility_of(UNLIKE));
                visibility = visibility.max(length.min(most));
                slip = if length < most { own } else { Vec4::ZERO };
            }
            flaws.add(visibility, spot.area * sample.facing.max(WALL_SHARE));

            let third = &mut thirds[sample.face as usize][sample.weights.max_position()];
            third.heed += sample.heed;
            third.miss += (sample.look - drawn) * sample.heed;
            third.slip += slip * sample.heed;
            third.roughness += (contrast + heritage.roughness) * sample.heed;
        }
    }
    add_moved_creases(before, faces, holders, &mut flaws);

    let heritage = faces.list.iter().zip(&thirds).map(|(face, thirds)| {
        let residual = |third: &Third| {
            let mean = third.heed.max(1e-12).recip();
            (third.miss * mean).to_residual(third.slip * mean)
        };
        let heed: f32 = thirds.iter().map(|third| third.heed).sum();
        Heritage {
            roughness: thirds.iter().map(|third| third.roughness).sum::<f32>() / heed.max(1e-12) * KEPT_ROUGHNESS,
            residuals: [residual(&thirds[0]), residual(&thirds[1]), residual(&thirds[2])],
            ..before.patch.heritage[face.triangle]
        }
    });
    let [of_paint, of_rest] = [paint_flaws, flaws].map(|flaws| flaws.visibility(total_area));
    (heritage.collect(), Visibility { of_paint, of_rest })
}

/// How far a difference in texture coordinates reaches across a triangle.
fn slip_length(slip: Vec4, uvs: [[i32; 4]; 3], [a, b, c]: [Vec3A; 3]) -> f32 {
    let edges = [1, 2].map(|corner| (IVec4::from(uvs[corner]) - IVec4::from(uvs[0])).as_vec4());
    let lengths = [Vec4::xy, Vec4::zw].map(|set| {
        let ([first, second], slip) = (edges.map(set), set(slip));
        let determinant = first.perp_dot(second);
        let moved = (b - a) * slip.perp_dot(second) + (c - a) * first.perp_dot(slip);
        if determinant == 0.0 { 0.0 } else { moved.length() / determinant.abs() }
    });
    lengths[0].max(lengths[1])
}

/// A crease or a change of colour that has moved leaves a wrong strip, which is too narrow for a sample to fall in.
fn add_moved_creases(before: &Before, faces: &Faces, holders: &[u32], flaws: &mut Flaws) {
    let mut first_vertices = vec![None; before.points.len()];
    let mut contrasts = vec![0.0f32; before.points.len()];
    for (vertex, &point) in before.welded.iter().enumerate() {
        let first = *first_vertices[point as usize].get_or_insert(vertex);
        if first != vertex {
            let [own, other] = [vertex, first].map(|vertex| before.patch.vertices[vertex].material);
            let contrast =
                before.contrast(&before.looks[vertex], &before.looks[first]).max(before.material_contrast(own, other));
            contrasts[point as usize] = contrasts[point as usize].max(contrast);
        }
    }
    if contrasts.iter().all(|&contrast| contrast <= VISIBLE * VISIBLE) {
        return;
    }
    let mut lengths = vec![f32::INFINITY; before.points.len()];
    for &[a, b, c] in &before.triangles {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let (from, to) = (from as usize, to as usize);
            if contrasts[from].min(contrasts[to]) > VISIBLE * VISIBLE {
                lengths[from] = lengths[from].min(before.points[from].distance(before.points[to]));
            }
        }
    }
    for (point, length) in lengths.into_iter().enumerate().filter(|(_, length)| length.is_finite()) {
        let face = &faces.list[faces.numbers[holders[point] as usize] as usize];
        let visibility = line_visibility(contrasts[point].sqrt(), face.distance_to_edges(before.points[point]));
        flaws.add(visibility, 2.0 * visibility * length);
    }
}
