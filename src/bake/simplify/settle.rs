//! Moves the points of a coarse level to where they fit the source best (after Hoppe et al., "Mesh optimization", 1993).
//!
//! A collapse sees only the level before, so coarse levels drift. They are what crowds of far instances draw, and they
//! are so small beside their source that a search costs little.

use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::look::Before;
use super::topology::{Topology, area_normal};
use crate::bake::wide::{FourBoxes, FourTriangles, Wide, lowest};
use crate::bake::witnesses::{self, Block};

/// A level is settled once each of its triangles stands for this many points of the source.
const LEAST_WITNESSES_PER_TRIANGLE: usize = 128;
/// How many of those guide it.
const GUIDES_PER_TRIANGLE: usize = 6;
const FEWEST_GUIDES: usize = 512;
const ROUNDS: usize = 12;
/// The nearest triangles are searched for in one round of this many. A small level changes faster, and costs less.
const ROUNDS_PER_SEARCH: usize = 4;
const SMALL_LEVEL_TRIANGLES: usize = 128;
/// The pull on a sample grows with its squared distance, since the furthest sets the error. This much is there anyway.
const LEAST_PULL: f32 = 0.05;
/// The weight of the level's own samples, against the guides'.
const OWN_WEIGHT: f32 = 0.5;
const DAMPING: f32 = 0.8;
/// Where a triangle is sampled, as weights of its corners.
const PLACES: [[f32; 3]; 4] = [[0.34, 0.33, 0.33], [0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.05, 0.05, 0.9]];

/// For each point, the nearest of the triangles.
pub(super) fn nearest_triangles(triangles: &[[Vec3A; 3]], points: &[Vec3A]) -> Vec<usize> {
    let four = |some: &[[Vec3A; 3]]| FourTriangles::new(std::array::from_fn(|lane| some[lane.min(some.len() - 1)]));
    let fours: Vec<_> = triangles.chunks(4).map(four).collect();
    let mut boxes = vec![FourBoxes::EMPTY; fours.len().div_ceil(4)];
    for (triangle, &[a, b, c]) in triangles.iter().enumerate() {
        boxes[triangle / 16].grow(triangle / 4 % 4, a.min(b).min(c), a.max(b).max(c));
    }
    let of_run = |points: &[Vec3A]| {
        let mut latest = 0;
        let of_point = |&point: &Vec3A| {
            let point = Wide::splat(point);
            let nearest_of = |four: usize| {
                let (distance, lane) = lowest(fours[four].squared_distances(point));
                (distance, 4 * four + lane)
            };
            // The latest answer is usually close, and rules most others out.
            let mut best = nearest_of(latest / 4);
            for (number, boxes) in boxes.iter().enumerate() {
                let mut near = boxes.squared_distances(point).cmplt(Vec4::splat(best.0)).bitmask();
                while near != 0 {
                    let found = nearest_of(4 * number + near.trailing_zeros() as usize);
                    best = if found.0 < best.0 { found } else { best };
                    near &= near - 1;
                }
            }
            latest = best.1;
            latest
        };
        points.iter().map(of_point).collect::<Vec<_>>()
    };
    points.par_chunks(256).flat_map_iter(of_run).collect()
}

fn blend([a, b, c]: [Vec3A; 3], weights: Vec3A) -> Vec3A {
    a * weights.x + b * weights.y + c * weights.z
}

fn nearest_weights(corners @ [a, b, c]: [Vec3A; 3], point: Vec3A) -> Vec3A {
    let normal = area_normal(corners);
    let share = |part| area_normal(part).dot(normal);
    let within = Vec3A::new(share([point, b, c]), share([a, point, c]), share([a, b, point]));
    if within.min_element() > 0.0 {
        return within / within.element_sum();
    }
    let on_edges = [(0, 1), (1, 2), (2, 0)].map(|(from, to)| {
        let edge = corners[to] - corners[from];
        let along = ((point - corners[from]).dot(edge) / edge.length_squared().max(1e-12)).clamp(0.0, 1.0);
        Vec3A::AXES[from].lerp(Vec3A::AXES[to], along)
    });
    let distance = |weights: &Vec3A| blend(corners, *weights).distance_squared(point);
    on_edges.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(Vec3A::X)
}

