//! A surveyor's and a reviewer's work.

use scree::glam::{DAffine3, DVec2, Vec3};
use scree::{Measure, Model, Projection, Shape, Unit};

use super::*;
use crate::viewer::core::command::Command::*;
use crate::viewer::core::selection::Item;

/// Cubes of side 1 with these names, two apart in rows of 300.
fn cubes(names: impl IntoIterator<Item = String>) -> Model {
    let mut model = Model::from(Mesh::from(Shape::Box { size: Vec3::ONE, segments: 1 }));
    let cube = model.nodes.remove(0);
    model.nodes.extend(names.into_iter().zip(0..).map(|(name, place)| {
        let mut node = cube.clone();
        node.name = name;
        node.transform =
            DAffine3::from_translation(2.0 * DVec3::new(f64::from(place % 300), 0.0, f64::from(place / 300)));
        node
    }));
    model
}

impl Desk {
    fn with(model: &Model) -> Self {
        let mut desk = Self::new();
        let file = desk.path("it's.scree");
        scree::bake(model, &Default::default()).unwrap().save(&file).unwrap();
        desk.editor().open(Some(file));
        desk.wait();
        desk
    }

    fn run(&mut self, command: crate::viewer::core::command::Command) {
        assert!(self.editor().can_run(command), "{command:?}");
        self.editor().run(command);
        self.frames();
    }

    fn click_at(&mut self, point: DVec3) {
        self.drag_between(point, point);
    }

    fn hidden(&self, count: usize) -> Vec<bool> {
        let node = self.scene().roots().next().unwrap();
        (0..count).map(|part| self.scene().is_part_hidden(node, part)).collect()
    }

    fn save_and_reopen(&mut self) {
        let file = self.path("saved.json");
        self.editor().document.file = Some(file.clone());
        self.run(Save);
        self.wait();
        self.run(New);
        self.editor().open(Some(file));
        self.wait();
    }

    /// As one frame gets them after a slow one.
    fn all_at_once(&mut self, mut events: Vec<Event>) {
        for _ in 0..40 {
            self.editor().admit(&mut events);
            self.harness.input_mut().events = std::mem::take(&mut events);
            self.harness.step();
        }
        self.wait();
    }
}

fn key(modifiers: Modifiers, key: Key) -> [Event; 2] {
    [true, false].map(|pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers })
}

fn typed(text: &str) -> impl Iterator<Item = Event> {
    text.chars().map(String::from).flat_map(|letter| {
        let mut events = Key::from_name(&letter).map_or(Vec::new(), |own| key(Modifiers::NONE, own).to_vec());
        events.insert(events.len() / 2, Event::Text(letter));
        events
    })
}

#[test]
fn one_of_100_000_parts_is_found_isolated_and_framed() {
    let mut desk = Desk::with(&cubes((0..100_000).map(|number| format!("Bolt {number}"))));
    assert!(desk.harness.query_all_by_label_contains("Bolt").count() < 60);
    desk.press(Modifiers::CTRL, Key::F);
    desk.harness.event(Event::Text("washer".to_owned()));
    desk.frames();
    assert!(desk.harness.query_by_label("No match").is_some() && desk.harness.query_by_label("Add a file…").is_none());
    desk.run(Find);
    desk.enter("bolt 30001");
    assert_eq!(desk.editor().title(), "it's.scree - Bolt 30001 - Scree");
    desk.harness.get_by_label("12");

    desk.press(Modifiers::NONE, Key::I);
    desk.press(Modifiers::NONE, Key::F);
    assert!(desk.hidden(100_000).into_iter().enumerate().all(|(part, is_hidden)| is_hidden == (part != 30_001)));
    let camera = desk.editor().rig.camera;
    assert!(camera.target.distance(DVec3::new(2.0, 0.0, 200.0)) < 0.3 && camera.eye.distance(camera.target) < 3.0);
    desk.press(Modifiers::CTRL, Key::Z);
    assert!(!desk.hidden(100_000).contains(&true) && !desk.editor().document.is_unsaved());
}

