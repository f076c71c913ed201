//! Spring arms and IK.

use super::*;

/// A carrier, the arm on it, and the arm's child.
fn rig(scene: &mut Scene, arm: SpringArm) -> [NodeId; 3] {
    let carrier = scene.add(Node::of_mesh("cube")).unwrap();
    let boom = scene.add_child(carrier, "", Node { spring_arm: Some(arm.into()), ..Node::default() }).unwrap();
    [carrier, boom, scene.add_child(boom, "any name", Node::default()).unwrap()]
}

#[test]
fn an_arms_path_is_the_same_at_any_tick_rate() {
    for max_lag_distance in [None, Some(0.6)] {
        let arm = SpringArm { location_lag: 0.3, rotation_lag: 0.2, max_lag_distance, ..Default::default() };
        let carried = |time: f64| {
            Transform::at(point(4.0 * time.sin(), 0.5 * (3.0 * time).sin(), 3.0 * time))
                .with_rotation(DQuat::from_rotation_y(2.0 * (1.5 * time).sin()))
        };
        let [slow, fast] = [30, 240].map(|rate| {
            let mut scene = stocked();
            let [carrier, _, eye] = rig(&mut scene, arm);
            scene.pose().unwrap();
            let places = (1..=4 * rate).map(|tick| {
                scene.set_transform(carrier, carried(f64::from(tick) / f64::from(rate))).unwrap();
                scene.tick(1.0 / f64::from(rate)).unwrap();
                place_of(&scene, eye)
            });
            places
                .collect::<Vec<_>>()
                .into_iter()
                .skip(rate as usize / 30 - 1)
                .step_by(rate as usize / 30)
                .collect::<Vec<_>>()
        });
        let largest = |distances: &mut dyn Iterator<Item = f64>| distances.fold(0.0, f64::max);
        let apart = largest(&mut slow.iter().zip(&fast).map(|(a, b)| a.distance(*b)));
        let lag = largest(
            &mut fast
                .iter()
                .zip(1..)
                .map(|(place, tick)| place.distance(carried(f64::from(tick) / 30.0).transform_point(3.0 * DVec3::Z))),
        );
        // Within 1% of the lag itself, which is less than the arm's length and the path's.
        assert!(slow.len() == 120 && lag > 1.0 && apart < 0.01 * lag, "{apart} of {lag}");
    }
}

#[test]
fn the_lag_follows_the_target_so_that_orbiting_is_not_delayed() {
    let mut scene = stocked();
    let [carrier, boom, eye] = rig(
        &mut scene,
        SpringArm { location_lag: 1.0, max_lag_distance: Some(2.0), collides: false, ..Default::default() },
    );
    scene.tick(0.1).unwrap();
    scene
        .change(boom, |node| {
            node.spring_arm.as_mut().unwrap().rotation = Some(DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2))
        })
        .unwrap();
    scene.tick(0.001).unwrap();
    assert_near(place_of(&scene, eye), point(3.0, 0.0, 0.0));
    scene.set_transform(carrier, Transform::at(DVec3::Y * 50.0)).unwrap();
    scene.tick(0.0).unwrap();
    assert_near(place_of(&scene, eye), point(3.0, 48.0, 0.0));
    scene.tick(1.0).unwrap();
    assert_near(place_of(&scene, eye), point(3.0, 50.0 - 2.0 / std::f64::consts::E, 0.0));
    assert_eq!(scene.sockets(boom), [SpringArm::SOCKET]);
}

#[test]
fn an_arm_takes_its_offsets_and_just_the_angles_that_it_inherits() {
    let mut scene = stocked();
    let arm = SpringArm {
        target_offset: DVec3::Y,
        socket_offset: DVec3::X,
        inherit_pitch: false,
        inherit_roll: false,
        ..Default::default()
    };
    let [carrier, _, eye] = rig(&mut scene, arm);
    let turned = DQuat::from_euler(glam::EulerRot::YXZ, std::f64::consts::FRAC_PI_2, 0.7, -0.4);
    scene.set_transform(carrier, Transform::IDENTITY.with_rotation(turned).with_scale(DVec3::splat(9.0))).unwrap();
    scene.tick(0.1).unwrap();
    assert_alike(
        scene.world_transform(eye).unwrap(),
        Transform::at(point(3.0, 1.0, -1.0)).with_rotation(DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2)),
    );
}

