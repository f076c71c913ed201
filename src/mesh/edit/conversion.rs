//! Between plain meshes and editable ones.

use glam::{DVec3, U8Vec4, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{Corner, EditableMesh, Triangle};
use crate::error::{Error, Result};
use crate::mesh::Mesh;

/// Triangles that meet at more than 40 degrees do not share normals.
const SMOOTH_COSINE: f64 = 0.766;

impl TryFrom<&Mesh> for EditableMesh {
    type Error = Error;

    /// Vertices at one position become one point. Normals, tangents, second texture coordinates and triangles without three points are left out.
    fn try_from(mesh: &Mesh) -> Result<Self> {
        mesh.validate(1 << 16)?;
        let (mut editable, mut points) = (Self::new(), FxHashMap::default());
        for (index, vertices) in mesh.triangles.iter().enumerate() {
            let corners = vertices.map(|vertex| {
                let position = Vec3::from(mesh.positions[vertex as usize]) + 0.0;
                Corner {
                    point: *points
                        .entry(position.to_array().map(f32::to_bits))
                        .or_insert_with(|| editable.new_point(mesh.origin + position.as_dvec3())),
                    uv: mesh.uvs.get(vertex as usize).map_or(Vec2::ZERO, |&uv| uv.into()),
                    color: mesh
                        .colors
                        .get(vertex as usize)
                        .map_or(Vec4::splat(255.0), |&color| U8Vec4::from(color).as_vec4()),
                }
            });
            editable.insert(Triangle { corners, material: mesh.triangle_materials.get(index).copied().unwrap_or(0) });
        }
        Ok(editable)
    }
}

impl EditableMesh {
    /// With normals that are smooth except at creases of more than 40 degrees. Attributes that are unused throughout are left out.
    pub fn to_mesh(&self) -> Mesh {
        let (bounds, mut vertices) = (self.bounds(), FxHashMap::default());
        // Only a mesh that lies far out needs an origin, and any other keeps its coordinates exactly without one.
        let origin =
            if bounds.center().length() > 16.0 * bounds.size().length() { bounds.center() } else { DVec3::ZERO };
        let mut mesh = Mesh { origin, ..Mesh::default() };
        for (_, triangle) in self.live() {
            let normals = self.corner_normals(&triangle);
            let numbers = [0, 1, 2].map(|place| {
                let Corner { point, uv, color } = triangle.corners[place];
                let (normal, color) = (normals[place].as_vec3().to_array(), color.round().as_u8vec4().to_array());
                *vertices
                    .entry((point, normal.map(f32::to_bits), uv.to_array().map(f32::to_bits), color))
                    .or_insert_with(|| {
                        mesh.positions.push((self.at(point) - origin).as_vec3().into());
                        mesh.normals.push(normal);
                        mesh.uvs.push(uv.into());
                        mesh.colors.push(color);
                        mesh.positions.len() as u32 - 1
                    })
            });
            mesh.triangles.push(numbers);
            mesh.triangle_materials.push(triangle.material);
        }
        mesh.drop_unused_attributes();
        mesh
    }

    pub(super) fn corner_normals(&self, triangle: &Triangle) -> [DVec3; 3] {
        let own = self.area_normal(triangle).normalize_or_zero();
        triangle.points().map(|point| {
            self.normal_at(point, |_, normal| own == DVec3::ZERO || normal.dot(own) >= SMOOTH_COSINE)
                .normalize_or(DVec3::Y)
        })
    }
}
