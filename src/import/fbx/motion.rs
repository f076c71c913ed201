//! An FBX file's skins, blend shapes and takes.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::geometry::Corner;
use crate::import::companions::Companions;
use crate::import::deformations;
use crate::import::flaws::{BAD_TARGET, BAD_WEIGHT};
use crate::mesh::{BindPose, Channel, Clip, Deformation, Influence, Joint, Mesh, MorphOffset, MorphTarget, Property};

/// Keys a second, where curves cannot be kept as they are. FBX turns by Euler angles, so a fast limb leaves the shortest arc even
/// between keys that are a frame apart. A take that is too long for one rate gets the next.
const RESAMPLE_RATES: [f64; 2] = [240.0, 24.0];
/// A key is dropped if its neighbours tell it to within this.
const KEY_TOLERANCE: f64 = 2e-5;

/// From a node's `typed_id` to its index in the model.
pub(super) type Places = FxHashMap<u32, usize>;

pub(super) fn affine(matrix: &ufbx::Matrix) -> DAffine3 {
    let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = *matrix;
    DAffine3::from_cols_array(&[m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23])
}

fn vector(vector: &ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| deformer.channels.iter()).map(|channel| &**channel)
}

/// Gives a mesh its deformation. `corners` has one for each of its vertices.
pub(super) fn deform(
    mesh: &mut Mesh,
    source: &ufbx::Mesh,
    corners: &[Corner],
    places: &Places,
    companions: &mut Companions,
) {
    let mut deformation = Deformation::default();
    let mut morphed: Vec<DVec3> = corners.iter().map(|corner| vector(&source.vertices[corner.point])).collect();
    // Each shape is a target, also those between a channel's ends.
    for key in channels(source).flat_map(|channel| &channel.keyframes) {
        let offsets = offsets(&key.shape, corners, companions);
        for offset in &offsets {
            morphed[offset.vertex as usize] += glam::Vec3::from(offset.position).as_dvec3() * key.effective_weight;
        }
        deformation.targets.push(MorphTarget { weight: key.effective_weight as f32, offsets });
    }
    let mut defaults = Vec::new();
    if let Some(skin) = source.skin_deformers.first() {
        if skin.vertices.iter().any(|vertex| vertex.dq_weight > 0.0) {
            companions.omit("dual quaternions, in place of which a moving skin blends linearly");
        }
        if source.skin_deformers.len() > 1 {
            companions.omit("all of a mesh's skins but the first");
        }
        defaults.extend(skin.clusters.iter().map(|cluster| affine(&cluster.geometry_to_world)));
        deformation.joints.extend(skin.clusters.iter().zip(&defaults).map(|(cluster, &default)| {
            let node = cluster.bone_node.as_ref().and_then(|bone| places.get(&bone.element.typed_id)).copied();
            Joint { node, joint_from_mesh: if node.is_some() { affine(&cluster.geometry_to_bone) } else { default } }
        }));
        deformation.influences = influences(skin, corners, companions);
        // ufbx has put the vertices that no joint moves into the world.
        if let Some(node) = source.element.instances.first() {
            let is_bound = deformations::have_weights(&deformation.influences, corners.len());
            let linear = affine(&node.geometry_to_world).matrix3;
            deformations::turn_offsets(&mut deformation.targets, linear, |vertex| !is_bound[vertex]);
        }
        let normal = |corner: &Corner| {
            let index = *source.vertex_normal.indices.get(corner.index)? as usize;
            Some(vector(source.vertex_normal.values.get(index)?).as_vec3().to_array())
        };
        deformation.bind_pose = Some(BindPose {
            positions: morphed.iter().map(|position| position.as_vec3().into()).collect(),
            normals: corners.iter().take(mesh.normals.len()).map(|corner| normal(corner).unwrap_or_default()).collect(),
            tangents: Vec::new(),
        });
    }
    mesh.deformation = (deformation != Deformation::default()).then(|| deformation.into());
    deformations::align_bind_pose(mesh, &defaults);
}

