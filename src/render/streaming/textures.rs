//! Keeps the tiles that views ask for in the atlas, and each texture's table of them. `shaders/common/tiles.wgsl` reads those.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use glam::UVec3;

use super::atlas::{Atlas, SLOT_BYTES, TAILS_IN_SLOT};
use super::cells::{Cell, Cells};
use super::loader::Loader;
use super::residency::{Plan, Policy};
use super::traffic::{Delivery, Traffic};
use crate::asset::Asset;
use crate::asset::texture::{MipChain, Texels};
use crate::error::{Error, Result};
use crate::render::gpu::layout::{Row, rows};
use crate::render::gpu::records::LevelRecord;
use crate::render::gpu::{Profile, Tables, Uploader};

const POLICY: Policy = Policy {
    // Its absence would blur twice as much. So a pool that is too small blurs all textures alike.
    gain_of_dependencies: 2.0,
    // 32 MiB. A flight over a large scan would otherwise fill all of a budget that is there for large screens.
    most_unwanted: 512,
};

/// What a map needs to know of its texture.
#[derive(Clone, Copy)]
pub(crate) struct TexturePlace {
    /// The page number of its tile 0.
    pub(super) first_page: u32,
    /// The address of its largest level's record.
    pub levels: u32,
    pub first_in_tail: u32,
    pub last_level: u32,
}

struct StreamedTexture {
    asset: Asset,
    /// Within the asset.
    number: usize,
    chain: MipChain,
    /// A record for each level. Then an entry for each tile, and one for each level of the tail.
    rows: Range<u32>,
    entries: u32,
    tail: Cell,
    has_tail: bool,
}

pub(crate) struct Textures {
    pub atlas: Atlas,
    pub(super) traffic: Traffic<Texels>,
    /// By the page number of their tile 0.
    textures: BTreeMap<u32, StreamedTexture>,
    cells: Cells,
    /// Those that are read and not yet uploaded.
    tails: BTreeMap<Cell, Texels>,
    has_warned: bool,
    /// Of all textures.
    tile_count: u32,
    /// Counts changes to what is resident.
    pub(super) version: u64,
    pub(super) read_bytes: u64,
}

impl Textures {
    pub(super) fn new(profile: &Profile, budget: u64) -> Self {
        let (atlas, mut traffic) = (Atlas::new(profile, budget), Traffic::new(POLICY));
        traffic.residency.capacity = (budget / SLOT_BYTES).min(atlas.most_slots.into()) as u32;
        Self {
            atlas,
            traffic,
            textures: BTreeMap::new(),
            cells: Cells::default(),
            tails: BTreeMap::new(),
            has_warned: false,
            tile_count: 0,
            version: 0,
            read_bytes: 0,
        }
    }

    /// Slots that are kept for tiles on their way count too.
    pub fn resident_bytes(&self) -> u64 {
        u64::from(self.traffic.residency.used_slots()) * SLOT_BYTES
    }

    pub(super) fn has_page(&self, page: u32) -> bool {
        owner_of(&self.textures, page).is_some()
    }

    /// Registers a texture's tiles from `first_page` on, and keeps room for its tail, which [`Textures::install_tail`] fills.
    pub(super) fn add(
        &mut self,
        asset: &Asset,
        number: usize,
        first_page: u32,
        tables: &mut Tables,
    ) -> Result<TexturePlace> {
        let chain = asset.directory().textures[number].chain();
        let (tile_count, level_rows) = (chain.tile_count(), chain.levels.len() as u32 * rows::<LevelRecord>());
        let entry_rows = (tile_count as usize + chain.tail().count()).div_ceil(4);
        let rows = tables.allocate(level_rows as usize + entry_rows)?;
        let tail = self.room_for_tail(tables).inspect_err(|_| tables.free(rows.clone()))?;

        let entries = rows.start + level_rows;
        tables.write(entries, &vec![Row::default(); entry_rows]);
        for ((column, _), index) in chain.tail().zip(tile_count..) {
            tables.write_word(entries, index, Atlas::entry(Atlas::corner_of_tail(tail) + UVec3::X * column));
        }
        let records = chain.levels.iter().enumerate().map(|(number, level)| {
            let index = number.checked_sub(chain.tiled_levels).map_or(level.first_tile, |own| tile_count + own as u32);
            LevelRecord {
                size: level.size.as_vec2().into(),
                first_entry: 4 * entries + index,
                first_page: first_page + level.first_tile,
            }
        });
        tables.write(rows.start, &records.collect::<Vec<_>>());

        let coarser = (0..tile_count).map(|tile| Vec::from_iter(chain.coarser_tile(tile).map(|own| first_page + own)));
        self.traffic.residency.add(first_page, coarser, 0);
        let (first_in_tail, last_level) = (chain.tiled_levels as u32, chain.levels.len() as u32 - 1);
        let place = TexturePlace { first_page, levels: rows.start, first_in_tail, last_level };
        let texture = StreamedTexture { asset: asset.clone(), number, chain, rows, entries, tail, has_tail: false };
        self.textures.insert(first_page, texture);
        self.tile_count += tile_count;
        Ok(place)
    }

