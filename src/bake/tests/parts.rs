//! The parts within a mesh.

use super::*;
use crate::MeshPart;

fn grouped_hills() -> Mesh {
    cases::grouped(terrain(96, [0.0; 2], hills), 8)
}

/// Of some placements, where a pixel is this wide.
fn drawn(asset: &Asset, placements: &[crate::Placement], pixel: f64) -> Vec<[[i32; 3]; 3]> {
    let (directory, mut clusters) = (asset.directory(), clusters_of(asset));
    let meshes = || placements.iter().map(|placement| &directory.meshes[placement.mesh]);
    let own: Vec<u32> = meshes().flat_map(|mesh| directory.groups_of(mesh)).collect();
    clusters.retain(|(group, _)| own.contains(&(*group as u32)));
    let step = meshes().next().unwrap().grid.step;
    triangles_of(cut(&clusters, |group| f64::from(directory.groups[group].error) * step > pixel))
}

#[test]
fn the_whole_mesh_is_baked_as_if_it_had_no_parts() {
    let (grouped, plain) = (baked(grouped_hills()), baked(terrain(96, [0.0; 2], hills)));
    assert_eq!((grouped.nodes(), grouped.placements()), (plain.nodes(), plain.placements()));
    for pixel in [0.0, 0.004, 0.03] {
        assert_eq!(drawn(&grouped, &grouped.placements(), pixel), drawn(&plain, &plain.placements(), pixel));
    }
    let counts = |asset: &Asset| {
        let info = asset.info();
        [
            info.triangles,
            info.clusters,
            info.root_triangles,
            info.gpu_bytes,
            asset.to_model().unwrap().meshes.len() as u64,
        ]
    };
    assert_eq!(counts(&grouped), counts(&plain));
    let settings = BakeSettings { keeps_meshes_whole: true, ..Default::default() };
    assert!(file_bytes(&bake(&grouped_hills().into(), &settings).unwrap()) == file_bytes(&plain));
}

#[test]
fn parts_of_one_surface_stay_closed_and_simplify_across_their_borders() {
    let mut rock = Mesh::rock(4, 48);
    rock.parts = vec![MeshPart::default(); 72];
    rock.triangle_parts = (0..rock.triangles.len() as u32).map(|triangle| triangle / 256).collect();
    let asset = Asset::from_bytes(file_bytes(&baked(rock))).unwrap();
    asset.verify().unwrap();
    let parts = asset.by_parts().placements();
    assert_eq!((parts.len(), drawn(asset.by_parts(), &parts, 0.0).len()), (72, 72 * 256));
    for pixel in [0.0, 0.01, 0.03, 0.1, 0.3, 10.0] {
        let (by_parts, whole) = (drawn(asset.by_parts(), &parts, pixel), drawn(&asset, &asset.placements(), pixel));
        assert_eq!(open_edges(&by_parts), Vec::<[[i32; 3]; 2]>::new());
        assert!(by_parts.len() <= 2 * whole.len() + 128, "{} and {} at {pixel}", by_parts.len(), whole.len());
    }
}

#[test]
fn parts_meet_also_where_faces_have_backs_or_hairline_gaps() {
    let mut two_faced = terrain(32, [0.0; 2], hills);
    two_faced.triangles.extend(two_faced.triangles.clone().into_iter().map(|[a, b, c]| [c, b, a]));
    let loose = cases::soup(&terrain(32, [0.0; 2], hills), 1e-5, &mut Random(1));
    for mesh in [two_faced, loose] {
        let asset = baked(cases::grouped(mesh, 4));
        let meshes = &asset.by_parts().directory().meshes;
        assert!(meshes.len() == 16 && meshes.iter().all(|mesh| mesh.shares_graph && mesh.grid == meshes[0].grid));
    }
}

#[test]
fn damage_to_a_page_of_the_parts_is_found() {
    let mut bytes = file_bytes(&baked(cases::grouped(terrain(8, [0.0; 2], hills), 2)));
    *bytes.last_mut().unwrap() ^= 1;
    let asset = Asset::from_bytes(bytes).unwrap();
    assert!(asset.to_model().is_ok());
    assert_fails(asset.verify(), "damaged");
    assert_fails(asset.verify_checksums(), "damaged");
}

#[test]
fn a_part_alone_keeps_its_outline_to_within_the_error() {
    for height in [hills, |_, _| 0.0] {
        let asset = baked(cases::grouped(terrain(96, [0.0; 2], height), 8)).by_parts().clone();
        for (part, pixel) in asset.placements().into_iter().step_by(5).zip([0.002, 0.008, 0.02].repeat(5)) {
            let grid = asset.directory().meshes[part.mesh].grid.mesh_from_grid();
            let [fine, coarse] = [0.0, pixel].map(|pixel| {
                let corners = drawn(&asset, &[part], pixel).into_flattened().into_iter();
                corners.map(|corner| grid.transform_point3(IVec3::from(corner).as_dvec3())).collect::<crate::Bounds>()
            });
            assert!(fine.min.abs_diff_eq(coarse.min, 2.0 * pixel) && fine.max.abs_diff_eq(coarse.max, 2.0 * pixel));
        }
    }
}

#[test]
fn one_part_names_the_whole_mesh_and_what_was_cut_off_from_it() {
    let mut mesh = terrain(24, [0.0; 2], hills);
    mesh.positions[100] = [1e6; 3];
    let plain = baked(mesh.clone());
    mesh.parts = vec![MeshPart { name: "scan".to_owned(), parent: None }];
    let named = baked(mesh);
    assert_eq!(named.by_parts().directory().meshes, plain.directory().meshes);
    let (parts, placements) = (named.parts(), named.by_parts().placements());
    assert!(placements.len() > 1 && placements.len() == plain.placements().len());
    assert!(placements.iter().all(|placement| parts.names(placement.node).eq(["scan"])));
}

#[test]
fn parts_that_a_program_has_outdated_cost_only_a_warning() {
    let mut mesh = cases::grouped(terrain(4, [0.0; 2], hills), 2);
    mesh.triangles.pop();
    let asset = baked(mesh);
    assert_eq!((asset.info().triangles, asset.parts().nodes()), (31, asset.nodes()));
    assert!(asset.warnings()[0].contains("do not match its triangles"));
}
