//! The finished regions of a bake, in a file from which the same bake goes on if it was stopped.
//!
//! Each is a header and its record, appended in one write. The first that is cut short or damaged ends the file.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

use super::region::Region;
use crate::error::{Error, Result};
use crate::scratch::{self, Extent, Scratch};

pub(super) struct Journal {
    file: Scratch,
    /// By their cells.
    records: Mutex<FxHashMap<usize, Extent>>,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    length: u64,
    cell: u32,
    /// Of the cell's number, and the record.
    checksum: u32,
}

const HEADER_BYTES: usize = size_of::<Header>();

fn checksum(cell: u32, record: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&cell.to_le_bytes());
    hasher.update(record);
    hasher.finalize()
}

impl Journal {
    /// The file at `path` outlives `work` only if that is cancelled, or the process ends. Without a path, or while another
    /// process has it, a nameless file in `folder` serves.
    pub fn with<T>(path: Option<&Path>, folder: &Path, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let claim = |path: &Path| {
            let file = File::options().read(true).write(true).create(true).truncate(false).open(path).ok()?;
            // Some network file systems have no locks, and a file that is shared is worse than none.
            file.try_lock().ok().map(|()| file)
        };
        let Some((path, file)) = path.and_then(|path| Some((path, claim(path)?))) else {
            return work(&Self { file: Scratch::new(folder)?, records: Mutex::default() });
        };
        let records = sound_records(&file).map_err(|cause| scratch::error_in(folder, cause))?;
        let journal = Self { file: Scratch::on(file, folder), records: Mutex::new(records) };
        let outcome = work(&journal);
        if !matches!(outcome, Err(Error::Cancelled)) {
            _ = fs::remove_file(path);
        }
        outcome
    }

    fn records(&self) -> MutexGuard<'_, FxHashMap<usize, Extent>> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has(&self, cell: usize) -> bool {
        self.records().contains_key(&cell)
    }

    pub fn put(&self, cell: usize, region: &Region) -> Result<()> {
        let mut bytes = postcard::to_extend(region, vec![0; HEADER_BYTES]).map_err(|cause| self.blame(cause))?;
        let (header, record) = bytes.split_at_mut(HEADER_BYTES);
        let (count, checksum) = (record.len(), checksum(cell as u32, record));
        header.copy_from_slice(bytemuck::bytes_of(&Header { length: count as u64, cell: cell as u32, checksum }));
        let offset = self.file.put(&bytes)?.offset + HEADER_BYTES as u64;
        self.records().insert(cell, Extent { offset, count });
        Ok(())
    }

    /// It must [have](Journal::has) it.
    pub fn get(&self, cell: usize) -> Result<Region> {
        let extent = self.records()[&cell];
        postcard::from_bytes(&self.file.get(extent)?).map_err(|cause| self.blame(cause))
    }

    fn blame(&self, cause: postcard::Error) -> Error {
        scratch::error_in(self.file.folder(), io::Error::other(cause))
    }
}

/// It cuts off what follows them.
fn sound_records(file: &File) -> io::Result<FxHashMap<usize, Extent>> {
    let (mut reader, length) = (BufReader::new(file), file.metadata()?.len());
    let (mut records, mut end) = (FxHashMap::default(), 0);
    while let Some(rest) = (length - end).checked_sub(HEADER_BYTES as u64) {
        let mut header = Header::zeroed();
        reader.read_exact(bytemuck::bytes_of_mut(&mut header))?;
        if header.length > rest {
            break;
        }
        let mut record = vec![0; header.length as usize];
        reader.read_exact(&mut record)?;
        if checksum(header.cell, &record) != header.checksum {
            break;
        }
        records.insert(header.cell as usize, Extent { offset: end + HEADER_BYTES as u64, count: record.len() });
        end += HEADER_BYTES as u64 + header.length;
    }
    file.set_len(end)?;
    Ok(records)
}
