//! An asset's clips and poses.

use std::sync::{Arc, OnceLock};

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::Asset;
use super::cluster::{Cluster, GridBox};
use super::directory::Directory;
use super::rig::{PosedMesh, Rig};
use crate::error::{Error, Result};
use crate::mesh::{Clip, Pose};
use crate::spatial::Bounds;

/// A clip is looked at this often in a second, and at most this often in all.
const SAMPLE_RATE: f64 = 30.0;
const MOST_SAMPLES: usize = 512;
/// How much faster than between two samples anything is taken to move.
const SPEED_MARGIN: f64 = 2.0;
/// A clip's outline is taken from so many poses, of the vertices in so many pages after the roots'.
const OUTLINE_POSES: u32 = 48;
const OUTLINE_PAGES: usize = 2;
const MOST_NAMED_CLIPS: usize = 12;

/// What is worked out of an asset's motion when it is first needed.
#[derive(Default)]
pub(super) struct Motion {
    /// For each mesh. One that does not bend gets a rig of one joint.
    rigs: OnceLock<Vec<Arc<Rig>>>,
    /// These two have one for each clip.
    sweeps: Vec<OnceLock<Sweep>>,
    outlines: Vec<OnceLock<Bounds>>,
}

/// Where a whole clip takes a model.
#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    /// Around the poses that were looked at, with room for what may lie between those.
    pub bounds: Bounds,
    /// Of any vertex, in the model's units a second. Infinite for a clip that is too long to tell.
    pub top_speed: f64,
}

impl Motion {
    pub fn of(directory: &Directory) -> Self {
        let clips = directory.clips.len();
        Self { rigs: OnceLock::new(), sweeps: vec![OnceLock::new(); clips], outlines: vec![OnceLock::new(); clips] }
    }
}

impl Asset {
    /// The model's clips.
    pub fn clips(&self) -> &[Clip] {
        &self.directory().clips
    }

    /// The number of the first clip of this name; or else the number that the name spells, counted from 0.
    pub fn find_clip(&self, name: &str) -> Result<usize> {
        let clips = self.clips();
        let by_number = || name.parse().ok().filter(|&number: &usize| number < clips.len());
        clips.iter().position(|clip| clip.name == name).or_else(by_number).ok_or_else(|| {
            let named = clips.iter().enumerate().map(|(number, clip)| format!("{number} {:?}", clip.name));
            let known = named.take(MOST_NAMED_CLIPS).collect::<Vec<_>>().join(", ");
            Error::Invalid(match clips.len() {
                0 => format!("there is no clip {name:?}: the model has none"),
                1..=MOST_NAMED_CLIPS => format!("there is no clip {name:?}; the model has {known}"),
                count => {
                    format!("there is no clip {name:?}; the model has {known}, and {} more", count - MOST_NAMED_CLIPS)
                }
            })
        })
    }

    /// Its file's default pose, in which it is drawn unless it is given another.
    pub fn rest_pose(&self) -> Pose {
        let Directory { nodes, meshes, .. } = self.directory();
        let weights = |mesh: usize| Some(meshes[self.posed_as(mesh)].rig.as_ref()?.rest_weights.clone());
        Pose {
            transforms: nodes.iter().map(|node| node.transform).collect(),
            weights: nodes.iter().map(|node| node.mesh.and_then(weights).unwrap_or_default()).collect(),
        }
    }

    /// A box around the model in a pose. It goes by its joints' boxes, and so is not the tightest.
    pub fn bounds_in(&self, pose: &Pose) -> Bounds {
        self.around(&self.posed_meshes(pose))
    }

    /// About where the model is all through a clip, for a camera to frame. Empty if there is no such clip.
    ///
    /// It goes by some of the clip's poses and the coarsest levels of detail, so it is tight, but a little may stick out.
    pub fn bounds_of_clip(&self, clip: usize) -> Bounds {
        let Some(known) = self.0.motion.outlines.get(clip) else { return Bounds::EMPTY };
        *known.get_or_init(|| {
            let (clip, coarse) = (&self.clips()[clip], self.coarse_clusters());
            let corners = |clusters: &Vec<Cluster>| {
                clusters.iter().flat_map(|cluster| &cluster.vertices).map(|vertex| vertex.point().as_dvec3()).collect()
            };
            let boxes: Vec<Bounds> = coarse.iter().map(corners).collect();
            let around = |(mesh, posed): (usize, PosedMesh)| match &coarse[mesh][..] {
                [] => self.rig(mesh).bounds(&posed),
                [first, ..] if first.bindings.is_empty() => boxes[mesh].transformed(&posed.joints[0]),
                clusters => clusters.iter().flat_map(|cluster| self.rig(mesh).points_of(&posed, cluster)).collect(),
            };
            let poses = (0..=OUTLINE_POSES).flat_map(|step| {
                let mut pose = self.rest_pose();
                pose.apply(clip, clip.duration() * f64::from(step) / f64::from(OUTLINE_POSES), self.nodes());
                self.posed_meshes(&pose)
            });
            poses.map(around).fold(Bounds::EMPTY, Bounds::union)
        })
    }

