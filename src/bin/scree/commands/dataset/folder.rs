//! One model's folder, which is there whole or not at all.
//!
//! It is written in a hidden folder beside its place, under a lock, and renamed. The draft's name is always the same, so
//! the next run clears what a killed one has left.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use scree::Output;
use serde_json::Value;

use crate::camera_file;

pub const TRANSFORMS: &str = "transforms.json";
/// In that file: what the folder was made from.
pub const RECORD_KEY: &str = "scree";

/// What an earlier run has left at a place.
#[derive(PartialEq)]
pub enum Found {
    Nothing,
    Complete,
    /// Made from another source or with other flags, or since robbed of a file.
    Outdated,
}

/// It fails if something is there that no run has written.
pub fn look_at(folder: &Path, record: &Value) -> Result<Found> {
    if !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Ok(Found::Nothing);
    }
    let transforms = transforms_in(folder);
    ensure!(
        transforms[RECORD_KEY].is_object(),
        "{} is in the way: it is not a folder of a data set, or has lost its {TRANSFORMS}",
        folder.display()
    );
    // A machine that has lost its power may have left empty files.
    let is_there = |name: &str| folder.join(name).metadata().is_ok_and(|file| file.len() > 0);
    let is_complete = transforms[RECORD_KEY] == *record && named_files(&transforms).all(is_there);
    Ok(if is_complete { Found::Complete } else { Found::Outdated })
}

fn transforms_in(folder: &Path) -> Value {
    fs::read(folder.join(TRANSFORMS)).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default()
}

/// Those that Scree has written beside it.
fn named_files(transforms: &Value) -> impl Iterator<Item = &str> {
    let keys = [Output::Depth, Output::Normal, Output::Albedo, Output::Instances].map(camera_file::key_of);
    let frames = transforms["frames"].as_array().into_iter().flatten();
    let of_frames = frames.flat_map(move |frame| keys.into_iter().chain(["file_path"]).map(move |key| &frame[key]));
    of_frames.chain([&transforms["parts_path"]]).filter_map(Value::as_str)
}

/// It fails if the folder holds a file of the user's, such as a caption or a mask, which would go with it.
pub fn check_replaceable(folder: &Path) -> Result<()> {
    let transforms = transforms_in(folder);
    let own: HashSet<PathBuf> = named_files(&transforms).chain([TRANSFORMS]).map(|name| folder.join(name)).collect();
    let mut entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().flatten();
    match entries.find(|entry| !entry.file_type().is_dir() && !own.contains(entry.path())) {
        Some(other) => bail!("its folder is not replaced, since Scree has not written {}", other.path().display()),
        None => Ok(()),
    }
}

fn workplace_of(folder: &Path) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.extend([folder.file_name().unwrap_or_default(), ".partial".as_ref()]);
    folder.with_file_name(name)
}

/// For a folder that is complete: a run may have been killed just after the rename.
pub fn clear_leftovers(folder: &Path) {
    if workplace_of(folder).exists() {
        drop(Draft::begin(folder));
    }
}

/// Dropping it removes what has not been put in place.
pub struct Draft {
    folder: PathBuf,
    workplace: PathBuf,
    lock: Option<File>,
}

impl Draft {
    /// Waits while another process works on the same folder.
    pub fn begin(folder: &Path) -> Result<Self> {
        let workplace = workplace_of(folder);
        let locked = || loop {
            fs::create_dir_all(&workplace)?;
            let lock = match File::create(workplace.join("lock")) {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => continue,
                other => other?,
            };
            // Some shared file systems have no locks. Shards need none.
            _ = lock.lock();
            // Whoever had it before has removed it, unless that process was killed.
            if workplace.join("lock").exists() {
                return std::io::Result::Ok(lock);
            }
        };
        let lock = locked().with_context(|| workplace.display().to_string())?;
        let draft = Self { folder: folder.to_owned(), workplace, lock: Some(lock) };
        ["new", "old"].iter().for_each(|name| _ = fs::remove_dir_all(draft.workplace.join(name)));
        Ok(draft)
    }

    pub fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.workplace.join("new").join(name);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, contents));
        written.with_context(|| self.folder.join(name).display().to_string())
    }

    /// In place of an earlier run's folder, if there is one.
    pub fn finish(self) -> Result<()> {
        let moved_away =
            if self.folder.exists() { fs::rename(&self.folder, self.workplace.join("old")) } else { Ok(()) };
        let renamed = moved_away.and_then(|()| fs::rename(self.workplace.join("new"), &self.folder));
        renamed.with_context(|| self.folder.display().to_string())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if fs::remove_dir_all(&self.workplace).is_err() {
            // A file that is open may keep its folder from being removed.
            self.lock = None;
            _ = fs::remove_dir_all(&self.workplace);
        }
    }
}
