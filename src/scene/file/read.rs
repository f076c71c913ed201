//! From a scene file to a scene.

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{cameras, json, nodes, notes};
use crate::error::{Error, Fault, Result, ensure, fault};
use crate::files;
use crate::light::{Light, LightKind};
use crate::scene::core::id::NodeId;
use crate::scene::foliage::kind::FoliageType;
use crate::scene::prefab::role::Instance;
use crate::scene::prefab::{Overrides, Prefab};
use crate::scene::record::Records;
use crate::scene::review::notes::Bookmark;
use crate::scene::settings::Settings;
use crate::scene::state_tree::tree::Tree;
use crate::scene::store::Scene;
use crate::scene::terrain::{Heightmap, Terrain};
use crate::scene::text::literal::{Reference, Whole};
use crate::scene::text::paths::local_path;
use crate::scene::text::{parse, unknown};

/// With those of the prefabs, which a small file can multiply.
const MOST_NODES: usize = 1 << 23;

impl Scene {
    /// Reads a scene file, [loads](crate::load) all its meshes, bakes its terrain and poses it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let mut scene = Self::new();
        scene.read(&path)?;
        scene.load_meshes(|file| crate::load(file))?;
        scene.load_unused_meshes(|file| crate::load(file));
        scene.wait_for_terrain()?;
        scene.pose().map(|()| scene)
    }

    /// Replaces all but the task kinds and the terrain's cache with a scene file's contents, and checks every reference and binding in it.
    ///
    /// Its prefabs and heightmaps are read. Its meshes are left to [`Scene::load_meshes`].
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let mut scene = Self::with_tasks(self.task_kinds.clone());
        let source = parse(&files::read(path)?, |scene: &json::Scene| scene.version);
        source
            .and_then(|source| scene.fill(source, path.parent().unwrap_or(Path::new(""))))
            .map_err(|fault| fault.in_file(path))?;
        scene.tile_cache = self.tile_cache.take();
        *self = scene;
        Ok(())
    }

    fn fill(&mut self, mut source: json::Scene, folder: &Path) -> Result<(), Fault> {
        for (name, mesh) in &source.meshes {
            self.catalog.meshes.insert(name.clone(), nodes::mesh_entry(name, mesh, folder)?);
        }
        for (name, definition) in &source.state_trees {
            let tree = Tree::new(definition, &self.task_kinds)
                .map_err(|fault| fault.at(format_args!("state tree {name:?}")))?;
            self.catalog.state_trees.insert(name.clone(), tree.into());
        }
        for (name, file) in &source.prefabs {
            let added = local_path(folder, file)
                .map_err(Error::from)
                .and_then(Prefab::open)
                .and_then(|prefab| self.add_prefab(name, prefab));
            added.map_err(|error| fault!("prefab {name:?}: {error}"))?;
        }

        let mut listed = flattened(std::mem::take(&mut source.nodes))?;
        let names = Names::assign(self, &mut listed)?;
        let resolve = &|reference: &Reference| names.resolve(reference);
        let mut records = Records::with_capacity(names.places.len());
        for (index, (mut node, outer)) in listed.into_iter().enumerate() {
            node.parent = outer.map(|outer| names.listed[outer].into()).or(node.parent);
            self.add_records(names.listed[index], node, folder, resolve, &mut records)
                .map_err(|fault| fault.at(names.place(names.listed[index])))?;
        }
        self.commit(records).map_err(|(id, fault)| fault.at(names.place(id)))?;
        self.check_copies()?;

        for (name, foliage) in std::mem::take(&mut source.foliage) {
            self.add_foliage(&name, foliage, resolve).map_err(|fault| fault.at(format_args!("foliage {name:?}")))?;
        }
        self.catalog.settings = settings(&source, folder, resolve)?;
        self.check_settings(&self.catalog.settings)?;
        self.pose_without_sweeps();
        Ok(())
    }

    fn add_records(
        &self,
        id: NodeId,
        mut source: json::Node,
        folder: &Path,
        resolve: nodes::Resolve,
        records: &mut Records,
    ) -> Result<(), Fault> {
        let (ground, instance) = (source.terrain.take(), source.prefab.take());
        let mut record = nodes::record(source, resolve)?;
        record.node.terrain =
            ground.map(|ground| terrain(&ground, folder).map_err(|fault| fault.at("terrain"))).transpose()?;
        let Some(json::Instance { name, defaults, components, ids }) = instance.map(|instance| *instance) else {
            records.push((id, Some(record)));
            return Ok(());
        };
        let parts = ids.into_iter().map(|(name, Whole(id))| (name, NodeId(id))).collect();
        records.extend(self.instance_records(
            id,
            record,
            Instance { prefab: name, defaults: Default::default(), components: parts },
            &Overrides { defaults, components },
            resolve,
        )?);
        Ok(())
    }

    fn add_foliage(&mut self, name: &str, source: json::Foliage, resolve: nodes::Resolve) -> Result<(), Fault> {
        let plain = FoliageType::new(source.mesh);
        let kind = FoliageType {
            density: source.density.unwrap_or(plain.density),
            spacing: source.spacing.unwrap_or(plain.spacing),
            scale: source.scale.unwrap_or(plain.scale),
            max_slope: source.max_slope.unwrap_or(plain.max_slope),
            align: source.align.unwrap_or(plain.align),
            solid: source.solid,
            ..plain
        };
        self.check_foliage_type(&kind)?;
        self.catalog.foliage_types.insert(name.to_owned(), kind);
        for (index, base) in source.bases.into_iter().enumerate() {
            let node = resolve(&base.node).map_err(|fault| fault.at(format_args!("base {index}")))?;
            if !base.plants.is_empty() {
                self.record_mut(node).foliage.entry(name.to_owned()).or_default().extend(base.plants);
                self.bases.insert(node);
            }
        }
        Ok(())
    }
}

