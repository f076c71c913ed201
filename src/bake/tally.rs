//! Adds up the work that a bake's threads have done, as its progress.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::Result;
use crate::task::Progress;

/// Work is counted in triangles.
pub(super) struct Tally {
    done: AtomicU64,
    total: u64,
    progress: Progress,
}

impl Tally {
    pub fn new(total: u64, progress: Progress) -> Self {
        Self { done: AtomicU64::new(0), total, progress }
    }

    /// Fails once the bake is cancelled.
    pub fn add(&self, work: f32) -> Result<()> {
        let before = self.done.fetch_add(work as u64, Ordering::Relaxed);
        self.progress.report((before as f32 + work) / self.total as f32)
    }
}
