//! Each command, on generated files.

use serde_json::{Value, json};

use crate::program::{Folder, Run, rock_obj};

const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

/// Two squares, in the top left and the top right of an 8x4 picture.
fn two_squares() -> Folder {
    let folder = Folder::new();
    let scene = json!({
        "version": 1,
        "meshes": {"square": "square.obj"},
        "nodes": [{"mesh": "square", "translation": [-3, 1, 0], "repeat": {"count": [2, 1, 1], "step": [6, 0, 0]}}],
        "camera": {"ortho_height": 4, "path": [{"eye": [0, 0, 5], "target": [0, 0, 0]}, {"eye": [0, 0, 9], "target": [0, 0, 0]}]},
    });
    folder.write("square.obj", SQUARE);
    folder.write("scene.json", scene.to_string());
    folder
}

#[test]
fn render_writes_the_picture_depth_ids_and_statistics() {
    let folder = two_squares();
    for (flags, distance) in [
        ("--no-shadows --aa none", 5.0),
        ("--frames 3 --atomics 32 --default-limits --raster hardware --traversal levels", 9.0),
    ] {
        folder
            .scree(&format!("render scene.json -o a.png --size 8x4 --depth d.npy --ids i.npy --stats s.json {flags}"))
            .succeeds();
        let row = [0, 0, u32::MAX, u32::MAX, u32::MAX, u32::MAX, 1, 1];
        let ids = [row, row, [u32::MAX; 8], [u32::MAX; 8]].concat();
        assert_eq!(folder.array::<u32>("i.npy", "'<u4', 'fortran_order': False, 'shape': (4, 8)"), ids);
        for (depth, id) in folder.array::<f32>("d.npy", "'<f4'").into_iter().zip(ids) {
            assert!(if id == u32::MAX { depth == f32::INFINITY } else { (depth - distance).abs() < 1e-4 });
        }
        let statistics = folder.json("s.json");
        assert_eq!(
            ["instances", "source_triangles", "triangles_rasterized"].map(|key| statistics[key].as_u64()),
            [2, 4, 4].map(Some)
        );
        let picture = scree::Image::from_file_contents("a.png", folder.read("a.png")).unwrap();
        assert_eq!(<(u32, u32)>::from(picture.size()), (8, 4));
    }
}

#[test]
fn render_writes_normals_albedo_and_velocity_of_a_model_that_has_z_up() {
    let folder = Folder::new();
    folder.write("square.obj", SQUARE.replace(" 0\n", " 0 1 0 0\n"));
    let path = [0.0, 0.5].map(|x| json!({"eye": [x, 5, 0], "target": [x, 0, 0]}));
    folder.write(
        "scene.json",
        json!({"meshes": {"a": "square.obj"}, "nodes": [{"mesh": "a"}], "camera": {"ortho_height": 4, "path": path}})
            .to_string(),
    );
    folder
        .scree(
            "render scene.json -o a.png --up z --size 8x8 --frames 2 --normals n.npy --albedo a.npy --velocity v.npy",
        )
        .succeeds();
    for (name, expected) in [("n.npy", &[0.0, 1.0, 0.0][..]), ("a.npy", &[1.0, 0.0, 0.0]), ("v.npy", &[-1.0, 0.0])] {
        let values = folder.array::<f32>(name, &format!("(8, 8, {})", expected.len()));
        let pixels: Vec<&[f32]> = values.chunks(expected.len()).collect();
        assert!(
            pixels[0].iter().all(|&value| value == 0.0)
                && pixels[35].iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01),
            "{name}"
        );
    }
}

#[test]
fn without_a_camera_the_whole_model_is_framed() {
    let folder = Folder::new();
    folder.write("rock.obj", rock_obj(1, 8));
    folder.scree("render rock.obj -o a.png --size 40x60 --ids i.npy").succeeds();
    let covered: Vec<usize> =
        (0..).zip(folder.array::<u32>("i.npy", "<u4")).filter(|&(_, id)| id == 0).map(|(pixel, _)| pixel).collect();
    assert!(
        covered.len() > 200
            && covered.iter().all(|pixel| (1..39).contains(&(pixel % 40)) && (1..59).contains(&(pixel / 40)))
    );
}

#[test]
fn info_describes_meshes_scenes_and_baked_files_and_bakes_nothing() {
    let folder = two_squares();
    let expected = json!({"triangles": 4, "bbox_min": [-4.0, 0.0, 0.0], "bbox_max": [4.0, 2.0, 0.0]});
    assert_eq!(folder.scree("info scene.json --json").env("WGPU_BACKEND", "noop").prints_json(), expected);
    assert!(!folder.path("cache").exists());
    folder.scree("bake square.obj").succeeds();
    let baked = folder.scree("info square.scree --json").prints_json();
    assert_eq!(baked["file_bytes"], folder.read("square.scree").len());
    assert_eq!(
        ["triangles", "clusters", "levels", "pages", "root_triangles"].map(|key| baked[key].as_u64()),
        [2, 1, 1, 1, 2].map(Some)
    );
}

