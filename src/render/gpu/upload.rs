//! Uploads that are recorded in the host's encoder, and so happen in order with the passes.

use super::receipts::{Receipts, Transfer};
use super::{resources, staging};

/// Larger uploads are split, to stay well within any device's largest buffer.
const STAGING_BYTES: usize = 32 << 20;

/// Gathers writes into one staging buffer. [`Uploader::finish`] records them.
pub(crate) struct Uploader<'a> {
    pub device: &'a wgpu::Device,
    receipts: &'a mut Receipts,
    transfers: Vec<Transfer>,
    staged_bytes: u64,
    bytes: Vec<u8>,
    /// Each write's destination, its offset there, and its length.
    writes: Vec<(wgpu::Buffer, u64, u64)>,
}

impl<'a> Uploader<'a> {
    pub fn new(device: &'a wgpu::Device, receipts: &'a mut Receipts) -> Self {
        Self { device, receipts, transfers: Vec::new(), staged_bytes: 0, bytes: Vec::new(), writes: Vec::new() }
    }

    pub fn write<T: bytemuck::Pod>(&mut self, destination: &wgpu::Buffer, offset: u64, values: &[T]) {
        let pieces = bytemuck::cast_slice::<T, u8>(values).chunks(STAGING_BYTES);
        for (piece, offset) in pieces.zip((offset..).step_by(STAGING_BYTES)) {
            if self.bytes.len() + piece.len() > STAGING_BYTES {
                self.flush();
            }
            self.bytes.extend_from_slice(piece);
            self.writes.push((destination.clone(), offset, piece.len() as u64));
        }
    }

    /// Replaces a buffer with a larger one of the same contents.
    pub fn grow(&mut self, buffer: &mut wgpu::Buffer, label: &str, bytes: u64) {
        self.flush();
        let old = std::mem::replace(buffer, resources::storage_buffer(self.device, label, bytes));
        self.transfers.push(Transfer::Buffer {
            bytes: old.size(),
            from: old,
            from_offset: 0,
            to: buffer.clone(),
            to_offset: 0,
        });
    }

    /// Writes all of one level of one layer.
    pub fn write_texture(&mut self, texture: &wgpu::Texture, layer: u32, mip_level: u32, bytes: &[u8]) {
        let (size, block) = (level_size(texture, mip_level), texture.format().block_dimensions().1);
        let row_bytes = bytes.len() / (size.height / block) as usize;
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let rows_at_once = STAGING_BYTES / stride;
        for (rows, y) in bytes.chunks(rows_at_once * row_bytes).zip((0..).step_by(rows_at_once * block as usize)) {
            let mut padded = vec![0; rows.len() / row_bytes * stride];
            padded
                .chunks_mut(stride)
                .zip(rows.chunks(row_bytes))
                .for_each(|(padded, row)| padded[..row_bytes].copy_from_slice(row));
            self.staged_bytes += padded.len() as u64;
            let from = staging::filled_anew(self.device, padded.len() as u64, &padded);
            self.transfers.push(Transfer::Rows {
                from,
                stride: stride as u32,
                to: texture.clone(),
                mip_level,
                origin: wgpu::Origin3d { x: 0, y, z: layer },
                size: wgpu::Extent3d {
                    height: (rows.len() / row_bytes) as u32 * block,
                    depth_or_array_layers: 1,
                    ..size
                },
            });
        }
    }

    /// Copies every layer and level into a texture with more layers.
    pub fn copy_texture(&mut self, old: &wgpu::Texture, new: &wgpu::Texture) {
        for mip_level in 0..old.mip_level_count() {
            self.transfers.push(Transfer::Level {
                from: old.clone(),
                to: new.clone(),
                mip_level,
                size: level_size(old, mip_level),
            });
        }
    }

    /// Gives the bytes that go from the CPU to the GPU.
    pub fn finish(mut self, encoder: &mut wgpu::CommandEncoder) -> u64 {
        self.flush();
        self.receipts.record(encoder, self.transfers);
        self.staged_bytes
    }

    fn flush(&mut self) {
        if self.writes.is_empty() {
            return;
        }
        let contents = std::mem::take(&mut self.bytes);
        self.staged_bytes += contents.len() as u64;
        let staging = self.receipts.staging.filled(self.device, &contents);
        let mut from_offset = 0;
        for (to, to_offset, bytes) in self.writes.drain(..) {
            self.transfers.push(Transfer::Buffer { from: staging.clone(), from_offset, to, to_offset, bytes });
            from_offset += bytes;
        }
    }
}

/// In whole blocks.
fn level_size(texture: &wgpu::Texture, level: u32) -> wgpu::Extent3d {
    texture.size().mip_level_size(level, wgpu::TextureDimension::D2).physical_size(texture.format())
}
