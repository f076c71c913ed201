//! Builds a mesh's LOD graph: group, simplify, split, and again.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::partition::{Neighbours, partition};
use super::patch::Patch;
use super::reduce::{Job, Reduction};
use super::surface::Surface;
use super::weld;
use crate::asset::cluster::{Cluster, GridBox};
use crate::asset::{Group, LOD_MARGIN, Sphere, codec, packed_bytes};
use crate::error::Result;
use crate::mesh::Material;

/// In grid steps. Above zero, so that an allowed error of zero draws the source triangles.
const LEAST_ERROR: f32 = 0.5;
/// An edge that would cross the whole mesh in fewer steps is long.
const WITNESSES_ACROSS: f32 = 64.0;
const MOST_WITNESSES_PER_EDGE: f32 = 8.0;
const MOST_LEVELS: u8 = 100;

/// A finished group, waiting for its page.
pub(super) struct BakedGroup {
    pub group: Group,
    /// Each cluster's finer group, counted within the mesh, and its code.
    pub clusters: Vec<(Option<u32>, Vec<u8>)>,
    pub packed_bytes: usize,
}

/// A cluster that is in no group yet.
struct Pending {
    cluster: Cluster,
    /// Points of the source that it stands for.
    witnesses: Vec<Vec3>,
}

struct Builder<'a> {
    source: Surface,
    materials: &'a [Material],
    groups: Vec<BakedGroup>,
    /// Told of the triangles that each group removes.
    progress: &'a (dyn Fn(usize) -> Result<()> + Sync),
}

/// The groups, finest first.
pub(super) fn build(
    clusters: Vec<Cluster>,
    materials: &[Material],
    progress: &(dyn Fn(usize) -> Result<()> + Sync),
) -> Result<Vec<BakedGroup>> {
    if clusters.is_empty() {
        return Ok(Vec::new());
    }
    let mut builder = Builder { source: Surface::new(&clusters), materials, groups: Vec::new(), progress };
    let mut pending = with_witnesses(clusters);
    for level in 0.. {
        if pending.is_empty() {
            break;
        }
        pending = builder.add_level(pending, level)?;
    }
    Ok(builder.groups)
}

/// Makes each source position a witness, held by the first cluster that has it. Long edges get some too.
fn with_witnesses(clusters: Vec<Cluster>) -> Vec<Pending> {
    let first = weld::first_equal(clusters.iter().flat_map(|cluster| &cluster.vertices).map(|vertex| vertex.position));
    let mut is_first = first.into_iter().zip(0..).map(|(first, own)| first == own);
    let extent = clusters.iter().map(Cluster::bounds).fold(GridBox::EMPTY, GridBox::union).size().max_element();
    let pending = clusters.into_iter().map(|cluster| {
        let own = cluster.vertices.iter().filter(|_| is_first.next() == Some(true));
        let mut witnesses: Vec<Vec3> = own.map(|vertex| vertex.point()).collect();
        witnesses.extend(along_edges(&cluster, extent / WITNESSES_ACROSS));
        Pending { witnesses, cluster }
    });
    pending.collect()
}

/// Points about `spacing` apart within the edges that are longer.
fn along_edges(cluster: &Cluster, spacing: f32) -> impl Iterator<Item = Vec3> {
    let triangles =
        cluster.corner_points().take(if cluster.bounds().size().length() > spacing { usize::MAX } else { 0 });
    let edges =
        triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).filter(|(from, to)| from.to_array() < to.to_array());
    edges.flat_map(move |(from, to)| {
        let count = (from.distance(to) / spacing).ceil().min(MOST_WITNESSES_PER_EDGE);
        (1..count as u32).map(move |number| from.lerp(to, number as f32 / count))
    })
}

/// What became of one group.
enum Outcome {
    Replaced(BakedGroup, Vec<Pending>),
    /// Its clusters get another chance with other neighbours.
    Stuck(Vec<Pending>),
}

