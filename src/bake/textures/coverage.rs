//! Keeps an alpha mask's coverage the same at every mip level (after Castano, "Computing alpha
//! mipmaps", 2010). Averaged alpha would thin leaves and fences out as they recede.

use glam::{UVec2, Vec2};

use super::level::{Level, Room};
use crate::error::Result;

const SAMPLES: u32 = 8192;
/// Averaging leaves alphas close together. This spreads them, so that compression cannot reorder them.
const GAIN: f32 = 4.0;
/// Parts texels that averaging has made equal, such as all of a fine mesh's. In steps of alpha.
const NOISE: f32 = 24.0;

/// A place between four texels.
struct Sample {
    shares: Vec2,
    /// By column and row: each texel's place and alpha.
    texels: [[(UVec2, u8); 2]; 2],
}

fn samples(level: &Level) -> Vec<Sample> {
    let sample = |number: u32| {
        // The R2 sequence, which lines up with no pattern.
        let place = (Vec2::new(0.754_877_7, 0.569_840_3) * number as f32).fract() * level.size().as_vec2();
        let texel = |x: u32, y: u32| {
            let at = (place.as_uvec2() + UVec2::new(x, y)) % level.size();
            (at, level.texel(at)[3])
        };
        Sample { shares: place.fract(), texels: [0, 1].map(|x| [texel(x, 0), texel(x, 1)]) }
    };
    (0..SAMPLES).map(sample).collect()
}

/// The share of the image where the filtered alpha is at least `cutoff`.
pub(super) fn measure(level: &Level, cutoff: u8) -> f32 {
    share_above(&samples(level), cutoff, |_, alpha| alpha)
}

fn share_above(samples: &[Sample], cutoff: u8, changed: impl Fn(UVec2, u8) -> u8) -> f32 {
    let is_there = |Sample { shares, texels }: &&Sample| {
        let [left, right] = texels.map(|column| {
            let [top, bottom] = column.map(|(at, alpha)| f32::from(changed(at, alpha)));
            top + (bottom - top) * shares.y
        });
        left + (right - left) * shares.x >= f32::from(cutoff)
    };
    samples.iter().filter(is_there).count() as f32 / SAMPLES as f32
}

/// The level with its alpha changed so that it covers `wanted`.
pub(super) fn restored(level: &Level, cutoff: u8, wanted: f32, room: Room) -> Result<Level> {
    let samples = samples(level);
    // Noise frays clean edges, so it is used only where it is needed.
    let clean = Change::covering(wanted, &samples, cutoff, 0.0);
    let is_enough = (clean.coverage(&samples) - wanted).abs() <= 0.03 * wanted;
    let change = if is_enough { clean } else { Change::covering(wanted, &samples, cutoff, NOISE) };
    Level::from_rows(level.size(), room, |y, new_row| {
        for ((new, &[red, green, blue, alpha]), x) in new_row.iter_mut().zip(&*level.row(y)).zip(0..) {
            *new = [red, green, blue, change.alpha(UVec2::new(x, y), alpha)];
        }
    })
}

/// Moves the alpha of `threshold` to `cutoff`.
struct Change {
    cutoff: u8,
    threshold: f32,
    noisiness: f32,
}

impl Change {
    fn covering(wanted: f32, samples: &[Sample], cutoff: u8, noisiness: f32) -> Self {
        let (mut low, mut high) = (-NOISE, 255.0 + NOISE);
        for _ in 0..10 {
            let threshold = low.midpoint(high);
            let covers_more = Self { cutoff, threshold, noisiness }.coverage(samples) > wanted;
            *(if covers_more { &mut low } else { &mut high }) = threshold;
        }
        Self { cutoff, threshold: low.midpoint(high), noisiness }
    }

    fn coverage(&self, samples: &[Sample]) -> f32 {
        share_above(samples, self.cutoff, |at, alpha| self.alpha(at, alpha))
    }

    fn alpha(&self, at: UVec2, own: u8) -> u8 {
        if matches!(own, 0 | 255) {
            return own;
        }
        let noise = Vec2::new(0.754_877_7, 0.569_840_3).dot(at.as_vec2()).fract();
        (f32::from(self.cutoff) + GAIN * (f32::from(own) + self.noisiness * (noise - 0.5) - self.threshold)) as u8
    }
}
