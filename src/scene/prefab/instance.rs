//! A prefab's instances: a node, and one more below it for each component.
//!
//! Components are ordinary nodes, which anything may change. Whatever then differs from the prefab is an override.

use serde_json::{Map, Value as Json};

use super::role::{Instance, Role};
use super::source::{Prefab, typed};
use super::values;
use crate::error::{Error, Fault, Result, ensure, fault};
use crate::scene::core::attachment::AttachRule;
use crate::scene::core::id::NodeId;
use crate::scene::file::nodes;
use crate::scene::node::{Mobility, Node};
use crate::scene::record::{Record, Records};
use crate::scene::store::{Scene, normalize};
use crate::scene::text::literal::{Reference, Whole};
use crate::scene::text::unknown;

/// The single values in which an instance differs from its prefab.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Overrides {
    /// In place of the prefab's defaults of the same names.
    pub defaults: Map<String, Json>,
    /// For each component, an object that is merged into it. Null unsets a key. Meshes and trees go by the scene's names.
    pub components: Map<String, Json>,
}

impl Overrides {
    /// None.
    pub fn new() -> Self {
        Self::default()
    }

    /// With another value for one of the prefab's defaults.
    pub fn with_default(mut self, name: &str, value: impl Into<Json>) -> Self {
        self.defaults.insert(name.to_owned(), value.into());
        self
    }

    /// With another value for one key of a component.
    pub fn with_value(mut self, component: &str, key: &str, value: impl Into<Json>) -> Self {
        values::merge(self.components.entry(component).or_insert(Json::Null), &Json::from_iter([(key, value.into())]));
        self
    }
}

impl Scene {
    /// Adds `node` as an instance of a prefab, with the components below it. It is static if any of them is.
    ///
    /// Its meshes may be among the [missing ones](Scene::missing_meshes) afterwards.
    pub fn spawn(&mut self, prefab: &str, mut node: Node, overrides: &Overrides) -> Result<NodeId> {
        // Here, so that the prefab's file is not blamed for it.
        normalize(&mut node)?;
        let (source, id) = (self.catalog.prefab(prefab)?.clone(), self.graph.new_id());
        let parts = source.component_names().map(|name| (name.clone(), self.graph.new_id())).collect();
        let instance = Instance { prefab: prefab.to_owned(), defaults: Map::new(), components: parts };
        self.commit_instance(id, Record { node, ..Record::default() }, instance, overrides).map(|()| id)
    }

    /// The name of the prefab that a node is an instance of.
    pub fn prefab_of(&self, id: NodeId) -> Option<&str> {
        Some(&self.instance(id).ok()?.prefab)
    }

    /// The node of one of an instance's components.
    pub fn component(&self, instance: NodeId, name: &str) -> Option<NodeId> {
        self.instance(instance).ok()?.components.get(name).copied()
    }

    /// Whether a node is a component of some instance, which it can then not leave.
    pub fn is_component(&self, id: NodeId) -> bool {
        self.graph.entries.get(&id).is_some_and(|entry| entry.record.role.is_component())
    }

    /// All in which an instance differs from its prefab, however that came about.
    pub fn overrides(&self, id: NodeId) -> Result<Overrides> {
        let instance = self.instance(id)?;
        let mut overrides = Overrides { defaults: instance.defaults.clone(), components: Map::new() };
        // A node that a default names may be gone, and is then overridden.
        let plain = self.component_records(id, instance, &overrides, &|reference| {
            Ok(self.resolve(reference).unwrap_or(NodeId(0)))
        })?;
        for ((name, part), mut plain) in instance.components.iter().zip(plain) {
            plain.node.transform = plain.node.transform.checked().unwrap_or_default();
            let [plain, actual] = [&plain, &self.graph.entries[part].record]
                .map(|record| serde_json::to_value(nodes::node_json(record)).unwrap_or_default());
            overrides.components.extend(values::difference(&plain, &actual).map(|changes| (name.clone(), changes)));
        }
        Ok(overrides)
    }

    /// Makes an instance's components those of its prefab with just these overrides. They keep their ids, foliage and children.
    pub fn set_overrides(&mut self, id: NodeId, overrides: &Overrides) -> Result<()> {
        self.commit_instance(id, self.entry(id)?.record.clone(), self.instance(id)?.clone(), overrides)
    }

    /// Hangs on an instance what hung on those of its components that this prefab lacks. It stays where it is.
    pub(super) fn adopt_orphans(&mut self, id: NodeId, prefab: &Prefab) -> Result<()> {
        let gone = self.instance(id)?.components.iter().filter(|(name, _)| !prefab.components.contains_key(*name));
        let orphans: Vec<NodeId> =
            gone.flat_map(|(_, &part)| self.children(part)).filter(|&child| !self.is_component(child)).collect();
        orphans.into_iter().try_for_each(|orphan| self.attach(orphan, id, "", AttachRule::KeepWorld))
    }

    /// Makes an instance anew from a prefab that has changed, with those of its overrides that still name something.
    pub(super) fn respawn(&mut self, id: NodeId, mut overrides: Overrides) -> Result<()> {
        let mut instance = self.instance(id)?.clone();
        let prefab = self.catalog.prefab(&instance.prefab)?.clone();
        overrides.defaults.retain(|name, _| prefab.defaults.contains_key(name));
        overrides.components.retain(|name, _| prefab.components.contains_key(name));
        let gone = instance.components.extract_if(.., |name, _| !prefab.components.contains_key(name));
        let gone: Vec<NodeId> = gone.map(|(_, part)| part).collect();
        for name in prefab.component_names() {
            instance.components.entry(name.clone()).or_insert_with(|| self.graph.new_id());
        }
        self.commit_instance(id, self.entry(id)?.record.clone(), instance, &overrides)?;

        gone.iter().for_each(|&part| self.record_mut(part).role = Role::Plain);
        gone.into_iter().try_for_each(|part| if self.node(part).is_some() { self.remove(part) } else { Ok(()) })
    }

