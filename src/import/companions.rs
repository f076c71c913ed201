//! The files that a mesh file refers to, and the one warning about all that is left out of it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::folder::Folder;
use crate::error::{Error, Fault, fault};
use crate::mesh::Image;

const MOST_NAMED_OMISSIONS: usize = 8;

pub(super) struct Companions<'a> {
    pub folder: Folder<'a>,
    pub images: Vec<Image>,
    by_path: FxHashMap<PathBuf, Option<usize>>,
    /// Images that were made of two others, by what they are for and by those.
    pub merged: FxHashMap<(&'static str, [Option<usize>; 2]), Option<usize>>,
    omissions: BTreeSet<String>,
}

impl<'a> Companions<'a> {
    pub fn new(folder: Folder<'a>) -> Self {
        Self {
            folder,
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
        let bytes = self.folder.read(&path).map(Cow::into_owned).map_err(|error| fault!("{error}"));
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
            log::warn!("{}: left out: {}{more}", self.folder.mesh_file.display(), named.join("; "));
        }
    }
}
