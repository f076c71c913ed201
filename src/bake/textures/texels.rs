//! Resizes images, averaging light rather than its encoding.

use std::sync::LazyLock;

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use crate::mesh::color::{linear_from_byte, srgb_from_linear};

/// Enough that every byte comes back as it was.
const LINEAR_STEPS: usize = 1 << 13;
static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=LINEAR_STEPS).map(|step| (255.0 * srgb_from_linear(step as f32 / LINEAR_STEPS as f32)).round() as u8).collect()
});

pub(super) struct Texels {
    pub size: UVec2,
    pub values: Vec<[u8; 4]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Filter {
    pub is_srgb: bool,
    /// Colours then count by their alpha, so that what cannot be seen does not bleed.
    pub has_alpha: bool,
    pub repeats: [bool; 2],
    pub nearest: bool,
}

impl From<image::RgbaImage> for Texels {
    fn from(image: image::RgbaImage) -> Self {
        let size = image.dimensions().into();
        Self {
            size,
            values: bytemuck::try_cast_vec(image.into_raw()).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec()),
        }
    }
}

impl Texels {
    pub fn resized(mut self, side: u32, filter: Filter) -> Self {
        while self.size != UVec2::splat(side) {
            // Four taps miss no texel as long as a step at most halves.
            self = self.resampled(self.size.map(|length| length.div_ceil(2).max(side)), filter);
        }
        self
    }

    fn resampled(&self, size: UVec2, filter: Filter) -> Self {
        let [columns, rows] =
            [0, 1].map(|axis| taps(self.size[axis], size[axis], filter.repeats[axis], filter.nearest));
        let encoded = &*ENCODED;
        let load = |x: usize, y: usize| {
            let bytes = self.values[y * self.size.x as usize + x];
            let [red, green, blue, _] =
                bytes.map(|byte| if filter.is_srgb { linear_from_byte(byte) } else { f32::from(byte) / 255.0 });
            // Never zero, so that a texel that cannot be seen keeps a colour.
            Vec4::new(red, green, blue, 1.0) * if filter.has_alpha { f32::from(bytes[3]) + 0.01 } else { 255.0 }
        };
        let mut values = vec![[0; 4]; size.element_product() as usize];
        values.par_chunks_mut(size.x as usize).zip(rows).for_each(|(row, (top, bottom, down))| {
            for (value, &(left, right, across)) in row.iter_mut().zip(&columns) {
                let mean = load(left, top)
                    .lerp(load(right, top), across)
                    .lerp(load(left, bottom).lerp(load(right, bottom), across), down);
                let encode = |linear: f32| match filter.is_srgb {
                    true => encoded[((linear * LINEAR_STEPS as f32 + 0.5) as usize).min(LINEAR_STEPS)],
                    false => (linear * 255.0 + 0.5) as u8,
                };
                *value =
                    [encode(mean.x / mean.w), encode(mean.y / mean.w), encode(mean.z / mean.w), (mean.w + 0.5) as u8];
            }
        });
        Self { size, values }
    }
}

/// For each new texel along an axis: the two old ones around its centre, and the second's weight.
fn taps(old: u32, new: u32, repeats: bool, nearest: bool) -> Vec<(usize, usize, f32)> {
    let within =
        |index: f64| if repeats { index.rem_euclid(old.into()) } else { index.clamp(0.0, f64::from(old - 1)) } as usize;
    let tap = |texel: u32| {
        let center = (f64::from(texel) + 0.5) * f64::from(old) / f64::from(new) - 0.5;
        let center = if nearest && new > old { center.round() } else { center };
        (within(center.floor()), within(center.floor() + 1.0), (center - center.floor()) as f32)
    };
    (0..new).map(tap).collect()
}
