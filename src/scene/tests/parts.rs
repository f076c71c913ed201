//! Named parts, and what a node makes of them.

use serde_json::json;

use super::*;
use crate::testing::{cases, terrain};
use crate::{Light, LightKind, Model};

/// A flat unit square, in sixteen parts.
static TILES: LazyLock<Asset> = LazyLock::new(|| baked(cases::grouped(terrain(8, [0.0; 2], |_, _| 0.0), 4)));

/// Three cubes along x, at 0, 2 and 4: a body, and two wheels below it. The second has a socket and a lamp.
fn cart() -> Asset {
    let mut model = Model::from(Mesh::from(Shape::Box { size: Vec3::ONE, segments: 1 }));
    let node = |name: &str, parent: usize, x: f64| crate::Node {
        name: name.to_owned(),
        parent: Some(parent),
        transform: DAffine3::from_translation(DVec3::X * x),
        ..Default::default()
    };
    model.nodes[0].name = "body".to_owned();
    model.nodes.extend([2.0, 4.0].map(|x| crate::Node { mesh: Some(0), ..node("wheel", 0, x) }));
    model.nodes.push(crate::Node { light: Some(Light::new(LightKind::Point, Vec3::ONE)), ..node("wheel nut", 2, 1.0) });
    baked(model)
}

fn with_both() -> (Scene, [NodeId; 2]) {
    let mut scene = Scene::new();
    scene.add_mesh("cart", cart()).unwrap();
    scene.add_mesh("tiles", TILES.clone()).unwrap();
    let cart = scene.add(Node { name: "cart".to_owned(), ..Node::of_mesh("cart") }).unwrap();
    let floor = scene.add(Node { name: "floor".to_owned(), ..Node::of_mesh("tiles").at(DVec3::Z * 10.0) }).unwrap();
    (scene, [cart, floor])
}

/// The names of what lies below a point.
fn below(scene: &Scene, x: f64, z: f64) -> String {
    let Some(hit) = scene.trace(&Ray::new(point(x, 50.0, z), -DVec3::Y)).unwrap() else { return String::new() };
    let part = scene.part_of(&hit).unwrap().unwrap();
    scene.parts(hit.node).unwrap().names(part).collect::<Vec<_>>().join("<")
}

#[test]
fn parts_are_found_by_name_and_named_by_traces() {
    let (mut scene, [cart, floor]) = with_both();
    assert_eq!(scene.find_parts("wheel"), [(cart, 1), (cart, 2)]);
    assert_eq!(["wheel*", "t*e 1 *", "wheel?", "Wheel"].map(|name| scene.find_parts(name).len()), [3, 4, 0, 0]);
    assert_eq!([0.0, 4.0].map(|x| below(&scene, x, 0.0)), ["body", "wheel<body"]);
    scene.set_transform(floor, Transform::at(DVec3::Z * 10.0).with_scale(point(-2.0, 1.0, 3.0))).unwrap();
    for parts in [None, Some(Vec::new())] {
        scene.change(floor, |node| node.parts = parts).unwrap();
        let mut random = Random(1);
        for _ in 0..200 {
            let (x, z) = (random.between(0.0, 4.0), random.between(0.0, 4.0));
            let expected = format!("tile {} {1}<row {1}", x as u32, z as u32);
            assert_eq!(below(&scene, -0.5 * x, 10.0 + 0.75 * z), expected);
        }
    }
    assert_eq!(scene.sockets(floor), Vec::<&str>::new());
}