#[test]
fn several_parts_are_hidden_and_ghosted_and_their_names_stay_text_in_the_command() {
    let names = ["$(touch owned); 'a' \"b\"", "--size", "nut", "nut"];
    let mut desk = Desk::with(&cubes(names.map(String::from)));
    let node = desk.scene().roots().next().unwrap();
    desk.harness.state_mut().1 = Some(Pick { item: Some(Item { node, part: Some(0) }), point: DVec3::Z * 0.5 });
    desk.click_at(DVec3::Z * 0.5);
    desk.harness.get_by_label("--size").click_modifiers(Modifiers::COMMAND);
    desk.frames();
    desk.press(Modifiers::SHIFT, Key::H);
    assert!(desk.hidden(4) == [true, true, false, false] && !desk.editor().can_run(Delete));

    let line = desk.editor().render_command();
    assert!(!line.lacks_edits);
    if cfg!(unix) {
        let script = format!("scree() {{ printf '%s\\n' \"$@\"; }}; {}", line.text());
        let shell = std::process::Command::new("sh").args(["-c", &script]).current_dir(desk.path("")).output().unwrap();
        let words: Vec<&str> = std::str::from_utf8(&shell.stdout).unwrap().lines().collect();
        assert!(words[1] == desk.path("it's.scree").to_str().unwrap() && !desk.path("owned").exists());
        let drawing = crate::arguments::drawing_with(&words[3..]);
        assert_eq!(drawing.hide, names[..2]);
        assert_eq!(drawing.aiming.path(desk.scene(), None, UVec2::ONE).unwrap().start, desk.editor().rig.camera);
    }

    desk.press(Modifiers::SHIFT, Key::I);
    assert_eq!([0, 1, 2, 3].map(|part| desk.scene().is_part_ghost(node, part)), [false, false, true, true]);
    assert!(desk.editor().render_command().lacks_edits);
    desk.click("Show all");
    assert!(desk.scene().node(node).unwrap().parts.iter().all(Vec::is_empty));

    desk.click_at(DVec3::Z * 0.5);
    [Isolate, Ghost].into_iter().for_each(|command| desk.run(command));
    let text = desk.editor().render_command().text();
    assert!(text.contains("--isolate=") && text.contains("--ghost="), "{text}");
}

#[test]
fn a_scan_far_from_the_origin_is_stood_up_measured_cut_and_exported_in_its_own_coordinates() {
    // Its x, y and z are east, north and height.
    let (origin, size) = (DVec3::new(500_000.0, 5_000_000.0, 300.0), DVec3::new(8.0, 6.0, 2.0));
    let mut block = Mesh::from(Shape::Box { size: size.as_vec3(), segments: 2 });
    block.origin = origin;
    let mut desk = Desk::with(&block.into());
    desk.click("Z up");
    desk.press(Modifiers::ALT, Key::Num5);
    desk.press(Modifiers::NONE, Key::M);
    desk.choose("Unit", "m");
    let on_top = |east: f64, north: f64| Model::Y_UP_FROM_Z_UP.transform_point3(origin + DVec3::new(east, north, 1.0));

    desk.click("Snap to vertices");
    [(3.95, 2.97), (-3.96, -2.95)].into_iter().for_each(|(east, north)| desk.click_at(on_top(east, north)));
    desk.harness.get_by_label("10.00000 m");
    desk.click("Area");
    [(0.02, 0.0), (2.0, 1.0), (3.97, 0.0)].into_iter().for_each(|(east, north)| desk.click_at(on_top(east, north)));
    desk.press(Modifiers::CTRL, Key::Z);
    desk.press(Modifiers::CTRL, Key::Z);
    [(3.97, 0.0), (3.97, 2.97)].into_iter().for_each(|(east, north)| desk.click_at(on_top(east, north)));
    desk.press(Modifiers::NONE, Key::Enter);
    desk.click("Note");
    desk.click_at(on_top(1.25, -1.5));
    desk.enter("=1+1, \"cracked\"");
    let [_, area, note] = &desk.scene().settings().measurements[..] else { panic!("there are not three") };
    assert_eq!(Measure::Area.value_of(&area.points), Some(6.0));
    assert!(note.points[0].distance(origin + DVec3::new(1.25, -1.5, 1.0)) < 1e-5);

    desk.editor().rig.pivot = Model::Y_UP_FROM_Z_UP.transform_point3(origin);
    desk.run(CutLevel);
    desk.run(ViewFront);
    let (pivot, height) = (Model::Y_UP_FROM_Z_UP.transform_point3(origin), desk.editor().screen.rect.unwrap().height());
    let camera = desk.editor().rig.camera;
    let arm = 60.0 * camera.height_at(camera.eye.distance(pivot)) / f64::from(height);
    desk.drag_between(pivot + DVec3::Y * arm, pivot + DVec3::Y * (arm + 0.5));
    assert!((desk.editor().settings.sections[0].distance() - 300.5).abs() < 1e-3);
    desk.run(Orthographic);
    let (before, camera) = (desk.scene().settings().clone(), desk.editor().rig.camera);
    desk.save_and_reopen();
    let after = desk.scene().settings();
    assert!(
        (&after.measurements, &after.cutters, after.unit) == (&before.measurements, &before.cutters, Some(Unit::Metre))
    );
    assert!(desk.editor().rig.camera == camera && matches!(camera.projection, Projection::Orthographic { .. }));

    let mut exported = |command, name: &str| {
        desk.run(command);
        desk.enter(desk.path(name).to_str().unwrap());
        desk.wait();
        std::fs::read_to_string(desk.path(name)).unwrap()
    };
    let table = exported(ExportMeasurements, "a.csv");
    assert!(table.contains("1,\"distance 1\",distance,10,m,2,499996,4999997,301,\"\"\r\n"), "{table}");
    assert!(table.ends_with(",\"'=1+1, \"\"cracked\"\"\"\r\n"), "{table}");
    assert!(exported(ExportProfile, "a.dxf").contains("\n10\n500004\n20\n5000003\n"));
    assert_eq!(desk.errors(), [""; 0]);

    let orthophoto = crate::survey::orthophoto::Orthophoto::of(desk.scene(), 0.25).unwrap();
    assert_eq!(orthophoto.world_file, "0.25\n0\n0\n-0.25\n499996.125\n5000002.875\n");
    assert_eq!(
        orthophoto.camera.project(on_top(4.0, -3.0), orthophoto.size.as_dvec2()).unwrap().0,
        DVec2::new(32.0, 24.0)
    );
}

