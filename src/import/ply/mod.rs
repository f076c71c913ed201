//! Stanford PLY, text and binary.

mod header;
mod values;

use std::io::{BufRead, BufReader};

use glam::DVec3;

use super::builder::{MeshBuilder, color_byte};
use super::text::{self, Lines};
use crate::error::{Fault, ensure, fault};
use crate::mesh::Mesh;
use header::{Element, Encoding, Header, Property, Scalar};
use values::Values;

pub(super) fn read(reader: impl BufRead, length: u64) -> Result<Mesh, Fault> {
    let mut lines = Lines::new(crate::files::decode_text(reader)?);
    let header = Header::read(&mut lines, length)?;
    match header.encoding {
        Encoding::Text => read_elements(&header, values::Text::new(lines)),
        encoding => {
            // A buffer of a known type makes each small read a plain copy.
            let reader = BufReader::with_capacity(1 << 16, lines.into_inner());
            read_elements(&header, values::Binary { reader, big_endian: encoding == Encoding::BigEndian })
        }
    }
}

fn read_elements(header: &Header, mut values: impl Values) -> Result<Mesh, Fault> {
    let mut builder = MeshBuilder::default();
    let vertex_count = header.elements.iter().find(|element| element.name == "vertex").map_or(0, |v| v.count);
    // Polygons that come before the vertices cannot be triangulated yet.
    let mut early_polygons = Vec::new();
    let mut corners = Vec::new();
    for element in header.elements.iter().filter(|element| element.count > 0) {
        let layout = (element.name == "vertex").then(|| VertexLayout::of(element)).transpose()?;
        let is_strip = element.name == "tristrips";
        let index_list = (element.name == "face" || is_strip).then(|| index_list(element)).transpose()?;
        let mut record = Record { scalars: vec![0.0; element.properties.len()], indices: Vec::new() };
        for number in 0..element.count {
            let mut read = || {
                record.read(&element.properties, index_list, &mut values)?;
                if let Some(layout) = &layout {
                    return layout.add_vertex(&record.scalars, &mut builder);
                }
                for run in record.indices.split(|&index| is_strip && index == -1.0) {
                    checked_indices(run, vertex_count, &mut corners)?;
                    if is_strip {
                        builder.mesh.triangles.extend(super::polygon::strip(&corners));
                    } else if builder.positions.is_empty() && !corners.is_empty() {
                        early_polygons.push(corners.clone());
                    } else {
                        builder.add_polygon(&corners);
                    }
                }
                Ok(())
            };
            read().map_err(|fault: Fault| fault.at(format_args!("{} {number}", element.name.escape_debug())))?;
        }
    }
    early_polygons.iter().for_each(|corners| builder.add_polygon(corners));
    Ok(builder.finish())
}

fn index_list(element: &Element) -> Result<usize, Fault> {
    let is_indices = |p: &Property| p.length.is_some() && matches!(p.name.as_str(), "vertex_indices" | "vertex_index");
    element.properties.iter().position(is_indices).ok_or_else(|| fault!("faces have no \"vertex_indices\" list"))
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

/// One vertex or face as read.
struct Record {
    /// By property.
    scalars: Vec<f64>,
    indices: Vec<f64>,
}

impl Record {
    fn read(
        &mut self,
        properties: &[Property],
        index_list: Option<usize>,
        values: &mut impl Values,
    ) -> Result<(), Fault> {
        self.indices.clear();
        for (column, property) in properties.iter().enumerate() {
            let Some(length) = property.length else {
                self.scalars[column] = values.next(property.scalar)?;
                continue;
            };
            let length = values.next(length)?;
            ensure!(f64::from(length as u32) == length, "a list has the length {length}");
            for _ in 0..length as u32 {
                let value = values.next(property.scalar)?;
                if index_list == Some(column) {
                    self.indices.push(value);
                }
            }
        }
        values.end_record()
    }
}

/// The columns of a vertex's attributes.
struct VertexLayout {
    position: [usize; 3],
    normal: Option<[usize; 3]>,
    uv: Option<[usize; 2]>,
    color: Option<[usize; 3]>,
    /// The value of a colour channel at its brightest.
    white: f64,
}

impl VertexLayout {
    fn of(element: &Element) -> Result<Self, Fault> {
        let color = columns(
            element,
            &[["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]],
        );
        Ok(Self {
            position: columns(element, &[["x", "y", "z"]]).ok_or_else(|| fault!("vertices have no x, y and z"))?,
            normal: columns(element, &[["nx", "ny", "nz"]]),
            uv: columns(element, &[["s", "t"], ["u", "v"], ["texture_u", "texture_v"]]),
            color,
            white: match color.map(|[red, ..]| element.properties[red].scalar) {
                Some(Scalar::F32 | Scalar::F64) => 1.0,
                Some(Scalar::U16) => 65535.0,
                _ => 255.0,
            },
        })
    }

    fn add_vertex(&self, scalars: &[f64], builder: &mut MeshBuilder) -> Result<(), Fault> {
        builder.positions.push(text::finite(DVec3::from(self.position.map(|column| scalars[column])))?);
        let mesh = &mut builder.mesh;
        mesh.normals.extend(self.normal.map(|normal| normal.map(|column| scalars[column] as f32)));
        mesh.uvs.extend(self.uv.map(|[u, v]| [scalars[u] as f32, 1.0 - scalars[v] as f32]));
        let color = self.color.map(|color| color.map(|column| color_byte(scalars[column] / self.white)));
        mesh.colors.extend(color.map(|[red, green, blue]| [red, green, blue, 255]));
        Ok(())
    }
}

/// The columns of the first spelling that the element has in full.
fn columns<const N: usize>(element: &Element, spellings: &[[&str; N]]) -> Option<[usize; N]> {
    let column = |name: &&str| element.properties.iter().position(|p| p.length.is_none() && p.name == *name);
    spellings.iter().find_map(|names| names.iter().map(column).collect::<Option<Vec<_>>>()?.try_into().ok())
}
