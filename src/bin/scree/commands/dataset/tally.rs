//! How far a data set has come: a line for each model, so that it shows in a log too.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use indicatif::HumanDuration;
use scree::Progress;

use crate::{inputs, terminal};

pub struct Tally<'a> {
    total: usize,
    drawn: usize,
    skipped: usize,
    failures: Vec<anyhow::Error>,
    start: Instant,
    progress: &'a Progress,
}

impl<'a> Tally<'a> {
    pub fn new(total: usize, progress: &'a Progress) -> Self {
        Self { total, drawn: 0, skipped: 0, failures: Vec::new(), start: Instant::now(), progress }
    }

    /// Gives the count of those that are dealt with.
    fn advance(&self) -> usize {
        let done = self.drawn + self.skipped + self.failures.len();
        _ = self.progress.report(done as f32 / self.total as f32);
        done
    }

    pub fn skip(&mut self) {
        self.skipped += 1;
        self.advance();
    }

    pub fn succeed(&mut self, folder: &Path) {
        self.drawn += 1;
        let done = self.advance();
        let left = self.start.elapsed().mul_f64((self.total - done) as f64 / (done - self.skipped) as f64);
        let outlook = if done < self.total { format!(", {} to go", HumanDuration(left)) } else { String::new() };
        log::info!("[{done}/{}] {}{outlook}", self.total, folder.display());
    }

    pub fn fail(&mut self, error: anyhow::Error) {
        if self.total > 1 {
            log::warn!("[{}/{}] {error:#}", self.advance() + 1, self.total);
        }
        self.failures.push(error);
    }

    pub fn conclude(self) -> Result<()> {
        let Self { drawn, skipped, ref failures, .. } = self;
        terminal::print(&format!("{drawn} drawn, {skipped} complete already, {} failed", failures.len()))?;
        inputs::conclude(self.failures, self.total)
    }
}
