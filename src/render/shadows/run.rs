//! A view's part in the shadows: the lights that cast them, and the run of culling that draws the pages it lacks.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DMat3, UVec2};

use super::lights::{self, Casting, PAGE_SPAN};
use super::pool::ShadowPool;
use crate::render::culling::{Culling, Optics, Outcome, RunSetup};
use crate::render::gpu::layout::MOST_SHADOW_PAGES;
use crate::render::gpu::records::{Counters, Frame, HostDepth, ShadowFrame, columns};
use crate::render::gpu::{self, Profile, Uploader};
use crate::render::settings::ViewSettings;
use crate::render::world::World;

/// In pixels. Texels are between half of this and this wide.
const WIDEST_TEXEL: f32 = 1.5;
/// At this, a view wants hardly more than a page for each level.
const MOST_COARSENESS: f32 = 64.0;
/// Below this load of the pool, finer texels may fit.
const HOPEFUL_LOAD: f32 = 0.7;
/// Shadows fade out from this share of the distance at which they end. `shadow.wgsl` has it too.
const FADE_START: f32 = 0.9;

pub(crate) struct ShadowRun {
    /// Tells the pool which view this is, and that it still lives.
    token: Arc<()>,
    pub culling: Culling,
    pub uniform: wgpu::Buffer,
    /// Whether the frame has shadows.
    pub is_used: bool,
    /// The numbers of the lamps that cast them.
    pub lamps: Vec<usize>,
    /// As the latest report has it.
    pages_wanted: Option<u32>,
    /// How much wider texels must be for all views' pages to fit the pool.
    coarseness: f32,
    /// The pool's load below which finer texels are tried.
    refines_below: f32,
    /// While they are: the coarseness before, and its load.
    refined_from: Option<(f32, f32)>,
    /// The pages that the lists can hold in one frame.
    most_drawn: u32,
    /// Of the frame that was last uploaded.
    pub setup: Option<ShadowSetup>,
}

/// What a frame's shadows were recorded with.
#[derive(Clone, Copy)]
pub(crate) struct ShadowSetup {
    number: u32,
    run: RunSetup,
    coarseness: f32,
}

