//! Clips, against the same meshes posed on the CPU.

use std::path::Path;

use scree::Bounds;
use scree::glam::DVec3;
use serde_json::json;

use crate::poser::pose;
use crate::program::{Folder, Run};
use crate::worm::Worm;

pub const DEPTH_ONLY: &str = "--depth d.npy --opaque --no-shadows --aa none --view depth";

/// Leaves the posed mesh in `posed.ply`. Gives the flags of a camera that frames it from the distance of so many sizes.
pub fn write_posed(folder: &Folder, file: &Path, clip: usize, time: f64, distance: f64) -> [String; 2] {
    let posed = pose(file, clip, time);
    folder.write("posed.ply", posed.ply());
    let bounds: Bounds = posed.points.into_iter().collect();
    let eye = bounds.center() + distance * bounds.size().length() * DVec3::new(0.48, 0.36, 0.8);
    [("eye", eye), ("target", bounds.center())].map(|(flag, own)| format!("--{flag}={},{},{}", own.x, own.y, own.z))
}

fn depth(folder: &Folder, arguments: &str) -> Vec<f32> {
    folder.scree(&format!("render -o a.png --size 128x128 --error 0 {DEPTH_ONLY} {arguments}")).succeeds();
    folder.array("d.npy", "<f4")
}

/// How many pixels show another surface.
fn differing(one: &[f32], other: &[f32]) -> usize {
    one.iter().zip(other).filter(|(a, b)| a != b && (*a - *b).abs() > 0.02).count()
}

#[test]
fn a_clip_draws_what_the_cpu_poses() {
    let folder = Folder::new();
    folder.write("worm.glb", Worm::new(24).glb());
    folder.scree("bake worm.glb -o worm.scree").succeeds();
    for (name, clip, time) in [("bend", 0, 0.5), ("bend", 0, 2.0), ("swell", 1, 0.1), ("1", 1, 0.7), ("swell", 1, 1.2)]
    {
        let camera = write_posed(&folder, &folder.path("worm.glb"), clip, time, 0.9).join(" ");
        let expected = depth(&folder, &format!("posed.ply {camera}"));
        let found = depth(&folder, &format!("worm.scree {camera} --animation {name} --time {time}"));
        assert!(differing(&found, &expected) < 8, "{name} at {time}: {}", differing(&found, &expected));
        assert!(differing(&depth(&folder, &format!("worm.scree {camera}")), &expected) > 200);
    }
    // Frames play on from the time, and a clip loops.
    let camera = "worm.scree --eye 4,5,9 --target 0,3,0 --animation bend";
    let played = depth(&folder, &format!("{camera} --time 1.5 --frames 3 --time-step 0.5"));
    assert_eq!(differing(&played, &depth(&folder, &format!("{camera} --time 0.5"))), 0);

    let clips = &folder.scree("info worm.scree --json").prints_json()["clips"];
    assert_eq!(*clips, json!([{ "name": "bend", "seconds": 2.0 }, { "name": "swell", "seconds": 1.5 }]));
    folder.scree("render worm.glb -o a.png --animation run").fails(&["worm.glb", "no clip \"run\"", "\"swell\""]);
}

#[test]
fn an_fbx_take_turns_by_euler_angles_and_morphs_vertices_without_weights() {
    let folder = Folder::new();
    folder.write("a.fbx", include_str!("half_skinned.fbx"));
    let camera = write_posed(&folder, &folder.path("a.fbx"), 0, 0.45, 1.2).join(" ");
    let expected = depth(&folder, &format!("posed.ply {camera}"));
    assert!(differing(&depth(&folder, &format!("a.fbx {camera} --animation wave --time 0.45")), &expected) < 8);
    assert!(differing(&depth(&folder, &format!("a.fbx {camera}")), &expected) > 200);
}

#[test]
fn a_data_set_shows_the_clip_at_its_time() {
    let folder = Folder::new();
    folder.write("in/worm.glb", Worm::new(6).glb());
    let [early, late] = [("early", 0.0), ("late", 0.8)].map(|(name, time)| {
        folder.scree(&format!("dataset in -o {name} --views 1 --size 48x48 --animation bend --time {time}")).succeeds();
        let files = walkdir::WalkDir::new(folder.path(name))
            .sort_by_file_name()
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        std::fs::read(files.into_iter().find(|file| file.extension().is_some_and(|own| own == "png")).unwrap()).unwrap()
    });
    assert_ne!(early, late);
}

#[test]
fn bad_joints_weights_and_times_are_named() {
    type Spoil = fn(&mut Worm);
    let flaws: [(Spoil, i32, &str); 8] = [
        (|worm| worm.joints[5][1] = 99, 1, "joint 99"),
        (|worm| worm.weights[5][1] = f32::NAN, 0, "weight"),
        (|worm| worm.weights[5][1] = -0.5, 0, "weight"),
        (|worm| worm.weights[5] = [0.0; 4], 0, "weight"),
        (|worm| worm.times[1] = 3.0, 0, "out of order"),
        (|worm| worm.times[1] = f32::NAN, 0, "time"),
        (|worm| worm.times[2] = f32::INFINITY, 0, "time"),
        (|worm| worm.bones[2] = 99, 1, "99"),
    ];
    let folder = Folder::new();
    for (number, (spoil, status, cause)) in flaws.into_iter().enumerate() {
        let mut worm = Worm::new(4);
        spoil(&mut worm);
        folder.write("worm.glb", worm.glb());
        let mut command =
            folder.scree(&format!("render worm.glb -o a.png --size 16x16 {DEPTH_ONLY} --animation bend --time 1"));
        let (_, messages) = command.ends_with(status);
        assert!(messages.contains("worm.glb") && messages.contains(cause), "{number}: {messages}");
    }
}
