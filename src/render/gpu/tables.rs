//! One buffer for all small records: trees, meshes, materials, page tables, chunks, styles and side entries.
//! Culling has no binding to spare for each.

use std::ops::Range;

use bytemuck::Pod;

use super::layout::{MAX_TABLE_ROWS, Row, rows};
use super::mirrored_buffer::MirroredBuffer;
use super::ranges::Ranges;
use crate::error::{Error, Result};

pub(crate) struct Tables {
    pub rows: MirroredBuffer<Row>,
    ranges: Ranges,
}

impl Tables {
    pub fn new(device: &wgpu::Device, binding_bytes: u64) -> Self {
        let most_bytes = binding_bytes.min(u64::from(MAX_TABLE_ROWS) * size_of::<Row>() as u64);
        let mut ranges = Ranges::default();
        // Address 0 stands for none.
        ranges.allocate(1, 1);
        Self { rows: MirroredBuffer::new(device, "tables", most_bytes), ranges }
    }

    pub fn allocate(&mut self, rows: usize) -> Result<Range<u32>> {
        let range = u32::try_from(rows).ok().and_then(|rows| self.ranges.allocate(rows, self.rows.limit() as u32));
        let mebibytes = (self.rows.limit() * size_of::<Row>() as u64) >> 20;
        range.ok_or_else(|| Error::Device(format!("the trees and instance tables pass the device's {mebibytes} MiB")))
    }

    pub fn free(&mut self, rows: Range<u32>) {
        self.ranges.free(rows);
    }

    /// Each value must fill whole rows.
    pub fn write<T: Pod>(&mut self, address: u32, values: &[T]) {
        let rows: &[Row] = bytemuck::cast_slice(values);
        self.rows.edit(address as usize, rows.len()).copy_from_slice(rows);
    }

    pub fn read<T: Pod>(&self, address: u32) -> T {
        bytemuck::cast_slice(&self.rows.values()[address as usize..][..rows::<T>() as usize])[0]
    }

    /// Sets the word that is `index` words past an address.
    pub fn write_word(&mut self, address: u32, index: u32, value: u32) {
        self.rows.edit((address + index / 4) as usize, 1)[0][index as usize % 4] = value;
    }
}
