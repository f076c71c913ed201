//! A baked mesh's joints and morph targets, and what a pose makes of them. `shaders/common/pose.wgsl` does the same on the GPU.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, I16Vec3};

use super::binding::{Binding, Sway, WEIGHT_STEPS};
use super::cluster::{Cluster, GRID_LIMIT, GridBox};
use crate::error::{Fault, ensure};
use crate::mesh::Joint;
use crate::spatial::Bounds;

/// It bounds a loop in the shaders.
pub(crate) const MOST_TARGETS: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rig {
    pub joints: Vec<Joint>,
    /// For each joint: around the vertices of all levels that it moves.
    pub boxes: Vec<GridBox>,
    /// These two have one for each morph target. The vertices have that much of it already.
    pub rest_weights: Vec<f32>,
    /// The most that it moves a vertex along each axis, in grid steps.
    pub reaches: Vec<DVec3>,
    /// The grid steps of one unit of an offset's position.
    pub offset_step: f32,
    /// A run for each vertex that morphs.
    pub offsets: Vec<Offset>,
}

/// What one morph target adds to a vertex. It is a row of the GPU's tables.
#[repr(C, align(4))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
pub(crate) struct Offset {
    pub position: [i16; 3],
    pub target: u16,
    /// In steps of one over [`Offset::NORMAL_STEPS`].
    pub normal: [i16; 3],
    /// Not zero in a vertex's last.
    pub is_last: u16,
}

impl Offset {
    /// A normal that turns right round changes by 2.
    pub const NORMAL_STEPS: f32 = 8192.0;
}

/// A mesh in one pose.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PosedMesh {
    /// For each joint, from the mesh's grid to wherever the pose is given.
    pub joints: Vec<DAffine3>,
    /// For each morph target, its weight less that at rest.
    pub weights: Vec<f32>,
    /// The most that those move any vertex, on the grid.
    pub reach: DVec3,
}

impl Rig {
    /// Of a mesh that moves as a whole, and lies in this box.
    pub fn rigid(bounds: GridBox) -> Self {
        Self { joints: vec![Joint::OF_MESH], boxes: vec![bounds], ..Self::default() }
    }

    /// Works out [`Rig::reaches`].
    pub fn with_reaches(mut self) -> Self {
        self.reaches = vec![DVec3::ZERO; self.rest_weights.len()];
        for offset in &self.offsets {
            if let Some(reach) = self.reaches.get_mut(usize::from(offset.target)) {
                *reach = reach.max(I16Vec3::from(offset.position).as_dvec3().abs() * f64::from(self.offset_step));
            }
        }
        self
    }

    /// Of any vertex, between two poses.
    pub fn furthest_move(&self, from: &PosedMesh, to: &PosedMesh) -> f64 {
        let changes = from.weights.iter().zip(&to.weights).map(|(from, to)| f64::from((to - from).abs()));
        let morphing = changes.zip(&self.reaches).map(|(change, reach)| *reach * change).sum::<DVec3>();
        let of_joint = |(bounds, (from, to)): (Bounds, (&DAffine3, &DAffine3))| {
            if bounds.is_empty() {
                0.0
            } else {
                bounds.furthest_apart(from, to) + (to.matrix3.abs() * morphing).length()
            }
        };
        self.morphed_boxes(from).zip(from.joints.iter().zip(&to.joints)).map(of_joint).fold(0.0, f64::max)
    }

    pub fn validate(&self, node_count: usize) -> Result<(), Fault> {
        let is_usable =
            |joint: &Joint| joint.node.is_none_or(|node| node < node_count) && joint.joint_from_mesh.is_finite();
        let is_on_grid = |own: &GridBox| {
            [own.min, own.max]
                .as_slice()
                .iter()
                .flat_map(|end| end.to_array())
                .all(|value| (-GRID_LIMIT..=GRID_LIMIT).contains(&value))
        };
        ensure!(
            (1..=1 << 16).contains(&self.joints.len())
                && self.joints.iter().all(is_usable)
                && self.boxes.iter().all(is_on_grid),
            "its joints are broken"
        );
        ensure!(
            self.rest_weights.len() <= MOST_TARGETS
                && self.rest_weights.iter().all(|weight| weight.is_finite())
                && (0.0..1e12).contains(&self.offset_step)
                && self.offsets.iter().all(|offset| usize::from(offset.target) < self.rest_weights.len())
                && self.offsets.last().is_none_or(|offset| offset.is_last != 0),
            "its morph targets are broken"
        );
        Ok(())
    }

