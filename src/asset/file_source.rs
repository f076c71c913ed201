//! Files as sources, in any number.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::source::{Reading, Source};
use crate::error::{Error, Result};
use crate::files;

/// About a page, all of which would be resident anyway.
const MOST_BYTES_IN_MEMORY: u64 = 32 << 10;

static OPEN_FILES: AtomicU64 = AtomicU64::new(0);
/// Those that are read by their names, each with the number of its sources.
static NAMED_FILES: Mutex<BTreeMap<PathBuf, usize>> = Mutex::new(BTreeMap::new());

/// A file as a [`Source`]. It is held open, so that one that is renamed or replaced goes on serving its own bytes.
///
/// A tiny one is read at once instead. And once these hold half of the files that the system lets the process have open, each
/// further one is opened for each read, which fails if the file has changed.
pub struct FileSource {
    access: Access,
    path: PathBuf,
    length: u64,
}

enum Access {
    Memory(Vec<u8>),
    Open(HeldFile),
    ByName(NamedFile),
}

/// One of [`NAMED_FILES`], by its absolute path. A change that keeps its length is left to the checksums: its times would
/// also change when a cache marks it as used.
struct NamedFile(PathBuf);

impl NamedFile {
    fn new(absolute: PathBuf) -> Self {
        *named_files().entry(absolute.clone()).or_default() += 1;
        Self(absolute)
    }
}

impl Drop for NamedFile {
    fn drop(&mut self) {
        if let Entry::Occupied(mut sources) = named_files().entry(std::mem::take(&mut self.0)) {
            *sources.get_mut() -= 1;
            if *sources.get() == 0 {
                sources.remove();
            }
        }
    }
}

fn named_files() -> MutexGuard<'static, BTreeMap<PathBuf, usize>> {
    NAMED_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One of [`OPEN_FILES`].
struct HeldFile(Mutex<File>);

impl Drop for HeldFile {
    fn drop(&mut self) {
        OPEN_FILES.fetch_sub(1, Ordering::Relaxed);
    }
}

fn most_open_files() -> u64 {
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        return limit / 2;
    }
    u64::MAX
}

fn read_range(file: &mut File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; range.end.saturating_sub(range.start) as usize];
    file.seek(SeekFrom::Start(range.start))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}

impl FileSource {
    /// Opens a regular file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_within(path.as_ref(), most_open_files())
    }

    pub(super) fn open_within(path: &Path, most_open: u64) -> Result<Self> {
        let (mut file, length) = files::open(path)?;
        let one_more = |open: u64| (open < most_open).then_some(open + 1);
        let access = if length <= MOST_BYTES_IN_MEMORY {
            read_range(&mut file, 0..length).map(Access::Memory)
        } else if OPEN_FILES.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).is_ok() {
            Ok(Access::Open(HeldFile(Mutex::new(file))))
        } else {
            std::path::absolute(path).map(NamedFile::new).map(Access::ByName)
        };
        Ok(Self { access: access.map_err(|cause| Error::io(path, cause))?, path: path.to_owned(), length })
    }

    /// Whether any source in this process would miss that file if it were removed.
    #[cfg(feature = "cache")]
    pub(crate) fn would_miss(file: &Path) -> bool {
        std::path::absolute(file).is_ok_and(|absolute| named_files().contains_key(&absolute))
    }
}

impl std::fmt::Debug for FileSource {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("FileSource").field("path", &self.path).field("length", &self.length).finish()
    }
}

impl Source for FileSource {
    fn length(&self) -> u64 {
        self.length
    }

    fn read(&self, range: Range<u64>) -> Reading<'_> {
        Box::pin(async move {
            match &self.access {
                Access::Memory(bytes) => Source::read(bytes, range).await,
                Access::Open(HeldFile(file)) => {
                    read_range(&mut file.lock().unwrap_or_else(PoisonError::into_inner), range)
                }
                Access::ByName(NamedFile(absolute)) => {
                    let mut file = File::open(absolute)?;
                    if file.metadata()?.len() != self.length {
                        return Err(io::Error::other("the file has changed since it was opened"));
                    }
                    read_range(&mut file, range)
                }
            }
        })
    }

    fn name(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn is_local(&self) -> bool {
        true
    }
}
