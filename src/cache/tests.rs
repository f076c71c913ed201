use super::*;
use crate::Mesh;

const TRIANGLE: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 2 0\nusemtl paint\nf 1 2 3\n";

#[test]
fn a_file_is_baked_again_only_when_something_that_it_depends_on_changes() {
    let folder = tempfile::tempdir().unwrap();
    let (mesh, library) = (folder.path().join("a.obj"), folder.path().join("a.mtl"));
    fs::write(&mesh, TRIANGLE).unwrap();
    fs::write(&library, "newmtl paint\nKd 1 0 0\n").unwrap();
    let cache = Cache::new(folder.path().join("cache"), u64::MAX);
    let load = |recipe: &Recipe| {
        let (asset, times) = cache.load(&mesh, recipe, &Progress::default()).unwrap();
        let paint = asset.materials().iter().find(|material| material.name == "paint").unwrap();
        (times.is_some(), paint.base_color[0], asset.info().bounds.max.y.round())
    };
    assert_eq!(load(&Recipe::default()), (true, 1.0, 2.0));
    assert_eq!(load(&Recipe::default()), (false, 1.0, 2.0));
    assert_eq!(load(&Recipe { is_z_up: true, ..Recipe::default() }), (true, 1.0, 0.0));
    fs::write(&library, "newmtl paint\nKd 0 1 0\n").unwrap();
    assert_eq!(load(&Recipe::default()), (true, 0.0, 2.0));
}

#[test]
fn a_full_cache_keeps_its_newest_entry_and_files_that_are_not_its_own() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mine.scree"), "a user's").unwrap();
    let cache = Cache::new(folder.path(), 1);
    let is_baked = |name: &str| {
        let mut was_asked = false;
        let model = || {
            was_asked = true;
            Mesh::rock(1, 4).into()
        };
        cache.load_generated(name, &Recipe::default(), &Progress::default(), model).unwrap();
        was_asked
    };
    assert_eq!(["first", "first", "second", "second", "first"].map(is_baked), [true, false, true, false, true]);
    assert!(folder.path().join("mine.scree").exists());
}
