//! A long list that is appended to and looked up in, of which little need be in memory.

use std::sync::Arc;

use bytemuck::Pod;

use super::{Extent, Scratch};
use crate::error::Result;

/// Short, since a file whose faces have no order misses at every look-up.
const PAGE_VALUES: usize = 256;
const CACHED_PAGES: usize = 4096;
const PAGES_PER_WRITE: usize = 16;
const WRITTEN_VALUES: usize = PAGES_PER_WRITE * PAGE_VALUES;

#[derive(Default)]
pub(crate) struct Column<T> {
    /// Without one, all stays in `latest`.
    scratch: Option<Arc<Scratch>>,
    /// The offset of each write.
    written: Vec<u64>,
    latest: Vec<T>,
    /// Each page has one place here, where it stands with its number.
    cache: Vec<Option<(usize, Vec<T>)>>,
}

impl<T: Pod> Column<T> {
    pub fn new(scratch: Option<&Arc<Scratch>>) -> Self {
        Self { scratch: scratch.cloned(), written: Vec::new(), latest: Vec::new(), cache: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.written.len() * WRITTEN_VALUES + self.latest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its latest values, or all if it has no file.
    pub fn in_memory(&mut self) -> &mut Vec<T> {
        &mut self.latest
    }

    pub fn push(&mut self, value: T) -> Result<()> {
        if let Some(scratch) = self.scratch.as_ref().filter(|_| self.latest.len() == WRITTEN_VALUES) {
            self.written.push(scratch.put(&self.latest)?.offset);
            self.latest.clear();
        }
        self.latest.push(value);
        Ok(())
    }

    /// None past its end.
    pub fn get(&mut self, index: usize) -> Result<Option<T>> {
        let written = self.written.len() * WRITTEN_VALUES;
        let Some(scratch) = self.scratch.as_ref().filter(|_| index < written) else {
            return Ok(self.latest.get(index - written).copied());
        };
        self.cache.resize(CACHED_PAGES, None);
        let page = index / PAGE_VALUES;
        let values = match &mut self.cache[page % CACHED_PAGES] {
            Some((number, values)) if *number == page => values,
            place => {
                let within = page % PAGES_PER_WRITE * PAGE_VALUES * size_of::<T>();
                let offset = self.written[page / PAGES_PER_WRITE] + within as u64;
                &mut place.insert((page, scratch.get(Extent { offset, count: PAGE_VALUES })?)).1
            }
        };
        Ok(Some(values[index % PAGE_VALUES]))
    }
}

#[test]
fn columns_that_share_a_file_give_back_what_they_took() {
    let scratch = Arc::new(Scratch::new(&std::env::temp_dir()).unwrap());
    let (mut plain, mut doubled) = (Column::new(Some(&scratch)), Column::new(Some(&scratch)));
    let count = 2 * CACHED_PAGES * PAGE_VALUES + 77;
    for number in 0..count {
        plain.push(number as u32).unwrap();
        doubled.push(2 * number as u64).unwrap();
    }
    assert!(plain.len() == count && plain.in_memory().len() == 77);
    for index in (0..30_000).map(|step| step * 7919 % count).chain([count - 1]) {
        assert_eq!(plain.get(index).unwrap(), Some(index as u32));
        assert_eq!(doubled.get(index).unwrap(), Some(2 * index as u64));
    }
    assert_eq!(plain.get(count).unwrap(), None);
}
