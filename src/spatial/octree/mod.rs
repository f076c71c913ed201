//! A loose octree (Ulrich, "Loose octrees", 2000) in flat arrays.
//!
//! An element lies in the deepest cell that holds its centre and is no smaller than it is. Queries go by the box around
//! all that has been in a cell, which is within twice the cell and mostly much tighter.

mod queries;

use glam::{BVec3, DVec3};

use crate::error::{Result, ensure};
use crate::spatial::Bounds;

const ROOT: u32 = 0;
/// Keeps the depth, and so the recursion, to some two hundred levels.
const LARGEST: f64 = 1e30;

/// An element of an [`Octree`]. It stays the same while the element moves, and goes stale when that is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ElementId {
    index: u32,
    generation: u32,
}

/// Finds things by their boxes. It grows to hold whatever it is given.
#[derive(Clone, Debug)]
pub struct Octree<T> {
    /// The root, and then blocks of eight siblings.
    cells: Vec<Cell>,
    free_blocks: Vec<u32>,
    slots: Vec<Slot<T>>,
    free_slots: Vec<u32>,
    leaf_limit: usize,
    smallest_size: f64,
}

#[derive(Clone, Debug)]
struct Cell {
    /// Holds every element here and below.
    reach: Bounds,
    /// The first of eight; `ROOT` for a leaf.
    children: u32,
    parent: u32,
    /// Elements here and below.
    count: usize,
    /// Each one's box and slot.
    members: Vec<(Bounds, u32)>,
    center: DVec3,
    half_size: f64,
}

#[derive(Clone, Debug)]
struct Slot<T> {
    value: Option<T>,
    generation: u32,
    cell: u32,
    member: u32,
}

impl Cell {
    fn empty(center: DVec3, half_size: f64, parent: u32) -> Self {
        Self { reach: Bounds::EMPTY, children: ROOT, parent, count: 0, members: Vec::new(), center, half_size }
    }

    fn fits(&self, bounds: &Bounds) -> bool {
        (bounds.center() - self.center).abs().max_element() <= self.half_size
            && bounds.size().max_element() <= 2.0 * self.half_size
    }

    fn child_for(&self, bounds: &Bounds) -> Option<u32> {
        (self.children != ROOT && bounds.size().max_element() <= self.half_size)
            .then(|| self.children + bounds.center().cmpge(self.center).bitmask())
    }
}

impl<T> Default for Octree<T> {
    /// With leaves of 16 elements, and cells down to a millionth of a unit.
    fn default() -> Self {
        Self::new(16, 1e-6)
    }
}

impl<T> Octree<T> {
    /// A leaf splits when it has more than `leaf_limit` elements, unless its children would be narrower than `smallest_size`.
    /// A subtree with half as many becomes a leaf again.
    pub fn new(leaf_limit: usize, smallest_size: f64) -> Self {
        Self {
            cells: vec![Cell::empty(DVec3::ZERO, 1.0, ROOT)],
            free_blocks: Vec::new(),
            slots: Vec::new(),
            free_slots: Vec::new(),
            leaf_limit: leaf_limit.max(1),
            smallest_size: if smallest_size > 0.0 {
                smallest_size.clamp(1.0 / LARGEST, LARGEST)
            } else {
                1.0 / LARGEST
            },
        }
    }

