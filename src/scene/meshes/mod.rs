//! The scene's meshes, by name.

pub(super) mod entry;
pub(super) mod geometry;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DAffine3;

use entry::MeshEntry;

use super::store::Scene;
use crate::asset::Asset;
use crate::error::{Result, ensure};
use crate::mesh::{self, Model};

impl Scene {
    /// Gives an asset a name by which nodes and foliage types can show it. Those that use the name already get the new asset.
    ///
    /// Its model's named nodes without a mesh become its sockets. [`Scene::save`] writes it into a folder beside the scene.
    /// Its Y axis is up, whatever that of the mesh that it replaces was.
    pub fn add_mesh(&mut self, name: &str, asset: Asset) -> Result<()> {
        let mut entry = MeshEntry::default();
        entry.load(asset);
        self.put_mesh(name, entry)
    }

    /// Like [`Scene::add_mesh`], and keeps the model that the asset was baked from, to be edited without loss.
    /// It is saved as a GLB file, and so without its lights, its cameras and the [parts within its meshes](crate::Mesh::parts).
    pub fn add_editable_mesh(&mut self, name: &str, model: Model, asset: Asset) -> Result<()> {
        let mut entry = MeshEntry { source: Some(model.into()), ..MeshEntry::default() };
        entry.load(asset);
        self.put_mesh(name, entry)
    }

    /// The model of a mesh that is editable.
    pub fn editable_model(&self, name: &str) -> Option<&Arc<Model>> {
        self.catalog.meshes.get(name)?.source.as_ref()
    }

    /// Whether a mesh's Z axis points up.
    pub fn is_z_up(&self, name: &str) -> bool {
        self.catalog.meshes.get(name).is_some_and(|mesh| mesh.is_z_up)
    }

    /// Like [`Scene::add_mesh`] for a mesh file or a baked file, which [`Scene::load_meshes`] is to open. The scene is saved with its path.
    pub fn add_mesh_file(&mut self, name: &str, file: impl Into<PathBuf>) -> Result<()> {
        self.put_mesh(name, MeshEntry { file: Some(file.into()), ..MeshEntry::default() })
    }

    fn put_mesh(&mut self, name: &str, entry: MeshEntry) -> Result<()> {
        ensure!(
            self.catalog.meshes.get(name).is_none_or(|mesh| !mesh.is_of_prefab),
            "the mesh {name:?} belongs to a prefab"
        );
        self.change_catalog(|catalog| _ = catalog.meshes.insert(name.to_owned(), entry));
        Ok(())
    }

    /// Removes a mesh. It is an error while a node or a foliage type names it, or if it belongs to a prefab.
    pub fn remove_mesh(&mut self, name: &str) -> Result<()> {
        ensure!(!self.catalog.mesh(name)?.is_of_prefab, "the mesh {name:?} belongs to a prefab");
        ensure!(!self.used_meshes().into_iter().any(|used| used == name), "the mesh {name:?} is still shown");
        self.catalog_mut().meshes.remove(name);
        Ok(())
    }

    /// Says that a mesh's Z axis points up, or that its Y axis does. A prefab says that of its own meshes.
    pub fn set_z_up(&mut self, name: &str, is_z_up: bool) -> Result<()> {
        let mut entry = MeshEntry { is_z_up, ..self.catalog.mesh(name)?.clone() };
        match entry.geometry.clone() {
            Some(geometry) => entry.load(geometry.asset.clone()),
            None => {
                let turn = entry.turn() * self.catalog.mesh(name)?.turn().inverse();
                Arc::make_mut(&mut entry.sockets)
                    .values_mut()
                    .for_each(|own| *own = (turn * DAffine3::from(*own)).into());
            }
        }
        self.put_mesh(name, entry)
    }

    /// The names of all meshes, in order. Those of a prefab are its name, a slash and their own.
    pub fn meshes(&self) -> impl Iterator<Item = &str> {
        self.catalog.meshes.keys().map(String::as_str)
    }

    /// A mesh's asset, once it is loaded.
    pub fn mesh_asset(&self, name: &str) -> Option<&Asset> {
        Some(&self.catalog.meshes.get(name)?.geometry.as_ref()?.asset)
    }

    /// The file that a mesh comes from.
    pub fn mesh_file(&self, name: &str) -> Option<&Path> {
        self.catalog.meshes.get(name)?.file.as_deref()
    }

    /// The files of meshes that a node or a foliage type names, and that are not loaded yet. Each is listed once.
    pub fn missing_meshes(&self) -> Vec<PathBuf> {
        let missing =
            |name: &String| self.catalog.meshes.get(name).filter(|mesh| mesh.geometry.is_none())?.file.as_ref();
        if self.catalog.meshes.keys().all(|name| missing(name).is_none()) {
            return Vec::new();
        }
        let names = self.used_meshes();
        names.into_iter().filter_map(missing).collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    fn used_meshes(&self) -> BTreeSet<&String> {
        let of_nodes = self.graph.entries.values().filter_map(|entry| entry.record.node.mesh.as_ref());
        of_nodes.chain(self.catalog.foliage_types.values().map(|kind| &kind.mesh)).collect()
    }

    /// Asks `open` for the asset of each of the [missing meshes](Scene::missing_meshes), in their order. Until then they are not drawn or hit.
    ///
    /// It is a change like any other, so make it within the [`Edit`](super::Edit) that needs them.
    pub fn load_meshes<E>(&mut self, mut open: impl FnMut(&Path) -> Result<Asset, E>) -> Result<(), E> {
        let assets =
            self.missing_meshes().into_iter().map(|file| Ok((open(&file)?, file))).collect::<Result<_, E>>()?;
        self.change_meshes(assets, |mesh, asset: &Asset| mesh.load(asset.clone()));
        Ok(())
    }

    /// Asks `open` for the assets of all meshes that are not loaded, so that any can be shown at once.
    ///
    /// One that fails stays as it is, with a warning in the log: a scene may well name a file that it no longer needs.
    pub fn load_unused_meshes<E: std::fmt::Display>(&mut self, mut open: impl FnMut(&Path) -> Result<Asset, E>) {
        let unloaded = self.catalog.meshes.values().filter(|mesh| mesh.geometry.is_none());
        let files: BTreeSet<PathBuf> = unloaded.filter_map(|mesh| mesh.file.clone()).collect();
        let assets = files.into_iter().filter_map(|file| {
            let opened =
                open(&file).inspect_err(|error| log::warn!("a mesh that nothing shows is not loaded: {error:#}"));
            Some((opened.ok()?, file))
        });
        self.change_meshes(assets.collect(), |mesh, asset: &Asset| mesh.load(asset.clone()));
    }

    /// Gives the meshes of a file the sockets among its model's nodes, so that all nodes stand in their places without a bake.
    pub fn load_sockets(&mut self, file: &Path, nodes: &[mesh::Node]) {
        self.change_meshes(vec![(nodes, file.to_owned())], |mesh, nodes| mesh.take_sockets(nodes));
    }

    fn change_meshes<T>(&mut self, files: Vec<(T, PathBuf)>, change: impl Fn(&mut MeshEntry, &T)) {
        let files: BTreeMap<PathBuf, T> = files.into_iter().map(|(contents, file)| (file, contents)).collect();
        if files.is_empty() {
            return;
        }
        self.change_catalog(|catalog| {
            for mesh in catalog.meshes.values_mut().filter(|mesh| mesh.geometry.is_none()) {
                mesh.file
                    .as_ref()
                    .and_then(|file| files.get(file))
                    .into_iter()
                    .for_each(|contents| change(mesh, contents));
            }
        });
        self.pose_without_sweeps();
    }
}
