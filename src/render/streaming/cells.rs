//! Lets things that are small and always resident share a pool's slots.

use std::collections::BTreeSet;

/// One of the equal shares of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cell {
    /// How many the slot has.
    pub count: u32,
    pub slot: u32,
    pub number: u32,
}

#[derive(Default)]
pub(super) struct Cells {
    free: BTreeSet<Cell>,
}

impl Cells {
    /// A free one in a slot that has this many.
    pub fn take(&mut self, count: u32) -> Option<Cell> {
        let first = self.free.range(Cell { count, slot: 0, number: 0 }..).next().copied();
        first.filter(|cell| cell.count == count).inspect(|cell| _ = self.free.remove(cell))
    }

    /// Divides a slot, and takes its first cell.
    pub fn divide(&mut self, slot: u32, count: u32) -> Cell {
        self.free.extend((1..count).map(|number| Cell { count, slot, number }));
        Cell { count, slot, number: 0 }
    }

    /// Gives the slot back once all of it is free.
    pub fn free(&mut self, cell: Cell) -> Option<u32> {
        self.free.insert(cell);
        let siblings = || (0..cell.count).map(|number| Cell { number, ..cell });
        let is_empty = siblings().all(|sibling| self.free.contains(&sibling));
        is_empty.then(|| {
            siblings().for_each(|sibling| _ = self.free.remove(&sibling));
            cell.slot
        })
    }
}
