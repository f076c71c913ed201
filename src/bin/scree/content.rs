//! What a file shows, baked and ready for a renderer.

use std::path::Path;

use anyhow::{Context, Result};
use scree::cache::{BakeTimes, Cache};
use scree::glam::{DVec3, UVec2, UVec3};
use scree::scene::{CameraPath, Heightmap, Node, Repeat, Scene, Terrain, Transform};
use scree::{Asset, Camera, Lighting, Progress};

use crate::arguments::Drawing;
use crate::inputs::{Kind, is_heightmap};
use crate::survey::axes::Up;
use crate::{demo, parts, terminal};

pub struct Content {
    /// For messages.
    pub name: String,
    pub scene: Scene,
    /// Of the models that were not in the cache.
    pub times: Option<BakeTimes>,
}

/// A scene file's contents, or a scene of just this model, heightmap or prefab. Its meshes are not loaded.
pub fn scene_of(path: &Path, up: Up) -> Result<Scene> {
    let (mut scene, name) = (Scene::new(), path.file_stem().unwrap_or_default().to_string_lossy());
    match Kind::of(path) {
        Some(Kind::Scene) => scene.read(path)?,
        Some(Kind::Prefab) => {
            scene.add_prefab(&name, scree::scene::Prefab::open(path)?)?;
            scene.spawn(&name, Node::named(&*name), &Default::default())?;
        }
        None if is_heightmap(path) => {
            let heightmap = Heightmap::open(path)?;
            let mut node = Node::named(&*name);
            let width = f64::from(heightmap.size().max_element() - 1);
            node.terrain = Some(terrain_of(heightmap, width).into());
            scene.add(node)?;
        }
        _ => {
            scene.add_mesh_file(&name, path)?;
            let mut node = Node::named(&*name);
            node.mesh = Some(name.to_string());
            scene.add(node)?;
            scene.change_settings(|settings| settings.studio = true)?;
        }
    }
    let is_of_prefab =
        |mesh: &str| scene.prefabs().any(|(name, _)| mesh.strip_prefix(name).is_some_and(|rest| rest.starts_with('/')));
    let turned: Vec<String> =
        scene.meshes().filter(|mesh| up == Up::Z && !is_of_prefab(mesh)).map(str::to_owned).collect();
    turned.iter().try_for_each(|mesh| scene.set_z_up(mesh, true))?;
    if !matches!(up, Up::Y | Up::Z) {
        let turn = Transform { rotation: up.turn(), ..Transform::IDENTITY };
        for root in scene.roots().collect::<Vec<_>>() {
            scene.change(root, |node| node.transform = turn * node.transform)?;
        }
    }
    Ok(scene)
}

/// A heightmap has no unit. So its lowest and its highest sample are put a fifth of its width apart, whatever their values.
pub fn terrain_of(heightmap: Heightmap, width: f64) -> Terrain {
    let size = heightmap.size();
    let samples = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y))).map(|at| heightmap.get(at));
    let (lowest, highest) =
        samples.fold((u16::MAX, 0), |(lowest, highest), sample| (lowest.min(sample), highest.max(sample)));
    let used_share = if lowest == highest { 0.8 } else { f64::from(highest - lowest) / f64::from(u16::MAX) };
    Terrain::new(heightmap, width / f64::from(size.max_element() - 1), width / 5.0 / used_share)
}

/// Makes an error about a mesh also name the scene or prefab that has it.
pub fn within<T>(path: &Path, result: Result<T>) -> Result<T> {
    if matches!(Kind::of(path), Some(Kind::Scene | Kind::Prefab)) {
        result.with_context(|| path.display().to_string())
    } else {
        result
    }
}

fn cache_for(drawing: &Drawing) -> Result<Cache> {
    let mut cache = Cache::of_user()?;
    cache.ignores_entries = drawing.no_cache;
    Ok(cache)
}

/// Its bake takes a few seconds at most.
pub fn is_small(file: &Path) -> bool {
    file.metadata().is_ok_and(|file| file.len() < 8 << 20)
}

/// Takes a rough asset to draw while the real one is baked.
type Show<'a> = &'a dyn Fn(Asset);

/// Opens each file, from the cache if it is there. Gives the times of those that were not.
pub fn open_meshes(
    files: &[impl AsRef<Path>],
    drawing: &Drawing,
    needs_parts: bool,
    preview: Option<Show>,
    progress: &Progress,
) -> Result<(Vec<Asset>, Option<BakeTimes>)> {
    let (cache, mut recipe, mut times) = (cache_for(drawing)?, drawing.baking.recipe(), Vec::new());
    // The scene holds the turn, so one bake serves both ways up.
    recipe.is_z_up = false;
    let assets = files.iter().map(AsRef::as_ref).enumerate().map(|(index, file)| {
        let stage = progress.stage(index as f32 / files.len() as f32..(index + 1) as f32 / files.len() as f32);
        if Kind::of(file) == Some(Kind::Baked) {
            return Ok(Asset::open(file)?);
        }
        // No other format has parts within its meshes, so one entry serves each of those.
        recipe.bake.keeps_meshes_whole =
            !needs_parts && file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"));
        let (asset, taken) = match preview {
            Some(show) => cache.load_with_preview(file, &recipe, &stage, show)?,
            None if drawing.spares_cache && is_small(file) => {
                let (asset, taken) = cache.bake_file(file, &recipe, &stage)?;
                asset.warnings().iter().for_each(|warning| log::warn!("{}: {warning}", file.display()));
                (asset, Some(taken))
            }
            None => cache.load(file, &recipe, &stage)?,
        };
        times.extend(taken);
        Ok(asset)
    });
    Ok((assets.collect::<Result<_>>()?, times.into_iter().reduce(std::ops::Add::add)))
}

