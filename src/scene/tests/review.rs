//! Measurements, profiles, framing, ghosts and packs.

use std::f64::consts::PI;

use glam::DVec2;

use super::*;
use crate::{Camera, Model, Progress, Projection, Section};
use crate::{Measure, Unit};

/// A row of cubes with these names, two apart, below one group.
fn named_cubes(names: &[&str]) -> Asset {
    let mut model = Model::from(Mesh::from(Shape::Box { size: Vec3::ONE, segments: 1 }));
    let cube = model.nodes[0].clone();
    model.nodes[0] = crate::Node { name: "group".to_owned(), mesh: None, ..cube.clone() };
    model.nodes.extend(names.iter().zip(0..).map(|(&name, place)| crate::Node {
        name: name.to_owned(),
        parent: Some(0),
        transform: DAffine3::from_translation(DVec3::X * 2.0 * f64::from(place)),
        ..cube.clone()
    }));
    baked(model)
}

#[test]
fn values_are_right_far_from_the_origin() {
    let far = point(5e6, 400.0, -5e6);
    let shape =
        [[0.0, 0.0], [3.0, 0.0], [3.0, 4.0], [2.0, 1.0], [0.0, 1.0]].map(|[x, y]| far + point(0.6 * x, y, 0.8 * x));
    for (measure, count, expected) in [
        (Measure::Distance, 2, Some(3.0)),
        (Measure::Path, 3, Some(7.0)),
        (Measure::Angle, 3, Some(90.0)),
        (Measure::Area, 5, Some(4.5)),
        (Measure::Area, 2, None),
        (Measure::Point, 1, None),
    ] {
        let value = measure.value_of(&shape[..count]);
        assert_eq!(value.map(|value| (value * 1e7).round() / 1e7), expected, "{measure:?}");
    }
}

#[test]
fn notes_follow_their_model_and_survive_its_removal_and_a_save() {
    let (mut scene, folder) = (stocked(), tempfile::tempdir().unwrap());
    let cube = scene.add(Node::of_mesh("cube").at(point(10.0, 0.0, 0.0))).unwrap();
    let mut measurement = Measurement::new(Measure::Distance, Some(cube), vec![DVec3::ZERO, point(0.0, 0.0, 0.5)]);
    measurement.note = "a \"crack\",\n<b>".to_owned();
    let mut camera = Camera::looking_at(point(1.0, 2.0, 3.0), DVec3::ZERO);
    camera.projection = Projection::Orthographic { height: 3.0 };
    let cutters =
        vec![Cutter::plane(Section::new(DVec3::Y, 2.0).unwrap(), DVec3::X), Cutter::cuboid(DVec3::X, DVec3::ONE)];
    let review = |settings: &mut Settings| {
        settings.measurements = vec![measurement];
        settings.bookmarks = vec![Bookmark::new("door", camera)];
        (settings.cutters, settings.view, settings.unit) = (cutters, Some(camera), Some(Unit::Foot));
    };
    scene.change_settings(review).unwrap();
    scene.ghost(&["*"]).unwrap();
    scene.set_z_up("cube", true).unwrap();
    scene.save(folder.path().join("a.json")).unwrap();
    let opened = Scene::open(folder.path().join("a.json")).unwrap();
    assert!(opened.settings() == scene.settings() && opened.node(cube).unwrap().is_ghost);
    assert_eq!(opened.sections().len(), 7);

    let top = |scene: &Scene| scene.points_of(&scene.settings().measurements[0])[1];
    assert_near(top(&scene), point(10.0, 0.5, 0.0));
    scene.remove(cube).unwrap();
    assert_near(top(&scene), point(10.0, 0.5, 0.0));

    assert_fails(scene.change_settings(|own| own.cutters.push(own.cutters[1])), "13 planes");
    assert_fails(scene.change_settings(|own| own.cutters[1].transform.scale.y = 0.0), "section 1");
    assert_fails(
        scene.change_settings(|own| own.measurements[0].measure = Measure::Angle),
        "has 2 points, and needs 3",
    );
}

