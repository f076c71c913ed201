//! Wavefront OBJ, with its MTL libraries.

mod geometry;
mod library;
mod map_statement;
mod normals;
mod parts;

use std::io::BufRead;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::companions::Companions;
use super::folder::Folder;
use super::slicer::{Slicer, passed_on};
use super::text::Lines;
use super::{repairs, sides, udim};
use crate::error::{Fault, ensure, fault};
use crate::mesh::{Mesh, Model};
use geometry::Geometry;

pub(super) fn read(
    reader: impl BufRead,
    companions: &mut Companions,
    mut slicer: Option<&mut Slicer>,
) -> Result<Model, Fault> {
    let mut lines = Lines::new(crate::files::decode_text(reader)?);
    let (mut geometry, mut libraries) = (Geometry::new(slicer.as_deref()), Vec::new());
    // Material 0 is for faces that have none.
    let mut numbers: FxHashMap<Vec<u8>, u16> = FxHashMap::default();
    while lines.advance_to_any()? {
        lines.join_continued()?;
        geometry.flaws.place = ("line", lines.number());
        let mut words = lines.words();
        let result = match words.next().unwrap_or_default() {
            [] if lines.rest_bytes(0).starts_with(b"#MRGB ") => geometry.add_polypaint(lines.rest_bytes(1)),
            [] => Ok(()),
            b"v" | b"V" => geometry.add_position(words),
            [b'v' | b'V', b'n' | b'N'] => geometry.add_normal(words),
            [b'v' | b'V', b't' | b'T'] => geometry.add_uv(words),
            b"f" | b"F" => geometry.add_face(words, slicer.as_deref_mut()),
            b"s" | b"S" => geometry.set_smoothing(words.next().unwrap_or_default()),
            // This would swallow a vertex or a face, and shift every index after it.
            [b'v' | b'V' | b'f' | b'F', second, ..] if !second.is_ascii_alphabetic() => {
                Err(fault!("values must be separated by spaces or tabs"))
            }
            keyword => {
                match keyword.to_ascii_lowercase().as_slice() {
                    b"mtllib" => libraries.push(lines.rest(1)),
                    b"usemtl" => {
                        let next = numbers.len() + 1;
                        ensure!(next < 1 << 16, "it uses more than 65,535 materials");
                        geometry.material = *numbers.entry(lines.rest_bytes(1).to_vec()).or_insert(next as u16);
                    }
                    b"o" => geometry.parts.set_object(lines.rest_bytes(1)),
                    b"g" => geometry.parts.set_groups(lines.rest_bytes(1)),
                    b"l" | b"p" => companions.omit("points and lines"),
                    b"curv" | b"surf" => companions.omit("free-form curves and surfaces"),
                    _ => {}
                }
                Ok(())
            }
        };
        result.map_err(|fault| lines.locate(fault))?;
    }

    companions.flaws.append(std::mem::take(&mut geometry.flaws));
    let mut model = Model::from(geometry.take_mesh(slicer.as_deref_mut())?);
    let (continues_face, mut continued_faces, parts) = geometry.into_faces();
    parts.give_to(&mut model.meshes[0]);
    let (definitions, is_any_read) = library::read_all(&libraries, companions);
    let (plain, has_uvs) = (model.materials[0].clone(), !model.meshes[0].uvs.is_empty());
    let mut used: Vec<(Vec<u8>, u16)> = numbers.into_iter().collect();
    used.sort_by_key(|&(_, number)| number);
    let read_material = |number: u16, companions: &mut Companions| {
        let (bytes, _) = &used[usize::from(number) - 1];
        let (name, definition) = (String::from_utf8_lossy(bytes).into_owned(), library::find(&definitions, bytes));
        // A library that cannot be read has a warning of its own.
        if definition.is_none() && is_any_read {
            companions.omit(format!("the material {name:?}, which no library has"));
        }
        let material =
            definition.map_or(Ok(plain.clone()), |definition| definition.material(&plain, has_uvs, companions))?;
        Ok(crate::Material { name, ..material })
    };
    let mut udim_sets = udim::Sets::default();
    for &(_, number) in &used {
        model.materials.push(read_material(number, companions)?);
        udim_sets.note(number, companions);
    }
    if let Some(slicer) = slicer.as_ref().filter(|_| !udim_sets.is_empty()) {
        slicer
            .slices
            .iter()
            .try_for_each(|slice| slice.map(|slice| udim_sets.weigh_slice(&slice)))
            .map_err(passed_on)?;
        udim_sets.weigh_slice(&model.meshes[0]);
    }
    let mut apply_materials = |mesh: &mut Mesh, continues_face: &[bool]| {
        udim_sets.apply(mesh, &mut model.materials, companions, read_material)?;
        repairs::prefer_textures(std::slice::from_mut(mesh), &model.materials);
        sides::separate(mesh, continues_face, &mut model.materials);
        Ok(())
    };
    if let Some(slicer) = slicer.filter(|_| !used.is_empty()) {
        let mut flags = (0..).map(|triangle| Ok(continued_faces.get(triangle)? == Some(1)));
        slicer.revise(|slice| {
            let flags: crate::Result<Vec<bool>> = flags.by_ref().take(slice.triangles.len()).collect();
            apply_materials(slice, &flags.map_err(passed_on)?)
        })?;
    }
    apply_materials(&mut model.meshes[0], &continues_face)?;
    Ok(model)
}

pub(super) fn side_files(reader: impl BufRead, folder: Folder) -> Result<Vec<PathBuf>, Fault> {
    let (mut lines, mut libraries) = (Lines::new(crate::files::decode_text(reader)?), Vec::new());
    while lines.advance()? {
        lines.join_continued()?;
        libraries.extend(lines.starts_with("mtllib").then(|| lines.rest(1)));
    }
    let (definitions, _) = library::read_all(&libraries, &mut Companions::new(folder));
    let mut files = folder.paths_of(definitions.values().flatten().flat_map(library::Definition::images));
    files.extend(library::paths(&libraries, folder));
    Ok(files.into_iter().collect())
}
