//! From a mesh's deformation to its rig, and a binding for each vertex.

use std::borrow::Cow;
use std::sync::OnceLock;

use glam::{DAffine3, Vec3};
use rustc_hash::FxHashMap;

use super::pieces::Piece;
use super::skin::Rigging;
use super::{grid, probes};
use crate::asset::binding::{Binding, MOST_INFLUENCES, WEIGHT_STEPS};
use crate::asset::cluster::GridBox;
use crate::asset::{Offset, Rig};
use crate::mesh::{Deformation, Influence, Joint, Mesh, Model};

/// A vertex that loses more of its weight than this is worth a warning.
const NOTABLE_LOSS: f32 = 0.01;

/// Gives the pieces that bend their rigs. A mesh with a bind pose stays as it is, and gets a twin that bends: a further mesh,
/// after all of the model's.
pub(super) fn apply(pieces: &mut Vec<Piece>, model: &Model, precision: Option<f64>, warnings: &mut Vec<String>) {
    let (placed_probes, mut twins) = (OnceLock::new(), Vec::new());
    for piece in pieces.iter_mut() {
        let number = piece.members[0].mesh;
        let Some(deformation) = &model.meshes[number].deformation else { continue };
        let Some(node) = model.nodes.iter().position(|node| node.mesh == Some(number)) else { continue };
        let piece = match twin(piece, deformation, model.meshes.len() + twins.len(), precision) {
            Some(twin) => {
                piece.members[0].in_bind_pose = Some(twin.members[0].mesh as u32);
                twins.push_mut(twin)
            }
            None => piece,
        };
        let (rig, bindings, lossy) = bind(deformation, piece.mesh.positions.len(), piece.grid.step);
        if lossy > 0 {
            warnings.push(format!(
                "{lossy} vertices of mesh {number} have over {MOST_INFLUENCES} joints, and keep the strongest"
            ));
        }
        let placed: &Vec<Vec<DAffine3>> = placed_probes
            .get_or_init(|| probes::poses(model).iter().map(|pose| pose.in_model_space(&model.nodes)).collect());
        let probes = placed.iter().zip(probes::weights(model, number, &rig.rest_weights));
        let probes = probes.map(|(placed, weights)| rig.posed(&piece.grid.mesh_from_grid(), node, placed, &weights));
        let probes = probes.filter(|probe| probe.joints.iter().all(DAffine3::is_finite)).collect();
        piece.rigging = Some(Rigging { rig, bindings, probes });
    }
    pieces.append(&mut twins);
}

/// It keeps the same vertices in place, so that it meets its neighbours wherever the mesh itself does.
fn twin<'a>(piece: &Piece, deformation: &Deformation, number: usize, precision: Option<f64>) -> Option<Piece<'a>> {
    let bind_pose = deformation.bind_pose.clone()?;
    let is_pinned = |vertex: &u32| piece.pinned.contains(&grid::snap(&piece.mesh, &piece.grid, *vertex));
    let pinned: Vec<u32> = (0..piece.mesh.positions.len() as u32).filter(is_pinned).collect();
    let mesh = Mesh {
        positions: bind_pose.positions,
        normals: bind_pose.normals,
        tangents: bind_pose.tangents,
        deformation: None,
        ..Mesh::clone(&piece.mesh)
    };
    Some(Piece::on_own_grid(number, Cow::Owned(mesh), precision, &pinned))
}

