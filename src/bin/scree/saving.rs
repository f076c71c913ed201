//! Writes files.

use std::path::Path;

use anyhow::{Context, Result};
use scree::headless::{Array, Values};

/// In place, since the path may be a pipe or a device.
pub fn bytes(path: &Path, contents: &[u8]) -> Result<()> {
    std::fs::write(path, contents).with_context(|| path.display().to_string())
}

/// So that a failure leaves an earlier file whole. Its folder is made.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose().with_context(|| path.display().to_string())?;
    Ok(scree::save_atomically(path, contents)?)
}

/// Encodes an array in NumPy's format 1.0. With several values for each pixel, it has a third axis.
pub fn npy(array: &Array) -> Vec<u8> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    // With the magic and its own length, the header fills 128 bytes.
    const HEADER_BYTES: usize = 118;
    let (kind, bytes): (_, Vec<[u8; 4]>) = match &array.values {
        Values::Floats(values) => ("<f4", values.iter().map(|value| value.to_le_bytes()).collect()),
        Values::Integers(values) => ("<u4", values.iter().map(|value| value.to_le_bytes()).collect()),
    };
    let channels = if array.channels > 1 { format!(", {}", array.channels) } else { String::new() };
    let header = format!(
        "{{'descr': '{kind}', 'fortran_order': False, 'shape': ({}, {}{channels}), }}",
        array.size.y, array.size.x
    );
    let header = format!("{header:<width$}\n", width = HEADER_BYTES - 1);
    [MAGIC, &(HEADER_BYTES as u16).to_le_bytes(), header.as_bytes(), bytes.as_flattened()].concat()
}