#[test]
fn an_arm_shortens_at_obstacles_but_not_at_its_own_object() {
    let mut scene = stocked();
    let [_, _, eye] = rig(&mut scene, SpringArm { probe_radius: 0.25, ..Default::default() });
    let wall = scene.add(Node::of_mesh("cube").at(point(0.4, 0.0, 2.5))).unwrap();
    for (volume, expected) in [
        (None, 1.75),
        (Some(Volume::default()), 1.75),
        (Some(Volume { blocks_arms: false, ..Default::default() }), 3.0),
    ] {
        scene.change(wall, |node| node.volume = volume).unwrap();
        scene.tick(0.1).unwrap();
        assert_near(place_of(&scene, eye), DVec3::Z * expected);
    }
}

fn limb(scene: &mut Scene, transforms: [Transform; 3], ik: TwoBoneIk) -> [NodeId; 3] {
    let root = scene.add(Node::default().with_transform(transforms[0])).unwrap();
    let joint = scene.add_child(root, "", Node::default().with_transform(transforms[1])).unwrap();
    [
        root,
        joint,
        scene
            .add_child(joint, "", Node { ik: Some(ik.into()), ..Node::default().with_transform(transforms[2]) })
            .unwrap(),
    ]
}

#[test]
fn ik_keeps_bone_lengths_and_reaches_what_is_reachable() {
    let (mut random, mut reached) = (Random(5), 0);
    for round in 0..1000 {
        let (mut scene, effector, pole) = (Scene::new(), 8.0 * random.point(), 8.0 * random.point());
        let (weight, max_stretch) =
            ([1.0, 1.0, random.between(0.0, 1.0)][round % 3], [1.0, 1.5][usize::from(round % 4 == 0)]);
        let ik = TwoBoneIk {
            joint_target: Some(Target::Point(pole)),
            weight,
            max_stretch,
            ..TwoBoneIk::new(Target::Point(effector))
        };
        let chain = limb(&mut scene, [0; 3].map(|_| any_transform(&mut random)), ik);
        let [root, joint, end] = chain.map(|node| place_of(&scene, node));
        let (upper, lower, wanted) = (root.distance(joint), joint.distance(end), root.distance(effector));
        // Again and again, since a pose must not build on the one before.
        (0..3).for_each(|_| scene.tick(0.1).unwrap());
        let [new_root, joint, new_end] = chain.map(|node| place_of(&scene, node));
        let stretch = 1.0 + ((wanted / (upper + lower)).clamp(1.0, max_stretch) - 1.0) * weight;
        assert_near(
            point(new_root.distance(root), root.distance(joint), joint.distance(new_end)),
            point(0.0, upper, lower) * stretch,
        );
        if weight == 1.0 {
            let (along, reach) =
                ((effector - root) / wanted, wanted.clamp((upper - lower).abs(), (upper + lower) * max_stretch));
            assert_near(new_end, root + along * reach);
            let [bend, toward] = [joint, pole].map(|place| (place - root).reject_from(along));
            assert_near(bend, toward.normalize() * bend.length());
            reached += u32::from(reach == wanted);
        }
        scene.change(chain[2], |node| node.ik = None).unwrap();
        scene.pose().unwrap();
        assert_near(place_of(&scene, chain[2]), end);
    }
    assert!(reached > 200);
}

#[test]
fn degenerate_chains_get_a_sensible_pose() {
    let (offsets, places) = (
        [DVec3::ZERO, DVec3::Y, DVec3::NEG_Y, DVec3::Y * 1e-200],
        [DVec3::ZERO, DVec3::Y, DVec3::NEG_Y * 2.0, DVec3::X, DVec3::Y * 1e30],
    );
    for (upper, lower) in offsets.into_iter().flat_map(|upper| offsets.map(|lower| (upper, lower))) {
        for (effector, pole) in places
            .into_iter()
            .flat_map(|effector| places.map(Some).into_iter().chain([None]).map(move |pole| (effector, pole)))
        {
            let mut scene = Scene::new();
            let chain = limb(
                &mut scene,
                [DVec3::ZERO, upper, lower].map(Transform::at),
                TwoBoneIk { joint_target: pole.map(Target::Point), ..TwoBoneIk::new(Target::Point(effector)) },
            );
            scene.pose().unwrap();
            let [_, joint, end] = chain.map(|node| place_of(&scene, node));
            assert!(chain.iter().all(|&node| DAffine3::from(scene.world_transform(node).unwrap()).is_finite()));
            let reach =
                effector.length().clamp((upper.length() - lower.length()).abs(), upper.length() + lower.length());
            assert_near(
                point(joint.length(), joint.distance(end), end.length()),
                point(upper.length(), lower.length(), reach),
            );
            assert!(effector == DVec3::ZERO || end.distance(effector.normalize() * reach) < 1e-6);
        }
    }
}
