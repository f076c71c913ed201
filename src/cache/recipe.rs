//! How a mesh file becomes an asset, and a key that stands for the result.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::asset::Asset;
use crate::bake::{BAKE_REVISION, BakeSettings, bake_with_progress};
use crate::error::{Error, Result};
use crate::import::{IMPORT_REVISION, ImportSettings, import_quietly, side_files};
use crate::mesh::Model;
use crate::task::Progress;

/// How a mesh file becomes an asset.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recipe {
    /// For reading it.
    pub import: ImportSettings,
    /// Whether its Z axis points up, so that it is turned.
    pub is_z_up: bool,
    /// For baking it.
    pub bake: BakeSettings,
}

/// How long the two steps of a [`Recipe`] took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BakeTimes {
    /// Reading the file.
    pub import: Duration,
    /// Baking its model.
    pub bake: Duration,
}

impl std::ops::Add for BakeTimes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { import: self.import + other.import, bake: self.bake + other.bake }
    }
}

/// The mesh file, and then its side files.
pub(super) fn files_of(mesh_file: &Path) -> Result<Vec<PathBuf>> {
    Ok([mesh_file.to_owned()].into_iter().chain(side_files(mesh_file)?).collect())
}

/// Whether its bake takes seconds, and a pass over all that it places does not.
pub(super) fn is_worth_a_preview(model: &Model) -> bool {
    let triangles: u64 = model.meshes.iter().map(|mesh| mesh.triangles.len() as u64).sum();
    let texels: u64 = model.images.iter().map(|image| image.size().as_u64vec2().element_product()).sum();
    (triangles > 300_000 || texels > 1 << 25) && model.triangle_count() <= 2 * triangles + (1 << 24)
}

impl Recipe {
    /// A hash of all that the asset of a mesh file depends on: its contents, its side files' and their names, this recipe, Scree's version
    /// and the bake's revision.
    pub fn key(&self, mesh_file: &Path) -> Result<String> {
        self.key_of(&files_of(mesh_file)?)
    }

    /// Of a mesh file and then its side files.
    pub(super) fn key_of(&self, files: &[PathBuf]) -> Result<String> {
        let mut hasher = self.hasher();
        hasher.update(files[0].extension().unwrap_or_default().to_ascii_lowercase().as_encoded_bytes());
        for side_file in &files[1..] {
            // The name may hold its number in a UDIM set.
            hasher.update(side_file.file_name().unwrap_or_default().as_encoded_bytes()).update(b"/");
        }
        for file in files {
            // One that cannot be read counts as empty. Import says what is wrong with it.
            let mut contents = blake3::Hasher::new();
            if let Some(Ok(opened)) = file.is_file().then(|| File::open(file)) {
                contents.update_reader(opened).map_err(|cause| Error::io(file, cause))?;
            }
            hasher.update(contents.finalize().as_bytes());
        }
        Ok(hasher.finalize().to_string())
    }

    pub(super) fn hasher(&self) -> blake3::Hasher {
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{} {IMPORT_REVISION} {BAKE_REVISION} {self:?}", env!("CARGO_PKG_VERSION")).as_bytes());
        hasher
    }

    /// Imports and bakes a mesh file, without any cache. Nothing is logged: see [`Asset::warnings`].
    pub fn bake_file(&self, mesh_file: &Path, progress: &Progress) -> Result<(Asset, BakeTimes)> {
        self.bake_file_after(mesh_file, progress, |_| {})
    }

    /// `look` gets the model before it is baked.
    pub(super) fn bake_file_after(
        &self,
        mesh_file: &Path,
        progress: &Progress,
        look: impl FnOnce(&Model),
    ) -> Result<(Asset, BakeTimes)> {
        const IMPORT_SHARE: f32 = 0.1;
        let start = Instant::now();
        let mut model = import_quietly(mesh_file, &self.import, &progress.stage(0.0..IMPORT_SHARE))?;
        if self.is_z_up {
            model.transform(&Model::Y_UP_FROM_Z_UP);
        }
        let import = start.elapsed();
        look(&model);
        let baked = bake_with_progress(&model, &self.bake, &progress.stage(IMPORT_SHARE..1.0));
        let asset = baked.map_err(|error| error.of_model_in(mesh_file))?;
        Ok((asset, BakeTimes { import, bake: start.elapsed() - import }))
    }
}