/// All nodes in the order in which the file has them, each with the place of the one whose `children` hold it.
fn flattened(nodes: Vec<json::Node>) -> Result<Vec<(json::Node, Option<usize>)>, Fault> {
    let (mut listed, mut pending) = (Vec::with_capacity(nodes.len()), vec![(nodes.into_iter(), None)]);
    while let Some((siblings, outer)) = pending.last_mut() {
        let (Some(mut node), outer) = (siblings.next(), *outer) else {
            pending.pop();
            continue;
        };
        ensure!(
            outer.is_none() || node.parent.is_none(),
            "node {}: it is among another's children, and names a parent too",
            listed.len()
        );
        pending.push((std::mem::take(&mut node.children).into_iter(), Some(listed.len())));
        listed.push((node, outer));
    }
    Ok(listed)
}

/// What a file's references can mean.
#[derive(Default)]
struct Names {
    listed: Vec<NodeId>,
    /// Of a node in the list, or of the instance that it is a component of.
    places: FxHashMap<NodeId, usize>,
    /// A node's name, or its component's.
    labels: FxHashMap<NodeId, String>,
    /// None where a name stands for several.
    named: BTreeMap<String, Option<NodeId>>,
}

impl Names {
    /// Gives an id to each node and each instance's component that has none.
    fn assign(scene: &mut Scene, listed: &mut [(json::Node, Option<usize>)]) -> Result<Self, Fault> {
        let mut given = FxHashSet::default();
        for (index, (node, _)) in listed.iter().enumerate() {
            for &Whole(id) in node.id.iter().chain(node.prefab.iter().flat_map(|instance| instance.ids.values())) {
                ensure!(given.insert(id), "node {index}: the id {id} is used twice");
                scene.graph.next_id = scene.graph.next_id.max(id + 1);
            }
        }
        let mut names = Self::default();
        for (index, (node, _)) in listed.iter_mut().enumerate() {
            let id = node.id.map_or_else(|| scene.graph.new_id(), |Whole(id)| NodeId(id));
            names.listed.push(id);
            names.add(id, index, &node.name, (!node.name.is_empty()).then(|| node.name.clone()));
            let Some(instance) = &mut node.prefab else { continue };
            let (prefab, mut earlier) = (
                scene.catalog.prefab(&instance.name).map_err(|fault| fault.at(names.place(id)))?.clone(),
                std::mem::take(&mut instance.ids),
            );
            for component in prefab.component_names() {
                let part = earlier.remove(component).map_or_else(|| scene.graph.new_id(), |Whole(id)| NodeId(id));
                instance.ids.insert(component.clone(), Whole(part.0));
                names.add(
                    part,
                    index,
                    component,
                    (!node.name.is_empty()).then(|| format!("{}.{component}", node.name)),
                );
            }
            ensure!(names.places.len() <= MOST_NODES, "its prefabs make more than {MOST_NODES} nodes");
        }
        Ok(names)
    }

