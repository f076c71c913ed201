//! Stanford PLY, text and binary.

mod collector;
#[cfg(feature = "cache")]
mod glimpse;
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
use super::slicer::Slicer;
use super::text::Lines;
use crate::error::{Fault, ensure};
use crate::mesh::{Map, Model};
use collector::Collector;
#[cfg(feature = "cache")]
pub(super) use glimpse::layout;
use header::{Encoding, Header};
use records::{FaceLayout, Record, VertexLayout};
use values::Values;

pub(super) fn read(
    reader: impl BufRead,
    length: u64,
    companions: &mut Companions,
    mut slicer: Option<&mut Slicer>,
) -> Result<Model, Fault> {
    let mut lines = Lines::new(crate::files::decode_text(reader)?);
    let header = Header::read(&mut lines, length)?;
    let builder = match header.encoding {
        Encoding::Text => read_elements(&header, values::Text::new(lines), slicer.as_deref_mut()),
        encoding => {
            let values = values::Binary { reader: lines.into_inner(), big_endian: encoding == Encoding::BigEndian };
            read_elements(&header, values, slicer.as_deref_mut())
        }
    };
    let mut mesh = builder?.finish_with(companions);
    if let Some(slicer) = &slicer {
        slicer.complete(&mut mesh);
    }
    let mut model = Model::from(mesh);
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
    if let Some(slicer) = slicer.filter(|slicer| slicer.slices.has_colors() && !header.textures.is_empty()) {
        slicer.revise(|slice| {
            repairs::prefer_textures(std::slice::from_mut(slice), &model.materials);
            Ok(())
        })?;
    }
    repairs::prefer_textures(&mut model.meshes, &model.materials);
    Ok(model)
}

pub(super) fn side_files(reader: impl BufRead, length: u64, folder: Folder) -> Result<Vec<PathBuf>, Fault> {
    let header = Header::read(&mut Lines::new(crate::files::decode_text(reader)?), length)?;
    Ok(header.textures.iter().map(|name| folder.locate(folder.mesh_file, name)).collect())
}

fn read_elements(header: &Header, mut values: impl Values, slicer: Option<&mut Slicer>) -> Result<MeshBuilder, Fault> {
    let mut collector = Collector::new(header, slicer)?;
    for (index, element) in header.elements.iter().enumerate() {
        let has_lists = element.properties.iter().any(|property| property.length.is_some());
        values.start_element((!has_lists).then_some(element.properties.len()));
        let is_last = header.elements[index + 1..].iter().all(|later| later.count == 0);
        let is_uncounted = element.count == 0 && element.name == "face" && is_last && values.has_record()?;
        if is_uncounted {
            collector.builder.flaws.note_at(UNFILLED_COUNT, "the header");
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
            collector.builder.flaws.place = (if vertex.is_some() { "vertex" } else { "face" }, number);
            let added =
                record.read(&element.properties, face.as_ref(), &mut values).and_then(|()| match (&vertex, &face) {
                    (Some(layout), _) => collector.add_vertex(layout, &record),
                    (_, Some(layout)) => collector.add_face(layout, &record),
                    _ => Ok(()),
                });
            let added = added.map_err(|fault: Fault| values.take_cause().unwrap_or(fault));
            added.map_err(|fault| fault.at(format_args!("{} {number}", element.name.escape_debug())))?;
        }
        collector.builder.finish_vertices()?;
    }
    let builder = collector.finish()?;
    ensure!(!values.has_more()?, "the file goes on after all that its header counts");
    Ok(builder)
}
