//! A view: a picture's size and settings, its targets, and its history.

use glam::UVec2;
use wgpu::BufferUsages;

use super::adapter::Profile;
use super::gpu::{self, Timer};
use super::layout::{Arguments, Counters, Frame, ONE_SIDED_BIN, SOFTWARE_BIN, TWO_SIDED_BIN};
use super::lists::Lists;
use super::passes::read_back::{ReadBack, Report};
use super::settings::{DebugView, Output, ViewSettings};
use super::statistics::Statistics;
use super::streaming::{Demand, Streamer};
use super::tables::Tables;
use super::targets::{Image, Targets};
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
    pub(super) lists: Lists,
    pub(super) buffers: Buffers,
    pub(super) timer: Timer,
    pub(super) read_back: ReadBack,
    /// Of its latest frame at this size.
    pub(super) previous_camera: Option<Camera>,
    pub(super) has_pyramid: bool,
    /// The renderer's frame that it was last drawn in.
    pub(super) drawn_in: Option<u64>,
    pub(super) frames: u64,
    demand: Demand,
    pub(super) statistics: Option<Statistics>,
}

/// Those that do not follow the picture's size.
pub(super) struct Buffers {
    pub frame: wgpu::Buffer,
    pub counters: wgpu::Buffer,
    pub arguments: wgpu::Buffer,
    pub hidden_instances: wgpu::Buffer,
    pub page_demand: wgpu::Buffer,
}

impl View {
    pub(super) fn new(device: &wgpu::Device, renderer: u64, size: UVec2) -> Self {
        let buffers = Buffers {
            frame: gpu::buffer(
                device,
                "frame",
                size_of::<Frame>() as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            counters: gpu::storage_buffer(device, "counters", size_of::<Counters>() as u64),
            arguments: gpu::buffer(
                device,
                "arguments",
                size_of::<Arguments>() as u64,
                BufferUsages::STORAGE | BufferUsages::INDIRECT,
            ),
            hidden_instances: gpu::storage_buffer(device, "hidden instances", 0),
            page_demand: gpu::storage_buffer(device, "page demand", 0),
        };
        Self {
            size,
            settings: ViewSettings::default(),
            renderer,
            targets: None,
            lists: Lists::new(device),
            buffers,
            timer: Timer::new(device),
            read_back: ReadBack::default(),
            previous_camera: None,
            has_pyramid: false,
            drawn_in: None,
            frames: 0,
            demand: Demand::default(),
            statistics: None,
        }
    }

    /// A texture that the latest frame wrote, if [`ViewSettings::outputs`] asked for it. It is
    /// replaced when the view's size changes.
    pub fn output(&self, output: Output) -> Option<&wgpu::Texture> {
        Some(self.targets.as_ref()?.output(output)?.0.texture())
    }

    pub(super) fn error_px(&self) -> f32 {
        self.settings.error_px.max(self.lists.error_floor)
    }

    pub(super) fn has_history(&self) -> bool {
        self.has_pyramid && self.settings.occlusion
    }

    /// Sizes everything for the next frame.
    pub(super) fn prepare(
        &mut self,
        device: &wgpu::Device,
        profile: &Profile,
        instances: u32,
        pages: u32,
        has_color: bool,
    ) -> Result<()> {
        let error = self.settings.error_px;
        ensure!(error >= 0.0 && error.is_finite(), "the allowed error is {error}; it must be 0 or more");
        let targets = match &mut self.targets {
            Some(targets) if targets.size == self.size => targets,
            stale => {
                let targets = Targets::new(device, profile, self.size)?;
                (self.previous_camera, self.has_pyramid) = (None, false);
                stale.insert(targets)
            }
        };
        let outputs = self.settings.outputs;
        let g_buffer = outputs.g_buffer || has_color;
        let images = [
            (Image::Placeholder, true),
            (Image::Output(Output::Depth), outputs.depth),
            (Image::Output(Output::Stencil), outputs.stencil),
            (Image::Output(Output::Velocity), outputs.velocity),
            (Image::Output(Output::Instances), outputs.instances),
            (Image::Output(Output::Albedo), g_buffer),
            (Image::Output(Output::Normal), g_buffer),
            (Image::MaterialDepth, g_buffer),
        ];
        let images: Vec<Image> = images.into_iter().filter_map(|(image, wanted)| wanted.then_some(image)).collect();
        targets.provide(device, &images, self.settings.debug_view == DebugView::Overdraw);

        self.lists.prepare(device, profile, &self.settings.tuning, instances);
        let Buffers { hidden_instances, page_demand, .. } = &mut self.buffers;
        for (buffer, label, words) in
            [(hidden_instances, "hidden instances", instances.div_ceil(32)), (page_demand, "page demand", pages)]
        {
            if buffer.size() < 4 * u64::from(words) {
                *buffer = gpu::storage_buffer(device, label, 4 * u64::from(words.next_power_of_two()));
            }
        }
        Ok(())
    }

    /// Acts on a finished frame: grows lists, asks for pages, and keeps its statistics.
    pub(super) fn learn(&mut self, report: Report, profile: &Profile, streamer: &mut Streamer, tables: &mut Tables) {
        let Report { recorded, counters, page_demand } = report;
        let error = recorded.statistics.error_px;
        let overflow = recorded.capacities.overflowed(&counters);
        let error_changed = self.lists.adapt(&counters, recorded.capacities, error, recorded.asked_error, profile);
        self.demand = Demand::new(page_demand);
        streamer.request(&self.demand, tables);

        let has_all_pages = streamer.is_settled() && streamer.version == recorded.residency_version;
        self.statistics = Some(Statistics {
            nodes_tested: counters.nodes_tested,
            clusters_tested: counters.clusters_tested,
            queue_leftover: counters.leftover,
            clusters_software: counters.bins[SOFTWARE_BIN as usize],
            clusters_hardware: counters.bins[ONE_SIDED_BIN as usize] + counters.bins[TWO_SIDED_BIN as usize],
            triangles_rasterized: counters.triangles,
            error_px: error.max(streamer.unmet_error),
            overflow,
            overflowed_frames: self.statistics.as_ref().map_or(0, |earlier| earlier.overflowed_frames)
                + u64::from(overflow),
            settled: has_all_pages && !overflow && !error_changed,
            ..recorded.statistics
        });
    }
}
