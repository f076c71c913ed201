//! Paths as scene files hold them, and the files that saving puts beside a scene.

use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Fault, Result, ensure, fault};
use crate::files;

/// A path from a file in `folder`.
pub(in crate::scene) fn local_path(folder: &Path, text: &str) -> Result<PathBuf, Fault> {
    // Backslashes come from Windows, which reads slashes too.
    let path = text.replace('\\', "/");
    ensure!(
        !path.starts_with("//") && !path.contains("://"),
        "{text:?} is on another machine; Scree does not use the network"
    );
    Ok(folder.join(path))
}

/// Where a scene is being saved.
pub(in crate::scene) struct Destination {
    /// Without links, so that `..` leads where it seems to.
    folder: PathBuf,
    side_folder: PathBuf,
}

impl Destination {
    pub fn of(scene: &Path) -> Result<Self> {
        let folder = files::folder_of(scene).canonicalize().map_err(|cause| Error::io(scene, cause))?;
        let stem = scene.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self { side_folder: folder.join(format!("{stem}.files")), folder })
    }

    /// The way from the scene to a file.
    pub fn path_to(&self, file: &Path) -> Result<String> {
        let real =
            files::folder_of(file).canonicalize().map(|folder| folder.join(file.file_name().unwrap_or_default()));
        let real = real.or_else(|_| std::path::absolute(file)).map_err(|cause| Error::io(file, cause))?;
        let shared = real.components().zip(self.folder.components()).take_while(|(a, b)| a == b).count();
        // With nothing in common it is on another drive, and stays whole.
        let up = self.folder.components().skip(shared).filter(|_| shared > 0).map(|_| Component::ParentDir);
        let path: PathBuf = up.chain(real.components().skip(shared)).collect();
        let text =
            path.to_str().ok_or_else(|| fault!("its path is not Unicode, so a scene cannot name it").in_file(file))?;
        Ok(text.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// Stores something that has only been in memory. No file is ever replaced, since an earlier scene may name it.
    pub fn keep(&self, name: &str, extension: &str, bytes: &[u8]) -> Result<String> {
        let name: String =
            name.chars().take(40).map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' }).collect();
        std::fs::create_dir_all(&self.side_folder).map_err(|cause| Error::io(&self.side_folder, cause))?;
        let mut tag = crc32fast::hash(bytes);
        loop {
            let file = self.side_folder.join(format!("{name}-{tag:08x}.{extension}"));
            if !file.exists() {
                files::replace(&file, |out| out.write_all(bytes))?;
            } else if files::read(&file)? != bytes {
                tag = tag.wrapping_add(1);
                continue;
            }
            return self.path_to(&file);
        }
    }
}
