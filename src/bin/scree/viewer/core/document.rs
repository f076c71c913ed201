//! The open scene, its file, and its history.
//!
//! The scene's journal is always open, so that no change can escape undo. What playing does is kept in steps of its
//! own, which are no unsaved work and which undo passes through.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::Result;
use scree::scene::{Edit, NodeId, Scene};

const MOST_STEPS: usize = 1000;

struct Step {
    edit: Edit,
    /// The user's work as it stands after this step. Playing leaves it the same.
    work: u64,
    is_play: bool,
}

pub struct Document {
    pub scene: Scene,
    pub name: String,
    /// Where Save writes.
    pub file: Option<PathBuf>,
    /// The model, prefab or heightmap that it was made around, if it was not read from a scene file.
    pub source: Option<PathBuf>,
    /// Whether flags changed it as it was opened, and it has not been saved since.
    pub is_altered_by_flags: bool,
    pub gltf_scene: Option<usize>,
    pub is_playing: bool,
    /// Rises with each change that is not from playing.
    pub revision: u64,
    done: VecDeque<Step>,
    undone: Vec<Step>,
    /// The work before the oldest step, and that which was saved.
    first_work: u64,
    saved_work: u64,
    /// Whether changes still join the latest step.
    is_in_gesture: bool,
    preview: Option<Edit>,
}

impl Document {
    pub fn new(mut scene: Scene, name: String, file: Option<PathBuf>) -> Self {
        scene.begin_edit();
        Self {
            scene,
            name,
            file,
            source: None,
            is_altered_by_flags: false,
            gltf_scene: None,
            is_playing: false,
            revision: 0,
            done: VecDeque::new(),
            undone: Vec::new(),
            first_work: 0,
            saved_work: 0,
            is_in_gesture: false,
            preview: None,
        }
    }

    pub fn empty() -> Self {
        Self::new(Scene::new(), "untitled".to_owned(), None)
    }

    fn work(&self) -> u64 {
        self.done.back().map_or(self.first_work, |step| step.work)
    }

    pub fn is_unsaved(&self) -> bool {
        self.work() != self.saved_work || self.preview.is_some()
    }

    pub fn can_undo(&self) -> bool {
        self.work() != self.first_work
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    fn take_changes(&mut self) -> Option<Edit> {
        let edit = self.scene.end_edit();
        self.scene.begin_edit();
        edit
    }

    fn push(&mut self, edit: Edit, joins: bool, is_play: bool) {
        let rest = match self.done.back_mut().filter(|_| joins) {
            Some(latest) => latest.edit.merge(edit),
            None => Some(edit),
        };
        let work = if is_play { self.work() } else { self.revision };
        self.done.extend(rest.map(|edit| Step { edit, work, is_play }));
        if self.done.len() > MOST_STEPS {
            self.first_work = self.done.pop_front().map_or(self.first_work, |step| step.work);
        }
    }

    fn keep(&mut self, edit: Edit) {
        self.revision += 1;
        self.undone.clear();
        self.push(edit, self.is_in_gesture, false);
    }

    /// Makes the changes since the last call a step. If the gesture `goes_on`, such as a drag, the next ones join it.
    pub fn commit(&mut self, goes_on: bool) -> Result<()> {
        let edit = self.take_changes();
        let has_changed = edit.is_some();
        edit.into_iter().for_each(|edit| self.keep(edit));
        self.is_in_gesture = goes_on && (has_changed || self.is_in_gesture);
        if has_changed && !self.is_playing {
            self.scene.pose()?;
        }
        Ok(())
    }

    /// Call [`Document::commit`] first.
    pub fn play(&mut self, seconds: f64) -> Result<()> {
        let outcome = self.scene.tick(seconds);
        if let Some(edit) = self.take_changes() {
            let joins = self.is_in_gesture || self.done.back().is_some_and(|step| step.is_play);
            self.push(edit, joins, true);
        }
        self.is_playing &= outcome.is_ok();
        Ok(outcome?)
    }

    /// Gives the edit that redoes it.
    fn revert(&mut self, mut edit: Edit) -> Result<Edit> {
        self.scene.end_edit();
        let outcome = self.scene.revert(&mut edit);
        self.scene.begin_edit();
        self.revision += 1;
        Ok(outcome.map(|()| edit)?)
    }

    /// Stops, and takes back what playing has done since the latest edit.
    pub fn rewind(&mut self) -> Result<()> {
        self.commit(false)?;
        self.is_playing = false;
        while let Some(step) = self.done.pop_back_if(|step| step.is_play) {
            self.revert(step.edit)?;
        }
        Ok(self.scene.restart()?)
    }

    pub fn undo(&mut self) -> Result<()> {
        self.rewind()?;
        // The playing that came before an edit goes and returns with it.
        let mut next = self.done.pop_back();
        while let Some(step) = next {
            let edit = self.revert(step.edit)?;
            self.undone.push(Step { edit, ..step });
            next = self.done.pop_back_if(|step| step.is_play);
        }
        Ok(self.scene.pose()?)
    }

    pub fn redo(&mut self) -> Result<()> {
        self.rewind()?;
        while let Some(step) = self.undone.pop() {
            let edit = self.revert(step.edit)?;
            self.done.push_back(Step { edit, ..step });
            if !step.is_play {
                break;
            }
        }
        Ok(self.scene.pose()?)
    }

    /// Makes a change that is taken back whole if it fails, and gives what undoes it.
    fn attempt<T>(&mut self, change: impl FnOnce(&mut Scene) -> Result<T>) -> Result<(T, Option<Edit>)> {
        self.commit(false)?;
        match (change(&mut self.scene), self.take_changes()) {
            (Ok(value), edit) => Ok((value, edit)),
            (Err(error), edit) => edit.map(|edit| self.revert(edit)).transpose().and(Err(error)),
        }
    }

    /// One step, or none if it fails.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Scene) -> Result<T>) -> Result<T> {
        let (value, edit) = self.attempt(change)?;
        edit.into_iter().for_each(|edit| self.keep(edit));
        self.scene.pose()?;
        Ok(value)
    }

