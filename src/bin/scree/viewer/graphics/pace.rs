//! How coarse the picture is while things move, on an adapter that is too slow for every pixel.

use std::time::{Duration, Instant};

const FRAME_BUDGET: Duration = Duration::from_millis(100);
/// After this long without motion, the full picture is drawn.
pub const REST: Duration = Duration::from_millis(300);
const MOST_REDUCTION: u32 = 6;

pub struct Pace {
    /// By how much the sides are divided in motion.
    reduction: u32,
    /// When the latest frame with motion ended.
    moved_at: Option<Instant>,
    /// Frames in a row that were too slow, or below zero that had time to spare.
    trend: i32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { reduction: 2, moved_at: None, trend: 0 }
    }
}

impl Pace {
    /// For the next frame. A drag that `is_held` still counts as motion, since more is likely to come.
    pub fn reduction(&mut self, has_moved: bool, is_held: bool, now: Instant) -> u32 {
        self.moved_at.take_if(|at| !is_held && now - *at >= REST);
        if has_moved || self.moved_at.is_some() { self.reduction } else { 1 }
    }

    /// After a frame with motion. One slow frame changes nothing, since it may have compiled shaders or made targets.
    pub fn adapt(&mut self, took: Duration, now: Instant) {
        let finer = took * self.reduction.pow(2) / (self.reduction - 1).max(1).pow(2);
        self.trend = match (took > FRAME_BUDGET, finer < FRAME_BUDGET * 3 / 4) {
            (true, _) => self.trend.max(0) + 1,
            (_, true) => self.trend.min(0) - 1,
            _ => 0,
        };
        let step = match self.trend {
            2.. => 1,
            ..=-4 if self.reduction > 1 => -1,
            _ => 0,
        };
        if step != 0 {
            (self.reduction, self.trend) = (self.reduction.saturating_add_signed(step).min(MOST_REDUCTION), 0);
        }
        self.moved_at = Some(now);
    }
}
