//! Writes files.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use scree::glam::UVec2;

pub fn bytes(path: &Path, contents: &[u8]) -> Result<()> {
    std::fs::write(path, contents).with_context(|| path.display().to_string())
}

/// Writes under a temporary name and renames, so that a failure leaves an earlier file whole. Its folder is made.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        // A link to a file elsewhere stays one.
        let path = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let mut temporary = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        temporary.write_all(contents)?;
        anyhow::Ok(temporary.persist(&path).map(drop)?)
    };
    write().with_context(|| path.display().to_string())
}

/// Encodes an array in NumPy's format 1.0. `kind` is NumPy's name for the values' type, such as `<f4`.
/// With several values for each pixel, it has a third axis.
pub fn npy(size: UVec2, kind: &str, values: &[[u8; 4]]) -> Vec<u8> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    // With the magic and its own length, the header fills 128 bytes.
    const HEADER_BYTES: usize = 118;
    let channels = Some(values.len() / size.element_product() as usize)
        .filter(|&count| count > 1)
        .map_or(String::new(), |count| format!(", {count}"));
    let header =
        format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({}, {}{channels}), }}", size.y, size.x);
    let header = format!("{header:<width$}\n", width = HEADER_BYTES - 1);
    [MAGIC, &(HEADER_BYTES as u16).to_le_bytes(), header.as_bytes(), values.as_flattened()].concat()
}
