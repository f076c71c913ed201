//! Builds a mesh's LOD graph: group, simplify, split, and again.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::budget::Budget;
use super::enclosure::Enclosure;
use super::materials::Materials;
use super::partition::{Neighbours, Positions, Weight, partition};
use super::patch::{Draft, Patch};
use super::reduce::{Errors, Job, Reduction};
use super::skin::Skin;
use super::surface::Surface;
use super::sways::GroupSway;
use super::witnesses::{self, Witnesses};
use crate::asset::cluster::{Cluster, GridBox};
use crate::asset::{LOD_MARGIN, Sphere, codec};
use crate::error::Result;
use crate::scratch::{Kept, Scratch};

/// In grid steps. Above zero, so that an allowed error of zero draws the source triangles.
const LEAST_ERROR: f32 = 0.5;
const MOST_LEVELS: u8 = 100;

/// A finished group, waiting for its page.
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct BakedGroup {
    pub level: u8,
    pub sphere: Sphere,
    pub errors: Errors,
    pub weight: Weight,
    /// One for each mesh that has triangles in it. They are stored as groups that agree in all of the above, and so
    /// are drawn and replaced together.
    pub shares: Vec<Share>,
    /// If its mesh bends.
    pub sway: Option<Box<GroupSway>>,
}

/// One mesh's clusters in a group.
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Share {
    pub member: u32,
    pub bounds: GridBox,
    pub triangle_count: u16,
    /// Of its clusters at full detail.
    pub enclosure: Enclosure,
    /// Each cluster's finer group, counted within the graph, and its code.
    pub clusters: Vec<(Option<u32>, Kept<u8>)>,
}

impl BakedGroup {
    pub fn new<'a>(
        drafts: impl Iterator<Item = &'a Draft>,
        weight: Weight,
        level: u8,
        sphere: Sphere,
        errors: Errors,
        sway: Option<Box<GroupSway>>,
    ) -> Self {
        let mut shares = BTreeMap::new();
        for (member, cluster) in drafts.flat_map(Draft::by_member) {
            let empty = Share {
                member,
                bounds: GridBox::EMPTY,
                triangle_count: 0,
                enclosure: Enclosure::default(),
                clusters: Vec::new(),
            };
            let share = shares.entry(member).or_insert(empty);
            share.bounds = share.bounds.union(cluster.bounds());
            share.triangle_count += cluster.triangles.len() as u16;
            if cluster.finer_group.is_none() {
                share.enclosure = share.enclosure.plus(Enclosure::of(&cluster));
            }
            share.clusters.push((cluster.finer_group, Kept::InMemory(codec::encode(&cluster))));
        }
        // A large mesh has a great many groups, and all are held to the end.
        let mut shares: Vec<Share> = shares.into_values().collect();
        shares.iter_mut().for_each(|share| share.clusters.shrink_to_fit());
        shares.shrink_to_fit();
        Self { level, sphere, errors, weight, shares, sway }
    }

    pub fn bounds(&self) -> GridBox {
        self.shares.iter().map(|share| share.bounds).fold(GridBox::EMPTY, GridBox::union)
    }
}

/// A cluster that is in no group yet.
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
struct Pending {
    draft: Draft,
    weight: Weight,
    /// Points of the source that it stands for.
    witnesses: Witnesses,
}

impl Pending {
    fn new(draft: Draft, witnesses: Witnesses) -> Self {
        Self { weight: Weight::of(&draft), draft, witnesses }
    }
}

/// A LOD graph, or the finer levels of one.
#[derive(Default)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Graph {
    /// Each comes after those that its clusters were simplified from.
    pub groups: Vec<BakedGroup>,
    pending: Vec<Pending>,
}

/// Where a graph stops that is to go on with levels from elsewhere.
#[derive(Clone, Copy)]
pub(super) struct Ceiling {
    /// Every group stays within these two.
    pub sphere: Sphere,
    pub error: f32,
    /// It is not simplified much below this many.
    pub triangles: usize,
}

/// What all levels of a graph are built with.
#[derive(Clone, Copy)]
pub(super) struct Builder<'a> {
    pub source: &'a Surface<'a>,
    pub materials: &'a Materials,
    pub skin: Option<&'a Skin<'a>>,
    pub budget: Budget,
    pub ceiling: Option<Ceiling>,
    /// Positions that must stay at every level.
    pub pinned: &'a Positions,
    /// Where the codes and the witnesses go after each level, if they do not stay in memory.
    pub scratch: Option<&'a Arc<Scratch>>,
    /// Told of the triangles that each group removes.
    pub progress: &'a (dyn Fn(usize) -> Result<()> + Sync),
}

impl Graph {
    /// From clusters at full detail, and the witnesses of each.
    pub fn new(drafts: Vec<Draft>, witnesses: Vec<Vec<Vec3>>) -> Self {
        let pending =
            drafts.into_par_iter().zip(witnesses).map(|(draft, witnesses)| Pending::new(draft, witnesses.into()));
        Self { groups: Vec::new(), pending: pending.collect() }
    }

