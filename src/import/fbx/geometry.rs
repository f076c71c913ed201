//! An FBX mesh's polygons. Each of its attributes has values, and an index into those for every corner.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::error::{Fault, fault};
use crate::import::builder::{MeshBuilder, color_bytes};
use crate::import::companions::Companions;
use crate::import::flaws::{BAD_COLOR, BAD_NORMAL, BAD_TANGENT, BAD_UV, Flaws};
use crate::import::text;
use crate::mesh::Mesh;

/// Where a vertex was first met.
pub(super) struct Corner {
    pub index: usize,
    /// Its control point, by which skins and blend shapes know it.
    pub point: usize,
}

/// `materials` has the model's number for each of the mesh's slots, and is not empty. Also tells of each triangle
/// whether it is of the same polygon as the one before; and if the mesh deforms, of each vertex where it comes from.
pub(super) fn read(
    source: &ufbx::Mesh,
    materials: &[u16],
    companions: &mut Companions,
) -> Result<(Mesh, Vec<bool>, Vec<Corner>), Fault> {
    let (mut builder, mut vertices) = (MeshBuilder::default(), FxHashMap::default());
    let (mut corners, mut continues_face) = (Vec::new(), Vec::new());
    let (deforms, mut origins) = (source.skin_deformers.len() + source.blend_deformers.len() > 0, Vec::new());
    for (number, face) in source.faces.iter().enumerate() {
        builder.flaws.place = ("face", number as u64);
        corners.clear();
        for corner in (face.index_begin as usize..).take(face.num_indices as usize) {
            let vertex = Vertex::at(source, corner, &mut builder.flaws)
                .map_err(|fault| fault.at(format_args!("face {number}")))?;
            let point = deforms.then(|| source.vertex_indices[corner] as usize);
            corners.push(*vertices.entry((vertex.bits(), point)).or_insert_with(|| {
                origins.extend(point.map(|point| Corner { index: corner, point }));
                vertex.add_to(&mut builder)
            }));
        }
        builder.add_polygon(&corners);
        let slot = source.face_material.get(number).map_or(0, |&slot| slot as usize);
        let material = materials.get(slot).unwrap_or(&materials[0]);
        builder.mesh.triangle_materials.resize(builder.mesh.triangles.len(), *material);
        continues_face.extend((2..corners.len()).map(|last| last > 2));
    }
    Ok((builder.finish_with(companions), continues_face, origins))
}

/// An attribute is none if the mesh lacks it.
struct Vertex {
    position: DVec3,
    normal: Option<[f32; 3]>,
    tangent: Option<[f32; 4]>,
    uvs: [Option<[f32; 2]>; 2],
    color: Option<[u8; 4]>,
}

impl Vertex {
    fn at(source: &ufbx::Mesh, corner: usize, flaws: &mut Flaws) -> Result<Self, Fault> {
        fn value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
            values.get(*indices.get(corner)? as usize).copied()
        }
        fn or_noted<T: Default>(value: Option<T>, flaw: &'static str, flaws: &mut Flaws) -> T {
            if value.is_none() {
                flaws.note(flaw);
            }
            value.unwrap_or_default()
        }
        let vector = |of: &ufbx::VertexVec3| value(&of.values, &of.indices, corner).map(|v| DVec3::new(v.x, v.y, v.z));
        let position =
            vector(&source.skinned_position).ok_or_else(|| fault!("it uses a vertex that does not exist"))?;
        let normal = source.vertex_normal.exists.then(|| or_noted(vector(&source.skinned_normal), BAD_NORMAL, flaws));
        // A skin moves the normals, and leaves these behind.
        let has_tangents =
            source.vertex_tangent.exists && source.vertex_bitangent.exists && source.skin_deformers.is_empty();
        let tangent = normal.filter(|_| has_tangents).map(|normal| {
            let both = vector(&source.vertex_tangent).zip(vector(&source.vertex_bitangent));
            let (tangent, bitangent) = or_noted(both, BAD_TANGENT, flaws);
            tangent.extend(normal.cross(tangent).dot(bitangent).signum()).as_vec4().into()
        });
        let uvs = [0, 1].map(|set| {
            let of = &source.uv_sets.get(set)?.vertex_uv;
            Some(or_noted(
                value(&of.values, &of.indices, corner).map(|uv| [uv.x as f32, 1.0 - uv.y as f32]),
                BAD_UV,
                flaws,
            ))
        });
        let of = &source.vertex_color;
        let color = of.exists.then(|| {
            let color = value(&of.values, &of.indices, corner).map(|color| DVec3::new(color.x, color.y, color.z));
            let color = or_noted(color.filter(|color| color.is_finite()).map(Some), BAD_COLOR, flaws);
            color_bytes(color.unwrap_or(DVec3::ONE), 1.0)
        });
        Ok(Self {
            position: text::finite(position)?,
            normal: normal.map(|normal| normal.as_vec3().into()),
            tangent,
            uvs,
            color,
        })
    }

    /// Exporters often repeat a value for each of its corners, so indices would not find those that are the same.
    fn bits(&self) -> impl std::hash::Hash + Eq + use<> {
        let uvs = self.uvs.map(|uv| uv.unwrap_or_default().map(f32::to_bits));
        let tangent = self.tangent.unwrap_or_default().map(f32::to_bits);
        (
            self.position.to_array().map(f64::to_bits),
            self.normal.unwrap_or_default().map(f32::to_bits),
            tangent,
            uvs,
            self.color,
        )
    }

    fn add_to(&self, builder: &mut MeshBuilder) -> u32 {
        builder.positions.push(self.position);
        builder.mesh.normals.extend(self.normal);
        builder.mesh.tangents.extend(self.tangent);
        builder.mesh.uvs.extend(self.uvs[0]);
        builder.mesh.second_uvs.extend(self.uvs[1]);
        builder.mesh.colors.extend(self.color);
        builder.positions.len() as u32 - 1
    }
}