#[test]
fn bench_goes_on_after_a_bad_input() {
    let (results, messages) =
        two_squares().scree("bench missing.ply scene.json --json --size 32x16 --frames 3 --warmup 1").ends_with(1);
    let results: Value = serde_json::from_str(&results).unwrap();
    assert!(results[0]["error"].as_str().unwrap().contains("missing.ply") && messages.contains("1 of 2"));
    let times = ["min", "median", "p95"].map(|key| results[1]["frame_ms"][key].as_f64().unwrap());
    assert!(times[0] > 0.0 && times.is_sorted());
    assert_eq!((&results[1]["scene"], &results[1]["stats"]["instances"]), (&json!("scene.json"), &json!(2)));
}

#[test]
fn bench_reports_ratios_sweeps_and_files_in_which_names_stay_text() {
    let (folder, name) = (Folder::new(), "=<b>\",.obj");
    folder.write(name, rock_obj(1, 8));
    let bench = |flags: &str| {
        folder
            .scree(&format!(
                "bench {name} --size 32x32 --frames 2 --warmup 0 --no-shadows --aa none --grid 3 --json {flags}"
            ))
            .prints_json()
    };
    let mut first = bench("");
    assert!(first[0]["bake_ms"].as_f64() > Some(0.0) && first[0]["stats"]["instances"] == 9);
    first[0]["frame_ms"]["median"] = json!(1000);
    folder.write("first.json", first.to_string());
    let second = &bench("--baseline first.json --sweep --csv a.csv --html a.html")[0];
    let product = second["baseline"]["speedup"].as_f64().unwrap() * second["frame_ms"]["median"].as_f64().unwrap();
    assert!((product - 1000.0).abs() < 1.0 && second["bake_ms"].is_null());
    let hardware =
        second["sweep"].as_array().unwrap().iter().find(|result| result["setting"] == "raster hardware").unwrap();
    assert!(hardware["stats"]["clusters_software"] == 0 && second["stats"]["clusters_software"] != 0);

    let [csv, html] = ["a.csv", "a.html"].map(|file| String::from_utf8(folder.read(file)).unwrap());
    assert!(
        csv.lines().count() == 10 && csv.lines().skip(1).all(|line| line.starts_with("\"'=<b>\"\",.obj\",")),
        "{csv}"
    );
    assert!(
        html.contains("=&lt;b&gt;&quot;,.obj") && !html.contains("<b>") && html.contains("data:image/png;base64,iVBOR")
    );
    let facts =
        ["<dt>Date<dd>20", env!("CARGO_PKG_VERSION"), "<dd>32x32", "--grid=3 --no-shadows", "<td>4,608", "<line "];
    assert!(facts.iter().all(|fact| html.contains(fact)), "{html}");
    folder.scree("bench gone.obj --html b.html").ends_with(1);
    assert!(String::from_utf8(folder.read("b.html")).unwrap().contains("<td class=error colspan=11>gone.obj: "));
    folder.scree("bench --baseline a.csv").fails(&["a.csv", "line 1"]);
}

#[test]
fn bake_takes_folders_skips_what_is_current_and_lists_failures() {
    let folder = Folder::new();
    for (name, contents) in
        [("in/a.obj", SQUARE), ("in/b.obj", "v 0 0"), ("in/deep/c.obj", SQUARE), ("in/notes.txt", "")]
    {
        folder.write(name, contents);
    }
    let (results, messages) = folder.scree("bake in -o out --threads 2").ends_with(1);
    assert!(
        results.lines().count() == 2 && messages.contains("1 of 3") && messages.contains("b.obj: line 1"),
        "{messages}"
    );
    folder.write("in/b.obj", SQUARE);
    folder.write("in/a.obj", rock_obj(1, 4));
    let skipped = |results: String| results.lines().map(|line| line.ends_with("up to date")).collect::<Vec<_>>();
    assert_eq!(skipped(folder.scree("bake in -o out").succeeds()), [false, false, true]);
    assert_eq!(skipped(folder.scree("bake in -o out --precision 0.01").succeeds()), [false; 3]);
    assert_eq!(folder.scree("check out").succeeds().lines().count(), 3);

    folder.scree("bake in -o second --shard 1/2").succeeds();
    assert_eq!(folder.list("second"), ["b.scree"]);
    folder.scree("bake in -o second --shard 0/2").succeeds();
    assert_eq!(folder.list("second"), ["a.scree", "b.scree", "deep"]);
}