    /// Tiles give way to it. Where tails alone fill the budget, it passes that.
    fn room_for_tail(&mut self, tables: &mut Tables) -> Result<Cell> {
        if let Some(cell) = self.cells.take(TAILS_IN_SLOT) {
            return Ok(cell);
        }
        let capacity = self.traffic.residency.capacity;
        if self.traffic.residency.used_slots() >= capacity {
            self.traffic.abandon_loads();
            self.traffic.residency.capacity = capacity.saturating_sub(1);
            self.plan(0, tables);
            self.traffic.residency.capacity = capacity;
        }
        if self.traffic.residency.used_slots() >= self.atlas.most_slots {
            let most = self.atlas.most_slots * TAILS_IN_SLOT;
            return Err(Error::Device(format!("there are more than the {most} textures that this device holds")));
        }
        Ok(self.cells.divide(self.traffic.residency.pin_slot(), TAILS_IN_SLOT))
    }

    /// The next upload has it, whatever its budget.
    pub fn install_tail(&mut self, place: TexturePlace, tail: Texels) {
        if let Some(texture) = self.textures.get_mut(&place.first_page) {
            texture.has_tail = true;
            self.tails.insert(texture.tail, tail);
        }
    }

    /// Gives the page numbers that it had.
    pub(super) fn remove(&mut self, place: TexturePlace, tables: &mut Tables) -> Option<Range<u32>> {
        let texture = self.textures.remove(&place.first_page)?;
        let pages = place.first_page..place.first_page + texture.chain.tile_count();
        self.traffic.remove(pages.clone());
        self.tile_count -= texture.chain.tile_count();
        self.tails.remove(&texture.tail);
        if let Some(slot) = self.cells.free(texture.tail) {
            self.traffic.residency.unpin_slot(slot);
        }
        tables.free(texture.rows);
        if self.textures.is_empty() {
            self.atlas.view = None;
        }
        Some(pages)
    }

    pub(super) fn start_loads(&mut self, most_loading: usize, loader: &Loader, tables: &mut Tables) {
        let plan = self.plan(most_loading, tables);
        if plan.is_full && !std::mem::replace(&mut self.has_warned, true) {
            log::warn!("the texture pool is too small for all that is in view, so textures are blurrier");
        }
        for page in plan.loads {
            if let Some((owner, tile)) = owner_of(&self.textures, page) {
                let (asset, number) = (owner.asset.clone(), owner.number);
                self.traffic.loading.push((page, loader.start(async move { asset.tile(number, tile).await })));
            }
        }
    }

    fn plan(&mut self, most_loading: usize, tables: &mut Tables) -> Plan {
        let is_ready = |page| owner_of(&self.textures, page).is_some_and(|(owner, tile)| owner.has_tail && tile != 0);
        let plan = self.traffic.plan(most_loading, is_ready);
        plan.evictions.iter().for_each(|&page| self.write_entry(page, 0, tables));
        plan
    }

    /// Uploads all new tails, and up to `most` other tiles.
    pub(super) fn upload(
        &mut self,
        most: usize,
        uploader: &mut Uploader,
        tables: &mut Tables,
        errors: &mut VecDeque<Error>,
    ) {
        let tails = std::mem::take(&mut self.tails).into_iter();
        let mut parts: Vec<_> = tails.map(|(cell, tail)| (Atlas::corner_of_tail(cell), tail)).collect();
        for Delivery { page, slot, contents } in self.traffic.deliver(most, errors) {
            let corner = Atlas::corner_of_slot(slot);
            self.write_entry(page, Atlas::entry(corner), tables);
            self.read_bytes += owner_of(&self.textures, page).map_or(0, |(owner, tile)| {
                let stored = owner.asset.directory().textures[owner.number].stored_tile(tile);
                // In blocks, a texel takes a byte.
                stored.map_or(contents.values.len() as u64, |(bytes, _)| bytes.end - bytes.start)
            });
            parts.push((corner, contents));
        }
        self.atlas.write(uploader, &parts, self.traffic.residency.slots_worth_having().min(self.tile_count));
    }

    fn write_entry(&mut self, page: u32, entry: u32, tables: &mut Tables) {
        if let Some((owner, tile)) = owner_of(&self.textures, page) {
            tables.write_word(owner.entries, tile, entry);
        }
        self.version += 1;
    }
}

/// A page's texture, and the tile that it is there.
fn owner_of(textures: &BTreeMap<u32, StreamedTexture>, page: u32) -> Option<(&StreamedTexture, u32)> {
    let (first, owner) = textures.range(..=page).next_back()?;
    (page - first < owner.chain.tile_count()).then_some((owner, page - first))
}
