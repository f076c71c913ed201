//! Stanford PLY, text and binary.

mod header;
mod records;
mod values;

use std::io::BufRead;
use std::path::PathBuf;

use super::builder::MeshBuilder;
use super::companions::Companions;
use super::flaws::UNFILLED_COUNT;
use super::folder::Folder;
use super::repairs;
use super::text::Lines;
use crate::error::{Fault, ensure};
use crate::mesh::{Map, Model};
use header::{Encoding, Header};
use records::{FaceLayout, Record, VertexLayout};
use values::Values;

pub(super) fn read(reader: impl BufRead, length: u64, companions: &mut Companions) -> Result<Model, Fault> {
    let mut lines = Lines::new(crate::files::decode_text(reader)?);
    let header = Header::read(&mut lines, length)?;
    let mut model = Model::from(
        match header.encoding {
            Encoding::Text => read_elements(&header, values::Text::new(lines)),
            encoding => {
                let reader = lines.into_inner();
                read_elements(&header, values::Binary { reader, big_endian: encoding == Encoding::BigEndian })
            }
        }?
        .finish_with(companions),
    );
    if !header.textures.is_empty() && model.meshes[0].uvs.is_empty() {
        companions.omit("textures, since the mesh has no texture coordinates");
    }
    let plain = model.materials[0].clone();
    model.materials.resize(header.textures.len().max(1), plain);
    for (name, material) in header.textures.iter().zip(&mut model.materials).filter(|_| !model.meshes[0].uvs.is_empty())
    {
        if let Some(image) = companions.image_file(companions.folder.locate(companions.folder.mesh_file, name))? {
            (material.base_color, material.base_color_map) = ([1.0; 4], Some(Map::new(image)));
        }
    }
    if header.elements.iter().any(|element| element.name == "edge" && element.count > 0) {
        companions.omit("points and lines");
    }
    repairs::prefer_textures(&mut model);
    Ok(model)
}

pub(super) fn side_files(reader: impl BufRead, length: u64, folder: Folder) -> Result<Vec<PathBuf>, Fault> {
    let header = Header::read(&mut Lines::new(crate::files::decode_text(reader)?), length)?;
    Ok(header.textures.iter().map(|name| folder.locate(folder.mesh_file, name)).collect())
}

fn read_elements(header: &Header, mut values: impl Values) -> Result<MeshBuilder, Fault> {
    let mut builder = MeshBuilder::default();
    let mut vertex_elements = header.elements.iter().filter(|element| element.name == "vertex");
    let vertex_count = vertex_elements.next().map_or(0, |element| element.count);
    ensure!(vertex_elements.next().is_none(), "the header has two vertex elements");
    // Faces that come before the vertices have to wait for them.
    let (mut early_faces, mut corners) = (Vec::new(), Vec::new());
    let mut add_face = |layout: &FaceLayout, record: &Record, builder: &mut MeshBuilder| {
        for run in record.indices.split(|&index| layout.is_strip && index == -1.0) {
            checked_indices(run, vertex_count, &mut corners)?;
            layout.add_face(&mut corners, record, header.textures.len(), builder);
        }
        Ok(())
    };
    for (index, element) in header.elements.iter().enumerate() {
        let has_lists = element.properties.iter().any(|property| property.length.is_some());
        values.start_element((!has_lists).then_some(element.properties.len()));
        let is_last = header.elements[index + 1..].iter().all(|later| later.count == 0);
        let is_uncounted = element.count == 0 && element.name == "face" && is_last && values.has_record()?;
        if is_uncounted {
            builder.flaws.note_at(UNFILLED_COUNT, "the header");
        } else if element.count == 0 {
            continue;
        }
        let vertex = (element.name == "vertex").then(|| VertexLayout::of(element)).transpose()?;
        let face =
            matches!(element.name.as_str(), "face" | "tristrips").then(|| FaceLayout::of(element)).transpose()?;
        let mut record = Record { scalars: vec![0.0; element.properties.len()], ..Record::default() };
        for number in 0.. {
            if !(number < element.count || is_uncounted && values.has_record()?) {
                break;
            }
            builder.flaws.place = (if vertex.is_some() { "vertex" } else { "face" }, number);
            let added =
                record.read(&element.properties, face.as_ref(), &mut values).and_then(|()| match (&vertex, &face) {
                    (Some(layout), _) => layout.add_vertex(&record, &mut builder),
                    (_, Some(layout)) if !builder.positions.is_empty() => add_face(layout, &record, &mut builder),
                    _ => {
                        early_faces
                            .extend(face.filter(|_| record.indices.len() > 2).map(|layout| (layout, record.clone())));
                        Ok(())
                    }
                });
            let added = added.map_err(|fault: Fault| values.take_cause().unwrap_or(fault));
            added.map_err(|fault| fault.at(format_args!("{} {number}", element.name.escape_debug())))?;
        }
        builder.finish_vertices()?;
    }
    early_faces.iter().try_for_each(|(layout, record)| add_face(layout, record, &mut builder))?;
    ensure!(!values.has_more()?, "the file goes on after all that its header counts");
    Ok(builder)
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
