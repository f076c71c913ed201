//! One level of the hierarchy: boxes that each hold up to 64 children. The children are numbers, of instances or of leaves.

use bytemuck::Zeroable;
use glam::DVec3;

use crate::render::gpu::MirroredBuffer;
use crate::render::gpu::layout::CULL_LANES;
use crate::render::gpu::records::{HierarchyNode, split};
use crate::spatial::Bounds;

/// A child to each lane of a workgroup.
pub(super) const MOST_CHILDREN: usize = CULL_LANES as usize;
/// A node that is left with fewer gives them to others.
const FEWEST_CHILDREN: usize = MOST_CHILDREN / 4;
/// A child that would stretch its node's span more than this has strayed, and looks for another.
const MOST_STRETCH: f64 = 1.5;
const NO_PARENT: u32 = u32::MAX;

/// What the GPU does not need of a node.
#[derive(Clone, Copy)]
struct Node {
    /// It holds all children, and maybe places where one has been.
    bounds: Bounds,
    /// The shortest diagonal that it has had. Children that join do not raise it, or a crowd that mingles would widen it for ever.
    span: f64,
    /// Since `bounds` was last tight.
    changes: usize,
}

const UNUSED: Node = Node { bounds: Bounds::EMPTY, span: 0.0, changes: 0 };

pub(super) struct Level {
    pub records: MirroredBuffer<HierarchyNode>,
    nodes: Vec<Node>,
    unused: Vec<u32>,
    /// Of each child.
    parents: Vec<u32>,
}

/// What [`Level::follow`] leaves to its caller.
pub(super) struct Followed {
    /// The nodes whose box may be another, or that are gone.
    pub changed: Vec<u32>,
    /// The children that need a node.
    pub strays: Vec<u32>,
}

impl Level {
    pub fn new(device: &wgpu::Device, label: &'static str, most_bytes: u64) -> Self {
        let records = MirroredBuffer::new(device, label, most_bytes);
        Self { records, nodes: Vec::new(), unused: Vec::new(), parents: Vec::new() }
    }

    /// Unused nodes count too. They have no children.
    pub fn len(&self) -> u32 {
        self.nodes.len() as u32
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.unused.clear();
        self.parents.clear();
    }

    /// Empty for an unused node.
    pub fn bounds(&self, node: u32) -> Bounds {
        self.nodes[node as usize].bounds
    }

    pub fn children(&self, node: u32) -> &[u32] {
        let record = &self.records.values()[node as usize];
        &record.children[..record.count as usize]
    }

    /// Makes a node of children that have none.
    pub fn add(&mut self, children: &[u32], bounds_of: impl Fn(u32) -> Bounds) -> u32 {
        let node = self.unused.pop().unwrap_or_else(|| {
            self.nodes.push(UNUSED);
            self.len() - 1
        });
        self.records.edit(node as usize, 1)[0] = HierarchyNode::zeroed();
        children.iter().for_each(|&child| self.attach(node, child));
        self.refit(node, bounds_of);
        self.nodes[node as usize].span = diagonal(self.bounds(node));
        node
    }

