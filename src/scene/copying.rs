//! Copies of nodes: within a scene, and from another.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::catalog::Catalog;
use super::core::id::NodeId;
use super::prefab::role::Role;
use super::record::Record;
use super::store::Scene;
use crate::error::Result;

/// From the names in one catalog to those in another.
#[derive(Default)]
struct NewNames {
    meshes: BTreeMap<String, String>,
    foliage_types: BTreeMap<String, String>,
    prefabs: BTreeMap<String, String>,
    state_trees: BTreeMap<String, String>,
}

impl Scene {
    /// Copies a node with its descendants and their foliage, and hangs the copy where the node hangs.
    ///
    /// IK and behaviours that named one of those nodes name its copy. A component that is copied without its instance
    /// becomes a plain node.
    pub fn duplicate(&mut self, id: NodeId) -> Result<NodeId> {
        self.entry(id)?;
        let originals = self.descendants(id).map(|id| (id, self.graph.entries[&id].record.clone())).collect();
        Ok(self.add_copies(originals, &NewNames::default(), None)?[&id])
    }

    /// Adds a copy of all nodes of another scene, under `parent` or as roots, and gives each node's copy.
    ///
    /// Its meshes, foliage types, prefabs and state trees come along. One that this scene has under the same name is
    /// shared, and one whose name stands for something else here gets a number after it. Its settings are left out.
    pub fn add_scene(&mut self, other: &Self, parent: Option<NodeId>) -> Result<BTreeMap<NodeId, NodeId>> {
        parent.map(|parent| self.entry(parent)).transpose()?;
        let originals = other.nodes().map(|id| (id, other.graph.entries[&id].record.clone())).collect();
        let mut catalog = self.catalog.clone();
        let names = merge(&mut catalog, &other.catalog);
        self.all_or_nothing(|scene| {
            scene.change_catalog(|old| *old = catalog);
            scene.add_copies(originals, &names, parent)
        })
    }

    /// Those without a parent get this one.
    fn add_copies(
        &mut self,
        originals: BTreeMap<NodeId, Record>,
        names: &NewNames,
        parent: Option<NodeId>,
    ) -> Result<BTreeMap<NodeId, NodeId>> {
        let copies: BTreeMap<NodeId, NodeId> = originals.keys().map(|&id| (id, self.graph.new_id())).collect();
        let copy_of = |id: NodeId| copies.get(&id).copied().unwrap_or(id);
        let instances = originals
            .values()
            .filter_map(|record| if let Role::Instance(instance) = &record.role { Some(instance) } else { None });
        let parts: FxHashSet<NodeId> = instances.flat_map(|instance| instance.components.values()).copied().collect();
        let records = originals.into_iter().map(|(id, mut record)| {
            if record.role.is_component() && !parts.contains(&id) {
                record.role = Role::Plain;
            }
            record.parent = record.parent.map(copy_of).or(parent);
            relink(&mut record, copy_of, names);
            (copy_of(id), Some(record))
        });
        self.commit(records.collect()).map_err(|(_, fault)| fault.at("a copy"))?;
        Ok(copies)
    }
}

fn relink(record: &mut Record, copy_of: impl Fn(NodeId) -> NodeId, names: &NewNames) {
    let renamed = |name: &String, names: &BTreeMap<String, String>| names.get(name).unwrap_or(name).clone();
    let Record { node, foliage, role, .. } = record;
    node.mesh = node.mesh.as_ref().map(|mesh| renamed(mesh, &names.meshes));
    *foliage = std::mem::take(foliage)
        .into_iter()
        .map(|(kind, patch)| (renamed(&kind, &names.foliage_types), patch))
        .collect();
    for ik in node.all_ik() {
        ik.follow_copies(&copy_of);
    }
    if let Some(behavior) = &mut node.behavior {
        behavior.tree = renamed(&behavior.tree, &names.state_trees);
        behavior.follow_copies(&copy_of);
    }
    if let Role::Instance(instance) = role {
        instance.prefab = renamed(&instance.prefab, &names.prefabs);
        instance.components.values_mut().for_each(|part| *part = copy_of(*part));
    }
}

/// `name`, or else with the first number after it that suits.
fn first_name(name: &str, suits: impl Fn(&str) -> bool) -> String {
    let numbered = (2u64..).map(|number| format!("{name} {number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| suits(name)).unwrap_or_default()
}

fn merge(ours: &mut Catalog, theirs: &Catalog) -> NewNames {
    let mut names = NewNames::default();
    for (name, prefab) in &theirs.prefabs {
        let is_shared = |own: &str| ours.prefabs.get(own).is_some_and(|known| known.is_same_as(prefab));
        let own = first_name(name, |own| is_shared(own) || ours.has_room_for(own, prefab));
        let ([meshes, trees], [own_meshes, own_trees]) = (prefab.names_as(name), prefab.names_as(&own));
        names.meshes.extend(meshes.into_iter().zip(own_meshes));
        names.state_trees.extend(trees.into_iter().zip(own_trees));
        ours.prefabs.entry(own.clone()).or_insert_with(|| prefab.clone());
        names.prefabs.insert(name.clone(), own);
    }
    // Those of prefabs first, since their names are settled.
    let mut meshes: Vec<_> = theirs.meshes.iter().collect();
    meshes.sort_by_key(|(_, mesh)| !mesh.is_of_prefab);
    for (name, mesh) in meshes {
        let suits =
            |own: &str| ours.meshes.get(own).is_none_or(|known| !known.is_of_prefab && known.has_same_origin(mesh));
        let own = names.meshes.entry(name.clone()).or_insert_with(|| first_name(name, suits));
        if ours.meshes.get(own).is_none_or(|known| known.geometry.is_none()) {
            ours.meshes.insert(own.clone(), mesh.clone());
        }
    }
    let mut trees: Vec<_> = theirs.state_trees.iter().collect();
    trees.sort_by_key(|(_, tree)| tree.definition.is_some());
    for (name, tree) in trees {
        let suits = |own: &str| ours.state_trees.get(own).is_none_or(|known| known.definition == tree.definition);
        let own = names.state_trees.entry(name.clone()).or_insert_with(|| first_name(name, suits));
        ours.state_trees.entry(own.clone()).or_insert_with(|| Arc::clone(tree));
    }
    for (name, kind) in &theirs.foliage_types {
        let mut kind = kind.clone();
        kind.mesh = names.meshes[&kind.mesh].clone();
        // Two of theirs stay two, since one base may hold plants of both.
        let is_free = |own: &str| !names.foliage_types.values().any(|taken| taken == own);
        let own =
            first_name(name, |own| is_free(own) && ours.foliage_types.get(own).is_none_or(|known| *known == kind));
        ours.foliage_types.insert(own.clone(), kind);
        names.foliage_types.insert(name.clone(), own);
    }
    names
}
