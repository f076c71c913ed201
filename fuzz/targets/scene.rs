#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(scene) = scree::SceneFile::open(scree_fuzz::file("a.json", bytes)) {
        scene.nodes.iter().for_each(|node| _ = node.copies().take(3).count());
        _ = scene.camera.map(|path| [0.0, 0.4, 1.0].map(|share| path.at(share)));
    }
});
