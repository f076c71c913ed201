//! The scene's meshes by name: where each comes from, its sockets, and its asset once that is loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DMat3, DVec3};

use super::file::unknown;
use super::graph::Scene;
use super::node::Node;
use super::trace::Triangles;
use super::transform::Transform;
use crate::asset::Asset;
use crate::error::{Fault, Result, ensure};
use crate::light::Light;
use crate::mesh::{self, Model, Placement};

#[derive(Clone, Default)]
pub(super) struct MeshEntry {
    /// None for one that has only been in memory.
    pub file: Option<PathBuf>,
    pub is_z_up: bool,
    /// Then it is saved there, and not with the scene.
    pub is_of_prefab: bool,
    pub sockets: Arc<BTreeMap<String, Transform>>,
    pub geometry: Option<Arc<Geometry>>,
    /// What an editable mesh was baked from.
    pub source: Option<Arc<Model>>,
}

/// An asset as nodes show it.
pub(super) struct Geometry {
    pub asset: Asset,
    /// These two are in the node's space.
    pub placements: Vec<Placement>,
    pub lights: Vec<Light>,
    triangles: OnceLock<Triangles>,
}

impl Geometry {
    pub fn new(asset: Asset, turn: DAffine3) -> Arc<Self> {
        let mut placements = asset.placements();
        placements.iter_mut().for_each(|placement| placement.transform = turn * placement.transform);
        let lights = asset.lights().into_iter().map(|light| light.transformed(&turn)).collect();
        Arc::new(Self { asset, placements, lights, triangles: OnceLock::new() })
    }

    pub fn triangles(&self) -> &Triangles {
        self.triangles.get_or_init(|| Triangles::of(&self.asset))
    }
}

impl MeshEntry {
    /// Whether nodes that show the one look the same, and have the same sockets, with the other.
    pub fn is_like(&self, other: &Self) -> bool {
        self.geometry.as_ref().map(Arc::as_ptr) == other.geometry.as_ref().map(Arc::as_ptr)
            && self.sockets == other.sockets
    }

    pub fn turn(&self) -> DAffine3 {
        if self.is_z_up {
            DAffine3::from_mat3(DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y))
        } else {
            DAffine3::IDENTITY
        }
    }

    fn take_sockets(&mut self, nodes: &[mesh::Node]) {
        let mut sockets = BTreeMap::new();
        for (node, transform) in
            mesh::in_model_space(nodes).filter(|(node, _)| node.mesh.is_none() && !node.name.is_empty())
        {
            sockets.entry(node.name.clone()).or_insert_with(|| (self.turn() * transform).into());
        }
        self.sockets = sockets.into();
    }

    fn load(&mut self, asset: Asset) {
        self.take_sockets(asset.nodes());
        self.geometry = Some(Geometry::new(asset, self.turn()));
    }
}

impl Scene {
    /// Gives an asset a name by which nodes and foliage types can show it. Those that use the name already get the new asset.
    ///
    /// Its model's named nodes without a mesh become its sockets. [`Scene::save`] writes it into a folder beside the scene,
    /// if anything shows it. Its Y axis is up, whatever that of the mesh that it replaces was.
    pub fn add_mesh(&mut self, name: &str, asset: Asset) -> Result<()> {
        let mut entry = MeshEntry::default();
        entry.load(asset);
        self.put_mesh(name, entry)
    }

    /// Like [`Scene::add_mesh`], and keeps the model that the asset was baked from, to be edited without loss.
    /// It is saved as a GLB file, and so without its lights and cameras.
    pub fn add_editable_mesh(&mut self, name: &str, model: Model, asset: Asset) -> Result<()> {
        let mut entry = MeshEntry { source: Some(model.into()), ..MeshEntry::default() };
        entry.load(asset);
        self.put_mesh(name, entry)
    }

    /// The model of a mesh that is editable.
    pub fn editable_model(&self, name: &str) -> Option<&Arc<Model>> {
        self.tables.meshes.get(name)?.source.as_ref()
    }

    /// Whether a mesh's Z axis points up.
    pub fn is_z_up(&self, name: &str) -> bool {
        self.tables.meshes.get(name).is_some_and(|mesh| mesh.is_z_up)
    }

