//! From how far a difference in look can be seen.
//!
//! A pixel averages what lies within about its width. A flaw's *visibility* is the largest width of a pixel, in grid
//! steps, at which that average is still off by [`VISIBLE`]. It is a length, and so can stand in for an error.

use glam::Vec3A;

use super::value::VISIBLE;
use crate::bake::simplify::topology::area_normal;

/// The share of a group's area that may look wrong. Any surface has a few flaws that no level lacks.
const TOLERATED_SHARE: f32 = 0.01;
/// A line of width w and difference d leaves d w / (sqrt(2 pi) s) under a Gaussian of width s.
const LINE_SPREAD: f32 = 2.5;

/// Of a line with this difference and width.
#[inline]
pub(super) fn line_visibility(difference: f32, width: f32) -> f32 {
    width * (difference / VISIBLE - 1.0).max(0.0) / LINE_SPREAD
}

/// A third of a triangle.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub area: f32,
    width: f32,
}

impl Spot {
    #[inline]
    pub fn of(corners @ [a, b, c]: [Vec3A; 3]) -> Self {
        let area = area_normal(corners).length() / 2.0;
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt();
        Self { area: area / 3.0, width: area / longest.max(1e-6) }
    }

    /// With this squared difference. A sliver fades as a line does.
    #[inline]
    pub fn visibility(self, contrast: f32) -> f32 {
        if contrast <= VISIBLE * VISIBLE {
            return 0.0;
        }
        let as_spot = (self.area * (contrast.sqrt() / VISIBLE - 1.0) / std::f32::consts::TAU).sqrt();
        as_spot.min(line_visibility(contrast.sqrt(), self.width))
    }
}

/// The area of flaws, by their visibility. A float's high bits count it in sixteenths of an octave.
pub(super) struct Flaws(Vec<f32>);

const FIRST_BIN: u32 = 1f32.to_bits() >> BIN_SHIFT;
const BIN_SHIFT: u32 = f32::MANTISSA_DIGITS - 5;
const BINS: usize = 16 * 26;

impl Flaws {
    pub fn new() -> Self {
        Self(vec![0.0; BINS])
    }

    #[inline]
    pub fn add(&mut self, visibility: f32, area: f32) {
        self.0[((visibility.to_bits() >> BIN_SHIFT).saturating_sub(FIRST_BIN) as usize).min(BINS - 1)] += area;
    }

    /// The least width of a pixel at which those that show are a tolerable share of `area`. Below one grid step it is zero.
    pub fn visibility(&self, area: f32) -> f32 {
        let mut left = TOLERATED_SHARE * area;
        let first_too_many = (1..BINS).rev().find(|&bin| {
            left -= self.0[bin];
            left < 0.0
        });
        first_too_many.map_or(0.0, |bin| f32::from_bits((FIRST_BIN + bin as u32 + 1) << BIN_SHIFT))
    }
}