impl Content {
    /// Under a progress bar, and with its terrain baked.
    pub fn load_whole(path: Option<&Path>, drawing: &Drawing) -> Result<Self> {
        let label = format!("loading {}", path.and_then(Path::file_name).unwrap_or("the demo".as_ref()).display());
        let (path, drawing) = (path.map(Path::to_owned), drawing.clone());
        terminal::with_progress(label, move |progress| {
            let mut content = Self::load(path.as_deref(), &drawing, None, progress)?;
            content.scene.wait_for_terrain().with_context(|| content.name.clone()).map(|()| content)
        })
    }

    /// Without a path, the demo. Only a mesh file has a preview.
    pub fn load(path: Option<&Path>, drawing: &Drawing, preview: Option<Show>, progress: &Progress) -> Result<Self> {
        let Some(path) = path else {
            let mut scene = demo::load(&drawing.baking.recipe(), progress)?;
            scene.cache_terrain_in(cache_for(drawing)?);
            parts::follow_flags(&mut scene, drawing, None)?;
            drawing.playing.apply(&mut scene)?;
            drawing.add_to_settings(&mut scene)?;
            return Ok(Self { name: "demo".to_owned(), scene, times: None });
        };
        let (name, mut scene) = (path.display().to_string(), scene_of(path, drawing.baking.up)?);
        scene.cache_terrain_in(cache_for(drawing)?);
        let needs_parts = parts::are_needed(&scene, drawing);
        let preview = preview.filter(|_| Kind::of(path) == Some(Kind::Mesh));
        let (assets, times) =
            within(path, open_meshes(&scene.missing_meshes(), drawing, needs_parts, preview, progress))?;
        let mut assets = assets.into_iter();
        scene.load_meshes(|_| assets.next().context("a mesh is missing"))?;
        let model_node = scene.roots().next().filter(|_| matches!(Kind::of(path), Some(Kind::Mesh | Kind::Baked)));
        parts::follow_flags(&mut scene, drawing, model_node).with_context(|| name.clone())?;
        if let Some((count, node)) = drawing.grid.zip(model_node) {
            let size = scene.bounds().size();
            let repeat =
                Repeat::new(UVec3::new(count, 1, count), 1.25 * size.max(DVec3::splat(size.max_element() / 4.0)));
            scene.change(node, |node| node.repeat = Some(repeat.into()))?;
        }
        drawing.playing.apply(&mut scene).with_context(|| name.clone())?;
        scene.pose().with_context(|| name.clone())?;
        drawing.add_to_settings(&mut scene).with_context(|| name.clone())?;
        if scene.lights().nth(Lighting::MOST_LIGHTS).is_some() {
            log::warn!("{name}: only the first {} lights shine", Lighting::MOST_LIGHTS);
        }
        Ok(Self { name, scene, times })
    }

    /// The camera that the flags ask for.
    pub fn camera_path(&self, drawing: &Drawing, size: UVec2) -> Result<CameraPath> {
        let of_model = drawing.aiming.camera.map(|number| self.camera(number)).transpose()?;
        drawing.aiming.path(&self.scene, of_model, size)
    }

    /// The same for the viewer.
    pub fn first_camera(&self, drawing: &Drawing, size: UVec2) -> Result<Camera> {
        let of_model = drawing.aiming.camera.map(|number| self.camera(number)).transpose()?;
        drawing.aiming.first_camera(&self.scene, of_model, size)
    }

    /// One of the cameras that the models have, counted through the nodes and their copies.
    fn camera(&self, number: usize) -> Result<Camera> {
        let cameras = || {
            let copies = self.scene.nodes().flat_map(|node| self.scene.copies(node));
            let with_cameras = copies
                .filter_map(|copies| Some((self.scene.mesh_asset(copies.mesh())?.cameras(), copies)))
                .filter(|(own, _)| !own.is_empty());
            with_cameras.flat_map(|(own, copies)| {
                copies
                    .transforms()
                    .flat_map(move |copy| own.clone().into_iter().map(move |camera| camera.transformed(&copy)))
            })
        };
        cameras()
            .nth(number)
            .with_context(|| format!("{}: there is no camera {number}; it has {}", self.name, cameras().count()))
    }
}
