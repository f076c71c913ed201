//! Resets the counters and all that a frame adds to. The queues are empty already.

use crate::render::gpu::Recorder;
use crate::render::layout::CASCADES;
use crate::render::shadows::ShadowMap;
use crate::render::targets::Targets;

pub(in crate::render) fn record(recorder: &mut Recorder, buffers: &[&wgpu::Buffer]) {
    buffers.iter().for_each(|buffer| recorder.encoder.clear_buffer(buffer, 0, None));
}

pub(in crate::render) fn record_for_shadows(recorder: &mut Recorder, map: &ShadowMap) {
    record(recorder, &[&map.culling.counters]);
    for cascade in (0..CASCADES).filter(|cascade| map.to_draw & 1 << cascade != 0) {
        recorder.encoder.clear_buffer(&map.depths, u64::from(cascade) * map.cascade_bytes(), Some(map.cascade_bytes()));
    }
}

/// Until now, the main pass's guess has read the previous frame's pixels.
pub(in crate::render) fn record_for_pixels(recorder: &mut Recorder, targets: &Targets) {
    recorder.encoder.clear_buffer(&targets.visibility, 0, Some(8 * u64::from(targets.size.element_product())));
}
