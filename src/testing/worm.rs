//! A closed, skinned mesh with clips.

use std::sync::LazyLock;

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};

use super::{Random, baked};
use crate::*;

pub const BONES: usize = 5;
/// The node that shows the mesh. Those before it are the bones, each one unit above its parent.
pub const BODY: usize = BONES;

/// 18,432 triangles.
pub static WORM: LazyLock<Asset> = LazyLock::new(|| baked(worm(48)));

/// It stands from 0 to about 5 on the Y axis. "curl" turns each bone but the first by 0.6 about Z in one second, and
/// "slide" takes it all 2 along X in two.
pub fn worm(resolution: u32) -> Model {
    let (mut mesh, mut deformation) = (Mesh::rock(3, resolution), Deformation::default());
    let mut swelling = MorphTarget::default();
    for ([x, y, z], vertex) in mesh.positions.iter_mut().zip(0..) {
        [*x, *y, *z] = [0.6 * *x, 2.5 * *y + 2.5, 0.6 * *z];
        let along = (*y - 0.5).clamp(0.0, BONES as f32 - 1.0);
        let all =
            (0..BONES as u16).map(|joint| Influence { vertex, joint, weight: 1.0 - (along - f32::from(joint)).abs() });
        deformation.influences.extend(all.filter(|own| own.weight > 0.0));
        let share = 1.0 - (*y - 2.0).abs();
        let offset = MorphOffset { vertex, position: [*x * share, 0.0, *z * share], normal: [0.0; 3] };
        swelling.offsets.extend((share > 0.0).then_some(offset));
    }
    let joint = |bone| Joint { node: Some(bone), joint_from_mesh: DAffine3::from_translation(-DVec3::Y * bone as f64) };
    deformation.joints = (0..BONES).map(joint).collect();
    deformation.targets.push(swelling);
    // Seams, which must not open.
    mesh.triangle_materials = (0..mesh.triangles.len()).map(|triangle| (triangle / 1500 % 2) as u16).collect();
    mesh.deformation = Some(deformation.into());

    let mut model = Model::from(mesh);
    model.materials.push(Material { roughness: 0.2, ..Default::default() });
    let bones = (0..BONES).map(|bone| Node {
        name: format!("bone {bone}"),
        parent: bone.checked_sub(1),
        transform: DAffine3::from_translation(DVec3::Y * bone.min(1) as f64),
        ..Node::default()
    });
    model.nodes.splice(..0, bones);
    let turns = [Quat::IDENTITY, Quat::from_rotation_z(0.6)].map(|turn| turn.to_array()).concat();
    let curl = (1..BONES).map(|bone| Channel::new(bone, Property::Rotation, vec![0.0, 1.0], turns.clone()));
    let places = [Vec3::ZERO, 2.0 * Vec3::X].map(|place| place.to_array()).concat();
    let slide = Channel::new(0, Property::Translation, vec![0.0, 2.0], places);
    model.clips = vec![Clip::new("curl", curl.collect()), Clip::new("slide", vec![slide])];
    model
}

/// Every bone turned by up to `angle` about each axis, and some swelling.
pub fn any_pose(random: &mut Random, angle: f64) -> Pose {
    let mut pose = WORM.rest_pose();
    for transform in &mut pose.transforms[..BONES] {
        *transform *= DAffine3::from_quat(DQuat::from_scaled_axis(angle * random.point()));
    }
    pose.weights[BODY][0] = random.between(-0.3, 1.0) as f32;
    pose
}

/// A source in a pose, as a mesh that stands still.
pub fn posed(model: &Model, pose: &Pose) -> Mesh {
    let (mesh, placed) = (&model.meshes[0], pose.in_model_space(&model.nodes));
    let (deformation, mut morphed) = (mesh.deformation.as_ref().unwrap(), mesh.positions.clone());
    for offset in &deformation.targets[0].offsets {
        let own = &mut morphed[offset.vertex as usize];
        *own = (Vec3::from(*own) + pose.weights[BODY][0] * Vec3::from(offset.position)).into();
    }
    let mut points = vec![DVec3::ZERO; morphed.len()];
    for &Influence { vertex, joint, weight } in &deformation.influences {
        let matrix = placed[usize::from(joint)] * deformation.joints[usize::from(joint)].joint_from_mesh;
        points[vertex as usize] +=
            f64::from(weight) * matrix.transform_point3(Vec3::from(morphed[vertex as usize]).into());
    }
    Mesh::new(points.iter().map(|point| point.as_vec3().into()).collect(), mesh.triangles.clone())
}
