//! What a view holds: its settings, its targets and lists, its history, and its statistics.

mod lamps;
mod page_demand;
mod read_back;
mod receivers;
mod reports;
mod selection;
mod shading;
mod sight;
mod statistics;
pub(crate) mod targets;
mod temporal;
mod uniform;

use glam::{DVec2, UVec2, Vec2};

use crate::camera::{Camera, DepthRange};
use crate::error::Result;
use crate::render::gpu::KeptGroups;
use crate::render::settings::{ColorTarget, DebugView, Output, ViewSettings};
use crate::render::world::World;
pub(crate) use page_demand::PageDemand;
use read_back::ReadBack;
use receivers::Receivers;
pub(crate) use selection::Selection;
use shading::Shading;
pub use statistics::Statistics;
use targets::{Targets, ViewTexture};

/// One picture of a [`Renderer`](crate::Renderer)'s instances, kept from frame to frame.
///
/// Any number of views share their renderer's assets and pool.
pub struct View {
    /// The picture's width and height in pixels. It may change between frames; in a browser, once the one before is submitted.
    pub size: UVec2,
    /// How it is drawn.
    pub settings: ViewSettings,
    /// If it is a tile: the size of the whole picture, and its own corner there.
    pub(crate) within: Option<(UVec2, UVec2)>,
    pub(super) renderer: u64,
    pub(super) selection: Selection,
    /// For [`ViewSettings::frozen_camera`]. It keeps the size that the view had then.
    pub(super) frozen: Option<Selection>,
    pub(super) shading: Shading,
    pub(super) page_demand: PageDemand,
    pub(super) groups: KeptGroups,
    read_back: ReadBack,
    /// The world's frame that it was last drawn in, and the world's count of dropped encoders then.
    pub(super) drawn_in: Option<u64>,
    dropped_encoders: u64,
    frames: u64,
    pub(super) statistics: Option<Statistics>,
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
    pub(super) fn new(world: &World, renderer: u64, size: UVec2) -> Self {
        Self {
            size,
            settings: ViewSettings::default(),
            within: None,
            renderer,
            // The size is checked when a frame is drawn.
            selection: Selection::new(world, UVec2::ONE),
            frozen: None,
            shading: Shading::new(&world.device),
            page_demand: PageDemand::new(&world.device),
            groups: KeptGroups::default(),
            read_back: ReadBack::default(),
            drawn_in: None,
            dropped_encoders: world.dropped_encoders,
            frames: 0,
            statistics: None,
        }
    }

    /// A texture that the latest frame wrote, if [`ViewSettings::outputs`] asked for it. It is
    /// replaced when the view's size changes.
    pub fn output(&self, output: Output) -> Option<&wgpu::Texture> {
        Some(self.selection.targets.textures.get(&ViewTexture::Output(output))?.texture())
    }

    /// How many frames have been recorded. Statistics come late, and show a change only once their
    /// [`frame`](Statistics::frame) has reached what this was when the change was made.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// How far anti-aliasing moved the latest frame's picture and outputs, in pixels with y down.
    /// Move your own geometry as far, to match their depth. Velocity does not include it.
    pub fn jitter(&self) -> Vec2 {
        self.shading.temporal.jitter.as_vec2()
    }

    /// Makes the next frame an unjittered one, so that its outputs are at the pixels' centres.
    pub fn skip_jitter(&mut self) {
        self.shading.temporal.centers_next = true;
    }

    /// Makes each frame write [`Output::Sunlight`](crate::Output::Sunlight): how much of the sun Scree's instances let reach the
    /// surfaces in a depth buffer of the host's. `None` ends that.
    ///
    /// Fill the buffer before [`Renderer::draw`](crate::Renderer::draw), with [`Camera::clip_from_world`] of the same camera and
    /// range. It must have the view's size and one sample, and be usable as a texture binding.
    pub fn set_shadow_receivers(&mut self, depth: Option<(&wgpu::Texture, DepthRange)>) -> Result<()> {
        self.shading.receivers = depth.map(|(texture, range)| Receivers::new(texture, range)).transpose()?;
        Ok(())
    }

    fn whole_size(&self) -> UVec2 {
        self.within.map_or(self.size, |(size, _)| size)
    }

    /// Holds the exposure that the latest lit frame chose, if it was to choose one.
    pub(crate) fn metered(&self) -> &wgpu::Buffer {
        &self.shading.metered
    }

    /// The near distance of the latest frame's camera.
    pub(crate) fn near(&self) -> f64 {
        self.selection.optics.near
    }

    /// Checks that a frame can be drawn.
    pub(super) fn validate(&self, world: &World, camera: &Camera, color: Option<&ColorTarget>) -> Result<()> {
        camera.validate()?;
        if let Some(color) = color {
            color.validate(self.size, camera, &world.device)?;
        }
        if let Some(receivers) = &self.shading.receivers {
            receivers.validate(self.size, camera)?;
        }
        self.settings.validate()?;
        Targets::check_size(&world.profile, self.size)
    }

    /// Sizes and plans everything for the next frame.
    pub(super) fn prepare(&mut self, world: &World, camera: &Camera, color: Option<&ColorTarget>) {
        if std::mem::replace(&mut self.dropped_encoders, world.dropped_encoders) != world.dropped_encoders {
            self.forget_all();
        }
        let whole_size = self.whole_size();
        let Self { size, ref settings, ref mut selection, ref mut shading, .. } = *self;
        if selection.targets.size != size {
            self.groups.clear();
            std::mem::replace(&mut selection.targets, Targets::new(&world.device, &world.profile, size))
                .free_in_browser();
            selection.forget();
            shading.temporal.forget();
        }
        shading.plan_light(world, settings, camera, color.is_some());
        if let Some(camera) = &settings.frozen_camera {
            let frozen = self.frozen.get_or_insert_with(|| Selection::new(world, size));
            frozen.prepare(world, settings, camera, DVec2::ZERO);
            selection.culling.lists.make_room_for_kept(&frozen.culling.lists, &world.profile);
        } else {
            self.frozen = None;
        }
        selection.prepare(world, settings, camera, shading.temporal.jitter);
        shading.plan_lamps_and_shadows(world, settings, &selection.optics, size);
        let counts = if settings.has_caps() { 2 } else { u64::from(settings.debug_view == DebugView::Overdraw) };
        selection.targets.provide(&world.device, &shading.textures(settings, color, size, whole_size), counts);
        self.page_demand.prepare(world, &settings.tuning);
    }

    /// A frame that was dropped has left no history, and those after it may have culled with uploads missing.
    fn forget_all(&mut self) {
        for selection in self.frozen.iter_mut().chain([&mut self.selection]) {
            selection.forget();
            selection.culling.lists.discard();
        }
        self.shading.shadows.culling.lists.discard();
        self.shading.temporal.forget();
    }
}
