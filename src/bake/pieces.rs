//! Divides a model into the pieces that are baked apart, so that meshes that meet along an edge do not crack.
//!
//! Meshes that meet and are placed once become one piece, in one space and on one grid. Their seams simplify like any
//! other edge, and a shared vertex has the same integers and the same transform in both, so it lands on the same spot of
//! the screen. A mesh that has copies or moves draws its own level of detail, so the edges that it shares stay at every level.

use std::borrow::Cow;

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use super::contacts::{self, Contact, Contacts};
use super::partition::Positions;
use super::skin::Rigging;
use super::{grid, motion};
use crate::asset::Grid;
use crate::mesh::{self, Mesh, Model};
use crate::spatial::Bounds;

/// What gets one LOD graph.
pub(super) struct Piece<'a> {
    pub mesh: Cow<'a, Mesh>,
    pub grid: Grid,
    /// Its longest side, in grid steps.
    pub extent: f32,
    /// The median length of its edges, in the mesh's units.
    pub median_edge: f64,
    /// Positions that must stay at every level.
    pub pinned: Positions,
    /// In the order of their triangles.
    pub members: Vec<Member>,
    /// Empty, or for each vertex its [paint](crate::asset::paint).
    pub paint: Vec<[u8; 4]>,
    /// If it bends. Then it is one mesh.
    pub rigging: Option<Rigging>,
}

/// One of the model's meshes in a piece.
pub(super) struct Member {
    pub mesh: usize,
    /// From the piece's space to the mesh's.
    pub frame: DAffine3,
    /// See [`BakedMesh`](crate::asset::BakedMesh).
    pub in_bind_pose: Option<u32>,
    /// Where its triangles end among the piece's.
    end: u32,
}

impl<'a> Piece<'a> {
    /// Of one mesh, whose vertices in `pinned` stay. `bounds` is its own box.
    pub fn alone(index: usize, mesh: &'a Mesh, grid: Grid, bounds: Bounds, pinned: &[u32]) -> Self {
        Self::of_one(index, Cow::Borrowed(mesh), grid, bounds, pinned)
    }

    /// Likewise, on the grid that suits it.
    pub fn on_own_grid(index: usize, mesh: Cow<'a, Mesh>, precision: Option<f64>, pinned: &[u32]) -> Self {
        let bounds = mesh.bounds(&DAffine3::IDENTITY);
        // It cannot share a grid with the meshes that it meets, so then its own is as fine as can be.
        let step = precision.unwrap_or_else(|| if pinned.is_empty() { grid::step_for(&mesh, bounds) } else { 0.0 });
        Self::of_one(index, mesh, grid::with_step(bounds, step), bounds, pinned)
    }

    fn of_one(index: usize, mesh: Cow<'a, Mesh>, grid: Grid, bounds: Bounds, pinned: &[u32]) -> Self {
        let member =
            Member { mesh: index, frame: DAffine3::IDENTITY, in_bind_pose: None, end: mesh.triangles.len() as u32 };
        Self::new(mesh, grid, bounds, pinned, vec![member])
    }

    fn new(mesh: Cow<'a, Mesh>, grid: Grid, bounds: Bounds, pinned: &[u32], members: Vec<Member>) -> Self {
        Self {
            pinned: pinned.iter().map(|&vertex| grid::snap(&mesh, &grid, vertex)).collect(),
            extent: (bounds.size().max_element() / grid.step) as f32,
            median_edge: grid::median_edge(&mesh),
            paint: Vec::new(),
            rigging: None,
            mesh,
            grid,
            members,
        }
    }

    pub fn member_of(&self, triangle: u32) -> u32 {
        self.members.partition_point(|member| member.end <= triangle) as u32
    }
}

/// Each mesh is in one of them. Only the first `own_meshes` may meet: the rest were cut off from those, to be baked apart.
pub(super) fn of(model: &Model, own_meshes: usize, precision: Option<f64>) -> Vec<Piece<'_>> {
    let mut placements = mesh::placements(&model.nodes);
    placements.retain(|placement| placement.mesh < own_meshes);
    let mut transforms = vec![Vec::new(); model.meshes.len()];
    placements.iter().for_each(|placement| transforms[placement.mesh].push(placement.transform));
    let mut moves: Vec<bool> = model.meshes.iter().map(|mesh| mesh.deformation.is_some()).collect();
    let moving_nodes = motion::moving_nodes(model);
    placements.iter().for_each(|placement| moves[placement.mesh] |= moving_nodes[placement.node]);
    let can_join = |mesh: usize| !moves[mesh] && matches!(transforms[mesh][..], [only] if only.inverse().is_finite());
    let Contacts { of_mesh: contacts, mut linked } = contacts::find(model, &placements, can_join);
    let mut sets = vec![Vec::new(); model.meshes.len()];
    (0..model.meshes.len()).for_each(|mesh| sets[linked.first(mesh)].push(mesh));

    let piece_of = |set: &Vec<usize>| match set[..] {
        [] => None,
        [index] => {
            let pinned: Vec<u32> = contacts[index].iter().map(|contact| contact.vertex).collect();
            Some(Piece::on_own_grid(index, Cow::Borrowed(&model.meshes[index]), precision, &pinned))
        }
        _ => Some(joined(model, set.iter().map(|&mesh| (mesh, transforms[mesh][0])).collect(), &contacts, precision)),
    };
    sets.par_iter().filter_map(piece_of).collect()
}

/// Meshes, each with its place in the model, as one in the space of the first.
fn joined<'a>(
    model: &Model,
    set: Vec<(usize, DAffine3)>,
    contacts: &[Vec<Contact>],
    precision: Option<f64>,
) -> Piece<'a> {
    let (model_from_common, common_from_model) = (set[0].1, set[0].1.inverse());
    let own_bounds: Vec<Bounds> =
        set.iter().map(|&(mesh, transform)| model.meshes[mesh].bounds(&(common_from_model * transform))).collect();
    let bounds = own_bounds.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    let (mut whole, mut members, mut pinned) = (Mesh::default(), Vec::new(), Vec::new());
    let mut finest = f64::INFINITY;
    for ((index, transform), own_bounds) in set.into_iter().zip(own_bounds) {
        let mesh = moved(&model.meshes[index], transform, &contacts[index], common_from_model, bounds.center());
        let own_pinned = contacts[index].iter().filter(|contact| contact.is_pinned);
        pinned.extend(own_pinned.map(|contact| whole.positions.len() as u32 + contact.vertex));
        finest = finest.min(grid::step_for(&mesh, own_bounds));
        whole.append(&mesh, &DAffine3::IDENTITY);
        let frame = transform.inverse() * model_from_common;
        members.push(Member { mesh: index, frame, in_bind_pose: None, end: whole.triangles.len() as u32 });
    }
    Piece::new(Cow::Owned(whole), grid::with_step(bounds, precision.unwrap_or(finest)), bounds, &pinned, members)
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
    moved.tangents.iter_mut().for_each(|tangent| *tangent = crate::mesh::moved_tangent(*tangent, &transform));
    if transform.matrix3.determinant() < 0.0 {
        moved.triangles.iter_mut().for_each(|corners| corners.reverse());
    }
    moved
}
