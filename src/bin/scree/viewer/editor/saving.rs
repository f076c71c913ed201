//! Saves the scene in the background, while editing goes on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use scree::Task;
use scree::scene::Scene;

use super::Editor;
use crate::viewer::core::command::Command;
use crate::viewer::core::document::{Work, free_name};
use crate::viewer::core::requests::{Leave, Purpose};
use crate::viewer::core::rig::Steering;

pub struct Saving {
    task: Task<()>,
    file: PathBuf,
    work: Work,
    /// What waits for it.
    pub then: Option<Leave>,
}

impl Editor {
    pub fn save_then(&mut self, then: Option<Leave>) -> Result<()> {
        if self.can_run(Command::Accept) {
            self.accept_draft()?;
        }
        self.draft = None;
        self.document.drop_preview()?;
        match self.saving.as_ref().map(|saving| &saving.file).or(self.document.file.as_ref()).cloned() {
            Some(file) => self.save(&file, then)?,
            None => self.choose_file(Purpose::Save(then)),
        }
        Ok(())
    }

    /// Puts the view into a snapshot. In the scene itself it would be an edit.
    pub(super) fn with_view(&self, mut snapshot: Scene) -> Result<Scene> {
        let is_followed =
            matches!(self.rig.steering, Steering::Follow(node) if snapshot.settings().camera_node == Some(node));
        snapshot.change_settings(|settings| settings.view = (!is_followed).then_some(self.rig.camera))?;
        Ok(snapshot)
    }

    pub(super) fn save(&mut self, file: &Path, then: Option<Leave>) -> Result<()> {
        let (snapshot, work) = self.document.begin_saving()?;
        let (snapshot, path, earlier) = (self.with_view(snapshot)?, file.to_owned(), self.saving.take());
        // Not in the pool, where it could wait behind a bake.
        let task = Task::spawn(move |_| {
            // An earlier state must not land on a later one.
            if let Some(Err(error)) = earlier.map(|earlier| earlier.task.wait()) {
                log::warn!("{error}");
            }
            snapshot.save(path)
        });
        self.saving = Some(Saving { task, file: file.to_owned(), work, then });
        Ok(())
    }

    pub(super) fn finish_saving(&mut self) -> Result<()> {
        let Some(Saving { task, file, work, then }) = self.saving.take_if(|saving| saving.task.is_finished()) else {
            return Ok(());
        };
        task.wait()?;
        self.document.note_saved(&file, work);
        self.document.is_altered_by_flags = false;
        self.remember(&file);
        if let Some(leave) = then {
            // It asks again if there have been edits since, also in this very frame.
            self.document.commit(false)?;
            self.leave(leave);
        }
        self.tell_saved(&file)
    }

    /// For when the window has ended.
    pub fn wait_for_saving(&mut self) {
        while self.saving.as_ref().is_some_and(|saving| !saving.task.wait_for(std::time::Duration::from_secs(1))) {}
        _ = self.finish_saving().inspect_err(|error| log::error!("{error:#}"));
    }

    /// For when the window cannot go on. Gives the file.
    pub fn rescue(&mut self) -> Result<PathBuf> {
        // A scene that names files on a share can be saved only there.
        let scene = &self.document.scene;
        let files =
            self.document.file.as_deref().into_iter().chain(scene.meshes().filter_map(|mesh| scene.mesh_file(mesh)));
        let own_folders: Vec<PathBuf> = files.filter_map(|file| Some(file.parent()?.to_owned())).collect();
        let folder = self.config.folder.clone();
        let made = std::fs::create_dir_all(&folder).map_err(Into::into);
        made.and_then(|()| self.rescue_into(&folder))
            .or_else(|error| own_folders.iter().find_map(|folder| self.rescue_into(folder).ok()).ok_or(error))
    }

    fn rescue_into(&mut self, folder: &Path) -> Result<PathBuf> {
        let path = |name: &str| folder.join(format!("{name}.json"));
        let file = path(&free_name("rescued", |name| path(name).exists()));
        self.document.scene.save(&file)?;
        Ok(file)
    }
}
