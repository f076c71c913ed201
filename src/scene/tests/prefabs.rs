//! Prefabs and their rules.

use std::path::Path;

use serde_json::json;

use super::*;

fn garage() -> Folder {
    let folder = Folder::new();
    let vehicle = json!({
        "defaults": { "reach": 3, "lift": [0, 1, 0] },
        "meshes": { "body": "body.ply" },
        "components": {
            "body": { "mesh": "body", "translation": "$lift", "double_sided": true },
            "boom": { "parent": "body", "spring_arm": { "length": "$reach", "collides": false } },
        },
    });
    folder.write("base/vehicle.prefab", vehicle);
    let car = json!({
        "parent": "../base/vehicle.prefab",
        "defaults": { "reach": 5 },
        "components": { "body": { "double_sided": null }, "boom": { "spring_arm": { "location_lag": 0.5 } }, "eye": { "parent": "boom" } },
    });
    folder.write("cars/car.prefab", car);
    folder.write(
        "cars/taxi.prefab",
        json!({ "parent": "car.prefab", "defaults": { "fare": 2 }, "meshes": { "body": "taxi.ply" } }),
    );
    folder
}

#[test]
fn a_prefab_overrides_and_extends_its_ancestors() {
    let folder = garage();
    let taxi = Prefab::open(folder.path("cars/taxi.prefab")).unwrap();
    assert_eq!(
        (json!(taxi.defaults()), taxi.ancestors().len()),
        (json!({ "reach": 5, "lift": [0, 1, 0], "fare": 2 }), 2)
    );
    let expected = json!({
        "body": { "mesh": "body", "translation": [0, 1, 0], "double_sided": null },
        "boom": { "parent": "body", "spring_arm": { "length": 5, "collides": false, "location_lag": 0.5 } },
        "eye": { "parent": "boom" },
    });
    assert_eq!(json!(taxi.components()), expected);

    folder.write("deep/0.prefab", json!({ "parent": "../cars/taxi.prefab" }));
    (1..=600).for_each(|level| {
        _ = folder.write(&format!("deep/{level}.prefab"), json!({ "parent": format!("../deep/{}.prefab", level - 1) }))
    });
    assert_eq!(json!(Prefab::open(folder.path("deep/600.prefab")).unwrap().components()), expected);
}

#[test]
fn instances_override_single_values_and_follow_their_prefab_in_the_rest() {
    let folder = garage();
    let instance =
        json!({ "name": "taxi", "defaults": { "reach": 7 }, "components": { "body": { "scale": [2, 2, 2] } } });
    let nodes = json!([{ "name": "cab", "translation": [10, 0, 0], "prefab": instance }, { "name": "sign", "parent": "cab.body" }]);
    let mut scene = folder.read(json!({ "prefabs": { "taxi": "cars/taxi.prefab" }, "nodes": nodes })).unwrap();
    let (cab, sign) = (scene.find("cab").unwrap(), scene.find("sign").unwrap());
    let [body, boom, eye] = ["body", "boom", "eye"].map(|name| scene.component(cab, name).unwrap());
    assert_near(place_of(&scene, eye), point(10.0, 1.0, 7.0));
    assert_eq!(
        (scene.missing_meshes(), scene.object_root(eye), scene.parent(sign)),
        (vec![folder.path("cars/taxi.ply")], Some(cab), Some((body, "")))
    );
    assert_fails(scene.remove(eye), "cannot leave its prefab");

    scene.change(boom, |node| node.spring_arm.as_mut().unwrap().socket_offset = DVec3::X).unwrap();
    let changed =
        json!({ "body": { "scale": [2.0, 2.0, 2.0] }, "boom": { "spring_arm": { "socket_offset": [1.0, 0.0, 0.0] } } });
    assert_eq!(json!(scene.overrides(cab).unwrap().components), changed);
    scene.save(folder.path("scene.json")).unwrap();
    folder.write(
        "cars/taxi.prefab",
        json!({ "parent": "car.prefab", "defaults": { "lift": [0, 4, 0] }, "components": { "aerial": {} } }),
    );
    scene.read(folder.path("scene.json")).unwrap();
    assert_near(place_of(&scene, eye), point(11.0, 4.0, 7.0));
    assert!(scene.component(cab, "aerial").is_some() && scene.parent(sign) == Some((body, "")));
    scene.set_overrides(cab, &Overrides::new()).unwrap();
    assert_near(place_of(&scene, eye), point(10.0, 4.0, 5.0));
    assert_fails(
        scene.spawn("taxi", Node::default(), &Overrides::new().with_default("reech", 1)),
        r#"did you mean "reach"?"#,
    );
    assert_fails(
        scene.set_overrides(cab, &Overrides::new().with_default("reach", "far")),
        r#"component "boom": spring_arm.length: invalid type"#,
    );
}

