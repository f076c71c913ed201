//! The files that a mesh file refers to, and the one warning about all that is left out of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::error::{Error, Fault, fault};
use crate::files;
use crate::mesh::Image;

const MOST_NAMED_OMISSIONS: usize = 8;

pub(super) struct Companions<'a> {
    /// The mesh file.
    pub path: &'a Path,
    pub images: Vec<Image>,
    by_path: FxHashMap<PathBuf, Option<usize>>,
    /// Images that were made of two others, by what they are for and by those.
    pub merged: FxHashMap<(&'static str, [Option<usize>; 2]), Option<usize>>,
    omissions: BTreeSet<String>,
}

impl<'a> Companions<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self {
            path,
            images: Vec::new(),
            by_path: FxHashMap::default(),
            merged: FxHashMap::default(),
            omissions: BTreeSet::new(),
        }
    }

    pub fn omit(&mut self, what: impl Into<String>) {
        self.omissions.insert(what.into());
    }

    /// The index of the image in a file, or none if it cannot be read.
    pub fn image_file(&mut self, path: PathBuf) -> Result<Option<usize>, Fault> {
        if let Some(&known) = self.by_path.get(&path) {
            return Ok(known);
        }
        let bytes = files::read(&path).map_err(|error| fault!("{error}"));
        let index = self.image(&path.file_name().unwrap_or_default().to_string_lossy(), bytes)?;
        self.by_path.insert(path, index);
        Ok(index)
    }

    /// An image that is missing or broken is left out. One that is too large is an error.
    pub fn image(&mut self, name: &str, bytes: Result<Vec<u8>, Fault>) -> Result<Option<usize>, Fault> {
        match bytes.and_then(|bytes| Image::read_header(name, bytes)) {
            Ok(image) => image.check_size().map(|()| Some(self.add(image))),
            Err(fault) => {
                self.omit(format!("a texture ({})", Error::from(fault)));
                Ok(None)
            }
        }
    }

    pub fn add(&mut self, image: Image) -> usize {
        self.images.push(image);
        self.images.len() - 1
    }

    pub fn warn(&self) {
        let named: Vec<&str> = self.omissions.iter().map(String::as_str).take(MOST_NAMED_OMISSIONS).collect();
        let more = if self.omissions.len() > named.len() {
            format!("; and {} more", self.omissions.len() - named.len())
        } else {
            String::new()
        };
        if !named.is_empty() {
            log::warn!("{}: left out: {}{more}", self.path.display(), named.join("; "));
        }
    }
}

/// The file that `name` means when the file `from` says it, in any letter case and with either
/// slash. Exporters write the paths of their own machines, so ever shorter ends of it are tried too.
///
/// The result is always reached from the folder of `from`, and so never names another machine. It may not exist.
pub(super) fn locate(from: &Path, name: &str) -> PathBuf {
    let folder = from.parent().unwrap_or(Path::new(""));
    let parts = name.trim_matches('"').split(['/', '\\', ':']).filter(|part| !matches!(*part, "" | "."));
    let parts: Vec<&str> = parts.collect();
    let follow = |parts: &[&str]| {
        parts.iter().try_fold(folder.to_owned(), |folder, part| entry(&folder, part)).filter(|path| !path.is_dir())
    };
    let found = (0..parts.len()).take(32).find_map(|first| follow(&parts[first..]));
    let in_textures = || follow(&["textures", parts.last()?]);
    found.or_else(in_textures).unwrap_or_else(|| folder.join(parts.join("/")))
}

fn entry(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(name)).filter(|exact| exact.exists()).or_else(|| {
        let (entries, wanted) =
            (std::fs::read_dir(folder.join(".")).ok()?.flatten().map(|entry| entry.file_name()), name.to_lowercase());
        Some(folder.join(entries.filter(|own| own.to_string_lossy().to_lowercase() == wanted).min()?))
    })
}
