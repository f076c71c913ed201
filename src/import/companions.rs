//! The files that a mesh file refers to, and the warnings about all that is left out of it or repaired.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::flaws::Flaws;
use super::folder::{Folder, ImageFiles, UdimSet};
use crate::error::{Error, Fault, fault};
use crate::mesh::{Image, Map};

const MOST_NAMED_OMISSIONS: usize = 8;

pub(super) struct Companions<'a> {
    pub folder: Folder<'a>,
    pub images: Vec<Image>,
    by_path: FxHashMap<PathBuf, Option<usize>>,
    /// Images that were made of two others, by what they are for and by those.
    pub merged: FxHashMap<(String, [Option<usize>; 2]), Option<usize>>,
    /// The square of all UDIM sets that a material is being read for. Without one, the sets that it names are noted.
    pub udim_square: Option<u32>,
    pub sets_met: Vec<SetMet>,
    pub listed_sets: BTreeMap<ImageFiles, Rc<UdimSet>>,
    pub flaws: Flaws,
    omissions: BTreeSet<String>,
}

/// A UDIM set that a material names.
pub(super) struct SetMet {
    /// All but its image.
    pub map: Map,
    pub files: Rc<UdimSet>,
    pub is_sure: bool,
}

impl<'a> Companions<'a> {
    pub fn new(folder: Folder<'a>) -> Self {
        Self {
            folder,
            images: Vec::new(),
            by_path: FxHashMap::default(),
            merged: FxHashMap::default(),
            udim_square: None,
            sets_met: Vec::new(),
            listed_sets: BTreeMap::new(),
            flaws: Flaws::default(),
            omissions: BTreeSet::new(),
        }
    }

    pub fn omit(&mut self, what: impl Into<String>) {
        self.omissions.insert(what.into());
    }

    /// What is wrong with a side file. Warnings are stored with the bake, so it is named from the model's folder.
    pub fn describe(&self, error: &Error) -> String {
        let (path, cause) = match error {
            Error::Io { path, .. } if path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) => (
                path,
                "its name is written in a legacy code page; save the file that names it as UTF-8, or use an ASCII name"
                    .to_owned(),
            ),
            Error::Io { path, cause } => (path, cause.to_string()),
            Error::Content { path, cause } => (path, cause.clone()),
            other => return other.to_string(),
        };
        let below = self.folder.mesh_file.parent().and_then(|folder| path.strip_prefix(folder).ok());
        format!("{}: {cause}", below.unwrap_or(path).display())
    }

    /// The index of the image in a file, or none if it cannot be read.
    pub fn image_file(&mut self, path: PathBuf) -> Result<Option<usize>, Fault> {
        if let Some(&known) = self.by_path.get(&path) {
            return Ok(known);
        }
        let bytes = self.folder.read(&path).map(Cow::into_owned).map_err(|error| fault!("{}", self.describe(&error)));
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

    pub fn warnings(&self) -> Vec<String> {
        let mut omissions: Vec<String> = self.omissions.iter().take(MOST_NAMED_OMISSIONS).cloned().collect();
        if self.omissions.len() > omissions.len() {
            omissions.push(format!("and {} more", self.omissions.len() - omissions.len()));
        }
        let lists = [("left out", omissions), ("dropped or repaired", self.flaws.describe().collect())];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        lists.map(|(heading, list)| format!("{heading}: {}", list.join("; "))).collect()
    }
}
