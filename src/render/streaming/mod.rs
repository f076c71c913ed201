//! Brings the pages that views ask for from their assets into the pool.

mod backoff;
mod loader;
mod pool;
mod residency;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use crate::asset::{Asset, PAGE_BYTES};
use crate::error::{Error, Result};
use crate::render::gpu::{Profile, Ranges, Tables, Uploader};
use crate::render::settings::RendererSettings;
pub(crate) use backoff::Backoff;
pub(crate) use loader::{Load, Loader};
use pool::Pool;
pub(crate) use residency::Request;
use residency::{Residency, State};

/// What one view's latest report asked for.
pub(crate) type Demand = Arc<Vec<Request>>;

struct StreamedAsset {
    asset: Asset,
    page_table: u32,
    tree_bytes: u64,
    has_roots: bool,
}

pub(crate) struct Streamer {
    pub pool: Pool,
    residency: Residency,
    /// Pages are numbered across all assets.
    numbers: Ranges,
    /// By the number of their first page.
    assets: BTreeMap<u32, StreamedAsset>,
    /// Of all assets.
    tree_bytes: u64,
    root_pages: usize,
    pub loader: Loader,
    /// The pages on their way, each after those that it depends on.
    loading: Vec<(u32, Load<Vec<u32>>)>,
    failures: FxHashMap<u32, Backoff>,
    /// Root pages that are read and not yet uploaded, each with its number and its slot.
    roots: Vec<(u32, u32, Vec<u32>)>,
    /// A view holds its own, so it lapses with the view or with its next report.
    demands: Vec<Weak<Vec<Request>>>,
    pool_bytes: u64,
    pages_per_frame: usize,
    /// Counts changes to what is resident.
    pub version: u64,
    has_more_to_load: bool,
    pub unmet_error: f32,
    pub errors: VecDeque<Error>,
    pub read_bytes: u64,
}

impl Streamer {
    pub fn new(device: &wgpu::Device, profile: &Profile, settings: &RendererSettings) -> Result<Self> {
        Ok(Self {
            pool: Pool::new(device, profile, settings.pool_bytes),
            residency: Residency::default(),
            numbers: Ranges::default(),
            assets: BTreeMap::new(),
            tree_bytes: 0,
            root_pages: 0,
            loader: Loader::spawn()?,
            loading: Vec::new(),
            failures: FxHashMap::default(),
            roots: Vec::new(),
            demands: Vec::new(),
            pool_bytes: settings.pool_bytes,
            pages_per_frame: (settings.upload_bytes_per_frame / PAGE_BYTES as u64).clamp(1, 1 << 20) as usize,
            version: 0,
            has_more_to_load: false,
            unmet_error: 0.0,
            errors: VecDeque::new(),
            read_bytes: 0,
        })
    }

    /// One past the highest page number.
    pub fn page_count(&self) -> u32 {
        self.numbers.end()
    }

    /// Slots that are kept for pages on their way count too.
    pub fn resident_bytes(&self) -> u64 {
        u64::from(self.residency.used_slots()) * PAGE_BYTES as u64 + self.tree_bytes
    }

    /// No page that is wanted and fits is still to come.
    pub fn is_settled(&self) -> bool {
        self.loading.is_empty() && !self.has_more_to_load
    }

    pub fn has_retries_pending(&self) -> bool {
        self.failures.values().any(Backoff::is_pausing)
    }

    fn capacity(&self, tree_bytes: u64) -> u32 {
        (self.pool_bytes.saturating_sub(tree_bytes) / PAGE_BYTES as u64).min(self.pool.most_pages.into()) as u32
    }

    /// Registers an asset and keeps slots for its root pages, which [`Streamer::install_roots`] fills.
    pub fn add(&mut self, asset: &Asset, page_table: u32, tree_bytes: u64, tables: &mut Tables) -> Result<Range<u32>> {
        let directory = asset.directory();
        let all_roots = self.root_pages + asset.root_pages();
        let all_trees = self.tree_bytes + tree_bytes;
        let capacity = self.capacity(all_trees);
        if all_roots > capacity as usize {
            let needed = (all_trees + (all_roots * PAGE_BYTES) as u64) as f64 / f64::from(1 << 20);
            return Err(Error::Device(format!(
                "the geometry pool is too small: trees and root pages alone need {needed:.2} MiB"
            )));
        }
        let pages = self.numbers.allocate(directory.pages.len() as u32, 1 << 24);
        let pages = pages.ok_or_else(|| Error::Device("the assets have more than 2^24 pages together".to_owned()))?;

        if self.residency.used_slots() as usize + asset.root_pages() > capacity as usize {
            self.abandon_loads();
        }
        self.assets
            .insert(pages.start, StreamedAsset { asset: asset.clone(), page_table, tree_bytes, has_roots: false });
        self.tree_bytes = all_trees;
        self.root_pages = all_roots;
        let dependencies =
            directory.pages.iter().map(|page| page.dependencies.iter().map(|other| pages.start + other).collect());
        self.residency.add(pages.start, dependencies, asset.root_pages());
        self.residency.capacity = capacity;
        // With no loads allowed, only roots are planned.
        self.plan_loads(0, tables);
        Ok(pages)
    }