fn offsets(shape: &ufbx::BlendShape, corners: &[Corner], companions: &mut Companions) -> Vec<MorphOffset> {
    let places: FxHashMap<usize, usize> = shape.offset_vertices.iter().map(|&point| point as usize).zip(0..).collect();
    let offsets = corners.iter().zip(0..).filter_map(|(corner, vertex)| {
        let place = *places.get(&corner.point)?;
        let share = shape.offset_weights.get(place).copied().unwrap_or(1.0);
        let [position, normal] = [&shape.position_offsets, &shape.normal_offsets]
            .map(|list| (list.get(place).map_or(DVec3::ZERO, vector) * share).as_vec3());
        if !(position.is_finite() && normal.is_finite()) {
            companions.flaws.note_at(BAD_TARGET, format_args!("{:?}", &*shape.element.name));
            return None;
        }
        Some(MorphOffset { vertex, position: position.into(), normal: normal.into() })
    });
    offsets.collect()
}

fn influences(skin: &ufbx::SkinDeformer, corners: &[Corner], companions: &mut Companions) -> Vec<Influence> {
    let mut influences = Vec::new();
    for (corner, vertex) in corners.iter().zip(0..) {
        let Some(own) = skin.vertices.get(corner.point) else { continue };
        for weight in skin.weights.iter().skip(own.weight_begin as usize).take(own.num_weights as usize) {
            let has_bone =
                skin.clusters.get(weight.cluster_index as usize).is_some_and(|cluster| cluster.bone_node.is_some());
            let (joint, weight) = (weight.cluster_index as u16, weight.weight as f32);
            if !(0.0..f32::INFINITY).contains(&weight) {
                companions.flaws.note_at(BAD_WEIGHT, format_args!("vertex {}", corner.point));
            } else if has_bone && weight > 0.0 {
                influences.push(Influence { vertex, joint, weight });
            }
        }
    }
    influences
}

/// One for each take. `showing` has the model's nodes that show a mesh, each with that.
pub(super) fn clips(
    scene: &ufbx::Scene,
    places: &Places,
    showing: &[(usize, &ufbx::Mesh)],
    memory_limit: usize,
    companions: &mut Companions,
) -> Vec<Clip> {
    let (mut clips, mut bytes_left) = (Vec::new(), memory_limit);
    for (number, stack) in scene.anim_stacks.iter().enumerate() {
        let limited = || ufbx::AllocatorOpts { memory_limit: bytes_left.max(1), ..Default::default() };
        let options = |rate: f64| ufbx::BakeOpts {
            temp_allocator: limited(),
            result_allocator: limited(),
            trim_start_time: true,
            resample_rate: rate,
            minimum_sample_rate: rate,
            max_keyframe_segments: rate as usize,
            key_reduction_enabled: true,
            key_reduction_rotation: true,
            key_reduction_threshold: KEY_TOLERANCE,
            ..Default::default()
        };
        let mut channels = Vec::new();
        match RESAMPLE_RATES.iter().find_map(|&rate| ufbx::bake_anim(scene, &stack.anim, options(rate)).ok()) {
            Some(baked) => {
                let of_nodes = baked.nodes.iter().filter_map(|node| Some(of_node(node, *places.get(&node.typed_id)?)));
                let of_meshes = showing.iter().filter_map(|&(node, mesh)| of_mesh(&baked, node, mesh));
                let all = of_nodes.flatten().chain(of_meshes).filter(|channel| !channel.times.is_empty());
                channels.extend(all.filter_map(|channel| deformations::checked(channel, number, companions)));
            }
            None => {
                companions.omit(format!("the channels of clip {number}, which are damaged or take too much memory"))
            }
        }
        bytes_left =
            bytes_left.saturating_sub(channels.iter().map(|own: &Channel| 2 * size_of_val(&own.values[..])).sum());
        clips.push(Clip::new(stack.element.name.to_string(), channels));
    }
    // Exporters write a take also where nothing moves.
    if clips.iter().all(|clip| clip.channels.is_empty()) { Vec::new() } else { clips }
}

