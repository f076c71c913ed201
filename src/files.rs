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
        let mut temporary = written_in(folder_of(path), |file| {
            let mut writer = BufWriter::new(file);
            write(&mut writer)?;
            writer.into_inner()?.sync_all()
        })?;
        // On Windows, `persist` cannot replace a file that is open, as an asset is while it is drawn.
        fs::rename(&temporary, path)?;
        temporary.disable_cleanup(true);
        Ok(())
    };
    replace().map_err(|cause| Error::io(path, cause))
}

/// A temporary file, created like any other so that it gets the user's usual permissions.
fn written_in(folder: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<tempfile::TempPath> {
    let mut names = tempfile::Builder::new();
    names.prefix(".scree-").suffix(".partial");
    // Linux can name a file once it is whole, so a process that is killed leaves nothing.
    #[cfg(target_os = "linux")]
    {
        use std::os::fd::AsRawFd;

        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

        let nameless = open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, Mode::from_raw_mode(0o666));
        let with_handle = nameless.map(|file| (format!("/proc/self/fd/{}", file.as_raw_fd()), File::from(file)));
        if let Some((handle, file)) = with_handle.ok().filter(|(handle, _)| fs::exists(handle).unwrap_or(false)) {
            write(&file)?;
            let link = |name: &Path| Ok(linkat(CWD, &handle, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
            return Ok(names.make_in(folder, link)?.into_temp_path());
        }
    }
    let named = names.make_in(folder, |name| File::create_new(name))?;
    write(named.as_file())?;
    Ok(named.into_temp_path())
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

#[cfg(target_os = "linux")]
#[test]
fn a_file_has_no_name_until_it_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (path, count) = (folder.path().join("a"), || folder.path().read_dir().unwrap().count());
    replace(&path, |out| out.write_all(&[7; 1 << 16]).map(|()| assert_eq!(count(), 0))).unwrap();
    assert!(count() == 1 && fs::read(path).unwrap() == [7; 1 << 16]);
}
