//! Checks on real meshes. They run with `--ignored`, and need `SCREE_TEST_DATA` to name the folder
//! that has `MANIFEST.tsv`, with `cases/`, `scenes/` and `oracle/` beside it.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::animation::{DEPTH_ONLY, write_posed};
use crate::program::{Folder, Run};
use crate::worm::Worm;

fn data(name: &str) -> PathBuf {
    std::path::absolute(std::env::var_os("SCREE_TEST_DATA").expect("SCREE_TEST_DATA is not set")).unwrap().join(name)
}

fn scene(name: &str) -> PathBuf {
    data(&format!("../scenes/{name}.json"))
}

/// Each row of a table, with the file that its first column names.
fn rows(table: &str) -> Vec<(PathBuf, String)> {
    let (table, text) = (data(table), std::fs::read_to_string(data(table)).unwrap());
    let with_file = |row: &str| (table.with_file_name(row.split('\t').next().unwrap()), row.to_owned());
    let rows: Vec<_> = text.lines().skip(1).map(with_file).collect();
    assert!(!rows.is_empty());
    rows
}

/// Renders a scene without light, and gives the statistics. Its depth is left in `d.npy`.
fn render(folder: &Folder, scene: &Path, flags: &str) -> Value {
    folder
        .scree_on(
            &format!(
                "render -o a.png --size 960x540 --depth d.npy --stats s.json --opaque --no-shadows --aa none --view depth {flags}"
            ),
            scene,
        )
        .succeeds();
    folder.json("s.json")
}

#[track_caller]
fn matches_oracle(folder: &Folder, scene: &Path, error: u32, flags: &str) -> Value {
    let statistics = render(folder, scene, &format!("--error {error} {flags}"));
    Command::new(data("../oracle/check"))
        .arg(scene)
        .arg(folder.path("d.npy"))
        .args(["--error", &error.to_string()])
        .succeeds();
    assert_eq!(statistics["overflow"], false);
    statistics
}

#[test]
#[ignore = "needs SCREE_TEST_DATA"]
fn every_scene_matches_the_oracle() {
    let folder = Folder::with_shared_cache();
    for name in ["hero", "field", "machines", "block", "horde", "million", "motorbike", "sponza", "terrain"] {
        let statistics = matches_oracle(&folder, &scene(name), 1, "");
        assert_eq!((&statistics["queue_leftover"], &statistics["error_px"]), (&json!(0), &json!(1.0)), "{name}");
        if ["hero", "motorbike", "sponza", "terrain"].contains(&name) {
            matches_oracle(&folder, &scene(name), 0, "");
            matches_oracle(&folder, &scene(name), 1, "--raster hardware");
        }
    }
    let [with, without] = ["", "--no-occlusion"].map(|flags| {
        // At the benchmarks' size. In a smaller picture each cluster is a larger part of its dragon, and less is culled.
        let arguments =
            format!("render -o a.png --depth d.npy --stats s.json --no-shadows --aa none --view depth {flags}");
        folder.scree_on(&arguments, &scene("block")).succeeds();
        let triangles = folder.json("s.json")["triangles_rasterized"].as_u64().unwrap();
        (triangles, folder.read("d.npy"))
    });
    assert!(2 * with.0 <= without.0 && with.1 == without.1, "{} and {} triangles", with.0, without.0);
}

#[test]
#[ignore = "needs SCREE_TEST_DATA"]
fn real_models_look_as_they_do_at_full_detail() {
    let folder = Folder::with_shared_cache();
    // With the largest share of wrong normals, and the most triangles a pixel.
    let cases = [
        (scene("hero"), 0.02, 1.25),
        (scene("terrain"), 0.02, 1.25),
        (scene("sponza"), 0.02, 1.25),
        (scene("motorbike"), 0.03, 1.25),
        (data("large/time_machine.ply"), 0.2, 2.54),
    ];
    for (file, wrong_normals, triangles) in cases {
        let mut oracle = folder.command(data("../oracle/look"));
        let output = oracle.arg(env!("CARGO_BIN_EXE_scree")).arg(&file).args(["--size", "960x540"]).output().unwrap();
        let last_line = output.stdout.trim_ascii().rsplit(|&byte| byte == b'\n').next().unwrap();
        let figures: Value = serde_json::from_slice(last_line).unwrap_or_else(|_| panic!("{output:?}"));
        let limits = [("wrong_normals", wrong_normals), ("wrong_colors", 0.005), ("triangles_a_pixel", triangles)];
        let is_met = limits.iter().all(|(key, limit)| figures[key].as_f64().unwrap() <= *limit);
        assert!(is_met && figures["judged_pixels"].as_u64() > Some(1000), "{}: {figures}", file.display());
    }
}

