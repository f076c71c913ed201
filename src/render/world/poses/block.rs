//! One mesh in one pose: its rows in the tables, which `shaders/common/pose.wgsl` reads, and the instances that show it.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DAffine3, DMat4};
use rustc_hash::FxHashSet;

use super::rough::RoughJoints;
use crate::asset::binding::joints_per_bit;
use crate::asset::{PosedMesh, Rig};
use crate::error::{Result, ensure};
use crate::render::gpu::Tables;
use crate::render::gpu::layout::{JOINT_SIZE, POSE_AT_REST, POSE_BENDS, POSE_MIRRORS, POSE_MOVED, rows};
use crate::render::gpu::records::{JointBox, PoseRecord, Rough};
use crate::render::world::assets::LoadedMesh;
use crate::spatial::{Bounds, most_stretch};

/// In grid steps. Products of what is further out would leave a float's range.
const FURTHEST: f64 = 1e14;
/// Of the largest term in a vertex's sum. That has some tens of roundings, and a box's has as many.
const ROUNDING: f64 = 8e-6;
/// The hierarchy's box has room for this share of the mesh's size on each side, so that few poses change it.
const ROOM: f64 = 0.1;
/// It starts anew once it is this many times as large as the mesh.
const MOST_LOOSENESS: f64 = 3.0;

pub(in crate::render::world) struct Block {
    pub rows: Range<u32>,
    /// As its instances see it: its space is the model's, and its box holds the latest poses.
    pub mesh: LoadedMesh,
    pub members: FxHashSet<u32>,
    pub whereabouts: Whereabouts,
    rig: Arc<Rig>,
    bends: bool,
    record: PoseRecord,
    /// In the model's space.
    posed: PosedMesh,
    /// On the grid.
    bounds: Bounds,
    /// What has happened since the latest frame.
    pub news: Option<News>,
}

#[derive(Clone, Copy)]
pub(in crate::render::world) struct News {
    /// On the grid: around the poses since the instances were last told.
    pub swept: Bounds,
    /// The furthest that a vertex has moved since then.
    pub shift: f64,
    /// Whether the mesh's box is another.
    pub has_new_bounds: bool,
}

/// Roughly where a block's instances are. It only grows, until it is made anew.
#[derive(Clone, Copy)]
pub(in crate::render::world) struct Whereabouts {
    /// Of their grids.
    origins: Bounds,
    pub most_stretch: f64,
    pub additions: usize,
}

impl Whereabouts {
    pub const NOWHERE: Self = Self { origins: Bounds::EMPTY, most_stretch: 0.0, additions: 0 };

    pub fn with(self, world_from_grid: &DAffine3) -> Self {
        Self {
            origins: self.origins.union(Bounds::from_iter([world_from_grid.translation])),
            most_stretch: self.most_stretch.max(most_stretch(world_from_grid.matrix3)),
            additions: self.additions + 1,
        }
    }

    /// In the world: around a box of the grid, in all of them.
    pub fn around(&self, on_grid: Bounds) -> Bounds {
        self.origins.grown(self.most_stretch * (on_grid.center().abs() + on_grid.size() / 2.0).length())
    }
}

impl Block {
    /// `mesh` is in the model's space. It has no pose until [`Block::set`].
    pub fn new(mesh: LoadedMesh, rig: Arc<Rig>, bends: bool, tables: &mut Tables) -> Result<Self> {
        let joints = rig.joints.len() as u32;
        let before_joints = rig.rest_weights.len().div_ceil(4) as u32 + rows::<Rough>();
        let (before_motion, motion_rows) =
            (rows::<PoseRecord>() + joints * rows::<JointBox>(), before_joints + JOINT_SIZE * joints);
        let all_rows = tables.allocate((before_motion + 2 * motion_rows) as usize)?;
        let motion = all_rows.start + before_motion + before_joints;
        let record = PoseRecord {
            motion,
            previous_motion: motion + motion_rows,
            offsets: mesh.offsets,
            offset_step: rig.offset_step,
            ..PoseRecord::zeroed()
        };
        Ok(Self {
            rows: all_rows,
            mesh: LoadedMesh { bounds: Bounds::EMPTY, ..mesh },
            members: FxHashSet::default(),
            whereabouts: Whereabouts::NOWHERE,
            rig,
            bends,
            record,
            posed: PosedMesh::default(),
            bounds: Bounds::EMPTY,
            news: None,
        })
    }

    pub fn check(&self, posed: &PosedMesh) -> Result<()> {
        let grid_from_model = self.mesh.mesh_from_grid.inverse();
        let is_near =
            |joint: &DAffine3| (grid_from_model * *joint).to_cols_array().iter().all(|part| part.abs() < FURTHEST);
        ensure!(
            posed.joints.iter().all(is_near) && posed.reach.cmplt(glam::DVec3::splat(FURTHEST)).all(),
            "the pose is not finite, or takes a mesh too far from where it is at rest"
        );
        Ok(())
    }

