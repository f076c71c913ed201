//! What a file shows, baked and ready for a renderer.

use std::path::Path;

use anyhow::{Context, Result};
use scree::glam::DAffine3;
use scree::{Asset, BakeSettings, Bounds, Renderer, SceneFile, SceneNode, Sides};

use crate::cache::Cache;
use crate::demo;
use crate::inputs::Kind;

pub struct Content {
    /// For messages.
    pub name: String,
    /// One for each of the scene's meshes.
    pub assets: Vec<Asset>,
    pub scene: SceneFile,
}

/// A scene file's contents, or a scene of just this model.
pub fn scene_of(path: &Path) -> scree::Result<SceneFile> {
    if Kind::of(path) == Some(Kind::Scene) {
        return SceneFile::open(path);
    }
    let mut scene = SceneFile::default();
    scene.meshes.push(path.to_owned());
    scene.nodes.push(SceneNode::new(0, DAffine3::IDENTITY));
    Ok(scene)
}

/// Opens each of a scene's models. An error also names the scene file, if there is one.
pub fn open_models<T>(path: &Path, scene: &SceneFile, mut open: impl FnMut(&Path) -> Result<T>) -> Result<Vec<T>> {
    let models = scene.meshes.iter().map(|mesh| open(mesh)).collect::<Result<Vec<T>>>();
    if Kind::of(path) == Some(Kind::Scene) { models.with_context(|| path.display().to_string()) } else { models }
}

impl Content {
    /// Without a path, the demo.
    pub fn load(path: Option<&Path>, settings: &BakeSettings) -> Result<Self> {
        let Some(path) = path else { return demo::load(settings) };
        let (scene, cache) = (scene_of(path)?, Cache::open()?);
        let open = |mesh: &Path| {
            if Kind::of(mesh) == Some(Kind::Baked) { Ok(Asset::open(mesh)?) } else { cache.baked(mesh, settings) }
        };
        Ok(Self { name: path.display().to_string(), assets: open_models(path, &scene, open)?, scene })
    }

    pub fn bounds(&self) -> Bounds {
        let of_models: Vec<Bounds> = self.assets.iter().map(|asset| asset.info().bounds).collect();
        let of_nodes = self
            .scene
            .nodes
            .iter()
            .filter_map(|node| Some(node.bounds(of_models[node.mesh?].transformed(&node.transform))));
        of_nodes.fold(Bounds::EMPTY, Bounds::union)
    }

    /// Adds the instances in the order of the nodes, their copies, and the meshes of each.
    pub fn add_to(&self, renderer: &mut Renderer) -> Result<()> {
        let ids = self.assets.iter().map(|asset| renderer.add_asset(asset)).collect::<scree::Result<Vec<_>>>();
        let ids = ids.with_context(|| self.name.clone())?;
        let placements: Vec<_> = self.assets.iter().map(Asset::placements).collect();
        for (index, node) in self.scene.nodes.iter().enumerate() {
            let Some(model) = node.mesh else { continue };
            let sides =
                node.double_sided.map_or(Sides::ByMaterial, |both| if both { Sides::Both } else { Sides::Front });
            for copy in node.copies() {
                for placement in &placements[model] {
                    let added = renderer.add_instance(ids[model], placement.mesh, copy * placement.transform, sides);
                    added.with_context(|| format!("{}: node {index}", self.name))?;
                }
            }
        }
        Ok(())
    }
}
