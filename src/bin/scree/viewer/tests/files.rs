use super::*;
use crate::viewer::core::command::Command;

#[test]
fn unsaved_work_is_asked_about() {
    let mut desk = Desk::new();
    desk.editor().run(Command::AddNode);
    desk.press(Modifiers::CTRL, Key::Q);
    desk.click("Cancel");
    assert!(!desk.editor().screen.quits && desk.editor().title() == "test* - node - Scree");

    std::fs::write(desk.path("kept.json"), "older").unwrap();
    desk.press(Modifiers::CTRL, Key::N);
    desk.click("Save");
    desk.enter(desk.path("kept").to_str().unwrap());
    assert_eq!(std::fs::read(desk.path("kept.json")).unwrap(), b"older");
    desk.harness.get_by_label_contains("kept.json exists");
    desk.click("Save");
    desk.wait();
    assert!(desk.scene().roots().len() == 0 && desk.editor().title() == "untitled - Scree");

    desk.click("File");
    desk.harness.get_by_label_contains("Open recent").click();
    desk.frames();
    desk.click(desk.path("kept.json").to_str().unwrap());
    desk.wait();
    assert!(desk.scene().find("node").is_some() && desk.editor().title() == "kept.json - Scree");

    desk.editor().run(Command::AddNode);
    desk.press(Modifiers::CTRL, Key::Q);
    desk.click("Discard");
    assert!(desk.editor().screen.quits);
}

#[test]
fn a_failure_leaves_the_scene_alone() {
    let mut desk = Desk::new();
    let before = desk.contents();
    let crowd =
        r#"{"meshes": {"a": "a.scree"}, "nodes": [{"mesh": "a", "repeat": {"count": [9, 9, 9], "step": [1, 1, 1]}}]}"#;
    desk.scene().mesh_asset("rock").unwrap().save(desk.path("a.scree")).unwrap();
    desk.editor().screen.instance_limit = Some(700);
    for (name, contents) in [
        ("broken.scree", "not baked"),
        ("broken.json", "{\"nodez\": []}"),
        ("broken.prefab", "["),
        ("crowd.json", crowd),
    ] {
        std::fs::write(desk.path(name), contents).unwrap();
        let file = desk.path(name);
        desk.editor().dropped(file, false).unwrap();
        desk.wait();
        desk.harness.get_by_label_contains(name);
        assert!(desk.errors().len() == 1 && desk.contents() == before);
    }
    desk.editor().run(Command::AddNode);
    desk.editor().document.file = Some(desk.path("no such folder/a.json"));
    desk.press(Modifiers::CTRL, Key::Q);
    desk.click("Save");
    desk.wait();
    assert!(desk.errors().len() == 1 && !desk.editor().screen.quits && desk.editor().document.is_unsaved());
    let rescued = Scene::open(desk.editor().rescue().unwrap()).unwrap();
    assert!(rescued.find("node").is_some());

    desk.editor().config.folder = desk.path("crowd.json/not a folder");
    desk.editor().document.file = Some(desk.path("a.json"));
    assert_eq!(desk.editor().rescue().unwrap(), desk.path("rescued.json"));
}

#[test]
fn frames_go_on_beside_a_job_until_it_is_cancelled() {
    let (mut desk, (sender, ended)) = (Desk::new(), std::sync::mpsc::channel());
    desk.editor().start("Opening".to_owned(), move |progress| {
        while progress.report(0.5).is_ok() {
            std::thread::sleep(Duration::from_millis(1));
        }
        sender.send(())?;
        Ok(|_: &mut Editor| anyhow::bail!("a cancelled job was finished"))
    });
    desk.frames();
    desk.click("boulder");
    assert!(desk.editor().selection.node().is_some() && ended.try_recv().is_err());
    desk.click("Cancel");
    ended.recv_timeout(Duration::from_secs(60)).unwrap();
    desk.frames();
    assert_eq!(desk.errors(), [""; 0]);
}

#[test]
fn a_prefab_is_placed_duplicated_and_exported() {
    let mut desk = Desk::new();
    desk.scene().mesh_asset("rock").unwrap().save(desk.path("rock.scree")).unwrap();
    let components =
        json!({ "base": { "mesh": "rock" }, "cap": { "parent": "base", "mesh": "rock", "translation": [0, 2, 0] } });
    let file = desk.path("cairn.prefab");
    std::fs::write(&file, json!({ "meshes": { "rock": "rock.scree" }, "components": components }).to_string()).unwrap();
    desk.editor().dropped(file, false).unwrap();
    desk.wait();
    desk.click("Place a prefab");
    desk.harness.get_all_by_label("cairn").next().unwrap().click();
    desk.frames();
    desk.wait();
    desk.press(Modifiers::CTRL, Key::D);
    assert_eq!(desk.errors(), [""; 0]);
    let named = |name: &str| desk.scene().nodes().filter(|&node| desk.scene().node(node).unwrap().name == name).count();
    assert_eq!((named("cairn"), named("cap"), desk.scene().prefabs().count()), (3, 3, 1));

    desk.press(Modifiers::CTRL, Key::E);
    desk.enter(desk.path("cairn").to_str().unwrap());
    desk.wait();
    let model = scree::import(desk.path("cairn.glb")).unwrap();
    assert!(
        model.triangle_count() == 256
            && (model.bounds().size().y - desk.scene().bounds_of(desk.node("boulder")).size().y - 2.0).abs() < 0.01
    );
}

#[test]
fn a_large_file_can_be_orbited_while_it_is_baked() {
    let mut desk = Desk::new();
    let (before, camera, file) = (desk.contents(), desk.editor().camera(), desk.path("large.glb"));
    scree::Model::from(Mesh::rock(1, 200)).save_glb(&file).unwrap();
    for is_cancelled in [true, false] {
        desk.editor().drawing.no_cache = true;
        desk.editor().dropped(file.clone(), false).unwrap();
        // The editor watches another task meanwhile, so that the job cannot end too soon.
        let endless = scree::Task::spawn(|progress| {
            loop {
                progress.report(0.0)?;
                std::thread::sleep(Duration::from_millis(2));
            }
        });
        let opening = std::mem::replace(&mut desk.editor().job.as_mut().unwrap().task, endless);
        while !desk.editor().has_stand_in() {
            let had_finished = opening.is_finished();
            std::thread::sleep(Duration::from_millis(20));
            desk.harness.step();
            assert!(!had_finished || desk.editor().has_stand_in());
        }
        desk.frames();
        assert!(desk.editor().shown().0.mesh_asset("rough").is_some_and(|rough| rough.info().triangles <= 100_000));
        let framed = desk.editor().camera();
        desk.drag(Pos2::new(600.0, 400.0), Pos2::new(700.0, 450.0));
        desk.editor().run(Command::AddNode);
        let steered = desk.editor().camera();
        assert!(steered.eye.distance(framed.eye) > 0.1 && desk.contents() == before);
        if is_cancelled {
            desk.editor().run(Command::CancelJob);
            assert!(desk.editor().camera().eye == camera.eye && desk.contents() == before);
        } else {
            desk.editor().job.as_mut().unwrap().task = opening;
            desk.wait();
            assert_eq!(desk.scene().mesh_asset("large").unwrap().info().triangles, 320_000);
            assert_eq!(desk.editor().camera().eye, steered.eye);
        }
    }
    assert_eq!(desk.errors(), [""; 0]);
}