    /// Like [`Scene::add_mesh`] for a mesh file or a baked file, which [`Scene::load_meshes`] is to open. The scene is saved with its path.
    pub fn add_mesh_file(&mut self, name: &str, file: impl Into<PathBuf>) -> Result<()> {
        self.put_mesh(name, MeshEntry { file: Some(file.into()), ..MeshEntry::default() })
    }

    fn put_mesh(&mut self, name: &str, entry: MeshEntry) -> Result<()> {
        ensure!(
            self.tables.meshes.get(name).is_none_or(|mesh| !mesh.is_of_prefab),
            "the mesh {name:?} belongs to a prefab"
        );
        self.change_tables(|tables| _ = tables.meshes.insert(name.to_owned(), entry));
        Ok(())
    }

    /// Says that a mesh's Z axis points up, or that its Y axis does. A prefab says that of its own meshes.
    pub fn set_z_up(&mut self, name: &str, is_z_up: bool) -> Result<()> {
        let mut entry = MeshEntry { is_z_up, ..self.mesh_entry(name)?.clone() };
        match entry.geometry.clone() {
            Some(geometry) => entry.load(geometry.asset.clone()),
            None => {
                let turn = entry.turn() * self.mesh_entry(name)?.turn().inverse();
                Arc::make_mut(&mut entry.sockets)
                    .values_mut()
                    .for_each(|own| *own = (turn * DAffine3::from(*own)).into());
            }
        }
        self.put_mesh(name, entry)
    }

    /// The names of all meshes, in order. Those of a prefab are its name, a slash and their own.
    pub fn meshes(&self) -> impl Iterator<Item = &str> {
        self.tables.meshes.keys().map(String::as_str)
    }

    /// A mesh's asset, once it is loaded.
    pub fn mesh_asset(&self, name: &str) -> Option<&Asset> {
        Some(&self.tables.meshes.get(name)?.geometry.as_ref()?.asset)
    }

    /// The file that a mesh comes from.
    pub fn mesh_file(&self, name: &str) -> Option<&Path> {
        self.tables.meshes.get(name)?.file.as_deref()
    }

    /// The files of meshes that a node or a foliage type names, and that are not loaded yet. Each is listed once.
    pub fn missing_meshes(&self) -> Vec<PathBuf> {
        let missing =
            |name: &String| self.tables.meshes.get(name).filter(|mesh| mesh.geometry.is_none())?.file.as_ref();
        if self.tables.meshes.keys().all(|name| missing(name).is_none()) {
            return Vec::new();
        }
        let names = self.used_meshes();
        names.into_iter().filter_map(missing).collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    pub(super) fn used_meshes(&self) -> BTreeSet<&String> {
        let of_nodes = self.entries.values().filter_map(|entry| entry.record.node.mesh.as_ref());
        of_nodes.chain(self.tables.foliage_types.values().map(|kind| &kind.mesh)).collect()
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

    /// Gives the meshes of a file the sockets among its model's nodes, so that all nodes stand in their places without a bake.
    pub fn load_sockets(&mut self, file: &Path, nodes: &[mesh::Node]) {
        self.change_meshes(vec![(nodes, file.to_owned())], |mesh, nodes| mesh.take_sockets(nodes));
    }

    fn change_meshes<T>(&mut self, files: Vec<(T, PathBuf)>, change: impl Fn(&mut MeshEntry, &T)) {
        let files: BTreeMap<PathBuf, T> = files.into_iter().map(|(contents, file)| (file, contents)).collect();
        if files.is_empty() {
            return;
        }
        self.change_tables(|tables| {
            for mesh in tables.meshes.values_mut().filter(|mesh| mesh.geometry.is_none()) {
                mesh.file
                    .as_ref()
                    .and_then(|file| files.get(file))
                    .into_iter()
                    .for_each(|contents| change(mesh, contents));
            }
        });
        self.pose_without_sweeps();
    }

    pub(super) fn mesh_entry(&self, name: &str) -> Result<&MeshEntry, Fault> {
        self.tables.meshes.get(name).ok_or_else(|| unknown("mesh", name, self.tables.meshes.keys()))
    }

    pub(super) fn geometry_of(&self, node: &Node) -> Option<&Arc<Geometry>> {
        self.tables.meshes.get(node.mesh.as_ref()?)?.geometry.as_ref()
    }
}
