mod animation;
mod catalog;
mod faults;
mod files;
mod foliage;
mod hits;
mod motion;
mod nodes;
mod parts;
mod prefabs;
mod review;
mod spatial;
mod state_trees;

use std::path::PathBuf;
use std::sync::LazyLock;

use glam::{DAffine3, DQuat, DVec3, UVec2, Vec3};

use super::record::Record;
use super::*;
use crate::testing::{Random, assert_fails, baked};
use crate::{Asset, Bounds, Mesh, Ray, Result, Shape};

static CUBE: LazyLock<Asset> = LazyLock::new(|| baked(Mesh::from(Shape::Box { size: Vec3::ONE, segments: 1 })));
/// 1,152 triangles, in several levels.
static PEBBLE: LazyLock<Asset> = LazyLock::new(|| baked(Mesh::rock(2, 12)));

/// With the meshes "cube" and "pebble".
fn stocked() -> Scene {
    let mut scene = Scene::new();
    scene.add_mesh("cube", CUBE.clone()).unwrap();
    scene.add_mesh("pebble", PEBBLE.clone()).unwrap();
    scene
}

fn point(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3::new(x, y, z)
}

fn cube_around(half: f64) -> Bounds {
    Bounds::from_iter([DVec3::ZERO]).grown(half)
}

/// Some are stretched and mirrored.
fn any_transform(random: &mut Random) -> Transform {
    let scale = if random.below(3) == 0 {
        random.point().signum() * (1.0 + 0.4 * random.point())
    } else {
        DVec3::splat(random.between(0.7, 1.4))
    };
    Transform { translation: 4.0 * random.point(), rotation: DQuat::from_scaled_axis(3.0 * random.point()), scale }
}

fn any_node(scene: &Scene, random: &mut Random) -> Option<NodeId> {
    scene.nodes().nth(random.below(scene.graph.entries.len().max(1)))
}

pub fn hills(samples: u32, cell_size: f64) -> Node {
    let height = |at: UVec2| 30_000.0 + 9000.0 * (0.3 * f64::from(at.x)).sin() * (0.21 * f64::from(at.y)).cos();
    let heightmap = Heightmap::from_fn(UVec2::new(samples, samples + 3), |at| height(at) as u16).unwrap();
    Node {
        terrain: Some(Terrain { tile_cells: 16, ..Terrain::new(heightmap, cell_size, 4.0) }.into()),
        ..Node::named("hills")
    }
}

fn place_of(scene: &Scene, node: NodeId) -> DVec3 {
    scene.world_transform(node).unwrap().translation
}

#[track_caller]
fn assert_near(actual: DVec3, expected: DVec3) {
    assert!(actual.abs_diff_eq(expected, 1e-6), "{actual} is not {expected}");
}

#[track_caller]
fn assert_alike(actual: impl Into<DAffine3>, expected: impl Into<DAffine3>) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!(actual.abs_diff_eq(expected, 1e-5), "{actual} is not {expected}");
}

fn records(scene: &Scene) -> Vec<(NodeId, Record)> {
    scene.nodes().map(|id| (id, scene.graph.entries[&id].record.clone())).collect()
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl ToString) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents.to_string()).unwrap();
        self.path(name)
    }

    fn read(&self, scene: impl ToString) -> Result<Scene> {
        let mut read = Scene::new();
        read.read(self.write("scene.json", scene)).map(|()| read)
    }

    fn reloaded(&self, scene: &Scene) -> Scene {
        scene.save(self.path("saved.json")).unwrap();
        Scene::open(self.path("saved.json")).unwrap()
    }
}

/// A scene that has something of everything, and the folder that has its prefab.
pub fn playground() -> (Scene, Folder) {
    let (mut scene, folder) = (stocked(), Folder::new());
    CUBE.save(folder.path("cube.scree")).unwrap();
    let prefab = serde_json::json!({
        "defaults": { "lift": [0, 1, 0] },
        "meshes": { "cube": "cube.scree" },
        "components": { "low": { "mesh": "cube" }, "high": { "parent": "low", "mesh": "cube", "translation": "$lift" } },
    });
    scene.add_prefab("stack", Prefab::open(folder.write("stack.prefab", prefab)).unwrap()).unwrap();
    scene.spawn("stack", Node::default(), &Overrides::new()).unwrap();
    scene.load_meshes(|file| Asset::open(file)).unwrap();
    let chase = serde_json::json!({ "requires": { "prey": "node" }, "tasks": [{ "type": "move", "inputs": { "to": "$prey" } }] });
    scene.add_state_tree("chase", chase).unwrap();
    scene
        .set_foliage_type(
            "pebbles",
            FoliageType {
                density: 0.6,
                scale: [0.1, 0.3],
                max_slope: 80.0,
                align: 0.5,
                solid: true,
                ..FoliageType::new("pebble")
            },
        )
        .unwrap();
    scene.add(hills(20, 0.6).at(point(0.0, -6.0, 0.0))).unwrap();
    (scene, folder)
}

/// Any edit of a playground, which may well be refused.
pub fn edit_at_random(scene: &mut Scene, random: &mut Random) -> Result<()> {
    let (transform, seed) = (any_transform(random), random.bits());
    let (Some(node), Some(other)) = (any_node(scene, random), any_node(scene, random)) else {
        return scene.add(hills(9, 1.0)).map(drop);
    };
    let rule = [AttachRule::KeepWorld, AttachRule::KeepRelative, AttachRule::SnapToTarget][random.below(3)];
    let mesh = Node::of_mesh(["cube", "pebble"][random.below(2)]).with_transform(transform);
    match random.below(20) {
        0..=2 => scene.add(mesh).map(drop),
        3 => scene.add_child(node, "top", mesh).map(drop),
        4 => scene.remove(node),
        5 | 6 => scene.set_transform(node, transform),
        7 => scene.attach(node, other, "top", rule),
        8 => scene.detach(node, rule),
        9 => scene.change(node, |node| _ = node.sockets.insert("top".to_owned(), transform)),
        10 => scene.change(node, |node| {
            node.repeat = Some(Repeat { count: [2, 1, seed as u32 % 3].into(), step: transform.translation }.into())
        }),
        11 => scene.change(node, |node| {
            (node.absolute.rotation, node.volume) = (seed & 1 == 0, (seed & 6 == 0).then(Volume::default))
        }),
        12 => scene.paint("pebbles", Brush::new(place_of(scene, node), 3.0), seed).map(drop),
        13 => scene.erase("pebbles", Brush::new(place_of(scene, node), 1.5)).map(drop),
        14 => scene.sculpt(scene.find("hills").unwrap_or(node), transform.translation, 3.0, Sculpt::Raise(0.5)),
        15 => scene
            .spawn("stack", mesh, &Overrides::new().with_default("lift", transform.translation.to_array().to_vec()))
            .map(drop),
        16 => scene.change(node, |node| {
            node.ik = Some(
                TwoBoneIk {
                    joint_target: Some(Target::Offset(other, transform.translation)),
                    ..TwoBoneIk::new(Target::Node(other))
                }
                .into(),
            )
        }),
        17 => scene.change(node, |node| node.behavior = Some(Behavior::new("chase").with("prey", other).into())),
        18 => scene.change(node, |node| {
            node.spring_arm =
                (seed & 1 == 0).then(|| SpringArm { length: transform.scale.x.abs(), ..Default::default() }.into())
        }),
        _ => scene.tick(0.1),
    }
}