fn of_node(baked: &ufbx::BakedNode, node: usize) -> [Channel; 3] {
    let of_vectors = |property, keys: &[ufbx::BakedVec3]| {
        let values = keys.iter().flat_map(|key| vector(&key.value).as_vec3().to_array()).collect();
        Channel::new(node, property, keys.iter().map(|key| key.time as f32).collect(), values)
    };
    let rotations = baked.rotation_keys.iter().flat_map(|key| [key.value.x, key.value.y, key.value.z, key.value.w]);
    let times = baked.rotation_keys.iter().map(|key| key.time as f32).collect();
    [
        of_vectors(Property::Translation, &baked.translation_keys),
        Channel::new(node, Property::Rotation, times, rotations.map(|part| part as f32).collect()),
        of_vectors(Property::Scale, &baked.scale_keys),
    ]
}

/// The weights of all its targets, at each time at which one of its channels has a key or passes a shape.
fn of_mesh(baked: &ufbx::BakedAnim, node: usize, mesh: &ufbx::Mesh) -> Option<Channel> {
    let curve_of = |channel: &ufbx::BlendChannel| {
        let element = baked.elements.iter().find(|element| element.element_id == channel.element.element_id)?;
        let keys = &element.props.iter().find(|own| &*own.name == "DeformPercent")?.keys;
        let weights = keys.iter().map(|key| key.value.x as f32 / 100.0).collect();
        Some(Channel::new(node, Property::Weights, keys.iter().map(|key| key.time as f32).collect(), weights))
    };
    let curves: Vec<(&ufbx::BlendChannel, Option<Channel>)> = channels(mesh).map(|own| (own, curve_of(own))).collect();
    let mut times = Vec::new();
    for (channel, curve) in &curves {
        let Some(curve) = curve else { continue };
        times.extend(&curve.times);
        for (span, weights) in curve.times.windows(2).zip(curve.values.windows(2)) {
            let shares =
                channel.keyframes.iter().map(|key| (key.target_weight as f32 - weights[0]) / (weights[1] - weights[0]));
            times.extend(
                shares.filter(|share| (0.0..1.0).contains(share)).map(|share| span[0] + share * (span[1] - span[0])),
            );
        }
    }
    times.sort_by(f32::total_cmp);
    times.dedup();
    let (mut values, mut sampled) = (Vec::new(), Vec::new());
    for &time in &times {
        for (channel, curve) in &curves {
            let is_keyed = curve.as_ref().is_some_and(|curve| curve.sample(time.into(), &mut sampled));
            values.extend(shape_weights(channel, if is_keyed { sampled[0].into() } else { channel.weight }));
        }
    }
    (!values.is_empty()).then(|| Channel::new(node, Property::Weights, times, values))
}

/// A channel passes from shape to shape as its weight grows. The mesh itself is the shape at zero.
fn shape_weights(channel: &ufbx::BlendChannel, weight: f64) -> Vec<f32> {
    let shapes = channel.keyframes.iter().enumerate().map(|(number, key)| (key.target_weight, Some(number)));
    let mut stops: Vec<(f64, Option<usize>)> = shapes.chain([(0.0, None)]).collect();
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut weights = vec![0.0; channel.keyframes.len()];
    let around = stops.windows(2).find(|pair| weight <= pair[1].0).or(stops.windows(2).last());
    if let Some(&[from, to]) = around.filter(|pair| pair[0].0 != pair[1].0) {
        let share = (weight - from.0) / (to.0 - from.0);
        for (shape, share) in [(from.1, 1.0 - share), (to.1, share)] {
            shape.into_iter().for_each(|shape| weights[shape] = share as f32);
        }
    }
    weights
}
