//! Geometry as it really comes: loose, far-flung, crowded on one edge, or cut into meshes that meet.

use glam::{DAffine3, DVec3, Vec3};

use super::random_openings;
use crate::testing::{cases, *};
use crate::{Asset, BakeSettings, Mesh, Model, bake};

fn full_detail(asset: &Asset) -> Vec<[[i32; 3]; 3]> {
    triangles_of(cut(&clusters_of(asset), |_| true))
}

fn area(mesh: &Mesh) -> f64 {
    let corners = mesh
        .triangles
        .iter()
        .map(|corners| corners.map(|corner| Vec3::from(mesh.positions[corner as usize]).as_dvec3()));
    corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[test]
fn a_soup_is_closed_and_costs_what_the_welded_mesh_does() {
    for (resolution, noise) in [(32, 1e-4), (6, 1e-4), (32, 1e-6)] {
        let mesh = Mesh::rock(1, resolution);
        let [welded, loose] = [mesh.clone(), cases::soup(&mesh, noise, &mut Random(1))].map(baked);
        assert_eq!((full_detail(&loose).len(), open_edges(&full_detail(&loose)).len()), (mesh.triangles.len(), 0));
        assert!(loose.info().file_bytes * 10 < welded.info().file_bytes * 11 && loose.info().root_triangles <= 8);
        assert!(welded.warnings().is_empty() && (noise < 1e-5 || loose.warnings()[0].contains("nearly meet")));
    }
}

#[test]
fn a_decal_and_a_real_gap_are_not_stitched() {
    let wall = terrain(4, [0.0; 2], |_, _| 0.0);
    for offset in [DVec3::new(0.0, 1e-4, 0.0), DVec3::new(1.003, 0.0, 0.0)] {
        let asset = baked(cases::joined([
            (wall.clone(), DAffine3::IDENTITY),
            (wall.clone(), DAffine3::from_translation(offset)),
        ]));
        let mut positions = full_detail(&asset).into_flattened();
        positions.sort_unstable();
        positions.dedup();
        assert_eq!((positions.len(), asset.warnings()), (50, &[][..]));
    }
}

#[test]
fn a_far_vertex_costs_the_rest_no_precision() {
    let control = terrain(64, [0.0; 2], hills);
    for far in [1e4, 1e6, 1e15] {
        let mut mesh = control.clone();
        mesh.positions[2000] = [far, 0.3 * far, 0.0];
        let asset = baked(mesh.clone());
        let parts = asset.to_model().unwrap().meshes;
        assert!(asset.directory().meshes[0].grid.step <= 1.0 / 32_768.0);
        assert!(parts[0].triangles.len() >= control.triangles.len());
        assert_eq!((asset.info().triangles, asset.info().bounds), (8192, Model::from(mesh).bounds()));
        assert!(matches!(asset.warnings(), [only] if only.contains("too far for one grid")), "{:?}", asset.warnings());
    }
}

#[test]
fn what_lies_far_from_the_bulk_is_all_there() {
    let scan = terrain(48, [0.0; 2], hills);
    let mut ground = terrain(1, [-0.5; 2], |_, _| -0.2);
    ground.positions.iter_mut().for_each(|[x, _, z]| [*x, *z] = [(*x + 0.5) * 1e5, (*z + 0.5) * 1e5]);
    let elsewhere = DAffine3::from_translation(DVec3::X * 8192.0);
    for other in [(ground, DAffine3::IDENTITY), (scan.clone(), elsewhere)] {
        let mesh = cases::joined([(scan.clone(), DAffine3::IDENTITY), other]);
        let mut model = Model::from(mesh.clone());
        model.nodes.push(crate::Node { transform: DAffine3::from_translation(DVec3::Y), ..model.nodes[0].clone() });
        let asset = baked(model);
        let parts = asset.to_model().unwrap().meshes;
        assert_eq!(asset.placements().len(), 2 * parts.len());
        assert!((parts.iter().map(area).sum::<f64>() / area(&mesh) - 1.0).abs() < 1e-4);
        assert!(parts.iter().map(|part| part.triangles.len()).sum::<usize>() >= mesh.triangles.len());
        assert!(asset.directory().meshes[0].grid.step <= 1.0 / 4096.0);
    }
}

#[test]
fn a_precision_is_met_or_named() {
    let with = |mesh: &Mesh, precision: f64| {
        bake(&mesh.clone().into(), &BakeSettings { precision: Some(precision), ..BakeSettings::default() }).unwrap()
    };
    let mut mesh = terrain(32, [0.0; 2], hills);
    assert!(with(&mesh, 1e-6).warnings().is_empty());
    let too_fine = with(&mesh, 1e-10);
    assert!(too_fine.warnings()[0].contains("precision of 1e-10 is not met") && too_fine.placements().len() == 1);
    mesh.positions[500] = [1e6, 0.0, 0.0];
    assert!(with(&mesh, 1e-6).directory().meshes[0].grid.step <= 1e-6);
}

/// It took minutes when every collapse looked at all the triangles on the edge.
#[test]
fn a_book_bakes_to_a_few_triangles() {
    let asset = baked(cases::book(10_000));
    assert!(full_detail(&asset).len() == 10_000 && asset.info().root_triangles <= 8);
}

#[test]
fn meshes_that_meet_are_closed_together_and_their_seams_simplify() {
    let asset = baked(broken_rock());
    let (clusters, directory, mut random) = (clusters_of(&asset), asset.directory(), Random(5));
    for placement in asset.placements() {
        let model_from_grid =
            |placement: crate::Placement| placement.transform * directory.meshes[placement.mesh].grid.mesh_from_grid();
        assert!(model_from_grid(placement).abs_diff_eq(model_from_grid(asset.placements()[0]), 1e-14));
    }
    for _ in 0..20 {
        let is_open = random_openings(&asset, &clusters, &mut random);
        assert!(open_edges(&triangles_of(cut(&clusters, |group| is_open[group]))).is_empty());
    }
    assert!(asset.info().root_triangles <= 8);
    let counts = |model: Model| model.meshes.iter().map(|mesh| mesh.triangles.len()).collect::<Vec<_>>();
    assert_eq!(counts(asset.to_model().unwrap()), counts(broken_rock()));
}

#[test]
fn a_mesh_for_every_square_still_fits_its_pages() {
    let asset = baked(cases::tiles(40, 1));
    asset.verify().unwrap();
    assert!(full_detail(&asset).len() == 3200 && asset.info().root_triangles <= 8);
}

#[test]
fn copies_of_a_tile_keep_only_the_edges_that_they_share() {
    let mut model =
        Model::from(terrain(32, [0.0; 2], |x, z| 0.1 * (x * std::f32::consts::TAU).cos() * (5.0 * z).sin()));
    let alone = baked(model.clone()).info().root_triangles;
    model.nodes.push(crate::Node { transform: DAffine3::from_translation(DVec3::X), ..model.nodes[0].clone() });
    let beside = baked(model);
    let coarsest =
        triangles_of(cut(&clusters_of(&beside), |group| beside.directory().groups[group].error.is_infinite()));
    assert!(alone <= 8 && coarsest.len() < 100, "{alone} and {}", coarsest.len());
    // Each side along z is shared in one of the copies.
    let shared: Vec<_> = open_edges(&full_detail(&beside)).into_iter().filter(|[a, b]| a[0] == b[0]).collect();
    let kept = open_edges(&coarsest);
    assert_eq!((shared.len(), shared.iter().filter(|edge| kept.contains(edge)).count()), (64, 64));
}

#[test]
fn only_a_closed_mesh_that_faces_outward_is_a_solid() {
    let tube = |mesh: &mut Mesh| {
        let height = |corner: u32| mesh.positions[corner as usize][1];
        let sides =
            mesh.triangles.iter().filter(|corners| corners.iter().any(|&corner| height(corner) != height(corners[0])));
        mesh.triangles = sides.copied().collect();
    };
    type Change<'a> = &'a dyn Fn(&mut Mesh);
    let changes: [(Change, bool); 4] = [
        (&|_| {}, true),
        (&|mesh| _ = mesh.triangles.pop(), false),
        (&|mesh| mesh.triangles.iter_mut().for_each(|corners| corners.reverse()), false),
        (&tube, false),
    ];
    for (change, expected) in changes {
        let mut mesh = Mesh::from(crate::Shape::Cylinder { radius: 1.0, height: 2.0, segments: 300 });
        change(&mut mesh);
        assert_eq!(baked(mesh).directory().meshes[0].is_solid, expected);
    }
    assert!(ROCK.directory().meshes[0].is_solid);
}
