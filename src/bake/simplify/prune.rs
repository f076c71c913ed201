//! Leaves out whole hairs, wires and leaves, and lets others that lie alike stand for them.
//!
//! Edge collapse can take a strand away only by dragging one end along it, and picks them with no thought for which are left.

use glam::{IVec3, Vec3A};

use super::look::Before;
use super::thin;
use crate::asset::cluster::GRID_LIMIT;
use crate::bake::patch::Patch;

/// A loose part, as its two ends and its middle.
#[derive(Clone, Copy)]
struct Spine([Vec3A; 3]);

impl Spine {
    fn of(points: &[Vec3A]) -> Self {
        let furthest = |from: Vec3A| {
            points.iter().copied().max_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)))
        };
        let middle = points.iter().sum::<Vec3A>() / points.len() as f32;
        let start = furthest(middle).unwrap_or(middle);
        let end = furthest(start).unwrap_or(middle);
        // Where the points crowd along it is of no account, only how it bends.
        Self([
            start,
            start.midpoint(end) + (middle - start).reject_from_normalized((end - start).normalize_or_zero()),
            end,
        ])
    }

    /// The other, turned to run as this one does, and how far it then lies from this one, squared.
    fn matched(&self, other: &Self) -> (Self, f32) {
        let distance = |other: &[Vec3A; 3]| (0..3).map(|i| self.0[i].distance_squared(other[i])).fold(0.0, f32::max);
        let reversed = [other.0[2], other.0[1], other.0[0]];
        let [forward, backward] = [&other.0, &reversed].map(distance);
        if forward <= backward { (*other, forward) } else { (Self(reversed), backward) }
    }
}

struct Part {
    triangles: Vec<usize>,
    points: Vec<u32>,
    own_area: f32,
    own_spine: Spine,
    /// Of all that it stands for: their area, their mean, and about how far they lie from that.
    area: f32,
    spine: Spine,
    spread: f32,
}

/// The group with so few loose, thin parts that it has about `target` triangles, and about how far off it then is.
/// None unless most of its triangles are in such parts.
pub(super) fn pruned(before: &Before, locked: &[bool], areas: &[f32], target: usize) -> Option<(Patch, f32)> {
    let patch = before.patch;
    let mut parts = loose_parts(before, locked, areas);
    if 2 * parts.iter().map(|part| part.triangles.len()).sum::<usize>() < patch.triangles.len() || parts.len() < 2 {
        return None;
    }
    let is_kept = merge(&mut parts, patch.triangles.len() - target);

    let (mut heritage, mut is_drawn) = (patch.heritage.clone(), vec![true; patch.triangles.len()]);
    let mut shifts = vec![IVec3::ZERO; locked.len()];
    for (part, &is_kept) in parts.iter().zip(&is_kept) {
        for &triangle in &part.triangles {
            is_drawn[triangle] = is_kept;
            heritage[triangle].thin_area = areas[triangle] * part.area / part.own_area;
        }
        let ([start, _, end], [new_start, _, new_end]) = (part.own_spine.0, part.spine.0);
        for &point in &part.points {
            let along = (before.points[point as usize] - start).dot(end - start) / start.distance_squared(end).max(1.0);
            shifts[point as usize] = (new_start - start).lerp(new_end - end, along).round().as_ivec3();
        }
    }
    let mut vertices = patch.vertices.clone();
    for (vertex, &point) in vertices.iter_mut().zip(&before.welded) {
        let position = IVec3::from(vertex.position) + shifts[point as usize];
        vertex.position = position.clamp(IVec3::splat(-GRID_LIMIT), IVec3::splat(GRID_LIMIT)).into();
    }
    let drawn = patch.triangles.iter().copied().zip(heritage).zip(is_drawn).filter(|(_, is_drawn)| *is_drawn);
    let (triangles, heritage) = drawn.map(|(triangle, _)| triangle).unzip();
    let spread = parts.iter().map(|part| part.spread).fold(0.0, f32::max);
    Some((Patch { vertices, triangles, heritage }.tidied(), spread)).filter(|(patch, _)| !patch.triangles.is_empty())
}

fn loose_parts(before: &Before, locked: &[bool], areas: &[f32]) -> Vec<Part> {
    let mut sets = thin::connected(locked.len(), before.triangles.iter().copied());
    let mut members = vec![(Vec::new(), Vec::new()); locked.len()];
    for (triangle, points) in before.triangles.iter().enumerate() {
        members[sets.first(points[0] as usize)].0.push(triangle);
    }
    (0..locked.len()).for_each(|point| members[sets.first(point)].1.push(point as u32));
    let parts = members.into_iter().filter_map(|(triangles, points): (Vec<usize>, Vec<u32>)| {
        let is_thin = 2 * triangles.iter().filter(|&&triangle| areas[triangle] > 0.0).count() > triangles.len();
        (is_thin && points.iter().all(|&point| !locked[point as usize])).then(|| {
            let spine = Spine::of(&points.iter().map(|&point| before.points[point as usize]).collect::<Vec<_>>());
            let area = triangles.iter().map(|&triangle| areas[triangle]).sum();
            Part { triangles, points, own_area: area, own_spine: spine, area, spine, spread: 0.0 }
        })
    });
    parts.collect()
}

/// Merges the two most alike parts again and again, until `excess` triangles are gone. Tells which are left.
fn merge(parts: &mut [Part], mut excess: usize) -> Vec<bool> {
    let mut is_kept = vec![true; parts.len()];
    // How far the lighter of two would lie from their mean.
    let cost = |a: &Part, b: &Part| {
        let (distance, share) = (a.spine.matched(&b.spine).1.sqrt(), b.area / (a.area + b.area));
        (a.spread + distance * share).max(b.spread + distance * (1.0 - share))
    };
    let nearest = |parts: &[Part], is_kept: &[bool], own: usize| {
        let others = (0..parts.len()).filter(|&other| other != own && is_kept[other]);
        others.map(|other| (cost(&parts[own], &parts[other]), other)).min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let mut choices: Vec<Option<(f32, usize)>> = (0..parts.len()).map(|own| nearest(parts, &is_kept, own)).collect();
    while excess > 0 {
        let all = choices.iter().enumerate().filter_map(|(own, choice)| Some((own, (*choice)?)));
        let Some((own, (known, other))) = all.min_by(|a, b| a.1.0.total_cmp(&b.1.0)) else { break };
        if !is_kept[other] || cost(&parts[own], &parts[other]) > known {
            choices[own] = nearest(parts, &is_kept, own);
            continue;
        }
        let (stays, goes) = if parts[own].area >= parts[other].area { (own, other) } else { (other, own) };
        let (spine, area) = (parts[stays].spine.matched(&parts[goes].spine).0, parts[goes].area);
        let part = &mut parts[stays];
        part.area += area;
        part.spine = Spine(std::array::from_fn(|i| part.spine.0[i].lerp(spine.0[i], area / part.area)));
        part.spread = known;
        excess = excess.saturating_sub(parts[goes].triangles.len());
        is_kept[goes] = false;
        choices[goes] = None;
        choices[stays] = nearest(parts, &is_kept, stays);
    }
    is_kept
}
