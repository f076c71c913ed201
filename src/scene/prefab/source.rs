//! A prefab file, merged with its ancestors.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::values;
use crate::error::{Error, Fault, Result, ensure, fault};
use crate::files;
use crate::scene::file::{json, nodes};
use crate::scene::meshes::entry::MeshEntry;
use crate::scene::state_tree::definition::StateTree;
use crate::scene::text::literal::{Reference, distinct};
use crate::scene::text::paths::local_path;
use crate::scene::text::{from_json, parse, unknown};

/// A prefab for Scree. Paths are relative to the file.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a prefab object")]
pub(in crate::scene) struct PrefabFile {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    version: Option<f64>,
    /// The prefab file that it overrides and extends.
    parent: Option<String>,
    /// Values that components name as "$name", and that children and instances may override.
    #[serde(default, deserialize_with = "distinct")]
    defaults: BTreeMap<String, Json>,
    #[serde(default, deserialize_with = "distinct")]
    meshes: BTreeMap<String, json::Mesh>,
    #[serde(default, deserialize_with = "distinct")]
    state_trees: BTreeMap<String, StateTree>,
    /// Each has the keys of a scene's node, and is merged into the parent prefab's component of its name.
    #[serde(default, deserialize_with = "distinct")]
    components: BTreeMap<String, Map<String, Json>>,
}

/// A `.prefab` file, merged with all its ancestors.
#[derive(Clone, Default)]
pub struct Prefab {
    /// Its own, and then its ancestors'.
    files: Vec<PathBuf>,
    pub(super) defaults: Map<String, Json>,
    /// With their "$name"s still in place.
    pub(super) components: Map<String, Json>,
    pub(super) meshes: BTreeMap<String, MeshEntry>,
    /// Each with the file that has it.
    pub(super) state_trees: BTreeMap<String, (StateTree, PathBuf)>,
}

impl std::fmt::Debug for Prefab {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Prefab").field("files", &self.files).finish_non_exhaustive()
    }
}

