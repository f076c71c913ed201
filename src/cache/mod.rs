//! Mesh files, baked on first use and kept in a folder.
//!
//! ```no_run
//! use scree::cache::{Cache, Recipe};
//!
//! let (asset, _) = Cache::of_user()?.load("scan.ply".as_ref(), &Recipe::default(), &Default::default())?;
//! # Ok::<(), scree::Error>(())
//! ```

mod baking;
mod memory;
mod notes;
mod preview;
mod recipe;
#[cfg(test)]
mod tests;
mod trim;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

pub use recipe::{BakeTimes, Recipe};

use crate::asset::Asset;
use crate::bake::bake_with_progress;
use crate::error::{Error, Result};
use crate::mesh::Model;
use crate::task::Progress;
use baking::Job;
use notes::Stamps;
use preview::Show;
use trim::Trimmer;

const DEFAULT_LIMIT_MIB: u64 = 10 << 10;

/// A folder of baked assets, which any number of processes may share.
///
/// Large files are read whole only if their sizes or times have changed since. An entry that is damaged is baked again. A folder that cannot be written costs only a warning in the log.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: Option<PathBuf>,
    limit_bytes: u64,
    trimmer: Arc<Mutex<Trimmer>>,
    /// Whether all is baked anew, and takes the place of its entry.
    pub ignores_entries: bool,
}

impl Cache {
    /// In this folder. Past the limit, the least recently used entries go.
    pub fn new(folder: impl Into<PathBuf>, limit_bytes: u64) -> Self {
        Self { folder: Some(folder.into()), limit_bytes, trimmer: Arc::default(), ignores_entries: false }
    }

