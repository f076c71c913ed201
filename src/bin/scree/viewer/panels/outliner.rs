//! The tree of nodes. Only the rows that show are laid out, so a million nodes cost little.

use std::collections::HashSet;

use egui::{Button, ScrollArea, Sense, TextEdit, Ui, WidgetInfo};
use scree::scene::{NodeId, Scene};

use super::widgets;
use crate::viewer::core::command::Command;
use crate::viewer::core::document::{Document, name_of};
use crate::viewer::core::requests::{Commands, Purpose, Request};

const INDENT: f32 = 12.0;
const DEEPEST_INDENT: usize = 8;

#[derive(Default)]
pub struct Outliner {
    filter: String,
    opened: HashSet<NodeId>,
    /// Each with its depth.
    rows: Vec<(NodeId, usize)>,
    /// The document's revision that the rows are of.
    listed: Option<u64>,
    revealed: Option<NodeId>,
    /// In the previous frame, and so in view already.
    clicked: Option<NodeId>,
}

/// What the outliner shows.
pub struct Listing<'a> {
    pub document: &'a Document,
    pub selection: Option<NodeId>,
    pub can_choose: bool,
    pub is_typing: bool,
}

impl Outliner {
    fn list(&mut self, document: &Document) {
        let (scene, filter) = (&document.scene, self.filter.to_lowercase());
        self.listed = Some(document.revision);
        self.rows.clear();
        if !filter.is_empty() {
            let found = scene.nodes().filter(|&node| name_of(scene, node).to_lowercase().contains(&filter));
            return self.rows.extend(found.map(|node| (node, 0)));
        }
        let mut pending: Vec<_> = scene.roots().map(|root| (root, 0)).collect();
        pending.reverse();
        while let Some((node, depth)) = pending.pop() {
            self.rows.push((node, depth));
            if self.opened.contains(&node) {
                let first = pending.len();
                pending.extend(scene.children(node).map(|child| (child, depth + 1)));
                pending[first..].reverse();
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, listing: &Listing, commands: &mut Commands) {
        let Listing { document, selection, is_typing, .. } = *listing;
        if ui.add(TextEdit::singleline(&mut self.filter).hint_text("Find a node")).changed() {
            self.listed = None;
        }
        if document.scene.prefabs().next().is_some() {
            ui.add_enabled_ui(commands.can_run(Command::AddFile), |ui| {
                ui.menu_button("Place a prefab", |ui| prefabs(ui, &document.scene, commands))
            });
        }
        ui.separator();

        let newly_selected = selection.filter(|_| std::mem::replace(&mut self.revealed, selection) != selection);
        let clicked = self.clicked.take();
        let newly_selected = newly_selected.filter(|&node| Some(node) != clicked);
        if let Some(node) = newly_selected {
            self.opened.extend(document.scene.ancestors(node).skip(1));
            self.listed = None;
        }
        // Dragging or typing changes the scene in every frame, and its tree in none.
        let is_gesture = is_typing || ui.input(|input| input.pointer.any_down());
        if self.listed.is_none_or(|listed| listed != document.revision && !is_gesture) {
            self.list(document);
        }
        if self.rows.is_empty() {
            widgets::labelled_command(ui, commands, Command::AddFile, "Add a file…");
        }
        let height = ui.spacing().interact_size.y;
        let mut area = ScrollArea::both().auto_shrink(false);
        if let Some(row) = newly_selected.and_then(|node| self.rows.iter().position(|row| row.0 == node)) {
            area = area.vertical_scroll_offset(
                (row as f32 * (height + ui.spacing().item_spacing.y) - ui.available_height() / 2.0).max(0.0),
            );
        }
        area.show_rows(ui, height, self.rows.len(), |ui, range| {
            for index in range {
                let (node, depth) = self.rows[index];
                ui.horizontal(|ui| self.row(ui, listing, commands, node, depth));
            }
        });
    }

    fn row(&mut self, ui: &mut Ui, listing: &Listing, commands: &mut Commands, node: NodeId, depth: usize) {
        let Listing { document, selection, can_choose, .. } = *listing;
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.add_space(INDENT * depth.min(DEEPEST_INDENT) as f32);
        let has_children = self.filter.is_empty() && document.scene.children(node).next().is_some();
        let is_open = self.opened.contains(&node);
        let (_, arrow) =
            ui.allocate_exact_size([12.0; 2].into(), if has_children { Sense::click() } else { Sense::hover() });
        if has_children {
            egui::collapsing_header::paint_default_icon(ui, is_open.into(), &arrow);
            arrow.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, "Show or hide its children"));
        }
        if arrow.clicked() {
            _ = if is_open { self.opened.remove(&node) } else { self.opened.insert(node) };
            self.listed = None;
        }
        let label = Button::selectable(selection == Some(node), name_of(&document.scene, node));
        let response = ui.add_enabled(can_choose, label);
        if response.clicked() {
            commands.requests.push(Request::Choose(Some(node)));
            self.clicked = Some(node);
        }
        if response.double_clicked() {
            commands.run(Command::FrameSelection);
        }
    }
}

fn prefabs(ui: &mut Ui, scene: &Scene, commands: &mut Commands) {
    for (name, prefab) in scene.prefabs() {
        if ui.button(name).clicked() {
            commands.requests.push(Request::UseFile(Purpose::Add, prefab.file().to_owned()));
        }
    }
}
