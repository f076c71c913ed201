//! The one piece of long work that runs in the background, under a progress bar.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::Result;
use scree::{Progress, Task};

use super::Editor;
use super::stand_in::{Rough, StandIn};
use crate::viewer::core::background;
use crate::viewer::core::notices::Weight;

/// What is left to do on the UI thread.
type Finish = Box<dyn FnOnce(&mut Editor) -> Result<()> + Send>;

/// Dropping it cancels it.
pub struct Job {
    pub label: String,
    /// Whether cancelling it would lose a file that the user counts on.
    pub writes: bool,
    pub task: Task<Result<Finish>>,
    /// Brings what an opening has to show meanwhile, with the revision of the document that it is to hide.
    pub coming: Option<(mpsc::Receiver<Rough>, u64)>,
    pub stand_in: Option<StandIn>,
}

impl Editor {
    pub fn start<F>(&mut self, label: String, work: impl FnOnce(&Progress) -> Result<F> + Send + 'static)
    where
        F: FnOnce(&mut Self) -> Result<()> + Send + 'static,
    {
        let task = background::spawn(|progress| Ok(work(progress).map(|finish| Box::new(finish) as Finish)));
        self.job = Some(Job { label, writes: false, task, coming: None, stand_in: None });
    }

    /// Like [`Editor::start`], for work that writes a file. It gives the one to tell the user of.
    pub fn start_writing(&mut self, label: String, work: impl FnOnce(&Progress) -> Result<PathBuf> + Send + 'static) {
        self.start(label, |progress| work(progress).map(|file| move |editor: &mut Self| editor.tell_saved(&file)));
        self.job.iter_mut().for_each(|job| job.writes = true);
    }

    pub fn tell_saved(&mut self, file: &Path) -> Result<()> {
        self.notices.add(Weight::News, format!("Saved {}", file.display()));
        Ok(())
    }

    pub fn finish_job(&mut self) -> Result<()> {
        // A preview or a question is about the scene as it is.
        let is_free = self.draft.is_none() && self.dialog.is_none() && self.saving.is_none();
        // What is opened is framed for the picture, whose shape the first frame tells.
        let is_free = is_free && self.screen.rect.is_some();
        if is_free {
            self.receive_stand_in();
        }
        let Some(job) = self.job.take_if(|job| is_free && job.task.is_finished()) else { return Ok(()) };
        job.task.wait()??(self)?;
        if let Some(stand_in) = job.stand_in.filter(StandIn::has_been_steered) {
            self.rig = stand_in.rig;
        }
        Ok(())
    }

    fn receive_stand_in(&mut self) {
        let shape = self.shape();
        let Some(job) = &mut self.job else { return };
        // Someone who has gone on working is not interrupted.
        if let Some((coming, _)) = job.coming.as_ref().filter(|(_, revision)| *revision == self.document.revision)
            && let Some(Ok(mut stand_in)) = coming.try_iter().last().map(|rough| StandIn::of(rough, shape))
        {
            match job.stand_in.take() {
                Some(rougher) if rougher.has_been_steered() => stand_in.rig = rougher.rig,
                Some(_) => {}
                None => job.label += " (a rough preview)",
            }
            job.stand_in = Some(stand_in);
            self.selection.clear();
            (self.awaited, self.settings.frozen_camera) = (None, None);
        }
    }
}