#[test]
#[ignore = "needs SCREE_TEST_DATA"]
fn shadows_of_real_models_match_shadow_rays() {
    let folder = Folder::with_shared_cache();
    for (name, sun) in [("outing", "0.5,0.6,0.4"), ("motorbike", "-0.7,0.3,0.5")] {
        let mut oracle = folder.command(data("../oracle/shadow"));
        let output =
            oracle.arg(env!("CARGO_BIN_EXE_scree")).arg(scene(name)).arg(format!("--sun={sun}")).output().unwrap();
        assert!(output.status.success(), "{name}: {output:?}");
    }
}

#[test]
#[ignore = "needs SCREE_TEST_DATA"]
fn odd_transforms_and_cameras_match_the_oracle() {
    let folder = Folder::with_shared_cache();
    let key = |eye: [f64; 3], target: [f64; 3]| json!([{"eye": eye, "target": target}]);
    let (front, far) = (key([0.05, 0.2, 0.3], [0.0, 0.12, 0.0]), 5e6);
    let cases = [
        (json!({"scale": [-1, 1, 1], "double_sided": false}), json!({"path": front})),
        (
            json!({"scale": [2, 1, -0.4], "rotation": [0.1, 0.3, 0, 0.95], "double_sided": false}),
            json!({"path": front}),
        ),
        (json!({"double_sided": false}), json!({"ortho_height": 0.2, "path": front})),
        (json!({}), json!({"near": 0.0005, "path": key([-0.01, 0.135, -0.015], [0.03, 0.12, -0.01])})),
        (
            json!({"translation": [far, far, -far]}),
            json!({"path": key([far + 0.05, far + 0.2, 0.3 - far], [far, far + 0.12, -far])}),
        ),
    ];
    for (mut node, camera) in cases {
        node["mesh"] = json!("dragon");
        let contents = json!({"version": 1, "meshes": {"dragon": data("large/stanford_dragon.ply")}, "nodes": [node], "camera": camera});
        folder.write("scene.json", contents.to_string());
        for (error, flags) in [(0, ""), (1, ""), (1, "--raster hardware")] {
            matches_oracle(&folder, &folder.path("scene.json"), error, flags);
        }
    }
}

#[test]
#[ignore = "needs SCREE_TEST_DATA"]
fn every_file_of_the_manifest_is_counted_and_drawn_or_refused() {
    let folder = Folder::with_shared_cache();
    // One process draws them all, so that the shaders are compiled once.
    let mut bench = folder.scree("bench --json --size 48x48 --frames 1 --warmup 0 --aa none --no-shadows --no-ao");
    for (file, row) in rows("MANIFEST.tsv").into_iter().chain(rows("extra/MANIFEST.tsv")) {
        let (row, mut info) = (Vec::from_iter(row.split('\t')), folder.scree("info --json"));
        if row[6].contains("MUST BE REJECTED") {
            info.arg(&file).fails(&[row[0]]);
            continue;
        }
        let info = info.arg(&file).prints_json();
        assert_eq!(info["triangles"].to_string(), row[1], "{}", row[0]);
        let expected: Vec<f64> =
            row[2..4].iter().flat_map(|corner| corner.split(',')).filter_map(|value| value.parse().ok()).collect();
        for (index, value) in expected.iter().enumerate() {
            let (found, size) = (
                info[["bbox_min", "bbox_max"][index / 3]][index % 3].as_f64().unwrap(),
                (0..3).map(|axis| expected[3 + axis] - expected[axis]).sum::<f64>(),
            );
            assert!((found - value).abs() <= 1e-5 * size, "{}: {info}", row[0]);
        }
        if row[1] == "0" {
            folder.scree_on("render -o a.png", &file).fails(&[row[0], "no triangles"]);
        } else {
            bench.arg(file);
        }
    }
    for result in bench.prints_json().as_array().unwrap() {
        assert!(result["stats"]["triangles_rasterized"].as_u64() > Some(0), "{}", result["scene"]);
    }
}

#[test]
#[ignore = "needs SCREE_TEST_DATA"]
fn files_with_traits_from_bug_reports_have_their_counts_and_colours() {
    let folder = Folder::with_shared_cache();
    for (file, row) in rows("../cases/files/EXPECTED.tsv") {
        let row = Vec::from_iter(row.split('\t'));
        assert_eq!(folder.scree_on("info --json", &file).prints_json()["triangles"].to_string(), row[1], "{}", row[0]);
        if row[2].is_empty() {
            continue;
        }
        // The view, the pixel and the tolerance are those that the table was made for.
        let flags = "--size 480x270 --eye 0,0,3 --target 0,0,0 --ortho-height 2.7 --view albedo --aa none --no-shadows";
        folder.scree_on(&format!("render -o a.png {flags}"), &file).succeeds();
        let found =
            scree::Image::from_file_contents("a", folder.read("a.png")).unwrap().pixels().unwrap()[125 * 480 + 190];
        let expected = row[2].split(',').map(|value| value.parse::<u8>().unwrap());
        assert!(expected.zip(found).all(|(a, b)| a.abs_diff(b) <= 6), "{}: {found:?}", row[0]);
    }
}

