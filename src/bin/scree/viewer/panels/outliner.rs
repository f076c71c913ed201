//! The tree of nodes and of their meshes' parts. Only the rows that show are laid out, so a million cost little.

use std::collections::HashSet;

use egui::{Button, Key, RichText, ScrollArea, Sense, TextEdit, Ui, WidgetInfo};
use scree::scene::{NodeId, Scene};

use super::widgets;
use crate::reports::grouped;
use crate::viewer::core::command::Command;
use crate::viewer::core::document::Document;
use crate::viewer::core::requests::{Commands, Purpose, Request};
use crate::viewer::core::selection::{Item, Selection, has_parts};

const INDENT: f32 = 10.0;
const DEEPEST_INDENT: usize = 8;

#[derive(Clone, Copy)]
struct Row {
    item: Item,
    depth: usize,
    has_children: bool,
}

#[derive(Default)]
pub struct Outliner {
    /// The field is to get the keyboard.
    pub takes_focus: bool,
    filter: String,
    opened: HashSet<Item>,
    rows: Vec<Row>,
    /// The document's revision that the rows are of.
    listed: Option<u64>,
    revealed: Option<Item>,
    /// In the previous frame, and so in view already.
    was_clicked: bool,
    /// Where a range of rows starts.
    anchor: Option<Item>,
}

/// What the outliner shows.
pub struct Listing<'a> {
    pub document: &'a Document,
    pub selection: &'a Selection,
    pub can_choose: bool,
    pub is_typing: bool,
}

/// Those of a node that the outliner lists.
fn parts_of(scene: &Scene, node: NodeId) -> &[scree::Node] {
    scene.parts(node).filter(|_| has_parts(scene, node)).map_or(&[], |parts| parts.nodes())
}

impl Outliner {
    fn list(&mut self, document: &Document) {
        let (scene, filter) = (&document.scene, self.filter.trim().to_lowercase());
        let is_first = self.listed.replace(document.revision).is_none() && self.rows.is_empty();
        self.rows.clear();
        if !filter.is_empty() {
            let with_parts = |node| {
                let parts = (0..parts_of(scene, node).len()).map(Some);
                [None].into_iter().chain(parts).map(move |part| Item { node, part })
            };
            let found =
                scene.nodes().flat_map(with_parts).filter(|item| item.name(scene).to_lowercase().contains(&filter));
            return self.rows.extend(found.map(|item| Row { item, depth: 0, has_children: false }));
        }
        let mut pending: Vec<_> = scene.roots().map(|root| (root, 0)).collect();
        let opens_lone_model = is_first && scene.nodes().nth(1).is_none();
        pending.reverse();
        while let Some((node, depth)) = pending.pop() {
            let has_children = scene.children(node).next().is_some() || has_parts(scene, node);
            self.rows.push(Row { item: node.into(), depth, has_children });
            self.opened.extend(opens_lone_model.then_some(Item::from(node)));
            if self.opened.contains(&node.into()) {
                self.list_parts(scene, node, depth + 1, opens_lone_model);
                let first = pending.len();
                pending.extend(scene.children(node).map(|child| (child, depth + 1)));
                pending[first..].reverse();
            }
        }
    }

