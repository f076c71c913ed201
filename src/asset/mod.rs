//! The baked model and its `.scree` file: layout, reading, writing and verifying.

mod bits;
mod bytes;
pub(crate) mod cluster;
pub(crate) mod codec;
mod directory;
mod file;
mod pack;
mod page;
mod storage;
#[cfg(test)]
mod tests;
mod tree;
mod validate;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use rayon::prelude::*;

use crate::error::{Fault, Result, ensure};
use crate::files;
use crate::mesh::{self, Bounds, Node, Placement};
use cluster::Cluster;
pub(crate) use directory::*;
pub(crate) use pack::*;
pub(crate) use page::append_cluster;
use storage::Storage;
pub(crate) use tree::*;

/// A baked model. Clones share their data.
///
/// Opening one reads and checks its directory alone; pages are read and checked when they are needed.
#[derive(Clone)]
pub struct Asset(Arc<Contents>);

struct Contents {
    directory: Directory,
    storage: Storage,
    pages: Range<u64>,
    root_pages: usize,
}

/// Counts and sizes of an [`Asset`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AssetInfo {
    /// Source triangles over all placements, degenerate ones included.
    pub triangles: u64,
    /// The box around them.
    pub bounds: Bounds,
    /// The size of the `.scree` file.
    pub file_bytes: u64,
    /// Pages and trees on the GPU, with every page resident.
    pub gpu_bytes: u64,
    /// Clusters of all meshes and levels.
    pub clusters: u64,
    /// The triangles in them.
    pub cluster_triangles: u64,
    /// Levels in the deepest LOD graph.
    pub levels: u32,
    /// Pages of clusters.
    pub pages: u32,
    /// Clusters of the meshes at their coarsest.
    pub root_clusters: u64,
    /// The triangles in those.
    pub root_triangles: u64,
}

impl Asset {
    /// Opens a `.scree` file, and keeps it open for as long as the asset lives.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Storage::open(path.as_ref())?)
    }

    /// Takes the contents of a `.scree` file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::read(Storage::Memory(bytes))
    }

    /// Joins a directory and the pages that it describes.
    pub(crate) fn assemble(directory: &Directory, mut pages: Vec<u8>) -> Result<Self> {
        pages.splice(..0, file::write_front(directory));
        Self::from_bytes(pages)
    }

    fn read(storage: Storage) -> Result<Self> {
        let (directory, pages) = file::read_front(&storage).map_err(|fault| storage.blame(fault))?;
        directory.validate(pages.end - pages.start).map_err(|fault| storage.blame(fault))?;
        let last_root = directory.groups.iter().rfind(|group| group.error.is_infinite());
        let root_pages = last_root.map_or(0, |group| group.page as usize + 1);
        Ok(Self(Arc::new(Contents { directory, storage, pages, root_pages })))
    }

    /// Writes a `.scree` file under a temporary name and renames it, so that a failure leaves an
    /// earlier file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        const PIECE_BYTES: u64 = 1 << 20;
        let storage = &self.0.storage;
        files::replace(path.as_ref(), |out| {
            (0..storage.length()).step_by(PIECE_BYTES as usize).try_for_each(|start| {
                let piece = storage.read(start..storage.length().min(start + PIECE_BYTES));
                out.write_all(&piece.map_err(|fault| io::Error::other(storage.blame(fault)))?)
            })
        })
    }

    /// Reads and checks every page, and reports the first that is broken.
    pub fn verify(&self) -> Result<()> {
        let pages = (0..self.directory().pages.len()).into_par_iter();
        pages.find_map_first(|page| self.read_page(page).err()).map_or(Ok(()), Err)
    }

    /// Like [`Asset::verify`] but much faster, since it decodes nothing. It finds damage, and not a faulty writer.
    pub fn verify_checksums(&self) -> Result<()> {
        (0..self.directory().pages.len()).try_for_each(|page| self.with_page(page, |_| Ok(())))
    }

    /// What [`BakeSettings::source_tag`](crate::BakeSettings::source_tag) was.
    pub fn source_tag(&self) -> &str {
        &self.directory().source_tag
    }

    /// The model's node tree.
    pub fn nodes(&self) -> &[Node] {
        &self.directory().nodes
    }

    /// Each mesh that the node tree shows, and where.
    pub fn placements(&self) -> Vec<Placement> {
        mesh::placements(self.nodes())
    }

    /// Counts and sizes.
    pub fn info(&self) -> AssetInfo {
        let Directory { bounds, meshes, groups, tree, pages, .. } = self.directory();
        let total = |roots_only: bool, count: fn(&Group) -> u64| {
            groups.iter().filter(|group| !roots_only || group.error.is_infinite()).map(count).sum()
        };
        AssetInfo {
            triangles: self.placements().iter().map(|placement| meshes[placement.mesh].source_triangles).sum(),
            bounds: *bounds,
            file_bytes: self.0.storage.length(),
            gpu_bytes: (pages.len() * PAGE_BYTES + tree.len() * size_of::<TreeNode>()) as u64,
            clusters: total(false, |group| group.cluster_count.into()),
            cluster_triangles: total(false, |group| group.triangle_count.into()),
            levels: groups.iter().map(|group| u32::from(group.level) + 1).max().unwrap_or(0),
            pages: pages.len() as u32,
            root_clusters: total(true, |group| group.cluster_count.into()),
            root_triangles: total(true, |group| group.triangle_count.into()),
        }
    }

    pub(crate) fn directory(&self) -> &Directory {
        &self.0.directory
    }

    /// How many pages, from the first, hold roots and so are always resident.
    pub(crate) fn root_pages(&self) -> usize {
        self.0.root_pages
    }

    /// A page's clusters, group by group.
    pub(crate) fn read_page(&self, number: usize) -> Result<Vec<Cluster>> {
        self.with_page(number, |bytes| page::decode(bytes, number, self.directory()))
    }

    /// Reads a page's bytes, and passes them on if their checksum is right.
    fn with_page<T>(&self, number: usize, then: impl FnOnce(&[u8]) -> Result<T, Fault>) -> Result<T> {
        let Contents { directory, storage, pages, .. } = &*self.0;
        let page = &directory.pages[number];
        let result = storage.read(pages.start + page.bytes.start..pages.start + page.bytes.end).and_then(|bytes| {
            ensure!(crc32fast::hash(&bytes) == page.checksum, "it is damaged: its checksum is wrong");
            then(&bytes)
        });
        result.map_err(|fault| storage.blame(fault.at(format_args!("page {number}"))))
    }

    /// A page in its form for the GPU: at most [`PAGE_BYTES`].
    pub(crate) fn packed_page(&self, number: usize) -> Result<Vec<u32>> {
        Ok(pack::pack_page(&self.read_page(number)?, self.directory()))
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Asset").field(&self.info()).finish()
    }
}
