//! The linear part of an instance's transform, in the forms that `shaders/common/instance.wgsl` reads.

use glam::{DMat3, DQuat, DVec4, Vec4};

use crate::render::gpu::records::GeneralLinear;

#[derive(Clone, Copy)]
pub(crate) enum Linear {
    /// A rotation with a uniform scale: a quaternion whose squared length is the scale.
    Similarity([f32; 4]),
    General(GeneralLinear),
}

impl Linear {
    /// Also gives the most that it stretches any length.
    pub fn of(matrix: DMat3) -> (Self, f64) {
        let gram = matrix.transpose() * matrix;
        let mean = (gram.x_axis.x + gram.y_axis.y + gram.z_axis.z) / 3.0;
        let determinant = matrix.determinant();
        if determinant > 0.0 && gram.abs_diff_eq(DMat3::IDENTITY * mean, 1e-7 * mean) {
            let scale = mean.sqrt();
            let rotation = DVec4::from(DQuat::from_mat3(&(matrix / scale))).normalize();
            return (Self::Similarity((rotation * scale.sqrt()).as_vec4().into()), scale);
        }
        let stretch = crate::spatial::most_stretch(matrix);
        let [x_axis, y_axis, z_axis] = matrix.as_mat3().to_cols_array_2d();
        let handedness = determinant.signum() as f32;
        (
            Self::General(GeneralLinear { x_axis, stretch: stretch as f32, y_axis, handedness, z_axis, padding: 0 }),
            stretch,
        )
    }

    pub fn matrix(&self) -> DMat3 {
        match *self {
            Self::Similarity(quaternion) => {
                let quaternion = Vec4::from(quaternion).as_dvec4();
                DMat3::from_quat(DQuat::from_vec4(quaternion.normalize())) * quaternion.length_squared()
            }
            Self::General(GeneralLinear { x_axis, y_axis, z_axis, .. }) => {
                DMat3::from_cols_array_2d(&[x_axis, y_axis, z_axis].map(|axis| axis.map(f64::from)))
            }
        }
    }
}
