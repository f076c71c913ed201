//! Sends the reads that wait, a few requests at a time, and hands each its bytes.

use std::future::ready;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_channel::oneshot;
use futures_timer::Delay;
use futures_util::future::{Either, join_all, select};
use wasm_bindgen_futures::spawn_local;
use web_time::{Duration, Instant};

use super::fetch::Download;
use super::queue::{self, Reads};
use super::reply::{Body, Failure, MOST_WHOLE_BYTES};
use crate::asset::format;
use crate::asset::source::{Reading, Source};
use crate::error::{Error, Result};

/// The first request brings the header, and with it all that a modest model needs to show.
const FIRST_BYTES: u64 = 128 << 10;
/// These hold the table of sections. Its checksums stand for the whole file, since the directory holds those of the pages.
const IDENTIFYING_BYTES: usize = 1 << 10;
/// As many as a browser opens connections to a server.
const MOST_IN_FLIGHT: usize = 6;
/// After a failure. It doubles with each further one in a row.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const MOST_DOUBLINGS: u32 = 6;
const TRIES_TO_OPEN: u32 = 6;
/// Fewer failures in a row are not worth a message.
const TROUBLING_FAILURES: u32 = 3;
/// After so many in a row, which take some seconds, a refusal is taken at its word.
const FINAL_FAILURES: u32 = 7;
const CHANGED: &str = "it has changed on the server since it was opened";

/// A `.scree` file on any static web server, as a [`Source`] in a browser. Clones share their requests.
///
/// It asks for ranges, joins those that lie close together, gives up those whose reads are dropped, and pauses after failures.
/// A server of another origin must send `Access-Control-Allow-Origin`, and nothing more. From one that ignores ranges, a
/// file of up to 256 MiB is taken whole, with a warning in the log.
#[derive(Clone)]
pub struct HttpSource(Arc<Remote>);

struct Remote {
    url: String,
    length: u64,
    /// The first bytes, or all.
    start: Vec<u8>,
    state: Mutex<State>,
}

type Answer = oneshot::Sender<io::Result<Vec<u8>>>;

#[derive(Default)]
struct State {
    /// Oldest first.
    waiting: Reads<Answer>,
    /// Tasks that each send one request after another.
    senders: usize,
    /// In a row. Requests that were under way together count as one.
    failures: u32,
    latest_failure: Option<(Instant, Failure)>,
    /// Those that are known to stand for the file that was opened.
    validators: Vec<[Option<String>; 2]>,
    has_changed: bool,
    received_bytes: u64,
}

impl State {
    fn final_failure(&self) -> Option<&Failure> {
        let (_, failure) = self.latest_failure.as_ref()?;
        (self.failures >= FINAL_FAILURES && matches!(failure, Failure::Lasting(..))).then_some(failure)
    }
}

fn pause_after(failure: &Failure, failures: u32) -> Duration {
    let asked = if let Failure::Passing(_, pause) = failure { *pause } else { Duration::ZERO };
    asked.max(FIRST_PAUSE * (1 << failures.min(MOST_DOUBLINGS)))
}

impl HttpSource {
    /// Asks for the file's first bytes. While that fails for a reason that may pass, it is tried for three seconds.
    pub async fn open(url: &str) -> Result<Self> {
        let mut failures = 0;
        loop {
            match Remote::open(url).await {
                Ok(remote) => return Ok(Self(Arc::new(remote))),
                Err(failure @ Failure::Passing(..)) if failures + 1 < TRIES_TO_OPEN => {
                    failures += 1;
                    Delay::new(pause_after(&failure, failures)).await;
                }
                Err(failure) => return Err(Error::io(Path::new(url), failure.into())),
            }
        }
    }

    /// All that the server has sent so far.
    pub fn received_bytes(&self) -> u64 {
        self.0.state().received_bytes
    }

    /// Whether another file has taken this one's place. All reads fail from then on; open it again.
    pub fn has_changed(&self) -> bool {
        self.0.state().has_changed
    }

    /// Whether the server has kept refusing, as for a file that is gone. All reads fail from then on.
    pub fn has_given_up(&self) -> bool {
        self.0.state().final_failure().is_some()
    }

    /// Why its latest requests have failed, in words for a user. None once one has got through.
    pub fn trouble(&self) -> Option<String> {
        let state = self.0.state();
        let (_, failure) = state.latest_failure.clone().filter(|_| state.failures >= TROUBLING_FAILURES)?;
        Some(io::Error::from(failure).to_string())
    }
}

