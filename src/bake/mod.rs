//! Models to assets: clusters, the LOD graph, the bounds tree and pages.

mod contacts;
mod graph;
mod grid;
mod materials;
mod measure;
mod normals;
mod numbering;
mod pages;
mod partition;
mod patch;
mod reduce;
mod regions;
mod seams;
mod sets;
mod simplify;
mod source;
mod spatial;
mod split;
mod surface;
#[cfg(test)]
mod tests;
mod textures;
mod tree;
mod weld;
mod wide;
mod witnesses;

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::asset::{Asset, BakedMesh, Directory};
use crate::error::{Result, ensure};
use crate::mesh::Model;
use crate::spatial::Bounds;
use crate::task::Progress;

/// About as much work, for the progress.
const TEXELS_PER_TRIANGLE: u64 = 16;

/// What a user may choose for a bake.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BakeSettings {
    /// The largest step of the grid that positions are rounded to, in the mesh's units. It is
    /// rounded down to a power of two. `None` chooses one from the mesh's size and edges.
    pub precision: Option<f64>,
    /// Any text, such as a hash of the source, by which to tell later whether the asset is up to
    /// date. [`Asset::source_tag`] gives it back.
    pub source_tag: String,
}

/// Bakes a model on rayon's current thread pool. The result is the same at any thread count.
///
/// It is an error if the model has no triangle, an index out of range or a position that is not finite.
pub fn bake(model: &Model, settings: &BakeSettings) -> Result<Asset> {
    bake_with_progress(model, settings, &Progress::default())
}

/// Like [`bake`], and reports to `progress`, through which it can be cancelled.
pub fn bake_with_progress(model: &Model, settings: &BakeSettings, progress: &Progress) -> Result<Asset> {
    bake_in_regions(model, settings, progress, regions::REGION_TRIANGLES)
}

fn bake_in_regions(
    model: &Model,
    settings: &BakeSettings,
    progress: &Progress,
    region_triangles: usize,
) -> Result<Asset> {
    model.validate()?;
    ensure!(model.triangle_count() > 0, "it has no triangles");
    ensure!(settings.precision.is_none_or(|step| step > 0.0 && step.is_finite()), "the precision must be above 0");
    bake_pieces(model, seams::pieces(model, settings.precision), settings, progress, region_triangles)
}

/// Bakes a model of one mesh as a tile of something that fills `whole`. Tiles that have the same `whole` and `step`
/// meet without cracks at any level, wherever both list the vertices in `border`.
pub(crate) fn bake_tile(model: &Model, whole: Bounds, step: f64, border: &[u32], progress: &Progress) -> Result<Asset> {
    model.validate()?;
    let pieces = model.meshes.iter().map(|mesh| seams::tile(mesh, grid::with_step(whole, step), border)).collect();
    bake_pieces(model, pieces, &BakeSettings::default(), progress, regions::REGION_TRIANGLES)
}

fn bake_pieces(
    model: &Model,
    pieces: Vec<seams::Piece>,
    settings: &BakeSettings,
    progress: &Progress,
    region_triangles: usize,
) -> Result<Asset> {
    let mut materials = materials::Materials::of(model);
    let recipes = textures::plan(&mut materials.materials, &model.images);
    let texels: u64 = recipes.iter().map(|recipe| recipe.texels(&model.images)).sum();
    let total = model.meshes.iter().map(|mesh| mesh.triangles.len() as u64).sum::<u64>() + texels / TEXELS_PER_TRIANGLE;
    let done = AtomicU64::new(0);
    let advance =
        |work: f32| progress.report((done.fetch_add(work as u64, Ordering::Relaxed) as f32 + work) / total as f32);

    let pieces = pieces.into_par_iter();
    let baked = pieces.map(|piece| Ok((piece.grid, regions::bake(&piece, &materials, region_triangles, &advance)?)));
    let (baked, bounds) = rayon::join(|| baked.collect::<Result<_>>(), || model.bounds());
    let (grids, graphs): (Vec<_>, Vec<_>) = baked?;
    let mut paged = pages::paginate(graphs);
    ensure!(!paged.groups.is_empty(), "all of its triangles are degenerate");

    let textures = textures::bake(&recipes, &model.images, &mut paged.bytes, &|texels| {
        advance((texels / TEXELS_PER_TRIANGLE) as f32)
    })?;

    let mut nodes = Vec::new();
    let meshes = model.meshes.iter().zip(grids).zip(paged.groups_of_mesh).map(|((mesh, grid), members)| BakedMesh {
        grid,
        source_triangles: mesh.triangles.len() as u64,
        has_colors: !mesh.colors.is_empty(),
        root: tree::append(members, &paged.groups, &mut nodes),
    });
    let directory = Directory {
        source_tag: settings.source_tag.clone(),
        bounds,
        materials: materials.materials,
        textures,
        nodes: model.nodes.clone(),
        meshes: meshes.collect(),
        groups: paged.groups,
        tree: nodes,
        pages: paged.pages,
    };
    progress.report(1.0)?;
    Asset::assemble(&directory, paged.bytes)
}
