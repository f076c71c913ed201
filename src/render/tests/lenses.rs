//! Off-centre lenses, oblong pixels, and cameras that come as matrices.

use glam::{DAffine3, DMat4, DVec2, DVec3, UVec2};

use super::stage::*;
use crate::testing::*;
use crate::*;

fn pinhole_and_parallel() -> [Camera; 2] {
    let pinhole = looking([1.0, 3.0, 9.0], [0.0; 3]);
    [pinhole, Camera { projection: Projection::Orthographic { height: 9.0 }, ..pinhole }]
}

#[test]
fn tiles_make_up_the_whole_picture() {
    let (size, tile) = (UVec2::new(96, 64), UVec2::new(48, 32));
    let [mut whole, mut part] = [size, tile].map(|size| {
        let mut stage = Stage::new(size.x, size.y).with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
        stage.add(&ROCK, &heap(30), Sides::Front);
        stage.add(
            &CHECKERED,
            &[DAffine3::from_translation(DVec3::Y * -4.0) * DAffine3::from_scale(DVec3::splat(14.0))],
            Sides::Both,
        );
        stage.view.settings.shadows = Shadows { enabled: true, resolution: Some(1024), ..Default::default() };
        stage
    });
    for camera in pinhole_and_parallel() {
        whole.settle(&camera);
        let (distances, colors) = (whole.floats(Output::Depth), whole.colors());
        let (mut other_depths, mut other_colors) = (0, 0);
        for corner in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|place| place * tile) {
            part.settle(&camera.tile(size.as_dvec2(), corner.as_dvec2(), tile.as_dvec2()));
            for (index, (distance, color)) in (0..).zip(part.floats(Output::Depth).into_iter().zip(part.colors())) {
                let pixel = ((corner.y + index / tile.x) * size.x + corner.x + index % tile.x) as usize;
                other_depths +=
                    u32::from(distance != distances[pixel] && (distance / distances[pixel] - 1.0).abs() > 1e-3);
                other_colors += u32::from(color.iter().zip(colors[pixel]).any(|(own, other)| own.abs_diff(other) > 12));
            }
        }
        // Vertices snap anew in each tile, and its shadows have texels of their own.
        assert!(
            covered(&whole.depth()) > 1500 && other_depths < 12 && other_colors < 120,
            "{other_depths} {other_colors}"
        );
    }
}

#[test]
fn a_hosts_matrices_put_each_point_on_the_same_pixel() {
    let view_from_world = glam::dcamera::rh::view::look_at_mat4(DVec3::new(1.0, 3.0, 9.0), DVec3::ZERO, DVec3::Y);
    let sheared = DMat4::from_translation(DVec3::new(0.4, -0.2, 0.0));
    let projections = [
        sheared * glam::dcamera::rh::proj::directx::perspective(1.0, 1.2, 0.5, 100.0),
        sheared * glam::dcamera::rh::proj::directx::perspective_infinite_reverse(0.8, 2.0, 0.5),
        glam::dcamera::rh::proj::directx::orthographic(-3.0, 6.0, -5.0, 2.0, 1.0, 50.0),
    ];
    let (mut stage, size) = (Stage::new(90, 60), DVec2::new(90.0, 60.0));
    let (place, normal) =
        (DAffine3::from_rotation_x(0.7) * DAffine3::from_scale(DVec3::splat(4.0)), DVec3::Y.rotate_x(0.7));
    stage.add(&CHECKERED, &[place], Sides::Both);
    stage.view.settings.outputs.g_buffer = true;
    for clip_from_view in projections {
        let camera = Camera::from_matrices(view_from_world, clip_from_view, 1.5).unwrap();
        stage.settle(&camera);
        let (distances, normals) = (stage.floats(Output::Depth), stage.floats(Output::Normal));
        let (world_from_clip, mut wrong) = ((clip_from_view * view_from_world).inverse(), 0);
        for (index, &distance) in distances.iter().enumerate() {
            let pixel = DVec2::new((index % 90) as f64, (index / 90) as f64) + 0.5;
            let on_clip = (2.0 * pixel / size - 1.0) * DVec2::new(1.0, -1.0);
            let [first, second] = [0.2, 0.8].map(|depth| world_from_clip.project_point3(on_clip.extend(depth)));
            let point = first.lerp(second, first.dot(normal) / (first - second).dot(normal));
            let is_hit = place.inverse().transform_point3(point).abs().max_element() < 0.5;
            wrong += u32::from(is_hit != distance.is_finite());
            if is_hit && distance.is_finite() {
                assert!(camera.unproject(pixel, size, distance.into()).distance(point) < 0.02);
                assert!(glam::Vec3::from_slice(&normals[3 * index..]).as_dvec3().dot(normal) > 0.999);
            }
        }
        assert!(covered(&stage.depth()) > 300 && wrong <= 3, "{wrong} pixels are wrong");
    }
    for clip_from_view in projections {
        let mirrored = DMat4::from_scale(DVec3::new(-1.0, 1.0, 1.0)) * clip_from_view;
        assert_fails(Camera::from_matrices(view_from_world, mirrored, 1.5), "mirror");
        let mut oblique = clip_from_view;
        oblique.x_axis.z = 0.01;
        assert_fails(Camera::from_matrices(view_from_world, oblique, 1.5), "oblique");
    }
}