#[test]
fn mistakes_in_prefabs_name_the_file_and_the_place() {
    let folder = garage();
    folder.write("b.prefab", json!({ "parent": "a.prefab" }));
    folder.write("typo.prefab", json!({ "components": { "x": { "scael": null } } }));
    for (prefab, expected) in [
        (
            json!({ "parent": "b.prefab" }),
            "a.prefab: parent: its ancestors form a cycle: a.prefab -> b.prefab -> a.prefab",
        ),
        (json!({ "parent": "gone.prefab" }), "gone.prefab: "),
        (
            json!({ "parent": "typo.prefab" }),
            r#"typo.prefab: component "x": scael: unknown key "scael"; did you mean "scale"?"#,
        ),
        (
            json!({ "components": { "x": { "scale": "$size" } } }),
            r#"a.prefab: component "x": scale: no default is named "size""#,
        ),
        (json!({ "components": { "x": { "mesh": "m" } } }), r#"component "x": no mesh is named "m""#),
        (
            json!({ "components": { "x": { "parent": "y" }, "y": { "parent": "x" } } }),
            r#"component "x": its ancestors form a cycle"#,
        ),
        (json!({ "components": { "x": { "ik": { "weight": 1 } } } }), r#"component "x": ik: missing field"#),
    ] {
        assert_fails(Prefab::open(folder.write("a.prefab", prefab)), expected);
    }
}

#[test]
fn rules_hold_for_the_prefabs_under_their_folders() {
    let folder = garage();
    let rules = json!({ "rules": [
        { "name": "shown", "folder": "buildings/", "with": "mesh", "set": ["mesh"] },
        { "name": "moves", "folder": "./cars", "equal": { "mobility": "movable" } },
        { "name": "near", "folder": "cars", "component": "boom", "equal": { "spring_arm.length": 5 } },
    ] });
    let rules = PrefabRules::open(folder.write("all.rules", rules)).unwrap();
    let broken = |place: &str, prefab: serde_json::Value| {
        let violations = rules.check(&Prefab::open(folder.write(place, prefab)).unwrap(), Path::new(place));
        violations
            .into_iter()
            .map(|violation| format!("{} {}", violation.rule, violation.component.unwrap_or_default()))
            .collect::<Vec<_>>()
    };
    let car = |components| json!({ "parent": "../cars/taxi.prefab", "components": components });
    assert_eq!(broken("cars/fine.prefab", car(json!({}))), [""; 0]);
    assert_eq!(
        broken(
            "cars/parked.prefab",
            car(json!({ "body": { "mobility": "static" }, "boom": { "spring_arm": { "length": 4 } } }))
        ),
        ["moves body", "near boom"]
    );
    assert_eq!(broken("cars2/parked.prefab", car(json!({ "body": { "mobility": "static", "mesh": null } }))), [""; 0]);
    assert_eq!(broken("buildings/bare.prefab", car(json!({ "body": { "mesh": null } }))), ["shown body"]);
    assert_eq!(broken("buildings/old/empty.prefab", json!({ "components": { "door": {} } })), ["shown "]);
    assert_fails(
        PrefabRules::open(folder.write("a.rules", json!({ "rules": [{ "name": "r", "set": ["mash"] }] }))),
        r#"rule "r": mash: unknown key"#,
    );
}