    /// The whole graph of clusters that are not to be simplified.
    pub fn of_roots(drafts: Vec<Draft>, skin: Option<&Skin>) -> Self {
        let witnesses = vec![Vec::new(); drafts.len()];
        let mut graph = Self::new(drafts, witnesses);
        let groups = graph.take_neighbours();
        graph.groups =
            groups.par_iter().map(|(members, _)| graph.finish(members, &[], Errors::OF_ROOT, 0, skin)).collect();
        graph
    }

    pub fn join(&mut self, mut other: Self) {
        let shares = other.groups.iter_mut().flat_map(|group| &mut group.shares);
        let of_groups = shares.flat_map(|share| &mut share.clusters).map(|(finer, _)| finer);
        let finer_groups =
            of_groups.chain(other.pending.iter_mut().map(|pending| &mut pending.draft.cluster.finer_group));
        finer_groups.flatten().for_each(|finer| *finer += self.groups.len() as u32);
        self.groups.extend(other.groups);
        self.pending.extend(other.pending);
    }

    /// The clusters at full detail, most of them decoded again.
    pub fn source_clusters(&self) -> impl ParallelIterator<Item = Cluster> {
        let shares = self.groups.par_iter().flat_map_iter(|group| &group.shares);
        let codes = shares.flat_map_iter(|share| &share.clusters).filter(|(finer, _)| finer.is_none());
        let waiting = self
            .pending
            .par_iter()
            .map(|pending| &pending.draft.cluster)
            .filter(|cluster| cluster.finer_group.is_none());
        codes.filter_map(|(_, code)| Some(codec::decode(&code.get())?.0)).chain(waiting.cloned())
    }

    /// The codes of the same clusters.
    #[cfg(feature = "cache")]
    pub fn source_codes(&self) -> impl Iterator<Item = Kept<u8>> {
        let shares = self.groups.iter().flat_map(|group| &group.shares);
        let codes = shares.flat_map(|share| &share.clusters).filter(|(finer, _)| finer.is_none());
        let waiting = self.pending.iter().map(|pending| &pending.draft.cluster);
        let waiting = waiting.filter(|cluster| cluster.finer_group.is_none());
        codes.map(|(_, code)| code.clone()).chain(waiting.map(|cluster| Kept::InMemory(codec::encode(cluster))))
    }

    /// Adds levels from `level` on, until nothing simplifies any further. What is left then becomes the roots, unless
    /// there is a ceiling.
    pub fn complete(&mut self, builder: Builder, mut level: u8) -> Result<()> {
        let enough = builder.ceiling.map_or(0, |ceiling| 3 * ceiling.triangles / 2);
        while self.pending.iter().map(|pending| pending.draft.cluster.triangles.len()).sum::<usize>() > enough {
            let known = self.groups.len();
            self.add_level(builder, level, builder.ceiling.is_none())?;
            if self.groups.len() == known {
                break;
            }
            level += 1;
        }
        Ok(())
    }

    /// Its groups, and the clusters that are in none yet.
    #[cfg(feature = "scene")]
    pub fn into_parts(self) -> (Vec<BakedGroup>, Vec<Draft>) {
        (self.groups, self.pending.into_iter().map(|pending| pending.draft).collect())
    }
}

/// What became of one group.
enum Outcome {
    Replaced(BakedGroup, Vec<Pending>),
    /// Its clusters get another chance with other neighbours.
    Stuck(Vec<Pending>),
}

impl Graph {
    /// Shares out the pending clusters among groups, each with the positions on its border.
    fn take_neighbours(&mut self) -> Vec<(Vec<Pending>, Vec<[i32; 3]>)> {
        let pending = std::mem::take(&mut self.pending);
        let clusters: Vec<&Cluster> = pending.iter().map(|pending| &pending.draft.cluster).collect();
        let weights: Vec<Weight> = pending.iter().map(|pending| pending.weight).collect();
        let neighbours = partition(&clusters, &weights);
        let mut pending: Vec<Option<Pending>> = pending.into_iter().map(Some).collect();
        let with_members = |Neighbours { members, border }| {
            (members.into_iter().filter_map(|member| pending[member].take()).collect(), border)
        };
        neighbours.into_iter().map(with_members).collect()
    }

    pub fn add_level(&mut self, builder: Builder, level: u8, may_be_last: bool) -> Result<()> {
        let groups = self.take_neighbours();
        let outcomes: Vec<Outcome> = groups
            .into_par_iter()
            .with_max_len(1)
            .map(|(members, border)| self.replace(builder, members, &border, level))
            .collect::<Result<_>>()?;

        let is_last = may_be_last && outcomes.iter().all(|outcome| matches!(outcome, Outcome::Stuck(_)));
        for outcome in outcomes {
            match outcome {
                Outcome::Stuck(members) if is_last => {
                    self.groups.push(self.finish(&members, &[], Errors::OF_ROOT, level, builder.skin))
                }
                Outcome::Stuck(members) => self.pending.extend(members),
                Outcome::Replaced(group, mut coarser) => {
                    coarser
                        .iter_mut()
                        .for_each(|pending| pending.draft.cluster.finer_group = Some(self.groups.len() as u32));
                    self.groups.push(group);
                    self.pending.extend(coarser);
                }
            }
        }
        builder.scratch.map_or(Ok(()), |scratch| self.stow(scratch))
    }

