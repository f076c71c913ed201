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

#[test]
fn large_files_are_read_again_only_when_they_have_been_touched() {
    let folder = tempfile::tempdir().unwrap();
    let (mesh, cache) = (folder.path().join("a.obj"), Cache::new(folder.path().join("cache"), u64::MAX));
    let write = |text: &str| {
        fs::write(&mesh, text.replace("mtllib a.mtl", &format!("#{}\n", "-".repeat(999)).repeat(5000))).unwrap();
        File::options().append(true).open(&mesh).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    };
    let load = || cache.load(&mesh, &Recipe::default(), &Progress::default()).unwrap();
    write(TRIANGLE);
    assert!(load().1.is_some() && load().1.is_none());

    // Only one who goes by the note follows it to another entry.
    let other = cache.load_generated("rock", &Recipe::default(), &Progress::default(), || Mesh::rock(1, 4).into());
    let other_key = Recipe::default().hasher().update(b"rock").finalize().to_string();
    let files = fs::read_dir(folder.path().join("cache")).unwrap().map(|file| file.unwrap().path());
    let [note] = &files.filter(|file| file.extension().unwrap() == "note").collect::<Vec<_>>()[..] else { panic!() };
    fs::write(note, fs::read_to_string(note).unwrap().replace(&Recipe::default().key(&mesh).unwrap(), &other_key))
        .unwrap();
    assert_eq!(load().0.info(), other.unwrap().info());

    // The same length, and the same time of modification.
    if cfg!(unix) {
        write(&TRIANGLE.replace("0 2 0", "0 3 0"));
        assert_eq!(load().0.info().bounds.max.y, 3.0);
    }
}

#[test]
fn a_large_entry_that_is_damaged_is_baked_again() {
    let folder = tempfile::tempdir().unwrap();
    let (cache, mut recipe) = (Cache::new(folder.path(), u64::MAX), Recipe::default());
    recipe.bake.source_tag = "-".repeat(5 << 20);
    let is_baked = || {
        let mut was_asked = false;
        let model = || {
            was_asked = true;
            Mesh::rock(1, 4).into()
        };
        cache.load_generated("rock", &recipe, &Progress::default(), model).unwrap().verify().unwrap();
        was_asked
    };
    assert!(is_baked() && !is_baked());
    let entry = folder.path().join(format!("{}.scree", recipe.hasher().update(b"rock").finalize()));
    assert!(notes::recall(&entry.with_extension("note")).is_some());
    let mut bytes = fs::read(&entry).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&entry, bytes).unwrap();
    assert!(is_baked() && !is_baked());
}

#[test]
fn the_folder_is_listed_only_when_its_room_is_used_up() {
    let (folder, mut trimmer) = (tempfile::tempdir().unwrap(), Trimmer::default());
    let mut add = |number: u32| {
        let entry = folder.path().join(format!("{}.scree", blake3::hash(&number.to_le_bytes())));
        fs::write(&entry, [0; 10]).unwrap();
        trimmer.note_entry(folder.path(), &entry, 10, 1000);
        fs::read_dir(folder.path()).unwrap().count()
    };
    let counts: Vec<usize> = (0..300).map(&mut add).collect();
    assert_eq!(counts.iter().max(), Some(&100));
    assert_eq!(counts.windows(2).filter(|pair| pair[1] <= pair[0]).count(), 19);
}

#[cfg(feature = "scene")]
#[test]
fn a_terrains_tiles_are_baked_only_where_it_is_new() {
    use crate::scene::{Heightmap, Node, Scene, Terrain};

    let folder = tempfile::tempdir().unwrap();
    let entries_after = |peak: u16, cell_size: f64| {
        let heights = Heightmap::from_fn(glam::UVec2::new(33, 17), |at| if at.to_array() == [4, 4] { peak } else { 7 });
        let (mut scene, mut terrain) = (Scene::new(), Terrain::new(heights.unwrap(), cell_size, 1.0));
        terrain.tile_cells = 16;
        scene.add(Node { terrain: Some(terrain.into()), ..Node::default() }).unwrap();
        scene.cache_terrain_in(Cache::new(folder.path(), u64::MAX));
        scene.wait_for_terrain().unwrap();
        fs::read_dir(folder.path()).unwrap().count()
    };
    assert_eq!(
        [(7, 1.0), (7, 1.0), (900, 1.0), (900, 2.0)].map(|(peak, size)| entries_after(peak, size)),
        [2, 2, 3, 5]
    );
}

