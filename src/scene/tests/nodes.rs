//! The tree, sockets, attachment, and undoing.

use super::*;

#[test]
fn transforms_compose_like_matrices_unless_that_would_shear() {
    let mut random = Random(1);
    for _ in 0..200 {
        let (any, child) = (any_transform(&mut random), any_transform(&mut random));
        let parent = any.with_scale(random.point().signum() * 1.3);
        assert_alike(parent * child, DAffine3::from(parent) * DAffine3::from(child));
        assert_alike((any * child).relative_to(any), child);
        assert_alike(Transform::from(DAffine3::from(child)), child);
    }
}

#[test]
fn keeping_the_world_keeps_it_under_any_parent() {
    let (mut scene, mut random) = (Scene::new(), Random(2));
    for _ in 0..30 {
        let mut node = Node::default().with_transform(any_transform(&mut random));
        node.absolute =
            Absolute { location: random.below(5) == 0, rotation: random.below(5) == 0, scale: random.below(5) == 0 };
        node.sockets.insert("hand".to_owned(), any_transform(&mut random));
        scene.add(node).unwrap();
    }
    let (worlds, mut refused): (Vec<_>, _) =
        (scene.nodes().map(|id| (id, scene.world_transform(id).unwrap())).collect(), 0);
    for round in 0..500 {
        let ([child, parent], before) = ([0; 2].map(|_| any_node(&scene, &mut random).unwrap()), records(&scene));
        if round % 5 == 0 {
            scene.detach(child, AttachRule::KeepWorld).unwrap();
        } else if scene.descendants(child).any(|below| below == parent) {
            assert_fails(scene.attach(child, parent, "hand", AttachRule::KeepWorld), "cycle");
            assert!(records(&scene) == before);
            refused += 1;
        } else {
            scene.attach(child, parent, "hand", AttachRule::KeepWorld).unwrap();
            assert_eq!(scene.parent(child), Some((parent, "hand")));
        }
        worlds.iter().for_each(|&(id, world)| assert_alike(scene.world_transform(id).unwrap(), world));
    }
    assert!(refused > 10);
}

#[test]
fn each_part_follows_its_own_rule() {
    let (mut scene, quarter) = (Scene::new(), DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2));
    let mut parent = Node::default().with_transform(Transform {
        translation: point(10.0, 0.0, 0.0),
        rotation: quarter,
        scale: DVec3::splat(2.0),
    });
    parent.sockets.insert("up".to_owned(), Transform::at(DVec3::Y));
    let (parent, child) = (scene.add(parent).unwrap(), scene.add(Node::default().at(DVec3::X)).unwrap());
    scene
        .attach(
            child,
            parent,
            "up",
            AttachRules {
                location: AttachRule::KeepRelative,
                rotation: AttachRule::KeepWorld,
                scale: AttachRule::SnapToTarget,
            },
        )
        .unwrap();
    assert_alike(
        scene.world_transform(child).unwrap(),
        Transform::at(point(10.0, 2.0, -2.0)).with_scale(DVec3::splat(2.0)),
    );

    scene.change(child, |node| node.absolute.location = true).unwrap();
    assert_near(place_of(&scene, child), DVec3::X);
    scene.attach(child, parent, "up", AttachRule::SnapToTarget).unwrap();
    scene.set_transform(parent, Transform::IDENTITY).unwrap();
    assert_alike(scene.world_transform(child).unwrap(), Transform::at(point(10.0, 2.0, 0.0)));
    scene.set_transform(parent, Transform::IDENTITY.with_rotation(quarter)).unwrap();
    scene.detach(child, AttachRule::KeepRelative).unwrap();
    assert_alike(scene.world_transform(child).unwrap(), Transform::at(point(10.0, 2.0, 0.0)));
}

