//! Keeps how much of the picture a whole mesh covers, at its last levels.
//!
//! A few triangles cut every corner. Each stays within the error, but a crowd of far instances would thin out.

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

fn triangles(topology: &Topology) -> impl Iterator<Item = [Vec3A; 3]> {
    topology.living().map(|triangle| topology.locate(topology.triangles[triangle]))
}

/// The area of its outline, summed over the directions.
pub(super) fn area(topology: &Topology) -> f32 {
    let seen_along = |direction: [i8; 3]| {
        // Turned a little, so that no box lines up with the samples.
        let (right, up) =
            (Vec3A::from(direction.map(f32::from)) + Vec3A::new(0.03, 0.05, 0.07)).normalize().any_orthonormal_pair();
        let flat: Vec<[Vec2; 3]> = triangles(topology)
            .map(|corners| corners.map(|corner| Vec2::new(corner.dot(right), corner.dot(up))))
            .collect();
        let (low, high) = flat
            .as_flattened()
            .iter()
            .fold((Vec2::MAX, Vec2::MIN), |(low, high), &point| (low.min(point), high.max(point)));
        let cell = ((high - low) / SAMPLES_ACROSS as f32).max(Vec2::splat(1e-3));
        let mut rows = [0u32; SAMPLES_ACROSS];
        for [a, b, c] in flat.iter().map(|corners| corners.map(|corner| (corner - low) / cell - 0.5)) {
            let (first, end) = (
                a.min(b).min(c).ceil().as_uvec2(),
                (a.max(b).max(c) + 1.0).as_uvec2().min(glam::UVec2::splat(SAMPLES_ACROSS as u32)),
            );
            for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
                let sides = Vec3A::from(
                    [(a, b), (b, c), (c, a)]
                        .map(|(from, to)| (to - from).perp_dot(Vec2::new(x as f32, y as f32) - from)),
                );
                rows[y as usize] |= u32::from(sides.min_element() >= 0.0 || sides.max_element() <= 0.0) << x;
            }
        }
        rows.iter().map(|row| row.count_ones()).sum::<u32>() as f32 * cell.element_product()
    };
    DIRECTIONS.into_iter().map(seen_along).sum()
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
