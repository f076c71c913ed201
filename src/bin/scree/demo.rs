//! The built-in demo: a slope of generated rocks.

use anyhow::Result;
use scree::glam::{DAffine3, DQuat, DVec2, DVec3, EulerRot, Vec3};
use scree::{Camera, Light, LightKind, Mesh, Model, SceneFile, SceneNode};

use crate::cache::{self, Cache, Recipe};
use crate::content::Content;
use crate::terminal;

const COLORS: [[f32; 3]; 4] = [[0.36, 0.33, 0.30], [0.44, 0.36, 0.27], [0.24, 0.24, 0.25], [0.40, 0.29, 0.21]];
/// 131,072 triangles a rock.
const RESOLUTION: u32 = 128;
/// Rocks along each side of the field.
const ROWS: u32 = 160;

pub fn models() -> impl Iterator<Item = Model> {
    (0..COLORS.len()).map(model)
}

fn model(index: usize) -> Model {
    let mut model = Model::from(Mesh::rock(index as u32 + 1, RESOLUTION));
    let material = &mut model.materials[0];
    material.base_color[..3].copy_from_slice(&COLORS[index]);
    (material.roughness, material.double_sided) = (0.8, false);
    model
}

pub fn load(recipe: &Recipe) -> Result<Content> {
    let cache = Cache::open(false)?;
    let assets = (0..COLORS.len()).map(|index| {
        let name = format!("rock {index} {RESOLUTION} {:?}", COLORS[index]);
        let settings = recipe.bake.clone();
        cache.get_or_bake(cache::key_hasher(recipe).update(name.as_bytes()).finalize(), || {
            let bake = move |progress: &_| scree::bake_with_progress(&model(index), &settings, progress);
            Ok(terminal::with_progress("baking the demo".to_owned(), bake)?)
        })
    });
    Ok(Content { name: "demo".to_owned(), assets: assets.collect::<Result<_>>()?, scene: scene(), times: None })
}

pub fn scene() -> SceneFile {
    let mut scene = SceneFile::default();
    let mut random = random_numbers();
    for place in 0..ROWS * ROWS {
        let cell = DVec2::new(f64::from(place % ROWS), f64::from(place / ROWS)) + DVec2::new(random(), random());
        let spot = (cell - f64::from(ROWS) * DVec2::new(0.5, 0.9)) * 0.9;
        // Many small stones, and a few boulders.
        let size = 0.62 + 0.4 * random() + 2.2 * random().powi(90);
        let turn = DQuat::from_euler(EulerRot::YXZ, 6.3 * random(), 6.3 * random(), 6.3 * random());
        let position = DVec3::new(spot.x, ground(spot) - 0.4 * random(), spot.y);
        let transform = DAffine3::from_scale_rotation_translation(DVec3::splat(size), turn, position);
        scene.nodes.push(SceneNode::new((random() * COLORS.len() as f64) as usize, transform));
    }
    // Low and from the side, so that the shadows show.
    let mut sun = Light::new(LightKind::Directional, Vec3::new(4.6, 3.9, 2.9));
    sun.direction = Vec3::new(0.8, -0.42, 0.1);
    (scene.lights, scene.exposure) = (vec![sun], Some(0.9));
    scene.camera = Some(Camera::looking_at(DVec3::new(1.0, 4.2, 7.0), DVec3::new(-1.0, 3.0, -6.0)).into());
    scene
}

/// The height of a valley that rises away from the camera.
fn ground(spot: DVec2) -> f64 {
    let ridges = (0.09 * spot.x + 1.0).sin() * (0.07 * spot.y).sin();
    0.0011 * spot.y * spot.y + 0.0035 * spot.x * spot.x + 3.0 * ridges
}

/// From 0 to 1, and the same in every run.
fn random_numbers() -> impl FnMut() -> f64 {
    let mut state = 1u64;
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 32) as f64 / f64::from(u32::MAX).next_up()
    }
}