    /// Moves the groups' codes and the witnesses out of memory.
    pub fn stow(&mut self, scratch: &Arc<Scratch>) -> Result<()> {
        scratch.check()?;
        let shares = self.groups.iter_mut().flat_map(|group| &mut group.shares);
        Kept::stow(shares.flat_map(|share| &mut share.clusters).map(|(_, code)| code), scratch)?;
        Kept::stow(self.pending.iter_mut().flat_map(|pending| &mut pending.witnesses.0), scratch)
    }

    fn finer_groups(&self, members: &[Pending]) -> impl Iterator<Item = &BakedGroup> {
        members.iter().filter_map(|member| Some(&self.groups[member.draft.cluster.finer_group? as usize]))
    }

    /// The least errors that a group of these may have.
    fn least_errors(&self, members: &[Pending]) -> Errors {
        let above = |of: fn(&Errors) -> f32| {
            self.finer_groups(members).map(|finer| of(&finer.errors) * LOD_MARGIN).fold(LEAST_ERROR, f32::max)
        };
        Errors {
            distance: above(|errors| errors.distance),
            at_rest: above(|errors| errors.at_rest),
            error: above(|errors| errors.error),
        }
    }

    fn replace(&self, builder: Builder, members: Vec<Pending>, border: &[[i32; 3]], level: u8) -> Result<Outcome> {
        let patch = Patch::from_drafts(members.iter().map(|member| &member.draft));
        let count = patch.triangles.len();
        let pinned =
            patch.vertices.iter().map(|vertex| vertex.position).filter(|position| builder.pinned.contains(position));
        let job = Job {
            witnesses: members.iter().flat_map(|member| &member.witnesses.0).collect(),
            locked: border.iter().copied().chain(pinned).collect(),
            patch,
            clusters: members.iter().map(|member| &member.draft.cluster).collect(),
            skin: builder.skin,
            least: self.least_errors(&members),
            budget: builder.budget,
            source: builder.source,
            materials: builder.materials,
        };
        let Some(Reduction { drafts, measurement, errors }) = (level < MOST_LEVELS).then(|| job.reduce()).flatten()
        else {
            return Ok(Outcome::Stuck(members));
        };
        let group = self.finish(&members, &drafts, errors, level, builder.skin);
        let is_too_coarse = |ceiling: Ceiling| {
            let reach = group.sphere.center.distance(ceiling.sphere.center) + group.sphere.radius;
            reach * LOD_MARGIN >= ceiling.sphere.radius || errors.error * LOD_MARGIN >= ceiling.error
        };
        if builder.ceiling.is_some_and(is_too_coarse) {
            return Ok(Outcome::Stuck(members));
        }
        (builder.progress)(count - drafts.iter().map(|draft| draft.cluster.triangles.len()).sum::<usize>())?;

        let old = members.into_iter().map(|member| member.witnesses);
        let witnesses = witnesses::hand_on(old, measurement.holders, measurement.new_witnesses, drafts.len());
        let coarser =
            drafts.into_iter().zip(witnesses).map(|(draft, witnesses)| Pending::new(draft, witnesses)).collect();
        Ok(Outcome::Replaced(group, coarser))
    }

    fn finish(
        &self,
        members: &[Pending],
        simplified: &[Draft],
        errors: Errors,
        level: u8,
        skin: Option<&Skin>,
    ) -> BakedGroup {
        let drafts = || members.iter().map(|member| &member.draft);
        // A cluster with a finer group lies within that group's sphere already.
        let unbounded = drafts().filter(|draft| draft.cluster.finer_group.is_none()).chain(simplified);
        let spheres = unbounded.map(|draft| sphere_of(&draft.cluster));
        let spheres: Vec<Sphere> = spheres.chain(self.finer_groups(members).map(|finer| finer.sphere)).collect();
        let weight = members.iter().map(|member| member.weight).fold(Weight::default(), Weight::plus);
        let sway = skin.map(|skin| {
            let of_finer = self.finer_groups(members).flat_map(|finer| &finer.sway).map(|finer| finer.sway.mask);
            let masks = drafts().chain(simplified).map(|draft| skin.mask_of(&draft.cluster)).chain(of_finer);
            GroupSway::of(drafts().map(|draft| &draft.cluster), masks.fold(0, |all, mask| all | mask)).into()
        });
        BakedGroup::new(drafts(), weight, level, Sphere::around(&spheres), errors, sway)
    }
}

fn sphere_of(cluster: &Cluster) -> Sphere {
    let center = cluster.bounds().center();
    let distances =
        cluster.vertices.iter().map(|vertex| IVec3::from(vertex.position).as_vec3().distance_squared(center));
    Sphere { center, radius: distances.fold(0.0, f32::max).sqrt() }
}
