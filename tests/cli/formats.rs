//! Files that earlier releases wrote. They are never written again: a new version of a format adds a folder.

use std::path::{Path, PathBuf};

use scree::scene::Scene;
use scree::{Asset, Image};

use crate::program::{Folder, Run};

fn stored(version: u32, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/{version}/{name}"))
}

/// The versions that files are written in now: of baked files, and of scenes.
fn current_versions(folder: &Folder) -> [u32; 2] {
    scree::bake(&scree::Mesh::rock(1, 1).into(), &Default::default()).unwrap().save(folder.path("new.scree")).unwrap();
    Scene::new().save(folder.path("new.json")).unwrap();
    [
        u32::from_le_bytes(folder.read("new.scree")[8..12].try_into().unwrap()),
        folder.json("new.json")["version"].as_f64().unwrap() as u32,
    ]
}

/// In base colour, which no change to the lighting alters. Drivers differ at edges.
fn assert_draws_as_stored(folder: &Folder, file: &Path, flags: &str, picture: &Path) {
    folder.scree_on(&format!("render -o a.png --size 160x120 --view albedo --error 0 {flags}"), file).succeeds();
    let [found, expected] = [&folder.path("a.png"), picture]
        .map(|file| Image::from_file_contents("a", std::fs::read(file).unwrap()).unwrap().pixels().unwrap());
    let differing =
        found.iter().zip(&expected).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 24)).count();
    assert!(differing < 40, "{}: {differing} pixels differ", file.display());
}

#[test]
fn every_version_of_the_baked_file_opens_and_draws() {
    let folder = Folder::new();
    for version in 1..=current_versions(&folder)[0] {
        let file = stored(version, "model.scree");
        let asset = Asset::open(&file).unwrap();
        asset.verify().unwrap();
        let (info, has_socket) = (asset.info(), asset.nodes().iter().any(|node| node.name == "top"));
        assert!(
            info.triangles == 2304
                && info.levels > 3
                && has_socket
                && asset.lights().len() == 1
                && asset.cameras().len() == 1
        );
        assert_draws_as_stored(&folder, &file, "--camera 0", &stored(version, "model.png"));
    }
}

#[test]
fn every_version_of_the_scene_file_opens_and_draws() {
    let folder = Folder::new();
    for version in 1..=current_versions(&folder)[1] {
        let file = stored(version, "scene.json");
        let scene = Scene::open(&file).unwrap();
        let has = |is_one: fn(&scree::scene::Node) -> bool| scene.nodes().any(|node| is_one(scene.node(node).unwrap()));
        assert!(has(|node| node.volume.is_some()) && scene.spring_arms().count() == 1 && scene.lights().count() > 1);
        assert!(scene.editable_model("block").is_some() && scene.prefab_of(scene.find("tower").unwrap()).is_some());
        // Terrain, foliage, sockets, IK and the state tree all show in the picture.
        assert_draws_as_stored(&folder, &file, "--frames 3 --time-step 1", &stored(version, "scene.png"));
    }
}

#[test]
fn version_2_keeps_clips_skins_morph_targets_and_gloss() {
    let (folder, asset) = (Folder::new(), Asset::open(stored(2, "animated.scree")).unwrap());
    asset.verify().unwrap();
    assert_eq!(
        Vec::from_iter(asset.clips().iter().map(|clip| (&*clip.name, clip.duration()))),
        [("bend", 2.0), ("swell", 1.5)]
    );
    assert_ne!(asset.materials()[0].clearcoat, scree::Material::default().clearcoat);
    // Both clips, phases and a limb all show in the picture.
    assert_draws_as_stored(
        &folder,
        &stored(2, "animated.json"),
        "--frames 2 --time-step 0.2",
        &stored(2, "animated.png"),
    );
}

#[test]
fn version_2_keeps_parts_and_a_preview() {
    let (folder, file) = (Folder::new(), stored(2, "previewed.scree"));
    let asset = Asset::open(&file).unwrap();
    let preview = pollster::block_on(Asset::preview_from_source(std::fs::read(&file).unwrap())).unwrap().unwrap();
    asset.verify().and(preview.verify()).unwrap();
    assert!(preview.info().bounds == asset.info().bounds && preview.info().file_bytes < asset.info().file_bytes / 10);
    assert_draws_as_stored(&folder, &file, "--from front --hide third", &stored(2, "previewed.png"));
}
