//! The user's config folder, and the list of recent files in it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{saving, text};

const MOST_RECENT: usize = 10;

pub struct Config {
    pub folder: PathBuf,
    /// The latest first.
    pub recent: Vec<PathBuf>,
}

impl Config {
    pub fn of_user() -> Self {
        let chosen = std::env::var_os("SCREE_CONFIG").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        Self::in_folder(chosen.unwrap_or_else(|| dirs::config_dir().unwrap_or_default().join("scree")))
    }

    pub fn in_folder(folder: PathBuf) -> Self {
        // A list that is damaged is not worth a message.
        let recent = text::read(&folder.join("recent.json")).ok().and_then(|text| serde_json::from_str(&text).ok());
        Self { folder, recent: recent.unwrap_or_default() }
    }

    pub fn bindings_file(&self) -> PathBuf {
        self.folder.join("key-bindings.ini")
    }

    pub fn remember(&mut self, file: &Path) -> Result<()> {
        // Read again, since another window may have added to it.
        *self = Self::in_folder(self.folder.clone());
        let file = std::path::absolute(file)?;
        self.recent.retain(|other| *other != file);
        // JSON cannot hold a name that is not Unicode.
        self.recent.splice(..0, file.to_str().map(PathBuf::from));
        self.recent.truncate(MOST_RECENT);
        saving::replace(&self.folder.join("recent.json"), &serde_json::to_vec_pretty(&self.recent)?)
    }
}
