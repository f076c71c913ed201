//! A view: a picture's size and settings, its targets, and its history.

use glam::{UVec2, Vec2};

use super::ColorTarget;
use super::adapter::Profile;
use super::changes::Changes;
use super::culling::Culling;
use super::gpu;
use super::layout::SOFTWARE_BINS;
use super::lights::{Lights, MOST_LIGHTS};
use super::materials::Needs;
use super::optics::Optics;
use super::passes::read_back::{ReadBack, Report};
use super::settings::{AntiAliasing, DebugView, Output, ViewSettings};
use super::shadows::ShadowMap;
use super::statistics::Statistics;
use super::streaming::{Demand, Streamer};
use super::tables::Tables;
use super::targets::{Image, Targets};
use super::temporal::{Subject, Temporal};
use crate::camera::Camera;
use crate::error::{Result, ensure};

/// One picture of a [`Renderer`](super::Renderer)'s instances, kept from frame to frame.
///
/// Any number of views share their renderer's assets and pool.
pub struct View {
    /// The picture's width and height in pixels. It may change between frames.
    pub size: UVec2,
    /// How it is drawn.
    pub settings: ViewSettings,
    pub(super) renderer: u64,
    pub(super) targets: Option<Targets>,
    pub(super) culling: Culling,
    pub(super) page_demand: wgpu::Buffer,
    pub(super) shadows: ShadowMap,
    pub(super) lights: Lights,
    pub(super) temporal: Temporal,
    pub(super) read_back: ReadBack,
    /// Of its latest frame at this size.
    pub(super) previous_optics: Option<Optics>,
    pub(super) has_pyramid: bool,
    /// What culls for [`ViewSettings::frozen_camera`]. It keeps the size that this view had then.
    pub(super) frozen: Option<Box<View>>,
    /// The renderer's frame that it was last drawn in.
    pub(super) drawn_in: Option<u64>,
    pub(super) frames: u64,
    demand: Demand,
    /// Of the latest frame that drew cascades, until they are complete. The frames that were recorded before its
    /// report came keep them, and so do not ask for their pages.
    shadow_demand: Option<Demand>,
    pub(super) statistics: Option<Statistics>,
}

/// What a view must know of its renderer to make ready for a frame.
pub(super) struct World<'a> {
    pub device: &'a wgpu::Device,
    pub profile: &'a Profile,
    pub instance_slots: u32,
    pub changes: &'a Changes,
    pub streamer: &'a Streamer,
    pub needs: Needs,
}

impl std::fmt::Debug for View {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("View")
            .field("size", &self.size)
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

impl View {
    pub(super) fn new(device: &wgpu::Device, renderer: u64, size: UVec2) -> Self {
        Self {
            size,
            settings: ViewSettings::default(),
            renderer,
            targets: None,
            culling: Culling::new(device),
            page_demand: gpu::storage_buffer(device, "page demand", 0),
            shadows: ShadowMap::new(device),
            lights: Lights::new(device),
            temporal: Temporal::default(),
            read_back: ReadBack::default(),
            previous_optics: None,
            has_pyramid: false,
            frozen: None,
            drawn_in: None,
            frames: 0,
            demand: Demand::default(),
            shadow_demand: None,
            statistics: None,
        }
    }

    /// A texture that the latest frame wrote, if [`ViewSettings::outputs`] asked for it. It is
    /// replaced when the view's size changes.
    pub fn output(&self, output: Output) -> Option<&wgpu::Texture> {
        Some(self.targets.as_ref()?.images.get(&Image::Output(output))?.texture())
    }

    /// How many frames have been recorded. Statistics come late, and show a change only once their
    /// [`frame`](Statistics::frame) has reached what this was when the change was made.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// How far anti-aliasing moved the latest frame's picture and outputs, in pixels with y down.
    /// Move your own geometry as far, to match their depth. Velocity does not include it.
    pub fn jitter(&self) -> Vec2 {
        self.temporal.jitter.as_vec2()
    }

    /// Makes the next frame an unjittered one, so that its outputs are at the pixels' centres.
    pub fn skip_jitter(&mut self) {
        self.temporal.centers_next = true;
    }

    pub(super) fn optics(&self, camera: &Camera) -> Optics {
        Optics::of(camera, self.size.y, self.temporal.jitter)
    }

    pub(super) fn has_history(&self) -> bool {
        self.has_pyramid && self.settings.occlusion
    }

    fn validate(&self) -> Result<()> {
        let ViewSettings { error_px, shadows, lighting, .. } = &self.settings;
        for error in [error_px, &shadows.error_texels] {
            ensure!(*error >= 0.0 && error.is_finite(), "the allowed error is {error}; it must be 0 or more");
        }
        ensure!(
            lighting.lights.len() <= MOST_LIGHTS,
            "there are {} lights; the limit is {MOST_LIGHTS}",
            lighting.lights.len()
        );
        Ok(())
    }

