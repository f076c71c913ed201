//! The GPU memory that pages live in: slots of one size, in banks that each fit one binding.

use crate::asset::PAGE_BYTES;
use crate::render::gpu::{self, Profile, Uploader};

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

    /// Writes a page, and grows the pool to hold its slot.
    pub fn write(&mut self, uploader: &mut Uploader, slot: u32, page: &[u32]) {
        let (bank, within) = (slot / self.bank_pages, slot % self.bank_pages);
        self.banks
            .resize_with(self.banks.len().max(bank as usize + 1), || gpu::storage_buffer(uploader.device, "pool", 0));
        let buffer = &mut self.banks[bank as usize];
        let bytes = |pages: u32| u64::from(pages) * PAGE_BYTES as u64;
        if buffer.size() < bytes(within + 1) {
            let most = self.bank_pages.min(self.most_pages - bank * self.bank_pages);
            uploader.grow(buffer, "pool", bytes((within + 1).next_power_of_two().max(16).min(most)));
        }
        uploader.write(buffer, bytes(within), page);
    }
}
