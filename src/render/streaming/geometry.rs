//! Keeps the pages of clusters that views ask for in their pool.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::cells::{Cell, Cells};
use super::loader::Loader;
use super::pool::Pool;
use super::residency::Policy;
use super::traffic::{Delivery, Traffic};
use crate::asset::{Asset, PAGE_BYTES};
use crate::error::{Error, Result};
use crate::render::gpu::{Profile, Tables, Uploader};

struct StreamedAsset {
    asset: Asset,
    page_table: u32,
    tree_bytes: u64,
    has_roots: bool,
    /// Of the root pages that are too small for a slot of their own.
    cells: Vec<Cell>,
}

/// A root page that is read and not yet uploaded.
struct Root {
    page: u32,
    cell: Cell,
    clusters: usize,
    words: Vec<u32>,
}

pub(crate) struct Geometry {
    pub pool: Pool,
    pub(super) traffic: Traffic<Vec<u32>>,
    /// By the number of their first page.
    assets: BTreeMap<u32, StreamedAsset>,
    cells: Cells,
    roots: Vec<Root>,
    /// Of all assets.
    tree_bytes: u64,
    root_slots: usize,
    pool_bytes: u64,
    /// Counts changes to what is resident.
    pub version: u64,
    pub(super) read_bytes: u64,
    /// The largest error in pixels that a page which is wanted, and will not come, leaves.
    pub unmet_error: f32,
}

impl Geometry {
    pub(super) fn new(device: &wgpu::Device, profile: &Profile, pool_bytes: u64) -> Self {
        Self {
            pool: Pool::new(device, profile, pool_bytes),
            traffic: Traffic::new(Policy::default()),
            assets: BTreeMap::new(),
            cells: Cells::default(),
            roots: Vec::new(),
            tree_bytes: 0,
            root_slots: 0,
            pool_bytes,
            version: 0,
            read_bytes: 0,
            unmet_error: 0.0,
        }
    }

    /// Slots that are kept for pages on their way count too.
    pub fn resident_bytes(&self) -> u64 {
        u64::from(self.traffic.residency.used_slots()) * PAGE_BYTES as u64 + self.tree_bytes
    }

    fn capacity(&self, tree_bytes: u64) -> u32 {
        (self.pool_bytes.saturating_sub(tree_bytes) / PAGE_BYTES as u64).min(self.pool.most_pages.into()) as u32
    }

    /// Registers an asset's pages from `first` on, and keeps slots for its roots, which [`Geometry::install_roots`] fills.
    pub(super) fn add(
        &mut self,
        asset: &Asset,
        first: u32,
        page_table: u32,
        tree_bytes: u64,
        tables: &mut Tables,
    ) -> Result<()> {
        let all_roots = self.root_slots + asset.root_pages();
        let all_trees = self.tree_bytes + tree_bytes;
        let capacity = self.capacity(all_trees);
        if all_roots > capacity as usize {
            let needed = (all_trees + (all_roots * PAGE_BYTES) as u64) as f64 / f64::from(1 << 20);
            return Err(Error::Device(format!(
                "the geometry pool is too small: trees and root pages alone need {needed:.2} MiB"
            )));
        }
        if self.traffic.residency.used_slots() as usize + asset.root_pages() > capacity as usize {
            self.traffic.abandon_loads();
        }
        let owner = StreamedAsset { asset: asset.clone(), page_table, tree_bytes, has_roots: false, cells: Vec::new() };
        self.assets.insert(first, owner);
        self.tree_bytes = all_trees;
        self.root_slots = all_roots;
        let pages = asset.directory().pages.iter();
        let dependencies = pages.map(|page| page.dependencies.iter().map(|other| first + other).collect());
        self.traffic.residency.add(first, dependencies, asset.root_pages());
        self.traffic.residency.capacity = capacity;
        // With no loads allowed, only roots are planned.
        self.plan(0, tables);
        Ok(())
    }

