//! From a scene to a scene file.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::format::Lines;
use super::{cameras, json, nodes, notes};
use crate::error::Result;
use crate::files;
use crate::light::{Light, LightKind};
use crate::scene::core::id::NodeId;
use crate::scene::foliage::kind::FoliageType;
use crate::scene::prefab::Overrides;
use crate::scene::prefab::role::Role;
use crate::scene::store::Scene;
use crate::scene::terrain::Terrain;
use crate::scene::text::VERSION;
use crate::scene::text::literal::Whole;
use crate::scene::text::paths::Destination;

impl Scene {
    /// Writes a scene file under a temporary name and renames it, so that a failure leaves an earlier file whole.
    ///
    /// Meshes and heightmaps that are in no file go into the folder `NAME.files` beside it first. Nodes are saved
    /// where they are; the states that their behaviours are in are not.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_to(path.as_ref(), &Destination::of(path.as_ref())?)
    }

    pub(in crate::scene) fn save_to(&self, path: &Path, destination: &Destination) -> Result<()> {
        self.check_copies().map_err(|fault| fault.in_file(path))?;
        let source = self.to_json(destination)?;
        files::replace(path, |out| {
            source.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Lines::default()))?;
            out.write_all(b"\n")
        })
    }

    fn to_json(&self, destination: &Destination) -> Result<json::Scene> {
        let (catalog, settings) = (&self.catalog, &self.catalog.settings);
        let prefabs =
            catalog.prefabs.iter().map(|(name, prefab)| Ok((name.clone(), destination.path_to(prefab.file())?)));
        let nodes = self
            .nodes()
            .filter(|id| !self.graph.entries[id].record.role.is_component())
            .map(|id| self.node_json(id, destination));
        Ok(json::Scene {
            schema: None,
            version: Some(VERSION),
            meshes: self.meshes_json(destination)?,
            prefabs: prefabs.collect::<Result<_>>()?,
            state_trees: catalog
                .state_trees
                .iter()
                .filter_map(|(name, tree)| Some((name.clone(), tree.definition.clone()?)))
                .collect(),
            camera: cameras::camera_json(settings),
            lights: settings.lights.iter().map(light).collect(),
            environment: settings.environment.as_deref().map(|file| destination.path_to(file)).transpose()?,
            exposure: settings.exposure,
            studio: settings.studio,
            unit: settings.unit,
            view: settings.view.map(|camera| cameras::view_json("", &camera)),
            bookmarks: settings.bookmarks.iter().map(|own| cameras::view_json(&own.name, &own.camera)).collect(),
            sections: settings.cutters.iter().map(notes::cutter_json).collect(),
            measurements: settings.measurements.iter().map(notes::measurement_json).collect(),
            nodes: nodes.collect::<Result<_>>()?,
            foliage: catalog
                .foliage_types
                .iter()
                .map(|(name, kind)| (name.clone(), self.foliage_json(name, kind)))
                .collect(),
        })
    }

    fn meshes_json(&self, destination: &Destination) -> Result<BTreeMap<String, json::Mesh>> {
        let mut meshes = BTreeMap::new();
        for (name, mesh) in self.catalog.meshes.iter().filter(|(_, mesh)| !mesh.is_of_prefab) {
            let file = match (&mesh.file, &mesh.source, &mesh.geometry) {
                (Some(file), ..) => destination.path_to(file)?,
                (_, Some(model), _) => destination.keep(name, "glb", &model.to_glb()?)?,
                (.., Some(geometry)) => destination.keep(name, "scree", &geometry.asset.bytes()?)?,
                _ => continue,
            };
            let (z_up, editable) = (mesh.is_z_up, mesh.source.is_some());
            meshes.insert(
                name.clone(),
                if z_up || editable { json::Mesh::Described { file, z_up, editable } } else { json::Mesh::File(file) },
            );
        }
        Ok(meshes)
    }

    fn node_json(&self, id: NodeId, destination: &Destination) -> Result<json::Node> {
        let record = &self.graph.entries[&id].record;
        let mut node =
            json::Node { id: Some(Whole(id.0)), parent: record.parent.map(Into::into), ..nodes::node_json(record) };
        node.terrain = record.node.terrain.as_ref().map(|ground| terrain(ground, destination)).transpose()?;
        if let Role::Instance(instance) = &record.role {
            let Overrides { defaults, components } = self.overrides(id)?;
            let ids = instance.components.iter().map(|(name, part)| (name.clone(), Whole(part.0))).collect();
            node.prefab = Some(json::Instance { name: instance.prefab.clone(), defaults, components, ids }.into());
        }
        Ok(node)
    }

    fn foliage_json(&self, name: &str, kind: &FoliageType) -> json::Foliage {
        let base = |base: NodeId| json::Base {
            node: base.into(),
            plants: self.graph.entries[&base].record.foliage[name].plants().copied().collect(),
        };
        json::Foliage {
            mesh: kind.mesh.clone(),
            density: Some(kind.density),
            spacing: Some(kind.spacing),
            scale: Some(kind.scale),
            max_slope: Some(kind.max_slope),
            align: Some(kind.align),
            solid: kind.solid,
            bases: self.foliage_bases(name).into_iter().map(base).collect(),
        }
    }
}

fn terrain(terrain: &Terrain, destination: &Destination) -> Result<Box<json::Terrain>> {
    let heightmap = match &terrain.heightmap.file {
        Some(file) => destination.path_to(file)?,
        None => destination.keep("heights", "png", &terrain.heightmap.to_png()?)?,
    };
    Ok(Box::new(json::Terrain {
        heightmap,
        cell_size: terrain.cell_size,
        height: terrain.height,
        tile_cells: Some(Whole(terrain.tile_cells.into())),
        color: Some(terrain.color.into()),
        slope_color: Some(terrain.slope_color.into()),
    }))
}

fn light(light: &Light) -> json::Light {
    let (kind, inner_angle, outer_angle) = match light.kind {
        LightKind::Point => (json::LightKind::Point, 0.0, None),
        LightKind::Spot { inner_angle, outer_angle } => (json::LightKind::Spot, inner_angle, Some(outer_angle)),
        LightKind::Directional => (json::LightKind::Directional, 0.0, None),
    };
    json::Light {
        kind,
        position: light.position.into(),
        direction: Some(light.direction.into()),
        color: Some(light.color.into()),
        intensity: None,
        range: light.range.is_finite().then_some(light.range),
        radius: light.radius,
        inner_angle,
        outer_angle,
    }
}
