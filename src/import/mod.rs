//! Mesh files to [`Model`]s.

mod builder;
mod companions;
mod folder;
mod gltf;
mod obj;
mod off;
mod ply;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;
mod text;

use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::error::{Result, fault};
use crate::files;
use crate::mesh::Model;
use crate::task::Progress;
use companions::Companions;
use folder::Folder;

/// The file name extensions that [`import`] reads, in lower case.
pub const MESH_EXTENSIONS: &[&str] = &["ply", "obj", "stl", "off", "gltf", "glb"];

/// What a user may choose for an import.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ImportSettings {
    /// Which of a glTF's scenes to read, from 0. `None` reads its default one.
    pub scene: Option<usize>,
}

/// Reads a PLY, OBJ, STL, OFF, glTF or GLB file, chosen by its extension in any letter case.
///
/// The file is not trusted: an index out of range, a NaN position or a count that the file cannot
/// hold is an error. What is left out, such as lines or a missing texture, is logged as one warning.
pub fn import(path: impl AsRef<Path>) -> Result<Model> {
    import_with_progress(path, &ImportSettings::default(), &Progress::default())
}

/// Like [`import`], and reports to `progress`, through which it can be cancelled.
pub fn import_with_progress(path: impl AsRef<Path>, settings: &ImportSettings, progress: &Progress) -> Result<Model> {
    let path = path.as_ref();
    let (file, length) = files::open(path)?;
    read(file, length, Folder::on_disk(path), settings, progress)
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
    read(contents, contents.len() as u64, folder, settings, &Progress::default())
}

fn read(
    mut file: impl Read,
    length: u64,
    folder: Folder,
    settings: &ImportSettings,
    progress: &Progress,
) -> Result<Model> {
    let reader = BufReader::with_capacity(1 << 16, Watched { file: &mut file, length, position: 0, progress });
    let path = folder.mesh_file;
    let mut companions = Companions::new(folder);
    let model = match extension(path).as_str() {
        _ if length == 0 => Err(fault!("the file is empty")),
        "ply" => ply::read(reader, length, &mut companions),
        "obj" => obj::read(reader, &mut companions),
        "stl" => stl::read(reader, length).map(Model::from),
        "off" => off::read(reader, length, &mut companions).map(Model::from),
        "gltf" | "glb" => gltf::read(reader, settings.scene, &mut companions),
        _ => Err(fault!("unknown kind of file; mesh files end in .{}", MESH_EXTENSIONS.join(", ."))),
    };
    progress.report(1.0)?;
    let model = Model { images: std::mem::take(&mut companions.images), ..model.map_err(|fault| fault.in_file(path))? };
    model.validate().map_err(|fault| fault.in_file(path))?;
    // A model without triangles has a message of its own coming.
    if model.triangle_count() > 0 {
        companions.warn();
    }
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
