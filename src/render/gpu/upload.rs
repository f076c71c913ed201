//! Uploads that are recorded in the host's encoder, and so happen in order with the passes.

use wgpu::util::DeviceExt;

/// Larger uploads are split, to stay well within any device's largest buffer.
const STAGING_BYTES: usize = 32 << 20;

/// Gathers writes into one staging buffer. They are recorded when it is flushed or dropped.
pub(in crate::render) struct Uploader<'a> {
    pub device: &'a wgpu::Device,
    encoder: &'a mut wgpu::CommandEncoder,
    bytes: Vec<u8>,
    /// Each write's destination, its offset there, and its length.
    writes: Vec<(wgpu::Buffer, u64, u64)>,
}

impl<'a> Uploader<'a> {
    pub fn new(device: &'a wgpu::Device, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { device, encoder, bytes: Vec::new(), writes: Vec::new() }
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
        let old = std::mem::replace(buffer, super::storage_buffer(self.device, label, bytes));
        self.encoder.copy_buffer_to_buffer(&old, 0, buffer, 0, old.size());
    }

    fn flush(&mut self) {
        if self.writes.is_empty() {
            return;
        }
        let staging = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("upload"),
            contents: &self.bytes,
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
        });
        let mut start = 0;
        for (destination, offset, length) in self.writes.drain(..) {
            self.encoder.copy_buffer_to_buffer(&staging, start, &destination, offset, length);
            start += length;
        }
        self.bytes.clear();
    }
}

impl Drop for Uploader<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}
