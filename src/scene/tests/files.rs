//! The scene file.

use serde_json::json;

use super::*;
use crate::{Camera, Light, LightKind, Projection};

#[test]
fn copies_move_in_the_parents_space() {
    let folder = Folder::new();
    let node = json!({ "mesh": "b", "translation": [1, 2, 3], "rotation": [0, 2, 0, 0], "scale": [5, 5, 5], "repeat": { "count": [2.0, 1, 2], "step": [10, 0, 100] } });
    let doubled = json!({ "scale": [2, 2, 2], "children": [node] });
    let scene = folder
        .read(json!({ "version": 1, "meshes": { "a": "unused.ply", "b": "b.ply" }, "nodes": [node, doubled] }))
        .unwrap();
    assert_eq!(scene.missing_meshes(), [folder.path("b.ply")]);
    let copies = scene.nodes().flat_map(|node| scene.copies(node)).flat_map(|copies| copies.transforms());
    let places: Vec<_> = copies.map(|copy| copy.transform_point3(DVec3::X)).collect();
    let expected = [[-4.0, 2.0, 3.0], [-4.0, 2.0, 103.0], [6.0, 2.0, 3.0], [6.0, 2.0, 103.0]].map(DVec3::from);
    assert_eq!(places, [expected, expected.map(|place| 2.0 * place)].concat());
}

#[test]
fn the_camera_moves_evenly_through_its_keys() {
    let keys = [0, 2, 10].map(|x| json!({ "eye": [x, 0, 1], "target": [0, 0, 0] }));
    let path = Folder::new()
        .read(json!({ "camera": { "ortho_height": 3, "path": keys } }))
        .unwrap()
        .settings()
        .camera
        .clone()
        .unwrap();
    assert_eq!([0.0, 0.25, 0.75, 1.0].map(|share| path.at(share).eye.x), [0.0, 1.0, 6.0, 10.0]);
    assert_eq!(path.at(1.0).projection, Projection::Orthographic { height: 3.0 });
}

#[test]
fn saving_and_loading_gives_the_same_scene() {
    for seed in 0..10 {
        let ((mut scene, folder), mut random) = (playground(), Random(seed));
        (0..120).for_each(|_| drop(edit_at_random(&mut scene, &mut random)));
        let mut path = CameraPath::from(Camera { up: DVec3::Z, ..Camera::looking_at(random.point(), random.point()) });
        path.push(random.point(), random.point());
        let lamp = Light {
            range: 3.5,
            radius: 0.25,
            ..Light::new(LightKind::Spot { inner_angle: 0.1, outer_angle: 33.3 }, Vec3::splat(0.7))
        };
        let settings = Settings {
            camera: Some(path),
            camera_node: any_node(&scene, &mut random),
            lights: vec![lamp],
            exposure: Some(0.3),
            studio: true,
            ..Default::default()
        };
        scene.change_settings(|old| *old = settings).unwrap();

        let (loaded, text) = (folder.reloaded(&scene), || std::fs::read_to_string(folder.path("saved.json")).unwrap());
        assert_eq!(records(&loaded), records(&scene), "seed {seed}");
        assert_eq!(
            (loaded.settings(), &loaded.catalog.foliage_types),
            (scene.settings(), &scene.catalog.foliage_types)
        );
        let first = text();
        loaded.save(folder.path("saved.json")).unwrap();
        assert_eq!(text(), first);
    }
}

