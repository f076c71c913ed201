use glam::{Affine2, DAffine3, DVec3, Vec2, Vec3};

use super::*;
use crate::testing::{Random, assert_fails, baked, open_edges};
use crate::*;

const CLOSED: [(Shape, f64); 5] = [
    (Shape::Box { size: Vec3::new(1.0, 2.0, 3.0), segments: 3 }, 6.0),
    (Shape::Sphere { radius: 2.0, segments: 48 }, 33.51),
    (Shape::Cylinder { radius: 1.0, height: 3.0, segments: 48 }, 9.425),
    (Shape::Cone { radius: 1.0, height: 2.0, segments: 48 }, 2.094),
    (Shape::Torus { radius: 2.0, tube_radius: 0.5, segments: 48 }, 9.870),
];

fn editable(mesh: impl Into<Mesh>) -> EditableMesh {
    EditableMesh::try_from(&mesh.into()).unwrap()
}

fn volume(mesh: &EditableMesh) -> f64 {
    mesh.live().map(|(_, triangle)| mesh.area_normal(&triangle).dot(mesh.positions(&triangle)[0]) / 6.0).sum()
}

/// In the model's space, each from its least corner, and in order.
fn triangles_of(model: &Model) -> Vec<[[u64; 3]; 3]> {
    let placed = crate::mesh::placements(&model.nodes).into_iter().flat_map(|Placement { mesh, transform, .. }| {
        let mesh = &model.meshes[mesh];
        let corner = move |vertex: u32| {
            (transform.transform_point3(mesh.origin + Vec3::from(mesh.positions[vertex as usize]).as_dvec3()) + 0.0)
                .to_array()
                .map(f64::to_bits)
        };
        mesh.triangles
            .iter()
            .map(move |corners| corners.map(corner))
            .map(|[a, b, c]| [a, b, c].min([b, c, a]).min([c, a, b]))
    });
    let mut triangles: Vec<_> = placed.collect();
    triangles.sort_unstable();
    triangles
}

#[test]
fn shapes_are_closed_and_face_outward() {
    for (shape, expected) in CLOSED {
        let (plain, mesh) = (Mesh::from(shape), editable(shape));
        assert!(mesh.is_closed() && (volume(&mesh) / expected - 1.0).abs() < 0.02, "{shape:?}: {}", volume(&mesh));
        assert!(mesh.triangles().zip(&plain.triangles).all(|(id, corners)| {
            mesh.normal(id).unwrap().as_vec3().dot(plain.normals[corners[0] as usize].into()) > 0.9
        }));
    }
    let plane = editable(Shape::Plane { size: Vec2::new(2.0, 4.0), segments: 3 });
    assert!(
        !plane.is_closed()
            && plane.triangles().all(|id| plane.normal(id).unwrap().abs_diff_eq(DVec3::Y, 1e-12))
            && plane.bounds().max == DVec3::new(1.0, 0.0, 2.0)
    );
}

#[test]
fn random_operations_keep_a_closed_mesh_closed() {
    let mut done = [0; 8];
    for (seed, (shape, _)) in (0..10).zip(CLOSED.into_iter().cycle()) {
        let (mut mesh, mut random) = (editable(shape), Random(seed));
        for _ in 0..80 {
            let triangle = mesh.triangles().nth(random.below(mesh.triangle_count())).unwrap();
            let ([a, b, _], way) = (mesh.corners(triangle).unwrap(), random.below(8));
            let outcome = match way {
                0 => mesh.split_edge([a, b], 0.3).map(drop),
                1 => mesh.collapse_edge([b, a], 0.5),
                2 => mesh.flip_edge([a, b]).map(drop),
                3 => mesh.extrude(&mesh.face(triangle, random.between(0.0, 100.0)), random.between(-0.1, 0.4)),
                4 if mesh.triangle_count() < 1000 => mesh.subdivide(random.below(2) == 0),
                5 => mesh.roughen(0.05, 0.7, 1),
                6 => mesh.weld(0.02).map(drop),
                _ => {
                    mesh.simplify((mesh.triangle_count() * 2 / 3).max(60));
                    Ok(())
                }
            };
            done[way] += u32::from(outcome.is_ok());
            let triangles: Vec<_> = mesh.triangles().map(|id| mesh.corners(id).unwrap()).collect();
            assert!(
                mesh.is_closed() && open_edges(&triangles).is_empty() && triangles.len() == mesh.triangle_count(),
                "{shape:?} {way}"
            );
        }
        assert!(open_edges(&triangles_of(&mesh.to_mesh().into())).is_empty());
    }
    assert!(done.iter().all(|&count| count > 40), "{done:?}");
}

