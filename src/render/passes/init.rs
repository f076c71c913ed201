//! Resets the counters and all that a frame adds to. The queues are empty already.

use crate::render::gpu::{Recorder, Switch};
use crate::render::settings::ViewSettings;
use crate::render::shadows::{ShadowPool, ShadowRun};
use crate::render::view::targets::Targets;
use crate::render::view::{PageDemand, Selection};

pub(crate) fn record(recorder: &mut Recorder, selection: &Selection, settings: &ViewSettings) {
    recorder.clear(&selection.culling.counters, 0, None);
    recorder.clear(&selection.targets.tile_bins, 0, None);
    if recorder.variant.has(Switch::CountsOverdraw) || settings.has_caps() {
        recorder.clear(&selection.targets.pixel_counts, 0, None);
    }
}

pub(crate) fn record_for_requests(recorder: &mut Recorder, demand: &PageDemand) {
    recorder.clear(&demand.buffer, 0, Some(PageDemand::HEAD_BYTES));
}

pub(crate) fn record_for_shadows(recorder: &mut Recorder, pool: &ShadowPool, run: &ShadowRun) {
    recorder.clear(&run.culling.counters, 0, None);
    recorder.clear(&pool.table, 0, Some(ShadowPool::CLEARED_BYTES));
}

/// Until now, the main pass's guess has read the previous frame's pixels.
pub(crate) fn record_for_pixels(recorder: &mut Recorder, targets: &Targets) {
    recorder.clear(&targets.visibility, 0, Some(8 * u64::from(targets.size.element_product())));
}
