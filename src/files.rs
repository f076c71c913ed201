//! Opening, decoding and replacing files.

use std::fs::{self, File};
use std::io::{self, BufRead, BufWriter, Cursor, Read, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Opens a file and gives its length. A pipe or a device would block or never end, so it is refused.
pub(crate) fn open(path: &Path) -> Result<(File, u64)> {
    let open = || {
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        Ok((file, length))
    };
    open().map_err(|cause| Error::io(path, cause))
}

/// Reads a whole regular file.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let (file, length) = open(path)?;
    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes).map_err(|cause| Error::io(path, cause))?;
    Ok(bytes)
}

/// The folder that holds a file; never an empty path.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes under a temporary name and renames, so that a failure leaves an earlier file whole.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let replace = || {
        // Created like any other file, so that it gets the user's usual permissions.
        let mut temporary = tempfile::Builder::new()
            .prefix(".scree-")
            .suffix(".partial")
            .make_in(folder_of(path), |path| File::create_new(path))?;
        let mut writer = BufWriter::new(temporary.as_file_mut());
        write(&mut writer)?;
        writer.into_inner()?.sync_all()?;
        temporary.persist(path)?;
        Ok(())
    };
    replace().map_err(|cause| Error::io(path, cause))
}

/// Gives UTF-8 or Latin-1 bytes as they are, without a byte-order mark, and UTF-16 as UTF-8.
pub(crate) fn decode_text<'a>(mut reader: impl BufRead + 'a) -> io::Result<Box<dyn BufRead + 'a>> {
    let unit: fn([u8; 2]) -> u16 = match reader.fill_buf()? {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => u16::from_be_bytes,
        start => {
            let mark = if start.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
            reader.consume(mark);
            return Ok(Box::new(reader));
        }
    };
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
    Ok(Box::new(Cursor::new(String::from_utf16_lossy(&units).trim_start_matches('\u{feff}').to_owned())))
}
