//! What a game once tripped over.

use super::*;
use crate::ErrorKind;

#[test]
fn queries_go_by_the_box_of_the_real_surface() {
    let mut scene = stocked();
    let cube = scene.add(Node::of_mesh("cube")).unwrap();
    assert_eq!(scene.nearest_node(point(0.0, 0.0, 2.0)), Some((cube, 1.5)));
    assert_eq!([0.49, 0.51].map(|radius| scene.nodes_in_sphere(DVec3::X, radius).len()), [0, 1]);
    for node in [Node::of_mesh("pebble"), hills(20, 0.5)] {
        let id = scene.add(node.at(DVec3::X * 50.0)).unwrap();
        let (above, bounds) = (point(50.0, 9.0, 0.0), scene.bounds_of(id));
        assert!((scene.nearest_node(above).unwrap().1 - bounds.distance(above)).abs() < 1e-3);
        scene.remove(id).unwrap();
    }
}

#[test]
fn an_arm_is_not_stopped_by_the_floor_that_its_target_stands_on() {
    let floors = [1.0, -1.0].map(|mirror| Transform::at(DVec3::Y * -0.5).with_scale(point(20.0 * mirror, 1.0, 20.0)));
    // Its far edge is within the probe's reach.
    let step = Transform::at(point(0.0, -0.5, -0.6));
    for (floor, height, probe_radius) in [
        (floors[0], 0.0, 0.12),
        (floors[0], 0.05, 0.12),
        (floors[0], 0.0, 0.0),
        (floors[1], 0.0, 0.12),
        (step, 0.0, 0.12),
    ] {
        let mut scene = stocked();
        scene.add(Node::of_mesh("cube").with_transform(floor)).unwrap();
        let target = point(0.1, height, -0.15);
        let arm = scene.add(Node::default().at(target)).unwrap();
        let mut length = |pitch: f64| {
            let settings =
                SpringArm { rotation: Some(DQuat::from_rotation_x(pitch)), probe_radius, ..Default::default() };
            scene.change(arm, |node| node.spring_arm = Some(settings.into())).unwrap();
            scene.pose().unwrap();
            (scene.socket_transform(arm, "", Space::World).unwrap().translation.distance(target) * 1e6).round() / 1e6
        };
        assert_eq!([-0.5, -0.05, 0.5].map(&mut length), [3.0, 3.0, 0.0], "{height} {probe_radius}");
    }
}

#[test]
fn a_task_cannot_move_a_static_node() {
    type Move = fn(&mut Scene, NodeId) -> Result<()>;
    let moves: [Move; 5] = [
        |scene, node| {
            scene.change(node, |node| node.repeat = Some(Repeat::new(glam::UVec3::splat(2), DVec3::ONE).into()))
        },
        |scene, node| scene.set_transform(node, Transform::at(DVec3::X)),
        |scene, node| scene.set_world_transform(node, Transform::at(DVec3::X)),
        |scene, node| scene.change(node, |node| node.transform.scale.x = 2.0),
        |scene, node| scene.attach(node, scene.find("post").unwrap(), "", AttachRule::KeepRelative),
    ];
    for push in moves {
        let mut scene = Scene::new();
        scene.add_task_kind(TaskKind::task("push", move || {
            move |context: &mut TaskContext| {
                assert_fails(push(context.scene, context.entity), "static");
                Status::Failed
            }
        }));
        let tree = serde_json::json!({ "tasks": [{ "type": "push" }], "transitions": [{ "on": "failure", "to": "@failure" }] });
        scene.add_state_tree("pushing", tree).unwrap();
        let still = |name: &str| Node { mobility: Mobility::Static, ..Node::named(name) };
        scene.add(still("post").at(DVec3::Y)).unwrap();
        let wall = scene.add(Node { behavior: Some(Behavior::new("pushing").into()), ..still("wall") }).unwrap();
        scene.tick(0.1).unwrap();
        assert_eq!(
            (scene.behavior_status(wall), scene.world_transform(wall)),
            (Some(Status::Failed), Some(Transform::IDENTITY))
        );
        push(&mut scene, wall).unwrap();
    }
}

