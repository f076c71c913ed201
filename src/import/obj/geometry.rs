//! An OBJ's vertices and faces.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::parts::PartTree;
use crate::error::{Fault, ensure};
use crate::import::builder::{MeshBuilder, color_bytes, is_in_bytes};
use crate::import::flaws::{BAD_COLOR, BAD_NORMAL, BAD_UV, Flaws, SHORT_FACE};
use crate::import::text;
use crate::mesh::Mesh;
use crate::mesh::normals::Fans;

/// Where a corner's normal comes from.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Normal {
    /// From the bake, by the angles between faces.
    #[default]
    Generated,
    Given(u32),
    /// From the faces of this smoothing group.
    Smooth(u32),
    /// From the face of this number alone.
    Flat(u32),
}

/// A face corner's position, texture coordinate and normal.
type Corner = (u32, Option<u32>, Normal);

#[derive(Default)]
pub(super) struct Geometry {
    /// Its vertices are the file's positions.
    plain: MeshBuilder,
    colors: Vec<DVec3>,
    /// From ZBrush's comments, for the first positions.
    polypaint: Vec<[u8; 4]>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    /// Its vertices are the distinct corners; used from the first corner that has an attribute.
    attributed: Option<MeshBuilder>,
    corners: Vec<Corner>,
    vertex_of_corner: FxHashMap<Corner, u32>,
    /// Positions that could not be read. That is an error only if a face uses one.
    unreadable: FxHashMap<u32, Fault>,
    face: Vec<u32>,
    triangle_materials: Vec<u16>,
    /// For each triangle, whether it is of the same face as the one before.
    pub continues_face: Vec<bool>,
    pub flaws: Flaws,
    pub parts: PartTree,
    /// Of the faces to come.
    pub material: u16,
    smoothing: Normal,
}