impl ShadowRun {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            token: Arc::default(),
            culling: Culling::new(device),
            uniform: gpu::uniform_buffer::<ShadowFrame>(device, "shadow frame"),
            is_used: false,
            lamps: Vec::new(),
            pages_wanted: None,
            coarseness: 1.0,
            refines_below: HOPEFUL_LOAD,
            refined_from: None,
            most_drawn: MOST_SHADOW_PAGES,
            setup: None,
        }
    }

    /// `may_be_lit` tells whether the view's settings leave any use for shadows.
    pub fn prepare(&mut self, world: &World, settings: &ViewSettings, optics: &Optics, size: UVec2, may_be_lit: bool) {
        let has_light = has_sun(settings) || (settings.shadows.lamps > 0 && !settings.lighting.lights.is_empty());
        self.is_used = settings.shadows.enabled && may_be_lit && has_light;
        self.setup = None;
        self.lamps.clear();
        if self.is_used {
            self.culling.lists.prepare(world, &settings.tuning);
            self.lamps = lights::casting_lamps(settings, optics, size);
        }
    }

    /// Gives what the run's culling and rasterising need to know.
    pub fn upload(
        &mut self,
        uploader: &mut Uploader,
        pool: &mut ShadowPool,
        world: &World,
        settings: &ViewSettings,
        (optics, size): (&Optics, UVec2),
        receiver_depth: HostDepth,
    ) -> Frame {
        let (run, lighting) = (self.culling.setup(settings.shadows.error_texels), &settings.lighting);
        let pixels_per_texel = |resolution: u32| (size.max_element() as f32 / resolution.max(64) as f32).max(1.0);
        let widest_texel = WIDEST_TEXEL * self.coarseness * settings.shadows.resolution.map_or(1.0, pixels_per_texel);
        let (sun_from_world, changes) = (lights::sun_from_world(lighting), &world.instances.changes);
        let (first_exponent, sun_levels) =
            lights::sun_levels(sun_from_world, optics, widest_texel.into(), changes.bounds);
        let instance_bits = world.instance_slots().next_power_of_two().ilog2();
        let mut frame = ShadowFrame {
            sun_from_world: columns(sun_from_world),
            sun_levels,
            receiver_depth,
            first_exponent,
            has_sun: has_sun(settings).into(),
            lamp_count: self.lamps.len() as u32,
            error_texels: run.error,
            widest_texel,
            distance: settings.shadows.distance.map_or(3e38, |distance| (distance as f32 / FADE_START).min(3e38)),
            // A queue entry has 31 bits for its instance and its page.
            most_drawn: self.most_drawn.min(1 << (31 - instance_bits)),
            change_count: pool.upload_changes(uploader, changes, optics.eye),
            ..ShadowFrame::zeroed()
        };
        let casting = Casting::new(settings, run.error);
        frame.lights[0] = casting.sun(lighting, optics.eye);
        for (place, &number) in (1..).zip(&self.lamps) {
            let mut lamp = casting.lamp(&lighting.lights[number]);
            // A page has one key, so lamps in one place cannot share it.
            while frame.lights[..place].iter().any(|earlier| earlier.id == lamp.id) {
                lamp.id[0] = lamp.id[0].wrapping_add(1);
            }
            frame.lights[place] = lamp;
        }
        // Until a report tells: pages overlap and hang over, and each level and each lamp has a few of its own.
        let filling = size.element_product() as f32 / (widest_texel * PAGE_SPAN as f32).powi(2);
        let expected = (6.0 * filling) as u32 + 32 + 8 * frame.lamp_count;
        pool.begin_frame(uploader, &self.token, self.pages_wanted.unwrap_or(expected), &mut frame);
        uploader.write(&self.uniform, 0, &[frame]);
        self.setup = Some(ShadowSetup { number: frame.number, run, coarseness: self.coarseness });
        Frame {
            instance_bits,
            has_history: settings.occlusion.into(),
            sections: optics.planes(&settings.sections, DMat3::IDENTITY),
            ..self.culling.uniform(&pool.canvas, world, settings)
        }
    }

    /// Acts on a frame's report. `has_all_pages` is of geometry and textures, and `has_coarse_mask` tells whether a tile lacked.
    pub fn adapt(
        &mut self,
        pool: &mut ShadowPool,
        setup: ShadowSetup,
        counters: &Counters,
        profile: &Profile,
        (has_all_pages, has_coarse_mask): (bool, bool),
    ) -> Outcome {
        let has_drawn = counters.pages_drawn != 0;
        let lists = has_drawn.then(|| self.culling.adapt(setup.run, counters, profile));
        let lacks_casters = lists.is_some_and(|lists| lists.overflowed);
        if has_drawn {
            self.most_drawn =
                self.culling.lists.views_that_fit(counters, profile).clamp(1, MOST_SHADOW_PAGES.into()) as u32;
        }
        let is_whole = !lacks_casters && (has_all_pages || !has_coarse_mask);
        pool.confirm(setup.number, is_whole, has_all_pages);

        self.pages_wanted = Some(counters.pages_wanted);
        if setup.coarseness == self.coarseness {
            self.fit_texels(pool.demand_with(&self.token, counters.pages_wanted) as f32 / pool.most_pages as f32);
        }
        let is_fine = has_all_pages || counters.coarse_views.iter().all(|&views| views == 0);
        let is_unchanged =
            setup.coarseness == self.coarseness && setup.run.error == self.culling.setup_like(setup.run).error;
        let overflowed = lacks_casters || counters.pages_lacking != 0;
        Outcome { overflowed, is_final: !overflowed && is_whole && is_fine && is_unchanged }
    }

    /// `load` is the share of the largest pool that all views want.
    fn fit_texels(&mut self, load: f32) {
        match self.refined_from.take() {
            // A step may take four times the pages. One that has failed is not tried again at the same load.
            Some((coarseness, earlier_load)) if load > 0.85 => {
                self.coarseness = coarseness;
                self.refines_below = 0.8 * earlier_load;
                return;
            }
            Some(_) => self.refines_below = HOPEFUL_LOAD,
            None => {}
        }
        if load > 0.85 {
            self.coarseness = (self.coarseness * (load / 0.6).sqrt().min(2.0)).min(MOST_COARSENESS);
            self.refines_below = HOPEFUL_LOAD;
        } else if load < self.refines_below && self.coarseness > 1.0 {
            self.refined_from = Some((self.coarseness, load));
            self.coarseness = (self.coarseness / 1.4).max(1.0);
        }
    }
}

fn has_sun(settings: &ViewSettings) -> bool {
    settings.lighting.sun_color.max_element() > 0.0
}
