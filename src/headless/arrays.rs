//! A view's outputs as plain numbers.

use glam::{UVec2, Vec2, Vec3};

use crate::asset::cluster::unfold_normal;
use crate::mesh::color::linear_from_byte;
use crate::render::Output;

/// One of a view's outputs, decoded. Rows run from the top, and a pixel's values lie side by side.
///
/// | Output | Values of a pixel | The background |
/// |---|---|---|
/// | `Depth` | The distance along the camera's axis | Infinite |
/// | `Normal` | The world's x, y and z | 0 |
/// | `Albedo`, `Emission`, `Hdr` | Linear red, green and blue | 0, or for `Hdr` the sky |
/// | `Velocity` | Pixels in x and y | 0 |
/// | `Occlusion`, `Sunlight` | From 0 to 1 | 1 |
/// | `Instances`, `Stencil` | An integer | `u32::MAX`, and 0 |
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Array {
    /// Its width and height.
    pub size: UVec2,
    /// The values of one pixel.
    pub channels: usize,
    /// All values.
    pub values: Values,
}

/// The numbers of an [`Array`].
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Measures.
    Floats(Vec<f32>),
    /// Labels.
    Integers(Vec<u32>),
}

impl Array {
    /// `near` is the camera's.
    pub(super) fn decode(output: Output, size: UVec2, bytes: &[u8], near: f32) -> Self {
        let texels = || bytes.as_chunks::<4>().0.iter().copied();
        let halves = || bytes.as_chunks().0.iter().map(|&pair| f32::from(half::f16::from_le_bytes(pair)));
        let (channels, values) = match output {
            Output::Instances => (1, Values::Integers(texels().map(u32::from_le_bytes).collect())),
            Output::Stencil => (1, Values::Integers(bytes.iter().copied().map(u32::from).collect())),
            Output::Depth => (1, Values::Floats(texels().map(|texel| near / f32::from_le_bytes(texel)).collect())),
            Output::Occlusion | Output::Sunlight => {
                (1, Values::Floats(bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect()))
            }
            Output::Velocity => (2, Values::Floats(halves().collect())),
            Output::Normal => {
                (3, Values::Floats(texels().flat_map(|texel| normal(u32::from_le_bytes(texel)).to_array()).collect()))
            }
            Output::Albedo => (
                3,
                Values::Floats(
                    texels().flat_map(|[red, green, blue, _]| [red, green, blue].map(linear_from_byte)).collect(),
                ),
            ),
            Output::Hdr | Output::Emission => (
                3,
                Values::Floats(
                    halves().enumerate().filter_map(|(index, value)| (index % 4 < 3).then_some(value)).collect(),
                ),
            ),
        };
        Self { size, channels, values }
    }
}

fn normal(texel: u32) -> Vec3 {
    let is_background = texel >> 30 == 0;
    let folded = Vec2::new((texel & 1023) as f32, (texel >> 10 & 1023) as f32) / 511.5 - 1.0;
    if is_background { Vec3::ZERO } else { unfold_normal(folded) }
}
