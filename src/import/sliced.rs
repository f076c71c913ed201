//! Reads a large PLY, STL or OBJ into slices on disk.

use std::path::Path;

use super::folder::Folder;
use super::slicer::Slicer;
use super::{ImportSettings, extension, read};
use crate::error::Result;
use crate::files;
use crate::mesh::Model;
use crate::mesh::slices::Slices;
use crate::task::Progress;

pub(crate) enum Imported {
    /// It had few triangles after all.
    Whole(Model),
    /// The slices are those of the model's one mesh, which holds only the names of its parts.
    Sliced(Model, Slices),
    /// It must be read whole, for this reason.
    Refused(&'static str),
}

/// From about four million triangles on, in the most compact form of each format.
pub(crate) fn is_worth_slicing(path: &Path, length: u64) -> bool {
    match extension(path).as_str() {
        "ply" => length >= 72 << 20,
        "obj" => length >= 144 << 20,
        "stl" => length >= 192 << 20,
        _ => false,
    }
}

/// `work` is the folder for scratch files.
pub(crate) fn import_in_slices(
    path: &Path,
    work: &Path,
    slice_triangles: usize,
    drops_parts: bool,
    progress: &Progress,
) -> Result<Imported> {
    let (file, length) = files::open(path)?;
    let mut slicer = Slicer::new(work, slice_triangles, drops_parts)?;
    let model = read(file, length, Folder::on_disk(path), &ImportSettings::default(), Some(&mut slicer), progress);
    Ok(match slicer.refusal {
        Some(reason) => Imported::Refused(reason),
        None if slicer.slices.triangle_count() == 0 => Imported::Whole(model?),
        None => Imported::Sliced(model?, slicer.slices),
    })
}
