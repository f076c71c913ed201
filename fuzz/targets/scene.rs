#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut scene = scree::scene::Scene::new();
    if scene.read(scree_fuzz::file("a.json", bytes)).is_ok() {
        _ = scene.settings().camera.as_ref().map(|path| [0.0, 0.4, 1.0].map(|share| path.at(share)));
    } else if let Ok(prefab) = scree::scene::Prefab::open(scree_fuzz::file("a.prefab", bytes)) {
        _ = scene.add_prefab("a", prefab).and_then(|()| scene.spawn("a", Default::default(), &Default::default()));
    }
    (0..3).for_each(|_| drop(scene.tick(0.5)));
    scene.nodes().flat_map(|node| scene.copies(node)).for_each(|copies| _ = copies.transforms().take(3).count());
    let saved = scree_fuzz::file("b.json", b"");
    if scene.save(&saved).is_ok() {
        scene.read(&saved).unwrap();
    }
});
