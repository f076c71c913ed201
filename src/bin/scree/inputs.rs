//! Which files a command line names, and what kind each is.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

const HEIGHTMAP_EXTENSIONS: [&str; 5] = ["png", "tif", "tiff", "r16", "raw"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Mesh,
    Baked,
    Scene,
    Prefab,
    Rules,
}

impl Kind {
    pub const ALL: &[Self] = &[Self::Mesh, Self::Baked, Self::Scene, Self::Prefab, Self::Rules];
    pub const DRAWABLE: &[Self] = Self::ALL.split_at(4).0;

    /// By its extension.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "scree" => Some(Self::Baked),
            "json" => Some(Self::Scene),
            "prefab" => Some(Self::Prefab),
            "rules" => Some(Self::Rules),
            other => scree::MESH_EXTENSIONS.contains(&other).then_some(Self::Mesh),
        }
    }
}

pub struct Input {
    pub path: PathBuf,
    /// Its path below the folder that it was found in, or just its name.
    pub relative: PathBuf,
    /// Why a folder gave no files.
    problem: Option<String>,
}

impl Input {
    /// The path of a file to work on.
    pub fn file(&self) -> Result<&Path> {
        match &self.problem {
            Some(problem) => bail!("{}: {problem}", self.path.display()),
            None => Ok(&self.path),
        }
    }
}

/// The named files, and the files of these kinds below the named folders. The order is the same on any machine.
pub fn find(paths: &[PathBuf], kinds: &[Kind]) -> Vec<Input> {
    let mut inputs = Vec::new();
    for path in paths {
        let unusable = |path: &Path, problem: String| Input {
            path: path.to_owned(),
            relative: PathBuf::new(),
            problem: Some(problem),
        };
        if !path.is_dir() {
            inputs.push(Input {
                path: path.clone(),
                relative: path.file_name().unwrap_or_default().into(),
                problem: None,
            });
            continue;
        }
        let known = inputs.len();
        let is_shown =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown) {
            match entry {
                Ok(entry)
                    if !entry.path().is_dir() && Kind::of(entry.path()).is_some_and(|kind| kinds.contains(&kind)) =>
                {
                    let relative = entry.path().strip_prefix(path).unwrap_or(entry.path()).to_owned();
                    inputs.push(Input { path: entry.into_path(), relative, problem: None });
                }
                Ok(_) => {}
                Err(error) => inputs.push(unusable(
                    error.path().unwrap_or(path),
                    error.io_error().map_or(String::new(), ToString::to_string),
                )),
            }
        }
        if inputs.len() == known {
            inputs.push(unusable(path, "the folder holds no file that this command reads".to_owned()));
        }
    }
    inputs
}

/// Sums up a run over `total` inputs that went on after each failure.
pub fn conclude(mut failures: Vec<anyhow::Error>, total: usize) -> Result<()> {
    if total > 1 && !failures.is_empty() {
        let list: String = failures.iter().map(|failure| format!("\n  {failure:#}")).collect();
        bail!("{} of {total} inputs failed:{list}", failures.len());
    }
    failures.pop().map_or(Ok(()), Err)
}

pub fn is_heightmap(file: &Path) -> bool {
    file.extension().is_some_and(|own| HEIGHTMAP_EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}
