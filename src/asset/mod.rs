//! The baked model and its `.scree` file: layout, reading, writing and verifying.

pub(crate) mod binding;
mod bits;
pub(crate) mod cluster;
pub(crate) mod codec;
pub(crate) mod cone;
mod directory;
pub(crate) mod fields;
mod file_source;
mod format;
#[cfg(any(test, target_family = "wasm"))]
mod http;
mod motion;
mod pack;
mod page;
pub(crate) mod paint;
#[cfg(feature = "bake")]
mod preview;
mod rig;
mod source;
#[cfg(feature = "bake")]
mod spool;
mod storage;
#[cfg(test)]
mod tests;
pub(crate) mod texture;
mod trace;
mod tree;
mod unbake;
mod validate;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use rayon::prelude::*;

use crate::camera::Camera;
use crate::error::{Error, Fault, Result, ensure};
use crate::files;
use crate::light::Light;
use crate::mesh::{self, Material, Node, Parts, Placement};
use crate::spatial::Bounds;
use cluster::Cluster;
pub(crate) use directory::*;
pub use file_source::FileSource;
#[cfg(target_family = "wasm")]
pub use http::HttpSource;
use motion::Motion;
pub(crate) use pack::*;
#[cfg(feature = "bake")]
pub(crate) use page::append_cluster;
pub(crate) use rig::*;
use source::Excerpt;
pub use source::{Reading, Source, SourceRange};
#[cfg(feature = "bake")]
pub(crate) use spool::Spool;
use storage::Storage;
pub use trace::MeshHit;
pub(crate) use tree::*;

/// A baked model. Clones share their data.
///
/// Opening one reads and checks its directory alone; pages are read and checked when they are needed.
#[derive(Clone)]
pub struct Asset(Arc<Contents>);

