//! Bakes a mesh that lies on disk, in memory that hardly depends on its size.
//!
//! 1. A [survey](Survey) finds what holds for all of it: its grid, its materials' use, and an even sample.
//! 2. The sample divides space into [cells](Cells), and the triangles are sorted into a [bin](Bins) for each.
//! 3. Each bin is baked alone, as a [region](region) whose border stays. The result goes to a [journal](Journal).
//! 4. Neighbouring regions are [joined](tiers) and simplified further, with their codes and witnesses on disk.

mod bins;
mod cells;
mod journal;
mod region;
mod survey;
mod tiers;
mod tint;

use std::path::PathBuf;
use std::sync::Arc;

use glam::DAffine3;
use rayon::prelude::*;

use super::budget::Budget;
use super::materials::Materials;
use super::pages::BakedGraph;
use super::regions::{CLUSTERING_SHARE, REGION_TRIANGLES};
use super::settings::BakeSettings;
use super::subset::subset;
use super::tally::Tally;
use super::{directory, parts, textures, warnings};
use crate::asset::{Asset, BakedMesh, Directory, PartDirectory, Spool};
use crate::error::Result;
use crate::mesh::slices::Slices;
use crate::mesh::{Mesh, Model};
use crate::scratch::Scratch;
use crate::task::Progress;
use bins::Bins;
use cells::Cells;
use journal::Journal;
pub(crate) use survey::Survey;
use tiers::Tiers;

/// A mesh with more triangles is baked from disk, however it was read.
const MOST_TRIANGLES_IN_MEMORY: usize = 1 << 22;
/// The share of the work that comes before the first region.
const SORTING_SHARE: f32 = 0.04;

/// How the work is divided, and where it is kept.
pub(crate) struct Plan<'a> {
    /// These two are constants, except in tests.
    pub region_triangles: usize,
    pub regions_per_tier: usize,
    /// How many regions to bake at once, if the largest has this many triangles. It does not change the result.
    pub regions_at_once: &'a dyn Fn(usize) -> Result<usize>,
    /// A file in which finished regions outlive the process. Its name must stand for all that they depend on.
    pub journal: Option<PathBuf>,
}

impl<'a> Plan<'a> {
    pub fn new(regions_at_once: &'a dyn Fn(usize) -> Result<usize>, journal: Option<PathBuf>) -> Self {
        Self { region_triangles: REGION_TRIANGLES, regions_per_tier: 16, regions_at_once, journal }
    }
}

/// Whether a model in memory is one large mesh, which needs nothing that only a bake in memory can do.
pub(crate) fn is_worth_slicing(model: &Model, settings: &BakeSettings) -> bool {
    matches!((&model.meshes[..], &crate::mesh::placements(&model.nodes)[..]), ([mesh], [_])
        if mesh.triangles.len() > MOST_TRIANGLES_IN_MEMORY && mesh.deformation.is_none() && (settings.keeps_meshes_whole || mesh.triangle_parts.is_empty()))
}

/// Moves a mesh's triangles to `slices`, and leaves it the names of its parts.
pub(crate) fn slice(mesh: &mut Mesh, slice_triangles: usize, slices: &mut Slices) -> Result<()> {
    for first in (0..mesh.triangles.len()).step_by(slice_triangles) {
        slices.push(&subset(mesh, &Vec::from_iter(first..mesh.triangles.len().min(first + slice_triangles))))?;
    }
    *mesh = Mesh { parts: std::mem::take(&mut mesh.parts), ..Mesh::default() };
    Ok(())
}

/// The reverse of [`slice`], except that vertices stay apart where slices meet.
pub(crate) fn join(slices: Slices, mesh: &mut Mesh) -> Result<()> {
    let parts = std::mem::take(&mut mesh.parts);
    for slice in slices.iter() {
        mesh.append(&slice?, &DAffine3::IDENTITY);
    }
    mesh.parts = parts;
    Ok(())
}

/// `slices` are those of the model's one mesh, which it shows once. They must have no [outliers](Survey::has_outliers).
pub(crate) fn bake(
    model: &Model,
    slices: Slices,
    survey: Survey,
    settings: &BakeSettings,
    plan: &Plan,
    progress: &Progress,
) -> Result<Asset> {
    let (folder, triangle_count, has_colors) =
        (slices.folder().to_owned(), slices.triangle_count(), slices.has_colors());
    let Survey { shape, usages, placed_bounds } = survey;
    let mut materials = Materials::used_as(model, usages);
    let whole = shape.piece(&shape.sample);
    let cells = Cells::new(&whole, triangle_count.div_ceil(plan.region_triangles), shape.margin());
    let bins = Bins::fill(slices, &shape, &cells, &mut materials, &model.images, &progress.stage(0.0..SORTING_SHARE))?;

    let regions_at_once = (plan.regions_at_once)(bins.largest())?;

    let recipes = textures::plan(&mut materials.materials, &model.images, settings.lossless_textures);
    let tally =
        Tally::new(triangle_count as u64 + textures::work(&recipes, &model.images), progress.stage(SORTING_SHARE..1.0));
    let advance = |work: f32| tally.add(work);
    let simplified = |removed: usize| advance(removed as f32 * (1.0 - CLUSTERING_SHARE));
    let budget = Budget::of(&whole, triangle_count);

    Journal::with(plan.journal.as_deref(), &folder, |journal| {
        let missing: Vec<usize> = (0..cells.count()).filter(|&cell| !journal.has(cell)).collect();
        advance(triangle_count as f32 * (1.0 - missing.len() as f32 / cells.count() as f32))?;
        let baker = region::Baker { shape: &shape, materials: &materials, budget, advance: &advance };
        for batch in missing.chunks(regions_at_once) {
            batch.par_iter().try_for_each(|&cell| journal.put(cell, &baker.bake(cell, bins.get(cell)?)?))?;
        }
        drop(bins);

        let scratch = Arc::new(Scratch::new(&folder)?);
        let tiers = Tiers { journal, scratch: &scratch, materials: &materials, budget, progress: &simplified };
        let (groups, widest_gap) = tiers.join_all(cells.count(), plan.regions_per_tier)?;

        let mut warnings = model.warnings.clone();
        warnings.extend(warnings::of_cameras(model));
        warnings.extend(warnings::of_coarse_grids([&whole].into_iter(), settings.precision));
        warnings.extend(warnings::of_closed_gaps([(&whole, widest_gap)].into_iter()));
        let mesh = BakedMesh {
            grid: whole.grid,
            source_triangles: triangle_count as u64,
            has_colors: has_colors || materials.is_painted.contains(&true),
            shares_graph: false,
            is_solid: false,
            root: None,
            rig: None,
            in_bind_pose: None,
        };
        let graph = BakedGraph { groups, meshes: vec![0], resident_level: u8::MAX };
        let mut spool = Spool::in_folder(&folder);
        let mut directory = directory::lay_out(model, placed_bounds, &materials, vec![mesh], vec![graph], &mut spool)?;
        directory.clips = super::motion::sound_clips(model, &mut warnings).into();
        scratch.check()?;
        drop(scratch);

        let nodes = parts::divide(model, model, settings, &mut warnings).nodes;
        directory.parts = (!nodes.is_empty()).then_some(PartDirectory { nodes, geometry: None });
        directory.textures = textures::bake(&recipes, &model.images, &mut spool, &mut warnings, &advance)?;
        progress.report(1.0)?;
        Asset::assemble(&Directory { source_tag: settings.source_tag.clone(), warnings, ..directory }, spool)
    })
}
