//! The files that `scree publish` writes. The tests in `bindings/web` open them in a browser.

use serde_json::json;

use crate::program::{Folder, Run, rock_obj};
use crate::worm::Worm;

const PUBLISH: &str = "publish --viewer dist -o site --size 16x12 --no-shadows --no-ao --aa none";

#[test]
fn a_site_replaces_an_earlier_one_and_no_other_file() {
    let folder = Folder::new();
    folder.write("rock.obj", rock_obj(1, 4));
    folder.write("other.obj", rock_obj(2, 4));
    let nodes = r#"[{"mesh": "a", "repeat": {"count": [3, 1, 1], "step": [2, 0, 0]}}, {"mesh": "b"}, {"mesh": "a"}]"#;
    let scene = format!(r#"{{"version": 1, "meshes": {{"a": "rock.obj", "b": "other.obj"}}, "nodes": {nodes}}}"#);
    folder.write("scene.json", scene);
    folder.scree(&format!("{PUBLISH} scene.json")).fails(&["dist", "scripts/build-web"]);
    for file in ["dist/scree-viewer.js", "dist/engine_bg.wasm", "site/index.html", "site/CNAME"] {
        folder.write(file, "mine");
    }
    folder.scree(&format!("{PUBLISH} scene.json")).fails(&["index.html", "not from an earlier site"]);

    std::fs::remove_file(folder.path("site/index.html")).unwrap();
    folder.scree(&format!("{PUBLISH} scene.json")).succeeds();
    let runs = folder.json("site/site.json")["runs"].as_array().unwrap().clone();
    let models_and_copies = runs.iter().map(|run| ["model", "copies"].map(|key| run[key].as_u64().unwrap()));
    assert_eq!(Vec::from_iter(models_and_copies), [[0, 2], [1, 0], [0, 0]]);
    assert_eq!(folder.read("site/copies.bin").len(), 2 * 48);

    folder.scree(&format!("{PUBLISH} rock.obj --title <b>")).succeeds();
    let expected = [".scree-site", "CNAME", "index.html", "model-0.scree", "poster.jpg", "site.json", "viewer"];
    assert_eq!(folder.list("site"), expected);
    assert!(String::from_utf8(folder.read("site/index.html")).unwrap().contains("<title>&lt;b&gt;</title>"));
    folder.write("site/index.html", "edited");
    folder.scree(&format!("{PUBLISH} rock.obj")).fails(&["index.html", "edited"]);
}

#[test]
fn copies_keep_their_phases_when_they_are_published_one_by_one() {
    let folder = Folder::new();
    folder.write("worm.glb", Worm::new(4).glb());
    ["dist/scree-viewer.js", "dist/engine_bg.wasm"].into_iter().for_each(|file| folder.write(file, ""));
    // A flattened copy cannot lead the others.
    for (thickness, expected) in [(1, &[0][..]), (0, &[0, 1, 2])] {
        let node = json!({
            "mesh": "a",
            "scale": [1, 1, thickness],
            "repeat": { "count": [3, 1, 1], "step": [2, 0, 0] },
            "animation": { "clip": "bend", "phases": 3 },
        });
        folder.write("scene.json", json!({ "version": 1, "meshes": { "a": "worm.glb" }, "nodes": [node] }).to_string());
        folder.scree(&format!("{PUBLISH} scene.json")).succeeds();
        let runs = folder.json("site/site.json")["runs"].as_array().unwrap().clone();
        let of_one_mesh = runs.iter().filter(|run| run["part"] == runs[0]["part"]);
        assert_eq!(Vec::from_iter(of_one_mesh.map(|run| run["motion"]["first_copy"].as_u64().unwrap())), expected);
    }
}
