//! Small meshes, baked from disk as huge ones are.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::*;
use crate::bake::large::{self, Plan, Survey};
use crate::mesh::slices::Slices;

/// In seven regions and two tiers above them.
fn bake_with(mut model: Model, regions_at_once: usize, journal: Option<&Path>, progress: &Progress) -> Result<Asset> {
    let (count, settings) = (model.meshes[0].triangles.len(), BakeSettings::default());
    let mut slices = Slices::new(&std::env::temp_dir())?;
    large::slice(&mut model.meshes[0], count / 5, &mut slices)?;
    let survey = Survey::of(&model, &slices, &settings, &Progress::default())?;
    assert!(!survey.has_outliers(&settings));
    let journal = journal.map(Path::to_owned);
    let plan = Plan {
        region_triangles: count.div_ceil(7),
        regions_per_tier: 2,
        regions_at_once: &|_| Ok(regions_at_once),
        journal,
    };
    large::bake(&model, slices, survey, &settings, &plan, progress)
}

pub(super) fn from_disk(model: impl Into<Model>) -> Asset {
    bake_with(model.into(), 2, None, &Progress::default()).unwrap()
}

pub(super) fn shuffled(mut mesh: Mesh) -> Mesh {
    fastrand::Rng::with_seed(1).shuffle(&mut mesh.triangles);
    mesh
}

/// Each triangle at full detail, with all that its corners hold.
fn full_detail(asset: &Asset) -> Vec<[crate::asset::cluster::Vertex; 3]> {
    let clusters = clusters_of(asset);
    let of_cluster = |cluster: &crate::asset::cluster::Cluster| {
        let triangles =
            cluster.triangles.iter().map(|corners| corners.map(|corner| cluster.vertices[usize::from(corner)]));
        Vec::from_iter(triangles.map(|[a, b, c]| [a, b, c].min([b, c, a]).min([c, a, b])))
    };
    let mut triangles: Vec<_> = cut(&clusters, |_| true).into_iter().flat_map(of_cluster).collect();
    triangles.sort_unstable();
    triangles
}

#[test]
fn full_detail_is_that_of_a_bake_in_memory() {
    let mut colored = shuffled(Mesh::rock(1, 32));
    colored.colors = (0..colored.positions.len()).map(|vertex| [vertex as u8, 7, 200, 255]).collect();
    colored.origin = DVec3::X * 5e6;
    // The scaffold's rods reach far into other cells, and have flats of which a region sees only a part.
    for (mesh, has_flats) in [(colored, false), (scaffold(&mut Random(1)), true)] {
        let mut model = Model::from(mesh);
        model.transform(&Model::Y_UP_FROM_Z_UP);
        let (found, expected) = (from_disk(model.clone()), baked(model));
        found.verify().unwrap();
        let [own, other] = [&found, &expected].map(|asset| full_detail(asset).into_flattened());
        assert!(own.iter().map(|corner| corner.position).eq(other.iter().map(|corner| corner.position)));
        let differing = own.iter().zip(&other).filter(|(own, other)| own != other).count();
        assert!(differing <= if has_flats { own.len() / 1000 } else { 0 }, "{differing} corners differ");
        let (found, expected) = (found.info(), expected.info());
        assert_eq!((found.triangles, found.bounds, found.root_clusters), (expected.triangles, expected.bounds, 1));
    }
}

#[test]
fn gaps_close_across_the_borders_of_regions() {
    let asset = from_disk(shuffled(cases::soup(&Mesh::rock(1, 32), 3e-5, &mut Random(1))));
    let clusters = clusters_of(&asset);
    for level in 0..asset.info().levels as u8 {
        let triangles = triangles_of(cut(&clusters, |group| asset.directory().groups[group].level >= level));
        assert_eq!(open_edges(&triangles), Vec::<[[i32; 3]; 2]>::new(), "level {level}");
    }
}

