//! The frame: a fixed list of passes, whatever the scene holds. `docs/architecture.md` draws it.

use super::culling::{Canvas, Culling};
use super::gpu::layout::{MAIN_PASS, POST_PASS};
use super::gpu::{AtomicLoads, Bindings, Commands, Fixtures, Recorder, Slot, Switch};
use super::passes::*;
use super::settings::{ColorTarget, DebugView, Output, Traversal};
use super::shadows::ShadowPool;
use super::view::targets::{LightRange, ViewTexture};
use super::view::{Selection, View};
use super::world::World;

/// Records all passes of one frame. The view has been prepared, and all uploads are recorded.
pub(super) fn record(
    commands: &mut Commands,
    fixtures: &Fixtures,
    world: &World,
    shadows: &ShadowPool,
    view: &View,
    color: Option<&ColorTarget>,
) {
    let parts = Parts { fixtures, world, shadows, view };
    let targets = &view.selection.targets;
    init::record_for_requests(&mut parts.for_camera(commands, &view.selection), &view.page_demand);

    // The visibility buffer. A frozen camera fills its own first, and the camera then draws what that kept.
    let mut kept_by: Option<&Selection> = None;
    for selection in view.frozen.iter().chain([&view.selection]) {
        let recorder = &mut parts.for_camera(commands, selection);
        let (culling, canvas) = (&selection.culling, &selection.targets.canvas);
        init::record(recorder, selection, &view.settings);
        let frozen = kept_by.replace(selection);
        match frozen {
            Some(frozen) => kept::record(recorder, &frozen.culling),
            None => instance_cull::record(recorder, world, MAIN_PASS),
        }
        parts.cull(recorder, culling, MAIN_PASS);
        init::record_for_pixels(recorder, &selection.targets);
        parts.rasterize(recorder, canvas, MAIN_PASS, false);
        if view.settings.occlusion {
            // It serves the next frame's guess too. That lacks only the little that the post pass draws.
            pyramid::record(recorder, &selection.targets);
        }
        if selection.has_history {
            if frozen.is_none() {
                instance_cull::record(recorder, world, POST_PASS);
            }
            parts.cull(recorder, culling, POST_PASS);
            parts.rasterize(recorder, canvas, POST_PASS, false);
        }
        if !world.profile.wide_atomics {
            // Now that depth is final, the clusters of both passes write their ids.
            parts.rasterize(recorder, canvas, MAIN_PASS, true);
        }
    }

    // The outputs and the G-buffer.
    let recorder = &mut parts.for_camera(commands, &view.selection);
    if view.settings.has_caps() {
        caps::record(recorder, targets);
    }
    coverage::record(recorder, targets);
    emit::record(recorder, targets);
    base_pass::record(recorder, targets, view.shading.kinds);
    gloss_pass::record(recorder, targets);
    emit::record_occlusion(recorder, targets);

    // What the light pass reads.
    meter::record(recorder, view);
    bloom::record(recorder, targets);
    ambient_occlusion::record(recorder, targets);
    lines::record(recorder, targets, view.settings.has_caps());
    if view.shading.culls_lamps(&view.settings) {
        lamp_cull::record(recorder, targets);
    }

    // The shadow pages that the picture needs and the pool lacks, of all lights in one run.
    if view.shading.shadows.is_used {
        recorder.name = Some("shadow_pages");
        init::record_for_shadows(recorder, shadows, &view.shading.shadows);
        shadow_review::record(recorder, shadows);
        shadow_mark::record(recorder, targets);
        let recorder = &mut parts.for_shadows(commands);
        shadow_assign::record(recorder);
        shadow_pages::record(recorder, &shadow_pages::CLEAR);
        for pass in [MAIN_PASS].into_iter().chain(view.settings.occlusion.then_some(POST_PASS)) {
            instance_cull::record(recorder, world, pass);
            parts.cull(recorder, &view.shading.shadows.culling, pass);
            parts.rasterize(recorder, &shadows.canvas, pass, false);
            shadow_pages::record(recorder, &shadow_pages::SUM_UP);
        }
    }
    shadow_mask::record(&mut parts.for_camera(commands, &view.selection), targets);

    // The picture: lit for display, in linear light, or both.
    let own_picture = color.and_then(|color| targets.textures.get(&ViewTexture::Picture(color.format)));
    let picture = own_picture.map(ColorTarget::from).or(color.copied());
    let hdr = targets.textures.get(&ViewTexture::Output(Output::Hdr)).map(ColorTarget::from);
    for (range, target) in [(LightRange::Display, picture), (LightRange::Linear, hdr)] {
        let Some(target) = &target else { continue };
        let recorder = &mut parts.for_camera(commands, &view.selection);
        if !view.shading.ranges.contains(&range) {
            debug_view::record(recorder, target);
            continue;
        }
        recorder.variant = recorder.variant.with(Switch::LinearLight, range == LightRange::Linear);
        see_through::record(recorder, targets);
        match targets.textures.get(&ViewTexture::Lit) {
            None => light::record(recorder, targets, target),
            Some(lit) => {
                light::record(recorder, targets, &lit.into());
                match view.shading.temporal.is_on() {
                    true => anti_alias::record(recorder, targets, range, view.shading.temporal.turn(), target),
                    false => smooth_edges::record(recorder, targets, target),
                }
            }
        }
    }
    if let Some(color) = color.filter(|_| own_picture.is_some()) {
        composite::record(&mut parts.for_camera(commands, &view.selection), color, targets.size);
    }

    requests::record(&mut parts.for_camera(commands, &view.selection), &view.page_demand);
}