#[test]
fn a_meshs_empty_nodes_are_sockets() {
    let mut model = crate::Model::from(Mesh::rock(1, 2));
    model.nodes[0].transform = DAffine3::from_translation(DVec3::X);
    model.nodes.push(crate::Node {
        name: "muzzle".to_owned(),
        parent: Some(0),
        transform: DAffine3::from_translation(DVec3::Z),
        ..Default::default()
    });
    let mut scene = Scene::new();
    scene.add_mesh("gun", baked(model)).unwrap();
    let world = scene.add(Node::default().at(point(100.0, 0.0, 0.0))).unwrap();
    let hero =
        scene.add_child(world, "", Node { is_object: true, ..Node::default().at(point(0.0, 20.0, 0.0)) }).unwrap();
    let gun = scene.add_child(hero, "unheard of", Node::of_mesh("gun").at(point(0.0, 0.0, 3.0))).unwrap();
    assert_eq!(
        (scene.sockets(gun), scene.has_socket(gun, "muzzle"), scene.has_socket(gun, "")),
        (vec!["muzzle"], true, false)
    );
    for (socket, space, expected) in [
        ("muzzle", Space::Node, [1.0, 0.0, 1.0]),
        ("muzzle", Space::Object, [1.0, 0.0, 4.0]),
        ("muzzle", Space::World, [101.0, 20.0, 4.0]),
        ("", Space::World, [100.0, 20.0, 3.0]),
        ("nozzle", Space::Node, [0.0; 3]),
    ] {
        assert_near(scene.socket_transform(gun, socket, space).unwrap().translation, expected.into());
    }
    let flash = scene.add_child(gun, "muzzle", Node::default()).unwrap();
    scene.set_z_up("gun", true).unwrap();
    assert_near(place_of(&scene, flash), point(101.0, 21.0, 3.0));
}

#[test]
fn a_change_passes_to_descendants_only_and_to_any_depth() {
    let mut scene = Scene::new();
    let mut chain = vec![scene.add(Node::default()).unwrap()];
    (0..20_000).for_each(|link| chain.push(scene.add_child(chain[link], "", Node::default().at(DVec3::X)).unwrap()));
    scene.add_child(chain[0], "", Node::default()).unwrap();
    scene.unseen = Some(Default::default());
    scene.set_transform(chain[10], Transform::at(DVec3::Y)).unwrap();
    assert_eq!(scene.unseen.as_ref().unwrap().1, chain[10..].iter().copied().collect());
    assert_near(place_of(&Folder::new().reloaded(&scene), chain[20_000]), point(19_999.0, 1.0, 0.0));
}

#[test]
fn what_is_refused_changes_nothing() {
    let mut scene = stocked();
    let (cart, gone) = (scene.add(Node::named("cart")).unwrap(), scene.add(Node::default()).unwrap());
    let house = scene.add(Node { mobility: Mobility::Static, ..Node::default() }).unwrap();
    scene.add_child(house, "", Node { mobility: Mobility::Static, ..Node::default() }).unwrap();
    scene.remove(gone).unwrap();
    let before = (records(&scene), scene.version());
    assert_fails(scene.set_transform(cart, Transform::at(DVec3::NAN)), r#"node "cart": its transform is not finite"#);
    assert_fails(scene.add(Node::of_mesh("cub")), r#"did you mean "cube"?"#);
    assert_fails(scene.attach(house, cart, "", AttachRule::KeepWorld), "it is static");
    assert_fails(scene.change(house, |node| node.mobility = Mobility::Movable), "static child");
    assert_fails(scene.attach(cart, gone, "", AttachRule::KeepWorld), "does not exist");
    assert_fails(
        scene.change(cart, |node| node.ik = Some(TwoBoneIk::new(Target::Node(gone)).into())),
        "does not exist",
    );
    assert_fails(scene.tick(f64::NAN), "time step");
    assert!((records(&scene), scene.version()) == before);
}

#[test]
fn random_edits_undo_and_redo() {
    for seed in 0..8 {
        let ((mut scene, _folder), mut random) = (playground(), Random(seed));
        let state = |scene: &mut Scene| {
            scene.pose().unwrap();
            (
                records(scene),
                scene.version(),
                scene
                    .roots()
                    .filter(|id| !scene.posed.values().any(|chain| chain.contains(id)))
                    .map(|id| scene.world_transform(id))
                    .collect::<Vec<_>>(),
            )
        };
        let (mut states, mut edits) = (vec![state(&mut scene)], Vec::new());
        for _ in 0..60 {
            scene.begin_edit();
            (0..3).for_each(|_| drop(edit_at_random(&mut scene, &mut random)));
            if let Some(edit) = scene.end_edit() {
                edits.push(edit);
                states.push(state(&mut scene));
            }
        }
        assert!(edits.len() > 40);
        for expected in [states.iter().rev().skip(1).collect::<Vec<_>>(), states.iter().skip(1).collect()] {
            edits.reverse();
            for (edit, expected) in edits.iter_mut().zip(expected) {
                scene.revert(edit).unwrap();
                assert!(state(&mut scene) == *expected, "seed {seed}");
            }
        }
        assert_fails(scene.revert(&mut edits[0]), "has changed");
    }
}
