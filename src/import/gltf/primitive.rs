//! One glTF primitive's triangles. All primitives of a mesh become one [`Mesh`].

use super::accessor::Accessors;
use super::document::{Primitive, entry};
use crate::error::{Fault, ensure, fault};
use crate::import::builder::color_byte;
use crate::import::polygon;
use crate::mesh::Mesh;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

pub(super) fn append(primitive: &Primitive, accessors: &Accessors, mesh: &mut Mesh) -> Result<(), Fault> {
    let mode = primitive.mode.unwrap_or(TRIANGLES);
    let attribute = |name: &str| primitive.attributes.get(name).copied();
    let Some(positions) = attribute("POSITION").filter(|_| mode >= TRIANGLES) else { return Ok(()) };
    let positions = accessors.read(positions, 3, narrow::<3>)?;
    let (first, count) = (mesh.positions.len(), positions.len());
    ensure!(first + count < 1 << 30, "the mesh has 2^30 vertices or more");

    let mut indices: Vec<u32> = match primitive.indices {
        Some(indices) => accessors.read(indices, 1, |[index]| index as u32)?,
        None => (0..count as u32).collect(),
    };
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

    // The material after the file's own is the default one.
    let materials = &accessors.document.materials;
    let material = primitive.material.map_or(Ok(materials.len()), |i| entry(materials, i, "material").map(|_| i))?;
    mesh.triangle_materials.resize(mesh.triangles.len(), material as u16);

    mesh.positions.extend(positions);
    let vertices = first..first + count;
    let normals = attribute("NORMAL").map(|index| accessors.read(index, 3, narrow::<3>));
    extend(&mut mesh.normals, normals.transpose()?, &vertices, [0.0; 3])?;
    let uvs = attribute("TEXCOORD_0").map(|index| accessors.read(index, 2, narrow::<2>));
    extend(&mut mesh.uvs, uvs.transpose()?, &vertices, [0.0; 2])?;
    let colors = attribute("COLOR_0").map(|index| accessors.read(index, 3, encode_color));
    extend(&mut mesh.colors, colors.transpose()?, &vertices, [255; 4])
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

fn narrow<const N: usize>(values: [f64; N]) -> [f32; N] {
    values.map(|value| value as f32)
}

fn encode_color([red, green, blue, alpha]: [f64; 4]) -> [u8; 4] {
    let srgb =
        |linear: f64| if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    [srgb(red), srgb(green), srgb(blue), alpha].map(color_byte)
}