impl Builder<'_> {
    /// Gives the clusters of the next level.
    fn add_level(&mut self, pending: Vec<Pending>, level: u8) -> Result<Vec<Pending>> {
        let clusters: Vec<&Cluster> = pending.iter().map(|pending| &pending.cluster).collect();
        let bytes: Vec<usize> = clusters.par_iter().map(|cluster| packed_bytes(cluster)).collect();
        let neighbours = partition(&clusters, &bytes);
        let mut pending: Vec<Option<Pending>> = pending.into_iter().map(Some).collect();
        let with_members = |Neighbours { members, border }| {
            (members.into_iter().filter_map(|member| pending[member].take()).collect(), border)
        };
        let groups: Vec<(Vec<Pending>, Vec<[i32; 3]>)> = neighbours.into_iter().map(with_members).collect();
        let outcomes: Vec<Outcome> = groups
            .into_par_iter()
            .with_max_len(1)
            .map(|(members, border)| self.replace(members, &border, level))
            .collect::<Result<_>>()?;

        let is_last = outcomes.iter().all(|outcome| matches!(outcome, Outcome::Stuck(_)));
        let mut next = Vec::new();
        for outcome in outcomes {
            match outcome {
                Outcome::Stuck(members) if is_last => {
                    self.groups.push(self.finish(&members, &[], f32::INFINITY, level))
                }
                Outcome::Stuck(members) => next.extend(members),
                Outcome::Replaced(group, mut coarser) => {
                    coarser.iter_mut().for_each(|pending| pending.cluster.finer_group = Some(self.groups.len() as u32));
                    self.groups.push(group);
                    next.extend(coarser);
                }
            }
        }
        Ok(next)
    }

    fn finer_groups(&self, members: &[Pending]) -> impl Iterator<Item = &Group> {
        members.iter().filter_map(|member| Some(&self.groups[member.cluster.finer_group? as usize].group))
    }

    fn replace(&self, members: Vec<Pending>, border: &[[i32; 3]], level: u8) -> Result<Outcome> {
        let job = Job {
            patch: Patch::from_clusters(members.iter().map(|member| &member.cluster)),
            witnesses: members.iter().map(|member| member.witnesses.as_slice()).collect(),
            locked: border.iter().copied().collect(),
            least_error: self.finer_groups(&members).map(|finer| finer.error * LOD_MARGIN).fold(LEAST_ERROR, f32::max),
            source: &self.source,
            materials: self.materials,
        };
        let Some(Reduction { clusters, measurement }) = (level < MOST_LEVELS).then(|| job.reduce()).flatten() else {
            return Ok(Outcome::Stuck(members));
        };
        (self.progress)(
            job.patch.triangles.len() - clusters.iter().map(|cluster| cluster.triangles.len()).sum::<usize>(),
        )?;

        let group = self.finish(&members, &clusters, measurement.error, level);
        let mut coarser: Vec<Pending> =
            clusters.into_iter().map(|cluster| Pending { cluster, witnesses: Vec::new() }).collect();
        let witnesses = job.witnesses.iter().copied().flatten().copied().zip(measurement.holders);
        for (witness, holder) in witnesses.chain(measurement.new_witnesses) {
            coarser[usize::from(holder)].witnesses.push(witness);
        }
        coarser.iter_mut().for_each(|pending| pending.witnesses.shrink_to_fit());
        Ok(Outcome::Replaced(group, coarser))
    }

    fn finish(&self, members: &[Pending], simplified: &[Cluster], error: f32, level: u8) -> BakedGroup {
        let clusters = || members.iter().map(|member| &member.cluster);
        // A cluster with a finer group lies within that group's sphere already.
        let unbounded = clusters().filter(|cluster| cluster.finer_group.is_none()).chain(simplified);
        let spheres: Vec<Sphere> =
            unbounded.map(sphere_of).chain(self.finer_groups(members).map(|finer| finer.sphere)).collect();
        BakedGroup {
            group: Group {
                page: 0,
                cluster_count: members.len() as u8,
                triangle_count: clusters().map(|cluster| cluster.triangles.len() as u16).sum(),
                level,
                bounds: clusters().map(Cluster::bounds).fold(GridBox::EMPTY, GridBox::union),
                sphere: Sphere::around(&spheres),
                error,
            },
            clusters: clusters().map(|cluster| (cluster.finer_group, codec::encode(cluster))).collect(),
            packed_bytes: clusters().map(packed_bytes).sum(),
        }
    }
}

fn sphere_of(cluster: &Cluster) -> Sphere {
    let center = cluster.bounds().center();
    let distances =
        cluster.vertices.iter().map(|vertex| IVec3::from(vertex.position).as_vec3().distance_squared(center));
    Sphere { center, radius: distances.fold(0.0, f32::max).sqrt() }
}
