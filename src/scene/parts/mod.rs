//! Finding, hiding, tinting and moving the named parts of a scene's meshes.

pub(super) mod arrangement;
pub(super) mod facts;
pub(super) mod overrides;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use arrangement::Look;
use overrides::PartOverride;

use super::core::id::NodeId;
use super::node::Node;
use super::store::Scene;
use super::text::unknown;
use crate::error::{Result, ensure, fault};
use crate::mesh::{Parts, Pattern};

impl Scene {
    /// The parts of a node's mesh, once that is loaded.
    pub fn parts(&self, node: NodeId) -> Option<&Parts> {
        Some(self.catalog.geometry_of(self.node(node)?)?.asset.parts())
    }

    /// The parts of a name in the meshes of all nodes, in order. In it, `*` stands for any text.
    pub fn find_parts(&self, name: &str) -> Vec<(NodeId, usize)> {
        let of_node =
            |node| self.parts(node).into_iter().flat_map(|parts| parts.find(name)).map(move |part| (node, part));
        self.nodes().flat_map(of_node).collect()
    }

    /// Whether a part of a node's mesh is hidden: by itself, with one above it, or with its node.
    pub fn is_part_hidden(&self, node: NodeId, part: usize) -> bool {
        self.look_of(node, part).is_hidden
    }

    /// Likewise, whether it is a [ghost](PartOverride::is_ghost).
    pub fn is_part_ghost(&self, node: NodeId, part: usize) -> bool {
        self.look_of(node, part).is_ghost
    }

    fn look_of(&self, node: NodeId, part: usize) -> Look {
        self.graph.entries.get(&node).map_or(Look::PLAIN, |entry| {
            let of_part = self.geometry_of(entry).map_or(Look::PLAIN, |geometry| geometry.look_of(part));
            of_part.within(Look::of(&entry.record.node))
        })
    }

    /// Changes the override of just one part. It is made if there is none, and comes last, so that it wins.
    pub fn change_part(&mut self, node: NodeId, part: usize, change: impl FnOnce(&mut PartOverride)) -> Result<()> {
        let mut change = Some(change);
        self.change_parts(node, &[part], |own| change.take().into_iter().for_each(|change| change(own)))
    }

    /// Like [`Scene::change_part`] for each of many, at the cost of one.
    pub fn change_parts(&mut self, node: NodeId, parts: &[usize], change: impl FnMut(&mut PartOverride)) -> Result<()> {
        self.entry(node)?;
        let (mut namesakes, mut changed, mut places) = (FxHashMap::default(), Vec::new(), FxHashMap::default());
        for &part in parts {
            let found = self.parts(node).and_then(|all| Some((all, &all.nodes().get(part)?.name)));
            let (all, name) = found.ok_or_else(|| fault!("{}: it shows no part {part}", self.label(node)))?;
            let namesakes: &Vec<usize> = namesakes.entry(name).or_insert_with(|| all.find(name));
            let nth = namesakes.binary_search(&part).ok().filter(|_| namesakes.len() > 1);
            places.entry((name.clone(), nth)).or_insert_with(|| {
                changed.push(PartOverride { nth, ..PartOverride::named(name) });
                changed.len() - 1
            });
        }
        self.change(node, |node| {
            let overrides = node.parts.get_or_insert_default();
            // From the end, since of two for the same part only the later one moves.
            for known in (0..overrides.len()).rev() {
                if let Some(place) = places.remove(&(overrides[known].name.clone(), overrides[known].nth)) {
                    changed[place] = overrides.remove(known);
                }
            }
            changed.iter_mut().for_each(change);
            overrides.extend(changed);
        })
    }

    /// Hides the nodes and the parts that have one of these names, and all below them. In a name, `*` stands for any text.
    ///
    /// A name that nothing has is an error. Parts count once their mesh is loaded.
    pub fn hide(&mut self, names: &[&str]) -> Result<()> {
        self.change_named(names, |node, is_named, of_parts| {
            if is_named {
                node.is_hidden = true;
            } else if !of_parts.is_empty() {
                node.parts.get_or_insert_default().extend(of_parts.iter().map(|name| hiding(name, true)));
            }
        })
    }

    /// Like [`Scene::hide`], but makes [ghosts](PartOverride::is_ghost) of them.
    pub fn ghost(&mut self, names: &[&str]) -> Result<()> {
        self.change_named(names, |node, is_named, of_parts| {
            if is_named {
                node.is_ghost = true;
            } else if !of_parts.is_empty() {
                let ghost = |name: &&str| PartOverride { is_ghost: Some(true), ..PartOverride::named(*name) };
                node.parts.get_or_insert_default().extend(of_parts.iter().map(ghost));
            }
        })
    }

    /// Hides all but what [`Scene::hide`] would, and shows all of that.
    pub fn isolate(&mut self, names: &[&str]) -> Result<()> {
        ensure!(!names.is_empty(), "there is no name to isolate");
        self.change_named(names, |node, is_named, of_parts| {
            node.is_hidden = !is_named && of_parts.is_empty();
            if let Some(overrides) = node.parts.as_mut().filter(|_| !node.is_hidden) {
                overrides.iter_mut().for_each(|own| own.is_hidden = None);
                overrides.retain(PartOverride::has_effect);
            }
            if !is_named && !of_parts.is_empty() {
                let shown = of_parts.iter().map(|name| hiding(name, false));
                node.parts.get_or_insert_default().extend([hiding("*", true)].into_iter().chain(shown));
            }
        })
    }

    /// `change` is told of each node whether it or an ancestor has one of the names, and which of them its parts have.
    fn change_named(&mut self, names: &[&str], change: impl Fn(&mut Node, bool, &[&str])) -> Result<()> {
        let patterns: Vec<Pattern> = names.iter().map(|name| Pattern::new(name)).collect();
        let (mut named, mut is_used, mut records) = (FxHashSet::default(), vec![false; names.len()], Vec::new());
        for id in self.nodes() {
            let before = &self.graph.entries[&id].record;
            let mut is_named = before.parent.is_some_and(|parent| named.contains(&parent));
            let mut of_parts = Vec::new();
            for ((&name, pattern), is_used) in names.iter().zip(&patterns).zip(&mut is_used) {
                let is_own = pattern.matches(&before.node.name);
                let is_of_part = self.parts(id).is_some_and(|parts| !parts.find(name).is_empty());
                is_named |= is_own;
                *is_used |= is_own || is_of_part;
                of_parts.extend(is_of_part.then_some(name));
            }
            named.extend(is_named.then_some(id));
            let mut record = before.clone();
            change(&mut record.node, is_named, &of_parts);
            records.extend((record.node != before.node).then_some((id, Some(record))));
        }
        if let Some(unused) = is_used.iter().position(|is_used| !is_used) {
            return Err(unknown("node or part", names[unused], self.all_names()).into());
        }
        self.replace(records);
        Ok(())
    }

    fn all_names(&self) -> BTreeSet<&String> {
        let shown: BTreeSet<&String> =
            self.graph.entries.values().filter_map(|entry| entry.record.node.mesh.as_ref()).collect();
        let assets = shown.into_iter().filter_map(|mesh| self.mesh_asset(mesh));
        let of_parts = assets.flat_map(|asset| asset.parts().nodes()).map(|part| &part.name);
        let of_nodes = self.graph.entries.values().map(|entry| &entry.record.node.name);
        of_nodes.chain(of_parts).filter(|name| !name.is_empty()).collect()
    }
}

fn hiding(name: &str, is_hidden: bool) -> PartOverride {
    PartOverride { is_hidden: Some(is_hidden), ..PartOverride::named(name) }
}
