//! Compresses texels to BC7.

use block_compression::{BC7Settings, CompressionVariant, decode, encode};
use rayon::prelude::*;

use super::texels::Texels;

/// A block in which the fastest encoder misses a channel by more has several hues, and gets a slower one.
const MOST_FAST_ERROR: u8 = 20;
/// In a level this small a block spans a large part of the model, with all its hues. It costs little to encode well.
const LARGEST_FINE_SIDE: u32 = 32;
const MOST_FINE_ERROR: u8 = 6;

pub(super) fn compress(texels: &Texels, has_alpha: bool) -> Vec<u8> {
    let is_fine = texels.size.x <= LARGEST_FINE_SIDE;
    let most_error = if is_fine { MOST_FINE_ERROR } else { MOST_FAST_ERROR };
    let [fast, careful] = match has_alpha {
        true if is_fine => [BC7Settings::alpha_ultrafast(), BC7Settings::alpha_basic()],
        false if is_fine => [BC7Settings::opaque_ultra_fast(), BC7Settings::opaque_basic()],
        true => [BC7Settings::alpha_ultrafast(), BC7Settings::alpha_fast()],
        false => [BC7Settings::opaque_ultra_fast(), BC7Settings::opaque_very_fast()],
    }
    .map(CompressionVariant::BC7);
    let (side, across) = (texels.size.x as usize, texels.size.x.div_ceil(4) as usize);
    let block = |index: usize| {
        // A level smaller than a block repeats within it.
        let source: [[u8; 4]; 16] = std::array::from_fn(|i| {
            texels.values[(index / across * 4 + i / 4) % side * side + (index % across * 4 + i % 4) % side]
        });
        let (mut code, mut decoded) = ([0; 16], [[0; 4]; 16]);
        encode::compress_rgba8(fast, source.as_flattened(), &mut code, 4, 4, 16);
        decode::decompress_blocks_as_rgba8(fast, 4, 4, &code, decoded.as_flattened_mut());
        let misses = |(own, other): (&[u8; 4], [u8; 4])| {
            (0..3 + usize::from(has_alpha)).any(|channel| own[channel].abs_diff(other[channel]) > most_error)
        };
        if source.iter().zip(decoded).any(misses) {
            encode::compress_rgba8(careful, source.as_flattened(), &mut code, 4, 4, 16);
        }
        code
    };
    (0..across * across).into_par_iter().with_min_len(64).map(block).collect::<Vec<_>>().into_flattened()
}
