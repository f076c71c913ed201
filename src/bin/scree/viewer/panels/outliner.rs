//! The tree of nodes. Only the rows that show are laid out, so a million nodes cost little.

use std::collections::HashSet;

use egui::{Button, ScrollArea, Sense, TextEdit, Ui, WidgetInfo};
use scree::scene::NodeId;

use super::widgets;
use crate::viewer::command::Command;
use crate::viewer::editor::Editor;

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
}

impl Outliner {
    fn list(&mut self, editor: &Editor) {
        let (scene, filter) = (&editor.document.scene, self.filter.to_lowercase());
        self.listed = Some(editor.document.revision);
        self.rows.clear();
        if !filter.is_empty() {
            let found = scene.nodes().filter(|&node| editor.name_of(node).to_lowercase().contains(&filter));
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
}

pub fn show(editor: &mut Editor, ui: &mut Ui) {
    let mut outliner = std::mem::take(&mut editor.panels.outliner);
    if ui.add(TextEdit::singleline(&mut outliner.filter).hint_text("Find a node")).changed() {
        outliner.listed = None;
    }
    if editor.document.scene.prefabs().next().is_some() {
        ui.add_enabled_ui(editor.can_run(Command::AddFile), |ui| {
            ui.menu_button("Place a prefab", |ui| prefabs(editor, ui))
        });
    }
    ui.separator();

    let newly_selected =
        editor.selection.filter(|_| std::mem::replace(&mut outliner.revealed, editor.selection) != editor.selection);
    if let Some(node) = newly_selected {
        outliner.opened.extend(editor.document.scene.ancestors(node).skip(1));
        outliner.listed = None;
    }
    // Dragging or typing changes the scene in every frame, and its tree in none.
    let is_gesture = editor.was_typing || ui.input(|input| input.pointer.any_down());
    if outliner.listed.is_none_or(|listed| listed != editor.document.revision && !is_gesture) {
        outliner.list(editor);
    }
    if outliner.rows.is_empty() {
        widgets::labelled_command(editor, ui, Command::AddFile, "Add a file…");
    }
    let height = ui.spacing().interact_size.y;
    let mut area = ScrollArea::both().auto_shrink(false);
    if let Some(row) = newly_selected.and_then(|node| outliner.rows.iter().position(|row| row.0 == node)) {
        area = area.vertical_scroll_offset(
            (row as f32 * (height + ui.spacing().item_spacing.y) - ui.available_height() / 2.0).max(0.0),
        );
    }
    area.show_rows(ui, height, outliner.rows.len(), |ui, range| {
        for index in range {
            let (node, depth) = outliner.rows[index];
            ui.horizontal(|ui| row(editor, &mut outliner, ui, node, depth));
        }
    });
    editor.panels.outliner = outliner;
}

fn row(editor: &mut Editor, outliner: &mut Outliner, ui: &mut Ui, node: NodeId, depth: usize) {
    ui.spacing_mut().item_spacing.x = 0.0;
    ui.add_space(INDENT * depth.min(DEEPEST_INDENT) as f32);
    let has_children = outliner.filter.is_empty() && editor.document.scene.children(node).next().is_some();
    let is_open = outliner.opened.contains(&node);
    let (_, arrow) =
        ui.allocate_exact_size([12.0; 2].into(), if has_children { Sense::click() } else { Sense::hover() });
    if has_children {
        egui::collapsing_header::paint_default_icon(ui, is_open.into(), &arrow);
        arrow.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, "Show or hide its children"));
    }
    if arrow.clicked() {
        _ = if is_open { outliner.opened.remove(&node) } else { outliner.opened.insert(node) };
        outliner.listed = None;
    }
    let label = Button::selectable(editor.selection == Some(node), editor.name_of(node));
    let response = ui.add_enabled(editor.draft.is_none(), label);
    if response.clicked() {
        let outcome = editor.choose(Some(node));
        editor.notices.report(outcome);
        outliner.revealed = editor.selection;
    }
    if response.double_clicked() {
        editor.run(Command::FrameSelection);
    }
}

fn prefabs(editor: &mut Editor, ui: &mut Ui) {
    let mut prefabs = editor.document.scene.prefabs();
    let chosen = prefabs
        .by_ref()
        .filter(|(name, _)| ui.button(*name).clicked())
        .last()
        .map(|(_, prefab)| prefab.file().to_owned());
    drop(prefabs);
    let outcome = chosen.map(|file| editor.add_file(file)).transpose();
    editor.notices.report(outcome);
}