    /// Of these nodes, the one that suits a child best: one that it enlarges little and, among those, a small one.
    pub fn nearest(&self, nodes: impl Iterator<Item = u32>, child: Bounds) -> Option<u32> {
        let used = nodes.map(|node| (node, self.bounds(node))).filter(|(_, bounds)| !bounds.is_empty());
        let costs = used.map(|(node, bounds)| (node, diagonal(bounds.union(child)) - 0.97 * diagonal(bounds)));
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(node, _)| node)
    }

    /// Puts a child into a node. Gives the node that it has had to make: for half of a full one, or for want of any.
    pub fn insert(&mut self, node: Option<u32>, child: u32, bounds_of: impl Fn(u32) -> Bounds) -> Option<u32> {
        let Some(node) = node else { return Some(self.add(&[child], bounds_of)) };
        if self.children(node).len() < MOST_CHILDREN {
            self.attach(node, child);
            self.widen(node, bounds_of(child));
            return None;
        }
        let mut children = placed(self.release(node).into_iter().chain([child]), &bounds_of);
        let (first, second) = divide(&mut children, MOST_CHILDREN / 2);
        // The first half takes the number that has just become unused.
        self.add(&numbers(first), &bounds_of);
        Some(self.add(&numbers(second), &bounds_of))
    }

    /// Makes room in a node for what has joined it, or has joined one of its children.
    pub fn widen(&mut self, node: u32, joined: Bounds) {
        self.set_bounds(node, self.bounds(node).union(joined));
    }

    /// Keeps up with children that have come, moved or gone. Those that are gone have empty bounds.
    pub fn follow(&mut self, mut children: Vec<u32>, bounds_of: impl Fn(u32) -> Bounds) -> Followed {
        children.sort_unstable();
        children.dedup();
        let (mut changed, mut strays) = (Vec::new(), Vec::new());
        for child in children {
            let bounds = bounds_of(child);
            if let Some(&node) = self.parents.get(child as usize).filter(|&&node| node != NO_PARENT) {
                changed.push(node);
                self.nodes[node as usize].changes += 1;
                let grown = self.bounds(node).union(bounds);
                if !bounds.is_empty() && diagonal(grown) <= MOST_STRETCH * self.nodes[node as usize].span {
                    self.set_bounds(node, grown);
                    continue;
                }
                self.detach(node, child);
            }
            strays.extend((!bounds.is_empty()).then_some(child));
        }
        changed.sort_unstable();
        changed.dedup();
        for &node in &changed {
            if self.children(node).len() < FEWEST_CHILDREN {
                strays.extend(self.release(node));
            } else if self.nodes[node as usize].changes >= MOST_CHILDREN / 2 {
                // By now the changes have paid for a look at every child.
                self.refit(node, &bounds_of);
            }
        }
        Followed { changed, strays }
    }

    fn attach(&mut self, node: u32, child: u32) {
        let record = &mut self.records.edit(node as usize, 1)[0];
        record.children[record.count as usize] = child;
        record.count += 1;
        self.parents.resize(self.parents.len().max(child as usize + 1), NO_PARENT);
        self.parents[child as usize] = node;
    }

    fn detach(&mut self, node: u32, child: u32) {
        let record = &mut self.records.edit(node as usize, 1)[0];
        record.count -= 1;
        if let Some(place) = record.children.iter().position(|&other| other == child) {
            record.children[place] = record.children[record.count as usize];
        }
        self.parents[child as usize] = NO_PARENT;
    }

    /// Makes a node unused, and gives its children.
    fn release(&mut self, node: u32) -> Vec<u32> {
        let children = self.children(node).to_vec();
        children.iter().for_each(|&child| self.parents[child as usize] = NO_PARENT);
        self.records.edit(node as usize, 1)[0].count = 0;
        self.nodes[node as usize] = UNUSED;
        self.unused.push(node);
        children
    }

    fn refit(&mut self, node: u32, bounds_of: impl Fn(u32) -> Bounds) {
        let bounds = self.children(node).iter().map(|&child| bounds_of(child)).fold(Bounds::EMPTY, Bounds::union);
        self.set_bounds(node, bounds);
        let Node { span, changes, .. } = &mut self.nodes[node as usize];
        (*span, *changes) = (span.min(diagonal(bounds)), 0);
    }

    fn set_bounds(&mut self, node: u32, bounds: Bounds) {
        if std::mem::replace(&mut self.nodes[node as usize].bounds, bounds) != bounds {
            let record = &mut self.records.edit(node as usize, 1)[0];
            (record.center_high, record.center_low) = split(bounds.center());
            // The second term is what a pair of floats, here or for the eye, loses of an f64.
            let rounding = 1e-6 * bounds.size().max_element() + 1e-13 * bounds.center().abs().max_element();
            record.half_size = (bounds.size() / 2.0 + rounding).as_vec3().into();
        }
    }
}

fn diagonal(bounds: Bounds) -> f64 {
    bounds.size().length()
}

/// A child, and where it is.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    center: DVec3,
    child: u32,
}

/// Those that have bounds.
pub(super) fn placed(children: impl Iterator<Item = u32>, bounds_of: impl Fn(u32) -> Bounds) -> Vec<Placed> {
    let boxes = children.map(|child| (child, bounds_of(child))).filter(|(_, bounds)| !bounds.is_empty());
    boxes.map(|(child, bounds)| Placed { center: bounds.center(), child }).collect()
}

/// In their own order, in which the GPU reads their records fastest.
pub(super) fn numbers(children: &[Placed]) -> Vec<u32> {
    let mut numbers: Vec<u32> = children.iter().map(|placed| placed.child).collect();
    numbers.sort_unstable();
    numbers
}

/// Cuts across the longest axis, so that the first part has `count`.
pub(super) fn divide(children: &mut [Placed], count: usize) -> (&mut [Placed], &mut [Placed]) {
    let axis = children.iter().map(|placed| placed.center).collect::<Bounds>().size().max_position();
    children.select_nth_unstable_by(count, |a, b| a.center[axis].total_cmp(&b.center[axis]));
    children.split_at_mut(count)
}
