//! Edge collapse that keeps the largest distance from the old surface low, not just the mean one.
//!
//! Quadrics order the edges and place the new vertices. An edge that comes up is then tried against
//! samples of the old surface, and goes back in the queue if it costs more than its quadric said.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3A;

use super::coverage::Coverage;
use super::look::Before;
use super::posed::{Along, Posed};
use super::quadric::Quadric;
use super::topology::{Corner, Ring, Topology, area_normal};
use super::wedges::{Merged, Wedges};

/// Collapses below this share of the error that the group has anyway are all as good as each other.
const FREE_SHARE: f32 = 0.5;
/// A collapse may cost this much more than its place in the queue, so that few go back in.
const SLACK: f32 = 1.15;
/// A quadric gives a mean distance, and the largest is about this much more.
const PEAK_OVER_MEAN: f32 = 2.0;
/// Where all is flat, short edges go first, which keeps the triangles well shaped.
const LENGTH_WEIGHT: f32 = 0.002;
/// The volume is kept only where the mean normal around an edge is at least this long.
const LEAST_FLATNESS: f32 = 0.6;
/// A triangle that turns further counts as folded over.
const FOLD_COSINE: f32 = 0.2;
/// Where triangles bend further, their middles are sampled too.
const ROUGH_COSINE: f32 = 0.6;
/// Where they bend further still, their edge is held like a border.
const RIM_COSINE: f32 = -0.8;
const BORDER_WEIGHT: f32 = 2.0;
/// Where meshes meet and nothing else changes, the seam shows only in instance numbers.
const MESH_SEAM_WEIGHT: f32 = 0.5;
/// A point with more triangles is a hub. It stays where it is, so that a collapse into it need not look at them all.
const HUB_TRIANGLES: usize = 64;
/// Parts edges that cost the same. Otherwise all wires of a fence would flatten the same way, and vanish from one side.
const JITTER: f32 = 0.02;

/// An edge in the queue: its cost's bits, then its number. Positive floats order as their bits do.
type Queued = Reverse<u64>;

#[derive(Clone, Copy)]
struct Edge {
    /// The end that stays, and the one that goes.
    ends: [u32; 2],
    /// The count of collapses when it was queued. It is out of date if an end has changed since.
    queued_at: u32,
    point: Vec3A,
    /// The error that samples cannot show: in the planes and along borders.
    estimate: f32,
}

pub(super) struct Simplifier {
    pub topology: Topology,
    pub wedges: Wedges,
    pub coverage: Coverage,
    quadrics: Vec<Quadric>,
    /// Empty unless the group bends.
    poses: Vec<Posed>,
    /// For each point: whether it is locked or a hub.
    is_fixed: Vec<bool>,
    is_hub: Vec<bool>,
    changed_at: Vec<u32>,
    collapses: u32,
    edges: Vec<Edge>,
    ring: Ring,
    merged: Vec<Merged>,
}

impl Simplifier {
    /// `poses` has the topology's points in each pose that counts.
    pub fn new(before: &Before, topology: Topology, locked: &[bool], poses: Vec<Vec<Vec3A>>) -> Self {
        let wedges = Wedges::new(before);
        let poses = poses.into_iter().map(|points| {
            let posed = Topology::new(points, topology.triangles.clone());
            Posed { quadrics: quadrics(&posed, &wedges, locked).0, points: posed.points }
        });
        let poses = poses.collect();
        let (quadrics, is_rough) = quadrics(&topology, &wedges, locked);
        let is_hub: Vec<bool> =
            (0..locked.len() as u32).map(|point| topology.corners_at(point).nth(HUB_TRIANGLES).is_some()).collect();
        let needs_center = |triangle: usize| topology.triangles[triangle].iter().any(|&point| is_rough[point as usize]);
        Self {
            coverage: Coverage::new(&topology, needs_center),
            changed_at: vec![0; locked.len()],
            collapses: 0,
            edges: Vec::with_capacity(4 * topology.triangles.len()),
            ring: Ring::default(),
            merged: Vec::new(),
            topology,
            wedges,
            quadrics,
            poses,
            is_fixed: locked.iter().zip(&is_hub).map(|(is_locked, is_hub)| is_locked | is_hub).collect(),
            is_hub,
        }
    }

