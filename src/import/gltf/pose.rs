//! Puts morphed and skinned vertices into their default pose.

use glam::{DAffine3, DMat3, DMat4, Vec3};

use super::attributes::{Reader, narrow};
use super::document::{Primitive, entry};
use crate::error::{Fault, ensure};
use crate::import::flaws::{BAD_NORMAL, BAD_TANGENT, Flaws};
use crate::mesh::{Mesh, moved_tangent};

pub(super) type PoseKey = (Option<usize>, Vec<u32>);

pub(super) struct Pose<'a> {
    /// One for each morph target.
    pub weights: &'a [f32],
    pub skin: Option<usize>,
    pub joints: Option<Vec<DMat4>>,
}

impl Pose<'_> {
    /// The same for poses that move this primitive's vertices alike.
    pub fn key(&self, primitive: &Primitive) -> PoseKey {
        (self.skin, self.weights.iter().take(primitive.targets.len()).map(|weight| weight.to_bits()).collect())
    }

    pub fn apply(&self, reader: &Reader, mesh: &mut Mesh, flaws: &mut Flaws) -> Result<(), Fault> {
        fn shift<const N: usize>(values: &mut [[f32; N]], offsets: Vec<[f32; 3]>, weight: f32) {
            for (value, offset) in values.iter_mut().zip(offsets) {
                value.iter_mut().zip(offset).for_each(|(part, offset)| *part += weight * offset);
            }
        }
        let Mesh { positions, normals, tangents, .. } = mesh;
        for (target, &weight) in reader.primitive.targets.iter().zip(self.weights).filter(|(_, weight)| **weight != 0.0)
        {
            let offsets = |name: &str| {
                target.get(name).map_or(Ok(Vec::new()), |&index| reader.buffers.read(index, 3, narrow::<3>))
            };
            shift(positions, offsets("POSITION")?, weight);
            shift(normals, offsets("NORMAL").inspect_err(|_| flaws.note(BAD_NORMAL)).unwrap_or_default(), weight);
            shift(tangents, offsets("TANGENT").inspect_err(|_| flaws.note(BAD_TANGENT)).unwrap_or_default(), weight);
        }
        let Some(joints) = &self.joints else { return Ok(()) };
        let mut influences = Vec::new();
        while let Some(indices) =
            reader.attribute(&format!("JOINTS_{}", influences.len()), 4, |indices: [f64; 4]| {
                indices.map(|index| index as u32)
            })?
        {
            let weights =
                reader.attribute(&format!("WEIGHTS_{}", influences.len()), 4, narrow::<4>)?.unwrap_or_default();
            ensure!(
                indices.len() == positions.len() && weights.len() == positions.len(),
                "its joints or weights do not match its vertices"
            );
            influences.push((indices, weights));
        }
        for (vertex, position) in positions.iter_mut().enumerate() {
            let (mut blend, mut total) = (DMat4::ZERO, 0.0);
            for (&joint, &weight) in influences
                .iter()
                .flat_map(|(indices, weights)| indices[vertex].iter().zip(&weights[vertex]))
                .filter(|(_, weight)| **weight > 0.0)
            {
                (blend, total) =
                    (blend + *entry(joints, joint as usize, "joint")? * f64::from(weight), total + f64::from(weight));
            }
            let blend = if total > 0.0 { blend / total } else { DMat4::IDENTITY };
            *position = blend.transform_point3(Vec3::from(*position).as_dvec3()).as_vec3().into();
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = (DMat3::from_mat4(blend).inverse().transpose() * Vec3::from(*normal).as_dvec3())
                    .normalize_or_zero()
                    .as_vec3()
                    .into();
            }
            if let Some(tangent) = tangents.get_mut(vertex) {
                *tangent = moved_tangent(*tangent, &DAffine3::from_mat4(blend));
            }
        }
        Ok(())
    }
}