/// Sets up the parts of a frame, and has the steps that several of them take.
struct Parts<'a> {
    fixtures: &'a Fixtures,
    world: &'a World,
    shadows: &'a ShadowPool,
    view: &'a View,
}

impl<'a> Parts<'a> {
    fn bindings(&self, selection: &'a Selection, culling: &'a Culling) -> Bindings {
        let mut bindings = self.fixtures.bindings();
        self.world.bind(&mut bindings);
        self.shadows.bind(&mut bindings);
        bindings.buffer(&[Slot::PageDemand], &self.view.page_demand.buffer);
        self.view.shading.bind(&mut bindings);
        selection.targets.bind(&mut bindings);
        culling.bind(&mut bindings);
        bindings
    }

    fn for_camera<'b, 'frame>(
        &'b self,
        commands: &'b mut Commands<'frame>,
        selection: &'a Selection,
    ) -> Recorder<'b, 'frame> {
        let settings = &self.view.settings;
        let is_frozen = !std::ptr::eq(selection, &self.view.selection);
        let variant = (self.view.shading.specialize(self.world.variant(), settings))
            .with(Switch::Orthographic, !selection.optics.is_perspective)
            .with(Switch::CountsOverdraw, settings.debug_view == DebugView::Overdraw && !is_frozen)
            .with(Switch::Sections, !settings.sections.is_empty())
            .with(Switch::AbandonsSlots, settings.tuning.abandons_slots);
        let mut recorder = Recorder::new(
            commands,
            self.bindings(selection, &selection.culling),
            &selection.culling.arguments,
            variant,
        );
        recorder.name = is_frozen.then_some("frozen_camera");
        recorder
    }

    fn for_shadows<'b, 'frame>(&'b self, commands: &'b mut Commands<'frame>) -> Recorder<'b, 'frame> {
        let shadows = &self.view.shading.shadows;
        let mut bindings = self.bindings(&self.view.selection, &shadows.culling);
        bindings.buffer(&[Slot::VisibilityOut, Slot::Pyramid], &self.shadows.texels);
        let variant = (self.world.variant())
            .with(Switch::WideAtomics, false)
            .with(Switch::ShadowPass, true)
            .with(Switch::Sections, !self.view.settings.sections.is_empty())
            .with(Switch::Lamps, !shadows.lamps.is_empty());
        let mut recorder = Recorder::new(commands, bindings, &shadows.culling.arguments, variant);
        recorder.name = Some("shadows");
        recorder
    }

    fn cull(&self, recorder: &mut Recorder, culling: &Culling, pass: u32) {
        let is_persistent = self.view.settings.traversal == Traversal::Persistent
            && self.world.profile.atomic_loads != AtomicLoads::Stale;
        if is_persistent {
            persistent_cull::record(recorder, pass, culling.workgroups(&self.world.profile, &self.view.settings));
            level_cull::record_sweep(recorder, pass, self.world.tree_depth());
        } else {
            level_cull::record(recorder, pass, self.world.tree_depth());
        }
    }

    fn rasterize(&self, recorder: &mut Recorder, canvas: &Canvas, pass: u32, writes_ids: bool) {
        raster_software::record(recorder, pass, self.view.shading.kinds, writes_ids);
        raster_hardware::record(recorder, canvas, self.view.shading.kinds, writes_ids);
    }
}
