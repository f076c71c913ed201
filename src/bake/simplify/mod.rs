//! Simplifies one group: collapses its edges, then mends what collapses alone get wrong, and fits its look.

mod collapse;
mod coverage;
mod look;
mod outline;
mod posed;
mod prune;
mod quadric;
mod settle;
mod thin;
mod topology;
mod wedges;

use glam::{IVec3, Vec3A};

use super::materials::Materials;
use super::partition::Positions;
use super::patch::Patch;
use super::skin::{Skin, site_of};
use super::witnesses::Block;
use crate::asset::cluster::{GRID_LIMIT, MAX_TRIANGLES};
use collapse::Simplifier;
use look::Before;
pub(super) use look::Visibility;
use topology::Topology;

pub(super) struct Simplified {
    pub patch: Patch,
    /// The distance from the old surface that measuring would miss.
    pub estimate: f32,
    pub visibility: Visibility,
    /// Whether its points were moved to even out its distance from the source.
    pub is_settled: bool,
    pub is_mostly_thin: bool,
}

/// What a group is simplified with.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    pub materials: &'a Materials,
    pub skin: Option<&'a Skin<'a>>,
    /// These do not move.
    pub locked: &'a Positions,
    pub witnesses: &'a [&'a Block],
    pub triangles: usize,
    /// Smaller distances are free.
    pub least_distance: f32,
}

/// The group after edge collapses; and after it was pruned first, if it is mostly loose hairs, wires or leaves.
pub(super) fn simplify(patch: &Patch, goal: Goal) -> Vec<Simplified> {
    let start = Start::new(patch, goal);
    let pruned =
        start.thin_areas.as_ref().and_then(|areas| prune::pruned(&start.before, &start.locked, areas, goal.triangles));
    let pruned = pruned.map(|(patch, spread)| {
        let goal = Goal { least_distance: goal.least_distance.max(spread), ..goal };
        collapse(Start::new(&patch, goal), goal)
    });
    [collapse(start, goal)].into_iter().chain(pruned).collect()
}

/// A group, ready to be simplified.
struct Start<'a> {
    before: Before<'a>,
    topology: Topology,
    /// For each point.
    positions: Vec<[i32; 3]>,
    locked: Vec<bool>,
    thin_areas: Option<Vec<f32>>,
}

impl<'a> Start<'a> {
    fn new(patch: &'a Patch, goal: Goal<'a>) -> Self {
        let (positions, welded) = patch.welded();
        // Relative to one vertex, so that f32 has bits to spare for what lies between the grid's points.
        let points = positions.iter().map(|&position| (IVec3::from(position) - IVec3::from(positions[0])).as_vec3a());
        let triangles = patch.triangles.iter().map(|corners| corners.map(|corner| welded[corner as usize]));
        let topology = Topology::new(points.collect(), triangles.collect());
        let locked: Vec<bool> = positions.iter().map(|position| goal.locked.contains(position)).collect();
        let before = Before::new(patch, goal.materials, &topology, welded, &locked);
        Self { thin_areas: thin::areas(&before, &locked), before, topology, positions, locked }
    }
}

fn collapse(start: Start, goal: Goal) -> Simplified {
    let Start { before, topology, positions, locked, mut thin_areas } = start;
    let Goal { witnesses, triangles: target, least_distance, .. } = goal;
    let reference = IVec3::from(positions[0]);
    let is_mostly_thin = thin_areas.as_ref().is_some_and(|areas| thin::is_most(&before, areas));
    let is_whole = !is_mostly_thin && !locked.contains(&true);
    let outline = (is_whole && target <= MAX_TRIANGLES).then(|| outline::area(&topology));

    let mut anchors = vec![0; positions.len()];
    for (vertex, &point) in before.patch.vertices.iter().zip(&before.welded) {
        anchors[point as usize] = vertex.anchor;
    }
    let poses = goal.skin.map_or(Vec::new(), |skin| posed_points(skin, &positions, &anchors));
    let mut simplifier = Simplifier::new(&before, topology, &locked, poses);
    let is_settled = !is_mostly_thin && settle::is_worthwhile(witnesses, target);
    let guides =
        if is_settled || is_mostly_thin { settle::guides(witnesses, reference.as_vec3(), target) } else { Vec::new() };
    if is_mostly_thin {
        // Strands go for good, so those of earlier levels must keep their place too.
        let triangles: Vec<_> = (0..before.triangles.len()).map(|triangle| before.corners(triangle)).collect();
        for (&guide, holder) in guides.iter().zip(settle::nearest_triangles(&triangles, &guides)) {
            simplifier.coverage.add(guide, holder);
        }
    }
    let (estimate, level) = simplifier.run(target, least_distance);
    let Simplifier { mut topology, wedges, coverage, .. } = simplifier;
    let (distance, holders) = (level.max(least_distance), coverage.holders_of_points(&topology));
    if is_settled {
        settle::settle(&before, &mut topology, &locked, &guides, distance);
    }
    if let Some(areas) = &mut thin_areas {
        thin::regrow(&before, &mut topology, areas, &holders, &locked, distance);
    }
    if let Some(area) = outline {
        outline::restore(&mut topology, area, 0.5 * distance);
    }

    let position = |point: usize| {
        let offset = (topology.points[point] + 0.5).floor().as_ivec3();
        let position = offset.saturating_add(reference).clamp(IVec3::splat(-GRID_LIMIT), IVec3::splat(GRID_LIMIT));
        if topology.points[point] == before.points[point] { positions[point] } else { position.into() }
    };
    let rounded: Vec<[i32; 3]> = (0..positions.len()).map(position).collect();
    if let Some(skin) = goal.skin {
        for point in (0..positions.len()).filter(|&point| rounded[point] != positions[point]) {
            anchors[point] = skin.follow(anchors[point], rounded[point], distance);
        }
    }
    let corners_of = |triangle: usize| {
        let vertex = |place: usize| {
            let point = topology.triangles[triangle][place] as usize;
            // A corner that is where it was keeps its own variant.
            let own = before.patch.vertices[before.patch.triangles[triangle][place] as usize].anchor;
            let anchor = if site_of(own) == site_of(anchors[point]) { own } else { anchors[point] };
            wedges.vertex(triangle, place, rounded[point], anchor)
        };
        [vertex(0), vertex(1), vertex(2)]
    };
    let corners: Vec<_> = topology.living().map(corners_of).collect();
    let (mut patch, visibility) = look::transfer(&before, &topology, &corners, &holders, distance);
    for (heritage, triangle) in patch.heritage.iter_mut().zip(topology.living()) {
        heritage.thin_area = thin_areas.as_ref().map_or(0.0, |areas| areas[triangle]);
    }
    Simplified { patch: patch.tidied(), estimate, visibility, is_settled, is_mostly_thin }
}

/// For each pose that counts, each point, relative to the first.
fn posed_points(skin: &Skin, positions: &[[i32; 3]], anchors: &[u32]) -> Vec<Vec<Vec3A>> {
    let probes = skin.probes(anchors.iter().copied()).into_iter().map(|probe| {
        let origin = probe.place(positions[0], anchors[0]);
        positions
            .iter()
            .zip(anchors)
            .map(|(&position, &anchor)| (probe.place(position, anchor) - origin).as_vec3a())
            .collect()
    });
    probes.collect()
}
