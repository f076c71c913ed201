//! The linear part of an instance's transform, in the form that `shaders/common/instance.wgsl` reads.

use glam::{DMat3, DQuat, DVec3, DVec4, Vec4};

#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// A rotation with a uniform scale: a quaternion whose squared length is the scale.
    Similarity([f32; 4]),
    /// Columns. The first's w is the largest stretch, and the second's is the determinant's sign.
    General([[f32; 4]; 3]),
}

impl Shape {
    /// The shape, and the most that it stretches any length.
    pub fn of(linear: DMat3) -> (Self, f64) {
        let gram = linear.transpose() * linear;
        let mean = (gram.x_axis.x + gram.y_axis.y + gram.z_axis.z) / 3.0;
        let determinant = linear.determinant();
        if determinant > 0.0 && gram.abs_diff_eq(DMat3::IDENTITY * mean, 1e-7 * mean) {
            let scale = mean.sqrt();
            let rotation = DVec4::from(DQuat::from_mat3(&(linear / scale))).normalize();
            return (Self::Similarity((rotation * scale.sqrt()).as_vec4().into()), scale);
        }
        // No eigenvalue passes the largest sum of a row's magnitudes (Gershgorin), nor the trace.
        let rows = gram.x_axis.abs() + gram.y_axis.abs() + gram.z_axis.abs();
        let stretch = rows.max_element().min(3.0 * mean).sqrt();
        (Self::General(columns(linear, DVec3::new(stretch, determinant.signum(), 0.0))), stretch)
    }

    pub fn rows(&self) -> &[[f32; 4]] {
        match self {
            Self::Similarity(quaternion) => std::slice::from_ref(quaternion),
            Self::General(columns) => columns,
        }
    }

    pub fn linear(&self) -> DMat3 {
        match *self {
            Self::Similarity(quaternion) => {
                let quaternion = Vec4::from(quaternion).as_dvec4();
                DMat3::from_quat(DQuat::from_vec4(quaternion.normalize())) * quaternion.length_squared()
            }
            Self::General(columns) => DMat3::from_cols_array_2d(&columns.map(|[x, y, z, _]| [x, y, z].map(f64::from))),
        }
    }
}

/// A matrix's columns, with one value of `extra` after each.
pub(super) fn columns(matrix: DMat3, extra: DVec3) -> [[f32; 4]; 3] {
    std::array::from_fn(|column| matrix.col(column).extend(extra[column]).as_vec4().into())
}
