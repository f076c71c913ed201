//! Makes the next mip level, averaging light rather than its encoding.

use std::sync::LazyLock;

use glam::Vec4;

use super::level::{Level, Room};
use crate::error::Result;
use crate::mesh::color::{linear_from_byte, srgb_from_linear};

/// Enough that every byte comes back as it was.
const LINEAR_STEPS: usize = 1 << 13;
static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=LINEAR_STEPS).map(|step| (255.0 * srgb_from_linear(step as f32 / LINEAR_STEPS as f32)).round() as u8).collect()
});

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Filter {
    pub is_srgb: bool,
    /// Colours then count by their alpha, so that what cannot be seen does not bleed.
    pub has_alpha: bool,
}

/// Half as large, rounded up. `repeats` tells for each axis whether the far side lies beyond an edge.
pub(super) fn halved(level: &Level, filter: Filter, repeats: [bool; 2], room: Room) -> Result<Level> {
    let [columns, rows] = [0, 1].map(|axis| taps(level.size()[axis], repeats[axis]));
    let encoded = &*ENCODED;
    let linear: [f32; 256] =
        std::array::from_fn(|byte| if filter.is_srgb { linear_from_byte(byte as u8) } else { byte as f32 / 255.0 });
    let load = |[red, green, blue, alpha]: [u8; 4]| {
        let [red, green, blue] = [red, green, blue].map(|byte| linear[usize::from(byte)]);
        // Never zero, so that a texel that cannot be seen keeps a colour.
        Vec4::new(red, green, blue, 1.0) * if filter.has_alpha { f32::from(alpha) + 0.01 } else { 255.0 }
    };
    let encode = |linear: f32| match filter.is_srgb {
        true => encoded[((linear * LINEAR_STEPS as f32 + 0.5) as usize).min(LINEAR_STEPS)],
        false => (linear * 255.0 + 0.5) as u8,
    };
    Level::from_rows(level.size().map(|length| length.div_ceil(2)), room, |number, new_row| {
        let mut sums = vec![Vec4::ZERO; level.size().x as usize];
        for &(row, weight) in &rows[number as usize] {
            sums.iter_mut().zip(&*level.row(row as u32)).for_each(|(sum, &texel)| *sum += load(texel) * weight);
        }
        for (value, old_columns) in new_row.iter_mut().zip(&columns) {
            let mean: Vec4 = old_columns.iter().map(|&(column, weight)| sums[column] * weight).sum();
            *value = [encode(mean.x / mean.w), encode(mean.y / mean.w), encode(mean.z / mean.w), (mean.w + 0.5) as u8];
        }
    })
}

/// For each new texel along an axis: the old ones within one of its centre, each with its share.
///
/// That is two old texels in all, even where an odd length makes a new one a little narrower. Stripes of one texel
/// would otherwise leave bands.
fn taps(old: u32, repeats: bool) -> Vec<Vec<(usize, f32)>> {
    let (new, old) = (old.div_ceil(2), f64::from(old));
    let within = |index: f64| if repeats { index.rem_euclid(old) } else { index.clamp(0.0, old - 1.0) } as usize;
    let of_texel = |texel: u32| {
        let start = (f64::from(texel) + 0.5) * old / f64::from(new) - 1.0;
        let (first, beyond) = (start.floor(), (start - start.floor()) as f32);
        let shares = [(0.0, 1.0 - beyond), (1.0, 1.0), (2.0, beyond)].into_iter().filter(|&(_, share)| share > 0.0);
        shares.map(|(step, share)| (within(first + step), share / 2.0)).collect()
    };
    (0..new).map(of_texel).collect()
}
