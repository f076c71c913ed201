//! Wavefront OBJ geometry.

use std::io::BufRead;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::builder::{MeshBuilder, color_byte};
use super::text::{self, Lines};
use crate::error::{Fault, ensure, fault};
use crate::mesh::Mesh;

/// A face corner's position, texture coordinate and normal.
type Corner = (u32, Option<u32>, Option<u32>);

#[derive(Default)]
struct Parser {
    /// Its vertices are the file's positions.
    plain: MeshBuilder,
    colors: Vec<DVec3>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    /// Its vertices are the distinct corners; used from the first corner that has an attribute.
    attributed: Option<MeshBuilder>,
    corners: Vec<Corner>,
    vertex_of_corner: FxHashMap<Corner, u32>,
    face: Vec<u32>,
}

pub(super) fn read(reader: impl BufRead) -> Result<Mesh, Fault> {
    let mut lines = Lines::new(crate::files::decode_text(reader)?);
    let mut parser = Parser::default();
    while lines.advance()? {
        lines.join_continued()?;
        parser.statement(lines.words()).map_err(|fault| lines.locate(fault))?;
    }
    Ok(parser.finish())
}

impl Parser {
    fn statement<'a>(&mut self, mut words: impl Iterator<Item = &'a [u8]> + Clone) -> Result<(), Fault> {
        match words.next().unwrap_or_default() {
            b"v" | b"V" => {
                self.plain.positions.push(text::finite(text::vector(&mut words)?)?);
                if words.clone().count() >= 3 {
                    self.colors.resize(self.plain.positions.len() - 1, DVec3::ONE);
                    self.colors.push(text::vector(&mut words)?);
                }
            }
            [b'v' | b'V', b'n' | b'N'] => self.normals.push(text::vector(&mut words)?.as_vec3().into()),
            [b'v' | b'V', b't' | b'T'] => {
                let mut next = || words.next().map_or(Ok(0.0), text::number);
                self.uvs.push([next()? as f32, 1.0 - next()? as f32]);
            }
            b"f" | b"F" => self.add_face(words)?,
            // Other statements name things or describe what is not triangles. This one would
            // swallow a vertex or a face, and shift every index after it.
            [b'v' | b'V' | b'f' | b'F', second, ..] if !second.is_ascii_alphabetic() => {
                return Err(fault!("values must be separated by spaces or tabs"));
            }
            _ => {}
        }
        Ok(())
    }

    fn add_face<'a>(&mut self, words: impl Iterator<Item = &'a [u8]>) -> Result<(), Fault> {
        self.face.clear();
        for word in words {
            let corner = self.corner(word)?;
            if self.attributed.is_none() && (corner.1.is_some() || corner.2.is_some()) {
                self.start_attributes();
            }
            let vertex = if self.attributed.is_some() { self.vertex(corner) } else { corner.0 };
            self.face.push(vertex);
        }
        ensure!(self.face.len() >= 3, "a face needs three corners, and this one has {}", self.face.len());
        self.attributed.as_mut().unwrap_or(&mut self.plain).add_polygon(&self.face);
        Ok(())
    }

    fn corner(&self, word: &[u8]) -> Result<Corner, Fault> {
        let mut parts = word.split(|&byte| byte == b'/');
        let position = resolve(parts.next().unwrap_or_default(), self.plain.positions.len(), "vertex")?;
        // Some exporters write indices for attributes that they leave out.
        let mut attribute = |count: usize, name| {
            parts.next().filter(|part| !part.is_empty() && count > 0).map(|part| resolve(part, count, name)).transpose()
        };
        Ok((position, attribute(self.uvs.len(), "texture coordinate")?, attribute(self.normals.len(), "normal")?))
    }

    /// Moves the faces so far from position indices to corner indices.
    fn start_attributes(&mut self) {
        self.attributed = Some(MeshBuilder::default());
        let mut triangles = std::mem::take(&mut self.plain.mesh.triangles);
        let mut face = std::mem::take(&mut self.face);
        for index in triangles.as_flattened_mut().iter_mut().chain(&mut face) {
            *index = self.vertex((*index, None, None));
        }
        self.face = face;
        self.attributed.get_or_insert_default().mesh.triangles = triangles;
    }

    fn vertex(&mut self, corner: Corner) -> u32 {
        *self.vertex_of_corner.entry(corner).or_insert_with(|| {
            self.attributed.get_or_insert_default().positions.push(self.plain.positions[corner.0 as usize]);
            self.corners.push(corner);
            self.corners.len() as u32 - 1
        })
    }

    fn finish(mut self) -> Mesh {
        let scale = if self.colors.iter().any(|color| color.max_element() > 2.0) { 1.0 / 255.0 } else { 1.0 };
        let mut colors: Vec<[u8; 4]> =
            self.colors.iter().map(|&color| (color * scale).extend(1.0).to_array().map(color_byte)).collect();
        if !colors.is_empty() {
            colors.resize(self.plain.positions.len(), [255; 4]);
        }
        let Some(mut builder) = self.attributed else {
            self.plain.mesh.colors = colors;
            return self.plain.finish();
        };
        builder.mesh.colors = gather(&colors, self.corners.iter().map(|corner| Some(corner.0)));
        builder.mesh.uvs = gather(&self.uvs, self.corners.iter().map(|corner| corner.1));
        builder.mesh.normals = gather(&self.normals, self.corners.iter().map(|corner| corner.2));
        builder.finish()
    }
}

fn gather<T: Copy + Default>(values: &[T], indices: impl Iterator<Item = Option<u32>>) -> Vec<T> {
    if values.is_empty() {
        return Vec::new();
    }
    indices.map(|index| index.map_or_else(T::default, |index| values[index as usize])).collect()
}

/// Indices count from 1, or backward from the latest entry.
fn resolve(word: &[u8], count: usize, name: &str) -> Result<u32, Fault> {
    let written = text::integer(word)?;
    let index = if written < 0 { count as i64 + written } else { written - 1 };
    ensure!((0..count as i64).contains(&index), "the face uses {name} {written}, but there are {count} so far");
    Ok(index as u32)
}
