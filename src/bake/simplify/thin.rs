//! Keeps the area of thin things: wires, hairs and leaves.
//!
//! One of them may go once another is near enough to stand for it. That one then grows by its area, or a fence or a tree
//! would fade as it recedes (after Cook et al., "Stochastic simplification of aggregate detail", 2007).

use glam::Vec3A;

use super::look::Before;
use super::topology::{Topology, area_normal};
use crate::sets::Sets;

/// A strand's edges are at least this many times its radius.
const LEAST_SLENDERNESS: f32 = 10.0;
const MOST_LEAF_TRIANGLES: u32 = 64;
/// The share of a leaf's area that must face one way, or the opposite one.
const LEAST_FLATNESS: f32 = 0.7;
/// How far a surface may move outward at one level, in errors of the group.
const MOST_GROWTH: f32 = 1.0;
/// What could not be made up for is tried again at the next level, up to this many times the area.
const MOST_OWED: f32 = 4.0;
const GROWTH_STEPS: usize = 4;
/// The share of its area that a strand may give up in one step. A tube with fewer sides has more area for its volume.
const MOST_LOSS: f32 = 0.3;

/// For each triangle, twice the area of thin things that it stands for. None if there are none.
pub(super) fn areas(before: &Before, locked: &[bool]) -> Option<Vec<f32>> {
    let (is_on_strand, is_on_leaf) = (strand_points(before, locked), leaf_points(before, locked));
    let area = |(triangle, points): (usize, &[u32; 3])| {
        let mut free = points.iter().map(|&point| point as usize).filter(|&point| !locked[point]).peekable();
        match before.patch.heritage[triangle].thin_area {
            0.0 if free.peek().is_some() && free.all(|point| is_on_strand[point] || is_on_leaf[point]) => {
                area_normal(before.corners(triangle)).length()
            }
            inherited => inherited,
        }
    };
    let areas: Vec<f32> = before.triangles.iter().enumerate().map(area).collect();
    areas.iter().any(|&area| area > 0.0).then_some(areas)
}

/// Whether thin things are more than half of the surface.
pub(super) fn is_most(before: &Before, areas: &[f32]) -> bool {
    let vote = |(triangle, &thin): (usize, &f32)| {
        area_normal(before.corners(triangle)).length() * if thin > 0.0 { 1.0 } else { -1.0 }
    };
    areas.iter().enumerate().map(vote).sum::<f32>() > 0.0
}

/// How a point's triangles gain area when it moves.
#[derive(Clone, Copy, Default)]
struct Fan {
    area: f32,
    /// Zero on a flat surface. It points away from a tube's axis, and out of a rim.
    gradient: Vec3A,
    /// The length that the gradient would have on a straight rim.
    outline: f32,
}

fn add_to_fans(fans: &mut [Fan], points: [u32; 3], corners: [Vec3A; 3]) {
    let (normal, area) = area_normal(corners).normalize_and_length();
    for place in 0..3 {
        let opposite = corners[(place + 2) % 3] - corners[(place + 1) % 3];
        let fan = &mut fans[points[place] as usize];
        fan.area += area;
        fan.gradient += if area > 0.0 { normal.cross(opposite) } else { Vec3A::ZERO };
        fan.outline += opposite.length();
    }
}

fn strand_points(before: &Before, locked: &[bool]) -> Vec<bool> {
    let (mut fans, mut counts) = (vec![Fan::default(); locked.len()], vec![0.0f32; locked.len()]);
    for (triangle, &points) in before.triangles.iter().enumerate() {
        add_to_fans(&mut fans, points, before.corners(triangle));
        points.iter().for_each(|&point| counts[point as usize] += 1.0);
    }
    // A tube's radius is its area over how fast that grows, and a third of a fan's area is its point's own.
    let is_slender =
        |(fan, count): (&Fan, f32)| LEAST_SLENDERNESS * fan.area / 3.0 < fan.gradient.length() * fan.outline / count;
    fans.iter().zip(counts).map(is_slender).collect()
}

/// Those of small, flat, loose parts.
fn leaf_points(before: &Before, locked: &[bool]) -> Vec<bool> {
    #[derive(Clone, Copy, Default)]
    struct Part {
        triangles: u32,
        area: f32,
        /// The triangles' area normals, each turned to agree with those before it.
        facing: Vec3A,
        is_locked: bool,
    }
    let mut sets = connected(locked.len(), before.triangles.iter().copied());
    let owners: Vec<usize> = (0..locked.len()).map(|point| sets.first(point)).collect();
    if owners.iter().all(|&owner| owner == 0) {
        return vec![false; locked.len()];
    }
    let mut parts = vec![Part::default(); locked.len()];
    for (triangle, points) in before.triangles.iter().enumerate() {
        let (normal, part) = (area_normal(before.corners(triangle)), &mut parts[owners[points[0] as usize]]);
        part.triangles += 1;
        part.area += normal.length();
        part.facing += normal * part.facing.dot(normal).signum();
        part.is_locked |= points.iter().any(|&point| locked[point as usize]);
    }
    let is_leaf = |part: Part| {
        !part.is_locked && part.triangles <= MOST_LEAF_TRIANGLES && part.facing.length() >= LEAST_FLATNESS * part.area
    };
    owners.into_iter().map(|owner| is_leaf(parts[owner])).collect()
}

