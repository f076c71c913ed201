//! Copies a scene and all that it names into one folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::prefab::Prefab;
use super::store::Scene;
use super::text::paths::Destination;
use crate::error::{Error, Result, fault};
use crate::files;
use crate::task::Progress;

impl Scene {
    /// Makes a folder that opens anywhere, and gives its scene file, which is named like it.
    ///
    /// It gets copies of the meshes with their materials and images, the prefabs, the heightmaps and the panorama. They lie
    /// to each other as they did, so that the names within them hold. A mesh file that names another by its whole path is
    /// packed as its bake. The folder must be new or empty, and after a failure it is as it was.
    pub fn pack(&self, folder: impl AsRef<Path>, progress: &Progress) -> Result<PathBuf> {
        let given = folder.as_ref();
        let folder = tidied(given)?;
        let failed = |cause| Error::io(given, cause);
        if folder.exists() && folder.read_dir().map_err(failed)?.next().is_some() {
            return Err(fault!("a scene is packed only into a folder that is new or empty").in_file(given));
        }
        let name = Path::new(folder.file_name().unwrap_or_default()).with_added_extension("json");
        // A folder that exists stays the same one: a shell may be in it, or a disk mounted on it.
        let workplace = if folder.exists() { &folder } else { files::folder_of(&folder) };
        fs::create_dir_all(workplace).map_err(failed)?;
        let beside = tempfile::Builder::new().prefix(".scree-").tempdir_in(workplace).map_err(failed)?;
        // One level down, where it gets the user's usual permissions.
        let draft = beside.path().join("pack");
        fs::create_dir(&draft).map_err(failed)?;

        let mut destination = Destination::of(&draft.join(&name))?;
        destination.copies = copy_all(&self.named_files()?, &draft.join("files"), progress)?;
        self.without_outside_names(&destination.copies, &draft)?.save_to(&draft.join(&name), &destination)?;
        let move_up = |entry: std::io::Result<fs::DirEntry>| {
            entry.and_then(|entry| fs::rename(entry.path(), folder.join(entry.file_name())))
        };
        match folder.exists() {
            true => draft.read_dir().and_then(|mut entries| entries.try_for_each(move_up)).map_err(failed)?,
            false => fs::rename(&draft, &folder).map_err(failed)?,
        }
        Ok(given.join(name))
    }

    /// Those that exist. One that is missing here is missing in the pack too, and is reported when that is opened.
    fn named_files(&self) -> Result<BTreeSet<PathBuf>> {
        let catalog = &self.catalog;
        let mut named: BTreeSet<PathBuf> = catalog.settings.environment.iter().cloned().collect();
        let terrains = self.graph.entries.values().filter_map(|entry| entry.record.node.terrain.as_ref());
        named.extend(terrains.filter_map(|terrain| terrain.heightmap.file.clone()));
        for prefab in catalog.prefabs.values() {
            named.extend(prefab.ancestors().iter().cloned().chain([prefab.file().to_owned()]));
        }
        for file in catalog.meshes.values().filter_map(|mesh| mesh.file.as_ref()).filter(|file| file.is_file()) {
            named.extend(crate::side_files(file)?.into_iter().chain([file.clone()]));
        }
        named.retain(|file| file.is_file());
        Ok(named)
    }

    /// A snapshot in which no mesh needs a file from outside the pack, or from nowhere.
    fn without_outside_names(&self, copies: &BTreeMap<PathBuf, PathBuf>, pack: &Path) -> Result<Self> {
        let is_inside = |file: &Path| tidied(file).is_ok_and(|file| file.starts_with(pack));
        let outside = |file: &Path| fault!("it names a file by its whole path, so it cannot be packed").in_file(file);
        for (prefab, copy) in self.catalog.prefabs.values().filter_map(|own| Some((own, copies.get(own.file())?))) {
            if !Prefab::open(copy)?.named_files().all(is_inside) {
                return Err(outside(prefab.file()));
            }
        }
        let mut scene = self.snapshot();
        for mesh in scene.catalog.meshes.values_mut() {
            let Some(file) = mesh.file.clone() else { continue };
            let is_whole = match copies.get(&file) {
                Some(copy) => crate::side_files(copy)?.iter().all(|side| is_inside(side) || !side.exists()),
                None => mesh.geometry.is_none(),
            };
            if !is_whole {
                if mesh.is_of_prefab || mesh.geometry.is_none() {
                    return Err(outside(&file));
                }
                log::warn!(
                    "{}: it is gone, or names a file by its whole path; its bake is packed instead",
                    file.display()
                );
                mesh.file = None;
            }
        }
        Ok(scene)
    }
}

/// Copies files from below the folder that they all lie in to below `into`. Gives each one's copy.
fn copy_all(named: &BTreeSet<PathBuf>, into: &Path, progress: &Progress) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let places: Vec<PathBuf> = named.iter().map(|file| tidied(file)).collect::<Result<_>>()?;
    let holds_all = |folder: &&Path| places.iter().all(|place| place.starts_with(folder));
    let common = places.first().and_then(|first| first.ancestors().skip(1).find(holds_all)).unwrap_or(Path::new(""));
    let mut copies = BTreeMap::new();
    for (file, place) in named.iter().zip(&places) {
        progress.report(copies.len() as f32 / named.len() as f32)?;
        let below = place.components().skip(common.components().count()).filter_map(|part| match part {
            // Files on several drives have no folder in common.
            Component::Prefix(drive) => Some(drive.as_os_str().to_string_lossy().replace(['\\', ':', '?'], "").into()),
            Component::Normal(name) => Some(name.to_owned()),
            _ => None,
        });
        let copy = into.join(below.collect::<PathBuf>());
        fs::create_dir_all(files::folder_of(&copy)).map_err(|cause| Error::io(&copy, cause))?;
        let (mut source, _) = files::open(file)?;
        let copied = fs::File::create(&copy).and_then(|mut target| std::io::copy(&mut source, &mut target));
        copied.map_err(|cause| Error::io(&copy, cause))?;
        copies.insert(file.clone(), copy);
    }
    Ok(copies)
}

/// Whole, and without `..`. Links are not followed, since files name each other through them.
fn tidied(path: &Path) -> Result<PathBuf> {
    let mut tidied = PathBuf::new();
    for part in std::path::absolute(path).map_err(|cause| Error::io(path, cause))?.components() {
        match part {
            Component::ParentDir => drop(tidied.pop()),
            other => tidied.push(other),
        }
    }
    Ok(tidied)
}
