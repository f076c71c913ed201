//! An OBJ's vertices and faces.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use crate::error::{Fault, ensure};
use crate::import::builder::{MeshBuilder, color_bytes, is_in_bytes};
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
        if words.clone().count() >= 3 {
            self.colors.resize(self.plain.positions.len() - 1, DVec3::INFINITY);
            self.colors.push(text::finite(text::vector(&mut words)?)?);
        }
        Ok(())
    }

    pub fn add_normal<'a>(&mut self, mut words: impl Iterator<Item = &'a [u8]> + Clone) -> Result<(), Fault> {
        let has_comma = words.clone().any(|word| word.contains(&b','));
        // Exporters print a degenerate face's normal in many odd ways. The bake replaces a zero one.
        self.normals.push(
            text::vector(&mut words)
                .or_else(|fault| if has_comma { Err(fault) } else { Ok(DVec3::ZERO) })?
                .as_vec3()
                .into(),
        );
        Ok(())
    }

    pub fn add_uv<'a>(&mut self, mut words: impl Iterator<Item = &'a [u8]>) -> Result<(), Fault> {
        let mut next = || words.next().map_or(Ok(0.0), text::number);
        self.uvs.push([next()? as f32, 1.0 - next()? as f32]);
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
        for word in words {
            let corner = self.corner(word)?;
            if self.attributed.is_none() && (corner.1.is_some() || corner.2 != Normal::Generated) {
                self.start_attributes();
            }
            let vertex = if self.attributed.is_some() { self.vertex(corner) } else { corner.0 };
            self.face.push(vertex);
        }
        ensure!(self.face.len() >= 3, "a face needs three corners, and this one has {}", self.face.len());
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
        let mut attribute = |count: usize, name| {
            parts.next().filter(|part| !part.is_empty() && count > 0).map(|part| resolve(part, count, name)).transpose()
        };
        Ok((
            position,
            attribute(self.uvs.len(), "texture coordinate")?,
            attribute(self.normals.len(), "normal")?.map_or(self.smoothing, Normal::Given),
        ))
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