    /// With `opens_stem`, a part that has no siblings is opened, down to where the tree branches.
    fn list_parts(&mut self, scene: &Scene, node: NodeId, depth: usize, opens_stem: bool) {
        let parts = parts_of(scene, node);
        let (mut children, mut pending) = (vec![Vec::new(); parts.len()], Vec::new());
        for (part, own) in parts.iter().enumerate().rev() {
            match own.parent {
                Some(parent) => children[parent].push(part),
                None => pending.push((part, depth)),
            }
        }
        let mut is_stem = opens_stem;
        while let Some((part, depth)) = pending.pop() {
            let item = Item { node, part: Some(part) };
            self.rows.push(Row { item, depth, has_children: !children[part].is_empty() });
            is_stem &= pending.is_empty();
            self.opened.extend(is_stem.then_some(item));
            if self.opened.contains(&item) {
                pending.extend(children[part].iter().map(|&child| (child, depth + 1)));
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, listing: &Listing, commands: &mut Commands) {
        let Listing { document, selection, is_typing, can_choose } = *listing;
        let field =
            ui.add(TextEdit::singleline(&mut self.filter).hint_text("Find by name").desired_width(f32::INFINITY));
        if std::mem::take(&mut self.takes_focus) {
            field.request_focus();
            self.filter.clear();
            self.listed = None;
        }
        self.listed.take_if(|_| field.changed());
        widgets::commands(ui, commands, &[Command::Hide, Command::Isolate, Command::ShowAll]);
        if document.scene.prefabs().next().is_some() {
            ui.add_enabled_ui(commands.can_run(Command::AddFile), |ui| {
                ui.menu_button("Place a prefab", |ui| prefabs(ui, &document.scene, commands))
            });
        }
        ui.separator();

        let is_new = std::mem::replace(&mut self.revealed, selection.latest()) != selection.latest();
        let newly_selected = selection.latest().filter(|_| is_new && !self.was_clicked);
        self.was_clicked = false;
        if let Some(item) = newly_selected {
            self.opened.extend(std::iter::successors(Some(item), |item| item.parent(&document.scene)).skip(1));
            self.listed = None;
        }
        // Dragging or typing changes the scene in every frame, and its tree in none.
        let is_gesture = is_typing || ui.input(|input| input.pointer.any_down());
        if self.listed.is_none_or(|listed| listed != document.revision && !is_gesture) {
            self.list(document);
        }
        match (self.filter.trim().is_empty(), self.rows.len()) {
            (true, 0) => widgets::labelled_command(ui, commands, Command::AddFile, "Add a file…"),
            (true, _) => {}
            (false, 0) => _ = ui.weak("No match"),
            (false, count) => {
                ui.weak(format!("{} found; Enter selects them", grouped(count as u64)));
                if can_choose && field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                    commands.requests.push(Request::Select(self.rows.iter().map(|row| row.item).collect()));
                }
            }
        }
        let height = ui.spacing().interact_size.y;
        let mut area = ScrollArea::both().auto_shrink(false);
        if let Some(row) = newly_selected.and_then(|item| self.place_of(item)) {
            area = area.vertical_scroll_offset(
                (row as f32 * (height + ui.spacing().item_spacing.y) - ui.available_height() / 2.0).max(0.0),
            );
        }
        area.show_rows(ui, height, self.rows.len(), |ui, range| {
            range.for_each(|place| _ = ui.horizontal(|ui| self.row(ui, listing, commands, place)));
        });
    }

    fn place_of(&self, item: Item) -> Option<usize> {
        self.rows.iter().position(|row| row.item == item)
    }

    fn row(&mut self, ui: &mut Ui, listing: &Listing, commands: &mut Commands, place: usize) {
        let (Row { item, depth, has_children }, scene) = (self.rows[place], &listing.document.scene);
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.add_space(INDENT * depth.min(DEEPEST_INDENT) as f32);
        let is_open = self.opened.contains(&item);
        let (_, arrow) =
            ui.allocate_exact_size([12.0; 2].into(), if has_children { Sense::click() } else { Sense::hover() });
        if has_children {
            egui::collapsing_header::paint_default_icon(ui, is_open.into(), &arrow);
            arrow.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, "Show or hide its children"));
        }
        if arrow.clicked() {
            _ = if is_open { self.opened.remove(&item) } else { self.opened.insert(item) };
            self.listed = None;
        }
        let name = match RichText::new(item.name(scene).replace(char::is_control, " ")) {
            name if item.is_hidden(scene) => name.weak().strikethrough(),
            name if item.is_ghost(scene) => name.weak().italics(),
            name => name,
        };
        let response = ui.add_enabled(listing.can_choose, Button::selectable(listing.selection.contains(item), name));
        if response.clicked() {
            commands.requests.push(self.click(ui.input(|input| input.modifiers), place));
            self.was_clicked = true;
        }
        if response.double_clicked() {
            commands.run(Command::FrameSelection);
        }
    }

    fn click(&mut self, modifiers: egui::Modifiers, place: usize) -> Request {
        if let Some(first) =
            self.anchor.or(self.revealed).filter(|_| modifiers.shift).and_then(|item| self.place_of(item))
        {
            return Request::Select(
                self.rows[first.min(place)..=first.max(place)].iter().map(|row| row.item).collect(),
            );
        }
        let item = *self.anchor.insert(self.rows[place].item);
        if modifiers.command { Request::Toggle(item) } else { Request::Choose(Some(item)) }
    }
}

fn prefabs(ui: &mut Ui, scene: &Scene, commands: &mut Commands) {
    for (name, prefab) in scene.prefabs() {
        if ui.button(name).clicked() {
            commands.requests.push(Request::UseFile(Purpose::Add, prefab.file().to_owned()));
        }
    }
}
