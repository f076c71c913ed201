//! Uploads that are recorded in the host's encoder, and so happen in order with the passes.

use glam::{UVec2, UVec3};

use super::receipts::{Receipts, Transfer};
use super::resources;

/// Larger uploads are split, to stay well within any device's largest buffer.
const STAGING_BYTES: usize = 32 << 20;

/// Gathers writes into one staging buffer. [`Uploader::finish`] records them.
pub(crate) struct Uploader<'a> {
    pub device: &'a wgpu::Device,
    receipts: &'a mut Receipts,
    transfers: Vec<Transfer>,
    staged_bytes: u64,
    bytes: Vec<u8>,
    /// Each with where it starts in `bytes`.
    writes: Vec<(u64, Destination)>,
}

enum Destination {
    Buffer { to: wgpu::Buffer, to_offset: u64, bytes: u64 },
    Rows { to: wgpu::Texture, stride: u32, origin: wgpu::Origin3d, size: wgpu::Extent3d },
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
            let to = Destination::Buffer { to: destination.clone(), to_offset: offset, bytes: piece.len() as u64 };
            self.writes.push((self.bytes.len() as u64, to));
            self.bytes.extend_from_slice(piece);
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

    /// Writes a rectangle. Its corner is a column, a row and a layer.
    pub fn write_texture(&mut self, texture: &wgpu::Texture, corner: UVec3, size: UVec2, bytes: &[u8]) {
        // Direct3D copies from other offsets in pieces.
        const ALIGNMENT: usize = 512;
        let row_bytes = bytes.len() / size.y as usize;
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let rows_at_once = STAGING_BYTES / stride;
        for (rows, y) in bytes.chunks(rows_at_once * row_bytes).zip((corner.y..).step_by(rows_at_once)) {
            let height = rows.len() / row_bytes;
            if self.bytes.len().next_multiple_of(ALIGNMENT) + height * stride > STAGING_BYTES {
                self.flush();
            }
            let start = self.bytes.len().next_multiple_of(ALIGNMENT);
            self.bytes.resize(start + height * stride, 0);
            for (padded, row) in self.bytes[start..].chunks_mut(stride).zip(rows.chunks(row_bytes)) {
                padded[..row_bytes].copy_from_slice(row);
            }
            let origin = wgpu::Origin3d { x: corner.x, y, z: corner.z };
            let size = wgpu::Extent3d { width: size.x, height: height as u32, depth_or_array_layers: 1 };
            let to = Destination::Rows { to: texture.clone(), stride: stride as u32, origin, size };
            self.writes.push((start as u64, to));
        }
    }

    /// Copies every layer into a texture that has more.
    pub fn copy_texture(&mut self, old: &wgpu::Texture, new: &wgpu::Texture) {
        self.flush();
        self.transfers.push(Transfer::Layers { from: old.clone(), to: new.clone() });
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
        self.transfers.extend(self.writes.drain(..).map(|(offset, destination)| match destination {
            Destination::Buffer { to, to_offset, bytes } => {
                Transfer::Buffer { from: staging.clone(), from_offset: offset, to, to_offset, bytes }
            }
            Destination::Rows { to, stride, origin, size } => {
                let layout = wgpu::TexelCopyBufferLayout { offset, bytes_per_row: Some(stride), rows_per_image: None };
                Transfer::Rows { from: staging.clone(), layout, to, origin, size }
            }
        }));
    }
}
