//! What is known of large files for as long as they stay untouched, so that they need not be read again.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files;

pub(super) const EXTENSION: &str = "note";
/// Less is read about as fast as a note is.
const LEAST_BYTES: u64 = 4 << 20;

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Stamps {
    /// Each with its [stamp](files::stamp).
    files: Vec<(PathBuf, String)>,
    neighbours: String,
}

#[derive(Serialize, Deserialize)]
struct Note {
    stamps: Stamps,
    text: String,
}

impl Stamps {
    /// Of a file and then its side files. None if one is missing, or if all together are not worth a note.
    pub fn of(paths: &[PathBuf]) -> Option<Self> {
        let found: Vec<_> = paths.iter().map(|path| fs::metadata(path).ok()).collect::<Option<_>>()?;
        let files = paths.iter().cloned().zip(found.iter().map(files::stamp));
        let is_large = found.iter().map(fs::Metadata::len).sum::<u64>() >= LEAST_BYTES;
        is_large.then(|| Self { files: files.collect(), neighbours: neighbours(paths) })
    }

    fn still_hold(&self) -> bool {
        let paths: Vec<PathBuf> = self.files.iter().map(|(path, _)| path.clone()).collect();
        Self::of(&paths).is_some_and(|now| now == *self)
    }
}

/// A hash of the names that could take a side file's place, or join its UDIM set: those of its kind and of folders, beside any of the files.
fn neighbours(paths: &[PathBuf]) -> String {
    let kind = |path: &Path| path.extension().map(OsStr::to_ascii_lowercase);
    let kinds: BTreeSet<_> = paths[1..].iter().flat_map(|side_file| [kind(side_file), None]).collect();
    let folders: BTreeSet<&Path> =
        paths.iter().filter(|_| !kinds.is_empty()).filter_map(|path| path.parent()).collect();
    let found = folders.into_iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let alike: BTreeSet<PathBuf> = found.filter(|path| kinds.contains(&kind(path))).collect();
    blake3::hash(format!("{alike:?}").as_bytes()).to_string()
}

/// The text that was kept, if none of its files has been touched since.
pub(super) fn recall(note: &Path) -> Option<String> {
    let Note { stamps, text } = serde_json::from_slice(&files::read(note).ok()?).ok()?;
    stamps.still_hold().then_some(text)
}

/// A note that is lost or torn costs only time.
pub(super) fn keep(note: &Path, stamps: Stamps, text: &str) {
    if let Ok(contents) = serde_json::to_vec(&Note { stamps, text: text.to_owned() }) {
        _ = fs::write(note, contents);
    }
}
