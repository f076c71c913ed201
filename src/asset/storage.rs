//! Reads from an asset's source: checked, and tried again where they fail.

use std::io;
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use futures_timer::Delay;
use futures_util::future::{Either, select};

use super::source::Source;
use crate::error::{Error, Fault, NAMELESS_ASSET, ensure};

/// The pause before a second try. It doubles with each further one, and all together take half a second.
const FIRST_PAUSE: Duration = Duration::from_millis(2);
const MOST_TRIES: u32 = 9;
/// A remote read that takes this long, and a second more for each so many bytes, has failed. It would hold up those behind it.
const PATIENCE: Duration = Duration::from_secs(30);
const SLOWEST_BYTES_PER_SECOND: u64 = 16 << 10;

/// Nothing is changed through it, so a panic leaves nothing of ours half done.
pub(super) struct Storage {
    source: AssertUnwindSafe<Box<dyn Source>>,
    pub patience: Duration,
}

impl Storage {
    pub fn new(source: impl Source) -> Self {
        Self { source: AssertUnwindSafe(Box::new(source)), patience: PATIENCE }
    }

    pub fn length(&self) -> u64 {
        self.source.length()
    }

    pub fn name(&self) -> &Path {
        self.source.name().unwrap_or(Path::new(NAMELESS_ASSET))
    }

    pub fn is_local(&self) -> bool {
        self.source.is_local()
    }

    pub async fn read(&self, range: Range<u64>) -> Result<Vec<u8>, Fault> {
        ensure!(range.start <= range.end && range.end <= self.length(), "the data ends too early");
        for tries in 0..MOST_TRIES - 1 {
            match self.read_once(range.clone()).await {
                Err(cause) if !matches!(cause.kind(), io::ErrorKind::UnexpectedEof | io::ErrorKind::TimedOut) => {
                    Delay::new(FIRST_PAUSE * (1 << tries)).await
                }
                outcome => return Ok(outcome?),
            }
        }
        Ok(self.read_once(range).await?)
    }

    async fn read_once(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let wanted = range.end - range.start;
        let bytes = match wanted {
            0 => Vec::new(),
            _ if self.is_local() => self.source.read(range).await?,
            _ => self.read_remote(range).await?,
        };
        if bytes.len() as u64 != wanted {
            return Err(io::Error::other(format!("a read of {wanted} bytes gave {}", bytes.len())));
        }
        Ok(bytes)
    }

    async fn read_remote(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let longest = self.patience + Duration::from_secs((range.end - range.start) / SLOWEST_BYTES_PER_SECOND);
        let read = async {
            let outcome = self.source.read(range).await;
            if cfg!(target_family = "wasm") {
                // Many reads end at once. The timer gives the decoding of each a turn of its own, and the page those between.
                Delay::new(Duration::ZERO).await;
            }
            outcome
        };
        match select(pin!(read), Delay::new(longest)).await {
            // The range lies within its length, so this is a connection that was cut, and not the data's end.
            Either::Left((Err(cause), _)) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                Err(io::Error::other(cause))
            }
            Either::Left((outcome, _)) => outcome,
            Either::Right(_) => {
                Err(io::Error::new(io::ErrorKind::TimedOut, format!("no answer in {} s", longest.as_secs())))
            }
        }
    }

    /// Names the source in a fault.
    pub fn blame(&self, fault: Fault) -> Error {
        match (self.source.name(), fault) {
            (None, fault @ Fault::Content(_)) => fault.at(NAMELESS_ASSET).into(),
            (_, fault) => fault.in_file(self.name()),
        }
    }
}
