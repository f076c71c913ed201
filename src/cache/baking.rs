//! Takes a mesh file through import and the bake: in memory, or from disk if it is large.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::memory::Limit;
use super::preview::{self, Show};
use super::recipe::{BakeTimes, Recipe};
use crate::asset::Asset;
use crate::bake::bake_beside;
use crate::bake::large::{self, Plan, Survey};
use crate::error::Result;
use crate::files;
use crate::import::{self, Imported};
use crate::mesh::Model;
use crate::mesh::slices::{SLICE_TRIANGLES, Slices};
use crate::task::Progress;

/// Of the file from which a bake goes on.
pub(super) const JOURNAL_EXTENSION: &str = "work";
/// Of the mesh file. A smaller one is not worth hashing for it.
const LEAST_BYTES_FOR_JOURNAL: u64 = 32 << 20;
const IMPORT_SHARE: f32 = 0.07;
const SURVEY_SHARE: f32 = 0.01;

impl Recipe {
    /// Imports and bakes a mesh file, without any cache. Nothing is logged: see [`Asset::warnings`].
    ///
    /// A large mesh is baked from scratch files in the system's folder for such. See also [`Cache::bake_file`](super::Cache::bake_file).
    pub fn bake_file(&self, mesh_file: &Path, progress: &Progress) -> Result<(Asset, BakeTimes)> {
        Job { recipe: self, mesh_file, folder: None, key: None, progress }.run(None)
    }
}

pub(super) struct Job<'a> {
    pub recipe: &'a Recipe,
    pub mesh_file: &'a Path,
    /// The cache's. Without one, scratch files go to the system's folder, and a bake that was stopped starts again.
    pub folder: Option<&'a Path>,
    /// The [recipe's](Recipe::key), if it is known already.
    pub key: Option<&'a str>,
    pub progress: &'a Progress,
}

impl Job<'_> {
    /// Before a bake that will take long, `show` gets a rough asset.
    pub fn run(&self, show: Option<Show>) -> Result<(Asset, BakeTimes)> {
        let start = Instant::now();
        // First, so that a file that is replaced meanwhile does not get the old one's regions.
        let journal = self.journal()?;
        let (mut model, slices) = self.import()?;
        self.recipe.turn_up(&mut model);
        let import = start.elapsed();
        if let Some(show) = show {
            preview::show_rough(&model, slices.as_ref(), self.progress, show)?;
        }
        let asset = self.bake(model, slices, journal).map_err(|error| error.of_model_in(self.mesh_file))?;
        Ok((asset, BakeTimes { import, bake: start.elapsed() - import }))
    }

    fn limit(&self) -> Limit<'_> {
        Limit { bytes: self.recipe.memory_bytes, mesh_file: self.mesh_file }
    }

    /// The cache's folder, if it can be written.
    fn own_folder(&self) -> Option<&Path> {
        self.folder
            .filter(|folder| std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).is_ok())
    }

    fn scratch_folder(&self) -> PathBuf {
        self.own_folder().map_or_else(tempfile::env::temp_dir, Path::to_owned)
    }

    /// With slices, the model's one mesh is in those.
    fn import(&self) -> Result<(Model, Option<Slices>)> {
        let (Recipe { import: settings, bake, .. }, progress) = (self.recipe, self.progress.stage(0.0..IMPORT_SHARE));
        let (_, length) = files::open(self.mesh_file)?;
        let mut reason = "only large PLY, STL and OBJ files are read piece by piece";
        if import::is_worth_slicing(self.mesh_file, length) {
            let folder = self.scratch_folder();
            match import::import_in_slices(
                self.mesh_file,
                &folder,
                SLICE_TRIANGLES,
                bake.keeps_meshes_whole,
                &progress,
            )? {
                Imported::Whole(model) => return Ok((model, None)),
                Imported::Sliced(model, slices) => return Ok((model, Some(slices))),
                Imported::Refused(own) => reason = own,
            }
        }
        self.limit().check_reading(reason)?;
        let mut model = import::import_quietly(self.mesh_file, settings, &progress)?;
        if !large::is_worth_slicing(&model, bake) {
            return Ok((model, None));
        }
        let mut slices = Slices::new(&self.scratch_folder())?;
        large::slice(&mut model.meshes[0], SLICE_TRIANGLES, &mut slices)?;
        Ok((model, Some(slices)))
    }

    fn bake(&self, mut model: Model, slices: Option<Slices>, journal: Option<PathBuf>) -> Result<Asset> {
        let (settings, progress) = (&self.recipe.bake, self.progress.stage(IMPORT_SHARE..1.0));
        let Some(slices) = slices else {
            self.limit().check_bake_in_memory(&model, 0, "it is not one mesh of millions of triangles")?;
            return bake_beside(&model, settings, &progress, &self.scratch_folder());
        };
        self.limit().check_bake_from_disk(&model, slices.triangle_count())?;
        let survey = Survey::of(&model, &slices, settings, &progress.stage(0.0..SURVEY_SHARE))?;
        let progress = progress.stage(SURVEY_SHARE..1.0);
        if survey.has_outliers(settings) {
            self.limit().check_bake_in_memory(&model, slices.triangle_count(), "parts of it lie far from the rest")?;
            large::join(slices, &mut model.meshes[0])?;
            return bake_beside(&model, settings, &progress, &self.scratch_folder());
        }
        let regions_at_once = |triangle_count: usize| self.limit().regions_at_once(&model, triangle_count);
        large::bake(&model, slices, survey, settings, &Plan::new(&regions_at_once, journal), &progress)
    }

    fn journal(&self) -> Result<Option<PathBuf>> {
        let is_large = files::open(self.mesh_file)?.1 >= LEAST_BYTES_FOR_JOURNAL;
        let Some(folder) = is_large.then(|| self.own_folder()).flatten() else { return Ok(None) };
        let key = self.key.map_or_else(|| self.recipe.key(self.mesh_file), |key| Ok(key.to_owned()))?;
        Ok(Some(folder.join(format!("{key}.{JOURNAL_EXTENSION}"))))
    }
}