    /// Sizes and plans everything for the next frame.
    pub(super) fn prepare(&mut self, world: &World, camera: &Camera, color: Option<ColorTarget>) -> Result<()> {
        let has_color = color.is_some();
        let &World { device, profile, instance_slots, .. } = world;
        self.validate()?;
        if self.targets.as_ref().is_none_or(|targets| targets.size != self.size) {
            self.targets = Some(Targets::new(device, profile, self.size)?);
            (self.previous_optics, self.has_pyramid) = (None, false);
            self.temporal.forget();
        }
        let (settings, is_lit) = (&self.settings, has_color && self.settings.debug_view == DebugView::Lit);
        self.culling.lists.prepare(device, profile, &settings.tuning, instance_slots);

        let shadows = &mut self.shadows;
        shadows.is_used = settings.shadows.enabled
            && settings.debug_view == DebugView::Lit
            && settings.lighting.sun_color.max_element() > 0.0;
        shadows.to_draw = 0;
        if shadows.is_used {
            shadows.resize(device, profile, settings, self.size);
            shadows.culling.lists.prepare(device, profile, &settings.tuning, instance_slots);
            shadows.plan(camera, self.size, settings.shadows.distance, world.changes, self.frames);
        }
        if is_lit && settings.anti_aliasing == AntiAliasing::Temporal {
            let subject = Subject {
                camera: *camera,
                settings: settings.clone(),
                instance_changes: world.changes.count,
                residency_version: world.streamer.version,
            };
            self.temporal.advance(subject, shadows.to_draw != 0);
        } else {
            self.temporal = Temporal::default();
        }

        let mut images = self.images(world.needs, has_color, is_lit);
        images.extend(color.filter(|color| color.needs_composite(self.size)).map(|color| Image::Picture(color.format)));
        self.targets
            .iter_mut()
            .for_each(|targets| targets.provide(device, &images, self.settings.debug_view == DebugView::Overdraw));
        let demand_bytes = 4 * u64::from(world.streamer.page_count());
        if self.page_demand.size() < demand_bytes {
            self.page_demand = gpu::storage_buffer(device, "page demand", demand_bytes.next_power_of_two());
        }
        Ok(())
    }

    /// Those that the frame writes.
    fn images(&self, needs: Needs, has_color: bool, is_lit: bool) -> Vec<Image> {
        let (outputs, is_temporal) = (self.settings.outputs, self.temporal.is_on());
        let g_buffer = outputs.g_buffer || has_color;
        let choices: [(&[Image], bool); 9] = [
            (&[Image::Output(Output::Depth)], outputs.depth),
            (&[Image::Output(Output::Stencil)], outputs.stencil),
            (&[Image::Output(Output::Velocity)], outputs.velocity || is_temporal),
            (&[Image::Output(Output::Instances)], outputs.instances),
            (&[Image::Output(Output::Albedo), Image::Output(Output::Normal)], g_buffer),
            (&[Image::MaterialDepth], g_buffer && (needs.colors || needs.maps)),
            (&[Image::Glow], is_lit && needs.glow),
            (&[Image::LayerColors, Image::LayerDensities], is_lit && needs.layers),
            (&[Image::Lit, Image::History(false), Image::History(true)], is_temporal),
        ];
        choices.into_iter().filter(|(_, is_wanted)| *is_wanted).flat_map(|(images, _)| images).copied().collect()
    }

    /// Acts on a finished frame: grows lists, asks for pages, and keeps its statistics.
    pub(super) fn learn(&mut self, report: Report, profile: &Profile, streamer: &mut Streamer, tables: &mut Tables) {
        let Report { recorded, counters: [counters, of_shadows], page_demand } = report;
        self.demand = Demand::new(page_demand);
        if recorded.shadows.is_some() || self.shadows.is_complete() {
            self.shadow_demand = recorded.shadows.map(|_| self.demand.clone());
        }
        if self.frozen.is_none() {
            streamer.request(&self.demand, tables);
        }
        let has_all_kept = self
            .frozen
            .as_ref()
            .is_none_or(|frozen| frozen.statistics.as_ref().is_some_and(|statistics| statistics.settled));
        let has_all_pages = streamer.is_settled() && streamer.version == recorded.residency_version;

        let outcome = self.culling.learn(recorded.camera, &counters, profile);
        let shadows = recorded.shadows.map(|attempt| self.shadows.culling.learn(attempt, &of_shadows, profile));
        let has_all_casters = has_all_pages || of_shadows.is_coarse == 0;
        self.shadows.learn(
            recorded.statistics.frame,
            has_all_casters && shadows.as_ref().is_some_and(|shadows| shadows.is_final),
        );

        let overflow = outcome.overflowed || shadows.as_ref().is_some_and(|shadows| shadows.overflowed);
        let clusters_software = counters.bins[..SOFTWARE_BINS as usize].iter().sum();
        self.statistics = Some(Statistics {
            nodes_tested: counters.nodes_tested,
            clusters_tested: counters.clusters_tested,
            queue_leftover: counters.leftover,
            clusters_software,
            clusters_hardware: counters.bins.iter().sum::<u32>() - clusters_software,
            triangles_rasterized: counters.triangles,
            shadow_triangles: shadows.map_or(0, |_| of_shadows.triangles),
            error_px: recorded.camera.error.max(streamer.unmet_error),
            overflow,
            overflowed_frames: self.statistics.as_ref().map_or(0, |earlier| earlier.overflowed_frames)
                + u64::from(overflow),
            settled: has_all_pages
                && has_all_kept
                && outcome.is_final
                && self.shadows.is_complete()
                && recorded.has_converged,
            ..recorded.statistics
        });
    }
}
