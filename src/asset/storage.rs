//! Reads from an asset's source: checked, and tried again where they fail.

use std::io;
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::time::Duration;

use super::source::Source;
use crate::error::{Error, Fault, NAMELESS_ASSET, ensure};
use crate::task::Task;

/// The pause before a second try. It doubles with each further one, and all together take half a second.
const FIRST_PAUSE: Duration = Duration::from_millis(2);
const MOST_TRIES: u32 = 9;

/// Nothing is changed through it, so a panic leaves nothing of ours half done.
pub(super) struct Storage(AssertUnwindSafe<Box<dyn Source>>);

impl Storage {
    pub fn new(source: impl Source) -> Self {
        Self(AssertUnwindSafe(Box::new(source)))
    }

    pub fn length(&self) -> u64 {
        self.0.length()
    }

    pub fn is_local(&self) -> bool {
        self.0.is_local()
    }

    pub async fn read(&self, range: Range<u64>) -> Result<Vec<u8>, Fault> {
        ensure!(range.start <= range.end && range.end <= self.length(), "the data ends too early");
        for tries in 0..MOST_TRIES - 1 {
            match self.read_once(range.clone()).await {
                Err(cause) if cause.kind() != io::ErrorKind::UnexpectedEof => pause(FIRST_PAUSE * (1 << tries)).await,
                outcome => return Ok(outcome?),
            }
        }
        Ok(self.read_once(range).await?)
    }

    async fn read_once(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let wanted = range.end - range.start;
        let bytes = if wanted == 0 { Vec::new() } else { self.0.read(range).await? };
        if bytes.len() as u64 != wanted {
            return Err(io::Error::other(format!("a read of {wanted} bytes gave {}", bytes.len())));
        }
        Ok(bytes)
    }

    /// Names the source in a fault.
    pub fn blame(&self, fault: Fault) -> Error {
        match (self.0.name(), fault) {
            (None, fault @ Fault::Content(_)) => fault.at(NAMELESS_ASSET).into(),
            (name, fault) => fault.in_file(name.unwrap_or(Path::new(NAMELESS_ASSET))),
        }
    }
}

/// It sleeps on a thread of its own, so that the caller's other reads go on.
async fn pause(time: Duration) {
    let sleep = move |_: &_| {
        std::thread::sleep(time);
        Ok(())
    };
    _ = Task::spawn(sleep).await;
}
