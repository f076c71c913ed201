//! The frame: a fixed list of passes, whatever the scene holds.

use super::ColorTarget;
use super::culling::Culling;
use super::gpu::{Recorder, Switch};
use super::layout::{CASCADES, MAIN_PASS, POST_PASS};
use super::materials::Needs;
use super::passes::*;
use super::settings::{DebugView, Traversal, ViewSettings};
use super::shadows::ShadowMap;
use super::targets::{Canvas, Image, Targets};

pub(super) struct FramePasses<'a> {
    pub settings: &'a ViewSettings,
    pub targets: &'a Targets,
    pub color: Option<ColorTarget<'a>>,
    /// That of a frozen camera, whose clusters are all that is drawn.
    pub frozen: Option<&'a Culling>,
    /// What starts each frame at zero.
    pub accumulators: &'a [&'a wgpu::Buffer],
    pub instance_slots: u32,
    pub tree_depth: u32,
    pub workgroups: u32,
    /// The pyramid holds the previous frame.
    pub has_history: bool,
    pub needs: Needs,
    /// What anti-aliasing writes.
    pub next_history: Image,
}

impl FramePasses<'_> {
    /// From init to the G-buffer.
    pub fn geometry(&self, recorder: &mut Recorder) {
        let canvas = &self.targets.canvas;
        init::record(recorder, self.accumulators);
        match self.frozen {
            Some(frozen) => kept::record(recorder, frozen),
            None => instance_cull::record(recorder, self.instance_slots, 1),
        }
        self.cull(recorder, MAIN_PASS);
        init::record_for_pixels(recorder, self.targets);
        self.rasterize(recorder, canvas, MAIN_PASS, false);
        if self.settings.occlusion {
            // It serves the next frame's guess too. That lacks only the little that the post pass draws.
            pyramid::record(recorder, self.targets);
        }
        if self.has_history {
            self.cull(recorder, POST_PASS);
            self.rasterize(recorder, canvas, POST_PASS, false);
        }
        if !recorder.variant.has(Switch::WideAtomics) {
            // Now that depth is final, the clusters of both passes write their ids.
            self.rasterize(recorder, canvas, MAIN_PASS, true);
        }
        emit::record(recorder, self.targets);
        base_pass::record(recorder, self.targets, self.needs);
    }

    /// All cascades that are out of date, in one pass.
    pub fn shadows(&self, recorder: &mut Recorder, map: &ShadowMap, canvas: &Canvas) {
        init::record_for_shadows(recorder, map);
        instance_cull::record(recorder, self.instance_slots, CASCADES);
        self.cull(recorder, MAIN_PASS);
        self.rasterize(recorder, canvas, MAIN_PASS, false);
    }

    /// From the G-buffer to the host's target.
    pub fn picture(&self, recorder: &mut Recorder) {
        let Some(target) = &self.color else { return };
        let Some(own) = self.targets.images.get(&Image::Picture(target.format)) else {
            return self.shade(recorder, target);
        };
        self.shade(recorder, &own.into());
        composite::record(recorder, target, self.targets.size);
    }

    fn shade(&self, recorder: &mut Recorder, target: &ColorTarget) {
        if self.settings.debug_view != DebugView::Lit {
            return debug_view::record(recorder, target);
        }
        see_through::record(recorder, self.targets);
        let Some(lit) = self.targets.images.get(&Image::Lit) else { return light::record(recorder, target) };
        light::record(recorder, &lit.into());
        anti_alias::record(recorder, target, &self.targets.images[&self.next_history]);
    }

    fn cull(&self, recorder: &mut Recorder, pass: u32) {
        let is_persistent = self.settings.traversal == Traversal::Persistent;
        if is_persistent {
            persistent_cull::record(recorder, pass, self.workgroups);
        }
        level_cull::record(recorder, pass, self.tree_depth, is_persistent);
    }

    fn rasterize(&self, recorder: &mut Recorder, canvas: &Canvas, pass: u32, writes_ids: bool) {
        raster_software::record(recorder, pass, self.needs, writes_ids);
        raster_hardware::record(recorder, canvas, self.needs, writes_ids);
    }
}
