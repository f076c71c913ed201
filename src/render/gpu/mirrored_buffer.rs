//! An array on the CPU whose changes are copied to a buffer.

use bytemuck::Pod;

use super::resources;
use super::upload::Uploader;

pub(crate) struct MirroredBuffer<T> {
    label: &'static str,
    values: Vec<T>,
    buffer: wgpu::Buffer,
    most_bytes: u64,
    is_changed: Vec<bool>,
    changed: Vec<usize>,
}

impl<T: Pod> MirroredBuffer<T> {
    /// Changes are tracked in blocks of this many values.
    const BLOCK: usize = 1024usize.div_ceil(size_of::<T>());

    pub fn new(device: &wgpu::Device, label: &'static str, most_bytes: u64) -> Self {
        let buffer = resources::storage_buffer(device, label, size_of::<T>() as u64);
        Self { label, values: Vec::new(), buffer, most_bytes, is_changed: Vec::new(), changed: Vec::new() }
    }

    /// The most values that the buffer can hold. Callers stay within it.
    pub fn limit(&self) -> u64 {
        self.most_bytes / size_of::<T>() as u64
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    /// Whether the next upload carries any.
    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    /// Values to change. The array grows to hold them.
    pub fn edit(&mut self, start: usize, count: usize) -> &mut [T] {
        let end = start + count;
        if end > self.values.len() {
            self.values.resize(end, T::zeroed());
            self.is_changed.resize(end.div_ceil(Self::BLOCK), false);
        }
        for block in start / Self::BLOCK..end.div_ceil(Self::BLOCK) {
            if !std::mem::replace(&mut self.is_changed[block], true) {
                self.changed.push(block);
            }
        }
        &mut self.values[start..end]
    }

    pub fn upload(&mut self, uploader: &mut Uploader) {
        let needed = size_of_val(self.values.as_slice()) as u64;
        if needed > self.buffer.size() {
            let bytes = needed.max(2 * self.buffer.size()).min(self.most_bytes);
            uploader.grow(&mut self.buffer, self.label, bytes);
        }
        self.changed.sort_unstable();
        for run in self.changed.chunk_by(|a, b| a + 1 == *b) {
            let (start, end) = (run[0] * Self::BLOCK, ((run[0] + run.len()) * Self::BLOCK).min(self.values.len()));
            uploader.write(&self.buffer, (start * size_of::<T>()) as u64, &self.values[start..end]);
        }
        self.changed.drain(..).for_each(|block| self.is_changed[block] = false);
    }
}
