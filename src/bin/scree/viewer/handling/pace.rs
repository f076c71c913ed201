//! How coarse the picture is while things move, on an adapter that is too slow for every pixel.

use scree::glam::UVec2;
use scree::wgpu;
use web_time::{Duration, Instant};

const SOFTWARE_BUDGET: Duration = Duration::from_millis(100);
const GPU_BUDGET: Duration = Duration::from_millis(33);
/// A high-DPI screen's extra pixels hardly show in motion, so they go sooner.
const HIGH_DPI_BUDGET: Duration = Duration::from_millis(16);
/// After this long without motion, the full picture is drawn.
pub const REST: Duration = Duration::from_millis(300);
const MOST_POINTS_PER_PIXEL: u32 = 6;
/// Part of a frame's time does not follow its pixels, so a finer picture may fit where it seems not to. It is tried after
/// this many quick frames, and after twice as many whenever the picture has had to get coarser.
const FIRST_PATIENCE: u32 = 15;
const MOST_PATIENCE: u32 = 480;

/// A large screen may have more pixels than a binding holds, or a longer side than a texture.
pub fn least_reduction(size: UVec2, limits: &wgpu::Limits) -> u32 {
    /// In the visibility buffer with its pyramid, rounded up.
    const BYTES_PER_PIXEL: u64 = 11;
    let most_pixels = limits.max_storage_buffer_binding_size / BYTES_PER_PIXEL;
    let for_binding = (size.as_dvec2().element_product() / most_pixels as f64).sqrt().ceil() as u32;
    for_binding.max(size.max_element().div_ceil(limits.max_texture_dimension_2d))
}

pub struct Pace {
    is_software: bool,
    /// By how much the sides are divided in motion.
    reduction: u32,
    /// When the latest frame with motion ended.
    moved_at: Option<Instant>,
    /// In a row: frames that were too slow, and frames that had time to spare.
    slow_frames: u32,
    quick_frames: u32,
    patience: u32,
    /// The time of the frame that last made the picture coarser.
    too_slow: Duration,
}

impl Pace {
    pub fn new(is_software: bool) -> Self {
        Self {
            is_software,
            reduction: if is_software { 2 } else { 1 },
            moved_at: None,
            slow_frames: 0,
            quick_frames: 0,
            patience: FIRST_PATIENCE,
            too_slow: Duration::ZERO,
        }
    }

    /// For the next frame. A drag that `is_held` still counts as motion, since more is likely to come.
    pub fn reduction(&mut self, has_moved: bool, is_held: bool, now: Instant) -> u32 {
        self.moved_at.take_if(|at| !is_held && now - *at >= REST);
        if has_moved || self.moved_at.is_some() { self.reduction } else { 1 }
    }

    /// After a frame with motion.
    pub fn note_motion(&mut self, now: Instant) {
        self.moved_at = Some(now);
    }

    /// Takes in the time of a frame with motion. One slow frame changes nothing, since it may have compiled shaders or made targets.
    pub fn adapt(&mut self, took: Duration, pixels_per_point: f32) {
        let screen_scale = (pixels_per_point.round() as u32).max(1);
        let budget = |reduction: u32| match self.is_software {
            true => SOFTWARE_BUDGET,
            false if reduction < screen_scale => HIGH_DPI_BUDGET,
            false => GPU_BUDGET,
        };
        let finer = (self.reduction - 1).max(1);
        let comfortable = budget(finer) * 3 / 4;
        self.slow_frames = if took > budget(self.reduction) { self.slow_frames + 1 } else { 0 };
        self.quick_frames = if took < comfortable { self.quick_frames + 1 } else { 0 };
        let surely_fits = took * self.reduction.pow(2) / finer.pow(2) < comfortable;
        let has_gained_nothing = took.abs_diff(self.too_slow) < took / 8;
        if self.slow_frames >= 2 && !has_gained_nothing {
            self.reduction = (self.reduction + 1).min(MOST_POINTS_PER_PIXEL * screen_scale);
            self.patience = (2 * self.patience).min(MOST_PATIENCE);
            self.too_slow = took;
            self.slow_frames = 0;
        } else if self.quick_frames >= if surely_fits { 4 } else { self.patience } {
            self.reduction = finer;
            self.too_slow = Duration::ZERO;
            self.quick_frames = 0;
        }
    }
}
