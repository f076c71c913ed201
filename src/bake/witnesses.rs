//! The points of the source that every level is measured against.

use std::collections::VecDeque;

use glam::Vec3;

use super::patch::Draft;
use super::weld;
use crate::asset::cluster::Cluster;
use crate::scratch::Kept;

/// An edge is long if fewer such edges than this would cross the whole mesh.
const LONG_EDGES_ACROSS: f32 = 64.0;
const MOST_STEPS_PER_EDGE: f32 = 8.0;

const BLOCK_POINTS: usize = 128;

/// The witnesses that one cluster holds. They are kept in blocks, most of which pass from level to level without a copy.
#[derive(Default)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Witnesses(pub Vec<Block>);

pub(super) type Block = Kept<Vec3>;

impl From<Vec<Vec3>> for Witnesses {
    fn from(points: Vec<Vec3>) -> Self {
        Self(vec![Kept::InMemory(points)])
    }
}

/// For each of a group's witnesses, the cluster that holds it from now on. They come in long runs.
#[derive(Default)]
pub(super) struct Holders {
    runs: VecDeque<(u8, usize)>,
}

impl Holders {
    pub fn push(&mut self, holder: u8) {
        match self.runs.back_mut() {
            Some((latest, count)) if *latest == holder => *count += 1,
            _ => self.runs.push_back((holder, 1)),
        }
    }

    /// Takes the next `count`, if they are all the same.
    fn take(&mut self, count: usize) -> Option<usize> {
        let (holder, left) = self.runs.front_mut().filter(|run| run.1 >= count)?;
        let holder = usize::from(*holder);
        *left -= count;
        if *left == 0 {
            self.runs.pop_front();
        }
        Some(holder)
    }
}

/// Every `stride`th point, without reading the blocks that have none of those.
pub(super) fn sample(blocks: &[&Block], stride: usize) -> Vec<Vec3> {
    let (mut points, mut skipped) = (Vec::new(), 0);
    for block in blocks {
        if skipped < block.len() {
            points.extend(block.get()[skipped..].iter().step_by(stride));
            skipped += (block.len() - skipped).next_multiple_of(stride);
        }
        skipped -= block.len();
    }
    points
}

/// Shares a group's witnesses out among the `count` clusters that replace it, and the `added` ones too.
pub(super) fn hand_on(
    old: impl Iterator<Item = Witnesses>,
    mut holders: Holders,
    added: Vec<(Vec3, u8)>,
    count: usize,
) -> Vec<Witnesses> {
    let mut new: Vec<(Vec<Block>, Vec<Vec3>)> = (0..count).map(|_| Default::default()).collect();
    for block in old.flat_map(|witnesses| witnesses.0).filter(|block| block.len() > 0) {
        match holders.take(block.len()) {
            Some(holder) => new[holder].0.push(block),
            None => block.get().iter().for_each(|&point| new[holders.take(1).unwrap_or_default()].1.push(point)),
        }
    }
    added.into_iter().for_each(|(point, holder)| new[usize::from(holder)].1.push(point));
    let with_loose = |(mut blocks, loose): (Vec<Block>, Vec<Vec3>)| {
        blocks.extend(loose.chunks(BLOCK_POINTS).map(|points| Kept::InMemory(points.to_vec())));
        Witnesses(blocks)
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
