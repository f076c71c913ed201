//! A model's tree of named parts.

use rustc_hash::FxHashMap;
use wildmatch::WildMatchPattern;

use super::model::Node;

/// A name in which `*` stands for any text. No other character is special.
pub(crate) type Pattern = WildMatchPattern<'*', '\0'>;

/// A named set of one mesh's triangles, or of other such sets.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshPart {
    /// May be empty, and need not be unique.
    pub name: String,
    /// The index of an earlier part of the same mesh.
    pub parent: Option<usize>,
}

/// An asset's tree of parts: its [nodes](crate::Asset::nodes), and below them the [parts within their meshes](super::Mesh::parts).
///
/// A part is known by its index in [`Parts::nodes`]. The asset's own nodes come first, and so keep theirs. These are the
/// nodes of [`Asset::by_parts`](crate::Asset::by_parts), whose placements show each part alone.
#[derive(Clone, Debug)]
pub struct Parts {
    nodes: Vec<Node>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// For each part, the places that it and all below it take in a walk of the tree, depth first.
    spans: Vec<std::ops::Range<usize>>,
}

impl Parts {
    /// Parents must come before their children.
    pub(crate) fn new(nodes: Vec<Node>) -> Self {
        let mut sizes = vec![1; nodes.len()];
        for (part, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                sizes[parent] += sizes[part];
            }
        }
        let (mut spans, mut by_name) = (Vec::new(), FxHashMap::<String, Vec<usize>>::default());
        let (mut next_of_roots, mut next_below) = (0, vec![0; nodes.len()]);
        for (part, node) in nodes.iter().enumerate() {
            let next = node.parent.map_or(&mut next_of_roots, |parent| &mut next_below[parent]);
            let start = std::mem::replace(next, *next + sizes[part]);
            next_below[part] = start + 1;
            spans.push(start..start + sizes[part]);
            by_name.entry(node.name.clone()).or_default().push(part);
        }
        Self { nodes, by_name, spans }
    }

    /// All parts, parents before their children.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The parts of a name, in order. In it, `*` stands for any text.
    pub fn find(&self, name: &str) -> Vec<usize> {
        if !name.contains('*') {
            return self.by_name.get(name).cloned().unwrap_or_default();
        }
        let pattern = Pattern::new(name);
        (0..self.nodes.len()).filter(|&part| pattern.matches(&self.nodes[part].name)).collect()
    }

    /// The names of a part, its parent, and so on up. Empty ones are left out.
    pub fn names(&self, part: usize) -> impl Iterator<Item = &str> {
        let upward = std::iter::successors(self.nodes.get(part), |node| self.nodes.get(node.parent?));
        upward.map(|node| node.name.as_str()).filter(|name| !name.is_empty())
    }

    /// Whether `part` is `top`, or lies below it.
    pub fn is_within(&self, part: usize, top: usize) -> bool {
        self.spans.get(part).zip(self.spans.get(top)).is_some_and(|(part, top)| top.contains(&part.start))
    }

    /// For each part, whether it is one of `tops` or lies below one.
    pub fn within(&self, tops: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut is_within = vec![false; self.nodes.len()];
        tops.into_iter().filter(|&top| top < self.nodes.len()).for_each(|top| is_within[top] = true);
        for (part, node) in self.nodes.iter().enumerate() {
            is_within[part] |= node.parent.is_some_and(|parent| is_within[parent]);
        }
        is_within
    }

    /// Those of some parts that lie below no other of them.
    #[cfg(feature = "scene")]
    pub(crate) fn topmost(&self, mut parts: Vec<usize>) -> Vec<usize> {
        parts.sort_unstable_by_key(|&part| self.spans[part].start);
        parts.dedup_by(|part, top| self.is_within(*part, *top));
        parts
    }
}
