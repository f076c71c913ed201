//! Brings the pages that views ask for from their assets into the pool.

mod pool;
mod residency;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Weak};

use rayon::prelude::*;

use super::adapter::Profile;
use super::gpu::Uploader;
use super::ranges::Ranges;
use super::settings::RendererSettings;
use super::tables::Tables;
use crate::asset::{Asset, PAGE_BYTES};
use crate::error::{Error, Result};
use crate::task::Worker;
use pool::Pool;
use residency::{Residency, State};

/// The bits of each page's priority, as one view's latest report gave them.
pub(super) type Demand = Arc<Vec<u32>>;

struct Source {
    asset: Asset,
    page_table: u32,
    tree_bytes: u64,
}

pub(super) struct Streamer {
    pub pool: Pool,
    residency: Residency,
    /// Pages are numbered across all assets.
    numbers: Ranges,
    /// By the number of their first page.
    sources: BTreeMap<u32, Source>,
    pub worker: Worker<(Asset, usize), Vec<u32>>,
    /// The pages with the worker, oldest first; none for those whose asset has been removed since.
    loading: VecDeque<Option<u32>>,
    /// Root pages that are read and not yet uploaded, each with its number and its slot.
    roots: Vec<(u32, u32, Vec<u32>)>,
    /// A view holds its own, so it lapses with the view or with its next report.
    demands: Vec<Weak<Vec<u32>>>,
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
            sources: BTreeMap::new(),
            worker: Worker::spawn("scree pages", |(asset, page): (Asset, usize)| asset.packed_page(page))?,
            loading: VecDeque::new(),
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

    fn tree_bytes(&self) -> u64 {
        self.sources.values().map(|source| source.tree_bytes).sum()
    }

    /// Slots that are kept for pages on their way count too.
    pub fn resident_bytes(&self) -> u64 {
        u64::from(self.residency.used_slots()) * PAGE_BYTES as u64 + self.tree_bytes()
    }

    /// No page that is wanted and fits is still to come.
    pub fn is_settled(&self) -> bool {
        self.loading.is_empty() && !self.has_more_to_load
    }

    fn capacity(&self, tree_bytes: u64) -> u32 {
        (self.pool_bytes.saturating_sub(tree_bytes) / PAGE_BYTES as u64).min(self.pool.most_pages.into()) as u32
    }

    /// Registers an asset and reads its root pages, so that it is whole from its first frame.
    pub fn add(&mut self, asset: &Asset, page_table: u32, tree_bytes: u64, tables: &mut Tables) -> Result<Range<u32>> {
        let directory = asset.directory();
        let all_roots =
            self.sources.values().map(|source| source.asset.root_pages()).sum::<usize>() + asset.root_pages();
        let all_trees = self.tree_bytes() + tree_bytes;
        let capacity = self.capacity(all_trees);
        if all_roots > capacity as usize {
            let needed = (all_trees + (all_roots * PAGE_BYTES) as u64) as f64 / f64::from(1 << 20);
            return Err(Error::Device(format!(
                "the geometry pool is too small: trees and root pages alone need {needed:.2} MiB"
            )));
        }
        let roots: Vec<Vec<u32>> =
            (0..asset.root_pages()).into_par_iter().map(|page| asset.packed_page(page)).collect::<Result<_>>()?;
        let pages = self.numbers.allocate(directory.pages.len() as u32, 1 << 24);
        let pages = pages.ok_or_else(|| Error::Device("the assets have more than 2^24 pages together".to_owned()))?;

        if self.residency.used_slots() as usize + roots.len() > capacity as usize {
            self.abandon_loads();
        }
        self.sources.insert(pages.start, Source { asset: asset.clone(), page_table, tree_bytes });
        let dependencies =
            directory.pages.iter().map(|page| page.dependencies.iter().map(|other| pages.start + other).collect());
        self.residency.add(pages.start, dependencies, roots.len());
        self.residency.capacity = capacity;
        // With no loads allowed, only roots are planned.
        for (page, words) in self.plan_loads(0, tables).into_iter().zip(roots) {
            let slot = self.install(page, true, tables);
            self.roots.extend(slot.map(|slot| (page, slot, words)));
        }
        Ok(pages)
    }

