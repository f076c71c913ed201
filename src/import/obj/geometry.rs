//! An OBJ's vertices and faces.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::normals::{self, Corner, Normal};
use super::parts::PartTree;
use crate::error::{Fault, ensure};
use crate::import::builder::{MeshBuilder, color_bytes, is_in_bytes};
use crate::import::flaws::{BAD_COLOR, BAD_NORMAL, BAD_UV, Flaws, SHORT_FACE};
use crate::import::slicer::{Slicer, passed_on};
use crate::import::{polygon, text};
use crate::mesh::Mesh;
use crate::scratch::Column;

#[derive(Default)]
pub(super) struct Geometry {
    positions: Column<DVec3>,
    /// Their corners are the file's positions.
    plain_triangles: Vec<[u32; 3]>,
    /// For the first positions. One without a colour has an infinite one, which becomes white.
    colors: Column<DVec3>,
    has_byte_colors: bool,
    /// From ZBrush's comments, for the first positions.
    polypaint: Column<[u8; 4]>,
    uvs: Column<[f32; 2]>,
    normals: Column<[f32; 3]>,
    /// Its vertices are the distinct corners; used from the first corner that has an attribute, and for slices.
    attributed: Option<MeshBuilder>,
    corners: Vec<Corner>,
    vertex_of_corner: FxHashMap<Corner, u32>,
    /// Positions that could not be read. That is an error only if a face uses one.
    unreadable: FxHashMap<u32, Fault>,
    face: Vec<u32>,
    triangle_materials: Vec<u16>,
    /// For each triangle, whether it is of the same face as the one before.
    continues_face: Vec<bool>,
    /// The same for the slices that have been cut.
    continued_faces: Column<u8>,
    pub flaws: Flaws,
    pub parts: PartTree,
    /// Of the faces to come.
    pub material: u16,
    smoothing: Normal,
}

impl Geometry {
    pub fn new(slicer: Option<&Slicer>) -> Self {
        let scratch = slicer.map(|slicer| &slicer.scratch);
        Self {
            positions: Column::new(scratch),
            colors: Column::new(scratch),
            polypaint: Column::new(scratch),
            uvs: Column::new(scratch),
            normals: Column::new(scratch),
            continued_faces: Column::new(scratch),
            attributed: slicer.map(|_| MeshBuilder::default()),
            ..Self::default()
        }
    }

