//! The editor without a window. Only `picture` needs an adapter.

mod bindings;
mod cameras;
mod clips;
mod files;
mod history;
mod picture;
mod review;
mod tools;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use scree::glam::{DVec3, UVec2};
use scree::scene::{Behavior, FoliageType, Heightmap, Node, NodeId, Scene, Target, Terrain, Transform, TwoBoneIk};
use scree::{Camera, Mesh};
use serde_json::json;

use super::core::config::Config;
use super::core::document::Document;
use super::core::notices::Weight;
use super::core::rig::Rig;
use super::core::screen::Pick;
use super::core::sight::Sight;
use super::editor::Editor;

/// The editor, and what a pick in its picture finds.
type State = (Editor, Option<Pick>);

struct Desk {
    harness: Harness<'static, State>,
    folder: tempfile::TempDir,
}

/// Ground, a rock with a socket, an arm that reaches by IK, and a node that plays.
fn scene() -> Scene {
    let mut scene = Scene::new();
    scene.add_mesh("rock", scree::bake(&Mesh::rock(1, 4).into(), &Default::default()).unwrap()).unwrap();
    scene.set_foliage_type("pebbles", FoliageType::new("rock")).unwrap();
    let mut ground = Node::named("ground").at(DVec3::Y * -4.0);
    ground.terrain = Some(Terrain::new(Heightmap::from_fn(UVec2::splat(33), |_| 20000).unwrap(), 1.0, 8.0).into());
    scene.add(ground).unwrap();
    let mut rock = Node::named("boulder");
    rock.mesh = Some("rock".to_owned());
    rock.sockets.insert("top".to_owned(), Transform::at(DVec3::Y));
    scene.add(rock).unwrap();

    let shoulder = scene.add(Node::named("shoulder").at(DVec3::X * -4.0)).unwrap();
    let elbow = scene.add_child(shoulder, "", Node::named("elbow").at(DVec3::Y * 2.0)).unwrap();
    let mut hand = Node::named("hand").at(DVec3::Y * 2.0);
    hand.ik = Some(TwoBoneIk::new(Target::Point(DVec3::new(-3.0, 2.0, 0.0))).into());
    scene.add_child(elbow, "", hand).unwrap();

    let follow =
        json!({ "type": "follow_path", "inputs": { "path": [[5, 0, 0], [5, 0, -9]], "speed": 1, "loop": true } });
    scene.add_state_tree("round", json!({ "states": [{ "name": "going", "tasks": [follow] }] })).unwrap();
    let mut walker = Node::named("walker").at(DVec3::X * 5.0);
    (walker.behavior, walker.spring_arm) = (Some(Behavior::new("round").into()), Some(Default::default()));
    scene.add(walker).unwrap();
    scene.pose().unwrap();
    scene
}

impl Desk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut editor =
            Editor::new(crate::arguments::drawing_with(&[]), Config::in_folder(folder.path().join("config")));
        editor.document = Document::new(scene(), "test".to_owned(), None);
        editor.rig = Rig::new(Camera::looking_at(DVec3::new(0.0, 6.0, 12.0), DVec3::ZERO), None);
        let show = |ui: &mut egui::Ui, (editor, pick): &mut State| editor.show(ui, &mut |_| Ok(*pick));
        let builder = Harness::builder().with_size([1300.0, 900.0]).with_step_dt(0.05);
        let mut desk = Self { harness: builder.build_ui_state(show, (editor, None)), folder };
        desk.frames();
        desk
    }

    fn editor(&mut self) -> &mut Editor {
        &mut self.harness.state_mut().0
    }

    fn scene(&self) -> &Scene {
        &self.harness.state().0.document.scene
    }

    fn node(&self, name: &str) -> NodeId {
        self.scene().find(name).unwrap()
    }

    fn world(&self, name: &str) -> Transform {
        self.scene().world_transform(self.node(name)).unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Enough for a click to have had all its effects.
    fn frames(&mut self) {
        self.harness.run_steps(3);
    }

    /// Until the background work is done.
    fn wait(&mut self) {
        let start = Instant::now();
        while self.editor().job.is_some()
            || self.editor().saving.is_some()
            || self.editor().draft.as_ref().is_some_and(|draft| draft.is_working())
        {
            assert!(start.elapsed() < Duration::from_secs(120), "the work has not ended");
            std::thread::sleep(Duration::from_millis(2));
            self.harness.step();
        }
        self.frames();
    }

    /// The last of that label, which is the one on top.
    #[track_caller]
    fn click(&mut self, label: &str) {
        self.harness.get_all_by_label(label).last().unwrap().click();
        self.frames();
    }

    #[track_caller]
    fn choose(&mut self, list: &str, option: &str) {
        self.click(list);
        self.click(option);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.frames();
    }

    /// Into the field that has the focus.
    fn enter(&mut self, text: &str) {
        self.harness.event(Event::Text(text.to_owned()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn place_of(&mut self, point: DVec3) -> Pos2 {
        Sight { camera: self.editor().rig.camera, rect: self.editor().screen.rect.unwrap() }.place(point).unwrap()
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let moves = (1..=4u8).map(|step| Event::PointerMoved(from.lerp(to, f32::from(step) / 4.0)));
        for event in [Event::PointerMoved(from), button(from, true)].into_iter().chain(moves).chain([button(to, false)])
        {
            self.harness.event(event);
        }
        self.frames();
    }

    fn drag_between(&mut self, from: DVec3, to: DVec3) {
        let [from, to] = [from, to].map(|point| self.place_of(point));
        self.drag(from, to);
    }

    fn errors(&mut self) -> Vec<String> {
        let errors = self.editor().notices.0.drain(..).filter(|notice| notice.weight == Weight::Error);
        errors.map(|notice| notice.text).collect()
    }

    /// All that would be saved.
    fn contents(&self) -> String {
        self.scene().save(self.path("contents.json")).unwrap();
        std::fs::read_to_string(self.path("contents.json")).unwrap()
    }
}
