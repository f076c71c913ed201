//! Keeps the area of small, flat, loose parts, such as leaves.
//!
//! A leaf may go once another is near enough to stand for it. That one then grows by its area, or
//! a tree would thin out as it recedes.

use glam::Vec3A;

use super::coverage::Coverage;
use super::topology::{Topology, area_normal};

const MOST_TRIANGLES: u32 = 64;
/// The share of a part's area that must face one way, or the opposite one.
const LEAST_FLATNESS: f32 = 0.7;
/// How far a leaf's rim may move, in errors of the group.
const MOST_GROWTH: f32 = 1.0;

pub(super) struct Leaves {
    /// For each point, one that stands for its part.
    parts: Vec<u32>,
    /// For each point, its share of its leaf's area; zero in other parts.
    areas: Vec<f32>,
}

#[derive(Clone, Copy, Default)]
struct Part {
    triangles: u32,
    points: u32,
    area: f32,
    /// The triangles' area normals, each turned to agree with those before it.
    facing: Vec3A,
    /// The triangles' middles, times their areas.
    moment: Vec3A,
    is_locked: bool,
}

impl Leaves {
    /// None if there are none.
    pub fn find(topology: &Topology, locked: &[bool]) -> Option<Self> {
        let mut parts = crate::bake::sets::Sets::new(locked.len());
        topology
            .triangles
            .iter()
            .for_each(|&[a, b, c]| [b, c].into_iter().for_each(|other| parts.join(a as usize, other as usize)));
        let parts: Vec<u32> = (0..locked.len()).map(|point| parts.first(point) as u32).collect();
        if parts.iter().all(|&part| part == 0) {
            return None;
        }
        let mut totals = totals(topology, &parts);
        for (&part, &is_locked) in parts.iter().zip(locked) {
            totals[part as usize].points += 1;
            totals[part as usize].is_locked |= is_locked;
        }
        let is_leaf = |part: &Part| {
            !part.is_locked && part.triangles <= MOST_TRIANGLES && part.facing.length() >= LEAST_FLATNESS * part.area
        };
        let areas: Vec<f32> = parts
            .iter()
            .map(|&part| totals[part as usize])
            .map(|part| if is_leaf(&part) { part.area / part.points as f32 } else { 0.0 })
            .collect();
        areas.iter().any(|&area| area > 0.0).then_some(Self { parts, areas })
    }

    /// Scales each leaf that is left to the area of all that it stands for. Gives the points that have moved.
    pub fn regrow(&self, topology: &mut Topology, coverage: &Coverage, error: f32) -> Vec<usize> {
        let totals = totals(topology, &self.parts);
        let (mut wanted, mut reaches) = (vec![0.0; totals.len()], vec![0.0f32; totals.len()]);
        let center = |part: usize| totals[part].moment / totals[part].area;
        for triangle in (0..topology.triangles.len()).filter(|&triangle| topology.alive[triangle]) {
            let part = self.parts[topology.triangles[triangle][0] as usize] as usize;
            // The first samples are the points.
            wanted[part] += coverage.held_by(triangle).filter_map(|sample| self.areas.get(sample)).sum::<f32>();
            topology
                .locate(topology.triangles[triangle])
                .iter()
                .for_each(|corner| reaches[part] = reaches[part].max(corner.distance(center(part))));
        }
        let mut moved = Vec::new();
        for (point, part) in self.parts.iter().map(|&part| part as usize).enumerate() {
            let scale = (wanted[part] / totals[part].area).sqrt().min(1.0 + MOST_GROWTH * error / reaches[part]);
            if self.areas[point] > 0.0 && totals[part].area > 0.0 && (scale - 1.0).abs() > 0.01 {
                topology.points[point] = center(part) + (topology.points[point] - center(part)) * scale;
                moved.push(point);
            }
        }
        moved
    }
}

fn totals(topology: &Topology, parts: &[u32]) -> Vec<Part> {
    let mut totals = vec![Part::default(); parts.len()];
    for (points, _) in topology.triangles.iter().zip(&topology.alive).filter(|(_, alive)| **alive) {
        let (corners, part) = (topology.locate(*points), &mut totals[parts[points[0] as usize] as usize]);
        let normal = area_normal(corners);
        part.triangles += 1;
        part.area += normal.length();
        part.facing += normal * part.facing.dot(normal).signum();
        part.moment += (corners[0] + corners[1] + corners[2]) * normal.length() / 3.0;
    }
    totals
}