#[test]
fn a_profile_is_one_ring_for_each_solid_and_ends_at_other_sections() {
    let mut scene = Scene::new();
    scene.add_mesh("ball", baked(Mesh::from(Shape::Sphere { radius: 2.0, segments: 96 }))).unwrap();
    let center = point(5e6, 7.0, 5e6);
    scene.add(Node::of_mesh("ball").at(center)).unwrap();
    let normal = point(1.0, 2.0, 2.0) / 3.0;
    let plane = Section::new(normal, normal.dot(center) + 1.0).unwrap();
    let [ring] = &scene.profile(plane, &[], &Progress::default()).unwrap()[..] else { panic!("it is not one line") };
    let area = Measure::Area.value_of(&ring.points).unwrap();
    assert!(ring.is_closed && (area / (3.0 * PI) - 1.0).abs() < 0.005, "{area}");
    assert!(ring.points.iter().all(|&point| plane.beyond(point).abs() < 1e-8));

    let across = normal.any_orthonormal_vector();
    let half = [Section::new(across, across.dot(center)).unwrap()];
    let [arc] = &scene.profile(plane, &half, &Progress::default()).unwrap()[..] else { panic!("it is not one line") };
    assert!(!arc.is_closed && (Measure::Path.value_of(&arc.points).unwrap() - PI * 3f64.sqrt()).abs() < 0.02);
}

#[test]
fn a_framed_model_just_fills_the_picture() {
    let (mut scene, mesh, mut random) = (stocked(), Mesh::rock(2, 12), Random(3));
    let pebble = scene.add(Node::of_mesh("pebble")).unwrap();
    let hidden = scene.add(Node { is_hidden: true, ..Node::of_mesh("cube").at(DVec3::X * 50.0) }).unwrap();
    for round in 0..12 {
        let transform = any_transform(&mut random);
        scene.set_transform(pebble, transform).unwrap();
        let mut camera = Camera::looking_at(if round == 0 { DVec3::Y } else { random.point() }, DVec3::ZERO);
        camera.projection = if round % 2 == 0 { camera.projection } else { Projection::Orthographic { height: 1.0 } };
        let size = DVec2::new(random.between(0.4, 2.5), 1.0);
        let camera = scene.frame(camera, size.x, &[]).unwrap().unwrap();
        let corners = mesh.positions.iter().map(|&corner| transform.transform_point(Vec3::from(corner).as_dvec3()));
        let places: Bounds =
            corners.map(|corner| (camera.project(corner, size).unwrap().0 / size).extend(0.5)).collect();
        assert!(
            places.min.min_element() > 0.015 && places.max.max_element() < 0.985 && places.size().max_element() > 0.92,
            "{places:?}"
        );
        assert!(places.center().abs_diff_eq(DVec3::splat(0.5), 0.01), "{places:?}");
    }
    let camera = scene.frame(Camera::looking_at(DVec3::Z, DVec3::ZERO), 1.0, &[(hidden, None)]).unwrap().unwrap();
    assert_near(camera.target, DVec3::X * 50.0);
    assert_eq!(Scene::new().frame(camera, 1.0, &[]).unwrap(), None);

    scene.remove(pebble).unwrap();
    let cube = scene.add(Node::of_mesh("cube")).unwrap();
    scene.add(Node::of_mesh("cube").at(DVec3::new(-9.0, 0.0, 20.0))).unwrap();
    let whole = scene.bounds_of(cube);
    let planes = [(DVec3::X, whole.center().x), (DVec3::new(0.1, 0.1, 1.0), 5.0)];
    let cutters = planes.map(|(normal, distance)| Cutter::plane(Section::new(normal, distance).unwrap(), DVec3::ZERO));
    scene.change_settings(|settings| settings.cutters = cutters.into()).unwrap();
    let kept = Bounds { max: whole.max.with_x(whole.center().x), ..whole };
    assert!(
        scene.shown_bounds().max.abs_diff_eq(kept.max, 1e-3) && scene.shown_bounds().min.abs_diff_eq(kept.min, 1e-3)
    );
    let camera = scene.frame(Camera::looking_at(DVec3::Z, DVec3::ZERO), 1.0, &[]).unwrap().unwrap();
    assert!((camera.eye.x - kept.center().x).abs() < 0.01);
}

