//! Models to assets: clusters, the LOD graph, the bounds tree and pages.

mod bending;
mod budget;
mod contacts;
mod directory;
mod enclosure;
mod graph;
mod grid;
mod heritage;
#[cfg(feature = "cache")]
pub(crate) mod large;
mod materials;
mod measure;
mod motion;
mod nearby;
mod numbering;
mod outliers;
mod pages;
mod paint;
mod partition;
mod parts;
mod patch;
mod pieces;
mod probes;
mod reduce;
mod regions;
mod rigging;
mod settings;
mod simplify;
mod skin;
mod source;
mod spatial;
mod split;
mod stitch;
mod subset;
mod surface;
mod sways;
mod tally;
#[cfg(test)]
mod tests;
mod textures;
#[cfg(feature = "scene")]
mod tile;
mod tree;
mod warnings;
mod weld;
mod wide;
mod witnesses;

use rayon::prelude::*;

use crate::asset::{Asset, Directory, PartDirectory, Spool};
use crate::error::{Result, ensure};
use crate::mesh::Model;
use crate::task::Progress;
use materials::Materials;
use pages::BakedGraph;
pub use settings::BakeSettings;
use tally::Tally;
#[cfg(feature = "cache")]
pub(crate) use textures::memory_for_textures;
#[cfg(feature = "scene")]
pub(crate) use tile::{GivenLevel, Switch, Tile, bake_tile};

/// Changes whenever the bake makes other bytes of the same model. Put it in the key of any cache of baked assets.
pub const BAKE_REVISION: u32 = 6;

/// Bakes a model on rayon's current thread pool. The result is the same at any thread count.
///
/// It is an error if the model has no triangle, an index out of range or a position that is not finite. What the bake
/// had to change or coarsen is in [`Asset::warnings`].
pub fn bake(model: &Model, settings: &BakeSettings) -> Result<Asset> {
    bake_with_progress(model, settings, &Progress::default())
}

/// Like [`bake`], and reports to `progress`, through which it can be cancelled.
pub fn bake_with_progress(model: &Model, settings: &BakeSettings, progress: &Progress) -> Result<Asset> {
    bake_in_regions(model, settings, progress, regions::REGION_TRIANGLES, Spool::new())
}

/// What does not fit in memory goes into this folder, and not into the system's temporary one, which may itself be memory.
#[cfg(feature = "cache")]
pub(crate) fn bake_beside(
    model: &Model,
    settings: &BakeSettings,
    progress: &Progress,
    folder: &std::path::Path,
) -> Result<Asset> {
    bake_in_regions(model, settings, progress, regions::REGION_TRIANGLES, Spool::spilling_into(folder))
}

fn bake_in_regions(
    model: &Model,
    settings: &BakeSettings,
    progress: &Progress,
    region_triangles: usize,
    mut spool: Spool,
) -> Result<Asset> {
    let has_triangles = model.meshes.iter().any(|mesh| !mesh.triangles.is_empty());
    ensure!(
        !has_triangles || !model.materials.is_empty(),
        "it has no materials; add one, such as `Material::default()`"
    );
    model.validate()?;
    ensure!(
        !has_triangles || model.nodes.iter().any(|node| node.mesh.is_some()),
        "no node shows any of its meshes; add a `Node` whose `mesh` names one"
    );
    ensure!(
        model.triangle_count() > 0,
        "it has no triangles; a point cloud must be meshed first, for example by Poisson reconstruction in MeshLab or CloudCompare"
    );
    settings.check()?;
    let mut warnings = model.warnings.clone();
    warnings.extend(warnings::of_cameras(model));
    warnings.extend(warnings::of_lost_maps(model));
    let model = &*motion::sound_part(model, &mut warnings);
    let whole = outliers::set_apart(model, settings.precision, &mut warnings);
    let mut pieces = pieces::of(&whole, model.meshes.len(), settings.precision);
    rigging::apply(&mut pieces, &whole, settings.precision, &mut warnings);
    let whole_pieces = pieces.len();

    let parts = parts::divide(model, &whole, settings, &mut warnings);
    // What there is to say of the parts has been said of the whole.
    let by_parts = outliers::set_apart(&parts, settings.precision, &mut Vec::new());
    pieces.extend(pieces::of(&by_parts, parts.meshes.len(), settings.precision));

    let mut materials = Materials::of(model);
    paint::apply(&mut pieces, whole_pieces, &mut materials, &model.images);
    let recipes = textures::plan(&mut materials.materials, &model.images, settings.lossless_textures);
    let triangles: u64 = pieces.iter().map(|piece| piece.mesh.triangles.len() as u64).sum();
    let tally = Tally::new(triangles + textures::work(&recipes, &model.images), progress.stage(0.0..1.0));
    let advance = |work: f32| tally.add(work);

    let has_levels = model.triangle_count() >= settings.least_triangles_for_levels;
    let baked = pieces.par_iter().map(|piece| {
        let (graph, gap) = match has_levels {
            true => regions::bake(piece, &materials, region_triangles, None, &advance)?,
            false => regions::bake_without_levels(piece, &materials),
        };
        let meshes = piece.members.iter().map(|member| member.mesh).collect();
        Ok((BakedGraph { groups: graph.groups, meshes, resident_level: u8::MAX }, gap))
    });
    let (baked, bounds) = rayon::join(|| baked.collect::<Result<_>>(), || model.bounds());
    let (mut graphs, gaps): (Vec<_>, Vec<_>) = baked?;
    let (pieces_of_parts, graphs_of_parts) = (pieces.split_off(whole_pieces), graphs.split_off(whole_pieces));
    let own_pieces =
        || pieces.iter().zip(gaps.iter().copied()).filter(|(piece, _)| piece.members[0].mesh < model.meshes.len());
    warnings.extend(warnings::of_coarse_grids(own_pieces().map(|(piece, _)| piece), settings.precision));
    warnings.extend(warnings::of_closed_gaps(own_pieces()));
    let meshes = directory::baked_meshes(pieces, model);
    let mut directory = directory::lay_out(&whole, bounds, &materials, meshes, graphs, &mut spool)?;
    if !by_parts.nodes.is_empty() {
        let meshes = directory::baked_meshes(pieces_of_parts, &parts);
        let geometry = (!meshes.is_empty()).then(|| directory::paged_meshes(meshes, graphs_of_parts, &mut spool));
        directory.parts = Some(PartDirectory { nodes: by_parts.nodes.clone(), geometry: geometry.transpose()? });
    }
    directory.textures = textures::bake(&recipes, &model.images, &mut spool, &mut warnings, &advance)?;
    progress.report(1.0)?;
    Asset::assemble(&Directory { source_tag: settings.source_tag.clone(), warnings, ..directory }, spool)
}
