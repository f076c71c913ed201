//! Paths as scene files hold them, and the files that saving puts beside a scene.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf, Prefix};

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

/// A path of this system as a scene holds it. One that [`local_path`] would refuse is not written.
fn as_stored(path: &str, separator: char) -> Result<String, Fault> {
    let path = path.replace(separator, "/");
    let path = path.strip_prefix("//?/UNC/").map_or_else(|| path.replace("//?/", ""), |rest| format!("//{rest}"));
    ensure!(
        !path.starts_with("//"),
        "a scene cannot name a file on another machine; save the scene on that share, or open the file through a drive letter"
    );
    Ok(path)
}

/// Only Windows has them.
fn drive_letter(path: &Path) -> Option<u8> {
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    let (Prefix::Disk(letter) | Prefix::VerbatimDisk(letter)) = prefix.kind() else { return None };
    Some(letter)
}

/// Where a scene is being saved.
pub(in crate::scene) struct Destination {
    /// Without links, so that `..` leads where it seems to.
    folder: PathBuf,
    side_folder: PathBuf,
    /// Of its path as it was given.
    drive_letter: Option<u8>,
    /// From files that the scene names to the copies that are to be named in their place.
    pub copies: BTreeMap<PathBuf, PathBuf>,
}

impl Destination {
    pub fn of(scene: &Path) -> Result<Self> {
        let folder = files::folder_of(scene).canonicalize().map_err(|cause| Error::io(scene, cause))?;
        let stem = scene.file_stem().unwrap_or_default().to_string_lossy();
        let drive_letter = drive_letter(&std::path::absolute(scene).map_err(|cause| Error::io(scene, cause))?);
        Ok(Self { side_folder: folder.join(format!("{stem}.files")), folder, drive_letter, copies: BTreeMap::new() })
    }

    /// The way from the scene to a file.
    pub fn path_to(&self, file: &Path) -> Result<String> {
        let file = self.copies.get(file).map_or(file, PathBuf::as_path);
        let real =
            files::folder_of(file).canonicalize().map(|folder| folder.join(file.file_name().unwrap_or_default()));
        let real = real.or_else(|_| std::path::absolute(file)).map_err(|cause| Error::io(file, cause))?;
        let shared = real.components().zip(self.folder.components()).take_while(|(a, b)| a == b).count();
        let up = self.folder.components().skip(shared).map(|_| Component::ParentDir);
        let given = std::path::absolute(file).map_err(|cause| Error::io(file, cause))?;
        // Two letters may stand for folders of one share, and `..` does not lead from one to the other.
        let is_on_other_drive =
            shared == 0 || drive_letter(&given).is_some_and(|letter| Some(letter) != self.drive_letter);
        let path = if is_on_other_drive { given } else { up.chain(real.components().skip(shared)).collect() };
        let text =
            path.to_str().ok_or_else(|| fault!("its path is not Unicode, so a scene cannot name it").in_file(file))?;
        as_stored(text, std::path::MAIN_SEPARATOR).map_err(|fault| fault.in_file(file))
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

#[cfg(test)]
#[test]
fn a_path_of_windows_is_stored_so_that_it_can_be_read_or_not_at_all() {
    for (path, stored) in [(r"..\a\b.ply", "../a/b.ply"), (r"Z:\b.ply", "Z:/b.ply"), (r"\\?\D:\b.ply", "D:/b.ply")] {
        assert_eq!(as_stored(path, '\\').ok().as_deref(), Some(stored));
    }
    for path in [r"\\store\scans\b.ply", r"\\?\UNC\store\scans\b.ply"] {
        crate::testing::assert_fails(
            as_stored(path, '\\').map_err(|fault| fault.in_file(Path::new(path))),
            "drive letter",
        );
    }
}
