//! Makes a mesh, or its slices, of vertices and faces in the order that they come.

use super::header::Header;
use super::records::{FaceLayout, Record, VertexLayout};
use crate::error::{Fault, ensure};
use crate::import::builder::MeshBuilder;
use crate::import::slicer::{Slicer, VertexTable, passed_on};

pub(super) struct Collector<'a> {
    pub builder: MeshBuilder,
    slicing: Option<(&'a mut Slicer, VertexTable)>,
    /// As the header has them.
    vertex_count: u64,
    texture_count: usize,
    has_vertices: bool,
    /// Faces that come before the vertices have to wait for them.
    early_faces: Vec<(FaceLayout, Record)>,
    corners: Vec<u32>,
}

impl<'a> Collector<'a> {
    pub fn new(header: &Header, slicer: Option<&'a mut Slicer>) -> Result<Self, Fault> {
        let mut vertex_elements = header.elements.iter().filter(|element| element.name == "vertex");
        let vertex_count = vertex_elements.next().map_or(0, |element| element.count);
        ensure!(vertex_elements.next().is_none(), "the header has two vertex elements");
        Ok(Self {
            builder: MeshBuilder::default(),
            slicing: slicer.map(|slicer| {
                let table = VertexTable::new(slicer);
                (slicer, table)
            }),
            vertex_count,
            texture_count: header.textures.len(),
            has_vertices: false,
            early_faces: Vec::new(),
            corners: Vec::new(),
        })
    }

    pub fn add_vertex(&mut self, layout: &VertexLayout, record: &Record) -> Result<(), Fault> {
        self.has_vertices = true;
        layout.add_vertex(record, &mut self.builder)?;
        match &mut self.slicing {
            None => Ok(()),
            Some((_, table)) if record.extra.is_empty() => table.take(&mut self.builder).map_err(passed_on),
            Some((slicer, _)) => Err(slicer.refuse("its vertices have values that its header does not name")),
        }
    }

    pub fn add_face(&mut self, layout: &FaceLayout, record: &Record) -> Result<(), Fault> {
        match &mut self.slicing {
            Some((slicer, _)) if layout.is_strip => return Err(slicer.refuse("its faces are strips")),
            Some((slicer, _)) if !self.has_vertices => return Err(slicer.refuse("its faces come before its vertices")),
            _ if self.has_vertices => return self.add_runs(layout, record),
            _ => self.early_faces.extend((record.indices.len() > 2).then(|| (*layout, record.clone()))),
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<MeshBuilder, Fault> {
        std::mem::take(&mut self.early_faces).iter().try_for_each(|(layout, record)| self.add_runs(layout, record))?;
        Ok(self.builder)
    }

    fn add_runs(&mut self, layout: &FaceLayout, record: &Record) -> Result<(), Fault> {
        for run in record.indices.split(|&index| layout.is_strip && index == -1.0) {
            checked_indices(run, self.vertex_count, &mut self.corners)?;
            if let Some((slicer, table)) = &mut self.slicing {
                if run.len() > 2 && slicer.is_due(self.builder.mesh.triangles.len()) {
                    slicer.cut(&mut self.builder)?;
                }
                table.fetch(&mut self.corners, &mut self.builder).map_err(passed_on)?;
            }
            layout.add_face(&mut self.corners, record, self.texture_count, &mut self.builder);
        }
        Ok(())
    }
}

fn checked_indices(values: &[f64], vertex_count: u64, indices: &mut Vec<u32>) -> Result<(), Fault> {
    indices.clear();
    for &value in values {
        let index = value as u32;
        let exists = f64::from(index) == value && u64::from(index) < vertex_count;
        ensure!(exists, "it uses vertex {value}, but there are {vertex_count}");
        indices.push(index);
    }
    Ok(())
}
