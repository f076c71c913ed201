//! The lines along which a plane cuts the triangles at full detail.

use glam::{DVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::scene::batch::{Batch, BatchKey};
use crate::scene::core::id::NodeId;
use crate::scene::store::Scene;
use crate::section::Section;
use crate::spatial::Bounds;
use crate::task::Progress;

/// One line of a [profile](Scene::profile).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProfileLine {
    /// The node whose surface it lies on.
    pub node: NodeId,
    /// Which of the [parts](Scene::parts) of that node's mesh has the instance. None on terrain and plants.
    pub part: Option<usize>,
    /// In the world.
    pub points: Vec<DVec3>,
    /// Whether it goes on from its last point to its first.
    pub is_closed: bool,
}

impl Scene {
    /// Where a plane cuts all that is drawn, at full detail, as far as the sections `within` keep it.
    pub fn profile(&self, plane: Section, within: &[Section], progress: &Progress) -> Result<Vec<ProfileLine>> {
        let (nodes, mut lines): (Vec<NodeId>, _) = (self.nodes().collect(), Vec::new());
        for (done, &node) in nodes.iter().enumerate() {
            for batch in self.batches(node).filter(|batch| batch.is_drawn) {
                for number in (0..batch.instance_count()).filter(|&number| !batch.look(number).is_hidden) {
                    progress
                        .report((done as f32 + number as f32 / batch.instance_count() as f32) / nodes.len() as f32)?;
                    let part = (batch.key == BatchKey::Mesh).then(|| batch.placed(number).node);
                    let cuts = cuts(&batch, number, plane)?.into_iter().filter_map(|cut| clipped(cut, within));
                    lines.extend(chained(cuts.collect()).into_iter().map(|mut points| {
                        let is_closed = points.len() > 3 && points.first() == points.last();
                        points.truncate(points.len() - usize::from(is_closed));
                        ProfileLine { node, part, points, is_closed }
                    }));
                }
            }
        }
        Ok(lines)
    }
}

/// One for each triangle of an instance that the plane cuts. Neighbours agree on their common end to the last bit.
fn cuts(batch: &Batch, number: usize, plane: Section) -> Result<Vec<[DVec3; 2]>> {
    let (placed, triangles) = (batch.as_posed(number), batch.geometry.triangles());
    let world_from_own = placed.world_from_own;
    let (normal, offset) =
        (world_from_own.matrix3.transpose() * plane.normal(), plane.beyond(world_from_own.translation));
    let beyond = |corner: Vec3| normal.dot(corner.as_dvec3()) + offset;
    let is_crossed = |bounds: &Bounds| {
        (normal.dot(bounds.center()) + offset).abs() <= normal.abs().dot(bounds.size()) / 2.0 + normal.length()
    };
    let crossing = |kept: Vec3, cut_away: Vec3| {
        let share = beyond(kept) / (beyond(kept) - beyond(cut_away));
        world_from_own.transform_point3(kept.as_dvec3() + (cut_away - kept).as_dvec3() * share)
    };
    let mut cuts = Vec::new();
    triangles.visit(
        &placed,
        |bounds| is_crossed(bounds).then_some(0.0),
        |&[a, b, c]| {
            let edges = [(a, b), (b, c), (c, a)];
            let leaving = edges.into_iter().find(|&(from, to)| beyond(from) <= 0.0 && beyond(to) > 0.0);
            let entering = edges.into_iter().find(|&(from, to)| beyond(from) > 0.0 && beyond(to) <= 0.0);
            if let Some((leaving, entering)) = leaving.zip(entering) {
                cuts.push([crossing(leaving.0, leaving.1), crossing(entering.1, entering.0)]);
            }
        },
    )?;
    Ok(cuts)
}

fn clipped([mut start, mut end]: [DVec3; 2], within: &[Section]) -> Option<[DVec3; 2]> {
    for section in within {
        let [at_start, at_end] = [start, end].map(|point| section.beyond(point));
        let crossing = || start + (end - start) * (at_start / (at_start - at_end));
        match (at_start > 0.0, at_end > 0.0) {
            (true, true) => return None,
            (true, false) => start = crossing(),
            (false, true) => end = crossing(),
            (false, false) => {}
        }
    }
    (start != end).then_some([start, end])
}

/// Joins cuts end to start. A ring has its first point again at its end.
fn chained(cuts: Vec<[DVec3; 2]>) -> Vec<Vec<DVec3>> {
    let key = |point: DVec3| (point + 0.0).to_array().map(f64::to_bits);
    let ends: FxHashSet<_> = cuts.iter().map(|&[_, end]| key(end)).collect();
    let mut onward: FxHashMap<_, Vec<DVec3>> = FxHashMap::default();
    cuts.iter().for_each(|&[start, end]| onward.entry(key(start)).or_default().push(end));
    // Open lines first, so that none is entered in its middle.
    let starts = || cuts.iter().map(|&[start, _]| start);
    let lines = starts().filter(|&start| !ends.contains(&key(start))).chain(starts()).map(|start| {
        std::iter::successors(Some(start), |&point| onward.get_mut(&key(point))?.pop()).collect::<Vec<_>>()
    });
    lines.filter(|line| line.len() > 1).collect()
}
