//! Rough assets, to draw while a bake goes on.

use std::path::Path;

use super::recipe::Recipe;
use crate::asset::Asset;
use crate::bake::bake_with_progress;
use crate::error::Result;
use crate::mesh::slices::Slices;
use crate::mesh::{Model, rough, wrap};
use crate::task::Progress;
use crate::{files, import};

/// Takes each, and the later one is the better.
pub(super) type Show<'a> = &'a dyn Fn(Asset);

/// Of a file whose import takes seconds, from a few of its bytes.
pub(super) fn show_glimpse(mesh_file: &Path, recipe: &Recipe, progress: &Progress, show: Show) {
    let is_large = files::open(mesh_file).is_ok_and(|(_, length)| import::is_worth_slicing(mesh_file, length));
    if let Some(mesh) = is_large.then(|| wrap::around(&import::glimpse(mesh_file))).flatten() {
        let mut model = Model::from(mesh);
        recipe.turn_up(&mut model);
        show_baked(&model, progress, show);
    }
}

/// Of a model whose bake takes seconds. With slices, its one mesh is in those.
pub(super) fn show_rough(model: &Model, slices: Option<&Slices>, progress: &Progress, show: Show) -> Result<()> {
    match slices {
        Some(slices) => show_baked(&rough::of_slices(model, slices)?, progress, show),
        None if is_worth_a_preview(model) => show_baked(&rough::of_model(model), progress, show),
        None => {}
    }
    Ok(())
}

fn show_baked(rough: &Model, progress: &Progress, show: Show) {
    // If nothing is left of it, the wait is blank.
    if let Ok(asset) = bake_with_progress(rough, &Default::default(), &progress.stage(0.0..0.0)) {
        show(asset);
    }
}

/// Whether its bake takes seconds, and a pass over all that it places does not.
fn is_worth_a_preview(model: &Model) -> bool {
    let triangles: u64 = model.meshes.iter().map(|mesh| mesh.triangles.len() as u64).sum();
    let texels: u64 = model.images.iter().map(|image| image.pixel_count()).sum();
    (triangles > 300_000 || texels > 1 << 25) && model.triangle_count() <= 2 * triangles + (1 << 24)
}