#[test]
fn an_image_that_joins_a_udim_set_or_changes_its_number_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, cache) = (|name: &str| folder.path().join(name), Cache::new(folder.path().join("cache"), u64::MAX));
    let obj = format!("{TRIANGLE}{}", format!("#{}\n", "-".repeat(999)).repeat(5000));
    for (name, contents) in
        [("a.obj", obj.as_str()), ("a.mtl", "newmtl paint\nmap_Kd a.<UDIM>.png"), ("a.1001.png", "")]
    {
        fs::write(path(name), contents).unwrap();
        File::options().append(true).open(path(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    let is_baked = || cache.load(&path("a.obj"), &Recipe::default(), &Progress::default()).unwrap().1.is_some();
    assert!(is_baked() && !is_baked());
    fs::write(path("a.1002.png"), "").unwrap();
    assert!(is_baked() && !is_baked());
    fs::rename(path("a.1002.png"), path("a.1003.png")).unwrap();
    assert!(is_baked());
}

#[test]
fn a_memory_limit_refuses_what_needs_more_and_is_no_part_of_the_key() {
    let folder = tempfile::tempdir().unwrap();
    let mesh = folder.path().join("a.obj");
    fs::write(&mesh, TRIANGLE.to_owned() + &"f 1 2 3\n".repeat(100_000)).unwrap();
    let within = |megabytes: u64| Recipe { memory_bytes: Some(megabytes * 1_000_000), ..Recipe::default() };
    let bake = |megabytes: u64| within(megabytes).bake_file(&mesh, &Progress::default());
    crate::testing::assert_fails(bake(41), "a.obj: it is read whole, since only large PLY, STL and OBJ files");
    crate::testing::assert_fails(bake(50), "MB of memory, and the limit is 50 MB");
    bake(100).unwrap();
    assert_eq!(within(100).key(&mesh).unwrap(), Recipe::default().key(&mesh).unwrap());
}

#[test]
fn a_large_file_is_baked_from_disk_and_leaves_only_its_entry() {
    let folder = tempfile::tempdir().unwrap();
    // More than one slice, of which little is left to simplify.
    let mut text =
        "o scan\nv 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\n".to_owned() + &"f 1 2 3\n".repeat(600_000) + "f 1 2 4\n";
    text += &format!("#{}\n", "-".repeat(1 << 16)).repeat(2400);
    let mesh = folder.path().join("a.obj");
    fs::write(&mesh, text).unwrap();
    // Too little to read it whole.
    let recipe = Recipe { is_z_up: true, memory_bytes: Some(400_000_000), ..Recipe::default() };
    let (cache, previews) = (Cache::new(folder.path().join("cache"), u64::MAX), std::cell::RefCell::new(Vec::new()));
    let show = |rough: Asset| previews.borrow_mut().push(rough.info().bounds.max.y.round());
    let (asset, _) = cache.load_with_preview(&mesh, &recipe, &Progress::default(), show).unwrap();
    assert_eq!((asset.info().triangles, asset.info().bounds.max.y.round()), (600_001, 3.0));
    assert_eq!(previews.take(), [3.0]);
    assert!(asset.parts().nodes().iter().any(|node| node.name == "scan"));
    let is_work = |entry: fs::DirEntry| entry.path().extension().is_some_and(|end| end == baking::JOURNAL_EXTENSION);
    assert!(!folder.path().join("cache").read_dir().unwrap().flatten().any(is_work));
}

#[test]
fn a_large_file_shows_its_shape_before_it_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let (mesh, rock) = (folder.path().join("a.stl"), crate::Mesh::rock(1, 32));
    let facet = |&[x, y, z]: &[f32; 3]| {
        [[0.0, 0.0, 0.0, x, y, z + 7.0].map(f32::to_le_bytes).as_flattened(), &[0; 26]].concat()
    };
    // Its header counts too few facets, so reading it fails at once.
    let facets = Vec::from_iter(rock.positions.iter().flat_map(facet));
    fs::write(&mesh, [vec![1; 84], facets.repeat((192 << 20) / facets.len() + 1)].concat()).unwrap();
    let (recipe, previews) = (Recipe { is_z_up: true, ..Recipe::default() }, std::cell::RefCell::new(Vec::new()));
    let show = |rough: Asset| previews.borrow_mut().push(rough.info().bounds.center().y.round());
    let loaded = Cache::new(folder.path(), 0).load_with_preview(&mesh, &recipe, &Progress::default(), show);
    crate::testing::assert_fails(loaded, "a.stl: the header counts");
    assert_eq!(previews.take(), [7.0]);
}