    /// In the model's space. `placed` has each node's transform into that, and `node` shows the mesh.
    pub fn posed(&self, mesh_from_grid: &DAffine3, node: usize, placed: &[DAffine3], weights: &[f32]) -> PosedMesh {
        let of_joint = |joint: &Joint| placed[joint.node.unwrap_or(node)] * joint.joint_from_mesh * *mesh_from_grid;
        let excess = |(target, rest): (usize, &f32)| weights.get(target).map_or(0.0, |weight| weight - rest);
        let weights: Vec<f32> = self.rest_weights.iter().enumerate().map(excess).collect();
        PosedMesh {
            joints: self.joints.iter().map(of_joint).collect(),
            reach: self.reaches.iter().zip(&weights).map(|(reach, weight)| *reach * f64::from(weight.abs())).sum(),
            weights,
        }
    }

    /// A vertex's run.
    pub fn offsets_of(&self, binding: &Binding) -> &[Offset] {
        let from_first = binding.offsets.checked_sub(1).and_then(|first| self.offsets.get(first as usize..));
        from_first.and_then(|all| all.split_inclusive(|offset| offset.is_last != 0).next()).unwrap_or_default()
    }

    /// Where a point of the grid goes.
    pub fn place(&self, posed: &PosedMesh, binding: &Binding, point: DVec3) -> DVec3 {
        let shift = |offset: &Offset| {
            I16Vec3::from(offset.position).as_dvec3()
                * f64::from(self.offset_step * posed.weights[usize::from(offset.target)])
        };
        let morphed = point + self.offsets_of(binding).iter().map(shift).sum::<DVec3>();
        let by_joint = |&[joint, weight]: &[u16; 2]| {
            Some(posed.joints.get(usize::from(joint))?.transform_point3(morphed) * f64::from(weight))
        };
        binding.used().iter().filter_map(by_joint).sum::<DVec3>() / f64::from(WEIGHT_STEPS)
    }

    /// For each joint, on the grid: around what it moves, once that has morphed.
    pub fn morphed_boxes(&self, posed: &PosedMesh) -> impl Iterator<Item = Bounds> {
        self.boxes.iter().map(|own| posed.morphed(own.widened()))
    }

    /// Around wherever the vertices in a box of the grid go, given their sway.
    pub fn around(&self, posed: &PosedMesh, at_rest: Bounds, sway: Option<&Sway>) -> Bounds {
        let Some(sway) = sway.filter(|sway| !sway.shares.is_empty()) else { return self.bounds(posed) };
        let morphed = if sway.morphs { posed.morphed(at_rest) } else { at_rest };
        let joints = sway.shares.iter().filter_map(|share| posed.joints.get(usize::from(share.joint)));
        let bounds = joints.map(|joint| morphed.transformed(joint)).fold(Bounds::EMPTY, Bounds::union);
        // Posed corners may be rounded to single precision.
        bounds.grown(1e-6 * (bounds.center().abs() + bounds.size()).max_element())
    }

    /// Where each vertex of one of its clusters goes.
    pub fn points_of<'a>(&'a self, posed: &'a PosedMesh, cluster: &'a Cluster) -> impl Iterator<Item = DVec3> + 'a {
        let bound = cluster.vertices.iter().zip(&cluster.bindings);
        bound.map(|(vertex, binding)| self.place(posed, binding, vertex.point().into()))
    }

    /// Around all vertices of all levels. Each lies between the places that its joints alone would take it to.
    pub fn bounds(&self, posed: &PosedMesh) -> Bounds {
        let boxes = self.morphed_boxes(posed).zip(&posed.joints).map(|(own, joint)| own.transformed(joint));
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }
}

impl PosedMesh {
    /// Whether most of its joints do. Then the whole mesh counts as mirrored.
    pub fn mirrors(&self) -> bool {
        2 * self.joints.iter().filter(|joint| joint.matrix3.determinant() < 0.0).count() > self.joints.len()
    }

    /// Around wherever the morph targets take what is in a box of the grid.
    pub fn morphed(&self, bounds: Bounds) -> Bounds {
        if bounds.is_empty() {
            Bounds::EMPTY
        } else {
            Bounds { min: bounds.min - self.reach, max: bounds.max + self.reach }
        }
    }

    /// The same in another space.
    pub fn transformed(mut self, transform: &DAffine3) -> Self {
        self.joints.iter_mut().for_each(|joint| *joint = *transform * *joint);
        self
    }
}
