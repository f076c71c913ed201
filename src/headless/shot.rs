//! A still picture of any size. One that is too large for a frame is drawn in tiles.
//!
//! Tiles overlap by as far as any pass looks across the picture, and all have one exposure, so that no seam shows.

use glam::UVec2;
use wgpu::TextureFormat;

use super::picture::Picture;
use super::{Gpu, frames, read};
use crate::camera::Camera;
use crate::error::{Result, ensure};
use crate::render::{AntiAliasing, MOST_REACH, Output, Outputs, Renderer, Statistics, Targets, View, ViewSettings};
use crate::task::Progress;

/// More would take gigabytes of textures, and more shadow pages than the pool holds.
const MOST_FRAME_PIXELS: u64 = 4096 * 2304;
const TILE_SIDE: u32 = 2048;
/// Tiles start at multiples of this, where the coarsest texels of bloom and the patterns of filters do.
const TILE_ALIGNMENT: u32 = 64;
/// A view that has drawn before mostly has all that it needs, or has it after one frame.
const HOPEFUL_FRAMES: u32 = 2;
/// Of the picture that the exposure of all tiles is metered in.
const METERED_SIDE: u32 = 768;

/// What [`Gpu::shoot`] is to draw.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// Up to [`Shot::MOST_SIDE`] a side, and [`Shot::MOST_PIXELS`] in all.
    pub size: UVec2,
    /// Where it is taken from.
    pub camera: Camera,
    /// The picture gets the [`outputs`](ViewSettings::outputs) that these ask for.
    pub settings: ViewSettings,
    /// Draws it in tiles of about this side, even if it would fit in one frame. Smaller tiles need less of the GPU's memory.
    pub tile_side: Option<u32>,
}

impl Shot {
    /// What a JPEG can have.
    pub const MOST_SIDE: u32 = 65_535;
    /// They take 4 GB.
    pub const MOST_PIXELS: u64 = 1_000_000_000;

    /// In tiles only if it needs them.
    pub fn new(size: UVec2, camera: Camera, settings: ViewSettings) -> Self {
        Self { size, camera, settings, tile_side: None }
    }

    /// Checks a size before any work is spent on it.
    pub fn check_size(size: UVec2) -> Result<()> {
        let (UVec2 { x: width, y: height }, side, pixels) = (size, Self::MOST_SIDE, Self::MOST_PIXELS);
        ensure!(width > 0 && height > 0, "a picture of {width}x{height} has no pixels");
        ensure!(
            size.max_element() <= side && size.as_u64vec2().element_product() <= pixels,
            "a picture of {width}x{height} passes the limits of {side} a side and {pixels} pixels"
        );
        Ok(())
    }

    /// The settings, without an exposure that would differ from tile to tile.
    fn settings_for_tiles(&self, gpu: &Gpu, renderer: &mut Renderer, progress: &Progress) -> Result<ViewSettings> {
        let mut settings = self.settings.clone();
        if settings.adapts_exposure() && (settings.debug_view.is_lit() || settings.outputs.hdr) {
            let shrink = f64::from(METERED_SIDE) / f64::from(self.size.max_element().max(METERED_SIDE));
            let mut view = renderer.create_view((self.size.as_dvec2() * shrink).round().as_uvec2().max(UVec2::ONE));
            // Neither enters the exposure.
            let mut plain = ViewSettings { anti_aliasing: AntiAliasing::None, ..settings.clone() };
            plain.shadows.enabled = false;
            plain.ambient_occlusion.enabled = false;
            gpu.draw_still(renderer, &mut view, &self.camera, &plain, progress)?;
            let copy =
                |encoder: &mut wgpu::CommandEncoder, to: &_| encoder.copy_buffer_to_buffer(view.metered(), 0, to, 0, 4);
            settings.lighting.exposure = bytemuck::pod_read_unaligned(&read::read(&gpu.device, &gpu.queue, 4, copy)?);
            settings.lighting.adapts_exposure = false;
        }
        Ok(settings)
    }
}

impl Gpu {
    /// Draws a picture once it has [settled](Statistics::settled). Its outputs are of a frame without jitter.
    ///
    /// A page that cannot be read leaves it coarser: see [`Renderer::take_streaming_error`].
    pub fn shoot(&self, renderer: &mut Renderer, shot: &Shot, progress: &Progress) -> Result<Picture> {
        let mut view = renderer.create_view(shot.size);
        self.shoot_in(renderer, &mut view, shot, progress)
    }

    /// Like [`Gpu::shoot`], in a view that is kept from one picture to the next, and gets the shot's size and settings.
    /// Without temporal anti-aliasing, a picture whose pages are resident then takes a single frame.
    pub fn shoot_in(
        &self,
        renderer: &mut Renderer,
        view: &mut View,
        shot: &Shot,
        progress: &Progress,
    ) -> Result<Picture> {
        let Shot { size, camera, .. } = *shot;
        Shot::check_size(size)?;
        let fits = Targets::check_size(&renderer.world.profile, size).is_ok()
            && size.as_u64vec2().element_product() <= MOST_FRAME_PIXELS;
        if fits && shot.tile_side.is_none() {
            view.size = size;
            return self.draw_still(renderer, view, &camera, &shot.settings, progress);
        }

        let mut view = renderer.create_view(size);
        let settings = shot.settings_for_tiles(self, renderer, &progress.stage(0.0..0.0))?;
        let kinds = renderer.world.material_kinds();
        let looks_far =
            settings.ambient_occlusion.enabled || kinds.refraction || (kinds.emission && settings.bloom > 0.0);
        let overlap = UVec2::splat(if looks_far { MOST_REACH } else { TILE_ALIGNMENT });
        let side = shot.tile_side.unwrap_or(TILE_SIDE).clamp(1, TILE_SIDE).next_multiple_of(TILE_ALIGNMENT);
        let counts = size.map(|length| length.div_ceil(side));
        let mut whole = Picture {
            size,
            colors: Vec::new(),
            outputs: Vec::new(),
            near: camera.near as f32,
            statistics: Statistics::default(),
        };
        for number in 0..counts.element_product() {
            let first = UVec2::new(number % counts.x, number / counts.x) * side;
            let end = (first + side).min(size);
            let corner = first.saturating_sub(overlap);
            view.size = (end + overlap).min(size) - corner;
            view.within = Some((size, corner));
            let camera = camera.tile(size.as_dvec2(), corner.as_dvec2(), view.size.as_dvec2());
            let share = |number: u32| number as f32 / counts.element_product() as f32;
            let stage = progress.stage(share(number)..share(number + 1));
            whole.paste(&self.draw_still(renderer, &mut view, &camera, &settings, &stage)?, corner, first..end);
        }
        Ok(whole)
    }

