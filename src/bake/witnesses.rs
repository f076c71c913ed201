//! The points of the source that every level is measured against.

use glam::Vec3;

use super::measure::Measurement;
use super::patch::Draft;
use super::weld;
use crate::asset::cluster::Cluster;

/// An edge is long if fewer such edges than this would cross the whole mesh.
const LONG_EDGES_ACROSS: f32 = 64.0;
const MOST_STEPS_PER_EDGE: f32 = 8.0;

const BLOCK_POINTS: usize = 128;

/// The witnesses that one cluster holds. They are kept in blocks, most of which pass from level to level without a copy.
#[derive(Default)]
pub(super) struct Witnesses(Vec<Vec<Vec3>>);

impl From<Vec<Vec3>> for Witnesses {
    fn from(points: Vec<Vec3>) -> Self {
        Self(vec![points])
    }
}

impl Witnesses {
    pub fn blocks(&self) -> impl Iterator<Item = &[Vec3]> {
        self.0.iter().map(Vec::as_slice)
    }
}

/// Shares a group's witnesses out among the `count` clusters that replace it.
pub(super) fn hand_on(old: impl Iterator<Item = Witnesses>, measurement: Measurement, count: usize) -> Vec<Witnesses> {
    let mut new: Vec<(Witnesses, Vec<Vec3>)> = (0..count).map(|_| Default::default()).collect();
    let mut holders = measurement.holders.as_slice();
    for block in old.flat_map(|witnesses| witnesses.0) {
        match holders.split_off(..block.len()).unwrap_or_default() {
            [first, rest @ ..] if rest.iter().all(|holder| holder == first) => new[usize::from(*first)].0.0.push(block),
            mixed => mixed.iter().zip(block).for_each(|(&holder, point)| new[usize::from(holder)].1.push(point)),
        }
    }
    measurement.new_witnesses.into_iter().for_each(|(point, holder)| new[usize::from(holder)].1.push(point));
    let with_loose = |(Witnesses(blocks), loose): (_, Vec<Vec3>)| {
        Witnesses(blocks.into_iter().chain(loose.chunks(BLOCK_POINTS).map(<[Vec3]>::to_vec)).collect())
    };
    new.into_iter().map(with_loose).collect()
}

/// For each cluster: the positions that it is the first to have, and points within its long edges.
pub(super) fn of(drafts: &[Draft], extent: f32) -> Vec<Vec<Vec3>> {
    let clusters = || drafts.iter().map(|draft| &draft.cluster);
    let first = weld::first_equal(clusters().flat_map(|cluster| &cluster.vertices).map(|vertex| vertex.position));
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
    clusters().map(of_cluster).collect()
}