/// Whether a level of this many triangles is coarse enough to be settled.
pub(super) fn is_worthwhile(witnesses: &[&Block], triangle_count: usize) -> bool {
    // The smallest levels cost as much as one that has the fewest guides. For a small mesh that would be most of its bake.
    let as_costly_as = triangle_count.max(FEWEST_GUIDES / GUIDES_PER_TRIANGLE);
    witnesses.iter().map(|block| block.len()).sum::<usize>() >= LEAST_WITNESSES_PER_TRIANGLE * as_costly_as
}

/// An even sample of the witnesses, less `origin`, for a level of this many triangles.
pub(super) fn guides(witnesses: &[&Block], origin: Vec3, triangle_count: usize) -> Vec<Vec3A> {
    let count: usize = witnesses.iter().map(|block| block.len()).sum();
    let stride = (count / (GUIDES_PER_TRIANGLE * triangle_count).max(FEWEST_GUIDES)) | 1;
    witnesses::sample(witnesses, stride).into_iter().map(|witness| (witness - origin).into()).collect()
}

/// No point moves unless the whole then fits better. `scale` is about the level's distance from the source.
pub(super) fn settle(before: &Before, topology: &mut Topology, is_fixed: &[bool], guides: &[Vec3A], scale: f32) {
    let old: Vec<_> = (0..before.triangles.len()).map(|triangle| before.corners(triangle)).collect();
    let triangles: Vec<[u32; 3]> = topology.living().map(|triangle| topology.triangles[triangle]).collect();
    let (mut best_misfit, mut best_points) = (f32::INFINITY, topology.points.clone());
    let (mut near_guides, mut near_own) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        let new: Vec<_> = triangles.iter().map(|&points| topology.locate(points)).collect();
        let own: Vec<Vec3A> =
            new.iter().flat_map(|&corners| PLACES.map(|place| blend(corners, place.into()))).collect();
        if round % ROUNDS_PER_SEARCH == 0 || new.len() <= SMALL_LEVEL_TRIANGLES {
            near_guides = nearest_triangles(&new, guides);
            near_own = nearest_triangles(&old, &own);
        }
        let (mut pulls, mut misfit) = (vec![Vec4::ZERO; topology.points.len()], 0.0);
        let mut pull = |triangle: usize, weights: Vec3A, toward: Vec3A, share: f32| {
            let offset = toward - blend(new[triangle], weights);
            let squared = offset.length_squared() / (scale * scale);
            let weight = share * (LEAST_PULL + squared);
            misfit += weight * squared;
            for (point, own) in triangles[triangle].into_iter().zip(weights.to_array()) {
                pulls[point as usize] += offset.extend(1.0) * (weight * own);
            }
        };
        for (&guide, &triangle) in guides.iter().zip(&near_guides) {
            pull(triangle, nearest_weights(new[triangle], guide), guide, 1.0 / guides.len() as f32);
        }
        for (number, (&sample, &nearest)) in own.iter().zip(&near_own).enumerate() {
            let toward = blend(old[nearest], nearest_weights(old[nearest], sample));
            pull(number / PLACES.len(), PLACES[number % PLACES.len()].into(), toward, OWN_WEIGHT / own.len() as f32);
        }
        if misfit < best_misfit {
            best_misfit = misfit;
            best_points.clone_from(&topology.points);
        }
        for ((point, pull), &is_fixed) in topology.points.iter_mut().zip(pulls).zip(is_fixed) {
            if pull.w > 0.0 && !is_fixed {
                *point += Vec3A::from_vec4(pull) / pull.w * DAMPING;
            }
        }
    }
    topology.points = best_points;
}
