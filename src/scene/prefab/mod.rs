//! Prefabs: trees of components in files of their own, which extend each other and which scenes make instances of.

mod instance;
pub(super) mod role;
pub(super) mod rules;
pub(super) mod source;
mod values;

use std::sync::Arc;

pub use instance::Overrides;
pub use rules::{PrefabRules, Violation};
pub use source::Prefab;

use super::catalog::Catalog;
use super::core::id::NodeId;
use super::state_tree::signature::Signatures;
use super::state_tree::tree::Tree;
use super::store::Scene;
use crate::error::{Result, ensure};

impl Scene {
    /// Gives a prefab a name to spawn it by. Its meshes and state trees join the scene's as `name/theirs`.
    pub fn add_prefab(&mut self, name: &str, prefab: Prefab) -> Result<()> {
        ensure!(self.catalog.has_room_for(name, &prefab), "the name {name:?} is taken");
        let trees = prefab.compile_trees(&self.task_kinds)?;
        self.catalog_mut().add_prefab(name, prefab, trees);
        Ok(())
    }

    /// Puts another prefab in the place of one, such as its file after an edit. Its instances keep their overrides, and
    /// their behaviours start anew.
    ///
    /// Components of the same name keep their nodes. What hung on one that is gone now hangs on the instance. Meshes whose
    /// files are the same stay loaded, and others are [missing](Scene::missing_meshes).
    pub fn replace_prefab(&mut self, name: &str, prefab: Prefab) -> Result<()> {
        let mut catalog = self.catalog.clone();
        catalog.remove_prefab(name)?;
        ensure!(catalog.has_room_for(name, &prefab), "the name of one of its meshes or state trees is taken");
        let trees = prefab.compile_trees(&self.task_kinds)?;
        catalog.add_prefab(name, prefab, trees);
        for (name, mesh) in &mut catalog.meshes {
            if let Some(old) = self.catalog.meshes.get(name).filter(|old| old.has_same_origin(mesh)) {
                *mesh = old.clone();
            }
        }
        let instances = self.nodes().filter(|&id| self.prefab_of(id) == Some(name));
        let instances = instances.map(|id| Ok((id, self.overrides(id)?))).collect::<Result<Vec<_>>>()?;
        // Set aside, so that a failure does not start them anew.
        let tree_of =
            |scene: &Self, id: NodeId| scene.catalog.state_trees.get(&scene.node(id)?.behavior.as_ref()?.tree).cloned();
        let runners = std::mem::take(&mut self.runners).into_iter();
        let runners: Vec<_> = runners.map(|(id, runner)| (id, runner, tree_of(self, id))).collect();
        let outcome = self.all_or_nothing(|scene| {
            let prefab = catalog.prefab(name)?;
            instances.iter().try_for_each(|&(id, _)| scene.adopt_orphans(id, prefab))?;
            scene.change_catalog(|old| *old = catalog);
            instances.into_iter().try_for_each(|(id, overrides)| scene.respawn(id, overrides))?;
            scene.check_names(&scene.catalog)
        });
        for (id, runner, tree) in runners {
            if tree_of(self, id).is_some_and(|now| tree.is_some_and(|tree| std::sync::Arc::ptr_eq(&tree, &now))) {
                self.runners.insert(id, runner);
            }
        }
        outcome
    }

    /// Removes a prefab with its meshes and state trees. It is an error while it has an instance, or anything names those.
    pub fn remove_prefab(&mut self, name: &str) -> Result<()> {
        let mut catalog = self.catalog.clone();
        catalog.remove_prefab(name)?;
        ensure!(self.nodes().all(|id| self.prefab_of(id) != Some(name)), "the prefab {name:?} still has instances");
        self.check_names(&catalog)?;
        *self.catalog_mut() = catalog;
        Ok(())
    }

    /// The prefabs with their names, in order.
    pub fn prefabs(&self) -> impl Iterator<Item = (&str, &Prefab)> {
        self.catalog.prefabs.iter().map(|(name, prefab)| (name.as_str(), &**prefab))
    }

    /// Whether a catalog has all meshes and state trees that are named.
    fn check_names(&self, catalog: &Catalog) -> Result<()> {
        for (name, kind) in &catalog.foliage_types {
            catalog.mesh(&kind.mesh).map_err(|fault| fault.at(format_args!("foliage {name:?}")))?;
        }
        for (id, node) in self.nodes().filter_map(|id| Some((id, self.node(id)?))) {
            let meshes = node.mesh.iter().try_for_each(|mesh| catalog.mesh(mesh).map(drop));
            let trees = node
                .behavior
                .iter()
                .try_for_each(|behavior| behavior.check(catalog.state_tree(&behavior.tree)?, |_| true));
            meshes.and(trees).map_err(|fault| fault.at(self.label(id)))?;
        }
        Ok(())
    }
}

impl Prefab {
    fn compile_trees(&self, task_kinds: &Signatures) -> Result<Vec<Arc<Tree>>> {
        let trees = self.state_trees.iter().map(|(name, (definition, file))| {
            let mut tree = Tree::new(definition, task_kinds)
                .map_err(|fault| fault.at(format_args!("state tree {name:?}")).in_file(file))?;
            tree.definition = None;
            Ok(Arc::new(tree))
        });
        trees.collect()
    }

    /// The names that its meshes, and then its state trees, have in a scene where it has this one.
    pub(super) fn names_as(&self, name: &str) -> [Vec<String>; 2] {
        let own = |theirs: &String| format!("{name}/{theirs}");
        [self.meshes.keys().map(own).collect(), self.state_trees.keys().map(own).collect()]
    }
}

impl Catalog {
    pub(super) fn has_room_for(&self, name: &str, prefab: &Prefab) -> bool {
        let [meshes, trees] = prefab.names_as(name);
        !self.prefabs.contains_key(name)
            && !meshes.iter().any(|mesh| self.meshes.contains_key(mesh))
            && !trees.iter().any(|tree| self.state_trees.contains_key(tree))
    }

    fn add_prefab(&mut self, name: &str, prefab: Prefab, trees: Vec<Arc<Tree>>) {
        let [mesh_names, tree_names] = prefab.names_as(name);
        self.meshes.extend(mesh_names.into_iter().zip(prefab.meshes.values().cloned()));
        self.state_trees.extend(tree_names.into_iter().zip(trees));
        self.prefabs.insert(name.to_owned(), prefab.into());
    }

    fn remove_prefab(&mut self, name: &str) -> Result<()> {
        let [meshes, trees] = self.prefab(name)?.names_as(name);
        self.meshes.retain(|mesh, _| !meshes.contains(mesh));
        self.state_trees.retain(|tree, _| !trees.contains(tree));
        self.prefabs.remove(name);
        Ok(())
    }
}