#[test]
fn bake_overwrites_neither_a_source_nor_its_own_result() {
    let folder = Folder::new();
    ["a/rock.obj", "b/rock.obj"].into_iter().for_each(|name| folder.write(name, SQUARE));
    folder.scree("bake a/rock.obj -o b/rock.obj").fails(&["source file"]);
    assert!(folder.scree("bake a b -o out").ends_with(1).1.contains("already"));
    assert_eq!(folder.read("b/rock.obj"), SQUARE.as_bytes());
}

#[test]
fn a_bake_that_is_killed_leaves_the_earlier_output_whole() {
    let folder = Folder::new();
    folder.write("a.obj", SQUARE);
    folder.scree("bake a.obj").succeeds();
    folder.write("a.obj", rock_obj(1, 64));
    for delay in [0, 30, 100, 200, 400] {
        let mut bake = folder.scree("bake a.obj --force").stdout(std::process::Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(delay));
        bake.kill().and_then(|()| bake.wait()).unwrap();
        folder.scree("check a.scree").succeeds();
    }
}

#[test]
fn the_bakes_warnings_name_the_file_also_from_the_cache() {
    let folder = Folder::new();
    folder.write("a.obj", rock_obj(1, 16) + "v 1e7 0 0\nf 1 2 -1\n");
    for command in ["bake a.obj", "render a.obj -o a.png --size 8x8", "render a.obj -o a.png --size 8x8"] {
        let messages = folder.scree(command).ends_with(0).1;
        assert!(messages.lines().count() == 1 && messages.contains("a.obj: mesh 0 is 1.000e7 across"), "{messages}");
    }
}

#[test]
fn the_cache_is_shared_follows_contents_heals_and_keeps_to_its_limit() {
    let folder = Folder::new();
    let render = || folder.scree("render a.obj -o a.png --size 8x8 --stats s.json");
    folder.write("a.obj", rock_obj(1, 32));
    for mut process in [0; 2].map(|_| render().spawn().unwrap()) {
        assert!(process.wait().unwrap().success());
    }
    let [entry] = &folder.list("cache")[..] else { panic!("{:?}", folder.list("cache")) };
    let (entry, whole) = (format!("cache/{entry}"), folder.read(&format!("cache/{entry}")));
    folder.write(&entry, [&whole[..whole.len() - 9], &[0; 9]].concat());
    render().succeeds();
    assert!(folder.read(&entry) == whole);

    folder.write("cache/mine.scree", "not the cache's own");
    folder.write("a.obj", SQUARE);
    render().env("SCREE_CACHE_MB", "0").succeeds();
    assert_eq!(folder.json("s.json")["source_triangles"], 2);
    assert!(
        folder.list("cache").len() == 2 && !folder.path(&entry).exists() && folder.path("cache/mine.scree").exists()
    );
    assert!(render().env("SCREE_CACHE", "a.obj/cache").ends_with(0).1.contains("not cached"));
}

#[test]
fn a_heightmap_opens_like_a_model_with_a_height_that_suits_its_range() {
    let folder = Folder::new();
    for highest in [1010u16, 60_000] {
        let samples = (0..121).flat_map(|index| if index == 60 { highest } else { 1000 }.to_le_bytes());
        folder.write("a.r16", samples.collect::<Vec<u8>>());
        let info = folder.scree("info a.r16 --json").prints_json();
        let height = info["bbox_max"][1].as_f64().unwrap() - info["bbox_min"][1].as_f64().unwrap();
        assert!(info["triangles"] == 200 && (height - 2.0).abs() < 1e-6, "{info}");
    }
}

