//! Collapses the cheapest edges first (Garland and Heckbert, "Surface simplification using quadric error metrics", 1997).
//!
//! The bake has a simplifier of its own, which measures its error and may merge parts. This one keeps the topology.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DMat4, DVec3};

use super::{EditableMesh, PointId};

/// How much more a rim resists than the surface beside it.
const RIM_WEIGHT: f64 = 16.0;
const SHARES: [f64; 5] = [0.5, 0.25, 0.75, 0.0, 1.0];

/// The bits of its cost, the edge, which of the shares, and how often its points had changed by then.
type Candidate = Reverse<(u64, [PointId; 2], usize, [u32; 2])>;

struct Quadrics {
    center: DVec3,
    of_points: Vec<(DMat4, u32)>,
}

impl Quadrics {
    fn of(mesh: &EditableMesh) -> Self {
        let mut quadrics =
            Self { center: mesh.bounds().center(), of_points: vec![(DMat4::ZERO, 0); mesh.points.len()] };
        for (_, triangle) in mesh.live() {
            let normal = mesh.area_normal(&triangle);
            quadrics.add_plane(mesh, &triangle.points(), normal, normal.length());
            for [a, b] in triangle.edges().into_iter().filter(|&edge| mesh.wings(edge).count() == 1) {
                let side = mesh.at(b) - mesh.at(a);
                quadrics.add_plane(mesh, &[a, b], side.cross(normal), RIM_WEIGHT * side.length_squared());
            }
        }
        quadrics
    }

    fn add_plane(&mut self, mesh: &EditableMesh, points: &[PointId], normal: DVec3, weight: f64) {
        let normal = normal.normalize_or_zero();
        let plane = normal.extend(-normal.dot(mesh.at(points[0]) - self.center));
        let quadric = DMat4::from_cols(plane * plane.x, plane * plane.y, plane * plane.z, plane * plane.w) * weight;
        points.iter().for_each(|point| self.of_points[point.0 as usize].0 += quadric);
    }

    fn candidate(&self, mesh: &EditableMesh, edge @ [a, b]: [PointId; 2]) -> Option<Candidate> {
        let [(first, first_changes), (second, second_changes)] = edge.map(|point| self.of_points[point.0 as usize]);
        let costs = SHARES.into_iter().zip(0..).map(|(share, index)| {
            let place = (mesh.at(a).lerp(mesh.at(b), share) - self.center).extend(1.0);
            // Where all is flat, short edges go first, which keeps the triangles even.
            (
                (place.dot((first + second) * place).max(0.0) + 1e-6 * mesh.at(a).distance_squared(mesh.at(b)).powi(2))
                    .to_bits(),
                index,
            )
        });
        costs.min().map(|(cost, share)| Reverse((cost, edge, share, [first_changes, second_changes])))
    }
}

impl EditableMesh {
    /// Collapses edges until it has no more than this many triangles, or no edge can go without pinching or folding the surface.
    pub fn simplify(&mut self, triangle_count: usize) {
        let mut quadrics = Quadrics::of(self);
        // An edge that was refused may be fine once others have gone.
        while self.triangle_count > triangle_count && self.collapse_cheapest(&mut quadrics, triangle_count) {}
    }

    /// Tells whether any edge went.
    fn collapse_cheapest(&mut self, quadrics: &mut Quadrics, triangle_count: usize) -> bool {
        let edges =
            self.points().flat_map(|a| self.neighbours(a).into_iter().filter(move |&b| a < b).map(move |b| [a, b]));
        let (mut heap, before): (BinaryHeap<Candidate>, _) =
            (edges.filter_map(|edge| quadrics.candidate(self, edge)).collect(), self.triangle_count);
        while let Some(Reverse((_, edge @ [kept, gone], share, changes))) =
            heap.pop().filter(|_| self.triangle_count > triangle_count)
        {
            let is_current = changes == edge.map(|point| quadrics.of_points[point.0 as usize].1);
            if is_current && !self.would_fold(edge, SHARES[share]) && self.collapse_edge(edge, SHARES[share]).is_ok() {
                let [(first, changes), (second, _)] = edge.map(|point| quadrics.of_points[point.0 as usize]);
                (quadrics.of_points[kept.0 as usize], quadrics.of_points[gone.0 as usize].1) =
                    ((first + second, changes + 1), u32::MAX);
                heap.extend(
                    self.neighbours(kept).into_iter().filter_map(|other| quadrics.candidate(self, [kept, other])),
                );
            }
        }
        self.triangle_count < before
    }

    fn would_fold(&self, edge @ [a, b]: [PointId; 2], share: f64) -> bool {
        let position = self.at(a).lerp(self.at(b), share);
        let mut staying = self
            .fan(a)
            .chain(self.fan(b))
            .filter(|(_, triangle)| !edge.iter().all(|point| triangle.points().contains(point)));
        staying.any(|(_, triangle)| {
            let [p, q, r] =
                triangle.points().map(|point| if edge.contains(&point) { position } else { self.at(point) });
            self.area_normal(&triangle)
                .try_normalize()
                .is_some_and(|old| (q - p).cross(r - p).normalize_or_zero().dot(old) < 0.2)
        })
    }
}