    /// Gives the error that samples cannot show, and the highest cost that was paid.
    pub fn run(&mut self, target: usize, least_error: f32) -> (f32, f32) {
        let (mut fresh, mut neighbours, mut fan) = (Vec::new(), Vec::new(), Vec::new());
        for point in 0..self.is_fixed.len() as u32 {
            fan.clear();
            fan.extend(self.topology.corners_at(point));
            self.add_edges(&fan, point, &mut neighbours, &mut fresh);
        }
        let mut queue = BinaryHeap::from(std::mem::take(&mut fresh));
        let (mut level, mut estimate) = (least_error * FREE_SHARE, 0.0f32);
        while self.topology.alive_count > target {
            let Some(Reverse(key)) = queue.pop() else { break };
            let edge = self.edges[key as u32 as usize];
            if edge.ends.iter().any(|&end| self.changed_at[end as usize] > edge.queued_at) {
                continue;
            }
            self.topology.gather(edge.ends, self.is_hub[edge.ends[0] as usize], &mut self.ring);
            if self.ring.removed.is_empty() || self.ring.removed.len() == self.topology.alive_count {
                continue;
            }
            level = level.max(f32::from_bits((key >> 32) as u32));
            let point = self.keep_volume(edge);
            let slip = self.wedges.slip(&self.topology, &self.ring, point);
            let cost = slip.max(self.fold(point));
            let allowed = level * SLACK;
            let objection = (cost > allowed)
                .then_some(cost)
                .or_else(|| self.coverage.objection(&self.topology, &self.ring, point, allowed));
            if let Some(cost) = objection {
                queue.extend(cost.is_finite().then(|| queued(cost, key as u32)));
                continue;
            }
            estimate = estimate.max(edge.estimate);
            self.collapse(point);
            let moved = std::mem::take(&mut self.ring.kept);
            self.add_edges(&moved, 0, &mut neighbours, &mut fresh);
            self.ring.kept = moved;
            fresh.drain(..).for_each(|edge| queue.push(edge));
        }
        (estimate, level)
    }

    /// Prices the edges from these corners, which are at one point, to points numbered `lowest` or higher.
    fn add_edges(&mut self, corners: &[Corner], lowest: u32, neighbours: &mut Vec<u32>, queue: &mut Vec<Queued>) {
        neighbours.clear();
        for &corner in corners {
            let points @ [point, ..] = self.topology.from(corner);
            for steps in [1, 2] {
                let other = points[steps];
                if other >= lowest
                    && !neighbours.contains(&other)
                    && !(self.is_fixed[point as usize] && self.is_fixed[other as usize])
                {
                    neighbours.push(other);
                    let edge = self.price(
                        if self.is_fixed[other as usize] { [other, point] } else { [point, other] },
                        corner,
                        steps,
                    );
                    queue.push(queued(edge.1, self.edges.len() as u32));
                    self.edges.push(edge.0);
                }
            }
        }
    }

    fn price(&self, ends: [u32; 2], corner: Corner, steps: usize) -> (Edge, f32) {
        let [stays, goes] = ends.map(|end| end as usize);
        let quadric = self.quadrics[stays].plus(&self.quadrics[goes]);
        let (a, b) = (self.topology.points[stays], self.topology.points[goes]);
        let (middle, length) = (a.midpoint(b), a.distance(b));
        let point = if self.is_fixed[stays] { a } else { quadric.best_point(middle) };
        // Planes that are nearly parallel can meet far away.
        let point = if point.distance_squared(middle) <= length * length { point } else { middle };
        let (distance, shading) = (quadric.distance(point), self.wedges.difference(corner, steps) * length);
        let along = || Along::of([stays, goes], &self.topology.points, point);
        let in_any_pose = self.poses.iter().map(|pose| pose.distance(along())).fold(distance, f32::max);
        let cost = (PEAK_OVER_MEAN * in_any_pose).max(shading) + LENGTH_WEIGHT * length;
        let scrambled = (self.edges.len() as u32).wrapping_mul(0x9e37_79b9);
        let cost = cost * (1.0 + JITTER * scrambled as f32 / u32::MAX as f32);
        (Edge { ends, queued_at: self.collapses, point, estimate: distance }, cost)
    }

