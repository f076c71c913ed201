//! Polls reads, many at once, so that no frame waits for a source: on a thread, or in a browser between frames.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::thread::JoinHandle;

use futures_util::future::{AbortHandle, BoxFuture, abortable, poll_fn};
use futures_util::{StreamExt, stream};

use crate::error::Result;
use crate::task::guarded;

/// Enough to hide a network's latency.
const MOST_AT_ONCE: usize = 32;

type Job = BoxFuture<'static, ()>;

#[derive(Default)]
struct State {
    waiting: VecDeque<Job>,
    running: usize,
    is_paused: bool,
    waker: Option<Waker>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        if let Some(waker) = state.waker.take() {
            waker.wake();
        }
        self.changed.notify_all();
    }

    fn next_job(&self, context: &Context) -> Poll<Option<Job>> {
        let mut state = lock(&self.state);
        if state.is_paused || state.waiting.is_empty() {
            state.waker = Some(context.waker().clone());
            return Poll::Pending;
        }
        state.running += 1;
        Poll::Ready(state.waiting.pop_front())
    }

    async fn run_jobs(&self) {
        let run = |job: Job| async move {
            job.await;
            self.change(|state| state.running -= 1);
        };
        stream::poll_fn(|context| self.next_job(context)).for_each_concurrent(MOST_AT_ONCE, run).await;
    }
}

/// Dropping it gives up all its reads.
pub(crate) struct Loader {
    shared: Arc<Shared>,
    stop: AbortHandle,
    thread: Option<JoinHandle<()>>,
}

/// A read that is under way. Dropping it gives it up.
pub(crate) struct Load<T> {
    outcome: Arc<Mutex<Option<Result<T>>>>,
    stop: AbortHandle,
}

#[cfg(not(target_family = "wasm"))]
fn run_in_background(work: impl Future<Output = ()> + Send + 'static) -> Result<Option<JoinHandle<()>>> {
    let thread = std::thread::Builder::new().name("scree pages".to_owned()).spawn(move || pollster::block_on(work));
    thread.map(Some).map_err(crate::Error::Thread)
}

#[cfg(target_family = "wasm")]
fn run_in_background(work: impl Future<Output = ()> + 'static) -> Result<Option<JoinHandle<()>>> {
    wasm_bindgen_futures::spawn_local(work);
    Ok(None)
}

impl Loader {
    pub fn spawn() -> Result<Self> {
        let shared = Arc::new(Shared::default());
        let theirs = shared.clone();
        let (work, stop) = abortable(async move { theirs.run_jobs().await });
        Ok(Self { shared, stop, thread: run_in_background(async move { _ = work.await })? })
    }

    /// Reads start in the order of the calls. A panic in one becomes its error.
    pub fn start<T: Send + 'static>(&self, read: impl Future<Output = Result<T>> + Send + 'static) -> Load<T> {
        let outcome = Arc::new(Mutex::new(None));
        let theirs = outcome.clone();
        let (job, stop) = abortable(async move {
            let mut read = pin!(read);
            let poll = |context: &mut Context| {
                guarded(|| Ok(read.as_mut().poll(context))).unwrap_or_else(|panic| Poll::Ready(Err(panic)))
            };
            let result = poll_fn(poll).await;
            *lock(&theirs) = Some(result);
        });
        self.shared.change(|state| state.waiting.push_back(Box::pin(async move { _ = job.await })));
        Load { outcome, stop }
    }

    /// While it is paused no read starts. Those that have started go on.
    pub fn pause(&self, is_paused: bool) {
        self.shared.change(|state| state.is_paused = is_paused);
    }

    /// Without a thread, the reads could not go on meanwhile, so it does not wait.
    pub fn wait_until_idle(&self) {
        if self.thread.is_none() {
            return;
        }
        let is_busy = |state: &mut State| state.running > 0 || !(state.is_paused || state.waiting.is_empty());
        drop(self.shared.changed.wait_while(lock(&self.shared.state), is_busy));
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.pause(true);
        self.stop.abort();
        if let Some(thread) = self.thread.take() {
            // Reads are guarded, so only a source's destructor can have panicked.
            _ = thread.join();
        }
    }
}

impl<T> Load<T> {
    /// Its result, once.
    pub fn take(&self) -> Option<Result<T>> {
        lock(&self.outcome).take()
    }
}

impl<T> Drop for Load<T> {
    fn drop(&mut self) {
        self.stop.abort();
    }
}
