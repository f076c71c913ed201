//! Chooses a file within the window, which works alike on every desktop and never stops the frames.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{Key, ScrollArea, TextEdit, Ui};

use crate::inputs::{Kind, is_heightmap};
use crate::viewer::core::document::short_name;
use crate::viewer::core::requests::Purpose;

pub struct FileChooser {
    pub purpose: Purpose,
    folder: PathBuf,
    /// Each with whether it is a file; folders come first.
    entries: Vec<(bool, PathBuf)>,
    /// A name in the folder, or a path.
    typed: String,
    problem: String,
    /// The file that the user has been told exists.
    warned_of: Option<PathBuf>,
    pub(super) takes_focus: bool,
}

impl Purpose {
    /// The button's label, and the extensions that a file to be written may have. The first is the default.
    fn words(&self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Open => ("Open", &[]),
            Self::Add => ("Add", &[]),
            Self::Save(_) => ("Save", &["json"]),
            Self::Export => ("Export", &["glb"]),
            Self::Screenshot => ("Save the picture", &["png"]),
            Self::Picture(_) => ("Save the picture", &["png", "jpg", "jpeg", "tif", "tiff", "exr"]),
            Self::Measurements => ("Export", &["csv"]),
            Self::Profile => ("Export", &["svg", "dxf"]),
            Self::Pack => ("Pack", &[]),
        }
    }

    fn lists(&self, file: &Path) -> bool {
        match (self, Kind::of(file)) {
            (Self::Open, kind) => kind.is_some_and(|kind| Kind::DRAWABLE.contains(&kind)) || is_heightmap(file),
            (Self::Add, kind) => matches!(kind, Some(Kind::Mesh | Kind::Baked | Kind::Prefab)) || is_heightmap(file),
            _ => {
                file.extension().is_some_and(|own| self.words().1.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
            }
        }
    }

    fn hint(&self) -> String {
        match (self, self.words().1) {
            (Self::Pack, _) => "The name of a new folder".to_owned(),
            (_, extensions @ [_, _, ..]) => format!("The name's ending chooses the format: {}", extensions.join(", ")),
            _ => String::new(),
        }
    }
}

impl FileChooser {
    pub fn new(purpose: Purpose, folder: Option<&Path>, name: &str) -> Self {
        let named = |extension: &str| Path::new(name).with_extension(extension).display().to_string();
        let typed = match purpose {
            Purpose::Pack => Some(named("") + "-packed"),
            _ => purpose.words().1.first().copied().map(named),
        };
        let mut chooser = Self {
            purpose,
            folder: PathBuf::new(),
            entries: Vec::new(),
            typed: typed.unwrap_or_default(),
            problem: String::new(),
            warned_of: None,
            takes_focus: true,
        };
        chooser.enter(folder.filter(|folder| folder.is_dir()).unwrap_or(Path::new(".")));
        chooser
    }

    fn enter(&mut self, folder: &Path) {
        let listed = std::path::absolute(folder).and_then(|folder| Ok((folder.read_dir()?, folder)));
        match listed {
            Ok((entries, folder)) => {
                let paths =
                    entries.flatten().map(|entry| entry.path()).filter(|path| !short_name(path).starts_with('.'));
                self.entries = paths
                    .map(|path| (!path.is_dir(), path))
                    .filter(|(is_file, path)| !is_file || self.purpose.lists(path))
                    .collect();
                self.entries.sort_by_cached_key(|(is_file, path)| (*is_file, short_name(path).to_lowercase()));
                (self.folder, self.problem) = (folder, String::new());
            }
            Err(error) => self.problem = format!("{}: {error}", folder.display()),
        }
    }

    /// Gives the file once it is chosen.
    pub fn show(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let (action, room) = (self.purpose.words().0, ui.ctx().content_rect().size());
        ui.set_width((room.x - 40.0).clamp(100.0, 560.0));
        let mut chosen = None;
        ui.horizontal(|ui| {
            for (label, folder) in [("Up", self.folder.parent().map(Path::to_owned)), ("Home", dirs::home_dir())] {
                if ui.add_enabled(folder.is_some(), egui::Button::new(label)).clicked() {
                    chosen = folder;
                }
            }
            ui.add(egui::Label::new(self.folder.display().to_string()).truncate());
        });
        ui.separator();
        let height = (room.y - 200.0).clamp(40.0, 320.0);
        let list = ScrollArea::vertical()
            .id_salt(&self.folder)
            .auto_shrink(false)
            .min_scrolled_height(height)
            .max_height(height);
        list.show_rows(ui, ui.spacing().interact_size.y, self.entries.len(), |ui, range| {
            for (is_file, path) in &self.entries[range] {
                let name = short_name(path) + if *is_file { "" } else { "/" };
                let response = ui.selectable_label(name == self.typed, &name);
                if response.double_clicked() || (response.clicked() && !is_file) {
                    chosen = Some(path.clone());
                } else if response.clicked() {
                    self.typed = name;
                }
            }
        });
        ui.separator();

        let mut field =
            TextEdit::singleline(&mut self.typed).hint_text("A name or a path").desired_width(f32::INFINITY).show(ui);
        let is_entered = field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        // The first frame of a dialog only measures it.
        if (self.takes_focus && !ui.is_sizing_pass()) || is_entered {
            self.takes_focus = false;
            field.response.request_focus();
            field
                .state
                .cursor
                .set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(self.typed.chars().count()))));
            field.state.store(ui.ctx(), field.response.id);
        }
        match self.problem.is_empty() {
            true => ui.weak(self.purpose.hint()),
            false => ui.colored_label(ui.visuals().warn_fg_color, &self.problem),
        };
        ui.horizontal(|ui| {
            if (ui.button(action).clicked() || is_entered) && !self.typed.is_empty() {
                let home = self.typed.strip_prefix("~/").zip(dirs::home_dir());
                chosen = Some(home.map_or_else(|| self.folder.join(&self.typed), |(rest, home)| home.join(rest)));
            }
            if ui.button("Cancel").clicked() {
                ui.close();
            }
        });
        self.accept(chosen?)
    }

    fn accept(&mut self, mut path: PathBuf) -> Option<PathBuf> {
        let (action, extension) = (self.purpose.words().0, self.purpose.words().1.first());
        if path.is_dir() {
            if self.folder.join(&self.typed) == path {
                self.typed.clear();
            }
            self.enter(&path);
            return None;
        }
        if let Some(extension) = extension.filter(|_| !self.purpose.lists(&path)) {
            path.add_extension(extension);
        }
        self.problem = match (extension.is_some(), path.exists()) {
            (false, false) if !matches!(self.purpose, Purpose::Pack) => format!("{} does not exist.", path.display()),
            (true, true) if self.warned_of.replace(path.clone()).as_ref() != Some(&path) => {
                format!("{} exists. {action} once more to replace it.", short_name(&path))
            }
            _ => return Some(path),
        };
        None
    }
}
