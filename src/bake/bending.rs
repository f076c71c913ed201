//! Measures how much further a simplified group lies from the one that it replaces once both are bent.

use glam::Vec3;
use rayon::prelude::*;

use super::skin::{Probe, Skin};
use super::surface::{Hit, Surface};
use crate::asset::cluster::{Cluster, Vertex};

/// The levels below add theirs, each about a third of the one above it.
const ALL_LEVELS: f32 = 1.5;

/// What to add to the distance at rest.
pub(super) fn allowance(skin: &Skin, replaced: &[&Cluster], simplified: &[&Cluster]) -> f32 {
    let vertices = replaced.iter().chain(simplified).flat_map(|cluster| &cluster.vertices);
    let probes = skin.probes(vertices.map(|vertex| vertex.anchor));
    if probes.is_empty() {
        return 0.0;
    }
    let at_rest = distance(replaced, simplified, 0.0);
    let furthest = probes.iter().fold(at_rest, |furthest, probe| {
        let [replaced, simplified] =
            [replaced, simplified].map(|clusters| bent(clusters, probe, &replaced[0].vertices[0]));
        distance(&Vec::from_iter(&replaced), &Vec::from_iter(&simplified), furthest)
    });
    ALL_LEVELS * (furthest - at_rest)
}

/// Around where one vertex goes, so that a pose may lie anywhere.
fn bent(clusters: &[&Cluster], probe: &Probe, origin: &Vertex) -> Vec<Cluster> {
    let origin = probe.place(origin.position, origin.anchor);
    let moved = |vertex: &Vertex| {
        let position = (probe.place(vertex.position, vertex.anchor) - origin).round().as_ivec3().into();
        Vertex { position, ..*vertex }
    };
    let of_cluster = |cluster: &&Cluster| Cluster {
        vertices: cluster.vertices.iter().map(moved).collect(),
        triangles: cluster.triangles.clone(),
        ..Cluster::default()
    };
    clusters.iter().map(of_cluster).collect()
}

/// Both ways, and at least `least`.
fn distance(replaced: &[&Cluster], simplified: &[&Cluster], least: f32) -> f32 {
    let old_points = replaced.iter().flat_map(|cluster| &cluster.vertices).map(Vertex::point);
    let triangles = simplified.iter().flat_map(|cluster| cluster.corner_points());
    let new_points =
        triangles.flat_map(|[a, b, c]| [a, a.midpoint(b), b.midpoint(c), c.midpoint(a), (a + b + c) / 3.0]);
    furthest(new_points, replaced, furthest(old_points, simplified, least))
}

fn furthest(points: impl Iterator<Item = Vec3>, clusters: &[&Cluster], least: f32) -> f32 {
    let (surface, mut hit) = (Surface::gather(clusters.par_iter().copied().with_min_len(64)), Hit::default());
    points.fold(least, |furthest, point| furthest.max(surface.distance(point, furthest, &mut hit)))
}
