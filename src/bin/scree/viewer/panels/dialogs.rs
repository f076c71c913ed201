//! Questions, messages and progress.

use egui::{Align2, Area, Context, Frame, Id, Label, Modal, ProgressBar, Rect, Ui};

use super::file_chooser::FileChooser;
use super::picture_form::PictureForm;
use crate::viewer::core::command::Command;
use crate::viewer::core::notices::{Notices, Weight};
use crate::viewer::core::requests::{Leave, Purpose, Request};

pub enum Dialog {
    Unsaved(Leave),
    File(FileChooser),
    Picture(PictureForm),
}

impl Dialog {
    /// Whether it has a field that is yet to get the focus.
    pub fn awaits_focus(&self) -> bool {
        matches!(self, Self::File(chooser) if chooser.takes_focus)
    }
}

/// Gives what its answer asks for.
pub fn show(context: &Context, open: &mut Option<Dialog>, document_name: &str) -> Option<Request> {
    let dialog = open.as_mut()?;
    let id = Id::unique(("dialog", std::mem::discriminant(dialog)));
    let response = Modal::new(id).show(context, |ui| match dialog {
        Dialog::Unsaved(leave) => unsaved(ui, document_name, leave),
        Dialog::Picture(form) => form.show(ui).map(|order| Request::ChooseFile(Purpose::Picture(order))),
        Dialog::File(chooser) => chooser.show(ui).map(|file| Request::UseFile(chooser.purpose.clone(), file)),
    });
    if response.should_close() || response.inner.is_some() {
        *open = None;
        context.request_repaint();
    }
    response.inner
}

fn unsaved(ui: &mut Ui, document_name: &str, leave: &Leave) -> Option<Request> {
    ui.heading(format!("Save the changes to {document_name}?"));
    ui.add_space(8.0);
    let [saves, discards, stays] =
        ui.horizontal(|ui| ["Save", "Discard", "Cancel"].map(|label| ui.button(label).clicked())).inner;
    if stays {
        ui.close();
    }
    saves.then(|| Request::SaveAndLeave(leave.clone())).or(discards.then(|| Request::DiscardAndLeave(leave.clone())))
}

/// `job` is the label and the progress of what runs in the background, which may be cancelled here.
pub fn notices(context: &Context, picture: Rect, job: Option<(&str, f32)>, notices: &mut Notices) -> Option<Request> {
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
    let shown = area.show(context, |ui| {
        let is_cancelled = job.is_some_and(|(label, progress)| {
            let text = format!("{label}: {:.0}%", 100.0 * progress);
            line(ui, "Cancel", &|ui| _ = ui.add(ProgressBar::new(progress).text(&text)))
        });
        notices.0.retain(|notice| {
            let color = match notice.weight {
                Weight::News => ui.visuals().strong_text_color(),
                Weight::Warning => ui.visuals().warn_fg_color,
                Weight::Error => egui::Color32::LIGHT_RED,
            };
            !line(ui, "Close", &|ui| _ = ui.add(Label::new(egui::RichText::new(&notice.text).color(color)).wrap()))
        });
        is_cancelled
    });
    shown.inner.then_some(Request::Run(Command::CancelJob))
}