#[test]
#[ignore = "needs SCREE_TEST_DATA"]
fn the_dragon_bakes_small_and_ends_in_one_cluster() {
    let folder = Folder::with_shared_cache();
    folder.scree_on("bake -o a.scree", &data("large/stanford_dragon.ply")).succeeds();
    let info = folder.scree("info a.scree --json").prints_json();
    let count = |key: &str| info[key].as_u64().unwrap();
    assert!(count("cluster_triangles") >= 115 * count("clusters") && count("root_clusters") == 1, "{info}");
    assert!(
        2 * count("file_bytes") <= 17 * count("triangles") && count("gpu_bytes") <= 16 * count("triangles"),
        "{info}"
    );
}

#[test]
#[ignore = "needs SCREE_TEST_DATA"]
fn the_terrain_in_one_mebibyte_is_coarser_and_has_no_holes() {
    let folder = Folder::with_shared_cache();
    let full = render(&folder, &scene("terrain"), "--error 0");
    let small = render(&folder, &scene("terrain"), "--error 0 --pool-mb 1");
    let error = small["error_px"].as_f64().unwrap();
    assert!(small["resident_bytes"].as_u64() <= Some(1 << 20) && error > 0.0, "{small}");
    assert!(small["triangles_rasterized"].as_u64() < full["triangles_rasterized"].as_u64());
    let mut oracle = Command::new(data("../oracle/check"));
    assert_eq!(
        oracle.arg(scene("terrain")).arg(folder.path("d.npy")).args(["--error", &error.to_string()]).prints_json()["holes"],
        0
    );
}

#[test]
#[ignore = "needs SCREE_TEST_DATA"]
fn clips_match_the_oracle_on_meshes_posed_by_the_cpu() {
    let folder = Folder::with_shared_cache();
    folder.write("worm.glb", Worm::new(354).glb());
    let names = ["Fox", "Knight", "RecursiveSkeletons", "InterpolationTest", "MorphStressTest", "BoxAnimated"];
    let real = names.iter().map(|name| data(&format!("extra/gltf/{name}/{name}.glb")));
    let mut failures = Vec::new();
    for file in real.chain([data("extra/fbx/maya_kenney_character_7700_binary.fbx"), folder.path("worm.glb")]) {
        let clips = folder.scree_on("info --json", &file).prints_json()["clips"].take();
        let clips = clips.as_array().unwrap();
        assert!(!clips.is_empty(), "{}", file.display());
        // The posed mesh has no materials, and so shows both sides.
        let nodes = json!([{ "mesh": "model", "double_sided": true }]);
        folder.write("scene.json", json!({ "version": 1, "meshes": { "model": file }, "nodes": nodes }).to_string());
        let views = [(0.13, 0.9), (0.52, 0.55), (0.87, 2.0)];
        let cases = Vec::from_iter(clips.iter().enumerate().flat_map(|clip| views.map(|view| (clip, view))));
        // All of them take a quarter of an hour.
        let wanted = std::env::var("SCREE_TEST_ALL_CLIPS").unwrap_or_default();
        let is_wanted = wanted.split_terminator(',').any(|name| file.to_string_lossy().contains(name));
        let step = if is_wanted { 1 } else { (cases.len() - 1) / 2 };
        for ((number, clip), (share, distance)) in cases.into_iter().step_by(step) {
            let time = share * clip["seconds"].as_f64().unwrap();
            let camera = write_posed(&folder, &file, number, time, distance);
            for error in ["0", "1"] {
                let flags = format!("{DEPTH_ONLY} --animation {number} --time {time} --error {error}");
                folder.scree(&format!("render scene.json -o a.png --size 480x360 {flags}")).args(&camera).succeeds();
                let mut oracle = folder.command(data("../oracle/check"));
                let output = oracle.args(["posed.ply", "d.npy", "--error", error]).args(&camera).output().unwrap();
                let report =
                    format!("{} {flags} {camera:?}: {}", file.display(), String::from_utf8_lossy(&output.stdout));
                println!("{report}");
                failures.extend((!output.status.success()).then_some(report));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