#[test]
fn hiding_and_isolating_reach_all_below() {
    let (mut scene, [cart, _]) = with_both();
    scene.add_child(cart, "", Node::of_mesh("cart").at(DVec3::Z * -5.0)).unwrap();
    let places = [(0.0, 0.0), (2.0, 0.0), (0.0, -5.0), (0.1, 10.1), (0.3, 10.1), (0.1, 10.3)];
    let mut shown_after = |change: fn(&mut Scene) -> Result<()>| {
        scene.begin_edit();
        change(&mut scene).unwrap();
        let shown = places.map(|(x, z)| u8::from(!below(&scene, x, z).is_empty()));
        let mut edit = scene.end_edit().unwrap();
        scene.revert(&mut edit).unwrap();
        shown
    };
    assert_eq!(shown_after(|scene| scene.hide(&["wheel", "row 0"])), [1, 0, 1, 0, 0, 1]);
    assert_eq!(shown_after(|scene| scene.hide(&["body"])), [0, 0, 0, 1, 1, 1]);
    assert_eq!(shown_after(|scene| scene.hide(&["cart", "tile 1 *"])), [0, 0, 0, 1, 0, 1]);
    assert_eq!(shown_after(|scene| scene.isolate(&["wheel"])), [0, 1, 0, 0, 0, 0]);
    assert_eq!(shown_after(|scene| scene.isolate(&["cart", "row 1"])), [1, 1, 1, 0, 0, 1]);
    assert_eq!(shown_after(|scene| scene.isolate(&["row 0"]).and(scene.hide(&["tile 0 0"]))), [0, 0, 0, 0, 1, 0]);
    assert_eq!(shown_after(|scene| scene.isolate(&["wheel"]).and(scene.isolate(&["cart"]))), [1, 1, 1, 0, 0, 0]);
    let version = scene.version();
    assert_fails(scene.hide(&["body", "weel"]), r#"no node or part is named "weel"; did you mean "wheel"?"#);
    assert_eq!(scene.version(), version);
}

#[test]
fn a_moved_part_takes_along_its_children_sockets_and_lights() {
    let (mut scene, [cart, floor]) = with_both();
    scene.remove(floor).unwrap();
    let rider = scene.add_child(cart, "wheel nut", Node::default()).unwrap();
    let quarter = DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2);
    scene
        .change_part(cart, 2, |own| own.transform = Some(Transform::at(DVec3::Z * 3.0).with_rotation(quarter)))
        .unwrap();
    assert_eq!(
        [(2.0, 0.0), (4.0, 0.0), (4.0, 3.0)].map(|(x, z)| below(&scene, x, z)),
        ["wheel<body", "", "wheel<body"]
    );
    assert_near(place_of(&scene, rider), point(4.0, 0.0, 2.0));
    assert_near(scene.lights().next().unwrap().position, point(4.0, 0.0, 2.0));
    assert!(scene.bounds().max.abs_diff_eq(point(4.5, 0.5, 3.5), 1e-3));

    // The nut has the name too, and moves just once. The model's Z is the node's Y.
    let lift = PartOverride { transform: Some(Transform::at(DVec3::Y)), ..PartOverride::named("wheel*") };
    scene.change(cart, |node| node.parts = Some(vec![lift])).unwrap();
    scene.set_z_up("cart", true).unwrap();
    assert_near(place_of(&scene, rider), point(5.0, 1.0, 0.0));
}

#[test]
fn overrides_are_saved_and_checked() {
    let ((mut scene, [cart, floor]), folder) = (with_both(), Folder::new());
    scene.change_part(cart, 2, |own| own.tint = Some(Vec3::X)).unwrap();
    scene.change_part(cart, 1, |own| own.is_hidden = Some(true)).unwrap();
    scene.change_part(cart, 2, |own| own.transform = Some(Transform::IDENTITY)).unwrap();
    scene.hide(&["tile 0 *"]).unwrap();
    scene.add(Node { is_hidden: true, parts: Some(Vec::new()), ..Node::of_mesh("tiles") }).unwrap();
    let reloaded = folder.reloaded(&scene);
    assert_eq!(records(&reloaded), records(&scene));
    assert_eq!([1, 2].map(|part| reloaded.is_part_hidden(cart, part)), [true, false]);
    assert_eq!([0.1, 0.3].map(|x| below(&reloaded, x, 10.1)), ["", "tile 1 0<row 0"]);
    let saved: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.path("saved.json")).unwrap()).unwrap();
    let expected = json!([
        { "name": "wheel", "nth": 0, "hidden": true },
        { "name": "wheel", "nth": 1, "tint": [1.0, 0.0, 0.0], "translation": [0.0, 0.0, 0.0] },
    ]);
    assert_eq!(saved["nodes"][0]["parts"], expected);

    assert_fails(scene.change_part(floor, 99, |_| {}), "it shows no part 99");
    assert_fails(scene.change_part(cart, 0, |own| own.tint = Some(-Vec3::ONE)), r#"part "body": its tint"#);
    assert_fails(folder.read(json!({ "nodes": [{ "parts": [{ "name": "a", "hiden": true }] }] })), r#"mean "hidden""#);
}
