//! The points of the source that every level is measured against.

use glam::Vec3;

use super::weld;
use crate::asset::cluster::Cluster;

/// An edge is long if fewer such edges than this would cross the whole mesh.
const LONG_EDGES_ACROSS: f32 = 64.0;
const MOST_STEPS_PER_EDGE: f32 = 8.0;

/// For each cluster: the positions that it is the first to have, and points within its long edges.
pub(super) fn of(clusters: &[Cluster], extent: f32) -> Vec<Vec<Vec3>> {
    let first = weld::first_equal(clusters.iter().flat_map(|cluster| &cluster.vertices).map(|vertex| vertex.position));
    let mut is_first = first.into_iter().zip(0..).map(|(first, own)| first == own);
    let spacing = extent / LONG_EDGES_ACROSS;
    let of_cluster = |cluster: &Cluster| {
        let own = cluster.vertices.iter().filter(|_| is_first.next() == Some(true));
        let mut witnesses: Vec<Vec3> = own.map(|vertex| vertex.point()).collect();
        if cluster.bounds().size().length() > spacing {
            let edges = cluster.corner_points().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
            // A neighbour takes each edge that runs the other way.
            for (from, to) in edges.filter(|(from, to)| from.to_array() < to.to_array()) {
                let steps = (from.distance(to) / spacing).ceil().min(MOST_STEPS_PER_EDGE);
                witnesses.extend((1..steps as u32).map(|step| from.lerp(to, step as f32 / steps)));
            }
        }
        witnesses
    };
    clusters.iter().map(of_cluster).collect()
}
