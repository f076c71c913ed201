//! Builds a mesh's LOD graph: group, simplify, split, and again.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::partition::{Neighbours, Positions, partition};
use super::patch::Patch;
use super::reduce::{Job, Reduction};
use super::surface::Surface;
use super::witnesses::{self, Witnesses};
use crate::asset::cluster::{Cluster, GridBox};
use crate::asset::{Group, LOD_MARGIN, Sphere, codec, packed_bytes};
use crate::error::Result;
use crate::mesh::Material;

/// In grid steps. Above zero, so that an allowed error of zero draws the source triangles.
const LEAST_ERROR: f32 = 0.5;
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
    packed_bytes: usize,
    /// Points of the source that it stands for.
    witnesses: Witnesses,
}

impl Pending {
    fn new(cluster: Cluster, witnesses: Witnesses) -> Self {
        Self { packed_bytes: packed_bytes(&cluster), cluster, witnesses }
    }
}

/// A LOD graph, or the finer levels of one.
#[derive(Default)]
pub(super) struct Graph {
    /// Each comes after those that its clusters were simplified from.
    pub groups: Vec<BakedGroup>,
    pending: Vec<Pending>,
}

/// What all levels of a graph are built with.
#[derive(Clone, Copy)]
pub(super) struct Builder<'a> {
    pub source: &'a Surface,
    pub materials: &'a [Material],
    /// Positions that must stay at every level.
    pub pinned: &'a Positions,
    /// Told of the triangles that each group removes.
    pub progress: &'a (dyn Fn(usize) -> Result<()> + Sync),
}

impl Graph {
    /// From clusters at full detail, and the witnesses of each.
    pub fn new(clusters: Vec<Cluster>, witnesses: Vec<Vec<Vec3>>) -> Self {
        let pending =
            clusters.into_par_iter().zip(witnesses).map(|(cluster, witnesses)| Pending::new(cluster, witnesses.into()));
        Self { groups: Vec::new(), pending: pending.collect() }
    }

    pub fn join(&mut self, mut other: Self) {
        let of_groups = other.groups.iter_mut().flat_map(|group| &mut group.clusters).map(|(finer, _)| finer);
        let finer_groups = of_groups.chain(other.pending.iter_mut().map(|pending| &mut pending.cluster.finer_group));
        finer_groups.flatten().for_each(|finer| *finer += self.groups.len() as u32);
        self.groups.extend(other.groups);
        self.pending.extend(other.pending);
    }

    /// The clusters at full detail, most of them decoded again.
    pub fn source_clusters(&self) -> impl ParallelIterator<Item = Cluster> {
        let codes = self.groups.par_iter().flat_map_iter(|group| &group.clusters).filter(|(finer, _)| finer.is_none());
        let waiting =
            self.pending.par_iter().map(|pending| &pending.cluster).filter(|cluster| cluster.finer_group.is_none());
        codes.filter_map(|(_, code)| Some(codec::decode(code)?.0)).chain(waiting.cloned())
    }

    /// Adds levels from `level` on, until nothing simplifies any further. What is left then becomes the roots.
    pub fn complete(&mut self, builder: Builder, mut level: u8) -> Result<()> {
        while !self.pending.is_empty() {
            self.add_level(builder, level, true)?;
            level += 1;
        }
        Ok(())
    }
}

/// What became of one group.
enum Outcome {
    Replaced(BakedGroup, Vec<Pending>),
    /// Its clusters get another chance with other neighbours.
    Stuck(Vec<Pending>),
}

impl Graph {
    pub fn add_level(&mut self, builder: Builder, level: u8, may_be_last: bool) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let clusters: Vec<&Cluster> = pending.iter().map(|pending| &pending.cluster).collect();
        let bytes: Vec<usize> = pending.iter().map(|pending| pending.packed_bytes).collect();
        let neighbours = partition(&clusters, &bytes);
        let mut pending: Vec<Option<Pending>> = pending.into_iter().map(Some).collect();
        let with_members = |Neighbours { members, border }| {
            (members.into_iter().filter_map(|member| pending[member].take()).collect(), border)
        };
        let groups: Vec<(Vec<Pending>, Vec<[i32; 3]>)> = neighbours.into_iter().map(with_members).collect();
        let outcomes: Vec<Outcome> = groups
            .into_par_iter()
            .with_max_len(1)
            .map(|(members, border)| self.replace(builder, members, &border, level))
            .collect::<Result<_>>()?;

        let is_last = may_be_last && outcomes.iter().all(|outcome| matches!(outcome, Outcome::Stuck(_)));
        for outcome in outcomes {
            match outcome {
                Outcome::Stuck(members) if is_last => {
                    self.groups.push(self.finish(&members, &[], f32::INFINITY, level))
                }
                Outcome::Stuck(members) => self.pending.extend(members),
                Outcome::Replaced(group, mut coarser) => {
                    coarser.iter_mut().for_each(|pending| pending.cluster.finer_group = Some(self.groups.len() as u32));
                    self.groups.push(group);
                    self.pending.extend(coarser);
                }
            }
        }
        Ok(())
    }

    fn finer_groups(&self, members: &[Pending]) -> impl Iterator<Item = &Group> {
        members.iter().filter_map(|member| Some(&self.groups[member.cluster.finer_group? as usize].group))
    }

    fn replace(&self, builder: Builder, members: Vec<Pending>, border: &[[i32; 3]], level: u8) -> Result<Outcome> {
        let patch = Patch::from_clusters(members.iter().map(|member| &member.cluster));
        let pinned =
            patch.vertices.iter().map(|vertex| vertex.position).filter(|position| builder.pinned.contains(position));
        let job = Job {
            witnesses: members.iter().flat_map(|member| member.witnesses.blocks()).collect(),
            locked: border.iter().copied().chain(pinned).collect(),
            patch,
            least_error: self.finer_groups(&members).map(|finer| finer.error * LOD_MARGIN).fold(LEAST_ERROR, f32::max),
            source: builder.source,
            materials: builder.materials,
        };
        let Some(Reduction { clusters, measurement }) = (level < MOST_LEVELS).then(|| job.reduce()).flatten() else {
            return Ok(Outcome::Stuck(members));
        };
        (builder.progress)(
            job.patch.triangles.len() - clusters.iter().map(|cluster| cluster.triangles.len()).sum::<usize>(),
        )?;

        let group = self.finish(&members, &clusters, measurement.error, level);
        let witnesses =
            witnesses::hand_on(members.into_iter().map(|member| member.witnesses), measurement, clusters.len());
        let coarser =
            clusters.into_iter().zip(witnesses).map(|(cluster, witnesses)| Pending::new(cluster, witnesses)).collect();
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
            packed_bytes: members.iter().map(|member| member.packed_bytes).sum(),
        }
    }
}

fn sphere_of(cluster: &Cluster) -> Sphere {
    let center = cluster.bounds().center();
    let distances =
        cluster.vertices.iter().map(|vertex| IVec3::from(vertex.position).as_vec3().distance_squared(center));
    Sphere { center, radius: distances.fold(0.0, f32::max).sqrt() }
}
