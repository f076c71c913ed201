//! Where a mesh file's side files are looked for: on disk, or among bytes that the host has given.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Result};
use crate::files;

/// A mesh file, and the files around it.
#[derive(Clone, Copy)]
pub(super) struct Folder<'a> {
    pub mesh_file: &'a Path,
    /// With these, each under its path, the disk is never looked at.
    pub given: Option<&'a [(&'a str, &'a [u8])]>,
}

/// What the name of an image stands for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ImageFiles {
    /// It may not exist.
    pub path: PathBuf,
    /// If it may name a UDIM set: what comes before and after the number, in lower case.
    pub pattern: Option<[String; 2]>,
    /// The name has a place for the number. Otherwise it holds 1001, which may be chance.
    pub is_surely_set: bool,
}

/// The file for each number.
pub(super) type UdimSet = BTreeMap<u32, PathBuf>;

impl<'a> Folder<'a> {
    pub fn on_disk(mesh_file: &'a Path) -> Self {
        Self { mesh_file, given: None }
    }

    fn given_file(&self, path: &Path) -> Option<&'a [u8]> {
        let path = without_dots(path);
        self.given?.iter().find(|(name, _)| without_dots(Path::new(name)) == path).map(|&(_, contents)| contents)
    }

    pub fn has_file(&self, path: &Path) -> bool {
        if self.given.is_some() { self.given_file(path).is_some() } else { path.is_file() }
    }

    pub fn read(&self, path: &Path) -> Result<Cow<'a, [u8]>> {
        if self.given.is_none() {
            return files::read(path).map(Cow::Owned);
        }
        let missing = || Error::io(path, io::Error::new(io::ErrorKind::NotFound, "it is not among the side files"));
        self.given_file(path).map(Cow::Borrowed).ok_or_else(missing)
    }

    /// The file that `name` means when the file `from` says it, in any letter case and with either
    /// slash. Exporters write the paths of their own machines, so ever shorter ends of it are tried too.
    ///
    /// The result is always reached from the folder of `from`, and so never names another machine. It may not exist.
    pub fn locate(&self, from: &Path, name: &str) -> PathBuf {
        let folder = from.parent().unwrap_or(Path::new(""));
        let parts = name.trim_matches('"').split(['/', '\\', ':']).filter(|part| !matches!(*part, "" | "."));
        let parts: Vec<&str> = parts.collect();
        let follow = |parts: &[&str]| {
            let path = parts.iter().try_fold(folder.to_owned(), |folder, part| self.entry(&folder, part));
            path.filter(|path| self.has_file(path))
        };
        let found = (0..parts.len()).take(32).find_map(|first| follow(&parts[first..]));
        let in_textures = || follow(&["textures", parts.last()?]);
        found.or_else(in_textures).unwrap_or_else(|| folder.join(parts.join("/")))
    }

    /// The first place that exists, of those that each name means when each file says it; or else the first.
    pub fn locate_image(&self, from: &[&Path], names: &[&str]) -> Option<ImageFiles> {
        let tried = || names.iter().flat_map(|name| from.iter().map(move |from| (self.locate(from, name), name)));
        let (path, name) = tried().find(|(path, _)| self.has_file(path)).or_else(|| tried().next())?;
        let name = name.trim_matches('"').rsplit(['/', '\\', ':']).next().unwrap_or_default().to_lowercase();
        let pattern =
            around_token(&name).or(name.rsplit_once("1001")).map(|(before, after)| [before, after].map(str::to_owned));
        Some(ImageFiles { path, pattern, is_surely_set: around_token(&name).is_some() })
    }

    /// Empty for a single image.
    pub fn udim_set(&self, files: &ImageFiles) -> UdimSet {
        let Some(([before, after], folder)) = files.pattern.as_ref().zip(files.path.parent()) else {
            return UdimSet::new();
        };
        let mut names = self.names_in(folder);
        names.sort_unstable();
        let numbered = |own: OsString| {
            Some((udim_number(&own.to_string_lossy().to_lowercase(), (before, after))?, folder.join(own)))
        };
        names.into_iter().filter_map(numbered).collect()
    }

    /// All that these may stand for.
    pub fn paths_of(&self, images: impl Iterator<Item = ImageFiles>) -> BTreeSet<PathBuf> {
        let distinct: BTreeSet<ImageFiles> = images.collect();
        distinct.into_iter().flat_map(|files| self.udim_set(&files).into_values().chain([files.path])).collect()
    }

    fn entry(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let exact = folder.join(name);
        if self.given.map_or_else(|| exact.exists(), |_| name == ".." || self.has_file(&exact)) {
            return Some(exact);
        }
        let wanted = name.to_lowercase();
        let mut alike = self.names_in(folder);
        alike.retain(|own| {
            let own = own.to_string_lossy().to_lowercase();
            may_be(&own, &wanted) || around_token(&wanted).is_some_and(|pattern| udim_number(&own, pattern).is_some())
        });
        alike.sort_unstable();
        alike.dedup();
        let is_ambiguous = alike.len() > 1 && wanted.contains(char::REPLACEMENT_CHARACTER);
        Some(folder.join(alike.first().filter(|_| !is_ambiguous)?))
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let Some(given) = self.given else {
            return std::fs::read_dir(folder.join("."))
                .into_iter()
                .flatten()
                .flatten()
                .map(|own| own.file_name())
                .collect();
        };
        let folder = without_dots(folder);
        let first_below =
            |name: &str| Some(without_dots(Path::new(name)).strip_prefix(&folder).ok()?.iter().next()?.to_owned());
        given.iter().filter_map(|(name, _)| first_below(name)).collect()
    }
}

/// What comes before and after the place for a UDIM number, in a name in lower case.
fn around_token(name: &str) -> Option<(&str, &str)> {
    ["<udim>", "%(udim)d"].into_iter().find_map(|token| name.split_once(token))
}

/// A longer run of digits is some other number, such as a photograph's.
fn udim_number(name: &str, (before, after): (&str, &str)) -> Option<u32> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let stands_alone = !before.ends_with(is_digit) && !after.starts_with(is_digit);
    let digits = name.strip_prefix(before)?.strip_suffix(after).filter(|digits| stands_alone && digits.len() == 4)?;
    digits.parse().ok().filter(|number| (1001..2000).contains(number))
}

/// A letter of `wanted` that was not UTF-8 may be any but an ASCII one.
fn may_be(name: &str, wanted: &str) -> bool {
    let is_alike =
        |(own, wanted): (char, char)| own == wanted || (wanted == char::REPLACEMENT_CHARACTER && !own.is_ascii());
    name.chars().count() == wanted.chars().count() && name.chars().zip(wanted.chars()).all(is_alike)
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}