impl Geometry {
    pub fn add_position<'a>(&mut self, mut words: impl Iterator<Item = &'a [u8]> + Clone) -> Result<(), Fault> {
        let is_complete = words.clone().count() >= 3 && !words.clone().any(|word| word.contains(&b','));
        let position = match text::vector(&mut words) {
            Err(fault) if is_complete => {
                self.unreadable.insert(self.plain.positions.len() as u32, fault);
                self.plain.positions.push(self.plain.positions.last().copied().unwrap_or_default());
                return Ok(());
            }
            position => position?,
        };
        self.plain.positions.push(text::finite(position)?);
        let mut words = words.take_while(|word| !text::starts_comment(word));
        // One more value is a weight.
        if words.clone().count() >= 2 {
            let color = text::optional_vector(&mut words)?;
            if color.is_finite() {
                self.colors.resize(self.plain.positions.len() - 1, DVec3::INFINITY);
                self.colors.push(color);
            } else {
                self.flaws.note(BAD_COLOR);
            }
        }
        Ok(())
    }

    /// Eight hexadecimal digits for each position in turn: a mask, red, green and blue.
    pub fn add_polypaint(&mut self, digits: &[u8]) {
        for entry in digits.chunks(8) {
            let value = std::str::from_utf8(entry).ok().filter(|text| text.len() == 8);
            let value = value.and_then(|text| u32::from_str_radix(text, 16).ok());
            if value.is_none() {
                self.flaws.note(BAD_COLOR);
            }
            let [_, red, green, blue] = value.unwrap_or(u32::MAX).to_be_bytes();
            self.polypaint.push([red, green, blue, 255]);
        }
    }

    pub fn add_normal<'a>(&mut self, mut words: impl Iterator<Item = &'a [u8]>) -> Result<(), Fault> {
        let normal = text::optional_vector(&mut words)?.as_vec3();
        if !normal.is_finite() {
            self.flaws.note(BAD_NORMAL);
        }
        // The bake replaces a zero one.
        self.normals.push(if normal.is_finite() { normal.into() } else { [0.0; 3] });
        Ok(())
    }

    pub fn add_uv<'a>(&mut self, mut words: impl Iterator<Item = &'a [u8]>) -> Result<(), Fault> {
        let u = text::optional_number(words.next())? as f32;
        let v = 1.0 - text::optional_number(words.next().or(Some(b"0")))? as f32;
        let is_sound = u.is_finite() && v.is_finite();
        if !is_sound {
            self.flaws.note(BAD_UV);
        }
        self.uvs.push(if is_sound { [u, v] } else { [0.0; 2] });
        Ok(())
    }

    pub fn set_smoothing(&mut self, group: &[u8]) -> Result<(), Fault> {
        self.smoothing = match (group.to_ascii_lowercase().as_slice(), text::integer(group)) {
            (b"off" | b"null", _) | (_, Ok(0)) => Normal::Flat(0),
            (_, number) => Normal::Smooth(number.unwrap_or(1) as u32),
        };
        Ok(())
    }

    pub fn add_face<'a>(&mut self, words: impl Iterator<Item = &'a [u8]>) -> Result<(), Fault> {
        self.face.clear();
        if let Normal::Flat(face) = &mut self.smoothing {
            *face = self.triangle_materials.len() as u32;
        }
        for word in words.take_while(|word| !text::starts_comment(word)) {
            let corner = self.corner(word)?;
            if self.attributed.is_none() && (corner.1.is_some() || corner.2 != Normal::Generated) {
                self.start_attributes();
            }
            let vertex = if self.attributed.is_some() { self.vertex(corner) } else { corner.0 };
            self.face.push(vertex);
        }
        if self.face.len() < 3 {
            self.flaws.note(SHORT_FACE);
            return Ok(());
        }
        self.parts.add_face(self.triangle_materials.len());
        self.continues_face.extend((2..self.face.len()).map(|last| last > 2));
        self.attributed.as_mut().unwrap_or(&mut self.plain).add_polygon(&self.face);
        self.triangle_materials.extend(std::iter::repeat_n(self.material, self.face.len() - 2));
        Ok(())
    }

    fn corner(&mut self, word: &[u8]) -> Result<Corner, Fault> {
        let mut parts = word.split(|&byte| byte == b'/');
        let position = resolve(parts.next().unwrap_or_default(), self.plain.positions.len(), "vertex")?;
        if let Some(fault) = self.unreadable.remove(&position) {
            return Err(fault.at(format_args!("vertex {}", position + 1)));
        }
        // Some exporters write indices for attributes that they leave out.
        let mut attribute = |count: usize, flaw: &'static str| {
            let index = resolve(parts.next().filter(|part| !part.is_empty() && count > 0)?, count, "entry");
            index.inspect_err(|_| self.flaws.note(flaw)).ok()
        };
        let (uv, normal) = (attribute(self.uvs.len(), BAD_UV), attribute(self.normals.len(), BAD_NORMAL));
        Ok((position, uv, normal.map_or(self.smoothing, Normal::Given)))
    }

    /// Moves the faces so far from position indices to corner indices.
    fn start_attributes(&mut self) {
        self.attributed = Some(MeshBuilder::default());
        let mut triangles = std::mem::take(&mut self.plain.mesh.triangles);
        let mut face = std::mem::take(&mut self.face);
        for index in triangles.as_flattened_mut().iter_mut().chain(&mut face) {
            *index = self.vertex((*index, None, Normal::Generated));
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

    pub fn finish(mut self) -> Mesh {
        // A vertex without a colour has an infinite one, which becomes white.
        let white = if self.colors.iter().any(|&color| is_in_bytes(color)) { 255.0 } else { 1.0 };
        let mut colors: Vec<[u8; 4]> = self.colors.iter().map(|&color| color_bytes(color, white)).collect();
        if colors.is_empty() {
            colors = std::mem::take(&mut self.polypaint);
        }
        if !colors.is_empty() {
            colors.resize(self.plain.positions.len(), [255; 4]);
        }
        let triangle_materials = std::mem::take(&mut self.triangle_materials);
        let Some(mut builder) = self.attributed.take() else {
            return Mesh { colors, triangle_materials, ..self.plain.finish() };
        };
        builder.mesh.colors = gather(&colors, self.corners.iter().map(|corner| Some(corner.0)));
        builder.mesh.uvs = gather(&self.uvs, self.corners.iter().map(|corner| corner.1));
        builder.mesh.normals = self.corner_normals(&builder);
        let mut mesh = Mesh { triangle_materials, ..builder.finish() };
        self.keep_flats_flat(&mut mesh);
        mesh
    }

    /// Exporters put a chamfer in the smoothing group of the flat beside it, whose shading it must not bend.
    fn keep_flats_flat(&self, mesh: &mut Mesh) {
        let (mut firsts, mut welded) = (FxHashMap::default(), (0..mesh.positions.len() as u32).collect::<Vec<_>>());
        let smooth = || self.corners.iter().zip(0..).filter(|(corner, _)| matches!(corner.2, Normal::Smooth(_)));
        for (&(position, _, group), vertex) in smooth() {
            welded[vertex as usize] = *firsts.entry((position, group)).or_insert(vertex);
        }
        if firsts.is_empty() {
            return;
        }
        let fans = Fans::new(mesh, mesh.bounds(&DAffine3::IDENTITY).size().max_element() / 1e4, &welded);
        let changes =
            smooth().filter_map(|(_, vertex)| Some((vertex, fans.normal_beside_flat(welded[vertex as usize])?)));
        for (vertex, normal) in changes.collect::<Vec<_>>() {
            mesh.normals[vertex as usize] = normal.into();
        }
    }

    fn corner_normals(&self, builder: &MeshBuilder) -> Vec<[f32; 3]> {
        let mut sums: FxHashMap<(u32, Normal), DVec3> = FxHashMap::default();
        let key =
            |&(position, _, normal): &Corner| (if matches!(normal, Normal::Flat(_)) { 0 } else { position }, normal);
        for vertices in &builder.mesh.triangles {
            let [a, b, c] = vertices.map(|vertex| builder.positions[vertex as usize]);
            for (vertex, [first, second]) in vertices.iter().zip([[b - a, c - a], [c - b, a - b], [a - c, b - c]]) {
                if let corner @ (_, _, Normal::Smooth(_) | Normal::Flat(_)) = &self.corners[*vertex as usize] {
                    // By the corner's angle, so that it does not matter how a polygon was split.
                    *sums.entry(key(corner)).or_default() += first
                        .cross(second)
                        .try_normalize()
                        .map_or(DVec3::ZERO, |normal| normal * first.angle_between(second));
                }
            }
        }
        let normal = |corner: &Corner| match corner.2 {
            Normal::Given(index) => self.normals[index as usize],
            _ => sums.get(&key(corner)).map_or([0.0; 3], |sum| sum.normalize_or_zero().as_vec3().into()),
        };
        self.corners.iter().map(normal).collect()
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