    fn add(&mut self, id: NodeId, place: usize, label: &str, name: Option<String>) {
        self.places.insert(id, place);
        self.labels.extend((!label.is_empty()).then(|| (id, label.to_owned())));
        name.into_iter()
            .for_each(|name| _ = self.named.entry(name).and_modify(|known| *known = None).or_insert(Some(id)));
    }

    fn resolve(&self, reference: &Reference) -> Result<NodeId, Fault> {
        match reference {
            Reference::Id(Whole(id)) => {
                Some(NodeId(*id)).filter(|id| self.places.contains_key(id)).ok_or_else(|| nodes::missing_id(*id))
            }
            Reference::Name(name) => {
                let known = self.named.get(name).ok_or_else(|| unknown("node", name, self.named.keys()))?;
                known.ok_or_else(|| fault!("several nodes are named {name:?}; give one an id, and use that"))
            }
        }
    }

    fn place(&self, id: NodeId) -> String {
        let index = self.places[&id];
        let own = self
            .labels
            .get(&self.listed[index])
            .map_or(format!("node {index}"), |name| format!("node {index} {name:?}"));
        if self.listed[index] == id {
            own
        } else {
            format!("{own}: component {:?}", self.labels.get(&id).map_or("", String::as_str))
        }
    }
}

fn terrain(source: &json::Terrain, folder: &Path) -> Result<Box<Terrain>, Fault> {
    let heightmap = Heightmap::open(local_path(folder, &source.heightmap)?).map_err(|error| fault!("{error}"))?;
    let plain = Terrain::new(heightmap, source.cell_size, source.height);
    Ok(Box::new(Terrain {
        tile_cells: source.tile_cells.map_or(plain.tile_cells, |Whole(cells)| cells.try_into().unwrap_or(u32::MAX)),
        color: source.color.map_or(Terrain::COLOR, Vec3::from),
        slope_color: source.slope_color.map_or(Terrain::SLOPE_COLOR, Vec3::from),
        ..plain
    }))
}

fn settings(source: &json::Scene, folder: &Path, resolve: nodes::Resolve) -> Result<Settings, Fault> {
    let node = source.camera.as_ref().and_then(|camera| camera.node.as_ref());
    let has_lens = |camera: &&json::Camera| {
        node.is_none() || **camera != json::Camera { node: node.cloned(), ..Default::default() }
    };
    Ok(Settings {
        camera: source.camera.as_ref().filter(has_lens).map(cameras::path).transpose()?,
        camera_node: node.map(resolve).transpose().map_err(|fault| fault.at("camera"))?,
        lights: source.lights.iter().map(light).collect(),
        environment: source.environment.as_deref().map(|file| local_path(folder, file)).transpose()?,
        exposure: source.exposure,
        studio: source.studio,
        view: source.view.as_ref().map(cameras::view),
        bookmarks: source.bookmarks.iter().map(|view| Bookmark::new(&view.name, cameras::view(view))).collect(),
        cutters: notes::each("section", &source.sections, notes::cutter)?,
        measurements: notes::each("measurement", &source.measurements, |own| notes::measurement(own, resolve))?,
        unit: source.unit,
    })
}

fn light(source: &json::Light) -> Light {
    let kind = match source.kind {
        json::LightKind::Point => LightKind::Point,
        json::LightKind::Spot => {
            LightKind::Spot { inner_angle: source.inner_angle, outer_angle: source.outer_angle.unwrap_or(45.0) }
        }
        json::LightKind::Directional => LightKind::Directional,
    };
    let direction = source.direction.map_or(Vec3::NEG_Y, Vec3::from);
    Light {
        kind,
        color: source.color.map_or(Vec3::ONE, Vec3::from) * source.intensity.unwrap_or(1.0),
        position: source.position.into(),
        direction: if (direction.length() - 1.0).abs() < 1e-6 { direction } else { direction.normalize_or_zero() },
        range: source.range.unwrap_or(f32::INFINITY),
        radius: source.radius,
    }
}
