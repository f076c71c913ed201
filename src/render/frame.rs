//! The frame: a fixed list of passes, whatever the scene holds.

use super::ColorTarget;
use super::gpu::Recorder;
use super::layout::{MAIN_PASS, POST_PASS};
use super::passes::*;
use super::settings::{DebugView, Traversal, ViewSettings};
use super::targets::Targets;

pub(super) struct FramePasses<'a> {
    pub settings: &'a ViewSettings,
    pub targets: &'a Targets,
    pub color: Option<ColorTarget<'a>>,
    /// What starts each frame at zero.
    pub accumulators: &'a [&'a wgpu::Buffer],
    pub instance_slots: u32,
    pub tree_depth: u32,
    pub workgroups: u32,
    /// The pyramid holds the previous frame.
    pub has_history: bool,
    pub has_colors: bool,
}

impl FramePasses<'_> {
    /// All that comes between streaming and reading back.
    pub fn record(&self, recorder: &mut Recorder) {
        init::record(recorder, self.accumulators);
        self.cull(recorder, MAIN_PASS);
        self.rasterize(recorder, MAIN_PASS, false);
        if self.has_history {
            pyramid::record(recorder, self.targets);
            self.cull(recorder, POST_PASS);
            self.rasterize(recorder, POST_PASS, false);
        }
        if !recorder.variant.wide_atomics {
            // Now that depth is final, the clusters of both passes write their ids.
            self.rasterize(recorder, MAIN_PASS, true);
        }
        if self.settings.occlusion {
            pyramid::record(recorder, self.targets);
        }
        emit::record(recorder, self.targets);
        base_pass::record(recorder, self.targets, self.has_colors);
        match &self.color {
            Some(target) if self.settings.debug_view == DebugView::Lit => light::record(recorder, target),
            Some(target) => debug_view::record(recorder, target),
            None => {}
        }
    }

    fn cull(&self, recorder: &mut Recorder, pass: u32) {
        instance_cull::record(recorder, pass, self.instance_slots);
        let is_persistent = self.settings.traversal == Traversal::Persistent;
        if is_persistent {
            persistent_cull::record(recorder, pass, self.workgroups);
        }
        level_cull::record(recorder, pass, self.tree_depth, is_persistent);
    }

    fn rasterize(&self, recorder: &mut Recorder, pass: u32, writes_ids: bool) {
        raster_software::record(recorder, pass, writes_ids);
        raster_hardware::record(recorder, self.targets, writes_ids);
    }
}
