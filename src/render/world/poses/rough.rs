//! Joints in one row of the tables each, for instances that are too far to show the difference.
//!
//! Loading joints is most of what a skin costs, and a crowd has most of its vertices far away. A word holds a matrix's row: three
//! numbers of ten bits, and the last two bits of the translation. The fourth word has the translation's other ten bits for each row.

use glam::{DAffine3, DMat3, DVec3};

use crate::render::gpu::records::Rough;
use crate::spatial::Bounds;

const LINEAR_STEPS: f64 = 511.0;
const SHIFT_STEPS: f64 = 2047.0;

pub(super) struct RoughJoints {
    pub record: Rough,
    pub rows: Vec<[u32; 4]>,
}

impl RoughJoints {
    /// `boxes` has the vertices that each joint moves.
    pub fn of(joints: &[DAffine3], boxes: &[Bounds]) -> Self {
        let used = || joints.iter().zip(boxes).filter(|(_, own)| !own.is_empty());
        let linear_step = step_for(used().flat_map(|(joint, _)| joint.matrix3.to_cols_array()), LINEAR_STEPS);
        let linear_of = |joint: &DAffine3| {
            DMat3::from_cols_array(&joint.matrix3.to_cols_array().map(|part| (part / linear_step).round()))
        };
        // The translation makes up for the rounding at the middle of the joint's own vertices.
        let shift_of = |(joint, own): (&DAffine3, &Bounds)| {
            joint.transform_point3(own.center()) - linear_of(joint) * own.center() * linear_step
        };
        let shift_step = step_for(used().flat_map(|used| shift_of(used).to_array()), SHIFT_STEPS);

        let mut error = 0.0;
        let row_of = |(joint, own): (&DAffine3, &Bounds)| {
            if own.is_empty() {
                return [0; 4];
            }
            let (linear, shift) = (linear_of(joint), (shift_of((joint, own)) / shift_step).round());
            let twin = DAffine3::from_mat3_translation(linear * linear_step, shift * shift_step);
            error = own.furthest_apart(joint, &twin).max(error);
            pack(linear, shift)
        };
        let rows = joints.iter().zip(boxes).map(row_of).collect();
        let [linear_step, shift_step, error] = [linear_step, shift_step, error].map(|value| value as f32);
        Self { record: Rough { linear_step, shift_step, error, padding: 0 }, rows }
    }
}

/// As shaders will read it.
fn step_for(values: impl Iterator<Item = f64>, steps: f64) -> f64 {
    f64::from((values.map(f64::abs).fold(1e-20, f64::max) / steps) as f32)
}

/// Both are in whole steps.
fn pack(linear: DMat3, shift: DVec3) -> [u32; 4] {
    let tens = |parts: glam::IVec3| (parts.as_uvec3() & 0x3ff).dot(glam::UVec3::new(1, 1 << 10, 1 << 20));
    let shift = shift.as_ivec3();
    let [x, y, z] = [0, 1, 2].map(|row| tens(linear.row(row).as_ivec3()) | (shift[row] as u32) << 30);
    [x, y, z, tens(shift >> 2)]
}
