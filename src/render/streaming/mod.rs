//! Brings what views ask for from their assets to the GPU: pages of clusters, and tiles of textures.
//!
//! Each kind has a pool of its own. Both are *pages* to the shaders that ask for them, with one range of numbers.

mod atlas;
mod backoff;
mod cells;
mod geometry;
mod loader;
mod pool;
mod residency;
#[cfg(test)]
mod tests;
mod textures;
mod traffic;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use crate::asset::{Asset, PAGE_BYTES};
use crate::error::{Error, Result};
use crate::render::gpu::{Profile, Ranges, Tables, Uploader};
use crate::render::settings::RendererSettings;
pub(crate) use backoff::Backoff;
use geometry::Geometry;
pub(crate) use loader::{Load, Loader};
pub(crate) use residency::Request;
pub(crate) use textures::TexturePlace;
use textures::Textures;

/// What one report of a view asked for. It is heeded for as long as it is held.
#[derive(Clone, Default)]
pub(crate) struct Demand {
    pub pages: Arc<Vec<Request>>,
    pub tiles: Arc<Vec<Request>>,
}

pub(crate) struct Streamer {
    pub geometry: Geometry,
    pub textures: Textures,
    numbers: Ranges,
    pub loader: Loader,
    pages_per_frame: usize,
    /// Takes turns, where a frame's budget cannot be halved.
    favors_tiles: bool,
    pub errors: VecDeque<Error>,
}

impl Streamer {
    pub fn new(device: &wgpu::Device, profile: &Profile, settings: &RendererSettings) -> Result<Self> {
        Ok(Self {
            geometry: Geometry::new(device, profile, settings.pool_bytes),
            textures: Textures::new(profile, settings.texture_bytes),
            numbers: Ranges::default(),
            loader: Loader::spawn()?,
            pages_per_frame: (settings.upload_bytes_per_frame / PAGE_BYTES as u64).clamp(1, 1 << 20) as usize,
            favors_tiles: false,
            errors: VecDeque::new(),
        })
    }

    /// One past the highest page number.
    pub fn page_count(&self) -> u32 {
        self.numbers.end()
    }

    /// Rises with each change to what is resident.
    pub fn version(&self) -> u64 {
        self.geometry.version + self.textures.version
    }

    /// Frames that have been recorded may lack what is resident.
    pub fn note_lost_uploads(&mut self) {
        self.geometry.version += 1;
    }

    pub fn read_bytes(&self) -> u64 {
        self.geometry.read_bytes + self.textures.read_bytes
    }

    /// No page that is wanted and fits is still to come.
    pub fn is_settled(&self) -> bool {
        self.geometry.traffic.is_settled() && self.textures.traffic.is_settled()
    }

    pub fn has_retries_pending(&self) -> bool {
        self.geometry.traffic.has_retries_pending() || self.textures.traffic.has_retries_pending()
    }

    /// Lets the pages be read again whose pause after a failure is over. Tells whether there were any.
    pub fn retry_failed(&mut self) -> bool {
        self.geometry.traffic.retry_failed() | self.textures.traffic.retry_failed()
    }

    fn new_numbers(&mut self, count: u32) -> Result<Range<u32>> {
        let numbers = self.numbers.allocate(count, 1 << 24);
        numbers.ok_or_else(|| Error::Device("the assets have more than 2^24 pages and tiles together".to_owned()))
    }

    /// Gives the numbers of the asset's pages.
    pub fn add_geometry(
        &mut self,
        asset: &Asset,
        page_table: u32,
        tree_bytes: u64,
        tables: &mut Tables,
    ) -> Result<Range<u32>> {
        let pages = self.new_numbers(asset.directory().pages.len() as u32)?;
        let added = self.geometry.add(asset, pages.start, page_table, tree_bytes, tables);
        added.inspect_err(|_| self.numbers.free(pages.clone())).map(|()| pages)
    }

    pub fn remove_geometry(&mut self, pages: Range<u32>) {
        self.geometry.remove(pages.clone());
        self.numbers.free(pages);
    }

    /// All of an asset's, or none.
    pub fn add_textures(&mut self, asset: &Asset, tables: &mut Tables) -> Result<Vec<TexturePlace>> {
        let mut places = Vec::new();
        for (number, texture) in asset.directory().textures.iter().enumerate() {
            let added = self.new_numbers(texture.chain().tile_count()).and_then(|pages| {
                self.textures.add(asset, number, pages.start, tables).inspect_err(|_| self.numbers.free(pages))
            });
            places.push(added.inspect_err(|_| self.remove_textures(&places, tables))?);
        }
        Ok(places)
    }

    pub fn remove_textures(&mut self, places: &[TexturePlace], tables: &mut Tables) {
        for pages in places.iter().filter_map(|&place| self.textures.remove(place, tables)) {
            self.numbers.free(pages);
        }
    }

    /// Takes in what a view asks for. A tile that is listed twice keeps its higher priority.
    pub fn heed(&mut self, requests: Vec<Request>) -> Demand {
        let (mut tiles, pages): (Vec<_>, _) = requests.into_iter().partition(|own| self.textures.has_page(own.page));
        tiles.sort_unstable_by(|a, b| a.page.cmp(&b.page).then(b.priority.total_cmp(&a.priority)));
        tiles.dedup_by_key(|request| request.page);
        let demand = Demand { pages: Arc::new(pages), tiles: Arc::new(tiles) };
        self.geometry.traffic.heed(&demand.pages);
        self.textures.traffic.heed(&demand.tiles);
        demand
    }

    /// Starts the loads that the views' demands call for.
    pub fn start_loads(&mut self, tables: &mut Tables) {
        // Twice a frame's uploads keep the loader busy, and few enough are queued to follow the camera.
        self.geometry.start_loads(2 * self.pages_per_frame, &self.loader, tables);
        self.textures.start_loads(2 * self.pages_per_frame, &self.loader, tables);
    }

    /// Uploads what has arrived, within the frame's budget. Each kind is sure of half of it.
    pub fn upload(&mut self, uploader: &mut Uploader, tables: &mut Tables) {
        self.favors_tiles = !self.favors_tiles;
        let half = (self.pages_per_frame + usize::from(self.favors_tiles)) / 2;
        let for_geometry = self.pages_per_frame - half.min(self.textures.traffic.loading.len());
        let spent = self.geometry.upload(for_geometry, uploader, tables, &mut self.errors);
        self.textures.upload(self.pages_per_frame - spent, uploader, tables, &mut self.errors);
    }
}
