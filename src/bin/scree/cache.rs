//! Baked forms of mesh files, kept in the user's cache folder. Any number of processes may share it.

use std::cell::Cell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow};
use scree::glam::{DAffine3, DMat3, DVec3};
use scree::{Asset, BakeSettings, ImportSettings, Progress};

const DEFAULT_LIMIT_MIB: u64 = 10 << 10;
/// A temporary file this old was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// Stands for all that a bake's result depends on.
pub type Key = blake3::Hash;

/// How a mesh file becomes an asset.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub import: ImportSettings,
    pub is_z_up: bool,
    pub bake: BakeSettings,
}

pub struct Cache {
    folder: Option<PathBuf>,
    limit_bytes: u64,
    ignores_entries: bool,
    /// Summed over the mesh files that it has baked.
    pub times: Cell<Option<Times>>,
}

#[derive(Clone, Copy, Default)]
pub struct Times {
    pub import: Duration,
    pub bake: Duration,
}

/// The key of a mesh file: its contents, its side files', the recipe, the program's version and the bake's revision.
pub fn key_of(path: &Path, recipe: &Recipe) -> Result<Key> {
    let mut hasher = key_hasher(recipe);
    hasher.update(path.extension().unwrap_or_default().to_ascii_lowercase().as_encoded_bytes());
    for file in [path.to_owned()].into_iter().chain(scree::side_files(path)?) {
        // One that cannot be read counts as empty. Import says what is wrong with it.
        let mut contents = blake3::Hasher::new();
        if let Some(Ok(opened)) = file.is_file().then(|| File::open(&file)) {
            contents.update_reader(opened).with_context(|| file.display().to_string())?;
        }
        hasher.update(contents.finalize().as_bytes());
    }
    Ok(hasher.finalize())
}

pub fn key_hasher(recipe: &Recipe) -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new();
    hasher.update(format!("{} {} {recipe:?}", env!("CARGO_PKG_VERSION"), scree::BAKE_REVISION).as_bytes());
    hasher
}

pub fn bake_file(path: &Path, recipe: &Recipe, progress: &Progress) -> Result<(Asset, Times)> {
    const IMPORT_SHARE: f32 = 0.1;
    let work = || {
        let start = Instant::now();
        let mut model = scree::import_with_progress(path, &recipe.import, &progress.stage(0.0..IMPORT_SHARE))?;
        if recipe.is_z_up {
            model.transform(&DAffine3::from_mat3(DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y)));
        }
        let import = start.elapsed();
        let asset = scree::bake_with_progress(&model, &recipe.bake, &progress.stage(IMPORT_SHARE..1.0))?;
        Ok((asset, Times { import, bake: start.elapsed() - import }))
    };
    work().map_err(|error| match error {
        scree::Error::Io { .. } | scree::Error::Content { .. } => error.into(),
        nameless => anyhow!("{}: {nameless}", path.display()),
    })
}

/// They are stored in the asset, so they show whether or not it was baked just now.
pub fn show_warnings(file: &Path, asset: &Asset) {
    asset.warnings().iter().for_each(|warning| log::warn!("{}: {warning}", file.display()));
}

impl Cache {
    pub fn open(ignores_entries: bool) -> Result<Self> {
        let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
        let limit = variable("SCREE_CACHE_MB").map_or(Some(DEFAULT_LIMIT_MIB), |text| text.to_str()?.parse().ok());
        Ok(Self {
            folder: variable("SCREE_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("scree"))),
            limit_bytes: limit.context("SCREE_CACHE_MB must be a whole number of MiB")?.saturating_mul(1 << 20),
            ignores_entries,
            times: Cell::default(),
        })
    }

    pub fn baked(&self, mesh_file: &Path, recipe: &Recipe, progress: &Progress) -> Result<Asset> {
        let baked = self.get_or_bake(key_of(mesh_file, recipe)?, || {
            let ((asset, own), before) =
                (bake_file(mesh_file, recipe, progress)?, self.times.get().unwrap_or_default());
            self.times.set(Some(Times { import: before.import + own.import, bake: before.bake + own.bake }));
            Ok(asset)
        });
        baked.inspect(|asset| show_warnings(mesh_file, asset))
    }

    /// An entry that is damaged is baked again. A cache that cannot be written costs only a warning.
    pub fn get_or_bake(&self, key: Key, bake: impl FnOnce() -> Result<Asset>) -> Result<Asset> {
        let Some(folder) = &self.folder else { return bake() };
        let entry = folder.join(format!("{}.scree", key.to_hex()));
        if !self.ignores_entries
            && let Ok(asset) = Asset::open(&entry).and_then(|asset| asset.verify_checksums().map(|()| asset))
        {
            // The time orders entries for trimming; a cache that is read-only still works.
            _ = File::options().append(true).open(&entry).and_then(|file| file.set_modified(SystemTime::now()));
            return Ok(asset);
        }
        let asset = bake()?;
        let stored = fs::create_dir_all(folder)
            .with_context(|| folder.display().to_string())
            .and_then(|()| Ok(asset.save(&entry)?));
        if let Err(error) = stored {
            log::warn!("the bake is not cached: {error:#}");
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
            if name.strip_suffix(".scree").is_some_and(|stem| Key::from_hex(stem).is_ok()) {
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
