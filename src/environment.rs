//! A panorama that lights a scene.

use std::f32::consts::{PI, TAU};
use std::path::Path;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, Vec3A};
use half::f16;
use image::ImageDecoder;
use rayon::prelude::*;

use crate::error::{Error, Fault, Result, ensure, fault};
use crate::files;

/// For the roughnesses from 0.2 to 1. At 1 the lobe is a cosine, so that layer serves diffuse light too.
pub(crate) const LAYERS: usize = 5;
pub(crate) const BLURRED_SIZE: UVec2 = UVec2::new(128, 64);
/// A larger panorama is shrunk to this.
const SHARP_SIZE: UVec2 = UVec2::new(4096, 2048);
const MOST_PIXELS: u64 = 1 << 27;

/// The light that comes from all around. Clones share their data, and are equal.
#[derive(Clone)]
pub struct Environment(pub(crate) Arc<Filtered>);

pub(crate) struct Filtered {
    pub size: UVec2,
    pub sharp: Vec<[f16; 4]>,
    pub blurred: [Vec<[f16; 4]>; LAYERS],
}

impl Environment {
    /// Reads a Radiance `.hdr` file, laid out as [`Environment::from_pixels`] says.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let bytes = files::read(path.as_ref())?;
        let read = || {
            let broken = |error| fault!("not a readable Radiance .hdr file: {error}");
            let decoder = image::codecs::hdr::HdrDecoder::new_nonstrict(bytes.as_slice()).map_err(broken)?;
            let size = UVec2::from(decoder.dimensions());
            // Its runs hold 127 pixels in eight bytes.
            let most = MOST_PIXELS.min(16 * bytes.len() as u64);
            ensure!(
                size.as_u64vec2().element_product() <= most,
                "it is {}x{}: more than it can hold, or than 16384x8192",
                size.x,
                size.y
            );
            let mut pixels = vec![[0.0; 3]; size.element_product() as usize];
            decoder.read_image(bytemuck::cast_slice_mut(&mut pixels)).map_err(broken)?;
            Self::from_pixels(size, &pixels).map_err(|error: Error| fault!("{error}"))
        };
        read().map_err(|fault: Fault| fault.in_file(path.as_ref()))
    }

    /// From an equirectangular panorama of linear radiance: top row first, with +Y at the top and -Z in the middle.
    pub fn from_pixels(size: UVec2, pixels: &[[f32; 3]]) -> Result<Self> {
        ensure!(
            !pixels.is_empty() && size.as_u64vec2().element_product() == pixels.len() as u64,
            "{} pixels are not {}x{}",
            pixels.len(),
            size.x,
            size.y
        );
        let narrow = |color: &Vec3A| color.min(Vec3A::splat(60_000.0)).extend(1.0).to_array().map(f16::from_f32);
        let blurred = blur(&resized(pixels, size, BLURRED_SIZE));
        let sharp = resized(pixels, size, size.min(SHARP_SIZE)).iter().map(narrow).collect();
        let blurred = std::array::from_fn(|layer| blurred.iter().map(|layers| narrow(&layers[layer])).collect());
        Ok(Self(Arc::new(Filtered { size: size.min(SHARP_SIZE), sharp, blurred })))
    }
}

/// Each new pixel is the mean of the old ones that it covers.
fn resized(pixels: &[[f32; 3]], old: UVec2, new: UVec2) -> Vec<Vec3A> {
    let span = |index: u32, axis: usize| {
        let [start, end] =
            [index, index + 1].map(|edge| (u64::from(edge) * u64::from(old[axis]) / u64::from(new[axis])) as usize);
        start..end.max(start + 1)
    };
    let mean = |index: u32| {
        let (columns, rows) = (span(index % new.x, 0), span(index / new.x, 1));
        let values = rows.clone().flat_map(|row| &pixels[row * old.x as usize..][columns.clone()]);
        let usable = values
            .map(|&color| Vec3A::from(color))
            .filter(|color| color.is_finite())
            .map(|color| color.max(Vec3A::ZERO));
        usable.sum::<Vec3A>() / (rows.len() * columns.len()) as f32
    };
    (0..new.element_product()).into_par_iter().map(mean).collect()
}

/// Convolves with GGX as seen head-on, as the split-sum approximation has it.
fn blur(radiance: &[Vec3A]) -> Vec<[Vec3A; LAYERS]> {
    let direction = |index: u32| {
        let place = (Vec2::new((index % BLURRED_SIZE.x) as f32, (index / BLURRED_SIZE.x) as f32) + 0.5)
            / BLURRED_SIZE.as_vec2();
        let ((across, back), (flat, up)) = (((place.x - 0.5) * TAU).sin_cos(), (place.y * PI).sin_cos());
        // With the texel's share of the sphere.
        (Vec3A::from(Vec3::new(flat * across, up, -flat * back)), flat)
    };
    let directions: Vec<(Vec3A, f32)> = (0..BLURRED_SIZE.element_product()).map(direction).collect();
    let alphas_squared: [f32; LAYERS] = std::array::from_fn(|layer| ((layer + 1) as f32 / LAYERS as f32).powi(4));
    let convolve = |&(normal, _): &(Vec3A, f32)| {
        let mut sums = [glam::Vec4::ZERO; LAYERS];
        for (&(toward, area), color) in directions.iter().zip(radiance) {
            let cosine = normal.dot(toward);
            for (sum, alpha_squared) in sums.iter_mut().zip(alphas_squared).filter(|_| cosine > 0.0) {
                *sum +=
                    color.extend(1.0) * (cosine * area / (1.0 + (1.0 + cosine) / 2.0 * (alpha_squared - 1.0)).powi(2));
            }
        }
        sums.map(|sum| Vec3A::from_vec4(sum / sum.w))
    };
    directions.par_iter().map(convolve).collect()
}

impl PartialEq for Environment {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Environment").field("size", &self.0.size).finish_non_exhaustive()
    }
}