#[test]
fn parts_have_facts_change_together_and_are_passed_through_as_ghosts() {
    let mut scene = Scene::new();
    scene.add_mesh("row", named_cubes(&["bolt", "nut", "bolt"])).unwrap();
    let row = scene.add(Node::of_mesh("row")).unwrap();
    let [group, last] = [0, 3].map(|part| scene.part_facts(row, part).unwrap().unwrap());
    assert_eq!((group.triangles, last.triangles, last.materials), (36, 12, vec![0]));
    assert_near(group.bounds.size(), point(5.0, 1.0, 1.0));
    assert_near(
        scene.frame(Camera::looking_at(DVec3::Z, DVec3::ZERO), 1.0, &[(row, Some(3))]).unwrap().unwrap().target,
        DVec3::X * 4.0,
    );

    scene.change_parts(row, &[1, 2, 1], |own| own.is_ghost = Some(true)).unwrap();
    assert_eq!([1, 2, 3].map(|part| scene.is_part_ghost(row, part)), [true, true, false]);
    assert_near(scene.trace(&Ray::new(DVec3::X * -3.0, DVec3::X)).unwrap().unwrap().point, DVec3::X * 3.5);
    scene.change_parts(row, &[2, 3], |own| own.is_hidden = Some(true)).unwrap();
    assert!(scene.node(row).unwrap().parts.as_ref().unwrap().len() == 3 && scene.is_part_ghost(row, 2));
}

#[test]
fn a_pack_opens_without_the_files_that_it_was_made_from() {
    let [source, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let write = |name: &str, contents: &[u8]| {
        std::fs::create_dir_all(source.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(source.path().join(name), contents).unwrap();
    };
    let triangle =
        |library: &str| format!("mtllib {library}\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    write("scans/site/wall.obj", triangle("wall.mtl").as_bytes());
    write("scans/site/wall.mtl", b"newmtl m\nmap_Kd ../maps/wall.png\n");
    write("scans/maps/wall.png", &crate::testing::picture(UVec2::splat(4), |_| [9; 4]).to_png().unwrap());
    write("scans/whole.obj", triangle(source.path().join("scans/site/wall.mtl").to_str().unwrap()).as_bytes());
    write("kits/post.prefab", br#"{"meshes": {"m": "../scans/site/wall.obj"}, "components": {"c": {"mesh": "m"}}}"#);
    let contents = serde_json::json!({
        "meshes": { "wall": "../scans/site/wall.obj", "whole": "../scans/whole.obj" },
        "prefabs": { "post": "../kits/post.prefab" },
        "nodes": [{ "mesh": "wall" }, { "mesh": "whole" }, { "prefab": { "name": "post" } }],
    });
    write("work/a.json", contents.to_string().as_bytes());
    let mut scene = Scene::open(source.path().join("work/a.json")).unwrap();
    scene.add_mesh("cube", CUBE.clone()).unwrap();
    scene.add(Node::of_mesh("cube")).unwrap();
    scene.add(hills(9, 1.0)).unwrap();

    let (folder, progress) = (elsewhere.path().join("new/site"), Progress::default());
    assert_eq!(scene.pack(&folder, &progress).unwrap(), folder.join("site.json"));
    assert_fails(scene.pack(&folder, &progress), "new or empty");
    progress.cancel();
    assert_fails(scene.pack(elsewhere.path().join("new/other"), &progress), "cancelled");
    assert_eq!(elsewhere.path().join("new").read_dir().unwrap().count(), 1);
    drop(source);
    std::fs::rename(&folder, elsewhere.path().join("moved")).unwrap();
    let opened = Scene::open(elsewhere.path().join("moved/site.json")).unwrap();
    assert_eq!((opened.nodes().count(), opened.bounds()), (scene.nodes().count(), scene.bounds()));
    for mesh in ["wall", "whole", "post/m"] {
        let has_map =
            |scene: &Scene| scene.mesh_asset(mesh).unwrap().materials().iter().any(|own| own.base_color_map.is_some());
        assert!(has_map(&opened) == has_map(&scene) && (has_map(&opened) || mesh == "whole"), "{mesh}");
    }
}
