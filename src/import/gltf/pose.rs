//! Reads a primitive's skin and morph targets, and puts its vertices into their default pose.

use glam::{DAffine3, DMat3, DMat4, Vec3};

use super::attributes::{Reader, narrow};
use super::document::{Attributes, Primitive, entry};
use crate::error::{Fault, ensure};
use crate::import::flaws::{BAD_NORMAL, BAD_TANGENT, BAD_TARGET, BAD_WEIGHT, Flaws};
use crate::mesh::{BindPose, Deformation, Influence, Mesh, MorphOffset, MorphTarget, moved_tangent};

/// Four weights in bytes may miss a sum of 1 by this much.
const WEIGHT_ROUNDING: f64 = 0.02;

pub(super) type PoseKey = (Option<usize>, Vec<u32>);

pub(super) struct DefaultPose<'a> {
    /// One for each morph target.
    pub weights: &'a [f32],
    pub skin: Option<usize>,
    /// For each joint, from the mesh's space to the model's.
    pub joints: Option<Vec<DMat4>>,
}

impl DefaultPose<'_> {
    /// The same for poses that move this primitive's vertices alike.
    pub fn key(&self, primitive: &Primitive) -> PoseKey {
        (self.skin, self.weights.iter().take(primitive.targets.len()).map(|weight| weight.to_bits()).collect())
    }

    /// Also gives the mesh its deformation, but for the joints.
    pub fn apply(&self, reader: &Reader, mesh: &mut Mesh, flaws: &mut Flaws) -> Result<(), Fault> {
        let mut deformation = Deformation::default();
        for (number, target) in reader.primitive.targets.iter().enumerate() {
            let weight = self.weights.get(number).copied().unwrap_or(0.0);
            if weight != 0.0 {
                morph(reader, target, weight, mesh, flaws)?;
            }
            let offsets = offsets(reader, target, mesh.positions.len()).inspect_err(|_| flaws.note(BAD_TARGET));
            deformation.targets.push(MorphTarget { weight, offsets: offsets.unwrap_or_default() });
        }
        if let Some(joints) = &self.joints {
            let Mesh { positions, normals, tangents, .. } = mesh;
            let (positions, normals, tangents) = (positions.clone(), normals.clone(), tangents.clone());
            deformation.bind_pose = Some(BindPose { positions, normals, tangents });
            deformation.influences = skin(reader, joints, mesh, flaws)?;
        }
        mesh.deformation = (deformation != Deformation::default()).then(|| deformation.into());
        Ok(())
    }
}

fn attribute(reader: &Reader, target: &Attributes, name: &str) -> Result<Vec<[f32; 3]>, Fault> {
    target.get(name).map_or(Ok(Vec::new()), |&index| reader.buffers.read(index, 3, narrow::<3>))
}

fn morph(reader: &Reader, target: &Attributes, weight: f32, mesh: &mut Mesh, flaws: &mut Flaws) -> Result<(), Fault> {
    fn shift<const N: usize>(values: &mut [[f32; N]], offsets: Vec<[f32; 3]>, weight: f32) {
        for (value, offset) in values.iter_mut().zip(offsets) {
            value.iter_mut().zip(offset).for_each(|(part, offset)| *part += weight * offset);
        }
    }
    let offsets = |name: &str| attribute(reader, target, name);
    shift(&mut mesh.positions, offsets("POSITION")?, weight);
    shift(&mut mesh.normals, offsets("NORMAL").inspect_err(|_| flaws.note(BAD_NORMAL)).unwrap_or_default(), weight);
    shift(&mut mesh.tangents, offsets("TANGENT").inspect_err(|_| flaws.note(BAD_TANGENT)).unwrap_or_default(), weight);
    Ok(())
}

/// Those that are not zero.
fn offsets(reader: &Reader, target: &Attributes, count: usize) -> Result<Vec<MorphOffset>, Fault> {
    let mut accessors = target.values().map(|&index| reader.buffers.document.accessors.get(index));
    ensure!(accessors.all(|own| own.is_some_and(|own| own.count == count)), "its offsets do not match its vertices");
    reader.buffers.as_extra(|| {
        let (positions, normals) = (attribute(reader, target, "POSITION")?, attribute(reader, target, "NORMAL")?);
        ensure!(positions.iter().chain(&normals).flatten().all(|own| own.is_finite()), "an offset is not finite");
        let all = (0..positions.len().max(normals.len())).map(|vertex| {
            let [position, normal] = [&positions, &normals].map(|list| list.get(vertex).copied().unwrap_or_default());
            MorphOffset { vertex: vertex as u32, position, normal }
        });
        Ok(all.filter(|own| [own.position, own.normal] != [[0.0; 3]; 2]).collect())
    })
}

/// Moves the vertices by their joints, and gives their influences.
fn skin(reader: &Reader, joints: &[DMat4], mesh: &mut Mesh, flaws: &mut Flaws) -> Result<Vec<Influence>, Fault> {
    let Mesh { positions, normals, tangents, .. } = mesh;
    let (mut sets, mut influences) = (Vec::new(), Vec::new());
    while let Some(indices) =
        reader.attribute(&format!("JOINTS_{}", sets.len()), 4, |own: [f64; 4]| own.map(|index| index as u32))?
    {
        let weights = reader.attribute(&format!("WEIGHTS_{}", sets.len()), 4, narrow::<4>)?.unwrap_or_default();
        ensure!(
            indices.len() == positions.len() && weights.len() == positions.len(),
            "its joints or weights do not match its vertices"
        );
        sets.push((indices, weights));
    }
    for (vertex, position) in positions.iter_mut().enumerate() {
        let (mut blend, mut total, mut is_flawed) = (DMat4::ZERO, 0.0, false);
        for (&joint, &weight) in sets.iter().flat_map(|(indices, weights)| indices[vertex].iter().zip(&weights[vertex]))
        {
            is_flawed |= weight < 0.0 || !weight.is_finite();
            if weight > 0.0 && weight.is_finite() {
                blend += *entry(joints, joint as usize, "joint")? * f64::from(weight);
                total += f64::from(weight);
                influences.push(Influence { vertex: vertex as u32, joint: joint as u16, weight });
            }
        }
        if is_flawed || (total - 1.0).abs() > WEIGHT_ROUNDING {
            flaws.note(BAD_WEIGHT);
        }
        let blend = if total > 0.0 { blend / total } else { DMat4::IDENTITY };
        *position = blend.transform_point3(Vec3::from(*position).as_dvec3()).as_vec3().into();
        if let Some(normal) = normals.get_mut(vertex) {
            let for_normals = DMat3::from_mat4(blend).inverse().transpose();
            *normal = (for_normals * Vec3::from(*normal).as_dvec3()).normalize_or_zero().as_vec3().into();
        }
        if let Some(tangent) = tangents.get_mut(vertex) {
            *tangent = moved_tangent(*tangent, &DAffine3::from_mat4(blend));
        }
    }
    Ok(influences)
}
