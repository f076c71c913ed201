//! Cells of space whose origins carry the large part of an instance's position.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::render::gpu::Tables;
use crate::render::gpu::layout::rows;
use crate::render::gpu::records::{ChunkRecord, split};

/// A cell is 16 to 32 instances wide, so that an f32 within it resolves a millionth of an instance.
const CELL_DIAMETERS: f64 = 32.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    /// Addresses.
    mesh: u32,
    style: u32,
    /// Its bits.
    origin: [u64; 3],
}

struct Chunk {
    key: Key,
    instances: u32,
}

#[derive(Default)]
pub(crate) struct Chunks {
    addresses: FxHashMap<Key, u32>,
    chunks: FxHashMap<u32, Chunk>,
}

/// The origin for an instance of this position and size. It depends on nothing else, so that a
/// scene draws the same however it came about.
pub(crate) fn origin_for(position: DVec3, diameter: f64) -> DVec3 {
    let cell = f64::from_bits((CELL_DIAMETERS * diameter).to_bits() & f64::INFINITY.to_bits());
    let origin = (position / cell).round() * cell;
    if origin.is_finite() { origin } else { position }
}

impl Chunks {
    /// Adds an instance to a chunk, and gives the chunk's address.
    pub fn join(&mut self, mesh: u32, style: u32, origin: DVec3, tables: &mut Tables) -> Result<u32> {
        let key = Key { mesh, style, origin: origin.to_array().map(f64::to_bits) };
        let address = match self.addresses.get(&key) {
            Some(&address) => address,
            None => {
                let address = tables.allocate(rows::<ChunkRecord>() as usize)?.start;
                let (origin_high, origin_low) = split(origin);
                tables.write(address, &[ChunkRecord { origin_high, mesh, origin_low, style }]);
                self.addresses.insert(key, address);
                address
            }
        };
        self.chunks.entry(address).or_insert(Chunk { key, instances: 0 }).instances += 1;
        Ok(address)
    }

    pub fn leave(&mut self, address: u32, tables: &mut Tables) {
        let Some(chunk) = self.chunks.get_mut(&address) else { return };
        chunk.instances -= 1;
        if chunk.instances == 0 {
            self.addresses.remove(&chunk.key);
            self.chunks.remove(&address);
            tables.free(address..address + rows::<ChunkRecord>());
        }
    }

    pub fn origin(&self, address: u32) -> DVec3 {
        self.chunks.get(&address).map_or(DVec3::ZERO, |chunk| chunk.key.origin.map(f64::from_bits).into())
    }
}