    /// For each mesh, the finest cut that the first pages hold, if those can be had without a wait. Whatever draws it reports
    /// a page that cannot be read.
    fn coarse_clusters(&self) -> Vec<Vec<Cluster>> {
        let directory = self.directory();
        let mesh_of_group: FxHashMap<u32, usize> = (directory.meshes.iter().enumerate())
            .flat_map(|(number, mesh)| directory.groups_of(mesh).into_iter().map(move |group| (group, number)))
            .collect();
        let pages = if self.is_local() { directory.pages.len().min(self.root_pages() + OUTLINE_PAGES) } else { 0 };
        let is_read = |group: u32| (directory.groups[group as usize].page as usize) < pages;
        let mut coarse = vec![Vec::new(); directory.meshes.len()];
        for page in 0..pages {
            let owned = self.read_page(page).unwrap_or_default().into_iter().zip(directory.owners_in(page));
            for (cluster, group) in owned.filter(|(cluster, _)| !cluster.finer_group.is_some_and(is_read)) {
                mesh_of_group.get(&group).into_iter().for_each(|&mesh| coarse[mesh].push(cluster.clone()));
            }
        }
        coarse
    }

    /// The mesh that is drawn for this one when it has a pose.
    pub(crate) fn posed_as(&self, mesh: usize) -> usize {
        self.directory().meshes[mesh].in_bind_pose.map_or(mesh, |twin| twin as usize)
    }

    pub(crate) fn rig(&self, mesh: usize) -> &Arc<Rig> {
        let directory = self.directory();
        &self.0.motion.rigs.get_or_init(|| {
            let rigs = directory.meshes.iter().map(|mesh| {
                let boxes =
                    || directory.groups_of(mesh).into_iter().map(|group| directory.groups[group as usize].bounds);
                mesh.rig.clone().unwrap_or_else(|| Rig::rigid(boxes().fold(GridBox::EMPTY, GridBox::union)).into())
            });
            rigs.collect()
        })[mesh]
    }

    /// What a node shows in a pose, in the model's space, with the number of the mesh that is drawn. `placed` is the pose in that space.
    pub(crate) fn posed_mesh(&self, node: usize, pose: &Pose, placed: &[DAffine3]) -> Option<(usize, PosedMesh)> {
        let mesh = self.posed_as(self.nodes().get(node)?.mesh?);
        let weights = pose.weights.get(node).map_or(&[][..], Vec::as_slice);
        Some((mesh, self.rig(mesh).posed(&self.directory().meshes[mesh].grid.mesh_from_grid(), node, placed, weights)))
    }

    /// For each placement.
    pub(crate) fn posed_meshes(&self, pose: &Pose) -> Vec<(usize, PosedMesh)> {
        let placed = pose.in_model_space(self.nodes());
        (0..placed.len()).filter_map(|node| self.posed_mesh(node, pose, &placed)).collect()
    }

    fn around(&self, meshes: &[(usize, PosedMesh)]) -> Bounds {
        meshes.iter().map(|(mesh, posed)| self.rig(*mesh).bounds(posed)).fold(Bounds::EMPTY, Bounds::union)
    }

    pub(crate) fn sweep(&self, clip: usize) -> Sweep {
        *self.0.motion.sweeps[clip].get_or_init(|| {
            let clip = &self.clips()[clip];
            let wanted = (clip.duration() * SAMPLE_RATE).ceil().max(8.0);
            let steps = (wanted as usize).min(MOST_SAMPLES);
            let (mut sampled, mut stride, mut before) = (Bounds::EMPTY, 0.0f64, Vec::new());
            for step in 0..=steps {
                let mut pose = self.rest_pose();
                pose.apply(clip, clip.duration() * step as f64 / steps as f64, self.nodes());
                let meshes = self.posed_meshes(&pose);
                sampled = sampled.union(self.around(&meshes));
                let strides =
                    meshes.iter().zip(&before).map(|((mesh, now), (_, then))| self.rig(*mesh).furthest_move(then, now));
                stride = strides.fold(stride, f64::max);
                before = meshes;
            }
            let speed = SPEED_MARGIN * stride * steps as f64 / clip.duration().max(1e-9);
            let top_speed = if wanted > steps as f64 { f64::INFINITY } else { speed };
            Sweep { bounds: sampled.grown(stride), top_speed }
        })
    }
}