#[test]
fn operations_do_what_they_say() {
    let mut cube = editable(Shape::Box { size: Vec3::ONE, segments: 2 });
    let top = cube.face(cube.pick(&Ray::new(DVec3::new(0.1, 9.0, 0.2), DVec3::NEG_Y)).unwrap(), 1.0);
    cube.extrude(&top, 2.0).unwrap();
    assert_eq!((top.len(), cube.bounds().max.y, (volume(&cube) * 1e6).round()), (8, 2.5, 3e6));
    cube.subdivide(false).unwrap();
    cube.simplify(12);
    assert!(
        cube.triangle_count() == 12 && (volume(&cube) - 3.0).abs() < 1e-9,
        "{} {}",
        cube.triangle_count(),
        volume(&cube)
    );
    cube.simplify(0);
    assert!(cube.is_closed() && cube.triangle_count() >= 4);

    let mut ball = editable(CLOSED[1].0);
    ball.displace(|_, _| 1.0).unwrap();
    ball.simplify(300);
    assert!(ball.triangle_count() == 300 && ball.points().all(|point| (ball.at(point).length() - 2.95).abs() < 0.1));

    let mut loose = EditableMesh::new();
    for (_, triangle) in ball.live() {
        let points = ball
            .positions(&triangle)
            .map(|position| loose.add_point(position + 1e-7 * loose.points.len() as f64).unwrap());
        let id = loose.add_triangle(points).unwrap();
        assert_fails(loose.add_triangle(points), "already");
        assert_fails(loose.flip_edge([points[0], points[1]]), "two triangles");
        assert_eq!(loose.triangles_at(points[0]), [id]);
    }
    assert!(!loose.is_closed() && loose.weld(1e-3).unwrap() == 900 - 152 && loose.is_closed());
    loose.remove_triangle(TriangleId(0)).unwrap();
    assert!(!loose.is_closed());
}

#[test]
fn projections_show_an_image_upright() {
    let mut cube = editable(Shape::Box { size: Vec3::splat(2.0), segments: 1 });
    let top_left = |cube: &EditableMesh, normal: DVec3, corner: [f64; 3]| {
        let facing = cube.live().filter(|(id, _)| cube.normal(*id) == Some(normal));
        facing.flat_map(|(_, triangle)| triangle.corners).find(|own| cube.at(own.point) == corner.into()).unwrap().uv
    };
    cube.project_box(2.0).unwrap();
    assert_eq!([top_left(&cube, DVec3::Z, [-1.0, 1.0, 1.0]), top_left(&cube, DVec3::X, [1.0; 3])], [Vec2::ZERO; 2]);
    cube.project_planar(DVec3::Z, 4.0).unwrap();
    cube.transform_uvs(Affine2::from_translation(Vec2::X)).unwrap();
    assert_eq!(top_left(&cube, DVec3::X, [1.0; 3]), Vec2::new(1.75, 0.25));
}

#[test]
fn baked_maps_hold_the_details_normals_and_occlusion() {
    let [flat, mut valley] = [1, 32].map(|segments| editable(Shape::Plane { size: Vec2::splat(2.0), segments }));
    // Its left half faces right, and its right half left. All of it leans toward the image's top.
    valley.displace(|position, _| 0.5 * position.x.abs() + 0.25 * position.z).unwrap();
    // From the rim, the other half is further than rays go.
    let settings = MapSettings { side: 16, reach: 0.5, occlusion_distance: 0.25, occlusion_rays: 64 };
    let maps = flat.bake_maps(&valley, &settings, &Progress::default()).unwrap();
    let (normals, occlusion) = (maps.normals.pixels().unwrap(), maps.occlusion.pixels().unwrap());
    assert_eq!([normals[8 * 16 + 3], normals[8 * 16 + 12]], [[183, 155, 239, 255], [72, 155, 239, 255]]);
    assert!(occlusion[8 * 16 + 7][0] < 225 && occlusion[8 * 16][0] == 255, "{:?}", &occlusion[8 * 16..9 * 16]);
    assert_fails(
        editable(Mesh::rock(1, 2)).bake_maps(&valley, &settings, &Progress::default()),
        "no texture coordinates",
    );
}

