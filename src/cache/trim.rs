//! Keeps the cache's folder to its limit, without listing it for each new entry.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::baking::JOURNAL_EXTENSION;
use super::notes;
use crate::asset::FileSource;

/// A temporary file this old was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);
/// A trim frees one part in this many more than it must, so that the next is some way off.
const SPARE_PARTS: u64 = 10;

#[derive(Debug, Default)]
pub(super) struct Trimmer {
    /// What may be written before the folder is looked at again.
    room: u64,
}

impl Trimmer {
    pub fn note_entry(&mut self, folder: &Path, entry: &Path, bytes: u64, limit: u64) {
        self.room = self.room.checked_sub(bytes).unwrap_or_else(|| {
            let left = Self::trim(folder, entry, limit);
            limit.checked_sub(left).unwrap_or(left / SPARE_PARTS)
        });
    }

    /// Removes the least recently used entries until the rest fit, and tells their bytes. Files that it did not write are left alone.
    fn trim(folder: &Path, newest: &Path, limit: u64) -> u64 {
        let mut entries = Vec::new();
        for file in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (name, path) = (file.file_name().to_string_lossy().into_owned(), file.path());
            let Ok((used, bytes)) = file.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len())))
            else {
                continue;
            };
            let is_own = |(stem, extension): (&str, &str)| {
                matches!(extension, "scree" | notes::EXTENSION | JOURNAL_EXTENSION)
                    && blake3::Hash::from_hex(stem).is_ok()
            };
            if name.split_once('.').is_some_and(is_own) {
                entries.push((path == newest || FileSource::would_miss(&path), used, bytes, path));
            } else if name.starts_with(".scree-")
                && name.ends_with(".partial")
                && used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)
            {
                _ = fs::remove_file(path);
            }
        }
        let mut total: u64 = entries.iter().map(|&(_, _, bytes, _)| bytes).sum();
        let goal = if total > limit { limit - limit / SPARE_PARTS } else { limit };
        entries.sort();
        for (is_kept, _, bytes, path) in entries {
            if is_kept || total <= goal {
                break;
            }
            // Another process may have been first, or may hold it open.
            _ = fs::remove_file(path);
            total -= bytes;
        }
        total
    }
}
