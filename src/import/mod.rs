//! Mesh files to [`Model`]s.

mod builder;
mod gltf;
mod obj;
mod ply;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;
mod text;

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::error::{Result, fault};
use crate::files;
use crate::mesh::Model;
use crate::task::Progress;

/// The file name extensions that [`import`] reads, in lower case.
pub const MESH_EXTENSIONS: &[&str] = &["ply", "obj", "stl", "gltf", "glb"];

/// Reads a PLY, OBJ, STL, glTF or GLB file, chosen by its extension in any letter case.
///
/// The file is not trusted: an index out of range, a NaN position or a count that the file cannot
/// hold is an error. What is left out, such as lines, is logged as a warning.
pub fn import(path: impl AsRef<Path>) -> Result<Model> {
    import_with_progress(path, &Progress::default())
}

/// Like [`import`], and reports to `progress`, through which it can be cancelled.
pub fn import_with_progress(path: impl AsRef<Path>, progress: &Progress) -> Result<Model> {
    let path = path.as_ref();
    let (file, length) = files::open(path)?;
    let reader = BufReader::with_capacity(1 << 16, Watched { file, length, position: 0, progress });
    let model = match extension(path).as_str() {
        _ if length == 0 => Err(fault!("the file is empty")),
        "ply" => ply::read(reader, length).map(Model::from),
        "obj" => obj::read(reader).map(Model::from),
        "stl" => stl::read(reader, length).map(Model::from),
        "gltf" | "glb" => gltf::read(reader, path),
        _ => Err(fault!("unknown kind of file; mesh files end in .{}", MESH_EXTENSIONS.join(", ."))),
    };
    progress.report(1.0)?;
    model.and_then(|model| model.validate().map(|()| model)).map_err(|fault| fault.in_file(path))
}

/// The other files that [`import`] reads for this one, such as a glTF's buffers.
pub fn side_files(path: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let path = path.as_ref();
    match extension(path).as_str() {
        "gltf" | "glb" => gltf::side_files(files::open(path)?.0, path).map_err(|fault| fault.in_file(path)),
        _ => Ok(Vec::new()),
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// A file that reports how much of it has been read.
struct Watched<'a> {
    file: File,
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
