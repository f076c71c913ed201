//! The buffers that uploads go through. Those whose frames have finished are used again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::BufferUsages;

pub(super) const USAGE: BufferUsages = BufferUsages::MAP_WRITE.union(BufferUsages::COPY_SRC);
/// Sizes are powers of two from this on, so that those of one frame fit the next.
const LEAST_BYTES: u64 = 16 << 10;
/// A spare is dropped once so many draws have not taken it. A host's frame may have many views.
const DRAWS_KEPT: u32 = 64;
/// Of all spares, since a host may stop drawing at any time.
const MOST_SPARE_BYTES: u64 = 32 << 20;

struct Spare {
    buffer: wgpu::Buffer,
    is_mapped: Arc<AtomicBool>,
    age: u32,
}

#[derive(Default)]
pub(crate) struct Staging {
    spares: Vec<Spare>,
    #[cfg(test)]
    pub buffers_made: usize,
}

impl Staging {
    /// A buffer that starts with these bytes, ready to be copied from.
    pub(super) fn filled(&mut self, device: &wgpu::Device, contents: &[u8]) -> wgpu::Buffer {
        let size = (contents.len() as u64).max(LEAST_BYTES).next_power_of_two();
        let fits = |spare: &Spare| spare.buffer.size() == size && spare.is_mapped.load(Ordering::Acquire);
        let Some(place) = self.spares.iter().rposition(fits) else {
            #[cfg(test)]
            (self.buffers_made += 1);
            return filled_anew(device, size, contents);
        };
        fill(self.spares.remove(place).buffer, contents)
    }

    /// Takes back a buffer that no command will read again.
    pub(super) fn recycle(&mut self, buffer: wgpu::Buffer) {
        if self.spares.iter().map(|spare| spare.buffer.size()).sum::<u64>() + buffer.size() > MOST_SPARE_BYTES {
            return;
        }
        let is_mapped = Arc::new(AtomicBool::new(false));
        let theirs = is_mapped.clone();
        buffer.map_async(wgpu::MapMode::Write, .., move |result| theirs.store(result.is_ok(), Ordering::Release));
        self.spares.push(Spare { buffer, is_mapped, age: 0 });
    }

    pub(super) fn end_draw(&mut self) {
        self.spares.iter_mut().for_each(|spare| spare.age += 1);
        self.spares.retain(|spare| spare.age <= DRAWS_KEPT);
    }
}

/// A new buffer of this size that starts with these bytes.
fn filled_anew(device: &wgpu::Device, size: u64, contents: &[u8]) -> wgpu::Buffer {
    let descriptor = wgpu::BufferDescriptor { label: Some("upload"), size, usage: USAGE, mapped_at_creation: true };
    fill(device.create_buffer(&descriptor), contents)
}

fn fill(mapped: wgpu::Buffer, contents: &[u8]) -> wgpu::Buffer {
    // On a device that has just been lost there is nothing to write to, and the next frame says so.
    if mapped.get_mapped_range_mut(..contents.len() as u64).map(|mut bytes| bytes.copy_from_slice(contents)).is_ok() {
        mapped.unmap();
    }
    mapped
}