pub(super) fn connected(point_count: usize, triangles: impl Iterator<Item = [u32; 3]>) -> Sets {
    let mut sets = Sets::new(point_count);
    for [a, b, c] in triangles {
        sets.join(a as usize, b as usize);
        sets.join(a as usize, c as usize);
    }
    sets
}

/// One thin thing that is left.
#[derive(Clone, Copy, Default)]
struct Survivor {
    wanted: f32,
    area: f32,
    /// The area that it gains by moving outward one step of the grid.
    gain: f32,
    moved: f32,
}

/// Widens each thin thing that is left to the area of all that it stands for, and updates `areas`.
/// `holders` has a living triangle near each old point.
pub(super) fn regrow(
    before: &Before,
    topology: &mut Topology,
    areas: &mut [f32],
    holders: &[u32],
    locked: &[bool],
    error: f32,
) {
    // Among solid parts, some of what a strand stands for goes to those, so that its own share is too low to shrink by.
    let most_loss = if is_most(before, areas) { MOST_LOSS } else { 0.0 };
    let living: Vec<usize> = topology.living().filter(|&triangle| areas[triangle] > 0.0).collect();
    let mut sets = connected(locked.len(), living.iter().map(|&triangle| topology.triangles[triangle]));
    let owners: Vec<usize> = (0..locked.len()).map(|point| sets.first(point)).collect();
    let mut survivors = vec![Survivor::default(); locked.len()];
    for (triangle, &area) in areas.iter().enumerate().filter(|&(_, &area)| area > 0.0) {
        for point in before.triangles[triangle] {
            let heir = if topology.alive[triangle] { triangle } else { holders[point as usize] as usize };
            // What has sunk into a wider surface is not missed.
            let mut heirs = topology.triangles[heir].into_iter().map(|point| owners[point as usize]);
            if let Some(owner) = heirs.next().filter(|_| areas[heir] > 0.0) {
                survivors[owner].wanted += area / 3.0;
            }
        }
    }

    let mut is_fixed = locked.to_vec();
    for triangle in topology.living().filter(|&triangle| areas[triangle] == 0.0) {
        topology.triangles[triangle].iter().for_each(|&point| is_fixed[point as usize] = true);
    }
    for step in 0..=GROWTH_STEPS {
        let mut fans = vec![Fan::default(); locked.len()];
        for points in living.iter().map(|&triangle| topology.triangles[triangle]) {
            add_to_fans(&mut fans, points, topology.locate(points));
        }
        let outward = |point: usize| {
            if is_fixed[point] { Vec3A::ZERO } else { fans[point].gradient / fans[point].outline.max(1e-6) }
        };
        survivors.iter_mut().for_each(|survivor| *survivor = Survivor { area: 0.0, gain: 0.0, ..*survivor });
        for (point, fan) in fans.iter().enumerate() {
            survivors[owners[point]].area += fan.area / 3.0;
            survivors[owners[point]].gain += fan.gradient.dot(outward(point));
        }
        if step == GROWTH_STEPS {
            break;
        }
        let offsets: Vec<f32> =
            survivors.iter_mut().map(|survivor| survivor.advance(MOST_GROWTH * error, most_loss)).collect();
        for (point, position) in topology.points.iter_mut().enumerate() {
            *position += outward(point) * offsets[owners[point]];
        }
    }
    for triangle in living {
        let points = topology.triangles[triangle];
        let survivor = &survivors[owners[points[0] as usize]];
        let owed = (survivor.wanted / survivor.area.max(1e-6)).min(MOST_OWED);
        areas[triangle] = (owed * area_normal(topology.locate(points)).length()).max(f32::MIN_POSITIVE);
    }
}

impl Survivor {
    /// One step of Newton's method: how far to move outward, so that all steps together stay within `limit`.
    fn advance(&mut self, limit: f32, most_loss: f32) -> f32 {
        if self.gain <= 0.0 {
            return 0.0;
        }
        let missing = (self.wanted - self.area).max(-most_loss * self.area);
        let offset = (self.moved + missing / self.gain).clamp(-limit, limit) - self.moved;
        self.moved += offset;
        offset
    }
}
