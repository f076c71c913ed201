//! Collects what a parser reads into a [`Mesh`].

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::companions::Companions;
use super::flaws::{BAD_COLOR, EXTRA_VALUES, Flaws, SHORT_FACE};
use super::polygon;
use crate::error::{Fault, ensure};
use crate::mesh::Mesh;
use crate::spatial::Bounds;

/// A mesh whose positions are still in double precision.
#[derive(Default)]
pub(super) struct MeshBuilder {
    pub positions: Vec<DVec3>,
    pub mesh: Mesh,
    copies: FxHashMap<Copy, u32>,
    /// Once an earlier slice of the mesh has chosen one.
    pub origin: Option<DVec3>,
    pub has_byte_colors: bool,
    /// Three values after each vertex, which the header does not mention.
    unannounced: Vec<DVec3>,
    /// The latest vertices whose values, with their extra ones, would also be a face.
    like_faces: usize,
    pub flaws: Flaws,
}

/// A vertex, and the bits of what a face gives it.
type Copy = (u32, Option<[u32; 2]>, Option<[u8; 4]>);

impl MeshBuilder {
    /// Adds a polygon of `n` corners as `n - 2` triangles. Its indices must be in range.
    pub fn add_polygon(&mut self, corners: &[u32]) {
        match *corners {
            [] | [_] | [_, _] => self.flaws.note(SHORT_FACE),
            _ => polygon::triangulate(corners, &self.positions, &mut self.mesh.triangles),
        }
    }

    /// Adds a vertex's colour from a file whose colours run to 1 or to 255. One bright colour decides for them all.
    pub fn add_color(&mut self, color: DVec3) {
        if !color.is_finite() {
            self.flaws.note(BAD_COLOR);
            return self.mesh.colors.push([255; 4]);
        }
        if is_in_bytes(color) && !std::mem::replace(&mut self.has_byte_colors, true) {
            self.mesh.colors.iter_mut().flat_map(|earlier| &mut earlier[..3]).for_each(|channel| *channel /= 255);
        }
        self.mesh.colors.push(color_bytes(color, if self.has_byte_colors { 255.0 } else { 1.0 }));
    }

    /// Takes the values that follow a vertex's own. [`Self::finish_vertices`] decides whether they are colours.
    pub fn add_extra_values(&mut self, values: &[f64]) {
        let position = self.positions.last().copied().unwrap_or_default();
        let is_index = |value: &f64| value.fract() == 0.0 && (0.0..self.positions.len() as f64).contains(value);
        let is_like_face =
            position.x == (2 + values.len()) as f64 && [position.y, position.z].iter().chain(values).all(is_index);
        self.like_faces = if is_like_face && !values.is_empty() { self.like_faces + 1 } else { 0 };
        match *values {
            [] => {}
            [red, green, blue] | [red, green, blue, _] if self.mesh.colors.is_empty() => {
                self.unannounced.push(DVec3::new(red, green, blue))
            }
            _ => self.flaws.note(EXTRA_VALUES),
        }
    }

    /// Values that every vertex has are colours if they are in range, and are not unit vectors.
    pub fn finish_vertices(&mut self) -> Result<(), Fault> {
        ensure!(
            self.like_faces == 0 || self.unannounced.len() == self.positions.len(),
            "the header counts {} vertices, but faces follow after {}",
            self.positions.len(),
            self.positions.len() - self.like_faces
        );
        self.like_faces = 0;
        let values = std::mem::take(&mut self.unannounced);
        let is_in_range =
            |value: &DVec3| value.is_finite() && value.min_element() >= 0.0 && value.max_element() <= 255.0;
        let is_unit = |value: &DVec3| (value.length() - 1.0).abs() < 0.01;
        if values.len() == self.positions.len() && values.iter().all(is_in_range) && !values.iter().all(is_unit) {
            values.into_iter().for_each(|color| self.add_color(color));
        } else if !values.is_empty() {
            self.flaws.note_at(EXTRA_VALUES, format_args!("after {} of the vertices", values.len()));
        }
        Ok(())
    }

    /// Replaces a face's corners with copies that have these attributes of the face's. Equal copies are shared.
    pub fn split_corners(&mut self, corners: &mut [u32], uvs: &[[f32; 2]], color: Option<[u8; 4]>) {
        let Self { positions, mesh, copies, .. } = self;
        mesh.uvs.resize(if uvs.is_empty() { mesh.uvs.len() } else { positions.len() }, [0.0; 2]);
        mesh.colors.resize(color.map_or(mesh.colors.len(), |_| positions.len()), [255; 4]);
        for (place, corner) in corners.iter_mut().enumerate() {
            let (original, uv) = (*corner as usize, uvs.get(place).copied());
            *corner = *copies.entry((*corner, uv.map(|uv| uv.map(f32::to_bits)), color)).or_insert_with(|| {
                positions.push(positions[original]);
                mesh.normals.extend(mesh.normals.get(original).copied());
                mesh.uvs.extend(uv.or(mesh.uvs.get(original).copied()));
                mesh.colors.extend(color.or(mesh.colors.get(original).copied()));
                positions.len() as u32 - 1
            });
        }
    }

    /// Also hands over its flaws.
    pub fn finish_with(mut self, companions: &mut Companions) -> Mesh {
        companions.flaws.append(std::mem::take(&mut self.flaws));
        self.finish()
    }

    /// Narrows the positions, about an origin of their own if they lie far from zero for their size.
    pub fn finish(self) -> Mesh {
        // Scanners leave unused vertices at zero.
        let bounds: Bounds = self
            .mesh
            .triangles
            .iter()
            .flatten()
            .filter_map(|&corner| self.positions.get(corner as usize).copied())
            .collect();
        let far = bounds.center().abs().max_element() > 2.0 * bounds.size().max_element();
        let origin = self.origin.unwrap_or(if far { bounds.min } else { DVec3::ZERO });
        let positions = self.positions.iter().map(|&position| (position - origin).as_vec3().into()).collect();
        Mesh { origin, positions, ..self.mesh }
    }
}

/// A colour channel from 0 to 1 as a byte.
pub(super) fn color_byte(value: f64) -> u8 {
    (value * 255.0).round() as u8
}

/// `white` is the value of a channel at its brightest.
pub(super) fn color_bytes(color: DVec3, white: f64) -> [u8; 4] {
    (color / white).extend(1.0).to_array().map(color_byte)
}

/// Whether it is too bright for a colour from 0 to 1, which some writers overshoot.
pub(super) fn is_in_bytes(color: DVec3) -> bool {
    color.is_finite() && color.max_element() > 2.0
}

/// For a colour that stands by itself.
pub(super) fn guessed_color(color: DVec3) -> [u8; 4] {
    color_bytes(color, if is_in_bytes(color) { 255.0 } else { 1.0 })
}
