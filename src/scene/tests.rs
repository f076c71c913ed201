use std::path::Path;

use glam::DVec3;

use super::*;
use crate::testing::assert_fails;
use crate::{Error, Projection, Result};

fn parse(text: &str) -> Result<SceneFile> {
    SceneFile::parse(text.as_bytes(), Path::new("folder")).map_err(Error::from)
}

#[test]
fn copies_move_in_the_parents_space() {
    let node = r#"{"mesh": "b", "translation": [1, 2, 3], "rotation": [0, 2, 0, 0], "scale": [5, 5, 5], "repeat": {"count": [2, 1, 2], "step": [10, 0, 100]}}"#;
    let scene =
        parse(&format!(r#"{{"version": 1, "meshes": {{"a": "unused.ply", "b": "b.ply"}}, "nodes": [{node}, {{}}]}}"#))
            .unwrap();
    assert_eq!(scene.meshes, [Path::new("folder/b.ply")]);
    let places: Vec<_> = scene.nodes[0].copies().map(|copy| copy.transform_point3(DVec3::X).to_array()).collect();
    assert_eq!(places, [[-4.0, 2.0, 3.0], [-4.0, 2.0, 103.0], [6.0, 2.0, 3.0], [6.0, 2.0, 103.0]]);
}

#[test]
fn the_camera_moves_evenly_through_its_keys() {
    let keys = [0, 2, 10].map(|x| format!(r#"{{"eye": [{x}, 0, 1], "target": [0, 0, 0]}}"#)).join(",");
    let path = parse(&format!(r#"{{"camera": {{"ortho_height": 3, "path": [{keys}]}}}}"#)).unwrap().camera.unwrap();
    assert_eq!([0.0, 0.25, 0.75, 1.0].map(|share| path.at(share).eye.x), [0.0, 1.0, 6.0, 10.0]);
    assert_eq!(path.at(1.0).projection, Projection::Orthographic { height: 3.0 });
}

#[test]
fn mistakes_are_named() {
    for (text, expected) in [
        (r#"{"nodes": [{"translaton": [0, 0, 0]}]}"#, r#"unknown key "translaton"; did you mean "translation"?"#),
        (
            r#"{"meshes": {"dragon": "a"}, "nodes": [{"mesh": "dragn"}]}"#,
            r#"node 0: no mesh is named "dragn"; did you mean "dragon"?"#,
        ),
        (r#"{"meshes": {"a": "a", "a": "b"}}"#, "named twice"),
        (r#"{"version": 2, "future": 1}"#, "its version is 2"),
        (r#"{"nodes": [{"rotation": [0, 0, 0, 0]}]}"#, "rotation has no length"),
        (r#"{"nodes": [{"repeat": {"count": [1e6, 1e6, 1e6], "step": [1, 1, 1]}}]}"#, "the limit is"),
        (r#"{"camera": {"path": [{"eye": [1, 1, 1], "target": [1, 1, 1]}]}}"#, "camera key 0"),
        ("{\n\"nodes\": [", "line 2"),
    ] {
        assert_fails(parse(text), expected);
    }
}
