//! Splits a patch into clusters.

use rustc_hash::FxHashMap;

use super::patch::{Patch, adapter};
use crate::asset::cluster::{Cluster, MAX_TRIANGLES, MAX_VERTICES};
use crate::mesh::Material;

/// A cluster may end here rather than take in triangles from far away.
const MIN_TRIANGLES: usize = 48;
/// How far away, in cluster radii.
const SPLIT_FACTOR: f32 = 2.0;

pub(super) fn into_clusters(patch: &Patch, materials: &[Material]) -> Vec<Cluster> {
    let two_sided =
        |corners: &[u32; 3]| materials[usize::from(patch.vertices[corners[0] as usize].material)].double_sided;
    let (two_sided, one_sided): (Vec<[u32; 3]>, Vec<[u32; 3]>) = patch.triangles.iter().copied().partition(two_sided);
    let mut clusters = Vec::new();
    for triangles in [one_sided, two_sided] {
        if triangles.len() <= MAX_TRIANGLES {
            append_cluster(patch, &triangles, &mut clusters);
        } else {
            neighbourhoods(patch, &triangles).iter().for_each(|part| append_cluster(patch, part, &mut clusters));
        }
    }
    clusters
}

/// Compact sets of at most [`MAX_TRIANGLES`]. They grow over positions, since seams would stop them.
fn neighbourhoods(patch: &Patch, triangles: &[[u32; 3]]) -> Vec<Vec<[u32; 3]>> {
    let (positions, welded) = patch.welded();
    let points: Vec<[f32; 3]> = positions.iter().map(|position| position.map(|value| value as f32)).collect();
    let indices: Vec<u32> = triangles.as_flattened().iter().map(|&corner| welded[corner as usize]).collect();
    let meshlets = meshopt::build_meshlets_flex(
        &indices,
        &adapter(&points),
        MAX_VERTICES - 1,
        MIN_TRIANGLES,
        MAX_TRIANGLES,
        0.0,
        SPLIT_FACTOR,
    );

    // Meshlets give positions, in any rotation. Triangles with the same ones form a linked list.
    let key = |[a, b, c]: [u32; 3]| [a, b, c].min([b, c, a]).min([c, a, b]);
    let mut latest = FxHashMap::with_capacity_and_hasher(triangles.len(), Default::default());
    let earlier: Vec<Option<usize>> = indices
        .as_chunks()
        .0
        .iter()
        .enumerate()
        .map(|(number, &corners)| latest.insert(key(corners), number))
        .collect();
    let mut original = |corners: [u32; 3]| {
        let head = latest.get_mut(&key(corners))?;
        let number = *head;
        *head = earlier[number].unwrap_or(number);
        Some(triangles[number])
    };
    let mut parts = Vec::with_capacity(meshlets.len());
    for meshlet in meshlets.iter() {
        let corners =
            meshlet.triangles.as_chunks().0.iter().map(|c| c.map(|corner| meshlet.vertices[usize::from(corner)]));
        parts.push(corners.filter_map(&mut original).collect());
    }
    parts
}

/// Appends one cluster, or two where seams make too many vertices.
fn append_cluster(patch: &Patch, triangles: &[[u32; 3]], clusters: &mut Vec<Cluster>) {
    let mut used = triangles.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    if used.len() > MAX_VERTICES {
        triangles.chunks(triangles.len().div_ceil(2)).for_each(|half| append_cluster(patch, half, clusters));
    } else if !triangles.is_empty() {
        clusters.push(Cluster {
            vertices: used.iter().map(|&vertex| patch.vertices[vertex as usize]).collect(),
            triangles: triangles
                .iter()
                .map(|corners| corners.map(|c| used.partition_point(|&v| v < c) as u8))
                .collect(),
            finer_group: None,
        });
    }
}
