//! Mesh files, baked on first use and kept in a folder.
//!
//! ```no_run
//! use scree::cache::{Cache, Recipe};
//!
//! let (asset, _) = Cache::of_user()?.load("scan.ply".as_ref(), &Recipe::default(), &Default::default())?;
//! # Ok::<(), scree::Error>(())
//! ```

mod recipe;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use recipe::{BakeTimes, Recipe};

use crate::asset::Asset;
use crate::bake::bake_with_progress;
use crate::error::{Error, Result};
use crate::mesh::Model;
use crate::task::Progress;

const DEFAULT_LIMIT_MIB: u64 = 10 << 10;
/// A temporary file this old was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// A folder of baked assets, which any number of processes may share.
///
/// An entry that is damaged is baked again. A folder that cannot be written costs only a warning in the log.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: Option<PathBuf>,
    limit_bytes: u64,
    /// Whether all is baked anew, and takes the place of its entry.
    pub ignores_entries: bool,
}

impl Cache {
    /// In this folder. Past the limit, the least recently used entries go.
    pub fn new(folder: impl Into<PathBuf>, limit_bytes: u64) -> Self {
        Self { folder: Some(folder.into()), limit_bytes, ignores_entries: false }
    }

    /// The one that the `scree` program uses, as `SCREE_CACHE` and `SCREE_CACHE_MB` set it.
    pub fn of_user() -> Result<Self> {
        let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
        let limit = variable("SCREE_CACHE_MB").map_or(Some(DEFAULT_LIMIT_MIB), |text| text.to_str()?.parse().ok());
        let limit = limit.ok_or_else(|| Error::Invalid("SCREE_CACHE_MB must be a whole number of MiB".to_owned()))?;
        Ok(Self {
            folder: variable("SCREE_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("scree"))),
            limit_bytes: limit.saturating_mul(1 << 20),
            ignores_entries: false,
        })
    }

    /// The asset of a mesh file, with the times that it took unless it was there already. Its warnings are logged either way.
    pub fn load(&self, mesh_file: &Path, recipe: &Recipe, progress: &Progress) -> Result<(Asset, Option<BakeTimes>)> {
        let mut times = None;
        let asset = self.get_or_bake(&recipe.key(mesh_file)?, || {
            let (asset, taken) = recipe.bake_file(mesh_file, progress)?;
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

    fn get_or_bake(&self, key: &str, bake: impl FnOnce() -> Result<Asset>) -> Result<Asset> {
        let Some(folder) = &self.folder else { return bake() };
        let entry = folder.join(format!("{key}.scree"));
        if !self.ignores_entries
            && let Ok(asset) = Asset::open(&entry).and_then(|asset| asset.verify_checksums().map(|()| asset))
        {
            // The time orders entries for trimming; a cache that is read-only still works.
            _ = File::options().append(true).open(&entry).and_then(|file| file.set_modified(SystemTime::now()));
            return Ok(asset);
        }
        let asset = bake()?;
        let stored =
            fs::create_dir_all(folder).map_err(|cause| Error::io(folder, cause)).and_then(|()| asset.save(&entry));
        if let Err(error) = stored {
            log::warn!("the bake is not cached: {error}");
            return Ok(asset);
        }
        self.trim(folder, &entry);
        // From the file, so that its pages take no memory.
        Ok(Asset::open(&entry).unwrap_or(asset))
    }

    /// Removes the least recently used entries until the rest fit. Files that it did not write are left alone.
    fn trim(&self, folder: &Path, keep: &Path) {
        let mut entries = Vec::new();
        for file in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (name, path) = (file.file_name().to_string_lossy().into_owned(), file.path());
            let Ok((used, bytes)) = file.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len())))
            else {
                continue;
            };
            if name.strip_suffix(".scree").is_some_and(|stem| blake3::Hash::from_hex(stem).is_ok()) {
                entries.push((path == keep, used, bytes, path));
            } else if name.starts_with(".scree-")
                && name.ends_with(".partial")
                && used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)
            {
                _ = fs::remove_file(path);
            }
        }
        entries.sort();
        let mut total = 0;
        for (is_kept, _, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > self.limit_bytes && !is_kept {
                // Another process may have been first, or may hold it open.
                _ = fs::remove_file(path);
            }
        }
    }
}
