//! The built-in demo: a generated valley with rocks, trees and grass, a rover on its round, an arm that follows a light, and a
//! creature out for a walk.

pub mod creature;
mod machines;
mod plants;
mod skin;

use anyhow::Result;
use scree::glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};
use scree::scene::{Brush, CameraPath, FoliageType, Heightmap, Mobility, Node, Scene, Terrain};
use scree::{Bounds, Camera, Light, LightKind, Mesh, Model, Progress};

use scree::cache::{Cache, Recipe};

const ROCKS: [(&str, [f32; 3]); 2] = [("boulder", [0.33, 0.31, 0.28]), ("stone", [0.36, 0.31, 0.25])];
const SAMPLES: u32 = 385;
const CELL_SIZE: f64 = 0.75;
const HEIGHT: f64 = 80.0;
/// Some 25,000 triangles.
const CREATURE_CELL: f64 = 0.03;
const TRACK_RADII: DVec2 = DVec2::new(13.0, 19.0);

/// The model that one of the scene's meshes stands for.
pub fn model(name: &str) -> Model {
    if let Some((&(_, color), seed)) = ROCKS.iter().zip(1..).find(|(rock, _)| rock.0 == name) {
        let mut model = Model::from(Mesh::rock(seed, 128));
        let material = &mut model.materials[0];
        material.base_color[..3].copy_from_slice(&color);
        (material.roughness, material.double_sided) = (0.85, false);
        return model;
    }
    match name {
        "tree" => plants::tree(),
        "grass" => plants::grass(),
        creature::MESH => creature::model(CREATURE_CELL),
        _ => machines::model(name),
    }
}

pub fn load(recipe: &Recipe, progress: &Progress) -> Result<Scene> {
    let (cache, mut scene) = (Cache::of_user()?, scene()?);
    let names: Vec<String> = scene.meshes().map(str::to_owned).collect();
    for (index, name) in names.iter().enumerate() {
        let stage = progress.stage(index as f32 / names.len() as f32..(index + 1) as f32 / names.len() as f32);
        scene.add_mesh(name, cache.load_generated(&format!("demo {name}"), recipe, &stage, || model(name))?)?;
    }
    scene.pose()?;
    Ok(scene)
}

/// Its meshes are not loaded, and have their names for files.
pub fn scene() -> Result<Scene> {
    let mut scene = Scene::new();
    for name in ["boulder", "stone", "tree", "grass", creature::MESH].iter().chain(&machines::MESHES) {
        scene.add_mesh_file(name, name)?;
    }
    let place = |sample: UVec2| (sample.as_dvec2() - f64::from(SAMPLES / 2)) * CELL_SIZE;
    let heightmap =
        Heightmap::from_fn(UVec2::splat(SAMPLES), |sample| (height(place(sample)) / HEIGHT * 65535.0) as u16)?;
    let mut ground = Node::named("ground");
    (ground.terrain, ground.mobility) = (Some(Terrain::new(heightmap, CELL_SIZE, HEIGHT).into()), Mobility::Static);
    scene.add(ground)?;

    let track: Vec<DVec3> = (0..96)
        .map(|step| on_ground(DVec2::from_angle(0.9 + f64::from(step) / 96.0 * std::f64::consts::TAU) * TRACK_RADII))
        .collect();
    let (eye, crane) = (on_ground(DVec2::new(5.0, 27.0)) + DVec3::Y * 2.6, on_ground(DVec2::new(1.0, 21.5)));
    let stroll: Vec<DVec3> = (0..48)
        .map(|step| {
            on_ground(
                DVec2::new(7.5, 17.0) + DVec2::from_angle(1.2 + f64::from(step) / 48.0 * std::f64::consts::TAU) * 3.0,
            )
        })
        .collect();
    plant(&mut scene, &[&track[..], &stroll].concat(), [eye, crane])?;
    creature::add(&mut scene, stroll)?;
    machines::add(&mut scene, &track, crane)?;

    // Low and from the side, so that the shadows show.
    let mut sun = Light::new(LightKind::Directional, Vec3::new(4.8, 4.1, 3.1));
    sun.direction = Vec3::new(0.72, -0.52, -0.3).normalize();
    let mut camera = Camera::looking_at(eye, eye + DVec3::new(-1.0, -0.3, -10.0));
    camera.near = 0.05;
    let mut path = CameraPath::from(camera);
    path.push(eye + DVec3::new(3.0, 1.0, -1.0), camera.target);
    scene.change_settings(|settings| (settings.lights, settings.camera) = (vec![sun], Some(path)))?;
    Ok(scene)
}

/// All but the grass keeps off the track and the clearings.
fn plant(scene: &mut Scene, track: &[DVec3], clearings: [DVec3; 2]) -> Result<()> {
    let square = |center: DVec2, half: f64| Bounds {
        min: (center - half).extend(-1.0).xzy(),
        max: (center + half).extend(HEIGHT + 1.0).xzy(),
    };
    let (all, near) = (square(DVec2::ZERO, 144.0), square(DVec2::new(2.0, 0.0), 32.0));
    // The mesh, its area, density, spacing, scales, steepest slope and alignment, and the room that it leaves.
    let kinds = [
        ("tree", all, 0.02, 4.0, [0.7, 1.5], 27.0, 0.0, 6.0),
        ("boulder", all, 0.035, 2.0, [0.5, 1.7], 70.0, 1.0, 3.2),
        ("stone", all, 0.16, 0.5, [0.12, 0.55], 70.0, 1.0, 1.8),
        ("grass", near, 9.0, 0.0, [0.6, 1.3], 35.0, 0.6, 1.1),
    ];
    for ((name, area, density, spacing, scale, max_slope, align, room), seed) in kinds.into_iter().zip(1..) {
        let mut kind = FoliageType::new(name);
        (kind.density, kind.spacing, kind.scale, kind.max_slope, kind.align) =
            (density, spacing, scale, max_slope, align);
        kind.solid = name == "boulder";
        scene.set_foliage_type(name, kind)?;
        scene.scatter(name, area, seed)?;
        let bare = track
            .iter()
            .map(|&point| Brush::new(point, room))
            .chain(clearings.map(|point| Brush::new(point, 1.6 * room)));
        bare.into_iter().try_for_each(|brush| scene.erase(name, brush).map(drop))?;
    }
    // So that the valley can be seen from the first camera.
    scene.erase("tree", Brush::new(on_ground(DVec2::new(2.0, -12.0)), 24.0))?;
    Ok(())
}

fn on_ground(place: DVec2) -> DVec3 {
    place.extend(height(place)).xzy()
}

/// A meadow between ridges that rise away from it.
fn height(place: DVec2) -> f64 {
    let wave = |octave: i32| {
        let turned = DVec2::from_angle(2.4 * f64::from(octave)).rotate(place) * 0.021 * 1.9f64.powi(octave);
        (turned.x + 1.3 * turned.y.sin() + f64::from(octave)).sin() * (turned.y + 0.8 * (1.3 * turned.x).cos()).cos()
    };
    let ridges: f64 = (0..7).map(|octave| (0.5 - wave(octave).abs()) * 0.5f64.powi(octave)).sum();
    let outward = ((place * DVec2::new(1.15, 0.9)).length() / 135.0 - 0.17).clamp(0.0, 1.0);
    let rise = outward * outward * (3.0 - 2.0 * outward);
    3.0 + 0.7 * wave(2) + 0.15 * wave(4) + rise * (42.0 + 21.0 * ridges)
}
