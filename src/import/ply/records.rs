//! Vertices and faces, from the columns that the header gives them.

use glam::DVec3;

use super::header::{Element, Property, Scalar};
use super::values::Values;
use crate::error::{Fault, ensure, fault};
use crate::import::builder::{MeshBuilder, color_bytes, guessed_color};
use crate::import::flaws::{BAD_COLOR, BAD_UV, EXTRA_VALUES};
use crate::import::{polygon, text};

const LONGEST_FLAWED_LIST: f64 = 255.0;

/// One vertex or face as read.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// By property.
    pub scalars: Vec<f64>,
    pub indices: Vec<f64>,
    pub uvs: Vec<f64>,
    /// After those that the header names.
    pub extra: Vec<f64>,
}

impl Record {
    pub fn read(
        &mut self,
        properties: &[Property],
        face: Option<&FaceLayout>,
        values: &mut impl Values,
    ) -> Result<(), Fault> {
        self.indices.clear();
        self.uvs.clear();
        self.extra.clear();
        for (column, property) in properties.iter().enumerate() {
            let is_needed =
                face.map_or(matches!(property.name.as_bytes(), [b'x'..=b'z']), |face| face.indices == column);
            let Some(length) = property.length else {
                self.scalars[column] = values.next(property.scalar, is_needed)?;
                continue;
            };
            let length = values.next(length, is_needed)?;
            if length.is_nan() && !is_needed {
                continue;
            }
            ensure!(f64::from(length as u32) == length, "a list has the length {length}");
            for _ in 0..length as u32 {
                let value = values.next(property.scalar, is_needed)?;
                match face {
                    Some(face) if face.indices == column => self.indices.push(value),
                    Some(face) if face.uvs == Some(column) => self.uvs.push(value),
                    _ => {}
                }
                // A short line gives NaN without end, however long its list claims to be.
                if value.is_nan() && length > LONGEST_FLAWED_LIST {
                    return Err(fault!("a list of {length} values holds NaN"));
                }
            }
        }
        values.end_record(&mut self.extra)
    }
}

#[derive(Clone, Copy)]
struct ColorLayout {
    columns: [usize; 3],
    /// The value of a channel at its brightest. Floats do not say, since some writers put bytes into them.
    white: Option<f64>,
}

impl ColorLayout {
    fn of(element: &Element) -> Option<Self> {
        let columns = columns(
            element,
            &[
                ["red", "green", "blue"],
                ["color_red", "color_green", "color_blue"],
                ["scalar_red", "scalar_green", "scalar_blue"],
                ["r", "g", "b"],
                ["diffuse_red", "diffuse_green", "diffuse_blue"],
            ],
        )?;
        let white = match element.properties[columns[0]].scalar {
            Scalar::F32 | Scalar::F64 => None,
            Scalar::U16 => Some(65535.0),
            _ => Some(255.0),
        };
        Some(Self { columns, white })
    }

    fn raw(self, scalars: &[f64]) -> DVec3 {
        DVec3::from(self.columns.map(|column| scalars[column]))
    }

    fn read(self, scalars: &[f64], builder: &mut MeshBuilder) -> [u8; 4] {
        if !self.raw(scalars).is_finite() {
            builder.flaws.note(BAD_COLOR);
            return [255; 4];
        }
        self.white.map_or_else(|| guessed_color(self.raw(scalars)), |white| color_bytes(self.raw(scalars), white))
    }
}

pub(super) struct VertexLayout {
    position: [usize; 3],
    normal: Option<[usize; 3]>,
    uv: Option<[usize; 2]>,
    color: Option<ColorLayout>,
}

impl VertexLayout {
    pub fn of(element: &Element) -> Result<Self, Fault> {
        Ok(Self {
            position: columns(element, &[["x", "y", "z"]]).ok_or_else(|| fault!("vertices have no x, y and z"))?,
            normal: columns(element, &[["nx", "ny", "nz"]]),
            uv: columns(element, &[["s", "t"], ["u", "v"], ["texture_u", "texture_v"]]),
            color: ColorLayout::of(element),
        })
    }

    pub fn add_vertex(&self, record: &Record, builder: &mut MeshBuilder) -> Result<(), Fault> {
        let scalars = &record.scalars;
        builder.positions.push(text::finite(DVec3::from(self.position.map(|column| scalars[column])))?);
        let mesh = &mut builder.mesh;
        mesh.normals.extend(self.normal.map(|normal| normal.map(|column| scalars[column] as f32)));
        mesh.uvs.extend(self.uv.map(|[u, v]| [scalars[u] as f32, 1.0 - scalars[v] as f32]));
        match self.color {
            Some(layout) if layout.white.is_none() => builder.add_color(layout.raw(scalars)),
            Some(layout) => {
                let color = layout.read(scalars, builder);
                builder.mesh.colors.push(color);
            }
            None => {}
        }
        builder.add_extra_values(&record.extra);
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) struct FaceLayout {
    pub is_strip: bool,
    indices: usize,
    uvs: Option<usize>,
    texture: Option<[usize; 1]>,
    color: Option<ColorLayout>,
}

impl FaceLayout {
    pub fn of(element: &Element) -> Result<Self, Fault> {
        let list = |names: &[&str]| {
            element.properties.iter().position(|p| p.length.is_some() && names.contains(&p.name.as_str()))
        };
        Ok(Self {
            is_strip: element.name == "tristrips",
            indices: list(&["vertex_indices", "vertex_index"])
                .ok_or_else(|| fault!("faces have no \"vertex_indices\" list"))?,
            uvs: list(&["texcoord"]),
            texture: columns(element, &[["texnumber"]]),
            color: ColorLayout::of(element),
        })
    }

    /// The corners must be in range.
    pub fn add_face(&self, corners: &mut [u32], record: &Record, textures: usize, builder: &mut MeshBuilder) {
        if self.uvs.is_some() || self.color.is_some() {
            let mut uvs: Vec<[f32; 2]> =
                record.uvs.as_chunks().0.iter().map(|&[u, v]| [u as f32, 1.0 - v as f32]).collect();
            if (1..corners.len()).contains(&uvs.len()) {
                builder.flaws.note(BAD_UV);
                uvs.resize(corners.len(), uvs[0]);
            }
            let color = self.color.map(|color| color.read(&record.scalars, builder));
            builder.split_corners(corners, &uvs, color);
        }
        if !record.extra.is_empty() {
            builder.flaws.note(EXTRA_VALUES);
        }
        if self.is_strip {
            builder.mesh.triangles.extend(polygon::strip(corners))
        } else {
            builder.add_polygon(corners)
        }
        if textures > 1 {
            let texture = self.texture.map_or(0, |[column]| record.scalars[column] as usize).min(textures - 1);
            builder.mesh.triangle_materials.resize(builder.mesh.triangles.len(), texture as u16);
        }
    }
}

/// The columns of the first spelling that the element has in full.
fn columns<const N: usize>(element: &Element, spellings: &[[&str; N]]) -> Option<[usize; N]> {
    let column = |name: &&str| element.properties.iter().position(|p| p.length.is_none() && p.name == *name);
    spellings.iter().find_map(|names| names.iter().map(column).collect::<Option<Vec<_>>>()?.try_into().ok())
}
