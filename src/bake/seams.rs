//! Keeps meshes that meet along an edge from cracking.
//!
//! Each draws its own level of detail, so the edges that they share stay at every level. Those
//! that are placed once are also baked in one space and on one grid. Then a shared vertex has the
//! same integers and the same transform in both, and lands on the same spot of the screen.

use std::borrow::Cow;

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use super::contacts::{self, Contact};
use super::grid;
use super::partition::Positions;
use super::sets::Sets;
use crate::asset::Grid;
use crate::mesh::{self, Mesh, Model};
use crate::spatial::Bounds;

/// A mesh as it is baked.
pub(super) struct Piece<'a> {
    pub mesh: Cow<'a, Mesh>,
    pub grid: Grid,
    /// Its longest side, in grid steps.
    pub extent: f32,
    pub pinned: Positions,
}

/// One for each mesh.
pub(super) fn pieces(model: &Model, precision: Option<f64>) -> Vec<Piece<'_>> {
    let placements = mesh::placements(&model.nodes);
    let contacts = contacts::find(model, &placements);
    let mut transforms = vec![Vec::new(); model.meshes.len()];
    placements.iter().for_each(|placement| transforms[placement.mesh].push(placement.transform));
    let only_transform = |mesh: usize| {
        if let [only] = transforms[mesh][..] { Some(only).filter(|only| only.inverse().is_finite()) } else { None }
    };

    let alone = |(mesh, contacts): (_, &Vec<Contact>)| {
        let bounds = Mesh::bounds(mesh, &DAffine3::IDENTITY);
        // Copies cannot share a grid, so theirs is as fine as can be.
        let step = precision.unwrap_or_else(|| if contacts.is_empty() { grid::step_for(mesh, bounds) } else { 0.0 });
        (Cow::Borrowed(mesh), grid::with_step(bounds, step), bounds)
    };
    let mut placed: Vec<(Cow<Mesh>, Grid, Bounds)> = model.meshes.par_iter().zip(&contacts).map(alone).collect();
    for set in meeting_sets(&contacts, |mesh| only_transform(mesh).is_some()) {
        let members: Vec<(usize, DAffine3)> =
            set.into_iter().filter_map(|mesh| Some((mesh, only_transform(mesh)?))).collect();
        let common_from_model = members[0].1.inverse();
        let own_bounds: Vec<Bounds> = members
            .iter()
            .map(|&(mesh, transform)| model.meshes[mesh].bounds(&(common_from_model * transform)))
            .collect();
        let bounds = own_bounds.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let meshes = members.iter().map(|&(mesh, transform)| {
            moved(&model.meshes[mesh], transform, &contacts[mesh], common_from_model, bounds.center())
        });
        let meshes: Vec<Mesh> = meshes.collect();
        let finest = meshes
            .iter()
            .zip(&own_bounds)
            .map(|(mesh, &bounds)| grid::step_for(mesh, bounds))
            .fold(f64::INFINITY, f64::min);
        let grid = grid::with_step(bounds, precision.unwrap_or(finest));
        for ((&(index, transform), mesh), bounds) in members.iter().zip(meshes).zip(own_bounds) {
            placed[index] = (Cow::Owned(mesh), Grid { frame: transform.inverse() * members[0].1, ..grid }, bounds);
        }
    }
    let pieces = placed.into_iter().zip(contacts).map(|((mesh, grid, bounds), contacts)| Piece {
        pinned: contacts.iter().map(|contact| grid::snap(&mesh, &grid, contact.vertex)).collect(),
        extent: (bounds.size().max_element() / grid.step) as f32,
        mesh,
        grid,
    });
    pieces.collect()
}

/// A mesh that meets others that are baked apart from it.
pub(super) fn tile<'a>(mesh: &'a Mesh, grid: Grid, border: &[u32]) -> Piece<'a> {
    Piece {
        mesh: Cow::Borrowed(mesh),
        grid,
        extent: (mesh.bounds(&DAffine3::IDENTITY).size().max_element() / grid.step) as f32,
        pinned: border.iter().map(|&vertex| grid::snap(mesh, &grid, vertex)).collect(),
    }
}

/// The sets of two or more meshes that are linked by contacts, among those that `can_join`.
fn meeting_sets(contacts: &[Vec<Contact>], can_join: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let mut linked = Sets::new(contacts.len());
    for (mesh, contacts) in contacts.iter().enumerate().filter(|&(mesh, _)| can_join(mesh)) {
        contacts
            .iter()
            .filter(|contact| can_join(contact.first_mesh))
            .for_each(|contact| linked.join(mesh, contact.first_mesh));
    }
    let mut sets = vec![Vec::new(); contacts.len()];
    (0..contacts.len()).for_each(|mesh| sets[linked.first(mesh)].push(mesh));
    sets.into_iter().filter(|set| set.len() > 1).collect()
}

/// The mesh in the common space, about `origin`, with its shared vertices exactly where its neighbours have them.
fn moved(
    mesh: &Mesh,
    model_from_mesh: DAffine3,
    contacts: &[Contact],
    common_from_model: DAffine3,
    origin: DVec3,
) -> Mesh {
    let transform = common_from_model * model_from_mesh;
    let mut moved = Mesh { origin, ..mesh.clone() };
    for position in &mut moved.positions {
        *position =
            (transform.transform_point3(mesh.origin + Vec3::from(*position).as_dvec3()) - origin).as_vec3().into();
    }
    for contact in contacts {
        moved.positions[contact.vertex as usize] =
            (common_from_model.transform_point3(contact.point) - origin).as_vec3().into();
    }
    let for_normals = transform.matrix3.inverse().transpose();
    moved.normals.iter_mut().for_each(|normal| {
        *normal = (for_normals * Vec3::from(*normal).as_dvec3()).normalize_or_zero().as_vec3().into()
    });
    if transform.matrix3.determinant() < 0.0 {
        moved.triangles.iter_mut().for_each(|corners| corners.reverse());
    }
    moved
}
