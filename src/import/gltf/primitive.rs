//! One glTF primitive's triangles. All primitives of a mesh become one [`Mesh`].

use super::attributes::{Reader, narrow};
use super::buffers::Buffers;
use super::document::{Primitive, entry};
use super::pose::Pose;
use crate::error::{Fault, ensure, fault};
use crate::import::builder::color_byte;
use crate::import::polygon;
use crate::mesh::Mesh;
use crate::mesh::color::srgb_from_linear;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

pub(super) fn has_triangles(primitive: &Primitive) -> bool {
    primitive.mode.is_none_or(|mode| mode >= TRIANGLES)
}

pub(super) fn append(primitive: &Primitive, pose: &Pose, buffers: &Buffers, mesh: &mut Mesh) -> Result<(), Fault> {
    let reader = Reader::new(primitive, buffers)?;
    let Some(mut positions) = reader.attribute("POSITION", 3, narrow::<3>)? else { return Ok(()) };
    let mut normals = reader.attribute("NORMAL", 3, narrow::<3>)?;
    pose.apply(&reader, &mut positions, normals.as_deref_mut().unwrap_or_default())?;
    let (first, count) = (mesh.positions.len(), positions.len());
    ensure!(first + count < 1 << 30, "the mesh has 2^30 vertices or more");

    let (mode, mut indices): (u32, Vec<u32>) = match (&reader.draco, primitive.indices) {
        (Some(draco), _) => (TRIANGLES, draco.faces().as_flattened().iter().map(|point| point.0).collect()),
        (None, Some(indices)) => {
            (primitive.mode.unwrap_or(TRIANGLES), buffers.read(indices, 1, |[index]| index as u32)?)
        }
        (None, None) => (primitive.mode.unwrap_or(TRIANGLES), (0..count as u32).collect()),
    };
    buffers.spend(indices.len(), if mode == TRIANGLES { 4 } else { 14 })?;
    for index in &mut indices {
        ensure!((*index as usize) < count, "it uses vertex {index}, but there are {count}");
        *index += first as u32;
    }
    match mode {
        TRIANGLES => {
            ensure!(indices.len().is_multiple_of(3), "its {} indices are not whole triangles", indices.len());
            mesh.triangles.extend(indices.as_chunks().0);
        }
        STRIP => mesh.triangles.extend(polygon::strip(&indices)),
        FAN => mesh.triangles.extend(indices.windows(2).skip(1).map(|edge| [edge[0], edge[1], indices[0]])),
        _ => return Err(fault!("{mode} is not a primitive mode")),
    }

    let colors = reader.attribute("COLOR_0", 3, encode_color)?;
    let materials = &buffers.document.materials;
    let default = materials.len() + usize::from(colors.is_some());
    let material =
        primitive.material.map_or(Ok(default), |index| entry(materials, index, "material").map(|_| index))?;
    mesh.triangle_materials.resize(mesh.triangles.len(), material as u16);

    mesh.positions.extend(positions);
    let vertices = first..first + count;
    extend(&mut mesh.normals, normals, &vertices, [0.0; 3])?;
    extend(&mut mesh.uvs, reader.attribute("TEXCOORD_0", 2, narrow::<2>)?, &vertices, [0.0; 2])?;
    extend(&mut mesh.second_uvs, reader.attribute("TEXCOORD_1", 2, narrow::<2>)?, &vertices, [0.0; 2])?;
    extend(&mut mesh.colors, colors, &vertices, [255; 4])
}

/// Appends an attribute, with `absent` for the vertices of primitives that lack it.
fn extend<T: Clone>(
    all: &mut Vec<T>,
    values: Option<Vec<T>>,
    vertices: &std::ops::Range<usize>,
    absent: T,
) -> Result<(), Fault> {
    if let Some(values) = values {
        ensure!(
            values.len() == vertices.len(),
            "an attribute has {} values for {} vertices",
            values.len(),
            vertices.len()
        );
        all.resize(vertices.start, absent);
        all.extend(values);
    } else if !all.is_empty() {
        all.resize(vertices.end, absent);
    }
    Ok(())
}

fn encode_color([red, green, blue, alpha]: [f64; 4]) -> [u8; 4] {
    let srgb = |linear: f64| srgb_from_linear(linear as f32).into();
    [srgb(red), srgb(green), srgb(blue), alpha].map(color_byte)
}
