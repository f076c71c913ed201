//! Finds the vertices that stand at one position.

use rayon::prelude::*;

/// For each position, the index of the first that equals it.
pub(super) fn first_equal(positions: impl Iterator<Item = [i32; 3]>) -> Vec<u32> {
    let key = |([x, y, z], index): ([i32; 3], u32)| {
        [x as u32, y as u32, z as u32, index].iter().fold(0u128, |key, &word| key << 32 | u128::from(word))
    };
    let mut keys: Vec<u128> = positions.zip(0..).map(key).collect();
    keys.par_sort_unstable();
    let mut first = vec![0; keys.len()];
    for equal in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
        equal.iter().for_each(|&key| first[key as u32 as usize] = equal[0] as u32);
    }
    first
}
