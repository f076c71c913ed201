//! The bytes of an asset that is being baked, which move from memory to a nameless file once they are many.

use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use tempfile::SpooledTempFile;

use super::source::{Reading, Source};
use crate::error::Result;
use crate::scratch;

const MOST_BYTES_IN_MEMORY: usize = 128 << 20;

/// The file's section of pages. The system removes its file however the process ends.
pub(crate) struct Spool {
    bytes: SpooledTempFile,
    length: u64,
    folder: Option<PathBuf>,
}

impl Spool {
    /// Its file is in the system's folder for such.
    pub fn new() -> Self {
        Self { bytes: SpooledTempFile::new(MOST_BYTES_IN_MEMORY), length: 0, folder: None }
    }

    #[cfg(feature = "cache")]
    pub fn spilling_into(folder: &std::path::Path) -> Self {
        Self { bytes: SpooledTempFile::new_in(MOST_BYTES_IN_MEMORY, folder), ..Self::in_folder(folder) }
    }

    /// It holds nothing in memory.
    #[cfg(feature = "cache")]
    pub fn in_folder(folder: &std::path::Path) -> Self {
        Self { bytes: SpooledTempFile::new_in(0, folder), length: 0, folder: Some(folder.to_owned()) }
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// Where its file is, or will be.
    pub fn folder(&self) -> PathBuf {
        self.folder.clone().unwrap_or_else(tempfile::env::temp_dir)
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.write_all(bytes).map_err(|cause| scratch::error_in(&self.folder(), cause))?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// Some of what has been appended.
    pub(super) fn read(&mut self, range: Range<u64>) -> Result<Vec<u8>> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        let file = &mut self.bytes;
        let read = file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(&mut bytes));
        read.and(file.seek(SeekFrom::End(0))).map_err(|cause| scratch::error_in(&self.folder(), cause))?;
        Ok(bytes)
    }

    /// The whole file, given all that comes before its pages.
    pub(super) fn behind(self, front: Vec<u8>) -> impl Source {
        Joined { length: front.len() as u64 + self.length, front, rest: Mutex::new(self.bytes) }
    }
}

struct Joined {
    front: Vec<u8>,
    rest: Mutex<SpooledTempFile>,
    length: u64,
}

impl Source for Joined {
    fn length(&self) -> u64 {
        self.length
    }

    fn read(&self, range: Range<u64>) -> Reading<'_> {
        Box::pin(async move {
            let seam = self.front.len() as u64;
            let mut bytes = self.front[range.start.min(seam) as usize..range.end.min(seam) as usize].to_vec();
            let from_front = bytes.len();
            bytes.resize((range.end - range.start) as usize, 0);
            let mut rest = self.rest.lock().unwrap_or_else(PoisonError::into_inner);
            rest.seek(SeekFrom::Start(range.start.saturating_sub(seam)))?;
            rest.read_exact(&mut bytes[from_front..])?;
            Ok(bytes)
        })
    }

    fn is_local(&self) -> bool {
        true
    }
}
