//! How coarse the picture is while things move, on an adapter that is too slow for every pixel.

use std::time::{Duration, Instant};

const SOFTWARE_BUDGET: Duration = Duration::from_millis(100);
const GPU_BUDGET: Duration = Duration::from_millis(33);
/// A high-DPI screen's extra pixels hardly show in motion, so they go sooner.
const HIGH_DPI_BUDGET: Duration = Duration::from_millis(16);
/// After this long without motion, the full picture is drawn.
pub const REST: Duration = Duration::from_millis(300);
const MOST_POINTS_PER_PIXEL: u32 = 6;

pub struct Pace {
    is_software: bool,
    /// By how much the sides are divided in motion.
    reduction: u32,
    /// When the latest frame with motion ended.
    moved_at: Option<Instant>,
    /// Frames in a row that were too slow, or below zero that had time to spare.
    trend: i32,
}

impl Pace {
    pub fn new(is_software: bool) -> Self {
        Self { is_software, reduction: if is_software { 2 } else { 1 }, moved_at: None, trend: 0 }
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
        let finer_would_take = took * self.reduction.pow(2) / finer.pow(2);
        self.trend = match (took > budget(self.reduction), finer_would_take < budget(finer) * 3 / 4) {
            (true, _) => self.trend.max(0) + 1,
            (_, true) => self.trend.min(0) - 1,
            _ => 0,
        };
        self.reduction = match self.trend {
            2.. => (self.reduction + 1).min(MOST_POINTS_PER_PIXEL * screen_scale),
            ..=-4 => finer,
            _ => return,
        };
        self.trend = 0;
    }
}
