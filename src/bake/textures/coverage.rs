//! Keeps an alpha mask's coverage the same at every mip level (after Castano, "Computing alpha
//! mipmaps", 2010). Averaged alpha would thin leaves and fences out as they recede.

use glam::Vec2;

use crate::asset::texture::Texels;

const SAMPLES: u32 = 8192;
/// Averaging leaves alphas close together. This spreads them, so that compression cannot reorder them.
const GAIN: f32 = 4.0;
/// Parts texels that averaging has made equal, such as all of a fine mesh's. In steps of alpha.
const NOISE: f32 = 24.0;

/// The share of the image where the filtered alpha is at least `cutoff`.
pub(super) fn measure(texels: &Texels, cutoff: u8) -> f32 {
    share_above(texels, cutoff, |index| texels.values[index][3])
}

fn share_above(texels: &Texels, cutoff: u8, alpha: impl Fn(usize) -> u8) -> f32 {
    let is_there = |&sample: &u32| {
        // The R2 sequence, which lines up with no pattern.
        let place = (Vec2::new(0.754_877_7, 0.569_840_3) * sample as f32).fract() * texels.size.as_vec2();
        let at = |x: u32, y: u32| {
            f32::from(alpha(
                ((place.y as u32 + y) % texels.size.y * texels.size.x + (place.x as u32 + x) % texels.size.x) as usize,
            ))
        };
        let column = |x: u32| at(x, 0) + (at(x, 1) - at(x, 0)) * place.y.fract();
        column(0) + (column(1) - column(0)) * place.x.fract() >= f32::from(cutoff)
    };
    (0..SAMPLES).filter(is_there).count() as f32 / SAMPLES as f32
}

/// The texels with their alpha changed so that they cover `wanted`.
pub(super) fn restored(texels: &Texels, cutoff: u8, wanted: f32) -> Texels {
    // Noise frays clean edges, so it is used only where it is needed.
    let clean = thresholded(texels, cutoff, wanted, 0.0);
    if (measure(&clean, cutoff) - wanted).abs() <= 0.03 * wanted {
        clean
    } else {
        thresholded(texels, cutoff, wanted, NOISE)
    }
}

fn thresholded(texels: &Texels, cutoff: u8, wanted: f32, noisiness: f32) -> Texels {
    let alpha = |index: usize, threshold: f32| match texels.values[index][3] {
        certain @ (0 | 255) => certain,
        own => {
            let noise = (Vec2::new(0.754_877_7, 0.569_840_3)
                .dot(Vec2::new((index % texels.size.x as usize) as f32, (index / texels.size.x as usize) as f32)))
            .fract();
            (f32::from(cutoff) + GAIN * (f32::from(own) + noisiness * (noise - 0.5) - threshold)) as u8
        }
    };
    let (mut low, mut high) = (-NOISE, 255.0 + NOISE);
    for _ in 0..10 {
        let middle = low.midpoint(high);
        *(if share_above(texels, cutoff, |index| alpha(index, middle)) > wanted { &mut low } else { &mut high }) =
            middle;
    }
    let values = texels
        .values
        .iter()
        .enumerate()
        .map(|(index, &[red, green, blue, _])| [red, green, blue, alpha(index, low.midpoint(high))]);
    Texels { size: texels.size, values: values.collect() }
}