#[test]
fn a_scene_that_is_saved_elsewhere_still_finds_its_files() {
    let (scene, folder) = playground();
    let first = folder.reloaded(&scene);
    std::fs::create_dir_all(folder.path("deep/down")).unwrap();
    first.save(folder.path("deep/down/other.json")).unwrap();
    assert!(std::fs::read_to_string(folder.path("deep/down/other.json")).unwrap().contains(r#""../../stack.prefab""#));
    assert_eq!(Scene::open(folder.path("deep/down/other.json")).unwrap().bounds(), scene.bounds());
}

#[test]
fn a_save_that_fails_leaves_the_earlier_file_whole() {
    let (mut scene, folder) = playground();
    let before = records(&folder.reloaded(&scene));
    scene.sculpt(scene.find("hills").unwrap(), DVec3::ZERO, 2.0, Sculpt::Raise(1.0)).unwrap();
    crate::testing::ROCK.save(folder.path("lost.scree")).unwrap();
    scene.add_mesh("lost", Asset::open(folder.path("lost.scree")).unwrap()).unwrap();
    scene.add(Node::of_mesh("lost")).unwrap();
    folder.write("lost.scree", "");
    assert_fails(scene.save(folder.path("saved.json")), "lost.scree");
    assert_eq!(records(&Scene::open(folder.path("saved.json")).unwrap()), before);
    assert_fails(scene.save(folder.path("gone/a.json")), "a.json");
}

#[test]
fn mistakes_are_named_with_their_file_and_place() {
    let folder = Folder::new();
    for (text, expected) in [
        (
            r#"{"nodes": [{"translaton": [0, 0, 0]}]}"#,
            r#"line 1 column 24: unknown key "translaton"; did you mean "translation"?"#,
        ),
        (
            r#"{"meshes": {"dragon": "a"}, "nodes": [{"mesh": "dragn"}]}"#,
            r#"node 0: no mesh is named "dragn"; did you mean "dragon"?"#,
        ),
        (r#"{"meshes": {"a": "a", "a": "b"}}"#, r#"line 1 column 25: "a" is named twice"#),
        (r#"{"meshes": {"a": "https://b/c.ply"}}"#, r#"mesh "a": "https://b/c.ply" is on another machine"#),
        (r#"{"version": 2, "future": 1}"#, "its version is 2"),
        (r#"{"version": 2}"#, "its version is 2"),
        (r#"{"nodes": [{"rotation": [0, 0, 0, 0]}]}"#, "node 0: its rotation has no length"),
        (r#"{"nodes": [{"repeat": {"count": [1e6, 1e6, 1e6], "step": [1, 1, 1]}}]}"#, "node 0: its repeat makes"),
        (r#"{"camera": {"path": [{"eye": [1, 1, 1], "target": [1, 1, 1]}]}}"#, "camera key 0"),
        ("{\n\"nodes\": [", "line 2"),
        (
            r#"{"nodes": [{"name": "car"}, {"name": "b", "parent": "cart"}]}"#,
            r#"node 1 "b": parent: no node is named "cart"; did you mean "car"?"#,
        ),
        (r#"{"nodes": [{"id": 1, "parent": 2}, {"id": 2, "parent": 1}]}"#, "node 0: its ancestors form a cycle"),
        (r#"{"nodes": [{"id": 1, "parent": 1}]}"#, "node 0: its ancestors form a cycle"),
        (r#"{"nodes": [{"id": 1}, {"id": 1}]}"#, "node 1: the id 1 is used twice"),
        (
            r#"{"nodes": [{"name": "a"}, {"name": "a"}, {"ik": {"effector": "a"}}]}"#,
            r#"node 2: ik: several nodes are named "a""#,
        ),
        (
            r#"{"nodes": [{"mobility": "statik"}]}"#,
            r#"line 1 column 32: unknown value "statik"; did you mean "static"?"#,
        ),
        (r#"{"nodes": [{"spring_arm": {"length": -1}}]}"#, "node 0: its spring arm's lengths"),
        (r#"{"nodes": [{"prefab": {"name": "car"}}]}"#, r#"node 0: no prefab is named "car""#),
        (
            r#"{"meshes": {"a": "a"}, "foliage": {"f": {"mesh": "a", "bases": [{"node": 7, "plants": []}]}}}"#,
            r#"foliage "f": base 0: no node has the id 7"#,
        ),
        (
            r#"{"foliage": {"f": {"mesh": "a", "bases": [{"node": 7, "plants": [[1, 2]]}]}}}"#,
            "line 1 column 71: invalid length 2",
        ),
    ] {
        assert_fails(folder.read(text), &format!("scene.json: {expected}"));
    }
}

/// With `SCREE_WRITE_SCHEMAS` set, it writes them.
#[test]
fn the_schemas_are_those_of_the_types() {
    let schemas = [
        ("scene", schemars::schema_for!(file::json::Scene)),
        ("prefab", schemars::schema_for!(prefab::source::PrefabFile)),
        ("rules", schemars::schema_for!(prefab::rules::RulesFile)),
    ];
    for (name, schema) in schemas {
        let (path, text) = (
            format!("{}/docs/schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR")),
            format!("{:#}\n", schema.as_value()),
        );
        if std::env::var_os("SCREE_WRITE_SCHEMAS").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert!(std::fs::read_to_string(&path).unwrap().lines().eq(text.lines()), "{path} is out of date");
    }
}