    /// How many elements it holds.
    pub fn len(&self) -> usize {
        self.cells[ROOT as usize].count
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// An element and its box, unless it has been removed.
    pub fn get(&self, id: ElementId) -> Option<(&T, Bounds)> {
        let slot = self.slots.get(id.index as usize).filter(|slot| slot.generation == id.generation)?;
        Some((slot.value.as_ref()?, self.cells[slot.cell as usize].members[slot.member as usize].0))
    }

    /// Adds an element. It is an error if its box is empty, or reaches past 1e30.
    pub fn insert(&mut self, bounds: Bounds, value: T) -> Result<ElementId> {
        check(&bounds)?;
        let index = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(Slot { value: None, generation: 0, cell: ROOT, member: 0 });
            self.slots.len() as u32 - 1
        });
        self.slots[index as usize].value = Some(value);
        self.grow_to_fit(&bounds);
        self.sink(ROOT, (bounds, index));
        Ok(ElementId { index, generation: self.slots[index as usize].generation })
    }

    /// Gives an element another box, at a cost that follows how far it moves.
    pub fn set_bounds(&mut self, id: ElementId, bounds: Bounds) -> Result<()> {
        check(&bounds)?;
        ensure!(self.get(id).is_some(), "the element has been removed");
        self.grow_to_fit(&bounds);
        let holds = |cell: &u32| *cell == ROOT || self.cells[*cell as usize].fits(&bounds);
        let top = self.path_up(self.slots[id.index as usize].cell).find(holds).unwrap_or(ROOT);
        self.lift(id.index, top, false);
        self.sink(top, (bounds, id.index));
        let mut cell = top;
        while cell != ROOT {
            cell = self.cells[cell as usize].parent;
            let reach = &mut self.cells[cell as usize].reach;
            if std::mem::replace(reach, reach.union(bounds)) == *reach {
                break;
            }
        }
        Ok(())
    }

    /// Takes an element out, unless it has been removed.
    pub fn remove(&mut self, id: ElementId) -> Option<T> {
        self.get(id)?;
        self.lift(id.index, ROOT, true);
        self.free_slots.push(id.index);
        let slot = &mut self.slots[id.index as usize];
        slot.generation = slot.generation.wrapping_add(1);
        slot.value.take()
    }

    fn path_up(&self, cell: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(cell), |&cell| (cell != ROOT).then(|| self.cells[cell as usize].parent))
    }

    /// Puts an element as deep below `cell` as it goes.
    fn sink(&mut self, mut cell: u32, member: (Bounds, u32)) {
        loop {
            let here = &mut self.cells[cell as usize];
            (here.reach, here.count) = (here.reach.union(member.0), here.count + 1);
            match here.child_for(&member.0) {
                Some(child) => cell = child,
                None => break,
            }
        }
        self.join(cell, member);
        let here = &self.cells[cell as usize];
        if here.children == ROOT && here.members.len() > self.leaf_limit && here.half_size >= self.smallest_size {
            self.add_children(cell);
            let here = &mut self.cells[cell as usize];
            here.count = 0;
            std::mem::take(&mut here.members).into_iter().for_each(|member| self.sink(cell, member));
        }
    }

    fn join(&mut self, cell: u32, member: (Bounds, u32)) {
        let (members, slot) = (&mut self.cells[cell as usize].members, &mut self.slots[member.1 as usize]);
        (slot.cell, slot.member) = (cell, members.len() as u32);
        members.push(member);
    }

    /// Takes an element out of the subtree of `top`, and collapses what has become thin.
    fn lift(&mut self, index: u32, top: u32, may_collapse_top: bool) {
        let Slot { mut cell, member, .. } = self.slots[index as usize];
        let members = &mut self.cells[cell as usize].members;
        members.swap_remove(member as usize);
        if let Some(&(_, moved)) = members.get(member as usize) {
            self.slots[moved as usize].member = member;
        }
        loop {
            let here = &mut self.cells[cell as usize];
            here.count -= 1;
            let parent = here.parent;
            if here.count <= self.leaf_limit / 2 && (cell != top || may_collapse_top) {
                self.collapse(cell, cell);
                let here = &mut self.cells[cell as usize];
                here.reach = here.members.iter().map(|member| member.0).fold(Bounds::EMPTY, Bounds::union);
            }
            if cell == top {
                return;
            }
            cell = parent;
        }
    }

    /// Frees all below `cell`, and moves their elements to `into`.
    fn collapse(&mut self, cell: u32, into: u32) {
        let first = std::mem::replace(&mut self.cells[cell as usize].children, ROOT);
        if first != ROOT {
            for child in first..first + 8 {
                std::mem::take(&mut self.cells[child as usize].members)
                    .into_iter()
                    .for_each(|member| self.join(into, member));
                self.collapse(child, into);
            }
            self.free_blocks.push(first);
        }
    }

    fn add_children(&mut self, cell: u32) -> u32 {
        let (center, half) = (self.cells[cell as usize].center, self.cells[cell as usize].half_size / 2.0);
        let block: [Cell; 8] = std::array::from_fn(|octant| {
            let is_high = BVec3::new(octant & 1 != 0, octant & 2 != 0, octant & 4 != 0);
            Cell::empty(DVec3::select(is_high, center + half, center - half), half, cell)
        });
        let first = self.free_blocks.pop().unwrap_or(self.cells.len() as u32);
        self.cells.splice(first as usize..self.cells.len().min(first as usize + 8), block);
        self.cells[cell as usize].children = first;
        first
    }

    /// Doubles the root toward a box until that fits.
    fn grow_to_fit(&mut self, bounds: &Bounds) {
        if self.is_empty() && self.cells[ROOT as usize].children == ROOT {
            self.cells[ROOT as usize] =
                Cell::empty(bounds.center(), bounds.size().max_element().max(self.smallest_size), ROOT);
        }
        while !self.cells[ROOT as usize].fits(bounds) {
            let root = &mut self.cells[ROOT as usize];
            let toward = (bounds.center() - root.center).signum();
            let (center, half_size) = (root.center + toward * root.half_size, 2.0 * root.half_size);
            if root.children == ROOT {
                (root.center, root.half_size) = (center, half_size);
                continue;
            }
            let old = std::mem::replace(
                root,
                Cell { reach: root.reach, count: root.count, ..Cell::empty(center, half_size, ROOT) },
            );
            let place = self.add_children(ROOT) + toward.cmplt(DVec3::ZERO).bitmask();
            (old.children..old.children + 8).for_each(|child| self.cells[child as usize].parent = place);
            old.members.iter().for_each(|&(_, slot)| self.slots[slot as usize].cell = place);
            self.cells[place as usize] = old;
        }
    }

    #[cfg(test)]
    pub(crate) fn cell_count(&self) -> usize {
        self.cells.len() - 8 * self.free_blocks.len()
    }
}

fn check(bounds: &Bounds) -> Result<()> {
    ensure!(is_usable(bounds), "the box from {} to {} is empty, or reaches past {LARGEST:e}", bounds.min, bounds.max);
    Ok(())
}

pub(crate) fn is_usable(bounds: &Bounds) -> bool {
    !bounds.is_empty() && bounds.min.abs().max(bounds.max.abs()).max_element() <= LARGEST
}