    fn commit_instance(&mut self, id: NodeId, record: Record, instance: Instance, overrides: &Overrides) -> Result<()> {
        let (file, parts) = (self.catalog.prefab(&instance.prefab)?.file().to_owned(), instance.components.clone());
        let records = self.instance_records(id, record, instance, overrides, &|reference| self.resolve(reference));
        let committed = records.and_then(|records| {
            self.commit(records).map_err(|(id, fault)| match parts.iter().find(|(_, part)| **part == id) {
                Some((name, _)) => fault.at(format_args!("component {name:?}")),
                None => fault,
            })
        });
        committed.map_err(|fault| fault.in_file(&file))
    }

    /// The records of an instance and its components. `outer` finds the nodes that are not among those.
    pub(in crate::scene) fn instance_records(
        &self,
        id: NodeId,
        mut record: Record,
        mut instance: Instance,
        overrides: &Overrides,
        outer: nodes::Resolve,
    ) -> Result<Records, Fault> {
        let parts = self.component_records(id, &instance, overrides, outer)?;
        if parts.iter().any(|part| part.node.mobility == Mobility::Static) {
            record.node.mobility = Mobility::Static;
        }
        let ids: Vec<NodeId> = instance.components.values().copied().collect();
        instance.defaults = overrides.defaults.clone();
        record.role = Role::Instance(instance.into());
        Ok([(id, record)]
            .into_iter()
            .chain(ids.into_iter().zip(parts))
            .map(|(id, record)| (id, Some(record)))
            .collect())
    }

    /// In the order of their names.
    fn component_records(
        &self,
        id: NodeId,
        instance: &Instance,
        overrides: &Overrides,
        outer: nodes::Resolve,
    ) -> Result<Vec<Record>, Fault> {
        let prefab = self.catalog.prefab(&instance.prefab)?;
        for (kind, given, known) in [
            ("default", &overrides.defaults, &prefab.defaults),
            ("component", &overrides.components, &prefab.components),
        ] {
            given
                .keys()
                .find(|name| !known.contains_key(*name))
                .map_or(Ok(()), |name| Err(unknown(kind, name, known.keys())))?;
        }
        let mut defaults = prefab.defaults.clone();
        defaults.extend(overrides.defaults.clone());
        let resolve = |reference: &Reference| match reference {
            Reference::Name(name) if instance.components.contains_key(name) => Ok(instance.components[name]),
            Reference::Name(name) if name == "@instance" => Ok(id),
            _ => outer(reference),
        };
        let part = |name: &String| {
            let mut component = prefab.resolved(name, &defaults)?;
            let mut prefix = |key: &str, is_own: &dyn Fn(&str) -> bool| {
                if let Some(Json::String(theirs)) =
                    component.pointer_mut(key).filter(|theirs| theirs.as_str().is_some_and(is_own))
                {
                    *theirs = format!("{}/{theirs}", instance.prefab);
                }
            };
            prefix("/mesh", &|name| prefab.meshes.contains_key(name));
            prefix("/behavior/tree", &|name| prefab.state_trees.contains_key(name));
            if let Some(changes) = overrides.components.get(name) {
                ensure!(
                    changes.is_object() && changes.get("parent").is_none(),
                    "its override must be an object, and cannot change its parent"
                );
                values::merge(&mut component, changes);
            }
            let mut record = nodes::record(typed(component)?, &resolve)?;
            ensure!(
                record
                    .parent
                    .is_none_or(|parent| parent == id || instance.components.values().any(|&part| part == parent)),
                "its parent is no component"
            );
            if record.node.name.is_empty() {
                record.node.name = name.clone();
            }
            let foliage = self
                .graph
                .entries
                .get(&instance.components[name])
                .map(|entry| entry.record.foliage.clone())
                .unwrap_or_default();
            Ok(Record { parent: record.parent.or(Some(id)), foliage, role: Role::Component, ..record })
        };
        instance
            .components
            .keys()
            .map(|name| part(name).map_err(|fault: Fault| fault.at(format_args!("component {name:?}"))))
            .collect()
    }

    fn resolve(&self, reference: &Reference) -> Result<NodeId, Fault> {
        match reference {
            Reference::Id(Whole(id)) => {
                Some(NodeId(*id)).filter(|&id| self.node(id).is_some()).ok_or_else(|| nodes::missing_id(*id))
            }
            Reference::Name(name) => {
                let as_component = || {
                    name.rsplit_once('.')
                        .and_then(|(instance, component)| self.component(self.find(instance)?, component))
                };
                let mut named = self.nodes().filter(|id| self.graph.entries[id].record.node.name == *name);
                let first = named.next();
                ensure!(named.next().is_none(), "several nodes are named {name:?}; use the id of one");
                first.or_else(as_component).ok_or_else(|| fault!("no node is named {name:?}"))
            }
        }
    }

    fn instance(&self, id: NodeId) -> Result<&Instance> {
        match &self.entry(id)?.record.role {
            Role::Instance(instance) => Ok(instance),
            _ => Err(Error::Invalid(format!("{} is no instance of a prefab", self.label(id)))),
        }
    }
}
