//! `--hide`, `--isolate` and `--parts`, and overrides in scene files.

use serde_json::json;

use crate::program::{Folder, Run};

const NOTHING: u32 = u32::MAX;

/// Three squares side by side, which fill a picture of 3x1 pixels.
fn with_squares() -> Folder {
    let folder = Folder::new();
    let vertices: String = (0..8).map(|index| format!("v {} {} 0\n", index / 2, index % 2)).collect();
    folder.write("doors.obj", vertices + "o house\ng door\nf 1 3 4 2\ng wall\nf 3 5 6 4\ng door2\nf 5 7 8 6\n");
    folder
}

fn ids(folder: &Folder, arguments: &str) -> Vec<u32> {
    let camera = "--size 3x1 --eye 1.5,0.4,5 --target 1.5,0.4,0 --ortho-height 1 --aa none --no-shadows";
    folder.scree(&format!("render -o a.png --ids i.npy --view albedo {camera} {arguments}")).succeeds();
    folder.array("i.npy", "<u4")
}

#[test]
fn groups_are_named_hidden_and_isolated_and_change_no_ids_unasked() {
    let folder = with_squares();
    assert_eq!(ids(&folder, "doors.obj"), [0, 0, 0]);
    assert_eq!(ids(&folder, "doors.obj --parts p.json --hide wall"), [0, NOTHING, 2]);
    assert_eq!(folder.json("p.json"), json!({ "0": ["door", "house", "doors"], "2": ["door2", "house", "doors"] }));

    folder.scree("bake doors.obj").succeeds();
    assert_eq!(ids(&folder, "doors.scree"), [0, 0, 0]);
    assert_eq!(ids(&folder, "doors.scree --isolate door* --hide *2"), [0, NOTHING, NOTHING]);
    folder.scree("render -o a.png doors.scree --isolate wal").fails(&["doors.scree", r#"did you mean "wall""#]);
    folder.scree("bake doors.obj --whole-meshes").succeeds();
    folder.scree("render -o a.png doors.scree --hide wall").fails(&["no node or part"]);
}

#[test]
fn a_scene_hides_tints_and_moves_parts() {
    let folder = with_squares();
    let parts = json!([
        { "name": "window", "hidden": true },
        { "name": "house", "tint": [0, 1, 0] },
        { "name": "wall", "hidden": true },
        { "name": "door2", "tint": [1, 0, 0], "translation": [-1, 0, 0] },
    ]);
    let nodes = json!([{ "name": "near", "mesh": "m", "parts": parts }, { "name": "far", "mesh": "m", "translation": [0, 0, -1] }]);
    folder.write("scene.json", json!({ "meshes": { "m": "doors.obj" }, "nodes": nodes }).to_string());
    assert_eq!(ids(&folder, "scene.json --albedo c.npy"), [0, 2, 3]);
    let colors: Vec<bool> = folder.array::<f32>("c.npy", "<f4").iter().map(|&value| value > 0.1).collect();
    assert_eq!(colors, [[false, true, false], [true, false, false], [true; 3]].concat());
    assert_eq!(ids(&folder, "scene.json --hide near"), [3, 3, 3]);
    let (_, messages) = folder.scree("render scene.json -o a.png --size 3x1 --view albedo --aa none").ends_with(0);
    assert_eq!(messages.matches(r#"no part is named "window""#).count(), 1, "{messages}");
}