    pub fn add_position<'a>(&mut self, mut words: impl Iterator<Item = &'a [u8]> + Clone) -> Result<(), Fault> {
        let is_complete = words.clone().count() >= 3 && !words.clone().any(|word| word.contains(&b','));
        let position = match text::vector(&mut words) {
            Err(fault) if is_complete => {
                self.unreadable.insert(self.positions.len() as u32, fault);
                let previous = self.positions.in_memory().last().copied().unwrap_or_default();
                return self.positions.push(previous).map_err(passed_on);
            }
            position => position?,
        };
        self.positions.push(text::finite(position)?).map_err(passed_on)?;
        let mut words = words.take_while(|word| !text::starts_comment(word));
        // One more value is a weight.
        if words.clone().count() >= 2 {
            let color = text::optional_vector(&mut words)?;
            if color.is_finite() {
                self.has_byte_colors |= is_in_bytes(color);
                let missing = std::iter::repeat_n(DVec3::INFINITY, self.positions.len() - 1 - self.colors.len());
                missing.chain([color]).try_for_each(|color| self.colors.push(color)).map_err(passed_on)?;
            } else {
                self.flaws.note(BAD_COLOR);
            }
        }
        Ok(())
    }

    /// Eight hexadecimal digits for each position in turn: a mask, red, green and blue.
    pub fn add_polypaint(&mut self, digits: &[u8]) -> Result<(), Fault> {
        for entry in digits.chunks(8) {
            let value = std::str::from_utf8(entry).ok().filter(|text| text.len() == 8);
            let value = value.and_then(|text| u32::from_str_radix(text, 16).ok());
            if value.is_none() {
                self.flaws.note(BAD_COLOR);
            }
            let [_, red, green, blue] = value.unwrap_or(u32::MAX).to_be_bytes();
            self.polypaint.push([red, green, blue, 255]).map_err(passed_on)?;
        }
        Ok(())
    }

    pub fn add_normal<'a>(&mut self, mut words: impl Iterator<Item = &'a [u8]>) -> Result<(), Fault> {
        let normal = text::optional_vector(&mut words)?.as_vec3();
        if !normal.is_finite() {
            self.flaws.note(BAD_NORMAL);
        }
        // The bake replaces a zero one.
        self.normals.push(if normal.is_finite() { normal.into() } else { [0.0; 3] }).map_err(passed_on)
    }

    pub fn add_uv<'a>(&mut self, mut words: impl Iterator<Item = &'a [u8]>) -> Result<(), Fault> {
        let u = text::optional_number(words.next())? as f32;
        let v = 1.0 - text::optional_number(words.next().or(Some(b"0")))? as f32;
        let is_sound = u.is_finite() && v.is_finite();
        if !is_sound {
            self.flaws.note(BAD_UV);
        }
        self.uvs.push(if is_sound { [u, v] } else { [0.0; 2] }).map_err(passed_on)
    }

    pub fn set_smoothing(&mut self, group: &[u8]) -> Result<(), Fault> {
        self.smoothing = match (group.to_ascii_lowercase().as_slice(), text::integer(group)) {
            (b"off" | b"null", _) | (_, Ok(0)) => Normal::Flat(0),
            (_, number) => Normal::Smooth(number.unwrap_or(1) as u32),
        };
        Ok(())
    }

    pub fn add_face<'a>(
        &mut self,
        words: impl Iterator<Item = &'a [u8]> + Clone,
        mut slicer: Option<&mut Slicer>,
    ) -> Result<(), Fault> {
        let words = words.take_while(|word| !text::starts_comment(word));
        if let Some(slicer) = &mut slicer
            && slicer.is_due(self.triangle_materials.len())
            && words.clone().count() > 2
        {
            self.cut(slicer)?;
        }
        self.face.clear();
        if let Normal::Flat(face) = &mut self.smoothing {
            *face = self.triangle_materials.len() as u32;
        }
        for word in words {
            let corner = self.corner(word)?;
            if let (Some(slicer), Normal::Smooth(_)) = (&mut slicer, corner.2) {
                return Err(slicer.refuse("it has smoothing groups and no normals"));
            }
            if self.attributed.is_none() && (corner.1.is_some() || corner.2 != Normal::Generated) {
                self.start_attributes()?;
            }
            let vertex = if self.attributed.is_some() { self.vertex(corner)? } else { corner.0 };
            self.face.push(vertex);
        }
        if self.face.len() < 3 {
            self.flaws.note(SHORT_FACE);
            return Ok(());
        }
        match slicer {
            Some(slicer) if slicer.drops_parts => {}
            Some(slicer) => {
                self.parts.add_face(0);
                if self.parts.is_divided() {
                    return Err(slicer.refuse("it has several objects or groups, and its parts are kept"));
                }
            }
            None => self.parts.add_face(self.triangle_materials.len()),
        }
        self.continues_face.extend((2..self.face.len()).map(|last| last > 2));
        match &mut self.attributed {
            Some(builder) => builder.add_polygon(&self.face),
            None => polygon::triangulate(&self.face, self.positions.in_memory(), &mut self.plain_triangles),
        }
        self.triangle_materials.extend(std::iter::repeat_n(self.material, self.face.len() - 2));
        Ok(())
    }

    fn corner(&mut self, word: &[u8]) -> Result<Corner, Fault> {
        let mut parts = word.split(|&byte| byte == b'/');
        let position = resolve(parts.next().unwrap_or_default(), self.positions.len(), "vertex")?;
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
    fn start_attributes(&mut self) -> Result<(), Fault> {
        self.attributed = Some(MeshBuilder::default());
        let mut triangles = std::mem::take(&mut self.plain_triangles);
        let mut face = std::mem::take(&mut self.face);
        for index in triangles.as_flattened_mut().iter_mut().chain(&mut face) {
            *index = self.vertex((*index, None, Normal::Generated))?;
        }
        self.face = face;
        self.attributed.get_or_insert_default().mesh.triangles = triangles;
        Ok(())
    }

    fn vertex(&mut self, corner: Corner) -> Result<u32, Fault> {
        let next = self.corners.len() as u32;
        let vertex = *self.vertex_of_corner.entry(corner).or_insert(next);
        if vertex == next {
            let position = self.positions.get(corner.0 as usize).map_err(passed_on)?;
            self.attributed.get_or_insert_default().positions.extend(position);
            self.corners.push(corner);
        }
        Ok(vertex)
    }

    fn cut(&mut self, slicer: &mut Slicer) -> Result<(), Fault> {
        let slice = self.take_mesh(Some(slicer))?;
        slicer.add(slice)?;
        self.attributed.get_or_insert_default().origin = slicer.slices.origin();
        self.continues_face.drain(..).try_for_each(|flag| self.continued_faces.push(flag.into())).map_err(passed_on)
    }

    /// The faces since the latest slice.
    pub fn take_mesh(&mut self, slicer: Option<&mut Slicer>) -> Result<Mesh, Fault> {
        if let Some(slicer) = slicer {
            slicer.insist_on([self.has_byte_colors.into(), self.polypaint.len()])?;
        }
        self.vertex_of_corner = FxHashMap::default();
        let corners = std::mem::take(&mut self.corners);
        let triangle_materials = std::mem::take(&mut self.triangle_materials);
        let Some(mut builder) = self.attributed.take() else {
            let mut builder = MeshBuilder::default();
            builder.mesh.colors = self.colors_of(0..self.positions.len() as u32).map_err(passed_on)?;
            builder.mesh.triangles = std::mem::take(&mut self.plain_triangles);
            builder.positions = std::mem::take(self.positions.in_memory());
            return Ok(Mesh { triangle_materials, ..builder.finish() });
        };
        builder.mesh.colors = self.colors_of(corners.iter().map(|corner| corner.0)).map_err(passed_on)?;
        builder.mesh.uvs = self.uvs_of(&corners).map_err(passed_on)?;
        builder.mesh.normals = normals::of_corners(&corners, &builder, &mut self.normals).map_err(passed_on)?;
        let mut mesh = Mesh { triangle_materials, ..builder.finish() };
        normals::keep_flats_flat(&corners, &mut mesh);
        Ok(mesh)
    }

    /// Frees the vertices. Gives `continues_face`, `continued_faces` and `parts`.
    pub fn into_faces(self) -> (Vec<bool>, Column<u8>, PartTree) {
        (self.continues_face, self.continued_faces, self.parts)
    }

    fn colors_of(&mut self, positions: impl Iterator<Item = u32>) -> crate::Result<Vec<[u8; 4]>> {
        if self.colors.is_empty() && self.polypaint.is_empty() {
            return Ok(Vec::new());
        }
        let white = if self.has_byte_colors { 255.0 } else { 1.0 };
        let color_of = |position: u32| {
            let color = if self.colors.is_empty() {
                self.polypaint.get(position as usize)?
            } else {
                self.colors.get(position as usize)?.map(|color| color_bytes(color, white))
            };
            Ok(color.unwrap_or([255; 4]))
        };
        positions.map(color_of).collect()
    }

    fn uvs_of(&mut self, corners: &[Corner]) -> crate::Result<Vec<[f32; 2]>> {
        let corners = if self.uvs.is_empty() { &[] } else { corners };
        let uv_of = |&(_, uv, _): &Corner| uv.map_or(Ok(None), |uv| self.uvs.get(uv as usize));
        corners.iter().map(uv_of).map(|uv| Ok(uv?.unwrap_or_default())).collect()
    }
}

/// Indices count from 1, or backward from the latest entry.
fn resolve(word: &[u8], count: usize, name: &str) -> Result<u32, Fault> {
    let written = text::integer(word)?;
    let index = if written < 0 { count as i64 + written } else { written - 1 };
    ensure!((0..count as i64).contains(&index), "the face uses {name} {written}, but there are {count} so far");
    Ok(index as u32)
}