#[test]
fn an_exported_glb_imports_to_the_same_triangles_and_materials() {
    let mut ring = editable(CLOSED[4].0);
    ring.roughen(0.2, 1.0, 3).unwrap();
    let mut model = Model::from(ring.to_mesh());
    let mesh = &mut model.meshes[0];
    mesh.origin = DVec3::new(5e6, 0.125, -3.0);
    mesh.triangle_materials = (0..mesh.triangles.len() as u16).map(|triangle| triangle % 2).collect();
    mesh.colors = (0..mesh.positions.len()).map(|vertex| [vertex as u8, 7, 200, 255]).collect();
    model.nodes.push(Node {
        parent: Some(0),
        transform: DAffine3::from_scale(DVec3::new(1.0, -2.0, 1.0)),
        mesh: Some(0),
        ..Default::default()
    });
    model.images.push(Image::from_pixels([2, 1].into(), vec![[1, 2, 3, 4], [5, 6, 7, 255]]).unwrap());
    let map = Map {
        transform: Affine2::from_scale_angle_translation(Vec2::new(2.0, 3.0), 0.5, Vec2::X),
        wrap: [Wrap::Clamp, Wrap::Mirror],
        ..Map::new(0)
    };
    let plain = Material {
        normal_map: Some(Map::new(0)),
        normal_scale: 0.5,
        emissive: [4.0, 2.0, 0.0],
        alpha: Alpha::Mask(0.25),
        ..Default::default()
    };
    model.materials = vec![plain.clone(), Material { base_color_map: Some(map), ..Default::default() }];

    let folder = tempfile::tempdir().unwrap();
    model.save_glb(folder.path().join("a.glb")).unwrap();
    let imported = import(folder.path().join("a.glb")).unwrap();
    assert!(triangles_of(&imported) == triangles_of(&model));
    let colors = |model: &Model| model.meshes[0].colors.iter().copied().collect::<std::collections::BTreeSet<_>>();
    let read = imported.materials[1].base_color_map.unwrap();
    assert_eq!((&imported.materials[0], read.wrap, colors(&imported)), (&plain, map.wrap, colors(&model)));
    assert!(
        read.transform.abs_diff_eq(map.transform, 1e-5)
            && imported.images[0].pixels().unwrap() == model.images[0].pixels().unwrap()
    );
}

#[test]
fn an_asset_gives_back_its_model() {
    let model = crate::testing::broken_rock();
    let (before, after) = (editable(model.merged()), baked(model).to_model().unwrap());
    let mut after = editable(after.merged());
    after.weld(1e-5).unwrap();
    assert!(
        after.is_closed()
            && after.triangle_count() == before.triangle_count()
            && (volume(&after) / volume(&before) - 1.0).abs() < 1e-4
    );
}

#[test]
fn an_atlas_gives_no_texel_to_two_triangles() {
    let mut ring = editable(CLOSED[4].0);
    ring.roughen(0.1, 2.0, 1).unwrap();
    ring.project_box_atlas();
    let (triangles, mut random): (Vec<_>, _) =
        (ring.live().map(|(_, own)| own.corners.map(|corner| corner.uv)).collect(), Random(1));
    assert!(triangles.as_flattened().iter().all(|uv| uv.min_element() > 0.0 && uv.max_element() < 1.0));
    let counts = [(); 2000].map(|()| {
        let point = random.point().truncate().abs().as_vec2();
        let holds = |&&[a, b, c]: &&[Vec2; 3]| {
            let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(point - from) > 0.0);
            sides == [sides[0]; 3]
        };
        triangles.iter().filter(holds).count()
    });
    assert!(counts.iter().all(|&count| count <= 1) && counts.iter().sum::<usize>() > 400);
}

#[test]
fn handles_survive_as_integers_and_made_up_ones_name_nothing() {
    let mut mesh = editable(Mesh::rock(1, 4));
    let (point, triangle) = (mesh.points().nth(5).unwrap(), mesh.triangles().nth(7).unwrap());
    assert_eq!((PointId::from_bits(point.to_bits()), TriangleId::from_bits(triangle.to_bits())), (point, triangle));

    let (no_point, no_triangle) = (PointId::from_bits(u32::MAX), TriangleId::from_bits(u32::MAX));
    assert!(mesh.position(no_point).is_none() && mesh.triangles_at(no_point).is_empty());
    assert!(mesh.corners(no_triangle).is_none() && mesh.face(no_triangle, 10.0).is_empty());
    assert!(mesh.move_point(no_point, DVec3::ZERO).is_err() && mesh.extrude(&[no_triangle], 1.0).is_err());
    for edge in [[point, no_point], [no_point, point]] {
        assert!(mesh.split_edge(edge, 0.5).is_err() && mesh.collapse_edge(edge, 0.5).is_err());
        assert!(mesh.flip_edge(edge).is_err());
    }
    assert!(mesh.is_closed());
}