    /// Takes the root pages of the asset that has these pages. The next upload has them all, whatever its budget.
    pub fn install_roots(&mut self, pages: &Range<u32>, roots: Vec<Vec<u32>>, tables: &mut Tables) {
        if let Some(owner) = self.assets.get_mut(&pages.start) {
            owner.has_roots = true;
        }
        for (page, words) in pages.clone().zip(roots) {
            if let Some(slot) = self.install(page, tables) {
                self.roots.push((page, slot, words));
            }
        }
    }

    /// Frees the slots that are kept for pages on their way.
    fn abandon_loads(&mut self) {
        self.loading.drain(..).for_each(|(page, _)| self.residency.abandon(page));
    }

    pub fn remove(&mut self, pages: Range<u32>) {
        self.loading.retain(|(page, _)| !pages.contains(page));
        self.failures.retain(|page, _| !pages.contains(page));
        self.roots.retain(|(page, ..)| !pages.contains(page));
        if let Some(owner) = self.assets.remove(&pages.start) {
            self.tree_bytes -= owner.tree_bytes;
            self.root_pages -= owner.asset.root_pages();
        }
        self.residency.remove(pages.clone());
        self.residency.capacity = self.capacity(self.tree_bytes);
        self.numbers.free(pages);
        self.version += 1;
    }

    /// Lets the pages be read again whose pause after a failure is over. Tells whether there were any.
    pub fn retry_failed(&mut self) -> bool {
        let due: Vec<u32> =
            self.failures.iter_mut().filter_map(|(&page, backoff)| backoff.take_due().then_some(page)).collect();
        if !due.is_empty() {
            self.residency.try_again(&due);
        }
        !due.is_empty()
    }

    /// Takes in a view's report, and starts the loads that it calls for.
    pub fn request(&mut self, demand: &Demand, tables: &mut Tables) {
        self.demands.push(Arc::downgrade(demand));
        // Twice a frame's uploads keep the loader busy, and few enough are queued to follow the camera.
        for page in self.plan_loads((2 * self.pages_per_frame).saturating_sub(self.loading.len()), tables) {
            if let Some((owner, within)) = self.owner_of(page) {
                let asset = owner.asset.clone();
                self.loading.push((page, self.loader.start(async move { asset.packed_page(within as usize).await })));
            }
        }
    }

    fn plan_loads(&mut self, most_loads: usize, tables: &mut Tables) -> Vec<u32> {
        let demands: Vec<Demand> = self.demands.iter().filter_map(Weak::upgrade).collect();
        self.demands.retain(|demand| demand.strong_count() > 0);
        // A late report may ask for the numbers of an asset that has gone, and that one without roots has now.
        let has_roots = |request: &Request| {
            self.assets.range(..=request.page).next_back().is_some_and(|(_, owner)| owner.has_roots)
        };
        let requests = demands.iter().flat_map(|demand| demand.iter().copied()).filter(has_roots);
        let plan = self.residency.plan(requests, most_loads);
        plan.evictions.iter().for_each(|&page| self.write_entry(page, tables));
        self.has_more_to_load = plan.is_partial;
        self.unmet_error = plan.unmet_error;
        plan.loads
    }

    /// Uploads pages that have arrived, within the frame's budget.
    pub fn upload(&mut self, uploader: &mut Uploader, tables: &mut Tables) {
        for (_, slot, words) in std::mem::take(&mut self.roots) {
            self.pool.write(uploader, slot, &words);
        }
        let mut budget = self.pages_per_frame;
        for (page, load) in std::mem::take(&mut self.loading) {
            // One that has overtaken a page that it depends on waits for that.
            let is_next = budget > 0 && !self.residency.awaits_dependency(page);
            match is_next.then(|| load.take()).flatten() {
                None => self.loading.push((page, load)),
                Some(Ok(words)) => {
                    budget -= 1;
                    self.failures.remove(&page);
                    if let Some(slot) = self.install(page, tables) {
                        self.pool.write(uploader, slot, &words);
                    }
                }
                Some(Err(error)) => {
                    self.residency.arrive(page, false);
                    self.errors.extend(self.failures.entry(page).or_default().fail(error));
                }
            }
        }
    }

    fn install(&mut self, page: u32, tables: &mut Tables) -> Option<u32> {
        let slot = self.residency.arrive(page, true);
        self.write_entry(page, tables);
        let stored =
            self.owner_of(page).map(|(owner, within)| owner.asset.directory().pages[within as usize].bytes.clone());
        self.read_bytes += stored.map_or(0, |bytes| bytes.end - bytes.start);
        slot
    }

    fn write_entry(&mut self, page: u32, tables: &mut Tables) {
        let entry = if let State::Resident(slot) = self.residency.state(page) { slot + 1 } else { 0 };
        if let Some((owner, within)) = self.owner_of(page) {
            tables.write_word(owner.page_table, within, entry);
        }
        self.version += 1;
    }

    /// A page's asset, and its number there.
    fn owner_of(&self, page: u32) -> Option<(&StreamedAsset, u32)> {
        self.assets.range(..=page).next_back().map(|(first, owner)| (owner, page - first))
    }
}
