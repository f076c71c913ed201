//! Hands out ranges of numbers, and joins those that come back.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Default)]
pub(crate) struct Ranges {
    /// No number from here on is in use.
    end: u32,
    /// The gaps below `end`: from start to length, and by length and start.
    gaps: BTreeMap<u32, u32>,
    by_length: BTreeSet<(u32, u32)>,
}

impl Ranges {
    pub fn end(&self) -> u32 {
        self.end
    }

    /// The smallest gap that fits, or new numbers below `limit`.
    pub fn allocate(&mut self, length: u32, limit: u32) -> Option<Range<u32>> {
        let Some(&(gap, start)) = self.by_length.range((length, 0)..).next() else {
            self.end = self.end.checked_add(length).filter(|&end| end <= limit)?;
            return Some(self.end - length..self.end);
        };
        self.remove_gap(start, gap);
        self.add_gap(start + length..start + gap);
        Some(start..start + length)
    }

    pub fn free(&mut self, mut range: Range<u32>) {
        if let Some((&start, &gap)) =
            self.gaps.range(..range.start).next_back().filter(|(start, gap)| *start + *gap == range.start)
        {
            self.remove_gap(start, gap);
            range.start = start;
        }
        if let Some(&gap) = self.gaps.get(&range.end) {
            self.remove_gap(range.end, gap);
            range.end += gap;
        }
        if range.end == self.end { self.end = range.start } else { self.add_gap(range) }
    }

    fn add_gap(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.gaps.insert(range.start, range.end - range.start);
            self.by_length.insert((range.end - range.start, range.start));
        }
    }

    fn remove_gap(&mut self, start: u32, length: u32) {
        self.gaps.remove(&start);
        self.by_length.remove(&(length, start));
    }
}
