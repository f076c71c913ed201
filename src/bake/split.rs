//! Splits a patch into clusters.

use super::patch::{Draft, Patch, adapter};
use super::skin::Skin;
use crate::asset::cluster::{Cluster, MAX_TRIANGLES, MAX_VERTICES};
use crate::mesh::Material;

/// A cluster may end here rather than take in triangles from far away.
const MIN_TRIANGLES: usize = 48;
/// How far away, in cluster radii.
const SPLIT_FACTOR: f32 = 2.0;
/// The triangles at one position that meshoptimizer may see as neighbours. Its time grows with the square of that.
const MOST_NEIGHBOURS: u32 = 256;

pub(super) fn into_clusters(patch: &Patch, materials: &[Material], skin: Option<&Skin>) -> Vec<Draft> {
    let kind = |&triangle: &usize| {
        let material = &materials[usize::from(patch.vertices[patch.triangles[triangle][0] as usize].material)];
        (material.opacity(), material.double_sided)
    };
    let mut triangles: Vec<usize> = (0..patch.triangles.len()).collect();
    triangles.sort_by_key(kind);
    let (mut drafts, mut numbers) = (Vec::new(), vec![None; patch.vertices.len()]);
    for triangles in triangles.chunk_by(|a, b| kind(a) == kind(b)) {
        if triangles.len() <= MAX_TRIANGLES {
            append_cluster(patch, triangles, &mut numbers, &mut drafts);
        } else {
            neighbourhoods(patch, triangles)
                .iter()
                .for_each(|part| append_cluster(patch, part, &mut numbers, &mut drafts));
        }
    }
    if let Some(skin) = skin {
        drafts.iter_mut().for_each(|draft| skin.bind(&mut draft.cluster));
    }
    drafts
}

/// Compact sets of at most [`MAX_TRIANGLES`]. They grow over positions, since seams would stop them.
fn neighbourhoods(patch: &Patch, triangles: &[usize]) -> Vec<Vec<usize>> {
    let (positions, welded) = patch.welded();
    let mut points: Vec<[f32; 3]> = positions.iter().map(|position| position.map(|value| value as f32)).collect();
    // For each position: the point that stands for it now, and how often it has been used.
    let mut uses: Vec<(u32, u32)> = (0..points.len() as u32).map(|point| (point, 0)).collect();
    let point_of = |corner: u32| {
        let (point, count) = &mut uses[welded[corner as usize] as usize];
        *count += 1;
        if *count % MOST_NEIGHBOURS == 0 {
            points.push(points[*point as usize]);
            *point = points.len() as u32 - 1;
        }
        *point
    };
    let indices: Vec<u32> = triangles.iter().flat_map(|&triangle| patch.triangles[triangle]).map(point_of).collect();
    let meshlets = meshopt::build_meshlets_flex(
        &indices,
        &adapter(&points),
        MAX_VERTICES - 1,
        MIN_TRIANGLES,
        MAX_TRIANGLES,
        0.0,
        SPLIT_FACTOR,
    );

    // Meshlets give positions, in any rotation. The triangles whose lowest position is the same form a linked list.
    const END: u32 = u32::MAX;
    let key = |[a, b, c]: [u32; 3]| {
        if a < b && a < c {
            [a, b, c]
        } else if b < c {
            [b, c, a]
        } else {
            [c, a, b]
        }
    };
    let keys: Vec<[u32; 3]> = indices.as_chunks().0.iter().map(|&corners| key(corners)).collect();
    let mut heads = vec![END; points.len()];
    let mut links: Vec<u32> =
        keys.iter().zip(0..).map(|(key, number)| std::mem::replace(&mut heads[key[0] as usize], number)).collect();
    let mut take_original = |corners: [u32; 3]| {
        let (key, mut before) = (key(corners), None);
        let mut number = heads[key[0] as usize] as usize;
        while *keys.get(number)? != key {
            (before, number) = (Some(number), links[number] as usize);
        }
        let next = links[number];
        *before.map_or(&mut heads[key[0] as usize], |before| &mut links[before]) = next;
        Some(triangles[number])
    };
    let parts = meshlets.iter().map(|meshlet| {
        let corners =
            meshlet.triangles.as_chunks().0.iter().map(|c| c.map(|corner| meshlet.vertices[usize::from(corner)]));
        let mut part = Vec::with_capacity(corners.len());
        part.extend(corners.filter_map(&mut take_original));
        part
    });
    parts.collect()
}

/// Appends one cluster, or two where seams make too many vertices. `numbers` is scratch: one none for each vertex.
fn append_cluster(patch: &Patch, triangles: &[usize], numbers: &mut [Option<u16>], drafts: &mut Vec<Draft>) {
    let mut used = Vec::with_capacity(MAX_VERTICES);
    let mut number = |corner: u32| {
        *numbers[corner as usize].get_or_insert_with(|| {
            used.push(corner as usize);
            used.len() as u16 - 1
        }) as u8
    };
    let local = triangles.iter().map(|&triangle| patch.triangles[triangle]);
    let local = local.map(|[a, b, c]| [number(a), number(b), number(c)]).collect();
    used.iter().for_each(|&vertex| numbers[vertex] = None);
    if used.len() > MAX_VERTICES {
        triangles.chunks(triangles.len().div_ceil(2)).for_each(|half| append_cluster(patch, half, numbers, drafts));
    } else if !triangles.is_empty() {
        let vertices = used.iter().map(|&vertex| patch.vertices[vertex]).collect();
        let with_heritage = if patch.heritage.is_empty() { &[] } else { triangles };
        let heritage = with_heritage.iter().map(|&triangle| patch.heritage[triangle]).collect();
        drafts.push(Draft { cluster: Cluster { vertices, triangles: local, ..Cluster::default() }, heritage });
    }
}
