//! The wgpu boilerplate, written once, so that a pass's file shows only what the pass does.

mod bindings;
mod mirror;
mod pipelines;
mod program;
mod recorder;
mod timer;
mod upload;

pub(super) use bindings::{Bindings, Slot};
pub(super) use mirror::Mirror;
pub(super) use pipelines::Pipelines;
pub(super) use program::{Program, Stage, Variant};
pub(super) use recorder::{Call, Draw, Groups, Recorder};
pub(super) use timer::Timer;
pub(super) use upload::Uploader;

use wgpu::BufferUsages;

/// A zeroed buffer that shaders can read and write, and that can be copied both ways.
pub(super) fn storage_buffer(device: &wgpu::Device, label: &str, bytes: u64) -> wgpu::Buffer {
    buffer(device, label, bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
}

pub(super) fn buffer(device: &wgpu::Device, label: &str, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
    // A binding must hold one element of its array.
    const LEAST_BYTES: u64 = 64;
    let size = bytes.max(LEAST_BYTES).next_multiple_of(4);
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}
