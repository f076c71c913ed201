//! Groups neighbouring clusters, and finds the borders between the groups.

use rustc_hash::FxHashSet;

use super::patch::{Draft, adapter};
use super::weld;
use crate::asset::cluster::Cluster;
use crate::asset::{MAX_GROUP_CLUSTERS, MAX_PAGE_CLUSTERS, PAGE_BYTES, packed_bytes};

/// Larger groups have less locked border, but switch detail in larger pieces.
const GROUP_CLUSTERS: usize = 12;

pub(super) type Positions = FxHashSet<[i32; 3]>;

pub(super) struct Neighbours {
    /// Indices of clusters.
    pub members: Vec<usize>,
    /// Positions that another group has too.
    pub border: Vec<[i32; 3]>,
}

/// The room that clusters take in a page.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Weight {
    pub bytes: usize,
    pub clusters: usize,
}

impl Weight {
    pub fn of(draft: &Draft) -> Self {
        let stored = draft.by_member();
        Self { bytes: stored.iter().map(|(_, cluster)| packed_bytes(cluster)).sum(), clusters: stored.len() }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { bytes: self.bytes + other.bytes, clusters: self.clusters + other.clusters }
    }

    pub fn fits_in_page(self) -> bool {
        self.bytes <= PAGE_BYTES && self.clusters <= MAX_PAGE_CLUSTERS
    }
}

/// `weights` has one for each cluster: a group must fit in a page.
pub(super) fn partition(clusters: &[&Cluster], weights: &[Weight]) -> Vec<Neighbours> {
    let shared = SharedPositions::of(clusters);
    let mut labels = vec![0; clusters.len()];
    let mut count = 1;
    if clusters.len() > GROUP_CLUSTERS + GROUP_CLUSTERS / 3 {
        let counts: Vec<u32> = shared.of_cluster.iter().map(|own| own.len() as u32).collect();
        let points: Vec<[f32; 3]> =
            shared.positions.iter().map(|position| position.map(|value| value as f32)).collect();
        let indices = shared.of_cluster.concat();
        count = meshopt::partition_clusters_with_positions(
            &mut labels,
            &indices,
            &counts,
            &adapter(&points),
            GROUP_CLUSTERS,
        );
    }
    let mut labelled = vec![Vec::new(); count];
    labels.iter().enumerate().for_each(|(cluster, &label)| labelled[label as usize].push(cluster));
    let mut groups = Vec::new();
    labelled.iter_mut().for_each(|members| fit_in_pages(members, clusters, weights, &mut groups));

    const NOBODY: u32 = u32::MAX;
    const SEVERAL: u32 = u32::MAX - 1;
    let mut owners = vec![NOBODY; shared.positions.len()];
    for (members, group) in groups.iter().zip(0..) {
        for position in shared.of_members(members) {
            owners[position] = if [NOBODY, group].contains(&owners[position]) { group } else { SEVERAL };
        }
    }
    let with_border = |members: Vec<usize>| {
        let border = shared.of_members(&members).filter(|&position| owners[position] == SEVERAL);
        Neighbours { border: border.map(|position| shared.positions[position]).collect(), members }
    };
    groups.into_iter().map(with_border).collect()
}

fn fit_in_pages(members: &mut [usize], clusters: &[&Cluster], weights: &[Weight], groups: &mut Vec<Vec<usize>>) {
    let weight = members.iter().map(|&member| weights[member]).fold(Weight::default(), Weight::plus);
    if members.len() <= MAX_GROUP_CLUSTERS && weight.fits_in_page() {
        groups.extend((!members.is_empty()).then(|| members.to_vec()));
        return;
    }
    let (first, second) =
        super::spatial::halve(members, members.len() / 2, |&member| clusters[member].bounds().center());
    fit_in_pages(first, clusters, weights, groups);
    fit_in_pages(second, clusters, weights, groups);
}

/// The positions through which clusters touch. Those inside a cluster would only slow the partitioner.
struct SharedPositions {
    positions: Vec<[i32; 3]>,
    /// Indices into `positions`. A cluster's extremes count too, so that an island has a place and a size.
    of_cluster: Vec<Vec<u32>>,
}

impl SharedPositions {
    fn of(clusters: &[&Cluster]) -> Self {
        let first =
            weld::first_equal(clusters.iter().flat_map(|cluster| &cluster.vertices).map(|vertex| vertex.position));
        let spans = || {
            let counts = clusters.iter().map(|cluster| cluster.vertices.len());
            counts.scan(0, |end, count| Some(std::mem::replace(end, *end + count)..*end))
        };
        const PRIVATE: u32 = u32::MAX;
        const SHARED: u32 = u32::MAX - 1;
        let mut numbers = vec![PRIVATE; first.len()];
        for (span, cluster) in spans().zip(clusters) {
            let own = &first[span.clone()];
            let position = |&vertex: &usize| cluster.vertices[vertex].position;
            let extremes = (0..3).flat_map(|axis| {
                let along = move |vertex: &usize| position(vertex)[axis];
                [(0..own.len()).min_by_key(along), (0..own.len()).max_by_key(along)]
            });
            let seen_before = own.iter().copied().filter(|&earliest| (earliest as usize) < span.start);
            seen_before
                .chain(extremes.flatten().map(|vertex| own[vertex]))
                .for_each(|earliest| numbers[earliest as usize] = SHARED);
        }

        let mut shared = Self { positions: Vec::new(), of_cluster: Vec::with_capacity(clusters.len()) };
        for (span, cluster) in spans().zip(clusters) {
            let mut own = Vec::new();
            for (&earliest, vertex) in first[span].iter().zip(&cluster.vertices) {
                let number = &mut numbers[earliest as usize];
                if *number == SHARED {
                    *number = shared.positions.len() as u32;
                    shared.positions.push(vertex.position);
                }
                own.extend((*number != PRIVATE).then_some(*number));
            }
            shared.of_cluster.push(own);
        }
        shared
    }

    fn of_members(&self, members: &[usize]) -> impl Iterator<Item = usize> {
        members.iter().flat_map(|&member| &self.of_cluster[member]).map(|&position| position as usize)
    }
}