/// Also counts the vertices that have lost a notable share of their weight. The rig's boxes are left empty.
fn bind(deformation: &Deformation, vertex_count: usize, step: f64) -> (Rig, Vec<Binding>, usize) {
    let mut joints = deformation.joints.clone();
    let mut unbound = Binding::default();
    unbound.influences[0] = [joints.len() as u16, WEIGHT_STEPS];
    let (mut bindings, mut influences, mut lossy) = (vec![unbound; vertex_count], deformation.influences.clone(), 0);
    influences.sort_by_key(|influence| (influence.vertex, influence.joint));
    for own in influences.chunk_by(|a, b| a.vertex == b.vertex) {
        let (binding, loss) = rounded(own);
        bindings[own[0].vertex as usize] = binding;
        lossy += usize::from(loss > NOTABLE_LOSS);
    }
    if joints.is_empty() || bindings.contains(&unbound) {
        joints.push(Joint::OF_MESH);
    }
    let (unit, offsets) = lay_out_offsets(deformation, &mut bindings);
    let rig = Rig {
        boxes: vec![GridBox::EMPTY; joints.len()],
        joints,
        rest_weights: deformation.targets.iter().map(|target| target.weight).collect(),
        reaches: Vec::new(),
        offset_step: (f64::from(unit) / step).min(1e11) as f32,
        offsets,
    };
    (rig.with_reaches(), bindings, lossy)
}

/// Of one vertex's influences, which are in the order of their joints. Also gives the share of the weight that is left out.
fn rounded(influences: &[Influence]) -> (Binding, f32) {
    let by_joint = influences.chunk_by(|a, b| a.joint == b.joint);
    let mut weights: Vec<(u16, f64)> =
        by_joint.map(|same| (same[0].joint, same.iter().map(|own| f64::from(own.weight)).sum())).collect();
    let sum = |weights: &[(u16, f64)]| weights.iter().map(|own| own.1).sum::<f64>();
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    let all = sum(&weights);
    weights.truncate(MOST_INFLUENCES);
    let kept = sum(&weights);
    let steps =
        weights.iter().map(|&(joint, weight)| [joint, (weight / kept * f64::from(WEIGHT_STEPS)).round() as u16]);
    let mut steps: Vec<[u16; 2]> = steps.filter(|[_, weight]| *weight > 0).collect();
    // The strongest takes up the rounding.
    steps[0][1] = WEIGHT_STEPS - steps[1..].iter().map(|[_, weight]| weight).sum::<u16>();
    steps.sort_unstable();
    let mut binding = Binding::default();
    binding.influences[..steps.len()].copy_from_slice(&steps);
    (binding, (1.0 - kept / all) as f32)
}

/// A run for each vertex that morphs, which those that morph alike share. Also gives the length of their unit.
fn lay_out_offsets(deformation: &Deformation, bindings: &mut [Binding]) -> (f32, Vec<Offset>) {
    let all = || {
        deformation
            .targets
            .iter()
            .zip(0..)
            .flat_map(|(own, target)| own.offsets.iter().map(move |offset| (target, offset)))
    };
    let longest = all().map(|(_, offset)| Vec3::from(offset.position).abs().max_element()).fold(0.0, f32::max);
    let unit = (longest / f32::from(i16::MAX)).max(f32::MIN_POSITIVE);
    let in_steps = |value: [f32; 3], step: f32| value.map(|part| (part / step).round() as i16);
    let stored = all().map(|(target, own)| {
        let (position, normal) = (in_steps(own.position, unit), in_steps(own.normal, Offset::NORMAL_STEPS.recip()));
        (own.vertex, Offset { position, target, normal, is_last: 0 })
    });
    let mut stored: Vec<(u32, Offset)> = stored.filter(|(_, own)| [own.position, own.normal] != [[0; 3]; 2]).collect();
    stored.sort_by_key(|(vertex, _)| *vertex);
    stored.dedup_by_key(|(vertex, offset)| (*vertex, offset.target));
    let (mut offsets, mut known) = (Vec::new(), FxHashMap::default());
    for own in stored.chunk_by(|a, b| a.0 == b.0) {
        let mut run: Vec<Offset> = own.iter().map(|(_, offset)| *offset).collect();
        run[own.len() - 1].is_last = 1;
        bindings[own[0].0 as usize].offsets = *known.entry(run).or_insert_with_key(|run| {
            offsets.extend(run);
            (offsets.len() - run.len()) as u32 + 1
        });
    }
    (unit, offsets)
}