impl Prefab {
    /// Reads a prefab and its ancestors, and checks their keys and names. The mesh files are not opened.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut prefab = Self::default();
        let blame =
            |file: &Path, error: Error| if file == path { error } else { fault!("its ancestor {error}").in_file(path) };
        let (mut sources, mut seen, mut next) = (Vec::new(), BTreeSet::new(), Some(path.to_owned()));
        while let Some(file) = next {
            let real = file.canonicalize().map_err(|cause| blame(&file, Error::io(&file, cause)))?;
            if !seen.insert(real.clone()) {
                let names = prefab
                    .files
                    .iter()
                    .chain([&file])
                    .map(|file| file.file_name().unwrap_or_default().to_string_lossy());
                return Err(fault!("parent: its ancestors form a cycle: {}", names.collect::<Vec<_>>().join(" -> "))
                    .in_file(path));
            }
            let source = files::read(&file).and_then(|bytes| {
                parse(&bytes, |source: &PrefabFile| source.version).map_err(|fault| fault.in_file(&file))
            });
            let source = source.map_err(|error| blame(&file, error))?;
            // A long line of relative parents would otherwise make a path that is too long.
            let folder = if file.as_os_str().len() > 512 { real.parent() } else { file.parent() }
                .unwrap_or(Path::new(""))
                .to_owned();
            next = source
                .parent
                .as_deref()
                .map(|parent| local_path(&folder, parent))
                .transpose()
                .map_err(|fault| blame(&file, fault.in_file(&file)))?;
            prefab.files.push(file.clone());
            sources.push((source, file, folder));
        }
        for (source, file, folder) in sources.into_iter().rev() {
            prefab.extend(source, &file, &folder).map_err(|fault| blame(&file, fault.in_file(&file)))?;
        }
        prefab.check().map_err(|fault| fault.in_file(path)).map(|()| prefab)
    }

    /// The file that it was opened from.
    pub fn file(&self) -> &Path {
        self.files.first().map_or(Path::new(""), PathBuf::as_path)
    }

    /// Its parent's file, that one's parent's, and so on.
    pub fn ancestors(&self) -> &[PathBuf] {
        self.files.get(1..).unwrap_or_default()
    }

    /// Its own, its ancestors' and its meshes'.
    pub(in crate::scene) fn named_files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().chain(self.meshes.values().filter_map(|mesh| mesh.file.as_ref())).map(PathBuf::as_path)
    }

    /// Its default values, with those that it inherits.
    pub fn defaults(&self) -> &Map<String, Json> {
        &self.defaults
    }

    /// Its components by name, as an instance without overrides gets them: merged with the inherited ones, and with the defaults put in.
    pub fn components(&self) -> Map<String, Json> {
        // `open` has seen that it works.
        self.components
            .keys()
            .filter_map(|name| Some((name.clone(), self.resolved(name, &self.defaults).ok()?)))
            .collect()
    }

    /// Whether both were read from the same files, which said the same.
    pub(in crate::scene) fn is_same_as(&self, other: &Self) -> bool {
        (&self.files, &self.defaults, &self.components, &self.state_trees)
            == (&other.files, &other.defaults, &other.components, &other.state_trees)
            && self.meshes.keys().eq(other.meshes.keys())
            && self.meshes.values().zip(other.meshes.values()).all(|(own, theirs)| own.has_same_origin(theirs))
    }

    pub(in crate::scene) fn component_names(&self) -> impl Iterator<Item = &String> {
        self.components.keys()
    }

    pub(super) fn resolved(&self, component: &str, defaults: &Map<String, Json>) -> Result<Json, Fault> {
        values::substituted(&self.components[component], defaults)
    }

    fn extend(&mut self, source: PrefabFile, file: &Path, folder: &Path) -> Result<(), Fault> {
        self.defaults.extend(source.defaults);
        for (name, mesh) in &source.meshes {
            self.meshes
                .insert(name.clone(), MeshEntry { is_of_prefab: true, ..nodes::mesh_entry(name, mesh, folder)? });
        }
        self.state_trees.extend(source.state_trees.into_iter().map(|(name, tree)| (name, (tree, file.to_owned()))));
        for (name, component) in source.components {
            values::merge(self.components.entry(&name).or_insert(Json::Null), &component.into());
            // Here, so that a mistake is laid at the file that has it. What is only missing may come with a child.
            match self.resolved(&name, &self.defaults).and_then(typed) {
                Err(Fault::Content(cause)) if cause.contains("missing field") => {}
                other => drop(other.map_err(|fault| fault.at(format_args!("component {name:?}")))?),
            }
        }
        Ok(())
    }

    fn check(&self) -> Result<(), Fault> {
        let mut parents = BTreeMap::new();
        for name in self.components.keys() {
            let checked =
                self.resolved(name, &self.defaults).and_then(typed).and_then(|component| self.check_names(component));
            parents.insert(name, checked.map_err(|fault| fault.at(format_args!("component {name:?}")))?);
        }
        // Each walk ends at the top, or at a component that an earlier walk has left.
        let mut walks = BTreeMap::new();
        for (walk, &start) in parents.keys().enumerate() {
            let repeated = std::iter::successors(Some(start), |name| parents[name].as_ref())
                .find_map(|name| walks.insert(name, walk));
            ensure!(repeated != Some(walk), "component {start:?}: its ancestors form a cycle");
        }
        Ok(())
    }

    /// Gives the component's parent.
    fn check_names(&self, component: json::Node) -> Result<Option<String>, Fault> {
        if let Some(mesh) = component.mesh.filter(|mesh| !self.meshes.contains_key(mesh)) {
            return Err(unknown("mesh", &mesh, self.meshes.keys()));
        }
        if let Some(behavior) = component.behavior.filter(|behavior| !self.state_trees.contains_key(&behavior.tree)) {
            return Err(unknown("state tree", &behavior.tree, self.state_trees.keys()));
        }
        match component.parent {
            Some(Reference::Name(parent)) if self.components.contains_key(&parent) => Ok(Some(parent)),
            Some(Reference::Name(parent)) => Err(unknown("component", &parent, self.components.keys()).at("parent")),
            Some(Reference::Id(_)) => Err(fault!("parent: it must be another component's name")),
            None => Ok(None),
        }
    }
}

pub(super) fn typed(component: Json) -> Result<json::Node, Fault> {
    // A null would hide a misspelt key.
    let unset = component.as_object().into_iter().flatten().filter(|(_, value)| value.is_null());
    unset.into_iter().try_for_each(|(key, _)| check_key(key))?;
    let node: json::Node = from_json(values::without_nulls(component))?;
    ensure!(node.children.is_empty(), "a component has no \"children\"; give each of them a \"parent\"");
    ensure!(
        node.id.is_none() && node.terrain.is_none() && node.prefab.is_none(),
        "a component cannot have an id, a terrain or a prefab"
    );
    Ok(node)
}

/// Whether a node may have this key.
pub(super) fn check_key(key: &str) -> Result<(), Fault> {
    match from_json::<json::Node>(Json::from_iter([(key, Json::Null)])) {
        Err(Fault::Content(cause)) if cause.contains("unknown key") => Err(Fault::Content(cause)),
        _ => Ok(()),
    }
}
