//! Numbers for distinct values.

use rustc_hash::FxHashMap;

/// Numbers distinct values in the order in which they are first seen.
pub(super) struct Numbering<T> {
    numbers: FxHashMap<T, u32>,
    pub values: Vec<T>,
}

impl<T: Copy + Eq + std::hash::Hash> Numbering<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        let numbers = FxHashMap::with_capacity_and_hasher(capacity, Default::default());
        Self { numbers, values: Vec::with_capacity(capacity) }
    }

    pub fn number(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }
}
