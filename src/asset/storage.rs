//! Where an asset's bytes are: in memory, or in an open file.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::error::{Error, Fault, Result, fault};
use crate::files;

pub(super) enum Storage {
    Memory(Vec<u8>),
    /// Held open, so that a file that is renamed or replaced goes on serving its own pages.
    File {
        file: Mutex<File>,
        path: PathBuf,
        length: u64,
    },
}

impl Storage {
    pub fn open(path: &Path) -> Result<Self> {
        let (file, length) = files::open(path)?;
        Ok(Self::File { file: Mutex::new(file), path: path.to_owned(), length })
    }

    pub fn length(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { length, .. } => *length,
        }
    }

    /// `range` must lie within [`Storage::length`].
    pub fn read(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>, Fault> {
        match self {
            Self::Memory(bytes) => {
                let bytes = bytes.get(range.start as usize..range.end as usize);
                bytes.map(Cow::Borrowed).ok_or_else(|| fault!("the data ends too early"))
            }
            Self::File { file, .. } => {
                let mut bytes = vec![0; (range.end - range.start) as usize];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(range.start))?;
                file.read_exact(&mut bytes)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }

    /// Names the file in a fault.
    pub fn blame(&self, fault: Fault) -> Error {
        match self {
            Self::Memory(_) => fault.at("baked asset").into(),
            Self::File { path, .. } => fault.in_file(path),
        }
    }
}