    /// Moves the edge's point along the surface's normal so that the enclosed volume stays the same
    /// (Lindstrom and Turk, 1998). Otherwise outlines would creep inward, level after level.
    fn keep_volume(&self, edge: Edge) -> Vec3A {
        if self.is_fixed[edge.ends[0] as usize] {
            return edge.point;
        }
        let (mut gradient, mut area, mut gained) = (Vec3A::ZERO, 0.0, 0.0);
        for &corner in self.ring.removed.iter().chain(&self.ring.kept) {
            let corners = self.topology.locate(self.topology.from(corner));
            let normal = area_normal(corners);
            (gradient, area, gained) =
                (gradient + normal, area + normal.length(), gained + normal.dot(edge.point - corners[0]));
        }
        if gradient.length() <= LEAST_FLATNESS * area {
            return edge.point;
        }
        edge.point - gradient * (gained / gradient.length_squared())
    }

    /// The cost of triangles that would turn over: how far their corner moves.
    fn fold(&self, point: Vec3A) -> f32 {
        let folds = self.ring.kept.iter().map(|&corner| {
            let [a, b, c] = self.topology.locate(self.topology.from(corner));
            let (old, new) = (area_normal([a, b, c]), area_normal([point, b, c]));
            if old.dot(new) < FOLD_COSINE * old.length() * new.length() { a.distance(point) } else { 0.0 }
        });
        folds.fold(0.0, f32::max)
    }

    fn collapse(&mut self, point: Vec3A) {
        let [stays, goes] = self.ring.ends.map(|end| end as usize);
        for pose in self.poses.iter_mut().filter(|_| !self.ring.spares_hub) {
            pose.collapse(Along::of([stays, goes], &self.topology.points, point));
        }
        self.coverage.collapse(&self.ring, point);
        self.wedges.collapse(&self.topology, &self.ring, point, self.is_fixed[stays], &mut self.merged);
        self.topology.collapse(&self.ring, point);
        self.collapses += 1;
        self.changed_at[goes] = self.collapses;
        if !self.ring.spares_hub {
            self.quadrics[stays] = self.quadrics[stays].plus(&self.quadrics[goes]);
            self.changed_at[stays] = self.collapses;
        }
    }
}

fn queued(cost: f32, edge: u32) -> Queued {
    Reverse(u64::from(cost.to_bits()) << 32 | u64::from(edge))
}

/// Each point's quadric, and whether the surface has a border or bends sharply there.
fn quadrics(topology: &Topology, wedges: &Wedges, locked: &[bool]) -> (Vec<Quadric>, Vec<bool>) {
    let mut quadrics = vec![Quadric::default(); topology.points.len()];
    let mut is_rough = vec![false; topology.points.len()];
    let mut add = |quadric: Quadric, points: &[u32]| {
        points.iter().for_each(|&point| quadrics[point as usize] = quadrics[point as usize].plus(&quadric));
    };
    let mut normals = Vec::with_capacity(topology.triangles.len());
    for points in &topology.triangles {
        let corners = topology.locate(*points);
        let (normal, area) = area_normal(corners).normalize_and_length();
        normals.push(normal);
        add(Quadric::plane(normal, corners[0], area), points);
    }
    let mut fan = Vec::new();
    for point in 0..topology.points.len() as u32 {
        fan.clear();
        fan.extend(topology.corners_at(point).map(|corner| (corner, topology.from(corner))));
        for &(corner, [_, next, _]) in &fan {
            let bend_to = |other: &Corner| normals[corner.triangle].dot(normals[other.triangle]);
            let opposite = fan.iter().filter(|(_, [_, _, previous])| *previous == next).map(|&(other, _)| other);
            let across = opposite.max_by(|a, b| bend_to(a).total_cmp(&bend_to(b)));
            let bend = across.as_ref().map_or(-1.0, bend_to);
            let is_group_border = locked[point as usize] && locked[next as usize];
            is_rough[point as usize] |= bend < ROUGH_COSINE && !is_group_border;
            // A plane upright on the edge holds a border, a seam or the rim of a flattened part in place.
            let is_border = bend < RIM_COSINE || across.is_none_or(|other| wedges.is_seam(corner, other));
            if !is_group_border && (is_border || across.is_some_and(|other| wedges.are_apart(corner, other))) {
                let weight = if is_border { BORDER_WEIGHT } else { MESH_SEAM_WEIGHT };
                let (start, end) = (topology.points[point as usize], topology.points[next as usize]);
                let outward = (end - start).cross(normals[corner.triangle]).normalize_or_zero();
                add(Quadric::plane(outward, start, weight * start.distance_squared(end)), &[point, next]);
            }
        }
    }
    (quadrics, is_rough)
}
