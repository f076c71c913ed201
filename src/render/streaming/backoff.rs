//! When a read that has used up its tries is started anew.

use web_time::{Duration, Instant};

use crate::error::Error;

/// It doubles with each failure, up to about a minute.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const MOST_DOUBLINGS: u32 = 6;

#[derive(Default)]
pub(crate) struct Backoff {
    failures: u32,
    due: Option<Instant>,
}

impl Backoff {
    /// Gives the error back if it is the first, and so is news to the host. Bytes that are broken are not read again.
    pub fn fail(&mut self, error: Error) -> Option<Error> {
        let pause = FIRST_PAUSE * (1 << self.failures.min(MOST_DOUBLINGS));
        self.due = matches!(error, Error::Io { .. }).then(|| Instant::now() + pause);
        self.failures = self.failures.saturating_add(1);
        (self.failures == 1).then_some(error)
    }

    pub fn is_pausing(&self) -> bool {
        self.due.is_some()
    }

    /// True once for each failure, when its pause is over.
    pub fn take_due(&mut self) -> bool {
        self.due.take_if(|due| *due <= Instant::now()).is_some()
    }
}
