//! A renderer that follows a scene.

use glam::{DVec3, UVec2};

use super::stage::*;
use crate::scene::tests::{edit_at_random, hills, playground};
use crate::scene::{Link, Scene, Sculpt, Transform};
use crate::testing::{Random, baked, cases, terrain};
use crate::*;

#[test]
fn a_link_that_follows_random_edits_draws_what_a_new_one_does() {
    let ((mut scene, _folder), mut random, camera) =
        (playground(), Random(1), looking([3.0, 9.0, 16.0], [0.0, -2.0, 0.0]));
    let (mut stage, mut link) = (Stage::new(120, 90), Link::new());
    stage.view.settings.outputs.instances = true;
    for _ in 0..3 {
        for _ in 0..40 {
            scene.begin_edit();
            _ = edit_at_random(&mut scene, &mut random);
            link.update(&mut scene, &mut stage.renderer).unwrap();
            if let Some(mut edit) = scene.end_edit().filter(|_| random.below(5) == 0) {
                scene.revert(&mut edit).unwrap();
            }
        }
        scene.wait_for_terrain().unwrap();
        link.update(&mut scene, &mut stage.renderer).unwrap();
        let mut fresh = Stage::new(120, 90);
        Link::new().update(&mut scene, &mut fresh.renderer).unwrap();
        assert_eq!(stage.settle(&camera).instances, fresh.settle(&camera).instances);
        assert_same(&stage.depth(), &fresh.depth(), "after edits");
    }
    // Picking and tracing agree.
    let (ids, view_from_world) = (stage.output::<u32>(Output::Instances), camera.view_from_world());
    let agree = (0..).zip(&ids).filter(|&(pixel, &id)| {
        let across = (UVec2::new(pixel % 120, pixel / 120).as_dvec2() + 0.5 - glam::DVec2::new(60.0, 45.0))
            / camera.focal_length(90);
        scene
            .trace(&Ray::new(camera.eye, view_from_world.transpose() * across.extend(1.0)))
            .unwrap()
            .map(|hit| hit.node)
            == link.node_of(id)
    });
    assert!(agree.count() > 120 * 90 * 97 / 100 && covered(&stage.depth()) > 1000);
    link.update(&mut Scene::new(), &mut stage.renderer).unwrap();
    assert_eq!((stage.draw(&camera).instances, stage.renderer.world.assets.len()), (0, 0));
}

#[test]
fn a_link_follows_parts_as_they_are_hidden_tinted_and_moved() {
    let (mut scene, mut random, camera) = (Scene::new(), Random(2), from_above());
    scene.add_mesh("tiles", baked(cases::grouped(terrain(8, [0.0; 2], |_, _| 0.0), 4))).unwrap();
    let nodes = [-1.0, 0.0].map(|x| scene.add(scene::Node::of_mesh("tiles").at(DVec3::new(x, x, -0.5))).unwrap());
    let new_stage = || {
        let mut stage = Stage::new(48, 48).with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
        stage.view.settings.outputs.instances = true;
        stage.view.settings.debug_view = DebugView::Albedo;
        stage
    };
    let (mut stage, mut link, mut named) = (new_stage(), Link::new(), 0);
    for _ in 0..6 {
        for _ in 0..10 {
            let (node, part, point) = (nodes[random.below(2)], 1 + random.below(20), random.point());
            scene.begin_edit();
            match random.below(16) {
                0 => scene.change(node, |node| node.parts = None),
                1..=3 => scene.change(node, |node| node.is_hidden = point.x > 0.5),
                4..=6 => scene.change_part(node, part, |own| own.is_hidden = Some(point.x > 0.0)),
                7..=10 => scene.change_part(node, part, |own| own.tint = Some(point.abs().as_vec3())),
                _ => scene.change_part(node, part, |own| own.transform = Some(Transform::at(0.3 * point))),
            }
            .unwrap();
            link.update(&mut scene, &mut stage.renderer).unwrap();
            if let Some(mut edit) = scene.end_edit().filter(|_| random.below(5) == 0) {
                scene.revert(&mut edit).unwrap();
            }
        }
        link.update(&mut scene, &mut stage.renderer).unwrap();
        let mut fresh = new_stage();
        Link::new().update(&mut scene, &mut fresh.renderer).unwrap();
        assert_eq!(stage.settle(&camera).instances, fresh.settle(&camera).instances);
        assert!(stage.depth() == fresh.depth() && stage.colors() == fresh.colors());

        let mut differing = 0;
        for (pixel, id) in (0..).zip(stage.output::<u32>(Output::Instances)) {
            let ray = camera.ray(UVec2::new(pixel % 48, pixel / 48).as_dvec2() + 0.5, glam::DVec2::splat(48.0));
            let hit = scene.trace(&ray).unwrap();
            differing += u32::from(hit.map(|hit| hit.node) != link.node_of(id));
            if let Some(hit) = hit.filter(|hit| scene.node(hit.node).unwrap().parts.is_some()) {
                differing += u32::from(scene.part_of(&hit).unwrap() != link.part_of(id));
                named += 1;
            }
        }
        // The rasteriser snaps an edge that all but runs through a row of centres.
        assert!(differing <= 24, "{differing}");
    }
    assert!(named > 2000, "{named}");
}

#[test]
fn a_link_hands_everything_to_a_new_renderer() {
    let ((mut scene, _folder), mut link, camera) = (playground(), Link::new(), looking([3.0, 9.0, 16.0], [0.0; 3]));
    scene.wait_for_terrain().unwrap();
    let [first, second] = [(); 2].map(|()| {
        let mut stage = Stage::new(48, 32);
        assert!(link.update(&mut scene, &mut stage.renderer).unwrap());
        stage.settle(&camera);
        stage.depth()
    });
    assert_same(&second, &first, "with a new renderer");
}

#[test]
fn no_pixel_shows_between_a_terrains_tiles() {
    let (mut scene, mut stage, mut link, mut random) = (Scene::new(), Stage::new(199, 163), Link::new(), Random(2));
    let center = DVec3::new(5e6, 100.0, -3e6) + 0.123;
    let ground = scene
        .add(hills(100, 0.37).with_transform(Transform::at(center).with_rotation(glam::DQuat::from_rotation_y(0.4))))
        .unwrap();
    scene.wait_for_terrain().unwrap();
    for round in 0..24 {
        // While tiles are still baking, too.
        scene.sculpt(ground, center + 5.0 * random.point(), 2.0, Sculpt::Raise(0.3)).unwrap();
        link.update(&mut scene, &mut stage.renderer).unwrap();
        stage.view.settings.error_px = [0.0, 1.0, 6.0, 40.0][round % 4];
        let target = center + random.point();
        stage.draw(&Camera::looking_at(target + DVec3::Y * 13.0 + random.point(), target));
        assert_eq!(covered(&stage.depth()), 199 * 163, "round {round}");
    }
}
