//! What running work and those who wait for it tell each other.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use crate::error::{Error, Result};

/// How far some work has come, and whether it should stop. Clones share both.
#[derive(Clone, Debug)]
pub struct Progress {
    shared: Arc<Shared>,
    /// The part of the whole that this handle's 0 to 1 stands for.
    span: Range<f32>,
}

#[derive(Debug, Default)]
struct Shared {
    /// The bits of a float. Those of positive floats order as the floats do.
    share: AtomicU32,
    is_cancelled: AtomicBool,
}

impl Default for Progress {
    fn default() -> Self {
        Self { shared: Arc::default(), span: 0.0..1.0 }
    }
}

impl Progress {
    /// The share of the whole work that is done, from 0 to 1. It never falls.
    pub fn share(&self) -> f32 {
        f32::from_bits(self.shared.share.load(Ordering::Relaxed))
    }

    /// Asks the work to stop. It then ends in [`Error::Cancelled`], unless it was nearly done.
    pub fn cancel(&self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// For the work: records how much of it is done, and gives [`Error::Cancelled`] if it should stop.
    pub fn report(&self, share: f32) -> Result<()> {
        self.shared.share.fetch_max(self.within(share).to_bits(), Ordering::Relaxed);
        if self.shared.is_cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// For one stage of the work, which takes up this part of it.
    pub fn stage(&self, part: Range<f32>) -> Self {
        Self { shared: self.shared.clone(), span: self.within(part.start)..self.within(part.end) }
    }

    fn within(&self, share: f32) -> f32 {
        let share = if share > 0.0 { share.min(1.0) } else { 0.0 };
        self.span.start * (1.0 - share) + self.span.end * share
    }
}
