//! Takes the triangles of a large file from its reader as they come, a [slice](crate::mesh::slices) at a time.
//!
//! The reader goes on as if the file began there, and ends with a model whose mesh is the last slice.

use std::io;
use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::builder::MeshBuilder;
use super::flaws::Flaws;
use super::repairs;
use crate::error::{Error, Fault, Result, ensure, fault};
use crate::mesh::Mesh;
use crate::mesh::slices::Slices;
use crate::scratch::{Column, Scratch};

/// About the first slice's origin, positions may be rounded this many times as coarsely as about zero.
const MOST_ROUNDING: f64 = 16.0;

pub(super) struct Slicer {
    pub slices: Slices,
    /// For the reader's lists of vertices.
    pub scratch: Arc<Scratch>,
    slice_triangles: usize,
    /// Whether a mesh's parts may be left out.
    pub drops_parts: bool,
    /// What [`Slicer::insist_on`] was told first.
    colors: Option<[usize; 2]>,
    /// Why this file must be read whole after all.
    pub refusal: Option<&'static str>,
    pub flaws: Flaws,
}

/// The error of a scratch file, as that of the file that is read.
pub(super) fn passed_on(error: Error) -> Fault {
    Fault::Io(io::Error::other(error))
}

impl Slicer {
    pub fn new(folder: &Path, slice_triangles: usize, drops_parts: bool) -> Result<Self> {
        Ok(Self {
            slices: Slices::new(folder)?,
            scratch: Arc::new(Scratch::new(folder)?),
            slice_triangles,
            drops_parts,
            colors: None,
            refusal: None,
            flaws: Flaws::default(),
        })
    }

    /// The fault ends the reading.
    pub fn refuse(&mut self, reason: &'static str) -> Fault {
        self.refusal = Some(reason);
        fault!("{reason}")
    }

    /// Some formats tell what their colours mean only by all of them. `meaning` stands for what those so far have told.
    pub fn insist_on(&mut self, meaning: [usize; 2]) -> Result<(), Fault> {
        if *self.colors.get_or_insert(meaning) != meaning {
            return Err(self.refuse("its later colours change the meaning of its first"));
        }
        Ok(())
    }

    pub fn is_due(&self, triangle_count: usize) -> bool {
        triangle_count >= self.slice_triangles
    }

    /// Takes the builder's mesh, and leaves an empty one about the same origin.
    pub fn cut(&mut self, builder: &mut MeshBuilder) -> Result<(), Fault> {
        let flaws = std::mem::take(&mut builder.flaws);
        self.add(std::mem::take(builder).finish())?;
        builder.flaws = flaws;
        builder.origin = self.slices.origin();
        Ok(())
    }

    pub fn add(&mut self, mut slice: Mesh) -> Result<(), Fault> {
        let first = self.slices.triangle_count();
        ensure!(first + slice.triangles.len() < 1 << 30, "it has 2^30 triangles, or more");
        repairs::clear_flawed(&mut slice, |kind, _| self.flaws.note_at(kind, format_args!("after triangle {first}")));
        slice.validate(1 << 16)?;
        let bounds = slice.bounds(&DAffine3::IDENTITY);
        if slice.origin.length() > MOST_ROUNDING * bounds.min.abs().max(bounds.max.abs()).length() {
            return Err(self.refuse("its first faces lie far from zero, and later ones do not"));
        }
        self.slices.push(&slice).map_err(passed_on)
    }

    /// Gives the last slice the attributes that others have, since the model's materials go by it.
    pub fn complete(&self, last: &mut Mesh) {
        if self.slices.has_colors() {
            last.colors.resize(last.positions.len(), [255; 4]);
        }
        if self.slices.has_uvs() {
            last.uvs.resize(last.positions.len(), [0.0; 2]);
        }
    }

    /// Changes the slices so far, for what is known only at the file's end.
    pub fn revise(&mut self, mut change: impl FnMut(&mut Mesh) -> Result<(), Fault>) -> Result<(), Fault> {
        let mut revised = Slices::new(self.slices.folder()).map_err(passed_on)?;
        for slice in self.slices.iter() {
            let mut slice = slice.map_err(passed_on)?;
            change(&mut slice)?;
            revised.push(&slice).map_err(passed_on)?;
        }
        self.slices = revised;
        Ok(())
    }
}

/// The vertices of a file that lists them all before its faces.
pub(super) struct VertexTable {
    positions: Column<DVec3>,
    normals: Column<[f32; 3]>,
    uvs: Column<[f32; 2]>,
    colors: Column<[u8; 4]>,
    /// So many were taken for colours up to 1, before a later one showed that they run to 255.
    too_bright: Option<usize>,
    /// From the file's numbers to those in the builder.
    fetched: FxHashMap<u32, u32>,
}

impl VertexTable {
    pub fn new(slicer: &Slicer) -> Self {
        let scratch = Some(&slicer.scratch);
        Self {
            positions: Column::new(scratch),
            normals: Column::new(scratch),
            uvs: Column::new(scratch),
            colors: Column::new(scratch),
            too_bright: None,
            fetched: FxHashMap::default(),
        }
    }

    /// Moves the builder's vertices here.
    pub fn take(&mut self, builder: &mut MeshBuilder) -> Result<()> {
        if builder.has_byte_colors {
            self.too_bright.get_or_insert(self.positions.len());
        }
        builder.positions.drain(..).try_for_each(|position| self.positions.push(position))?;
        builder.mesh.normals.drain(..).try_for_each(|normal| self.normals.push(normal))?;
        builder.mesh.uvs.drain(..).try_for_each(|uv| self.uvs.push(uv))?;
        builder.mesh.colors.drain(..).try_for_each(|color| self.colors.push(color))
    }

    /// Makes a face's corners name vertices of the builder's. They must be in range.
    pub fn fetch(&mut self, corners: &mut [u32], builder: &mut MeshBuilder) -> Result<()> {
        if builder.positions.is_empty() {
            self.fetched.clear();
        }
        for corner in corners {
            let (index, next) = (*corner as usize, builder.positions.len() as u32);
            *corner = *self.fetched.entry(*corner).or_insert(next);
            if *corner != next {
                continue;
            }
            let mut color = self.colors.get(index)?;
            if let Some(color) = color.as_mut().filter(|_| self.too_bright.is_some_and(|count| index < count)) {
                color[..3].iter_mut().for_each(|channel| *channel /= 255);
            }
            // Faces may have brought attributes that vertices lack.
            let mesh = &mut builder.mesh;
            mesh.colors.extend(color.or((!mesh.colors.is_empty()).then_some([255; 4])));
            mesh.uvs.extend(self.uvs.get(index)?.or((!mesh.uvs.is_empty()).then_some([0.0; 2])));
            mesh.normals.extend(self.normals.get(index)?);
            builder.positions.extend(self.positions.get(index)?);
        }
        Ok(())
    }
}