#[test]
fn a_chain_that_loses_its_ik_is_at_rest_at_once() {
    type Break = fn(&mut Scene, NodeId) -> Result<()>;
    let breaks: [Break; 4] = [
        |scene, _| {
            let shoulder = scene.roots().next().unwrap();
            scene.change(shoulder, |node| node.mobility = Mobility::Static)
        },
        |scene, hand| scene.change(hand, |node| node.ik = None),
        |scene, hand| scene.remove(hand),
        |scene, hand| scene.detach(hand, AttachRule::KeepRelative),
    ];
    for break_chain in breaks {
        let mut scene = Scene::new();
        let shoulder = scene.add(Node::default()).unwrap();
        let elbow = scene.add_child(shoulder, "", Node::default().at(DVec3::Y)).unwrap();
        let ik = Some(TwoBoneIk::new(Target::Point(DVec3::X * 3.0)).into());
        let hand = scene.add_child(elbow, "", Node { ik, ..Node::default().at(DVec3::Y) }).unwrap();
        scene.pose().unwrap();
        assert_near(place_of(&scene, elbow), DVec3::X);
        break_chain(&mut scene, hand).unwrap();
        assert_near(place_of(&scene, elbow), DVec3::Y);
    }
}

#[test]
fn dabs_below_a_step_of_the_heightmap_add_up() {
    let mut scene = Scene::new();
    let terrain = Terrain::new(Heightmap::from_fn(UVec2::splat(9), |_| 0).unwrap(), 1.0, 1000.0);
    let ground = scene.add(Node { terrain: Some(terrain.into()), ..Node::default() }).unwrap();
    for (dab, expected) in [(Sculpt::Raise(0.4 / 60.0), 4.0), (Sculpt::Lower(0.1 / 60.0), 3.0)] {
        (0..600).for_each(|_| scene.sculpt(ground, DVec3::ZERO, 3.0, dab).unwrap());
        assert!((scene.bounds_of(ground).max.y - expected).abs() < 0.5 * 1000.0 / 65535.0);
    }
}

#[test]
fn a_node_that_is_scaled_to_nothing_blocks_nothing() {
    let sphere = Ray::between(point(0.0, 0.0, -3.0), point(0.0, 0.0, 3.0)).with_radius(0.3);
    for (scale, blocks) in [(DVec3::ZERO, false), (DVec3::X, false), (point(1.0, 1.0, 0.0), true)] {
        let (mut scene, turned) =
            (stocked(), Transform::at(DVec3::splat(0.1)).with_rotation(DQuat::from_scaled_axis(DVec3::splat(0.3))));
        scene.add(Node::of_mesh("cube").with_transform(turned.with_scale(scale))).unwrap();
        assert_eq!(scene.trace(&sphere).unwrap().is_some(), blocks, "{scale}");
    }
}

#[test]
fn a_mesh_that_nothing_shows_outlasts_a_save() {
    let (mut scene, folder) = (stocked(), Folder::new());
    CUBE.save(folder.path("on disk.scree")).unwrap();
    scene.add_mesh_file("filed", folder.path("on disk.scree")).unwrap();
    scene.add_mesh_file("lost", folder.path("no longer there.ply")).unwrap();
    let mut scene = folder.reloaded(&scene);
    for mesh in ["cube", "pebble", "filed"] {
        let node = scene.add(Node::of_mesh(mesh)).unwrap();
        assert_eq!(
            scene.trace(&Ray::new(DVec3::Y * 9.0, -DVec3::Y)).unwrap().map(|hit| hit.node),
            Some(node),
            "{mesh}"
        );
        scene.remove(node).unwrap();
    }
}

#[test]
fn a_node_passes_through_an_integer_and_goes_stale() {
    let mut scene = Scene::new();
    let node = NodeId::from_bits(scene.add(Node::default()).unwrap().to_bits());
    scene.remove(node).unwrap();
    assert_eq!(scene.remove(node).unwrap_err().kind(), ErrorKind::StaleHandle);
}

#[test]
fn a_shifted_lens_is_saved_and_has_its_own_frustum() {
    let (mut scene, mut camera) = (stocked(), crate::Camera::looking_at(DVec3::Z * 9.0, DVec3::ZERO));
    camera.lens_shift.x = 1.0;
    camera.pixel_aspect = 1.1;
    scene.change_settings(|settings| settings.camera = Some(camera.into())).unwrap();
    assert_eq!(Folder::new().reloaded(&scene).settings(), scene.settings());
    let [_, aside] = [0.0, 10.0].map(|x| scene.add(Node::of_mesh("cube").at(DVec3::X * x)).unwrap());
    assert_eq!(scene.nodes_in_frustum(Frustum::of(&camera, 1.0)), [aside]);
}
