//! What tells the calls of one pipeline apart.
//!
//! Immediate data is an optional feature. So one buffer holds every value that an argument can have, and a call binds
//! it at the offset of its own.

use super::layout::PYRAMID_LEVELS;

/// The alignment of uniforms that any device accepts.
const STRIDE: u32 = 256;
/// An argument is a number below this, and a bit.
const NUMBERS: u32 = PYRAMID_LEVELS;

/// Each is for the uniform of its name, whose slot the program must list.
#[derive(Clone, Copy)]
pub(crate) enum Argument {
    None,
    CullPass(u32),
    RasterCall { bin: u32, writes_ids: bool },
    ShadedBin(u32),
    PlanCall { what: u32, cull_pass: u32 },
    SourceLevel(u32),
}

impl Argument {
    pub(super) fn offset(self) -> Option<u32> {
        let (number, bit) = match self {
            Self::None => return None,
            Self::CullPass(number) | Self::ShadedBin(number) | Self::SourceLevel(number) => (number, 0),
            Self::RasterCall { bin, writes_ids } => (bin, writes_ids.into()),
            Self::PlanCall { what, cull_pass } => (what, cull_pass),
        };
        Some((2 * number + bit) * STRIDE)
    }

    /// The buffer's contents.
    pub(super) fn all_values() -> Vec<u32> {
        let mut words = vec![0; (2 * NUMBERS * STRIDE / 4) as usize];
        for (value, index) in words.chunks_mut(STRIDE as usize / 4).zip(0..) {
            value[..2].copy_from_slice(&[index / 2, index % 2]);
        }
        words
    }
}
