//! Bakes one tile of a surface whose other tiles are baked apart from it, and at other times.
//!
//! The simplifier makes the fine levels, with the tile's border pinned. The caller gives the coarse ones, in which the
//! border thins out. Tiles that give the same [`Switch`] change there at the same moment, and so do not crack.

use glam::DVec3;

use super::graph::{BakedGroup, Ceiling};
use super::materials::Materials;
use super::pages::BakedGraph;
use super::partition::Weight;
use super::patch::{Draft, Patch};
use super::pieces::Piece;
use super::reduce::Errors;
use super::{directory, grid, regions, split};
use crate::asset::cluster::{Vertex, encode_normal};
use crate::asset::{Asset, Grid, MAX_GROUP_CLUSTERS, Sphere, Spool};
use crate::error::Result;
use crate::mesh::{Mesh, Model};
use crate::spatial::Bounds;
use crate::task::Progress;

/// Decides between two levels. From level to level, the spheres must nest and the errors must rise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Switch {
    pub center: DVec3,
    pub radius: f64,
    pub error: f64,
}

/// A level that the caller has made.
pub(crate) struct GivenLevel {
    /// With normals and colours.
    pub parts: Vec<Mesh>,
    /// One, if the parts replace all of the level before together. Otherwise each replaces its own forerunner, by its own.
    pub switches: Vec<Switch>,
}

pub(crate) struct Tile<'a> {
    /// Of one mesh.
    pub model: &'a Model,
    /// These two must be the same for all tiles: the box around all of them, and the grid's step.
    pub whole: Bounds,
    pub step: f64,
    /// The vertices that other tiles have too.
    pub border: &'a [u32],
    /// There must be one. The first has one switch.
    pub coarse_levels: &'a [GivenLevel],
}

pub(crate) fn bake_tile(tile: &Tile, progress: &Progress) -> Result<Asset> {
    let (materials, bounds) = (Materials::of(tile.model), tile.model.bounds());
    let piece = Piece::alone(0, &tile.model.meshes[0], grid::with_step(tile.whole, tile.step), bounds, tile.border);
    let first = &tile.coarse_levels[0];
    let (sphere, errors) = first.switches[0].on(&piece.grid);
    let triangles = first.parts.iter().map(|part| part.triangles.len()).sum();
    let ceiling = Ceiling { sphere, error: errors.error, triangles };
    let advance = |_| progress.report(0.0);
    let (graph, _) = regions::bake(&piece, &materials, regions::REGION_TRIANGLES, Some(ceiling), &advance)?;

    let (mut groups, drafts) = graph.into_parts();
    let resident_level = groups.iter().map(|group| group.level + 1).max().unwrap_or(0);
    let mut parts = vec![drafts];
    for (given, level) in tile.coarse_levels.iter().zip(resident_level..) {
        let replaced = if given.switches.len() == 1 { vec![parts.concat()] } else { parts };
        let finer_groups: Vec<u32> = (replaced.iter().zip(&given.switches))
            .map(|(drafts, switch)| append_groups(&mut groups, drafts, level, switch.on(&piece.grid)))
            .collect();
        let drafts_of = |(part, &finer): (&Mesh, &u32)| {
            let mut drafts = split::into_clusters(&patch_of(part, &piece.grid), &materials.materials, None);
            drafts.iter_mut().for_each(|draft| draft.cluster.finer_group = Some(finer));
            drafts
        };
        parts = given.parts.iter().zip(finer_groups.iter().cycle()).map(drafts_of).collect();
    }
    let sphere = Sphere::around(&groups.iter().map(|group| group.sphere).collect::<Vec<_>>());
    append_groups(
        &mut groups,
        &parts.concat(),
        resident_level + tile.coarse_levels.len() as u8,
        (sphere, Errors::OF_ROOT),
    );

    let graph = BakedGraph { groups, meshes: vec![0], resident_level };
    let meshes = directory::baked_meshes(vec![piece], tile.model);
    let mut spool = Spool::new();
    let directory = directory::lay_out(tile.model, bounds, &materials, meshes, vec![graph], &mut spool)?;
    Asset::assemble(&directory, spool)
}

impl Switch {
    fn on(&self, grid: &Grid) -> (Sphere, Errors) {
        let center = ((self.center - grid.origin) / grid.step).as_vec3();
        let error = (self.error / grid.step) as f32;
        (Sphere { center, radius: (self.radius / grid.step) as f32 }, Errors { distance: error, at_rest: error, error })
    }
}

/// As many groups as the clusters need. All are resident and alike, so they act as one. Gives the first's number.
fn append_groups(
    groups: &mut Vec<BakedGroup>,
    mut drafts: &[Draft],
    level: u8,
    (sphere, errors): (Sphere, Errors),
) -> u32 {
    let first = groups.len() as u32;
    while !drafts.is_empty() {
        let sums = drafts.iter().take(MAX_GROUP_CLUSTERS).scan(Weight::default(), |sum, draft| {
            *sum = sum.plus(Weight::of(draft));
            sum.fits_in_page().then_some(*sum)
        });
        let weight = sums.last().unwrap_or_default();
        let members = drafts.split_off(..weight.clusters).unwrap_or_default();
        groups.push(BakedGroup::new(members.iter(), weight, level, sphere, errors, None));
    }
    first
}

fn patch_of(mesh: &Mesh, grid: &Grid) -> Patch {
    let vertex = |number: usize| Vertex {
        position: grid::snap(mesh, grid, number as u32),
        normal: encode_normal(mesh.normals[number].into()),
        material: 0,
        color: mesh.colors[number],
        uv: [0; 4],
        tangent: Vertex::NO_TANGENT,
        anchor: 0,
    };
    Patch {
        vertices: (0..mesh.positions.len()).map(vertex).collect(),
        triangles: mesh.triangles.clone(),
        heritage: Vec::new(),
    }
}
