//! Mesh files to [`Model`]s.

mod builder;
mod companions;
mod deformations;
mod fbx;
mod flaws;
mod folder;
#[cfg(feature = "cache")]
mod glimpse;
mod gltf;
#[cfg(feature = "cache")]
mod layout;
mod maps;
mod obj;
mod off;
mod ply;
mod polygon;
mod repairs;
mod sides;
#[cfg(feature = "cache")]
mod sliced;
#[cfg_attr(not(feature = "cache"), allow(dead_code, reason = "only a recipe bakes from disk"))]
mod slicer;
mod stl;
#[cfg(test)]
mod tests;
mod text;
mod three_mf;
mod udim;

use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::error::{Result, fault};
use crate::files;
use crate::mesh::{Mesh, Model};
use crate::task::Progress;
use companions::Companions;
use folder::Folder;
#[cfg(feature = "cache")]
pub(crate) use glimpse::glimpse;
#[cfg(feature = "cache")]
pub(crate) use sliced::{Imported, import_in_slices, is_worth_slicing};
use slicer::Slicer;

/// The file name extensions that [`import`] reads, in lower case.
pub const MESH_EXTENSIONS: &[&str] = &["ply", "obj", "stl", "off", "gltf", "glb", "fbx", "3mf"];

/// Changes whenever the same file gives another model, so that caches bake it again.
#[cfg(feature = "cache")]
pub(crate) const IMPORT_REVISION: u32 = 4;

/// What a user may choose for an import.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ImportSettings {
    /// Which of a glTF's scenes to read, from 0. `None` reads its default one.
    pub scene: Option<usize>,
}

/// Reads a PLY, OBJ, STL, OFF, glTF, GLB, FBX or 3MF file, chosen by its extension in any letter case.
///
/// The file is not trusted: a vertex's index out of range, a NaN position or a count that the file cannot
/// hold is an error. What is left out or repaired, such as a missing texture or a NaN normal, is logged, and kept in
/// [`Model::warnings`].
pub fn import(path: impl AsRef<Path>) -> Result<Model> {
    import_with_progress(path, &ImportSettings::default(), &Progress::default())
}

/// Like [`import`], and reports to `progress`, through which it can be cancelled.
pub fn import_with_progress(path: impl AsRef<Path>, settings: &ImportSettings, progress: &Progress) -> Result<Model> {
    import_quietly(path.as_ref(), settings, progress).inspect(|model| log_warnings(path.as_ref(), model))
}

/// For a model that is baked next, and whose asset's warnings are logged.
pub(crate) fn import_quietly(path: &Path, settings: &ImportSettings, progress: &Progress) -> Result<Model> {
    let (file, length) = files::open(path)?;
    read(file, length, Folder::on_disk(path), settings, None, progress)
}

/// Like [`import`], from memory. No file is opened.
///
/// `name` tells the format by its extension, and stands in messages. `side_files` are the buffers, material libraries
/// and images that it may refer to, each with a path that counts from the same place as `name`.
pub fn import_bytes(
    name: &str,
    contents: &[u8],
    side_files: &[(&str, &[u8])],
    settings: &ImportSettings,
) -> Result<Model> {
    let folder = Folder { mesh_file: Path::new(name), given: Some(side_files) };
    read(contents, contents.len() as u64, folder, settings, None, &Progress::default())
        .inspect(|model| log_warnings(Path::new(name), model))
}

fn log_warnings(path: &Path, model: &Model) {
    model.warnings.iter().for_each(|warning| log::warn!("{}: {warning}", path.display()));
}

fn read(
    mut file: impl Read,
    length: u64,
    folder: Folder,
    settings: &ImportSettings,
    mut slicer: Option<&mut Slicer>,
    progress: &Progress,
) -> Result<Model> {
    let reader = BufReader::with_capacity(1 << 16, Watched { file: &mut file, length, position: 0, progress });
    let path = folder.mesh_file;
    let mut companions = Companions::new(folder);
    let model = match extension(path).as_str() {
        _ if length == 0 => Err(fault!("the file is empty")),
        "ply" => ply::read(reader, length, &mut companions, slicer.as_deref_mut()),
        "obj" => obj::read(reader, &mut companions, slicer.as_deref_mut()),
        "stl" => stl::read(reader, length, &mut companions, slicer.as_deref_mut()).map(Model::from),
        "off" => off::read(reader, length, &mut companions).map(Model::from),
        "gltf" | "glb" => gltf::read(reader, settings.scene, &mut companions),
        "fbx" => fbx::read(reader, &mut companions),
        "3mf" => three_mf::read(reader, &mut companions),
        _ => Err(fault!("unknown kind of file; mesh files end in .{}", MESH_EXTENSIONS.join(", ."))),
    };
    progress.report(1.0)?;
    let mut model = model.map_err(|fault| fault.in_file(path))?;
    let sliced_triangles = slicer.as_ref().map_or(0, |slicer| slicer.slices.triangle_count());
    match slicer.filter(|_| sliced_triangles > 0) {
        Some(slicer) => {
            slicer.add(model.meshes[0].clone()).map_err(|fault| fault.in_file(path))?;
            model.meshes[0] = Mesh { parts: std::mem::take(&mut model.meshes[0].parts), ..Mesh::default() };
            companions.flaws.append(std::mem::take(&mut slicer.flaws));
        }
        None => repairs::clear_flawed_attributes(&mut model, &mut companions),
    }
    repairs::mark_maps_of_numbers(&mut model, &mut companions);
    // A model without triangles has a message of its own coming.
    if sliced_triangles > 0 || model.triangle_count() > 0 {
        model.warnings = companions.warnings();
    }
    model.images = companions.images;
    model.validate().map_err(|fault| fault.in_file(path))?;
    Ok(model)
}

/// The other files that [`import`] may read for this one: buffers, material libraries and images. Some may be missing.
pub fn side_files(path: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let path = path.as_ref();
    let (file, length) = files::open(path)?;
    let reader = BufReader::with_capacity(1 << 16, file);
    let found = match extension(path).as_str() {
        _ if length == 0 => Ok(Vec::new()),
        "gltf" | "glb" => gltf::side_files(reader, Folder::on_disk(path)),
        "fbx" => fbx::side_files(reader, Folder::on_disk(path)),
        "obj" => obj::side_files(reader, Folder::on_disk(path)),
        "ply" => ply::side_files(reader, length, Folder::on_disk(path)),
        _ => Ok(Vec::new()),
    };
    found.map_err(|fault| fault.in_file(path))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// A file that reports how much of it has been read.
struct Watched<'a> {
    file: &'a mut dyn Read,
    length: u64,
    position: u64,
    progress: &'a Progress,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.progress.report(self.position as f32 / self.length as f32).map_err(io::Error::other)?;
        self.file.read(buffer).inspect(|&count| self.position += count as u64)
    }
}