    /// Shows a change in place of the previous preview. Nothing else may change until it is accepted or dropped.
    pub fn preview<T>(&mut self, change: impl FnOnce(&mut Scene) -> Result<T>) -> Result<T> {
        self.drop_preview()?;
        let (value, edit) = self.attempt(change)?;
        (self.preview, self.revision) = (edit, self.revision + 1);
        Ok(value)
    }

    pub fn drop_preview(&mut self) -> Result<()> {
        self.preview.take().map_or(Ok(()), |edit| self.revert(edit).map(drop))
    }

    /// What is to be saved. Editing may go on until that is done.
    pub fn begin_saving(&mut self) -> Result<(Scene, Work)> {
        self.commit(false)?;
        // What has been played will be in the file, so taking it back would be a change.
        if let Some(step) = self.done.pop_back_if(|step| step.is_play) {
            self.keep(step.edit);
        }
        Ok((self.scene.snapshot(), Work(self.work())))
    }

    pub fn note_saved(&mut self, file: &Path, Work(work): Work) {
        self.name = short_name(file);
        self.file = Some(file.to_owned());
        self.saved_work = work;
    }
}

/// A state of the user's work.
pub struct Work(u64);

pub fn short_name(file: &Path) -> String {
    file.file_name().unwrap_or(file.as_os_str()).display().to_string()
}

/// `wanted` if it is free, or else with the first number that is.
pub fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = wanted.rsplit_once(' ').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(wanted, |(stem, _)| stem);
    let mut names = std::iter::once(wanted.to_owned()).chain((2u64..).map(|number| format!("{stem} {number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// What a node is called in panels.
pub fn name_of(scene: &Scene, id: NodeId) -> String {
    let name = scene.node(id).and_then(|node| Some(&node.name).filter(|name| !name.is_empty()).or(node.mesh.as_ref()));
    name.cloned().unwrap_or_else(|| format!("node {id}"))
}

/// Removes a mesh that was made in the viewer, unless something shows it. Else each step would be saved with the scene.
pub fn forget_if_modelled(scene: &mut Scene, mesh: &str) {
    if scene.mesh_file(mesh).is_none() || scene.editable_model(mesh).is_some() {
        _ = scene.remove_mesh(mesh);
    }
}
