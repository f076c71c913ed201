#![no_main]

use std::sync::LazyLock;

/// Stands for every mesh, so that overrides have parts to work on.
static GROUPED: LazyLock<scree::Asset> = LazyLock::new(|| {
    let text = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\no a\ng b\nf 1 2 3\ng c\nf 3 2 4\n";
    scree::bake(&scree::import_bytes("a.obj", text, &[], &Default::default()).unwrap(), &Default::default()).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut scene = scree::scene::Scene::new();
    if scene.read(scree_fuzz::file("a.json", bytes)).is_ok() {
        _ = scene.settings().camera.as_ref().map(|path| [0.0, 0.4, 1.0].map(|share| path.at(share)));
    } else if let Ok(prefab) = scree::scene::Prefab::open(scree_fuzz::file("a.prefab", bytes)) {
        _ = scene.add_prefab("a", prefab).and_then(|()| scene.spawn("a", Default::default(), &Default::default()));
    }
    (0..3).for_each(|_| drop(scene.tick(0.5)));
    scene.nodes().flat_map(|node| scene.copies(node)).for_each(|copies| _ = copies.transforms().take(3).count());
    _ = scene.load_meshes(|_| Ok::<_, ()>(GROUPED.clone()));
    _ = (scene.bounds(), scene.hide(&["b*"]));
    let saved = scree_fuzz::file("b.json", b"");
    if scene.save(&saved).is_ok() {
        scene.read(&saved).unwrap();
    }
});
