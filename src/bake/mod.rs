//! Models to assets: clusters, the LOD graph, the bounds tree and pages.

mod graph;
mod grid;
mod measure;
mod normals;
mod pages;
mod partition;
mod patch;
mod reduce;
mod simplify;
mod source;
mod spatial;
mod split;
mod surface;
#[cfg(test)]
mod tests;
mod tree;
mod weld;
mod wide;

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::asset::{Asset, BakedMesh, Directory};
use crate::error::{Result, ensure};
use crate::mesh::Model;

/// The share of the work that comes before the first simplification.
const CLUSTERING_SHARE: f32 = 0.2;

/// Bakes a model on rayon's current thread pool. The result is the same at any thread count.
///
/// It is an error if the model has no triangle, an index out of range or a position that is not finite.
pub fn bake(model: &Model) -> Result<Asset> {
    bake_with_progress(model, |_| {})
}

/// Like [`bake`], and tells `progress` the share of the work that is done, from any thread.
pub fn bake_with_progress(model: &Model, progress: impl Fn(f32) + Sync) -> Result<Asset> {
    model.validate()?;
    ensure!(model.triangle_count() > 0, "it has no triangles");
    let total: usize = model.meshes.iter().map(|mesh| mesh.triangles.len()).sum();
    let done = AtomicU64::new(0);
    let advance = |triangles: usize, share: f32| {
        let work = (triangles as f32 * share) as u64;
        progress(((done.fetch_add(work, Ordering::Relaxed) + work) as f32 / total as f32).min(1.0));
    };

    let bake_mesh = |mesh| {
        let grid = grid::choose(mesh);
        let clusters = source::clusters(mesh, &grid, &model.materials);
        advance(mesh.triangles.len(), CLUSTERING_SHARE);
        (grid, graph::build(clusters, &model.materials, &|removed| advance(removed, 1.0 - CLUSTERING_SHARE)))
    };
    let (grids, graphs): (Vec<_>, Vec<_>) = model.meshes.par_iter().map(bake_mesh).unzip();
    let paged = pages::paginate(graphs);
    ensure!(!paged.groups.is_empty(), "all of its triangles are degenerate");

    let mut nodes = Vec::new();
    let meshes = model.meshes.iter().zip(grids).zip(paged.groups_of_mesh).map(|((mesh, grid), members)| BakedMesh {
        grid,
        source_triangles: mesh.triangles.len() as u64,
        has_colors: !mesh.colors.is_empty(),
        root: tree::append(members, &paged.groups, &mut nodes),
    });
    let directory = Directory {
        bounds: model.bounds(),
        materials: model.materials.clone(),
        nodes: model.nodes.clone(),
        meshes: meshes.collect(),
        groups: paged.groups,
        tree: nodes,
        pages: paged.pages,
    };
    progress(1.0);
    if knob("LEVELS", 0.0) > 0.0 { report(&directory, &paged.bytes); }
    Asset::assemble(&directory, paged.bytes)
}

pub(crate) fn knob(name: &str, default: f32) -> f32 { // KNOB
    static V: std::sync::OnceLock<Vec<(String, f32)>> = std::sync::OnceLock::new();
    V.get_or_init(|| std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?))).collect()).iter().find(|(k, _)| k == name).map_or(default, |x| x.1)
}
fn report(d: &Directory, bytes: &[u8]) { // KNOB
    let a = Asset::assemble(d, bytes.to_vec()).unwrap();
    let cl: Vec<(f32, f32, usize)> = (0..d.pages.len()).flat_map(|p| { let c = a.read_page(p).unwrap(); let g = &d.groups[d.pages[p].groups.start as usize..d.pages[p].groups.end as usize];
        g.iter().flat_map(|g| std::iter::repeat_n(g.error, g.cluster_count as usize)).zip(c).map(|(e, c)| (c.finer_group.map_or(0.0, |f| d.groups[f as usize].error), e, c.triangles.len())).collect::<Vec<_>>() }).collect();
    let size = (d.groups.iter().fold(crate::asset::cluster::GridBox::EMPTY, |a, g| a.union(g.bounds))).size().max_element();
    eprintln!("  {}", [4096, 2048, 1024, 512, 256, 128, 64, 32, 16, 8, 4].map(|px| { let t = size / px as f32; format!("{px}:{}", cl.iter().filter(|c| c.0 <= t && c.1 > t).map(|c| c.2).sum::<usize>()) }).join(" "));
}
pub(crate) struct Knobs { reg: f32, beyond: f32, normal: f32, least: f32, slack: f32, quad: f32, len: f32, volume: f32, fold: f32, rough: f32, rim: f32, border: f32 } // KNOB
pub(crate) static K: std::sync::LazyLock<Knobs> = std::sync::LazyLock::new(|| Knobs { reg: knob("REG", 2e-3), beyond: knob("BEYOND", 4.0), normal: knob("NORMAL", 0.05), least: knob("LEAST", 0.5), slack: knob("SLACK", 1.15), quad: knob("QUAD", 2.0), len: knob("LEN", 0.002), volume: knob("VOLUME", 0.6), fold: knob("FOLD", 0.2), rough: knob("ROUGH", 0.6), rim: knob("RIM", -0.8), border: knob("BORDER", 2.0) });