    /// Frees the slots that are kept for pages on their way. Their results are dropped when they come.
    fn abandon_loads(&mut self) {
        self.loading.iter_mut().filter_map(Option::take).for_each(|page| self.residency.abandon(page));
    }

    pub fn remove(&mut self, pages: Range<u32>) {
        self.loading.iter_mut().for_each(|loading| _ = loading.take_if(|page| pages.contains(page)));
        self.roots.retain(|(page, ..)| !pages.contains(page));
        self.sources.remove(&pages.start);
        self.residency.remove(pages.clone());
        self.residency.capacity = self.capacity(self.tree_bytes());
        self.numbers.free(pages);
        self.version += 1;
    }

    /// Takes in a view's report, and starts the loads that it calls for.
    pub fn request(&mut self, demand: &Demand, tables: &mut Tables) {
        self.demands.push(Arc::downgrade(demand));
        // Twice a frame's uploads keep the worker busy, and few enough are queued to follow the camera.
        for page in self.plan_loads((2 * self.pages_per_frame).saturating_sub(self.loading.len()), tables) {
            if let Some((source, within)) = self.source_of(page) {
                self.worker.send((source.asset.clone(), within as usize));
                self.loading.push_back(Some(page));
            }
        }
    }

    fn plan_loads(&mut self, most_loads: usize, tables: &mut Tables) -> Vec<u32> {
        let demands: Vec<Demand> = self.demands.iter().filter_map(Weak::upgrade).collect();
        self.demands.retain(|demand| demand.strong_count() > 0);
        let highest =
            |page: u32| demands.iter().filter_map(|demand| demand.get(page as usize).copied()).max().unwrap_or(0);
        let plan = self.residency.plan(|page| f32::from_bits(highest(page)), most_loads);
        plan.evictions.iter().for_each(|&page| self.write_entry(page, tables));
        (self.has_more_to_load, self.unmet_error) = (plan.is_partial, plan.unmet_error);
        plan.loads
    }

    /// Uploads pages that have arrived, within the frame's budget.
    pub fn upload(&mut self, uploader: &mut Uploader, tables: &mut Tables) {
        for (_, slot, words) in std::mem::take(&mut self.roots) {
            self.pool.write(uploader, slot, &words);
        }
        for _ in 0..self.pages_per_frame {
            let Some(result) = self.worker.try_receive() else { break };
            let Some(Some(page)) = self.loading.pop_front() else { continue };
            match (self.install(page, result.is_ok(), tables), result) {
                (Some(slot), Ok(words)) => self.pool.write(uploader, slot, &words),
                (_, Err(error)) => self.errors.push_back(error),
                (None, Ok(_)) => {}
            }
        }
    }

    fn install(&mut self, page: u32, was_read: bool, tables: &mut Tables) -> Option<u32> {
        let slot = self.residency.arrive(page, was_read);
        self.write_entry(page, tables);
        let stored =
            self.source_of(page).map(|(source, within)| source.asset.directory().pages[within as usize].bytes.clone());
        self.read_bytes += stored.map_or(0, |bytes| bytes.end - bytes.start);
        slot
    }

    fn write_entry(&mut self, page: u32, tables: &mut Tables) {
        let entry = if let State::Resident(slot) = self.residency.state(page) { slot + 1 } else { 0 };
        if let Some((source, within)) = self.source_of(page) {
            tables.write_word(source.page_table, within, entry);
        }
        self.version += 1;
    }

    /// A page's asset, and its number there.
    fn source_of(&self, page: u32) -> Option<(&Source, u32)> {
        self.sources.range(..=page).next_back().map(|(first, source)| (source, page - first))
    }
}
