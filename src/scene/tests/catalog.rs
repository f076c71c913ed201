//! Removing and replacing what nodes name, and copying nodes and scenes.

use serde_json::json;

use super::*;

fn cluttered(seed: u64) -> (Scene, Folder) {
    let ((mut scene, folder), mut random) = (playground(), Random(seed));
    (0..120).for_each(|_| _ = edit_at_random(&mut scene, &mut random));
    scene.pose().unwrap();
    (scene, folder)
}

#[test]
fn what_is_named_cannot_be_removed_and_the_rest_can() {
    let (mut scene, _folder) = playground();
    let hunter =
        Node { behavior: Some(Behavior::new("chase").with("prey", Value::Node(None)).into()), ..Node::of_mesh("cube") };
    let (hunter, stack) = (scene.add(hunter).unwrap(), scene.roots().next().unwrap());
    assert_fails(scene.remove_mesh("cube"), "still shown");
    assert_fails(scene.remove_mesh("pebble"), "still shown");
    assert_fails(scene.remove_mesh("stack/cube"), "belongs to a prefab");
    assert_fails(scene.remove_mesh("cub"), "did you mean");
    assert_fails(scene.remove_state_tree("chase"), "still runs");
    assert_fails(scene.remove_prefab("stack"), "still has instances");

    scene.begin_edit();
    scene.remove(stack).unwrap();
    scene.change(hunter, |node| node.mesh = Some("stack/cube".to_owned())).unwrap();
    assert_fails(scene.remove_prefab("stack"), "stack/cube");
    scene.remove(hunter).unwrap();
    scene.remove_mesh("cube").unwrap();
    scene.remove_state_tree("chase").unwrap();
    scene.remove_prefab("stack").unwrap();
    let counts = |scene: &Scene| (scene.meshes().count(), scene.state_trees().count(), scene.prefabs().count());
    assert_eq!(counts(&scene), (1, 0, 0));
    let mut edit = scene.end_edit().unwrap();
    scene.revert(&mut edit).unwrap();
    assert!(
        counts(&scene) == (3, 1, 1)
            && scene.trace(&Ray::new(DVec3::Y * 9.0, -DVec3::Y)).unwrap().unwrap().point.y == 1.5
    );
}

#[test]
fn a_replaced_state_tree_starts_anew() {
    let (mut scene, going) =
        (Scene::new(), |to: [i32; 3]| json!({ "tasks": [{ "type": "move", "inputs": { "to": to } }] }));
    scene.add_state_tree("go", going([9, 0, 0])).unwrap();
    let walker = scene.add(Node { behavior: Some(Behavior::new("go").into()), ..Node::default() }).unwrap();
    scene.tick(1.0).unwrap();
    assert_fails(scene.replace_state_tree("go", json!({ "requires": { "prey": "node" } })), "requires the node");
    scene.replace_state_tree("go", going([1, 9, 0])).unwrap();
    scene.tick(1.0).unwrap();
    assert_near(place_of(&scene, walker), point(1.0, 1.0, 0.0));
}

#[test]
fn a_replaced_prefab_keeps_its_instances_overrides_and_children() {
    let (mut scene, folder) = playground();
    let stack = scene.roots().next().unwrap();
    let [low, high] = ["low", "high"].map(|name| scene.component(stack, name).unwrap());
    scene.set_transform(low, Transform::at(DVec3::X)).unwrap();
    let flag = scene.add_child(high, "", Node::named("flag")).unwrap();
    let prefab = |components| {
        Prefab::open(
            folder.write("new.prefab", json!({ "meshes": { "cube": "cube.scree" }, "components": components })),
        )
        .unwrap()
    };

    let before = records(&scene);
    assert_fails(scene.replace_prefab("stack", prefab(json!({ "low": { "ik": { "effector": "nobody" } } }))), "nobody");
    assert!(records(&scene) == before && scene.prefabs().all(|(_, prefab)| prefab.file().ends_with("stack.prefab")));

    let components = json!({ "low": { "mesh": "cube", "scale": [2, 2, 2] }, "side": { "parent": "low", "mesh": "cube", "translation": [0, 0, 1] } });
    scene.replace_prefab("stack", prefab(components)).unwrap();
    assert_eq!(
        (scene.component(stack, "low"), scene.node(high), scene.parent(flag)),
        (Some(low), None, Some((stack, "")))
    );
    assert_near(place_of(&scene, scene.component(stack, "side").unwrap()), point(1.0, 0.0, 2.0));
    assert_near(place_of(&scene, flag), point(1.0, 1.0, 0.0));
    assert!(scene.missing_meshes().is_empty() && records(&folder.reloaded(&scene)) == records(&scene));
}

