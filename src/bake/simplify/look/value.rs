//! The look at one point of a surface.

use std::ops::{Add, AddAssign, Mul, Sub};

use glam::{Vec3A, Vec4};

use crate::asset::cluster::{Vertex, decode_normal, encode_normal};
use crate::bake::heritage::Residual;
use crate::mesh::color::{linear_from_byte, srgb_from_linear};

/// A difference that can just be seen: four degrees between normals.
pub(super) const VISIBLE: f32 = 0.07;
/// The squared difference between two materials or two places of a texture, where nothing more is known of them.
pub(super) const UNLIKE: f32 = 0.1;
/// From sRGB to that scale, on which eight levels can just be seen.
const COLOR_SCALE: f32 = VISIBLE * 255.0 / 8.0;
/// Below this linear value, sRGB is about a straight line.
pub(super) const DARKEST: f32 = 0.004;
/// Residuals run from -2 to 2.
const FIXED_ONE: f32 = 16_383.0;

/// A normal and a colour, in the form in which the shaders interpolate them.
#[derive(Clone, Copy, Default)]
pub(in crate::bake::simplify) struct Look {
    pub normal: Vec3A,
    /// Linear.
    pub color: Vec4,
}

impl Look {
    /// `is_painted` says that alpha is no part of the colour.
    pub fn of(vertex: &Vertex, is_painted: bool) -> Self {
        let [red, green, blue, alpha] = vertex.color;
        let [red, green, blue] = [red, green, blue].map(linear_from_byte);
        let alpha = if is_painted { 1.0 } else { f32::from(alpha) / 255.0 };
        Self { normal: decode_normal(vertex.normal).into(), color: Vec4::new(red, green, blue, alpha) }
    }

    pub fn encoded_normal(&self) -> [u16; 2] {
        encode_normal(self.normal.into())
    }

    pub fn encoded_color(&self) -> [u8; 4] {
        let [red, green, blue, alpha] = self.color.max(Vec4::ZERO).to_array();
        let [red, green, blue] = [red, green, blue].map(srgb_from_linear);
        [red, green, blue, alpha].map(|value| (255.0 * value + 0.5) as u8)
    }

    #[inline]
    pub fn of_residual(residual: &Residual) -> Self {
        Self { normal: Vec3A::from_vec4(residual.normal.as_vec4()), color: residual.color.as_vec4() }
            * FIXED_ONE.recip()
    }

    #[inline]
    pub fn to_residual(self, uv: Vec4) -> Residual {
        let fixed = self * FIXED_ONE;
        Residual { normal: fixed.normal.extend(0.0).as_i16vec4(), color: fixed.color.as_i16vec4(), uv: uv.as_i16vec4() }
    }

    #[inline]
    pub fn blend([a, b, c]: &[Self; 3], weights: Vec3A) -> Self {
        *a * weights.x + *b * weights.y + *c * weights.z
    }

    /// The squared difference in colour, on the scale of [`VISIBLE`]. sRGB rises about as the square root does.
    #[inline]
    pub fn color_contrast(&self, other: &Self) -> f32 {
        let difference = self.color - other.color;
        let mean = ((self.color + other.color) * 0.5).max(Vec4::splat(DARKEST));
        (difference * difference / mean).max_element() * (0.25 * COLOR_SCALE * COLOR_SCALE)
    }
}

impl Add for Look {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { normal: self.normal + other.normal, color: self.color + other.color }
    }
}

impl AddAssign for Look {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Look {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { normal: self.normal - other.normal, color: self.color - other.color }
    }
}

impl Mul<f32> for Look {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self { normal: self.normal * factor, color: self.color * factor }
    }
}
