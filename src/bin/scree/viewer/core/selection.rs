//! The nodes and parts that are selected.

use std::collections::{BTreeMap, BTreeSet};

use scree::scene::{NodeId, Scene};

use super::document::name_of;

/// A node, or one of the parts of its mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Item {
    pub node: NodeId,
    pub part: Option<usize>,
}

impl From<NodeId> for Item {
    fn from(node: NodeId) -> Self {
        Self { node, part: None }
    }
}

impl Item {
    pub fn exists(self, scene: &Scene) -> bool {
        match self.part {
            Some(part) => scene.parts(self.node).is_some_and(|parts| part < parts.nodes().len()),
            None => scene.node(self.node).is_some(),
        }
    }

    /// What it is called in panels.
    pub fn name(self, scene: &Scene) -> String {
        let Some(part) = self.part else { return name_of(scene, self.node) };
        let name = scene.parts(self.node).and_then(|parts| parts.nodes().get(part)).map(|part| &part.name);
        name.filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| format!("part {part}"))
    }

    pub fn parent(self, scene: &Scene) -> Option<Self> {
        match self.part {
            Some(part) => Some(Self { part: scene.parts(self.node)?.nodes().get(part)?.parent, ..self }),
            None => Some(scene.parent(self.node)?.0.into()),
        }
    }

    pub fn is_hidden(self, scene: &Scene) -> bool {
        let of_node = || scene.node(self.node).is_some_and(|node| node.is_hidden);
        self.part.map_or_else(of_node, |part| scene.is_part_hidden(self.node, part))
    }

    pub fn is_ghost(self, scene: &Scene) -> bool {
        let of_node = || scene.node(self.node).is_some_and(|node| node.is_ghost);
        self.part.map_or_else(of_node, |part| scene.is_part_ghost(self.node, part))
    }
}

/// Whether a node's mesh has parts worth telling apart.
pub fn has_parts(scene: &Scene, node: NodeId) -> bool {
    scene.parts(node).is_some_and(|parts| parts.nodes().iter().filter(|part| part.mesh.is_some()).nth(1).is_some())
}

#[derive(Clone, Default, PartialEq)]
pub struct Selection {
    items: BTreeSet<Item>,
    latest: Option<Item>,
}

impl<T: Into<Item>> FromIterator<T> for Selection {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: BTreeSet<Item> = items.into_iter().map(Into::into).collect();
        Self { latest: items.first().copied(), items }
    }
}

impl Selection {
    pub fn set(&mut self, item: impl Into<Item>) {
        *self = Self::from_iter([item]);
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn toggle(&mut self, item: Item) {
        let is_added = self.items.insert(item) || !self.items.remove(&item);
        self.latest = if is_added { Some(item) } else { self.items.last().copied() };
    }

    /// Drops what the scene no longer has.
    pub fn prune(&mut self, scene: &Scene) {
        self.items.retain(|item| item.exists(scene));
        self.latest = self.latest.filter(|latest| self.items.contains(latest)).or(self.items.last().copied());
    }

    /// The node, if just one is selected, and whole. Most edits need that.
    pub fn node(&self) -> Option<NodeId> {
        self.latest.filter(|item| self.items.len() == 1 && item.part.is_none()).map(|item| item.node)
    }

    pub fn latest(&self) -> Option<Item> {
        self.latest
    }

    pub fn items(&self) -> impl ExactSizeIterator<Item = Item> {
        self.items.iter().copied()
    }

    pub fn contains(&self, item: Item) -> bool {
        self.items.contains(&item)
    }

    /// The nodes that are selected whole, and all below them.
    pub fn whole_nodes(&self, scene: &Scene) -> BTreeSet<NodeId> {
        self.items().filter(|item| item.part.is_none()).flat_map(|item| scene.descendants(item.node)).collect()
    }

    pub fn parts(&self) -> BTreeMap<NodeId, Vec<usize>> {
        let mut parts = BTreeMap::<NodeId, Vec<usize>>::new();
        for (node, part) in self.items().filter_map(|item| Some((item.node, item.part?))) {
            parts.entry(node).or_default().push(part);
        }
        parts
    }
}