    /// A view's latest frame, which was drawn into `picture`, with the outputs that its settings asked for.
    pub fn read_frame(&self, view: &View, picture: &wgpu::TextureView, statistics: Statistics) -> Result<Picture> {
        let asked = view.settings.outputs.asked();
        let outputs = asked.filter_map(|output| Some(self.read_texture(view.output(output)?).map(|own| (output, own))));
        let texture = picture.texture();
        read::check_is_picture(texture)?;
        Ok(Picture {
            size: UVec2::new(texture.width(), texture.height()),
            colors: self.read_texture(texture)?,
            outputs: outputs.collect::<Result<_>>()?,
            near: view.near() as f32,
            statistics,
        })
    }

    /// Cheap frames load what the picture needs, so that few are lit, and anti-aliasing averages only final ones.
    fn draw_still(
        &self,
        renderer: &mut Renderer,
        view: &mut View,
        camera: &Camera,
        settings: &ViewSettings,
        progress: &Progress,
    ) -> Result<Picture> {
        let picture = self.create_picture(view.size, TextureFormat::Rgba8UnormSrgb);
        let settle = |renderer: &mut Renderer, view: &mut View, is_lit: bool, share: f32| {
            frames::settle(renderer, |renderer| {
                progress.report(share)?;
                self.draw(renderer, view, camera, is_lit.then(|| (&picture).into()))
            })
        };
        let is_temporal = settings.anti_aliasing == AntiAliasing::Temporal;
        if !is_temporal && view.frames() > 0 {
            view.settings = settings.clone();
            for _ in 0..HOPEFUL_FRAMES {
                progress.report(0.0)?;
                let statistics = self.draw(renderer, view, camera, Some((&picture).into()))?.statistics;
                if statistics.settled {
                    return self.read_frame(view, &picture, statistics);
                }
                renderer.wait_for_pages();
            }
        }
        view.settings =
            ViewSettings { outputs: Outputs::default(), anti_aliasing: AntiAliasing::None, ..settings.clone() };
        let has_textures = settle(renderer, view, false, 0.0)?.texture_bytes > 0;
        if !is_temporal {
            view.settings = settings.clone();
            let statistics = settle(renderer, view, true, 0.5)?;
            return self.read_frame(view, &picture, statistics);
        }
        if has_textures {
            // Only shading asks for all of their tiles.
            settle(renderer, view, true, 0.2)?;
        }
        view.settings.anti_aliasing = settings.anti_aliasing;
        view.settings.outputs.hdr = settings.outputs.hdr;
        settle(renderer, view, true, 0.4)?;
        view.settings.outputs = settings.outputs;
        view.skip_jitter();
        let frame = self.draw(renderer, view, camera, Some((&picture).into()))?;
        self.read_frame(view, &picture, frame.statistics)
    }
}

impl Outputs {
    fn asked(self) -> impl Iterator<Item = Output> {
        let all = [
            (Output::Depth, self.depth),
            (Output::Stencil, self.stencil),
            (Output::Velocity, self.velocity),
            (Output::Instances, self.instances),
            (Output::Albedo, self.g_buffer),
            (Output::Normal, self.g_buffer),
            (Output::Hdr, self.hdr),
            (Output::Emission, self.emission),
            (Output::Occlusion, self.occlusion),
        ];
        all.into_iter().filter_map(|(output, is_asked)| is_asked.then_some(output))
    }
}

impl Picture {
    /// Takes the pixels `kept` from a tile that starts at `corner`.
    fn paste(&mut self, tile: &Self, corner: UVec2, kept: std::ops::Range<UVec2>) {
        let (size, tile_size) = (self.size.as_usizevec2(), tile.size.as_usizevec2());
        let (first, end, corner) = (kept.start.as_usizevec2(), kept.end.as_usizevec2(), corner.as_usizevec2());
        let paste = |to: &mut Vec<u8>, from: &[u8]| {
            let texel = from.len() / tile_size.element_product();
            to.resize(size.element_product() * texel, 0);
            for y in first.y..end.y {
                let row =
                    &from[((y - corner.y) * tile_size.x + first.x - corner.x) * texel..][..(end.x - first.x) * texel];
                to[(y * size.x + first.x) * texel..][..row.len()].copy_from_slice(row);
            }
        };
        paste(&mut self.colors, &tile.colors);
        for (number, (output, texels)) in tile.outputs.iter().enumerate() {
            self.outputs.resize(self.outputs.len().max(number + 1), (*output, Vec::new()));
            paste(&mut self.outputs[number].1, texels);
        }
        self.statistics = Statistics {
            overflow: self.statistics.overflow || tile.statistics.overflow,
            error_px: self.statistics.error_px.max(tile.statistics.error_px),
            ..tile.statistics.clone()
        };
    }
}
