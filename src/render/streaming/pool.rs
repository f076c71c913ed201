//! The GPU memory that pages live in: slots of one size, in banks that each fit one binding.

use super::cells::Cell;
use crate::asset::{HEADER_WORDS, MAX_PAGE_CLUSTERS, PAGE_BYTES, move_data};
use crate::render::gpu::layout::PAGE_WORDS;
use crate::render::gpu::{self, Profile, Uploader};

/// Culling finds a cluster by its number within its slot. So a slot that is shared starts with the headers of all its cells.
const ALL_HEADER_WORDS: usize = MAX_PAGE_CLUSTERS * HEADER_WORDS;
const ALL_DATA_WORDS: usize = PAGE_WORDS as usize - ALL_HEADER_WORDS;

pub(crate) struct Pool {
    pub banks: Vec<wgpu::Buffer>,
    pub bank_pages: u32,
    /// The most slots that may ever be used.
    pub most_pages: u32,
}

impl Pool {
    pub fn new(device: &wgpu::Device, profile: &Profile, most_bytes: u64) -> Self {
        // Shaders address the pool's words with 32 bits.
        const ADDRESSABLE_PAGES: u64 = (1 << 34) / PAGE_BYTES as u64 - 1;
        let bank_pages = profile.binding_bytes / PAGE_BYTES as u64;
        let most_pages =
            (most_bytes / PAGE_BYTES as u64).min(bank_pages * u64::from(profile.pool_banks)).min(ADDRESSABLE_PAGES);
        Self {
            banks: vec![gpu::storage_buffer(device, "pool", 0)],
            bank_pages: bank_pages as u32,
            most_pages: most_pages as u32,
        }
    }

    /// How many pages of this size can share a slot: a power of two, so that there are few kinds of cells.
    pub(super) fn most_in_slot(clusters: usize, words: usize) -> u32 {
        let data_words = words - clusters * HEADER_WORDS;
        1 << (MAX_PAGE_CLUSTERS / clusters).min(ALL_DATA_WORDS / data_words.max(1)).max(1).ilog2()
    }

    pub(super) fn whole(slot: u32) -> Cell {
        Cell { count: 1, slot, number: 0 }
    }

    /// Counting all clusters that the slots before it could hold.
    pub(super) fn first_cluster(Cell { count, slot, number }: Cell) -> u32 {
        slot * MAX_PAGE_CLUSTERS as u32 + number * (MAX_PAGE_CLUSTERS as u32 / count)
    }

    /// Writes a page of this many clusters.
    pub(super) fn write_in_cell(&mut self, uploader: &mut Uploader, cell: Cell, clusters: usize, mut page: Vec<u32>) {
        if cell.count == 1 {
            return self.write(uploader, cell.slot, 0, &page);
        }
        let start_in = |words: usize| cell.number * (words as u32 / cell.count);
        let (headers_at, data_at) = (start_in(ALL_HEADER_WORDS), ALL_HEADER_WORDS as u32 + start_in(ALL_DATA_WORDS));
        let (headers, data) = page.split_at_mut(clusters * HEADER_WORDS);
        move_data(headers, data_at - headers_at - headers.len() as u32);
        self.write(uploader, cell.slot, headers_at, headers);
        self.write(uploader, cell.slot, data_at, data);
    }

    /// Writes from a word of a slot on, and grows the pool to hold that.
    pub(super) fn write(&mut self, uploader: &mut Uploader, slot: u32, first_word: u32, words: &[u32]) {
        let (bank, within) = (slot / self.bank_pages, slot % self.bank_pages);
        self.banks
            .resize_with(self.banks.len().max(bank as usize + 1), || gpu::storage_buffer(uploader.device, "pool", 0));
        let buffer = &mut self.banks[bank as usize];
        let bytes = |pages: u32| u64::from(pages) * PAGE_BYTES as u64;
        if buffer.size() < bytes(within + 1) {
            let most = self.bank_pages.min(self.most_pages - bank * self.bank_pages);
            uploader.grow(buffer, "pool", bytes((within + 1).next_power_of_two().max(16).min(most)));
        }
        uploader.write(buffer, bytes(within) + 4 * u64::from(first_word), words);
    }
}
