//! The command line that draws what the viewer shows.

use std::path::Path;

use scree::glam::{DAffine3, DVec3};
use scree::scene::{Node, PartOverride, Scene};
use scree::{DebugView, Projection};

use super::Editor;
use crate::survey::axes::Up;

/// Each flag has its value after `=`, so that no name can be taken for a flag.
#[derive(Default)]
pub struct CommandLine {
    words: Vec<String>,
    /// Whether the scene differs from its file in a way that no flag tells.
    pub lacks_edits: bool,
}

impl CommandLine {
    fn flag(&mut self, name: &str, value: impl std::fmt::Display) {
        self.words.push(format!("--{name}={value}"));
    }

    fn switch(&mut self, name: &str, is_on: bool) {
        self.words.extend(is_on.then(|| format!("--{name}")));
    }

    fn numbers(&mut self, name: &str, values: &[f64]) {
        self.flag(name, values.iter().map(|value| (value + 0.0).to_string()).collect::<Vec<_>>().join(","));
    }

    /// Quoted for this system's shell.
    pub fn text(&self) -> String {
        self.words.iter().map(|word| shell_escape::escape(word.into())).collect::<Vec<_>>().join(" ")
    }

    /// For a scene that was made around one model.
    fn add_edits(&mut self, scene: &Scene) {
        scene
            .sections()
            .iter()
            .for_each(|own| self.numbers("section", &own.normal().extend(own.distance()).to_array()));
        let Some((id, node)) = scene.nodes().next().and_then(|id| Some((id, scene.node(id)?))) else { return };
        let (world_from_file, up) = (scene.world_from_file(Some(id)), Up::of(&scene.world_from_file(Some(id))));
        if up != Up::Y {
            self.flag("up", up.name());
        }
        if let Some((player, clip)) = scene.player(id).zip(node.animation.as_ref().and_then(|own| own.clip.as_ref())) {
            self.flag("animation", clip);
            self.flag("time", player.time());
        }
        self.lacks_edits |= scene.nodes().nth(1).is_some()
            || !world_from_file.abs_diff_eq(DAffine3::from_quat(up.turn()), 1e-12)
            || !self.add_overrides(node);
    }

    /// Tells whether flags can say them all.
    fn add_overrides(&mut self, node: &Node) -> bool {
        let overrides = node.parts.as_deref().unwrap_or_default();
        let isolates = overrides.first().is_some_and(|first| first.name == "*" && first.is_hidden == Some(true));
        let mut is_complete = !node.is_hidden && !node.is_ghost && node.repeat.is_none();
        let overrides = &overrides[usize::from(isolates)..];
        is_complete &= !isolates || overrides.iter().any(|own| own.is_hidden == Some(false));
        for own @ PartOverride { name, .. } in overrides {
            if own.nth.is_some() || name.is_empty() || name.contains(char::is_control) {
                is_complete = false;
                continue;
            }
            match own.is_hidden {
                Some(true) => self.flag("hide", name),
                Some(false) if isolates => self.flag("isolate", name),
                other => is_complete &= other.is_none() && own.is_ghost.is_some(),
            }
            match own.is_ghost {
                Some(true) if name != "*" => self.flag("ghost", name),
                other => is_complete &= other.is_none(),
            }
        }
        is_complete
    }
}

fn whole_path(file: &Path) -> String {
    std::path::absolute(file).unwrap_or_else(|_| file.to_owned()).display().to_string()
}

impl Editor {
    pub fn render_command(&self) -> CommandLine {
        let (document, camera, settings, lights) =
            (&self.document, self.rig.camera, &self.settings, &self.drawing.lights);
        let mut line = CommandLine { words: vec!["scree".to_owned(), "render".to_owned()], lacks_edits: false };
        line.words.extend(document.file.as_deref().or(document.source.as_deref()).map(whole_path));
        line.flag("output", "picture.png");
        line.flag("size", format!("{:.0}x1080", (1080.0 * self.aspect()).max(1.0)));
        line.numbers("eye", &camera.eye.to_array());
        line.numbers("target", &camera.target.to_array());
        match camera.projection {
            Projection::Orthographic { height } => line.flag("ortho-height", height),
            Projection::Perspective { fov_y } => line.flag("fov", fov_y),
            _ => {}
        }
        line.flag("near", camera.near);
        if settings.debug_view != DebugView::Lit {
            line.flag("view", settings.debug_view.name());
        }
        if settings.error_px != 1.0 {
            line.flag("error", settings.error_px);
        }
        lights.background.into_iter().for_each(|background| line.flag("background", background.text()));
        lights.sun.into_iter().for_each(|sun: DVec3| line.numbers("sun", &sun.to_array()));
        lights.heights.into_iter().for_each(|heights| line.numbers("heights", &heights));
        lights.environment.iter().for_each(|file| line.flag("environment", whole_path(file)));
        let exposure = lights.exposure.or(document.scene.settings().exposure.map(f64::from));
        exposure.into_iter().for_each(|exposure| line.flag("exposure", exposure));
        line.switch("edges", settings.edges);
        line.switch("ground-grid", lights.ground_grid);
        line.switch("no-shadows", !settings.shadows.enabled);
        line.switch("no-ao", !settings.ambient_occlusion.enabled);
        line.switch("opaque", settings.all_opaque);
        if document.file.is_none() && document.source.is_some() {
            line.add_edits(&document.scene);
        } else {
            line.lacks_edits = document.is_unsaved() || document.is_altered_by_flags;
        }
        if let Some(number) = document.gltf_scene {
            line.flag("gltf-scene", number);
        }
        // No flag rolls a camera or shifts its lens.
        line.lacks_edits |= camera.up != DVec3::Y || camera.lens_shift.length() > 0.0;
        line
    }
}