#[test]
fn an_atlas_gets_the_paint_that_it_gets_in_memory() {
    let (found, expected) = (from_disk(cases::atlas(16, 4)), baked(cases::atlas(16, 4)));
    assert_eq!(found.directory().is_painted, [true]);
    let paint_of = |asset: &Asset| -> FxHashMap<[i32; 3], [u8; 4]> {
        full_detail(asset).as_flattened().iter().map(|vertex| (vertex.position, vertex.color)).collect()
    };
    let (paint, expected_paint) = (paint_of(&found), paint_of(&expected));
    assert_eq!(paint.len(), expected_paint.len());
    for (position, color) in paint {
        assert!((0..3).all(|channel| color[channel].abs_diff(expected_paint[&position][channel]) <= 8), "{position:?}");
    }
    assert_eq!(found.info().root_clusters, 1);
}

#[test]
fn the_bytes_are_the_same_at_any_memory_limit_and_thread_count() {
    let bytes = |threads: usize, regions_at_once: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        file_bytes(
            &pool.install(|| bake_with(Mesh::rock(1, 48).into(), regions_at_once, None, &Progress::default())).unwrap(),
        )
    };
    assert!(bytes(1, 1) == bytes(5, 4));
}

#[test]
fn a_stopped_bake_goes_on_from_its_journal_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.work");
    let bake = |seed: u32, progress: &Progress| bake_with(Mesh::rock(seed, 96).into(), 1, Some(&path), progress);
    let progress = Progress::default();
    std::thread::scope(|scope| {
        let stopped = scope.spawn(|| bake(1, &progress));
        while !stopped.is_finished() && !path.metadata().is_ok_and(|file| file.len() > 0) {
            std::thread::yield_now();
        }
        progress.cancel();
        assert_fails(stopped.join().unwrap(), "cancelled");
    });
    let (journal, expected) = (std::fs::read(&path).unwrap(), file_bytes(&from_disk(Mesh::rock(1, 96))));
    let mut damaged = journal.clone();
    damaged[100] ^= 1;
    for left in [[&journal[..], &journal[..1000]].concat(), damaged] {
        std::fs::write(&path, left).unwrap();
        assert!(file_bytes(&bake(1, &Progress::default()).unwrap()) == expected);
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
    // Only a bake that takes regions from the journal can tell that it is another mesh's.
    std::fs::write(&path, journal).unwrap();
    assert!(file_bytes(&bake(2, &Progress::default()).unwrap()) != file_bytes(&from_disk(Mesh::rock(2, 96))));
}

#[test]
fn a_stray_vertex_is_noticed_and_the_slices_join_again() {
    let mut model = Model::from(terrain(32, [0.0; 2], hills));
    model.meshes[0].positions[100] = [1e6; 3];
    let expected = baked(model.clone());
    let mut slices = Slices::new(&std::env::temp_dir()).unwrap();
    large::slice(&mut model.meshes[0], 500, &mut slices).unwrap();
    let settings = BakeSettings::default();
    assert!(Survey::of(&model, &slices, &settings, &Progress::default()).unwrap().has_outliers(&settings));
    large::join(slices, &mut model.meshes[0]).unwrap();
    assert!(full_detail(&baked(model)) == full_detail(&expected));
}

#[test]
fn neither_a_wall_nor_degenerate_triangles_crowd_one_bin() {
    let mut mesh = terrain(64, [0.0; 2], |_, _| 0.0);
    // Makes the wall's normal the longest side.
    mesh.append(&Mesh::rock(1, 4), &glam::DAffine3::from_translation(DVec3::Y * 9.0));
    mesh.triangles.extend([[0; 3]; 4000]);
    let (mut model, settings) = (Model::from(mesh), BakeSettings::default());
    let mut slices = Slices::new(&std::env::temp_dir()).unwrap();
    large::slice(&mut model.meshes[0], 5000, &mut slices).unwrap();
    let survey = Survey::of(&model, &slices, &settings, &Progress::default()).unwrap();
    let regions_at_once = &|largest: usize| if largest < 2000 { Ok(1) } else { panic!("{largest} triangles in a bin") };
    let plan = Plan { region_triangles: 2000, regions_per_tier: 2, regions_at_once, journal: None };
    large::bake(&model, slices, survey, &settings, &plan, &Progress::default()).unwrap().verify().unwrap();
}