#[test]
fn a_replaced_prefab_may_drop_a_parent_and_one_that_fails_changes_nothing() {
    let (mut scene, folder) = playground();
    let stack = scene.roots().next().unwrap();
    let high = scene.component(stack, "high").unwrap();
    let prefab = |contents| Prefab::open(folder.write("new.prefab", contents)).unwrap();
    scene.load_meshes(|_| Ok::<_, crate::Error>(CUBE.clone())).unwrap();
    let borrower = scene.add(Node::of_mesh("stack/cube").at(DVec3::X * 70.0)).unwrap();
    let found = |scene: &Scene| scene.trace(&Ray::new(point(70.0, 9.0, 0.0), -DVec3::Y)).unwrap().map(|hit| hit.node);
    assert_eq!(found(&scene), Some(borrower));
    assert_fails(scene.replace_prefab("stack", prefab(json!({ "components": { "high": {} } }))), "stack/cube");
    assert_eq!(found(&scene), Some(borrower));

    scene.remove(borrower).unwrap();
    scene.replace_prefab("stack", prefab(json!({ "components": { "high": {} } }))).unwrap();
    assert_eq!((scene.component(stack, "low"), scene.parent(high)), (None, Some((stack, ""))));
}

#[test]
fn a_duplicate_is_whole_and_names_its_own_nodes() {
    let (mut scene, _folder) = playground();
    let stack = scene.roots().next().unwrap();
    let high = scene.component(stack, "high").unwrap();
    let hunter = Node { behavior: Some(Behavior::new("chase").with("prey", high).into()), ..Node::named("hunter") };
    scene.add_child(high, "top", hunter).unwrap();
    let copy = scene.duplicate(stack).unwrap();
    let own_high = scene.component(copy, "high").unwrap();
    let own_hunter = scene.children(own_high).next().unwrap();
    assert!(
        own_high != high && scene.descendants(copy).count() == 4 && scene.parent(own_hunter) == Some((own_high, "top"))
    );
    assert_eq!(scene.node(own_hunter).unwrap().behavior.as_ref().unwrap().data["prey"], own_high.into());
    let loose = scene.duplicate(high).unwrap();
    assert!(!scene.is_component(loose) && scene.parent(loose) == scene.parent(high));

    let ground = scene.find("hills").unwrap();
    scene.scatter("pebbles", cube_around(9.0), 1).unwrap();
    let other = scene.duplicate(ground).unwrap();
    assert!(
        scene.plants("pebbles", other).count() > 9
            && scene.plants("pebbles", other).eq(scene.plants("pebbles", ground))
    );
}

#[test]
fn an_added_scene_is_hit_as_it_was_and_its_names_give_way() {
    let ((mut scene, folder), (mut other, _other_folder)) = (cluttered(1), cluttered(2));
    other.add_mesh("cube", PEBBLE.clone()).unwrap();
    other.pose().unwrap();
    let (before, far) = (records(&scene), DVec3::X * 1000.0);
    scene.begin_edit();
    scene.roots().collect::<Vec<_>>().into_iter().for_each(|root| scene.remove(root).unwrap());
    let copies = scene.add_scene(&other, None).unwrap();
    scene.pose().unwrap();
    assert_eq!(scene.meshes().collect::<Vec<_>>(), ["cube", "cube 2", "pebble", "stack 2/cube", "stack/cube"]);
    assert_eq!(
        (scene.state_trees().count(), scene.foliage_types().count(), copies.len()),
        (1, 1, other.nodes().count())
    );
    let mut random = Random(3);
    let rays: Vec<Ray> = (0..300).map(|_| Ray::between(20.0 * random.point(), 4.0 * random.point())).collect();
    let distances = |scene: &Scene| {
        rays.iter().map(|ray| scene.trace(ray).unwrap().map(|hit| hit.distance as f32)).collect::<Vec<_>>()
    };
    assert!(distances(&scene) == distances(&other) && distances(&other).iter().flatten().count() > 50);
    assert!(records(&folder.reloaded(&scene)) == records(&scene));
    let mut edit = scene.end_edit().unwrap();
    scene.revert(&mut edit).unwrap();
    assert!(records(&scene) == before);

    // Static nodes cannot hang on one that moves, and then nothing is added.
    let (anchor, mut level) = (scene.add(Node::default().at(far)).unwrap(), stocked());
    level.add_mesh("new", CUBE.clone()).unwrap();
    let wall = level.add(Node { mobility: Mobility::Static, ..Node::of_mesh("new") }).unwrap();
    assert_fails(scene.add_scene(&level, Some(anchor)), "static");
    assert!(scene.mesh_asset("new").is_none());
    scene.change(anchor, |node| node.mobility = Mobility::Static).unwrap();
    let copies = scene.add_scene(&level, Some(anchor)).unwrap();
    assert_near(place_of(&scene, copies[&wall]), far);
}
