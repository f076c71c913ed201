//! Work in the background: one-off tasks, and workers that stay.

mod one_off;
mod progress;
#[cfg(test)]
mod tests;
mod worker;

pub use one_off::{Continuation, Task};
pub use progress::Progress;
pub use worker::Worker;

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Error, Result};

/// Turns a panic into [`Error::Panicked`].
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    // What the work had changed is dropped or reported as failed, never used as if it were whole.
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Err(Error::Panicked(text.unwrap_or("no message").to_owned()))
    })
}
