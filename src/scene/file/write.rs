//! From a scene to a scene file.

use std::collections::BTreeMap;
use std::path::Path;

use glam::DVec3;
use serde::Serialize;

use super::format::Lines;
use super::{json, nodes};
use crate::camera::Projection;
use crate::error::Result;
use crate::files;
use crate::light::{Light, LightKind};
use crate::scene::core::id::NodeId;
use crate::scene::foliage::kind::FoliageType;
use crate::scene::prefab::Overrides;
use crate::scene::prefab::role::Role;
use crate::scene::settings::Settings;
use crate::scene::store::Scene;
use crate::scene::terrain::Terrain;
use crate::scene::text::VERSION;
use crate::scene::text::literal::{Whole, is_default};
use crate::scene::text::paths::Destination;

impl Scene {
    /// Writes a scene file under a temporary name and renames it, so that a failure leaves an earlier file whole.
    ///
    /// Meshes and heightmaps that are in no file go into the folder `NAME.files` beside it first. Nodes are saved
    /// where they are; the states that their behaviours are in are not.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.check_copies().map_err(|fault| fault.in_file(path.as_ref()))?;
        let source = self.to_json(&Destination::of(path.as_ref())?)?;
        files::replace(path.as_ref(), |out| {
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
            camera: camera(settings),
            lights: settings.lights.iter().map(light).collect(),
            environment: settings.environment.as_deref().map(|file| destination.path_to(file)).transpose()?,
            exposure: settings.exposure,
            studio: settings.studio,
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

fn camera(settings: &Settings) -> Option<json::Camera> {
    let mut camera = json::Camera { node: settings.camera_node.map(Into::into), ..Default::default() };
    if let Some(path) = &settings.camera {
        match path.start.projection {
            Projection::Perspective { fov_y } => camera.fov_y = Some(fov_y),
            Projection::Orthographic { height } => camera.ortho_height = Some(height),
        }
        camera.near = Some(path.start.near);
        camera.up = (path.start.up != DVec3::Y).then(|| path.start.up.into());
        camera.lens_shift = path.start.lens_shift.into();
        camera.pixel_aspect = Some(path.start.pixel_aspect).filter(|&aspect| aspect != 1.0);
        camera.path = path.keys().map(|key| json::Key { eye: key.eye.into(), target: key.target.into() }).collect();
    }
    (!is_default(&camera)).then_some(camera)
}
