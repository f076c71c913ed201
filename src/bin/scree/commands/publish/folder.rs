//! The folder of a site. What an earlier run wrote there is replaced, and nothing else is touched.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::saving;

pub const POSTER: &str = "poster.jpg";
pub const MODEL: &str = "model.scree";
pub const MANIFEST: &str = "site.json";
pub const COPIES: &str = "copies.bin";
const PAGE: &str = "index.html";
const VIEWER: &str = "viewer";
const LEDGER: &str = ".scree-site";

/// Tells a later run which files are Scree's. It is written before them.
#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    files: BTreeSet<String>,
    /// Of the pages that may be there. Any other has been edited.
    page_checksums: Vec<u32>,
}

pub enum Contents<'a> {
    Bytes(Vec<u8>),
    Asset(&'a scree::Asset),
}

/// The web viewer's files, by their names within a site.
pub fn read_viewer(folder: &Path) -> Result<Vec<(String, Contents<'static>)>> {
    let has = |file: &str| folder.join(file).is_file();
    ensure!(
        has("scree-viewer.js") && has("engine_bg.wasm"),
        "{}: the web viewer is not there; scripts/build-web makes it",
        folder.display()
    );
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name() {
        let file = entry?.into_path();
        if file.extension().is_some_and(|extension| extension == "js" || extension == "wasm") {
            let bytes = fs::read(&file).with_context(|| file.display().to_string())?;
            files
                .push((format!("{VIEWER}/{}", file.file_name().unwrap_or_default().display()), Contents::Bytes(bytes)));
        }
    }
    Ok(files)
}

pub struct Folder {
    path: PathBuf,
    ledger: Ledger,
}

impl Folder {
    /// Refuses one with a page that is not Scree's.
    pub fn open(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).with_context(|| path.display().to_string())?;
        let ledger = fs::read(path.join(LEDGER)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let folder = Self { path: path.to_owned(), ledger: ledger.unwrap_or_default() };
        folder.check_free(PAGE).map(|()| folder)
    }

    fn check_free(&self, name: &str) -> Result<()> {
        let file = self.path.join(name);
        let is_unedited =
            || fs::read(&file).is_ok_and(|page| self.ledger.page_checksums.contains(&crc32fast::hash(&page)));
        ensure!(
            !file.exists() || (self.ledger.files.contains(name) && (name != PAGE || is_unedited())),
            "{}: it has been edited, or is not from an earlier site, and would be replaced; move it, or choose another folder",
            file.display()
        );
        Ok(())
    }

    /// Writes these and then the page, and removes what only the earlier site had. Gives the page's path.
    pub fn replace_site(mut self, files: &[(String, Contents)], page: &str) -> Result<PathBuf> {
        let names = files.iter().map(|(name, _)| name.clone()).chain([PAGE.to_owned()]);
        let new = Ledger { files: names.collect(), page_checksums: vec![crc32fast::hash(page.as_bytes())] };
        new.files.iter().try_for_each(|name| self.check_free(name))?;
        self.ledger.files.extend(new.files.iter().cloned());
        self.ledger.page_checksums.extend(&new.page_checksums);
        self.write(LEDGER, &serde_json::to_vec(&self.ledger)?)?;

        for (name, contents) in files {
            match contents {
                Contents::Bytes(bytes) => self.write(name, bytes)?,
                Contents::Asset(asset) => asset.save(self.path.join(name))?,
            }
        }
        self.write(PAGE, page.as_bytes())?;
        let is_inside = |name: &&String| Path::new(name).components().all(|step| matches!(step, Component::Normal(_)));
        let stale = self.ledger.files.difference(&new.files).filter(is_inside).map(|name| self.path.join(name));
        for file in stale.filter(|file| file.is_file()) {
            fs::remove_file(&file).with_context(|| file.display().to_string())?;
        }
        self.write(LEDGER, &serde_json::to_vec(&new)?).map(|()| self.path.join(PAGE))
    }

    fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        saving::replace(&self.path.join(name), contents)
    }
}