    /// Tells whether it is the first change since the latest frame. The pose must have passed [`Block::check`].
    pub fn set(&mut self, in_model: PosedMesh, tables: &mut Tables) -> bool {
        if in_model == self.posed {
            return false;
        }
        let is_at_rest = !self.bends && in_model.joints[0] == self.mesh.mesh_from_grid;
        let grid_from_model = self.mesh.mesh_from_grid.inverse();
        let posed = in_model.clone().transformed(&grid_from_model);
        let earlier = std::mem::replace(&mut self.posed, in_model).transformed(&grid_from_model);
        let is_new = earlier.joints.is_empty();
        let is_first_change = self.news.is_none();
        if is_first_change && !is_new {
            std::mem::swap(&mut self.record.motion, &mut self.record.previous_motion);
            self.record.flags |= POSE_MOVED;
        }
        let before = self.bounds;
        self.write(&posed, is_at_rest, tables);

        let news = self.news.get_or_insert(News { swept: Bounds::EMPTY, shift: 0.0, has_new_bounds: false });
        news.swept = news.swept.union(before).union(self.bounds);
        news.shift += if is_new { f64::INFINITY } else { self.rig.furthest_move(&earlier, &posed) };
        let (size, both) = (self.bounds.size().max_element(), self.mesh.bounds.union(self.bounds));
        if both != self.mesh.bounds {
            let roomy = self.bounds.grown(ROOM * size);
            let is_loose = both.size().max_element() > MOST_LOOSENESS * size.max(self.mesh.diameter);
            self.mesh.bounds = if is_loose { roomy } else { both.union(roomy) };
            news.has_new_bounds = true;
        }
        is_first_change
    }

    /// It has not changed since the frame before.
    pub fn come_to_rest(&mut self, tables: &mut Tables) {
        self.record.flags &= !POSE_MOVED;
        tables.write(self.rows.start, &[self.record]);
    }

    /// `posed` is on the grid.
    fn write(&mut self, posed: &PosedMesh, is_at_rest: bool, tables: &mut Tables) {
        let (joints, per_bit) = (&posed.joints, joints_per_bit(posed.joints.len()));
        let at_rest: Vec<Bounds> = self.rig.morphed_boxes(posed).collect();
        let stretch = joints.iter().map(|joint| most_stretch(joint.matrix3)).fold(0.0, f64::max);
        let on_grid = at_rest.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let shift = joints.iter().map(|joint| joint.translation.length()).fold(0.0, f64::max);
        let rough = RoughJoints::of(joints, &at_rest);
        let rounding = ROUNDING * (shift + stretch * (on_grid.center().abs() + on_grid.size()).length())
            + if self.bends { f64::from(rough.record.error) } else { 0.0 };
        let moved = || at_rest.iter().zip(joints).map(|(own, joint)| own.transformed(joint).grown(rounding));
        self.bounds = moved().fold(Bounds::EMPTY, Bounds::union);

        let slack = |first: usize| {
            let run = (first..joints.len()).take(per_bit).filter(|&other| !at_rest[other].is_empty());
            run.map(|other| at_rest[other].furthest_apart(&joints[first], &joints[other])).fold(0.0, f64::max)
        };
        let boxes = moved().enumerate().map(|(joint, own)| JointBox {
            // Shaders need not have infinities.
            low: own.min.as_vec3().min(glam::Vec3::MAX).into(),
            slack: if joint % per_bit == 0 { slack(joint) as f32 } else { 0.0 },
            high: own.max.as_vec3().max(glam::Vec3::MIN).into(),
            padding: 0,
        });
        tables.write(self.rows.start + rows::<PoseRecord>(), &Vec::from_iter(boxes));

        let weights =
            posed.weights.chunks(4).rev().map(|four| std::array::from_fn(|i| four.get(i).copied().unwrap_or(0.0)));
        let mut motion: Vec<[u32; 4]> = weights.map(bytemuck::cast::<[f32; 4], _>).collect();
        motion.push(bytemuck::cast(rough.record));
        let first_row = self.record.motion - motion.len() as u32;
        for (&joint, twin) in joints.iter().zip(rough.rows) {
            motion.extend([0, 1, 2].map(|row| DMat4::from(joint).row(row).as_vec4().to_array().map(f32::to_bits)));
            motion.push(twin);
        }
        tables.write(first_row, &motion);

        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        self.record = PoseRecord {
            flags: per_bit as u32
                | self.record.flags & POSE_MOVED
                | flag(self.bends, POSE_BENDS)
                | flag(is_at_rest, POSE_AT_REST)
                | flag(posed.mirrors(), POSE_MIRRORS),
            center: self.bounds.center().as_vec3().into(),
            stretch: stretch as f32,
            half_size: (self.bounds.size() / 2.0).as_vec3().into(),
            rounding: rounding as f32,
            reach: posed.reach.as_vec3().into(),
            ..self.record
        };
        tables.write(self.rows.start, &[self.record]);
    }
}
