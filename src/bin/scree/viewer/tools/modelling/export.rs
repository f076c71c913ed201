//! A node and all below it as one model.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use scree::glam::DAffine3;
use scree::scene::{NodeId, Scene};
use scree::{Model, Node, Progress};

use super::source::{Stored, world_from_model};

const MOST_COPIES: usize = 100_000;

/// Each mesh with its copies, relative to the node. Terrain, foliage and hidden nodes are left out.
pub struct Export(BTreeMap<String, (Stored, Vec<DAffine3>)>);

impl Export {
    pub fn of(scene: &Scene, top: NodeId) -> Result<Self> {
        let inward = DAffine3::from(scene.world_transform(top).unwrap_or_default()).inverse();
        ensure!(inward.is_finite(), "the selection is scaled to nothing");
        let (mut meshes, mut count) = (BTreeMap::new(), 0);
        for (id, mesh) in scene
            .descendants(top)
            .filter_map(|id| Some((id, scene.node(id).filter(|node| !node.is_hidden)?.mesh.as_ref()?)))
        {
            let (_, copies) = meshes.entry(mesh.clone()).or_insert((Stored::of(scene, id, mesh)?, Vec::new()));
            for copy in world_from_model(scene, id) {
                count += 1;
                ensure!(count <= MOST_COPIES, "the selection has more than {MOST_COPIES} copies of meshes");
                copies.push(inward * copy);
            }
        }
        ensure!(count > 0, "the selection has no mesh to export");
        Ok(Self(meshes))
    }

    pub fn model(&self, progress: &Progress) -> Result<Model> {
        let mut whole = Model::default();
        for (number, (name, (stored, copies))) in self.0.iter().enumerate() {
            progress.report(number as f32 / self.0.len() as f32)?;
            let mut part = stored.model()?;
            ensure!(whole.materials.len() + part.materials.len() <= 1 << 16, "the selection has too many materials");
            for material in &mut part.materials {
                material.each_map_mut().for_each(|map| map.image += whole.images.len());
            }
            for mesh in &mut part.meshes {
                mesh.triangle_materials.resize(mesh.triangles.len(), 0);
                mesh.triangle_materials.iter_mut().for_each(|material| *material += whole.materials.len() as u16);
            }
            for &copy in copies {
                let first = whole.nodes.len();
                whole.nodes.extend(part.nodes.iter().cloned().map(|mut node: Node| {
                    if node.parent.is_none() {
                        node.transform = copy * node.transform;
                    }
                    if node.name.is_empty() && node.mesh.is_some() {
                        node.name.clone_from(name);
                    }
                    node.parent = node.parent.map(|parent| parent + first);
                    node.mesh = node.mesh.map(|mesh| mesh + whole.meshes.len());
                    node
                }));
            }
            whole.meshes.extend(part.meshes);
            whole.materials.extend(part.materials);
            whole.images.extend(part.images);
        }
        Ok(whole)
    }
}
