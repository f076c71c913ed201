//! The normals that the bake makes, and those that it is given.

use glam::{DAffine3, Vec2, Vec3};

use crate::Mesh;
use crate::asset::cluster::{Cluster, Vertex, decode_normal};
use crate::testing::{cases, *};

/// Each triangle's own normal, and its vertices.
fn faces<'a>(clusters: impl IntoIterator<Item = &'a Cluster>) -> Vec<(Vec3, [Vertex; 3])> {
    let of_cluster = |cluster: &'a Cluster| {
        let vertices =
            cluster.triangles.iter().map(|corners| corners.map(|corner| cluster.vertices[usize::from(corner)]));
        cluster.corner_points().map(|[a, b, c]| (b - a).cross(c - a).normalize()).zip(vertices)
    };
    clusters.into_iter().flat_map(of_cluster).collect()
}

fn degrees(vertex: &Vertex, normal: Vec3) -> f32 {
    decode_normal(vertex.normal).distance(normal).to_degrees()
}

#[test]
fn a_chamfer_or_a_fillet_leaves_the_flat_beside_it_flat() {
    let chamfer = |degrees: f32, width: f32| vec![[1.0, -width * degrees.to_radians().tan()], [1.0 - width, 0.0]];
    let fillet = |steps: u32| {
        let arc = (0..=steps).map(|step| Vec2::from_angle(std::f32::consts::FRAC_PI_2 * step as f32 / steps as f32));
        arc.map(|at| (Vec2::new(0.9, -0.1) + 0.1 * at).into()).collect()
    };
    let turn = DAffine3::from_rotation_x(0.7) * DAffine3::from_rotation_z(0.3);
    let up = turn.transform_vector3(glam::DVec3::Y).as_vec3();
    for edge in
        [chamfer(45.0, 0.1), chamfer(45.0, 0.002), chamfer(30.0, 0.05), chamfer(15.0, 0.05), fillet(2), fillet(6)]
    {
        // The flat has a hole, so that its triangles are no larger than the chamfer's need be.
        let profile = [&[[1.0, -1.0]], &edge[..], &[[0.8, 0.0], [0.3, 0.0]]].concat();
        let clusters = clusters_of(&baked(cases::joined([(cases::turned(24, &profile), turn)])));
        let faces = faces(cut(&clusters, |_| true));
        let on_top: Vec<_> = faces.iter().filter(|(normal, _)| normal.dot(up) > 0.9999).collect();
        assert!(
            on_top.len() == 96 && on_top.iter().flat_map(|face| &face.1).all(|vertex| degrees(vertex, up) < 0.3),
            "{edge:?}"
        );
        // The wall is round, and upright.
        for (normal, vertices) in faces.iter().filter(|(normal, _)| normal.dot(up).abs() < 1e-3) {
            for vertex in vertices {
                let is_upright = decode_normal(vertex.normal).dot(up).abs() < 0.02;
                assert!(is_upright && (degrees(vertex, *normal) - 7.5).abs() < 3.0, "{edge:?}");
            }
        }
    }
}

#[test]
fn scans_stay_smooth() {
    let stepped = terrain(64, [0.0; 2], |x, z| (hills(x, z) * 400.0).round() / 400.0);
    for mesh in [Mesh::rock(1, 48), terrain(96, [0.0; 2], cases::rough), stepped] {
        let clusters = clusters_of(&baked(mesh.clone()));
        let mut vertices: Vec<Vertex> =
            cut(&clusters, |_| true).into_iter().flat_map(|cluster| cluster.vertices.clone()).collect();
        vertices.sort_unstable();
        vertices.dedup();
        assert!(vertices.len() * 100 <= mesh.positions.len() * 101, "{} of {}", vertices.len(), mesh.positions.len());
    }
}

#[test]
fn every_level_keeps_the_files_own_normals() {
    let given = Vec3::new(0.6, 0.8, 0.0);
    for mut mesh in [Mesh::rock(1, 24), cases::hair(100, &mut Random(1))] {
        mesh.normals = vec![given.into(); mesh.positions.len()];
        let asset = baked(mesh);
        assert!(asset.info().root_triangles <= 8);
        let clusters = clusters_of(&asset);
        assert!(clusters.iter().flat_map(|(_, cluster)| &cluster.vertices).all(|vertex| degrees(vertex, given) < 2.0));
    }
}

#[test]
fn the_last_levels_of_a_ball_face_outward() {
    let clusters = clusters_of(&ROCK);
    for (normal, vertices) in faces(clusters.iter().filter(|(group, _)| *group < 3).map(|(_, cluster)| cluster)) {
        assert!(vertices.iter().map(|vertex| decode_normal(vertex.normal)).sum::<Vec3>().normalize().dot(normal) > 0.7);
    }
}

#[test]
fn slivers_whose_areas_underflow_get_normals() {
    let widths = std::iter::successors(Some(1e-37f32), |width| Some(width * 1.05)).take(256);
    let corners = widths.zip(0..).flat_map(|(width, row)| {
        let z = row as f32 / 128.0;
        [[0.0, 0.0, z], [1.0, 0.0, z], [2.0, width, z]]
    });
    let slivers = Mesh::new(corners.collect(), (0..256).map(|row| [0, 1, 2].map(|corner| 3 * row + corner)).collect());
    let model = baked(slivers).to_model().unwrap();
    assert_eq!(model.triangle_count(), 256);
    assert!(model.meshes[0].normals.iter().all(|normal| normal[2] > 0.99));
}
