//! Location, rotation and scale, kept apart so that each can follow a rule of its own.

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};

use crate::error::{Fault, ensure, fault};

/// Scales, then turns, then moves.
///
/// In `parent * child`, scales multiply axis by axis. So a turned child of a stretched parent is stretched along its own
/// axes and never sheared, and any world transform can be kept under any parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Where the origin lands.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// Along each axis. A negative one mirrors.
    pub scale: DVec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::at(DVec3::ZERO);

    /// Only moves.
    pub const fn at(translation: DVec3) -> Self {
        Self { translation, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }

    /// With this rotation in place of its own.
    pub fn with_rotation(self, rotation: DQuat) -> Self {
        Self { rotation, ..self }
    }

    /// With this scale in place of its own.
    pub fn with_scale(self, scale: DVec3) -> Self {
        Self { scale, ..self }
    }

    /// Turned so that its -Z, which is forward, points at `target`, and its +Y as far up as can be.
    pub fn looking_at(self, target: DVec3) -> Self {
        let Some(back) = (self.translation - target).try_normalize() else { return self };
        let right = DVec3::Y.cross(back).try_normalize().unwrap_or(DVec3::X);
        self.with_rotation(DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize())
    }

    /// A point of its own space in its parent's.
    pub fn transform_point(&self, point: DVec3) -> DVec3 {
        self.translation + self.rotation * (self.scale * point)
    }

    /// The child for which `parent * child` is this. Along an axis that the parent scales to nothing, there is none.
    pub fn relative_to(self, parent: Self) -> Self {
        let scale = parent.scale.map(|scale| if scale.is_normal() { scale } else { 1.0 });
        let back = parent.rotation.conjugate();
        Self {
            translation: back * (self.translation - parent.translation) / scale,
            rotation: mirrored(back * self.rotation, parent.scale).normalize(),
            scale: self.scale / scale,
        }
    }

    /// With a rotation of unit length. One that is close enough keeps its bits, so that saving and loading changes nothing.
    pub(in crate::scene) fn checked(self) -> Result<Self, Fault> {
        ensure!(self.translation.is_finite() && self.scale.is_finite(), "its transform is not finite");
        Ok(self.with_rotation(unit(self.rotation)?))
    }
}

pub(in crate::scene) fn unit(rotation: DQuat) -> Result<DQuat, Fault> {
    if (rotation.length_squared() - 1.0).abs() < 1e-14 {
        return Ok(rotation);
    }
    let unit = DVec4::from(rotation).try_normalize();
    unit.map(DQuat::from_vec4).ok_or_else(|| fault!("its rotation has no length; none is [0, 0, 0, 1]"))
}

/// The rotation as it looks in the mirrors that a scale's signs stand for.
fn mirrored(rotation: DQuat, scale: DVec3) -> DQuat {
    let signs = scale.signum();
    DQuat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w))
}

impl std::ops::Mul for Transform {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self {
            translation: self.transform_point(child.translation),
            rotation: self.rotation * mirrored(child.rotation, self.scale),
            scale: self.scale * child.scale,
        }
    }
}

impl From<Transform> for DAffine3 {
    fn from(transform: Transform) -> Self {
        Self::from_scale_rotation_translation(transform.scale, transform.rotation, transform.translation)
    }
}

impl From<DAffine3> for Transform {
    /// Leaves out any shear.
    fn from(affine: DAffine3) -> Self {
        let DMat3 { x_axis, y_axis, z_axis } = affine.matrix3;
        let mirror = if affine.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let x = (mirror * x_axis).normalize_or(DVec3::X);
        let y = y_axis.reject_from_normalized(x).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
        Self {
            translation: affine.translation,
            rotation: DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize(),
            scale: DVec3::new(mirror * x_axis.length(), y_axis.length(), z_axis.length()),
        }
    }
}

/// The shortest turn from one direction to another, exact also where they are nearly alike or opposed. None if either has no length.
pub(in crate::scene) fn turn(from: DVec3, to: DVec3) -> DQuat {
    let Some((from, to)) = from.try_normalize().zip(to.try_normalize()) else { return DQuat::IDENTITY };
    let axis = Some(from.cross(to).reject_from_normalized(from)).filter(|axis| axis.length() > 1e-14);
    DQuat::from_axis_angle(
        axis.map_or_else(|| from.any_orthonormal_vector(), DVec3::normalize),
        from.cross(to).length().atan2(from.dot(to)),
    )
}