#[test]
fn each_failure_gives_one_clear_message() {
    let folder = two_squares();
    folder.write("nan.obj", SQUARE.replace("v 1 1", "v nan 1"));
    folder.write("points.obj", "v 0 0 0");
    folder.write("broken.scree", "SCREE\r\n\x1a\x01");
    folder.write("lost.json", r#"{"meshes": {"a": "gone.ply"}, "nodes": [{"mesh": "a"}]}"#);
    for (file, cause) in [
        ("gone.ply", "os error 2"),
        ("nan.obj", "line 3"),
        ("points.obj", "a point cloud must be meshed"),
        ("broken.scree", "ends too early"),
        ("lost.json", "gone.ply"),
    ] {
        folder.scree(&format!("render {file} -o a.png")).fails(&[file, cause]);
    }
    folder.scree("bake lost.json").fails(&["lost.json", "only mesh files are baked"]);
    folder.scree("check broken.scree").fails(&["broken.scree"]);
    folder.scree("render scene.json -o a.png").env("WGPU_BACKEND", "noop").fails(&["no usable graphics adapter"]);
    folder.scree("render scene.json -o a.png --adapter unheard-of").fails(&["unheard-of"]);
    folder.scree("render scene.json -o a.png --size 99999x99999").fails(&["99999x99999"]);
    folder.scree("render scene.json -o a.png --eye 0,0,0").fails(&["the same point"]);
    assert!(!folder.path("a.png").exists());
    folder.scree("render scene.json -o gone/a.png --size 8x8").fails(&["gone/a.png"]);
    for usage in [
        "render",
        "render -o a.png --size 0x4",
        "render -o a.png --error nan",
        "bake",
        "bench --shard 2/2",
        "--view nothing",
    ] {
        folder.scree(usage).ends_with(2);
    }
}

#[test]
fn check_holds_prefabs_to_their_rules() {
    let (folder, examples) = (Folder::new(), std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/prefabs"));
    for file in ["block.obj", "project.rules", "cars/car.prefab", "cars/truck.prefab", "buildings/shed.prefab"] {
        folder.write(&format!("all/{file}"), std::fs::read(examples.join(file)).unwrap());
    }
    assert_eq!(folder.scree("check all").succeeds().lines().count(), 5);
    folder.write("all/buildings/ruin.prefab", r#"{"parent": "shed.prefab", "components": {"walls": {"mesh": null}}}"#);
    folder.write(
        "all/cars/wreck.prefab",
        r#"{"parent": "car.prefab", "components": {"chassis": {"mobility": "static"}}}"#,
    );
    let (_, message) = folder.scree("check all").ends_with(1);
    for expected in [
        r#"ruin.prefab: component "walls": it breaks the rule "buildings show a mesh""#,
        r#"wreck.prefab: component "chassis": it breaks the rule "cars can move""#,
    ] {
        assert!(message.contains(expected), "{message}");
    }
    folder.scree("check all/cars").succeeds();
    folder.scree("check all/cars/wreck.prefab --rules all/project.rules").fails(&[
        "wreck.prefab",
        "chassis",
        "cars can move",
    ]);
}

#[test]
fn frames_play_behaviours_at_a_fixed_step_and_carry_the_camera() {
    let folder = two_squares();
    let mut scene = folder.json("scene.json");
    scene["state_trees"] =
        json!({ "away": { "tasks": [{ "type": "move", "inputs": { "to": [0, 0, 1000], "speed": 10 } }] } });
    scene["nodes"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "name": "eye", "translation": [0, 0, 20], "behavior": { "tree": "away" } }));
    scene["camera"] = json!({ "node": "eye", "ortho_height": 4 });
    folder.write("scene.json", scene.to_string());
    let nearest = |flags: &str| {
        folder
            .scree(&format!("render scene.json -o a.png --size 16x8 --no-shadows --aa none --depth d.npy {flags}"))
            .succeeds();
        folder.array::<f32>("d.npy", "<f4").into_iter().fold(f32::INFINITY, f32::min)
    };
    assert!((nearest("--frames 4 --time-step 0.5") - nearest("") - 15.0).abs() < 1e-3);
}

#[test]
fn doctor_checks_every_path_and_times_them() {
    let folder = Folder::new();
    let report = folder.scree("doctor --size 64x36 --frames 1").succeeds();
    assert!(
        report.matches("\n  ok ").count() == 28 && report.contains("threshold 64 px") && !report.contains("NaN"),
        "{report}"
    );
    folder.scree("doctor --adapter no-such").fails(&["no-such"]);
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_flags() {
    let folder = Folder::new();
    folder.write("scree.bash", folder.scree("completions bash").succeeds());
    let ask = "source scree.bash; COMP_WORDS=(scree render --trav); COMP_CWORD=2; _scree scree --trav render; echo $COMPREPLY";
    assert_eq!(
        std::process::Command::new("bash").args(["-c", ask]).current_dir(folder.path("")).succeeds(),
        "--traversal\n"
    );
}

#[test]
fn a_picture_has_its_textures_sharp_with_any_anti_aliasing_and_after_a_flight() {
    let folder = Folder::new();
    let bars = (0..512 * 512).map(|index| if index % 4 < 2 { [0, 0, 0, 255] } else { [255; 4] });
    scree::Image::from_pixels([512; 2].into(), bars.collect()).unwrap().save_png(folder.path("a.png")).unwrap();
    folder.write(
        "a.obj",
        "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 512 0 0\nv 0 512 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n",
    );
    folder.write("a.mtl", "newmtl a\nmap_Kd a.png\n");
    for flags in ["--aa none", "", "--aa none --frames 3"] {
        let camera = "--size 16x16 --eye 64,64,9 --target 64,64,0 --ortho-height 16";
        folder.scree(&format!("render a.obj -o b.png --view albedo {camera} {flags}")).succeeds();
        let pixels = scree::Image::from_file_contents("b", folder.read("b.png")).unwrap().pixels().unwrap();
        assert!(pixels[0][0] < 10 && pixels[2][0] > 245, "{flags}: {:?}", &pixels[..4]);
    }
}