struct Contents {
    directory: Directory,
    storage: Arc<Storage>,
    pages: Range<u64>,
    /// Only if a mesh has parts within it.
    by_parts: Option<Asset>,
    tree_of_nodes: OnceLock<Parts>,
    motion: Motion,
    /// For each texture that is not stored in tiles, its bytes once a tile has been asked for.
    blocks: Vec<OnceLock<Vec<u8>>>,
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
    /// Textures, in the file.
    pub texture_bytes: u64,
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
    /// Opens a `.scree` file, which is [read](FileSource) for as long as the asset lives.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        pollster::block_on(Self::from_source(FileSource::open(path)?))
    }

    /// Takes the contents of a `.scree` file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        pollster::block_on(Self::from_source(bytes))
    }

    /// Opens a `.scree` file wherever it is kept. It takes three reads, and any executor can await it.
    pub async fn from_source(source: impl Source) -> Result<Self> {
        let storage = Arc::new(Storage::new(source));
        let (mut directory, pages) = format::read_front(&storage).await.map_err(|fault| storage.blame(fault))?;
        let checked = |directory: Directory, by_parts: Option<Self>| {
            directory.validate(pages.end - pages.start)?;
            ensure!(
                by_parts.as_ref().is_none_or(|parts| parts.nodes().len() >= directory.nodes.len()),
                "the section PART does not match the nodes"
            );
            let (storage, pages) = (storage.clone(), pages.clone());
            let blocks = vec![OnceLock::new(); directory.textures.len()];
            let (tree_of_nodes, motion) = (OnceLock::new(), Motion::of(&directory));
            Ok(Self(Arc::new(Contents { directory, storage, pages, by_parts, tree_of_nodes, motion, blocks })))
        };
        let by_parts = directory.split_off_parts().map(|parts| checked(parts, None)).transpose();
        let by_parts = by_parts.map_err(|fault: Fault| storage.blame(fault.at("the section PART")))?;
        checked(directory, by_parts).map_err(|fault| storage.blame(fault))
    }

    /// Opens a large file's preview: the same model from coarse levels and small textures, to show while the whole is on its
    /// way. It lies at the file's start, and seldom takes over half a megabyte, whatever the model's size.
    ///
    /// None if the file has none, as one that starts to show as quickly does not. Its meshes are numbered like the whole's, and it has no clips.
    pub async fn preview_from_source(source: impl Source) -> Result<Option<Self>> {
        Self::preview_in(&Storage::new(source)).await
    }

    async fn preview_in(storage: &Storage) -> Result<Option<Self>> {
        let Some(bytes) = format::read_preview(storage).await.map_err(|fault| storage.blame(fault))? else {
            return Ok(None);
        };
        let name = format!("the preview of {}", storage.name().display()).into();
        Self::from_source(Excerpt { bytes, name, is_local: storage.is_local() }).await.map(Some)
    }

    /// Joins a directory and the pages that it describes.
    #[cfg(feature = "bake")]
    pub(crate) fn assemble(directory: &Directory, mut pages: Spool) -> Result<Self> {
        let mut front = format::write_front(directory, None);
        if let Some(preview) = preview::if_needed(directory, front.len() as u64, &mut pages)? {
            drop(front);
            front = format::write_front(directory, Some(preview));
        }
        pollster::block_on(Self::from_source(pages.behind(front)))
    }

    /// Writes a `.scree` file under a temporary name and renames it, so that a failure leaves an
    /// earlier file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::replace(path.as_ref(), |out| self.copy_to(out))
    }

    /// Writes what a `.scree` file of it holds.
    pub fn write_to(&self, mut writer: impl io::Write) -> Result<()> {
        self.copy_to(&mut writer).map_err(|cause| Error::io(Path::new("writing an asset"), cause))
    }

    fn copy_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        const PIECE_BYTES: u64 = 1 << 20;
        let storage = &self.0.storage;
        for start in (0..storage.length()).step_by(PIECE_BYTES as usize) {
            let piece = pollster::block_on(storage.read(start..storage.length().min(start + PIECE_BYTES)));
            out.write_all(&piece.map_err(|fault| io::Error::other(storage.blame(fault)))?)?;
        }
        out.flush()
    }

    /// Reads and checks every page and texture, and reports the first that is broken.
    pub fn verify(&self) -> Result<()> {
        let preview = pollster::block_on(Self::preview_in(&self.0.storage))?;
        preview.iter().chain([self]).try_for_each(Self::verify_pages_and_textures)
    }

    fn verify_pages_and_textures(&self) -> Result<()> {
        for asset in self.with_other_pages() {
            // It cannot fail, and a fuzzer shows that it does not panic either.
            if cfg!(fuzzing) {
                drop(asset.directory().bounded_tree());
            }
            let pages = (0..asset.directory().pages.len()).into_par_iter();
            pages.find_map_first(|page| pollster::block_on(asset.packed_page(page)).err()).map_or(Ok(()), Err)?;
        }
        self.verify_textures(true)
    }

    /// Like [`Asset::verify`] but much faster, since it decodes nothing. It finds damage, and not a faulty writer.
    pub fn verify_checksums(&self) -> Result<()> {
        pollster::block_on(Self::preview_in(&self.0.storage))?;
        for asset in self.with_other_pages() {
            (0..asset.directory().pages.len())
                .try_for_each(|page| pollster::block_on(asset.fetch_page(page)).map(drop))?;
        }
        self.verify_textures(false)
    }

    /// Itself, and its parts if they have pages of their own.
    fn with_other_pages(&self) -> impl Iterator<Item = &Self> {
        let others = Some(self.by_parts()).filter(|parts| parts.directory().pages != self.directory().pages);
        [self].into_iter().chain(others)
    }

    /// What [`BakeSettings::source_tag`](crate::BakeSettings::source_tag) was.
    pub fn source_tag(&self) -> &str {
        &self.directory().source_tag
    }

    /// What import and the bake had to change, coarsen or leave out, in words that are fit to show to a user.
    pub fn warnings(&self) -> &[String] {
        &self.directory().warnings
    }

    /// The model's node tree.
    pub fn nodes(&self) -> &[Node] {
        &self.directory().nodes
    }

    /// The same model with a node for each of its [parts](Asset::parts), so that each has a placement of its own.
    ///
    /// It is this asset itself, unless a mesh has [parts within it](crate::Mesh::parts). Then it reads from the same file,
    /// which is also what saving it writes, and a renderer takes it as another asset.
    pub fn by_parts(&self) -> &Self {
        self.0.by_parts.as_ref().unwrap_or(self)
    }

    /// The model's tree of named parts.
    pub fn parts(&self) -> &Parts {
        let by_parts = self.by_parts();
        by_parts.0.tree_of_nodes.get_or_init(|| Parts::new(by_parts.nodes().to_vec()))
    }

    /// The model's materials, as they are drawn. Their maps name the asset's textures.
    pub fn materials(&self) -> &[Material] {
        &self.directory().materials
    }

    /// Each mesh that the node tree shows, and where.
    pub fn placements(&self) -> Vec<Placement> {
        mesh::placements(self.nodes())
    }

    /// The lights of the node tree, in the model's space.
    pub fn lights(&self) -> Vec<Light> {
        mesh::in_model_space(self.nodes())
            .filter_map(|(node, transform)| Some(node.light?.transformed(&transform)))
            .collect()
    }

    /// The cameras of the node tree, in the model's space.
    pub fn cameras(&self) -> Vec<Camera> {
        mesh::in_model_space(self.nodes())
            .filter_map(|(node, transform)| Some(node.camera?.transformed(&transform)))
            .collect()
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
            texture_bytes: self
                .directory()
                .textures
                .iter()
                .map(|texture| texture.bytes.end - texture.bytes.start)
                .sum(),
            clusters: total(false, |group| group.cluster_count.into()),
            cluster_triangles: total(false, |group| group.triangle_count.into()),
            levels: groups.iter().map(|group| u32::from(group.level) + 1).max().unwrap_or(0),
            pages: pages.len() as u32,
            root_clusters: total(true, |group| group.cluster_count.into()),
            root_triangles: total(true, |group| group.triangle_count.into()),
        }
    }

    /// The same for clones, and for no other asset that is alive.
    #[cfg(feature = "scene")]
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// The contents of its file.
    #[cfg(feature = "scene")]
    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes).map(|()| bytes)
    }

    /// See [`Source::is_local`].
    pub(crate) fn is_local(&self) -> bool {
        self.0.storage.is_local()
    }

    pub(crate) fn directory(&self) -> &Directory {
        &self.0.directory
    }

    /// How many pages, from the first, hold roots and so are always resident.
    pub(crate) fn root_pages(&self) -> usize {
        self.directory().root_pages as usize
    }

    /// A page's clusters, group by group. It waits for the source.
    pub(crate) fn read_page(&self, number: usize) -> Result<Vec<Cluster>> {
        pollster::block_on(self.clusters_of_page(number))
    }

    async fn clusters_of_page(&self, number: usize) -> Result<Vec<Cluster>> {
        let bytes = self.fetch_page(number).await?;
        page::decode(&bytes, number, self.directory()).map_err(|fault| self.blame(fault, "page", number))
    }

    /// A page in its form for the GPU: at most [`PAGE_BYTES`].
    pub(crate) async fn packed_page(&self, number: usize) -> Result<Vec<u32>> {
        Ok(pack::pack_page(&self.clusters_of_page(number).await?, self.directory()))
    }

    async fn fetch_page(&self, number: usize) -> Result<Vec<u8>> {
        let page = &self.directory().pages[number];
        self.fetch_checked(&page.bytes, page.checksum).await.map_err(|fault| self.blame(fault, "page", number))
    }

    async fn fetch_checked(&self, within: &Range<u64>, checksum: u32) -> Result<Vec<u8>, Fault> {
        let bytes = self.0.storage.read(self.0.pages.start + within.start..self.0.pages.start + within.end).await?;
        ensure!(format::is_intact(&bytes, checksum), "it is damaged: its checksum is wrong");
        Ok(bytes)
    }

    fn blame(&self, fault: Fault, part: &str, number: usize) -> Error {
        self.0.storage.blame(fault.at(format_args!("{part} {number}")))
    }
}

/// Clones are equal. Two that were opened apart are not, even from one file.
impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Asset").field(&self.info()).finish()
    }
}
