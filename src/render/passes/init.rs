//! Resets the counters and all that a frame adds to. The queues are empty already.

use crate::render::gpu::Recorder;

pub(in crate::render) fn record(recorder: &mut Recorder, buffers: &[&wgpu::Buffer]) {
    buffers.iter().for_each(|buffer| recorder.encoder.clear_buffer(buffer, 0, None));
}
