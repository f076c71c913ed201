//! What a file shows, baked and ready for a renderer.

use std::path::Path;

use anyhow::{Context, Result};
use scree::glam::{DAffine3, DVec3, UVec3};
use scree::{Asset, Bounds, Camera, Light, Renderer, SceneFile, SceneNode, Sides};

use crate::arguments::Drawing;
use crate::cache::{Cache, Recipe, Times};
use crate::demo;
use crate::inputs::Kind;

pub struct Content {
    /// For messages.
    pub name: String,
    /// One for each of the scene's meshes.
    pub assets: Vec<Asset>,
    pub scene: SceneFile,
    /// Of the models that were not in the cache.
    pub times: Option<Times>,
}

/// A scene file's contents, or a scene of just this model. Each model is turned first.
pub fn scene_of(path: &Path, turn: DAffine3) -> scree::Result<SceneFile> {
    let mut scene = SceneFile::default();
    if Kind::of(path) == Some(Kind::Scene) {
        scene = SceneFile::open(path)?;
    } else {
        scene.meshes.push(path.to_owned());
        scene.nodes.push(SceneNode::new(0, DAffine3::IDENTITY));
    }
    scene.nodes.iter_mut().for_each(|node| node.transform *= turn);
    Ok(scene)
}

/// Opens each of a scene's models. An error also names the scene file, if there is one.
pub fn open_models<T>(path: &Path, scene: &SceneFile, mut open: impl FnMut(&Path) -> Result<T>) -> Result<Vec<T>> {
    let models = scene.meshes.iter().map(|mesh| open(mesh)).collect::<Result<Vec<T>>>();
    if Kind::of(path) == Some(Kind::Scene) { models.with_context(|| path.display().to_string()) } else { models }
}

impl Content {
    /// Without a path, the demo.
    pub fn load(path: Option<&Path>, drawing: &Drawing) -> Result<Self> {
        let recipe = &drawing.baking.recipe();
        let Some(path) = path else { return demo::load(recipe) };
        let (scene, cache) = (scene_of(path, recipe.turn)?, Cache::open(drawing.no_cache)?);
        // The nodes hold the turn, so one bake serves both ways up.
        let recipe = &Recipe { turn: DAffine3::IDENTITY, ..recipe.clone() };
        let open = |mesh: &Path| {
            if Kind::of(mesh) == Some(Kind::Baked) { Ok(Asset::open(mesh)?) } else { cache.baked(mesh, recipe) }
        };
        let assets = open_models(path, &scene, open)?;
        let mut content = Self { name: path.display().to_string(), assets, scene, times: cache.times.get() };
        if let Some(count) = drawing.grid.filter(|_| Kind::of(path) != Some(Kind::Scene)) {
            let size = content.bounds().size();
            let node = &mut content.scene.nodes[0];
            (node.count, node.step) =
                (UVec3::new(count, 1, count), 1.25 * size.max(DVec3::splat(size.max_element() / 4.0)));
        }
        Ok(content)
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

    /// Something of each copy of each model, moved to where that copy is.
    fn of_copies<T: Copy>(
        &self,
        of_model: fn(&Asset) -> Vec<T>,
        moved: fn(T, &DAffine3) -> T,
    ) -> impl Iterator<Item = T> {
        let own: Vec<Vec<T>> = self.assets.iter().map(of_model).collect();
        let nodes = self
            .scene
            .nodes
            .iter()
            .filter_map(move |node| Some((node, own[node.mesh?].clone())))
            .filter(|(_, own)| !own.is_empty());
        nodes.flat_map(move |(node, own)| {
            node.copies().flat_map(move |copy| own.clone().into_iter().map(move |thing| moved(thing, &copy)))
        })
    }

    pub fn lights(&self) -> Vec<Light> {
        const MOST_LIGHTS: usize = 1024;
        let mut all = self.scene.lights.iter().copied().chain(self.of_copies(Asset::lights, Light::transformed));
        let lights = all.by_ref().take(MOST_LIGHTS).collect();
        if all.next().is_some() {
            log::warn!("{}: only the first {MOST_LIGHTS} lights shine", self.name);
        }
        lights
    }

    pub fn camera(&self, number: usize) -> Result<Camera> {
        let cameras = || self.of_copies(Asset::cameras, Camera::transformed);
        cameras()
            .nth(number)
            .with_context(|| format!("{}: there is no camera {number}; it has {}", self.name, cameras().count()))
    }

    /// Adds the instances in the order of the nodes, their copies, and the meshes of each.
    pub fn add_to(&self, renderer: &mut Renderer) -> Result<()> {
        let placements: Vec<_> = self.assets.iter().map(Asset::placements).collect();
        let counts = self
            .scene
            .nodes
            .iter()
            .filter_map(|node| Some(node.copy_count().saturating_mul(placements[node.mesh?].len() as u64)));
        let (count, limit) = (counts.fold(0, u64::saturating_add), renderer.instance_limit());
        anyhow::ensure!(count <= limit, "{}: it has {count} instances; this device holds {limit}", self.name);
        let ids = self.assets.iter().map(|asset| renderer.add_asset(asset)).collect::<scree::Result<Vec<_>>>();
        let ids = ids.with_context(|| self.name.clone())?;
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
