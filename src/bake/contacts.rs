//! Finds the open edges that two placements of a model's meshes share.

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::nearby::NearbyPoints;
use super::weld;
use crate::mesh::{Mesh, Model, Placement};
use crate::sets::Sets;

/// Triangles that leave their edge in directions closer than this cosine lie one over the other, as a decal and its wall do.
pub(super) const LAYERED_COSINE: f64 = 0.95;

/// Vertices meet if they are this close, as a share of their meshes' coordinates: a few roundings of an f32.
const TOLERANCE: f64 = 1e-6;
/// And no further apart than this share of their edges.
const MOST_SHIFT: f64 = 1.0 / 32.0;
/// A mesh whose copies have more open edges than this is foliage or the like, and is not searched.
const MOST_REPEATED_EDGES: usize = 1 << 20;

/// A vertex on a shared edge.
pub(super) struct Contact {
    pub vertex: u32,
    /// Where all who share it agree that it is, in the model's space.
    pub point: DVec3,
    /// Whether a mesh that is baked apart has it too.
    pub is_pinned: bool,
}

pub(super) struct Contacts {
    pub of_mesh: Vec<Vec<Contact>>,
    /// Meshes that are linked by contacts, among those that can join.
    pub linked: Sets,
}

pub(super) fn find(model: &Model, placements: &[Placement], can_join: impl Fn(usize) -> bool) -> Contacts {
    let mut copies = vec![0; model.meshes.len()];
    placements.iter().for_each(|placement| copies[placement.mesh] += 1);
    let rims = model.meshes.par_iter().zip(copies).map(|(mesh, copies)| {
        let rim = if placements.len() > 1 { Rim::of(mesh) } else { Rim::default() };
        if copies > 1 && copies * rim.edges.len() > MOST_REPEATED_EDGES { Rim::default() } else { rim }
    });
    let rims: Vec<Rim> = rims.collect();
    let tolerance = |placement: &Placement| TOLERANCE * rims[placement.mesh].reach * stretch(&placement.transform);
    let mut points = NearbyPoints::new(placements.iter().map(tolerance).fold(f64::MIN_POSITIVE, f64::max));

    // Each edge's points, its placement, and its vertices there.
    let mut edges: Vec<([u32; 2], usize, [u32; 2])> = Vec::new();
    for (index, placement) in placements.iter().enumerate() {
        let mesh = &model.meshes[placement.mesh];
        for &vertices in &rims[placement.mesh].edges {
            let [a, b] =
                vertices.map(|vertex| placement.transform.transform_point3(mesh.origin + mesh.position(vertex)));
            let [a, b] = [a, b].map(|point| points.number(point, tolerance(placement), MOST_SHIFT * a.distance(b)));
            edges.push(if a < b { ([a, b], index, vertices) } else { ([b, a], index, [vertices[1], vertices[0]]) });
        }
    }
    edges.par_sort_unstable();
    let mut shared = vec![FxHashMap::default(); model.meshes.len()];
    let (mut linked, mut pinned) = (Sets::new(model.meshes.len()), FxHashSet::default());
    for same in edges.chunk_by(|a, b| a.0 == b.0).filter(|same| same[0].1 != same[same.len() - 1].1) {
        let meshes = || same.iter().map(|&(_, index, _)| placements[index].mesh);
        for (&(numbers, _, vertices), mesh) in same.iter().zip(meshes()) {
            shared[mesh].extend(vertices.into_iter().zip(numbers));
        }
        if meshes().all(&can_join) {
            meshes().for_each(|mesh| linked.join(mesh, placements[same[0].1].mesh));
        } else {
            pinned.extend(same[0].0);
        }
    }
    let of_mesh = rims.iter().zip(shared).map(|(rim, shared)| {
        let of_vertex = |&(vertex, welded): &(u32, u32)| {
            let number = *shared.get(&welded)?;
            Some(Contact { vertex, point: points.point(number), is_pinned: pinned.contains(&number) })
        };
        rim.vertices.iter().filter_map(of_vertex).collect()
    });
    Contacts { of_mesh: of_mesh.collect(), linked }
}

fn stretch(transform: &DAffine3) -> f64 {
    (0..3).map(|axis| transform.matrix3.col(axis).length()).fold(0.0, f64::max)
}

/// The edges where a mesh ends: those that one triangle has, or only such as lie one over the other, like a face and its back.
#[derive(Default)]
struct Rim {
    /// Between the first vertices at each position.
    edges: Vec<[u32; 2]>,
    /// All vertices at those positions, each with the first.
    vertices: Vec<(u32, u32)>,
    /// The largest coordinate among them.
    reach: f64,
}

impl Rim {
    fn of(mesh: &Mesh) -> Self {
        // Adding zero makes -0 and 0 the same.
        let welded = weld::first_equal(
            mesh.positions.iter().map(|position| position.map(|value| (value + 0.0).to_bits() as i32)),
        );
        let triangles = mesh.triangles.iter().map(|corners| corners.map(|corner| welded[corner as usize]));
        let proper = triangles.filter(|[a, b, c]| a != b && b != c && c != a);
        let sides = proper.flat_map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
        let mut sides: Vec<[u32; 3]> = sides.map(|[from, to, behind]| [from.min(to), from.max(to), behind]).collect();
        sides.par_sort_unstable();
        let inward = |side: &[u32; 3]| {
            let [from, to, behind] = side.map(|vertex| mesh.position(vertex));
            (behind - from).reject_from(to - from).normalize_or_zero()
        };
        let is_open =
            |same: &&[[u32; 3]]| same[1..].iter().all(|side| inward(side).dot(inward(&same[0])) > LAYERED_COSINE);
        let edges: Vec<[u32; 2]> =
            sides.par_chunk_by(|a, b| a[..2] == b[..2]).filter(is_open).map(|same| [same[0][0], same[0][1]]).collect();
        let ends: FxHashSet<u32> = edges.as_flattened().iter().copied().collect();
        let reach =
            ends.iter().map(|&end| Vec3::from(mesh.positions[end as usize]).abs().max_element()).fold(0.0, f32::max);
        Self {
            edges,
            vertices: (0..).zip(welded).filter(|(_, first)| ends.contains(first)).collect(),
            reach: reach.into(),
        }
    }
}