#[test]
fn keys_that_come_in_one_frame_with_a_shortcut_go_to_its_field() {
    let mut desk = Desk::new();
    let file = desk.path("high-shot.json");
    let saving = key(Modifiers::CTRL, Key::S).into_iter().chain(typed(file.to_str().unwrap()));
    let finding = key(Modifiers::CTRL, Key::F).into_iter().chain(typed("should"));
    let enter = || key(Modifiers::NONE, Key::Enter);
    desk.all_at_once(saving.chain(enter()).chain(finding).chain(enter()).chain(typed("m")).collect());
    assert!(file.exists() && !desk.editor().panels.are_hidden && desk.editor().is_on(MeasureMode));
    assert_eq!(desk.editor().title(), "high-shot.json - shoulder - Scree");
}

#[test]
fn editing_goes_on_beside_a_save_and_a_scatter() {
    let mut desk = Desk::new();
    desk.editor().document.file = Some(desk.path("a.json"));
    [Save, AddNode, Quit].into_iter().for_each(|command| desk.editor().run(command));
    assert!(desk.editor().saving.is_some());
    desk.wait();
    assert!(Scene::open(desk.path("a.json")).unwrap().find("node").is_none() && !desk.editor().screen.quits);
    desk.click("Cancel");

    let ground = desk.node("ground");
    let plants = |desk: &Desk| desk.scene().plants("pebbles", ground).count();
    desk.editor().selection.set(ground);
    desk.editor().run(Scatter);
    assert!(desk.editor().job.is_some() && plants(&desk) == 0);
    desk.wait();
    assert!(plants(&desk) > 500);
    desk.run(Undo);
    assert_eq!(plants(&desk), 0);
}

#[test]
fn a_walker_and_a_cone_stand_on_the_ground() {
    let mut desk = Desk::new();
    let level = desk.scene().trace(&scree::Ray::new(DVec3::new(8.0, 9.0, 8.0), DVec3::NEG_Y)).unwrap().unwrap().point;
    desk.editor().rig.pivot = level - DVec3::Y * 0.3;
    desk.run(AddCone);
    desk.wait();
    desk.run(Accept);
    assert!((desk.scene().bounds_of(desk.node("cone")).min.y - level.y).abs() < 1e-6);

    desk.editor().rig.pivot = level.with_x(-8.0);
    desk.press(Modifiers::NONE, Key::F5);
    desk.drag(Pos2::new(600.0, 400.0), Pos2::new(600.0, 300.0));
    desk.harness.key_down(Key::W);
    desk.harness.run_steps(40);
    let eye = desk.editor().rig.camera.eye;
    assert!((eye.y - level.y - 1.65).abs() < 1e-5 && (4.0..6.0).contains(&eye.z), "{eye}");
}

#[test]
fn views_are_taken_by_the_axis_widget_and_by_bookmark() {
    let mut desk = Desk::new();
    desk.press(Modifiers::NONE, Key::B);
    let first = desk.editor().rig.camera;
    for expected in [DVec3::NEG_X, DVec3::X] {
        desk.click("Look from +X");
        assert!(crate::viewer::handling::projector::forward(&desk.editor().rig.camera).distance(expected) < 1e-9);
    }
    desk.press(Modifiers::NONE, Key::N);
    assert_eq!(desk.editor().rig.camera, first);
}

#[test]
fn every_switch_shows_its_state() {
    let mut desk = Desk::new();
    for command in
        [Orthographic, Edges, GroundGrid, ScaleBar, Shadows, Occlusion, AmbientOcclusion, LookClay, BackgroundColor]
    {
        let before = desk.editor().is_on(command);
        desk.run(command);
        assert_ne!(desk.editor().is_on(command), before, "{command:?}");
    }
}