    /// Takes the root pages of the asset whose pages start at `first`. The next upload has them all, whatever its budget.
    pub fn install_roots(&mut self, first: u32, roots: Vec<Vec<u32>>, tables: &mut Tables) {
        let Some(owner) = self.assets.get_mut(&first) else { return };
        owner.has_roots = true;
        let asset = owner.asset.clone();
        for ((page, words), stored) in (first..).zip(roots).zip(&asset.directory().pages) {
            let Some(slot) = self.traffic.residency.arrive(page, true) else { continue };
            let groups = &asset.directory().groups[stored.groups.start as usize..stored.groups.end as usize];
            let clusters = groups.iter().map(|group| usize::from(group.cluster_count)).sum();
            let cell = match Pool::most_in_slot(clusters, words.len()) {
                1 => Pool::whole(slot),
                count => self.share(first, page, count),
            };
            self.note_arrival(page, cell, tables);
            self.roots.push(Root { page, cell, clusters, words });
        }
    }

    /// Trades a root page's slot for a cell.
    fn share(&mut self, first: u32, page: u32, count: u32) -> Cell {
        self.traffic.residency.share(page);
        self.root_slots -= 1;
        let cell = self.cells.take(count).unwrap_or_else(|| {
            self.root_slots += 1;
            self.cells.divide(self.traffic.residency.pin_slot(), count)
        });
        self.assets.entry(first).and_modify(|owner| owner.cells.push(cell));
        cell
    }

    pub(super) fn remove(&mut self, pages: Range<u32>) {
        self.roots.retain(|root| !pages.contains(&root.page));
        if let Some(owner) = self.assets.remove(&pages.start) {
            self.tree_bytes -= owner.tree_bytes;
            self.root_slots -= owner.asset.root_pages() - owner.cells.len();
            for slot in owner.cells.into_iter().filter_map(|cell| self.cells.free(cell)) {
                self.traffic.residency.unpin_slot(slot);
                self.root_slots -= 1;
            }
        }
        self.traffic.remove(pages);
        self.traffic.residency.capacity = self.capacity(self.tree_bytes);
        self.version += 1;
    }

    pub(super) fn start_loads(&mut self, most_loading: usize, loader: &Loader, tables: &mut Tables) {
        for page in self.plan(most_loading, tables) {
            if let Some((owner, within)) = owner_of(&self.assets, page) {
                let asset = owner.asset.clone();
                let load = loader.start(async move { asset.packed_page(within as usize).await });
                self.traffic.loading.push((page, load));
            }
        }
    }

    fn plan(&mut self, most_loading: usize, tables: &mut Tables) -> Vec<u32> {
        let has_roots = |page| owner_of(&self.assets, page).is_some_and(|(owner, _)| owner.has_roots);
        let plan = self.traffic.plan(most_loading, has_roots);
        plan.evictions.iter().for_each(|&page| self.write_entry(page, 0, tables));
        self.unmet_error = plan.unmet_error;
        plan.loads
    }

    /// Uploads all new roots, and up to `most` other pages. Tells how many of those.
    pub(super) fn upload(
        &mut self,
        most: usize,
        uploader: &mut Uploader,
        tables: &mut Tables,
        errors: &mut VecDeque<Error>,
    ) -> usize {
        for Root { cell, clusters, words, .. } in self.roots.drain(..) {
            self.pool.write_in_cell(uploader, cell, clusters, words);
        }
        let deliveries = self.traffic.deliver(most, errors);
        for Delivery { page, slot, contents } in &deliveries {
            self.note_arrival(*page, Pool::whole(*slot), tables);
            self.pool.write(uploader, *slot, 0, contents);
        }
        deliveries.len()
    }

    fn note_arrival(&mut self, page: u32, cell: Cell, tables: &mut Tables) {
        self.write_entry(page, Pool::first_cluster(cell) + 1, tables);
        if let Some((owner, within)) = owner_of(&self.assets, page) {
            let stored = &owner.asset.directory().pages[within as usize].bytes;
            self.read_bytes += stored.end - stored.start;
        }
    }

    fn write_entry(&mut self, page: u32, entry: u32, tables: &mut Tables) {
        if let Some((owner, within)) = owner_of(&self.assets, page) {
            tables.write_word(owner.page_table, within, entry);
        }
        self.version += 1;
    }
}

/// A page's asset, and its number there.
fn owner_of(assets: &BTreeMap<u32, StreamedAsset>, page: u32) -> Option<(&StreamedAsset, u32)> {
    let (first, owner) = assets.range(..=page).next_back()?;
    (((page - first) as usize) < owner.asset.directory().pages.len()).then_some((owner, page - first))
}
