//! Polygons and strips to triangles. Polygons are ear-clipped (Meisters, "Polygons have ears", 1975).

use glam::{DVec2, DVec3};

/// Point-in-triangle tests for one polygon. Clipping is cubic at worst, so past this the rest is a fan.
const MOST_TESTS: usize = 50_000_000;

/// Appends `corners.len() - 2` triangles. A convex polygon becomes a fan about its first corner.
pub(super) fn triangulate(corners: &[u32], positions: &[DVec3], triangles: &mut Vec<[u32; 3]>) {
    let count = corners.len();
    if count <= 3 {
        return triangles.extend(corners.first_chunk());
    }
    let points = flatten(corners, positions);
    let mut next: Vec<usize> = (0..count).map(|corner| (corner + 1) % count).collect();
    let turn = |a: usize, b: usize, c: usize| (points[b] - points[a]).perp_dot(points[c] - points[a]);
    // Only a corner that turns inward can lie in an ear.
    let mut inward: Vec<usize> =
        (0..count).filter(|&a| turn(a, next[a], next[next[a]]) < 0.0).map(|a| next[a]).collect();

    let (mut a, mut left, mut misses, mut tests) = (0, count, 0, 0);
    while left >= 3 {
        let (b, c) = (next[a], next[next[a]]);
        let inside = |&p: &usize| {
            ![a, b, c].iter().any(|&corner| points[corner] == points[p])
                && turn(a, b, p) >= 0.0
                && turn(b, c, p) >= 0.0
                && turn(c, a, p) >= 0.0
        };
        tests += inward.len();
        // A polygon that crosses itself may have no ear.
        let forced = inward.is_empty() || misses > left || tests > MOST_TESTS;
        if forced || (turn(a, b, c) >= 0.0 && !inward.iter().any(inside)) {
            triangles.push([corners[a], corners[b], corners[c]]);
            next[a] = c;
            if tests <= MOST_TESTS {
                inward.retain(|&corner| corner != b);
            }
            (left, misses) = (left - 1, 0);
        } else {
            (a, misses) = (b, misses + 1);
        }
    }
}

/// The corners in the polygon's plane, running anticlockwise.
fn flatten(corners: &[u32], positions: &[DVec3]) -> Vec<DVec2> {
    let offset = |corner: &u32| positions[*corner as usize] - positions[corners[0] as usize];
    let normal: DVec3 = corners.windows(2).map(|edge| offset(&edge[0]).cross(offset(&edge[1]))).sum();
    let axis = normal.abs().max_position();
    let side = normal[axis].signum();
    corners.iter().map(offset).map(|point| DVec2::new(point[(axis + 1) % 3] * side, point[(axis + 2) % 3])).collect()
}

/// The triangles of a strip, all wound like its first.
pub(super) fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(3).enumerate().map(|(i, c)| if i % 2 == 0 { [c[0], c[1], c[2]] } else { [c[0], c[2], c[1]] })
}
