//! Opening, decoding and replacing files.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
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

/// Changes with any write to a file. On Unix, also with one that puts its time of modification back.
#[cfg(feature = "cache")]
pub(crate) fn stamp(metadata: &fs::Metadata) -> String {
    #[cfg(unix)]
    let origin = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let origin = metadata.created().ok();
    format!("{} {:?} {origin:?}", metadata.len(), metadata.modified().ok())
}

/// The folder that holds a file; never an empty path.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes under a temporary name and renames, so that a failure leaves an earlier file whole.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let replace = || {
        // A link to a file elsewhere stays one.
        let linked = fs::canonicalize(path).ok().filter(|target| target.is_file());
        let path = linked.as_deref().unwrap_or(path);
        // Created like any other file, so that it gets the user's usual permissions.
        let mut temporary = tempfile::Builder::new()
            .prefix(".scree-")
            .suffix(".partial")
            .make_in(folder_of(path), |path| File::create_new(path))?;
        let mut writer = BufWriter::new(temporary.as_file_mut());
        write(&mut writer)?;
        writer.into_inner()?.sync_all()?;
        // On Windows, `persist` cannot replace a file that is open, as an asset is while it is drawn.
        fs::rename(temporary.path(), path)?;
        temporary.disable_cleanup(true);
        Ok(())
    };
    replace().map_err(|cause| Error::io(path, cause))
}

/// Writes a file under a temporary name, syncs it and renames it, so that a failure or a crash leaves an earlier file whole.
pub fn save_atomically(path: impl AsRef<Path>, contents: &[u8]) -> Result<()> {
    replace(path.as_ref(), |out| out.write_all(contents))
}

/// Text as UTF-8, by its byte-order mark. Without one, the bytes pass as they are.
#[cfg(feature = "import")]
pub(crate) fn decode_text(reader: impl Read) -> Result<impl io::BufRead, crate::error::Fault> {
    let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
    let mut text = io::BufReader::with_capacity(1 << 16, decoder);
    crate::error::ensure!(
        !io::BufRead::fill_buf(&mut text)?.iter().take(2).any(|&byte| byte == 0),
        "it starts with a NUL byte, so it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8"
    );
    Ok(text)
}