impl Remote {
    async fn open(url: &str) -> Result<Self, Failure> {
        const REFUSAL: &str = "the server cannot be reached, or does not let this site read from it (CORS)";
        let download = Download::start(url, &(0..FIRST_BYTES), REFUSAL).await?;
        let (body, validator) = (download.reply.body(&(0..FIRST_BYTES))?, download.reply.validator());
        let most = match body {
            Body::Part { .. } => FIRST_BYTES,
            Body::Whole => MOST_WHOLE_BYTES + 1,
            Body::Beyond => 0,
        };
        if body == Body::Whole && download.reply.length().is_none_or(|length| length > FIRST_BYTES) {
            log::warn!("{url}: the server ignores range requests, so all of the file has to be loaded");
        }
        let start = download.read(0..most, drop).await?;
        let received_bytes = start.len() as u64;
        let length = match body {
            Body::Part { file_length } => file_length.or(format::stated_length(&start)).unwrap_or(received_bytes),
            _ if received_bytes > MOST_WHOLE_BYTES => return Err(Failure::ignored_ranges()),
            _ => received_bytes,
        };
        let state = Mutex::new(State { validators: vec![validator], received_bytes, ..State::default() });
        Ok(Self { url: url.to_owned(), length, start, state })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Until no read waits.
    async fn send_requests(self: Arc<Self>) {
        loop {
            let pause = {
                let state = self.state();
                let failed = state.latest_failure.as_ref();
                failed.and_then(|(at, failure)| pause_after(failure, state.failures).checked_sub(at.elapsed()))
            };
            if let Some(pause) = pause {
                Delay::new(pause).await;
                continue;
            }
            let next = {
                let mut state = self.state();
                state.waiting.retain(|(_, answer)| !answer.is_canceled());
                let next = queue::take_joined(&mut state.waiting);
                state.senders -= usize::from(next.is_none());
                next
            };
            let Some((range, reads)) = next else { return };
            self.serve(range, reads).await;
        }
    }

    async fn serve(&self, range: Range<u64>, mut reads: Reads<Answer>) {
        let sent_at = Instant::now();
        let outcome = {
            let all_dropped = join_all(reads.iter_mut().map(|(_, answer)| answer.cancellation()));
            match select(pin!(self.fetch(&range)), all_dropped).await {
                Either::Left((outcome, _)) => outcome,
                Either::Right(_) => return,
            }
        };
        let mut state = self.state();
        match &outcome {
            Ok(_) => (state.failures, state.latest_failure) = (0, None),
            Err(_) if state.latest_failure.as_ref().is_some_and(|(at, _)| *at > sent_at) => {}
            Err(failure) => {
                state.failures += 1;
                state.latest_failure = Some((Instant::now(), failure.clone()));
            }
        }
        drop(state);
        for (own, answer) in reads {
            let within = (own.start - range.start) as usize..(own.end - range.start) as usize;
            _ = answer
                .send(outcome.as_ref().map(|bytes| bytes[within].to_vec()).map_err(|failure| failure.clone().into()));
        }
    }

    /// All of a range. A server may send less than it is asked for, and is then asked for the rest.
    async fn fetch(&self, range: &Range<u64>) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < range.end - range.start {
            if self.state().has_changed {
                return Err(Failure::Lasting(io::ErrorKind::InvalidData, CHANGED.to_owned()));
            }
            let (more, validator) = self.fetch_once(range.start + bytes.len() as u64..range.end).await?;
            let is_known = self.state().validators.contains(&validator);
            if !is_known || more.is_empty() {
                // A copy of the same file, as after it is published again, has another date and tag.
                let identity = &self.start[..self.start.len().min(IDENTIFYING_BYTES)];
                let (found, validator) = self.fetch_once(0..identity.len() as u64).await?;
                let mut state = self.state();
                if found != identity {
                    state.has_changed = true;
                    continue;
                }
                state.validators.push(validator);
            }
            if more.is_empty() {
                return Err(Failure::Lasting(io::ErrorKind::InvalidData, "the file is cut short".to_owned()));
            }
            bytes.extend(more);
        }
        Ok(bytes)
    }

    async fn fetch_once(&self, range: Range<u64>) -> Result<(Vec<u8>, [Option<String>; 2]), Failure> {
        let download = Download::start(&self.url, &range, "the connection is lost").await?;
        let validator = download.reply.validator();
        let within = match download.reply.body(&range)? {
            Body::Part { .. } => 0..range.end - range.start,
            // Some caches answer so until they hold the file.
            Body::Whole => range,
            Body::Beyond => 0..0,
        };
        Ok((download.read(within, |count| self.state().received_bytes += count).await?, validator))
    }
}

impl Source for HttpSource {
    fn length(&self) -> u64 {
        self.0.length
    }

    fn read(&self, range: Range<u64>) -> Reading<'_> {
        let held = self.0.start.length();
        let known = self.0.start[range.start.min(held) as usize..range.end.min(held) as usize].to_vec();
        let (missing, mut state) = (range.start.max(held)..range.end, self.0.state());
        if missing.is_empty() {
            return Box::pin(ready(Ok(known)));
        }
        if let Some(failure) = state.final_failure() {
            return Box::pin(ready(Err(failure.clone().into())));
        }
        let (answer, answered) = oneshot::channel();
        state.waiting.push((missing, answer));
        if state.senders < MOST_IN_FLIGHT {
            state.senders += 1;
            // It starts once the caller's turn is over, and so finds the reads that the caller has yet to start.
            spawn_local(self.0.clone().send_requests());
        }
        Box::pin(async move {
            let fetched = answered.await.map_err(io::Error::other)??;
            Ok(if known.is_empty() { fetched } else { [known, fetched].concat() })
        })
    }

    fn name(&self) -> Option<&Path> {
        Some(Path::new(&self.0.url))
    }
}

impl std::fmt::Debug for HttpSource {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("HttpSource").field("url", &self.0.url).field("length", &self.0.length).finish()
    }
}
