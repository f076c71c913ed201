//! What all formats do with skins, morph targets and clips.

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::companions::Companions;
use crate::error::Error;
use crate::mesh::{Channel, Deformation, Influence, Mesh, MorphOffset, MorphTarget, moved_tangent};
use crate::spatial::Bounds;

/// Of the mesh's size. A default pose that is this near to the bind pose is taken for it: inverse bind matrices are stored rounded.
const SAME_POSE: f64 = 3e-5;

/// Gives the vertices from `first` on what some vertices of `from` have. Its lists must be in the order of their vertices.
pub(super) fn append(to: &mut Deformation, first: usize, from: &Deformation, chosen: &[u32]) {
    fn of_vertex<T>(list: &[T], vertex: u32, key: fn(&T) -> u32) -> impl Iterator<Item = &T> {
        list[list.partition_point(|own| key(own) < vertex)..].iter().take_while(move |own| key(own) == vertex)
    }
    let pairs = || chosen.iter().copied().zip(first as u32..);
    for (old, vertex) in pairs() {
        to.influences
            .extend(of_vertex(&from.influences, old, |own| own.vertex).map(|own| Influence { vertex, ..*own }));
    }
    for (number, target) in from.targets.iter().enumerate() {
        if number == to.targets.len() {
            to.targets.push(MorphTarget { weight: target.weight, offsets: Vec::new() });
        }
        for (old, vertex) in pairs().take_while(|_| !target.offsets.is_empty()) {
            let own = of_vertex(&target.offsets, old, |own| own.vertex);
            to.targets[number].offsets.extend(own.map(|own| MorphOffset { vertex, ..*own }));
        }
    }
    if let Some(from) = &from.bind_pose {
        let to = to.bind_pose.get_or_insert_default();
        extend(&mut to.positions, first, &from.positions, chosen, [0.0; 3]);
        extend(&mut to.normals, first, &from.normals, chosen, [0.0; 3]);
        extend(&mut to.tangents, first, &from.tangents, chosen, [0.0; 4]);
    }
}

/// Appends the chosen of an attribute's values to a list that is to have `first`. One that only one side has is `absent` in the other.
pub(super) fn extend<T: Copy>(all: &mut Vec<T>, first: usize, values: &[T], chosen: &[u32], absent: T) {
    if !(all.is_empty() && values.is_empty()) {
        all.resize(first, absent);
        all.extend(chosen.iter().map(|&vertex| values.get(vertex as usize).copied().unwrap_or(absent)));
    }
}

/// Takes a skinned mesh's bind pose from the file's space into its own, and drops it if it is then the default pose, as it mostly is.
///
/// `defaults` has for each joint the transform from the bind pose to the default one.
pub(super) fn align_bind_pose(mesh: &mut Mesh, defaults: &[DAffine3]) {
    let Some(Deformation { joints, influences, targets, bind_pose }) = mesh.deformation.as_deref_mut() else { return };
    let Some(bound) = bind_pose else { return };
    let used = influences.iter().filter_map(|influence| defaults.get(usize::from(influence.joint)).copied());
    let mesh_from_file = used.into_iter().find(|default| default.inverse().is_finite()).unwrap_or_default();
    let file_from_mesh = mesh_from_file.inverse();
    joints.iter_mut().for_each(|joint| joint.joint_from_mesh *= file_from_mesh);

    let (for_normals, is_bound) = (for_normals(mesh_from_file.matrix3), have_weights(influences, mesh.positions.len()));
    for (vertex, position) in bound.positions.iter_mut().enumerate() {
        if !is_bound[vertex] {
            *position = mesh.positions[vertex];
            continue;
        }
        *position = (mesh_from_file.transform_point3(Vec3::from(*position).into()) - mesh.origin).as_vec3().into();
        bound.normals.get_mut(vertex).into_iter().for_each(|normal| *normal = turn(for_normals, *normal));
        bound
            .tangents
            .get_mut(vertex)
            .into_iter()
            .for_each(|tangent| *tangent = moved_tangent(*tangent, &mesh_from_file));
    }
    turn_offsets(targets, mesh_from_file.matrix3, |vertex| is_bound[vertex]);

    let points = |positions: &[[f32; 3]]| positions.iter().map(|&own| DVec3::from(Vec3::from(own))).collect::<Vec<_>>();
    let (own, others) = (points(&mesh.positions), points(&bound.positions));
    let tolerance = SAME_POSE * own.iter().copied().collect::<Bounds>().size().max_element();
    if own.iter().zip(&others).all(|(own, other)| own.abs_diff_eq(*other, tolerance)) {
        *bind_pose = None;
    }
}

/// For each of so many vertices, whether a joint moves it.
pub(super) fn have_weights(influences: &[Influence], vertex_count: usize) -> Vec<bool> {
    let mut are_moved = vec![false; vertex_count];
    influences.iter().for_each(|influence| are_moved[influence.vertex as usize] = true);
    are_moved
}

/// Takes the offsets of some vertices into another space, unless that is flat.
pub(super) fn turn_offsets(targets: &mut [MorphTarget], linear: DMat3, is_chosen: impl Fn(usize) -> bool) {
    let (for_normals, offsets) = (for_normals(linear), targets.iter_mut().flat_map(|target| &mut target.offsets));
    for offset in offsets.filter(|own| for_normals.is_finite() && is_chosen(own.vertex as usize)) {
        offset.position = turn(linear, offset.position);
        offset.normal = turn(for_normals, offset.normal);
    }
}

/// It leaves out the scale that all axes share, since a normal and its offsets are added before they are made unit vectors.
fn for_normals(linear: DMat3) -> DMat3 {
    linear.inverse().transpose() * linear.determinant().abs().cbrt()
}

fn turn(matrix: DMat3, vector: [f32; 3]) -> [f32; 3] {
    (matrix * Vec3::from(vector).as_dvec3()).as_vec3().to_array()
}

/// None, with a warning, if its keys cannot be played.
pub(super) fn checked(channel: Channel, clip: usize, companions: &mut Companions) -> Option<Channel> {
    let omit = |fault| companions.omit(format!("a channel of clip {clip}, since {}", Error::from(fault)));
    channel.check().map_err(omit).ok().map(|()| channel.shortened())
}
