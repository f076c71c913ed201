//! Uploads that are recorded in the host's encoder, and so happen in order with the passes.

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
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride as u32), rows_per_image: None };
            self.encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: &self.staging(&padded), layout },
                wgpu::TexelCopyTextureInfo {
                    mip_level,
                    origin: wgpu::Origin3d { x: 0, y, z: layer },
                    ..texture.as_image_copy()
                },
                wgpu::Extent3d { height: (rows.len() / row_bytes) as u32 * block, depth_or_array_layers: 1, ..size },
            );
        }
    }

    /// Copies every layer and level into a texture with more layers.
    pub fn copy_texture(&mut self, old: &wgpu::Texture, new: &wgpu::Texture) {
        for mip_level in 0..old.mip_level_count() {
            let [from, to] =
                [old, new].map(|texture| wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() });
            self.encoder.copy_texture_to_texture(from, to, level_size(old, mip_level));
        }
    }

    fn staging(&self, contents: &[u8]) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC;
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("upload"),
            size: contents.len() as u64,
            usage,
            mapped_at_creation: true,
        });
        // On a device that has just been lost there is nothing to write to, and the next frame says so.
        if buffer.get_mapped_range_mut(..).map(|mut bytes| bytes.copy_from_slice(contents)).is_ok() {
            buffer.unmap();
        }
        buffer
    }

    fn flush(&mut self) {
        if self.writes.is_empty() {
            return;
        }
        let staging = self.staging(&self.bytes);
        let mut start = 0;
        for (destination, offset, length) in self.writes.drain(..) {
            self.encoder.copy_buffer_to_buffer(&staging, start, &destination, offset, length);
            start += length;
        }
        self.bytes.clear();
    }
}

/// In whole blocks.
fn level_size(texture: &wgpu::Texture, level: u32) -> wgpu::Extent3d {
    texture.size().mip_level_size(level, wgpu::TextureDimension::D2).physical_size(texture.format())
}

impl Drop for Uploader<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}