    /// The one that the `scree` program uses, as `SCREE_CACHE` and `SCREE_CACHE_MB` set it.
    pub fn of_user() -> Result<Self> {
        let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
        let limit = variable("SCREE_CACHE_MB").map_or(Some(DEFAULT_LIMIT_MIB), |text| text.to_str()?.parse().ok());
        let limit = limit.ok_or_else(|| Error::Invalid("SCREE_CACHE_MB must be a whole number of MiB".to_owned()))?;
        Ok(Self {
            folder: variable("SCREE_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("scree"))),
            limit_bytes: limit.saturating_mul(1 << 20),
            trimmer: Arc::default(),
            ignores_entries: false,
        })
    }

    /// The asset of a mesh file, with the times that it took unless it was there already. Its warnings are logged either way.
    pub fn load(&self, mesh_file: &Path, recipe: &Recipe, progress: &Progress) -> Result<(Asset, Option<BakeTimes>)> {
        self.load_after(mesh_file, recipe, progress, None)
    }

    /// Like [`Cache::load`]. Before a bake that will take long, `show` gets a rough asset to draw meanwhile: the model's shape and
    /// vertex colours as one mesh. For a large file it first gets a rougher one, before the file is read.
    pub fn load_with_preview(
        &self,
        mesh_file: &Path,
        recipe: &Recipe,
        progress: &Progress,
        show: impl Fn(Asset),
    ) -> Result<(Asset, Option<BakeTimes>)> {
        self.load_after(mesh_file, recipe, progress, Some(&show))
    }

    /// Like [`Recipe::bake_file`], and makes no entry. A large bake keeps its work in this folder, as it does for [`Cache::load`].
    /// So if it is cancelled or killed, it goes on from there the next time.
    pub fn bake_file(&self, mesh_file: &Path, recipe: &Recipe, progress: &Progress) -> Result<(Asset, BakeTimes)> {
        Job { recipe, mesh_file, folder: self.folder.as_deref(), key: None, progress }.run(None)
    }

    fn load_after(
        &self,
        mesh_file: &Path,
        recipe: &Recipe,
        progress: &Progress,
        show: Option<Show>,
    ) -> Result<(Asset, Option<BakeTimes>)> {
        let recalled = self.recalled_key(mesh_file, recipe);
        let has_entry = recalled.as_ref().and_then(|key| self.entry(key)).is_some_and(|entry| entry.exists());
        if let Some(show) = show.filter(|_| !has_entry) {
            preview::show_glimpse(mesh_file, recipe, progress, show);
        }
        let (mut times, key) = (None, recalled.map_or_else(|| self.new_key(mesh_file, recipe), Ok)?);
        let asset = self.get_or_bake(&key, || {
            let job = Job { recipe, mesh_file, folder: self.folder.as_deref(), key: Some(&key), progress };
            let (asset, taken) = job.run(show)?;
            times = Some(taken);
            Ok(asset)
        })?;
        asset.warnings().iter().for_each(|warning| log::warn!("{}: {warning}", mesh_file.display()));
        Ok((asset, times))
    }

    /// The asset of a model that a program makes. `name` must change whenever the model does.
    pub fn load_generated(
        &self,
        name: &str,
        recipe: &Recipe,
        progress: &Progress,
        model: impl FnOnce() -> Model,
    ) -> Result<Asset> {
        let key = recipe.hasher().update(name.as_bytes()).finalize().to_string();
        self.get_or_bake(&key, || bake_with_progress(&model(), &recipe.bake, progress))
    }

    /// The asset of a terrain's tile. `inputs` is all that its bake is given.
    #[cfg(feature = "scene")]
    pub(crate) fn load_tile(&self, inputs: &[&[u8]], bake: impl FnOnce() -> Result<Asset>) -> Result<Asset> {
        let mut hasher = Recipe::default().hasher();
        inputs.iter().for_each(|input| _ = hasher.update(&input.len().to_le_bytes()).update(input));
        self.get_or_bake(&hasher.finalize().to_string(), bake)
    }

    fn entry(&self, key: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{key}.scree")))
    }

    /// The file that remembers a mesh file's key.
    fn note_of(&self, mesh_file: &Path, recipe: &Recipe) -> Option<PathBuf> {
        let absolute = std::path::absolute(mesh_file).ok()?;
        let name = recipe.hasher().update(absolute.as_os_str().as_encoded_bytes()).finalize();
        Some(self.folder.as_ref()?.join(format!("{name}.{}", notes::EXTENSION)))
    }

    /// The [recipe's](Recipe::key), if its files are as they were the last time.
    fn recalled_key(&self, mesh_file: &Path, recipe: &Recipe) -> Option<String> {
        let note = self.note_of(mesh_file, recipe).filter(|_| !self.ignores_entries)?;
        notes::recall(&note).filter(|text| blake3::Hash::from_hex(text).is_ok()).inspect(|_| mark_as_used(&note))
    }

    /// Reads its files, and notes the key for the next time.
    fn new_key(&self, mesh_file: &Path, recipe: &Recipe) -> Result<String> {
        let Some((folder, note)) = self.folder.as_ref().zip(self.note_of(mesh_file, recipe)) else {
            return recipe.key(mesh_file);
        };
        let files = recipe::files_of(mesh_file)?;
        let absolute: Vec<PathBuf> = files.iter().flat_map(std::path::absolute).collect();
        let stamps = Stamps::of(&absolute).filter(|_| absolute.iter().all(|file| has_come_to_rest(file)));
        let key = recipe.key_of(&files)?;
        if let Some(stamps) = stamps.filter(|_| fs::create_dir_all(folder).is_ok()) {
            notes::keep(&note, stamps, &key);
        }
        Ok(key)
    }

    fn get_or_bake(&self, key: &str, bake: impl FnOnce() -> Result<Asset>) -> Result<Asset> {
        let Some((folder, entry)) = self.folder.as_ref().zip(self.entry(key)) else { return bake() };
        let is_known_whole = || notes::recall(&entry.with_extension(notes::EXTENSION)).is_some();
        if !self.ignores_entries
            && let Ok(asset) = Asset::open(&entry)
            && (is_known_whole() || asset.verify_checksums().is_ok())
        {
            mark_as_used(&entry);
            note_as_whole(&entry);
            return Ok(asset);
        }
        let asset = bake()?;
        let stored =
            fs::create_dir_all(folder).map_err(|cause| Error::io(folder, cause)).and_then(|()| asset.save(&entry));
        if let Err(error) = stored {
            log::warn!("the bake is not cached: {error}");
            return Ok(asset);
        }
        note_as_whole(&entry);
        // From the file, so that its pages take no memory.
        let asset = Asset::open(&entry).unwrap_or(asset);
        let mut trimmer = self.trimmer.lock().unwrap_or_else(PoisonError::into_inner);
        trimmer.note_entry(folder, &entry, asset.info().file_bytes, self.limit_bytes);
        Ok(asset)
    }
}

/// The time orders files for trimming. A cache that is read-only still works.
fn mark_as_used(file: &Path) {
    _ = File::options().append(true).open(file).and_then(|file| file.set_modified(SystemTime::now()));
}

fn note_as_whole(entry: &Path) {
    if let Some(stamps) = std::path::absolute(entry).ok().and_then(|absolute| Stamps::of(&[absolute])) {
        notes::keep(&entry.with_extension(notes::EXTENSION), stamps, "whole");
    }
}

/// Whether a further write would get another time. File systems count in ticks, and some in steps of two seconds.
fn has_come_to_rest(file: &Path) -> bool {
    let Ok(modified) = fs::metadata(file).and_then(|metadata| metadata.modified()) else { return false };
    let counts_finely = modified.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() != 0);
    modified.elapsed().is_ok_and(|age| age > Duration::from_millis(if counts_finely { 50 } else { 2000 }))
}
