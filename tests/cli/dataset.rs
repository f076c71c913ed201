//! `scree dataset`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;

use scree::Mesh;
use scree::glam::{DMat4, DVec2, DVec3, Vec3};
use serde_json::{Value, json};

use crate::program::{Folder, Run, rock_obj};

const CHEAP: &str = "--no-shadows --no-ao";

fn matrix(rows: &Value) -> DMat4 {
    DMat4::from_cols_array_2d(&serde_json::from_value(rows.clone()).unwrap()).transpose()
}

/// Along a ray, to the nearest of the mesh's triangles, with that one's normal.
fn trace(mesh: &Mesh, world_from_mesh: DMat4, origin: DVec3, way: DVec3) -> Option<(f64, DVec3)> {
    let hit = |corners: &[u32; 3]| {
        let place = |corner: u32| Vec3::from(mesh.positions[corner as usize]).as_dvec3();
        let [a, b, c] = corners.map(|corner| world_from_mesh.transform_point3(place(corner)) - origin);
        let (sides, normal) =
            ([a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(way) > 0.0), (b - a).cross(c - a));
        (sides == [sides[0]; 3]).then(|| (normal.dot(a) / normal.dot(way), normal.normalize()))
    };
    mesh.triangles.iter().filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Holds every view in a model's folder against rays from the cameras that were written.
fn check_views(folder: &Folder, model: &str, mesh: &Mesh) -> Value {
    let file = folder.json(&format!("{model}/transforms.json"));
    let world_from_mesh = file.get("normalization").map_or(DMat4::IDENTITY, |own| matrix(&own["matrix"]));
    for frame in file["frames"].as_array().unwrap() {
        let number = |key: &str| frame.get(key).unwrap_or(&file[key]).as_f64().unwrap();
        let pair = |x: &str, y: &str| DVec2::new(number(x), number(y));
        let path = |key: &str| format!("{model}/{}", frame[key].as_str().unwrap());
        let depths = folder.array::<f32>(&path("depth_file_path"), &format!("({}, {})", number("h"), number("w")));
        let normals = folder.array::<[f32; 3]>(&path("normal_file_path"), ", 3)");
        let picture = image::open(folder.path(&path("file_path"))).unwrap().into_rgba8();
        let pose = matrix(&frame["transform_matrix"]);
        let world_from_normal = if file["normal_space"] == "camera" { pose } else { DMat4::IDENTITY };
        let (mut covered, mut wrong, mut soft) = (0, 0, 0);
        for ((x, y, color), (&depth, normal)) in picture.enumerate_pixels().zip(depths.iter().zip(normals)) {
            let across = (DVec2::new(x.into(), y.into()) + 0.5 - pair("cx", "cy")) / pair("fl_x", "fl_y");
            let across = DVec3::new(across.x, -across.y, 0.0);
            let (origin, way) = match file["camera_model"] == "ORTHOPHOTO" {
                true => (across, DVec3::NEG_Z),
                false => (DVec3::ZERO, across - DVec3::Z),
            };
            let found = trace(mesh, world_from_mesh, pose.transform_point3(origin), pose.transform_vector3(way));
            let normal = world_from_normal.transform_vector3(Vec3::from(normal).as_dvec3());
            let is_right = found.map_or(depth.is_infinite() && normal == DVec3::ZERO, |(distance, flat)| {
                (f64::from(depth) / distance - 1.0).abs() < 2e-3 && normal.dot(flat) > 0.7
            });
            assert_eq!(depth.is_finite(), color[3] >= 128, "at {x}, {y}");
            covered += u32::from(found.is_some());
            wrong += u32::from(!is_right);
            soft += u32::from((1..255).contains(&color[3]));
        }
        // A centre may lie within the rounding of an outline.
        assert!(covered > 100 && wrong <= 2 && soft > 10, "{covered} {wrong} {soft} in {frame}");
    }
    file
}

#[test]
fn depth_from_every_view_lies_on_the_mesh_with_the_written_cameras() {
    let (folder, mesh) = (Folder::new(), Mesh::rock(1, 4));
    let mut moved = mesh.clone();
    moved.positions.iter_mut().for_each(|position| *position = (Vec3::from(*position) * 7.0 + Vec3::X * 40.0).into());
    let vertices = moved.positions.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces = rock_obj(1, 4).lines().filter(|line| line.starts_with('f')).collect::<Vec<_>>().join("\n");
    folder.write("in/a/rock.obj", vertices.collect::<String>() + &faces);
    let dataset = |flags: &str| folder.scree(&format!("dataset in {CHEAP} --error 0 {flags}")).succeeds();

    dataset("-o plain --views 4 --size 48x40 --seed 3 --outputs depth,normals,albedo,ids");
    let plain = check_views(&folder, "plain/a/rock.obj", &moved);
    let heights = Vec::from_iter((0..4).map(|number| matrix(&plain["frames"][number]["transform_matrix"]).z_axis.y));
    assert!(heights.array_windows().all(|[above, below]| (above - below - 0.5).abs() < 1e-9), "{heights:?}");
    assert_eq!(folder.json("plain/a/rock.obj/parts.json"), json!({ "0": ["rock"] }));
    assert!(folder.array::<u32>("plain/a/rock.obj/ids/0003.npy", "<u4").contains(&0));
    assert!(!folder.path("cache").exists() || folder.list("cache").is_empty(), "a small mesh gets no entry");

    dataset("-o unit --views 2 --size 40x40 --normalize --elevation 90 --ortho --normal-space camera --up z");
    let mut unit = check_views(&folder, "unit/a/rock.obj", &moved);
    let place =
        |&position: &[f32; 3]| matrix(&unit["normalization"]["matrix"]).transform_point3(Vec3::from(position).into());
    let bounds: scree::Bounds = moved.positions.iter().map(place).collect();
    assert!(bounds.center().length() < 1e-3 && (bounds.size().max_element() - 1.0).abs() < 1e-3, "{bounds:?}");

    assert!(unit["frames"][0]["transform_matrix"] != unit["frames"][1]["transform_matrix"]);
    // A turned node is measured by its triangles.
    let node = json!({ "mesh": "m", "rotation": [0.2, 0.4, 0.1, 0.9] });
    folder.write("turned.json", json!({ "meshes": { "m": "in/a/rock.obj" }, "nodes": [node] }).to_string());
    folder.scree(&format!("dataset turned.json -o turned {CHEAP} --normalize --views 1 --size 8x8")).succeeds();
    let turn = DMat4::from_quat(scree::glam::DQuat::from_xyzw(0.2, 0.4, 0.1, 0.9).normalize());
    let to_cube = matrix(&folder.json("turned/turned.json/transforms.json")["normalization"]["matrix"]) * turn;
    let bounds: scree::Bounds =
        moved.positions.iter().map(|&own| to_cube.transform_point3(Vec3::from(own).into())).collect();
    assert!(bounds.center().length() < 1e-3 && (bounds.size().max_element() - 1.0).abs() < 1e-3, "{bounds:?}");

    // An off-centre lens with oblong pixels, and one frame with a lens of its own.
    let lens = json!({ "camera_model": "OPENCV", "w": 50, "h": 36, "fl_x": 45, "fl_y": 38, "cx": 20.25, "cy": 21 });
    unit.as_object_mut().unwrap().extend(lens.as_object().unwrap().clone());
    unit["frames"][1]["cx"] = json!(30);
    folder.write("cameras.json", unit.to_string());
    dataset("-o given --cameras cameras.json --normalize");
    let given = check_views(&folder, "given/a/rock.obj", &moved);
    assert!(
        given["frames"][1]["transform_matrix"] == unit["frames"][1]["transform_matrix"]
            && given["frames"][0]["cx"] == 20.25
    );

    let files = "-o one/a.png --depth one/d.npy --normals one/n.npy --camera-out one/transforms.json";
    let flags = "--from left --size 40x30 --aa spatial --background transparent --error 0";
    std::fs::create_dir(folder.path("one")).unwrap();
    folder.scree(&format!("render in/a/rock.obj {CHEAP} {files} {flags}")).succeeds();
    check_views(&folder, "one", &moved);

    unit["k1"] = json!(0.1);
    folder.write("cameras.json", unit.to_string());
    folder.scree("dataset in -o bent --cameras cameras.json").fails(&["cameras.json", "frame 0", "distortion"]);
}

#[test]
fn the_light_follows_the_camera_unless_it_is_told_to_stay() {
    let folder = Folder::new();
    folder.write("sheet.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n");
    let greens = |flags: &str| {
        folder.scree(&format!("dataset sheet.obj -o out {CHEAP} --size 9x9 --from front --views 2 {flags}")).succeeds();
        [0, 1].map(|view| {
            image::open(folder.path(&format!("out/sheet.obj/rgba/000{view}.png"))).unwrap().to_rgba8()[(4, 4)][1]
        })
    };
    let ([front, back], [one, other]) = (greens(""), greens("--light world"));
    assert!(front > 120 && front.abs_diff(back) <= 1 && one.abs_diff(other) > 4, "{front} {back} {one} {other}");
}

#[test]
fn a_killed_run_is_completed_with_the_same_files_and_goes_on_after_bad_inputs() {
    let folder = Folder::new();
    (0..8).for_each(|seed| folder.write(&format!("in/{}/{seed}.obj", seed % 2), rock_obj(seed, 4)));
    folder.write("in/0/labels.json", r#"{ "kind": "rock" }"#);
    folder.write("in/0/lines.json", "{}\n{}\n");
    folder.write("in/0/1-broken.ply", "ply\nnonsense");
    let command = |flags: &str| folder.scree(&format!("dataset in {CHEAP} --size 24x24 {flags}"));
    let files = |name: &str| -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let entries = walkdir::WalkDir::new(folder.path(name)).into_iter().map(|entry| entry.unwrap().into_path());
        entries
            .map(|path| (path.strip_prefix(folder.path(name)).unwrap().to_owned(), std::fs::read(&path).ok()))
            .collect()
    };
    let (summary, messages) = command("-o whole").ends_with(1);
    assert_eq!(summary, "8 drawn, 0 complete already, 1 failed\n");
    assert!(
        messages.contains("[9/9] whole/1/7.obj") && messages.contains("1 of 9 inputs failed:\n  in/0/1-broken.ply"),
        "{messages}"
    );

    let mut killed = command("-o pieces").stderr(Stdio::null()).spawn().unwrap();
    while !folder.path("pieces/0/.4.obj.partial/new").exists() {
        assert!(killed.try_wait().unwrap().is_none(), "it was never seen at work");
        std::thread::yield_now();
    }
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert!(folder.path("pieces/0/0.obj").exists() && !folder.path("pieces/1/7.obj").exists());
    std::fs::remove_file(folder.path("pieces/0/0.obj/depth/0007.npy")).unwrap();
    command("-o pieces --shard 0/2").ends_with(0);
    command("-o pieces --shard 1/2").ends_with(1);
    assert!(files("pieces") == files("whole"));
    assert_eq!(command("-o pieces").ends_with(1).0, "0 drawn, 8 complete already, 1 failed\n");

    // Another source of the same length, an empty picture, and a file of the user's in a folder that is out of date.
    let turned = |name: &str| {
        String::from_utf8(folder.read(name))
            .unwrap()
            .lines()
            .map(|line| {
                line.strip_prefix("v ")
                    .map_or(format!("{line}\n"), |rest| format!("v {}\n", Vec::from_iter(rest.rsplit(' ')).join(" ")))
            })
            .collect::<String>()
    };
    ["in/1/1.obj", "in/1/5.obj"].into_iter().for_each(|name| folder.write(name, turned(name)));
    folder.write("pieces/1/3.obj/rgba/0000.png", "");
    folder.write("pieces/1/5.obj/rgba/mask.png", "keep");
    assert_eq!(command("-o pieces").ends_with(1).0, "2 drawn, 5 complete already, 2 failed\n");
    assert_eq!(folder.read("pieces/1/5.obj/rgba/mask.png"), b"keep");

    folder.write("mine/0.obj/notes.txt", "keep");
    folder.write("in/large.obj", rock_obj(1, 200));
    for (flags, cause) in [
        ("in/0/0.obj -o mine", "in the way"),
        ("in/large.obj -o out --memory-mb 50", "limit is 50 MB"),
        ("in/large.obj -o out --timeout 0.001", "not loaded within"),
    ] {
        let (_, messages) = folder.scree(&format!("dataset {flags}")).ends_with(1);
        assert!(messages.contains(cause), "{messages}");
    }
    assert!(folder.read("mine/0.obj/notes.txt") == b"keep" && folder.list("out").is_empty());
}
