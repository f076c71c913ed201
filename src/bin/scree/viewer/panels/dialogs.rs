//! Questions, messages and progress.

use anyhow::Result;
use egui::{Align2, Area, Context, Frame, Id, Label, Modal, ProgressBar, Rect, Ui};

use super::FileChooser;
use crate::viewer::command::Command;
use crate::viewer::editor::Editor;
use crate::viewer::files::Leave;
use crate::viewer::notices::Weight;

pub enum Dialog {
    Unsaved(Leave),
    File(FileChooser),
}

pub fn show(editor: &mut Editor, context: &Context) {
    let Some(mut dialog) = editor.dialog.take() else { return };
    let id = Id::unique(("dialog", matches!(dialog, Dialog::File(_))));
    let response = Modal::new(id).show(context, |ui| match &mut dialog {
        Dialog::Unsaved(leave) => unsaved(editor, ui, leave),
        Dialog::File(chooser) => chooser.show(ui).map(|file| editor.use_file(chooser.purpose.clone(), file)),
    });
    let is_closed = response.should_close();
    match response.inner {
        Some(outcome) => _ = editor.notices.report(outcome),
        None if !is_closed => return editor.dialog = Some(dialog),
        None => {}
    }
    context.request_repaint();
}

/// None until it is answered.
fn unsaved(editor: &mut Editor, ui: &mut Ui, leave: &Leave) -> Option<Result<()>> {
    ui.heading(format!("Save the changes to {}?", editor.document.name));
    ui.add_space(8.0);
    let [saves, discards, stays] =
        ui.horizontal(|ui| ["Save", "Discard", "Cancel"].map(|label| ui.button(label).clicked())).inner;
    if discards {
        editor.leave_now(leave.clone());
    }
    if saves { Some(editor.save_then(Some(leave.clone()))) } else { (discards || stays).then_some(Ok(())) }
}

pub fn notices(editor: &mut Editor, context: &Context, picture: Rect) {
    let width = (picture.width() - 50.0).clamp(100.0, 520.0);
    let area = Area::new(Id::unique("notices"))
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(picture.center_top() + egui::vec2(0.0, 8.0));
    let line = |ui: &mut Ui, button: &str, contents: &dyn Fn(&mut Ui)| {
        let row = |ui: &mut Ui| {
            ui.set_width(width);
            let is_clicked = ui.button(button).clicked();
            contents(ui);
            is_clicked
        };
        Frame::popup(ui.style()).show(ui, |ui| ui.horizontal(row).inner).inner
    };
    area.show(context, |ui| {
        if editor.job.as_ref().is_some_and(|job| {
            let text = format!("{}: {:.0}%", job.label, 100.0 * job.task.progress());
            line(ui, "Cancel", &|ui| _ = ui.add(ProgressBar::new(job.task.progress()).text(&text)))
        }) {
            editor.run(Command::CancelJob);
        }
        editor.notices.0.retain(|notice| {
            let color = match notice.weight {
                Weight::News => ui.visuals().strong_text_color(),
                Weight::Warning => ui.visuals().warn_fg_color,
                Weight::Error => egui::Color32::LIGHT_RED,
            };
            !line(ui, "Close", &|ui| _ = ui.add(Label::new(egui::RichText::new(&notice.text).color(color)).wrap()))
        });
    });
}
