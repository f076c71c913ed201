//! Writes pictures and arrays.

use std::path::Path;

use anyhow::{Context, Result};
use scree::glam::UVec2;

pub fn bytes(path: &Path, contents: &[u8]) -> Result<()> {
    std::fs::write(path, contents).with_context(|| path.display().to_string())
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
