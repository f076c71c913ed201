//! Keeps how much of the picture a whole mesh covers, at its last levels.
//!
//! A few triangles cut every corner. Each stays within the error, but a crowd of far instances would thin out.

use std::sync::LazyLock;

use glam::{Vec2, Vec3A};

use super::topology::Topology;

const SAMPLES_ACROSS: usize = 32;
/// Toward a cube's faces, edges and corners.
const DIRECTIONS: [[i8; 3]; 13] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
    [1, 1, 0],
    [1, -1, 0],
    [1, 0, 1],
    [1, 0, -1],
    [0, 1, 1],
    [0, 1, -1],
    [1, 1, 1],
    [1, 1, -1],
    [1, -1, 1],
    [1, -1, -1],
];

/// The picture's two for each direction, turned a little, so that no box lines up with the samples.
static AXES: LazyLock<[(Vec3A, Vec3A); 13]> = LazyLock::new(|| {
    let turned = |direction: [i8; 3]| Vec3A::from(direction.map(f32::from)) + Vec3A::new(0.03, 0.05, 0.07);
    DIRECTIONS.map(|direction| turned(direction).normalize().any_orthonormal_pair())
});

fn triangles(topology: &Topology) -> impl Iterator<Item = [Vec3A; 3]> {
    topology.living().map(|triangle| topology.locate(topology.triangles[triangle]))
}

/// The area of its outline, summed over the directions.
pub(super) fn area(topology: &Topology) -> f32 {
    let corners: Vec<[Vec3A; 3]> = triangles(topology).collect();
    let mut flat = Vec::with_capacity(corners.len());
    let seen_along = |&(right, up): &(Vec3A, Vec3A)| {
        flat.clear();
        flat.extend(corners.iter().map(|corners| corners.map(|corner| Vec2::new(corner.dot(right), corner.dot(up)))));
        let points = flat.as_flattened().iter();
        let (low, high) = points.fold((Vec2::MAX, Vec2::MIN), |(low, high), &point| (low.min(point), high.max(point)));
        let cell = ((high - low) / SAMPLES_ACROSS as f32).max(Vec2::splat(1e-3));
        let (mut rows, scale) = ([0; SAMPLES_ACROSS], cell.recip());
        for corners in &flat {
            cover(&mut rows, corners.map(|corner| (corner - low) * scale + 0.5));
        }
        rows.iter().map(|row| row.count_ones()).sum::<u32>() as f32 * cell.element_product()
    };
    AXES.iter().map(seen_along).sum()
}

/// Sets the bit of each sample within a triangle. Sample 0 lies at 1, so that the whole part of a coordinate counts those before it.
fn cover(rows: &mut [u32; SAMPLES_ACROSS], [a, b, c]: [Vec2; 3]) {
    let ordered = |first: Vec2, second: Vec2| if first.y <= second.y { (first, second) } else { (second, first) };
    let (upper, lower) = ordered(a, b);
    let (top, rest) = ordered(upper, c);
    let (middle, bottom) = ordered(rest, lower);
    let slope = |from: Vec2, to: Vec2| (to.x - from.x) / (to.y - from.y);
    let samples_before = |x: f32| (1u64 << (x as i32 & 63)) - 1;
    let long_slope = slope(top, bottom);
    for (from, to) in [(top, middle), (middle, bottom)] {
        let short_slope = slope(from, to);
        for (number, row) in rows.iter_mut().enumerate().take(to.y as usize).skip(from.y as usize) {
            let y = (number + 1) as f32;
            let ends = [top.x + long_slope * (y - top.y), from.x + short_slope * (y - from.y)];
            *row |= (samples_before(ends[0]) ^ samples_before(ends[1])) as u32;
        }
    }
}

/// Grows the mesh toward the area that it had, moving no point further than `error`.
pub(super) fn restore(topology: &mut Topology, wanted: f32, error: f32) {
    let corners = || triangles(topology).flatten();
    let center = corners().sum::<Vec3A>() / corners().count() as f32;
    let reach = corners().map(|corner| corner.distance(center)).fold(0.0, f32::max);
    let scale = (wanted / area(topology)).sqrt().min(1.0 + error / reach);
    if scale > 1.0 && scale.is_finite() {
        topology.points.iter_mut().for_each(|point| *point = center + (*point - center) * scale);
    }
}
