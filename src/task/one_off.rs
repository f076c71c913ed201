//! Work that runs once, on a thread of its own.

use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::{Progress, guarded};
use crate::error::{Error, Result};

/// A handle to work in the background. Wait for it, await it, or give it a continuation.
///
/// A panic in the work arrives as [`Error::Panicked`]. Dropping the handle cancels the work.
///
/// ```
/// use scree::{BakeSettings, Mesh, Task};
///
/// let task = Task::spawn(|progress| {
///     scree::bake_with_progress(&Mesh::rock(1, 16).into(), &BakeSettings::default(), progress)
/// });
/// println!("{:.0}% done", 100.0 * task.progress());
/// assert_eq!(task.wait()?.info().triangles, 2048);
/// # Ok::<(), scree::Error>(())
/// ```
#[must_use = "dropping a task cancels it"]
pub struct Task<T> {
    shared: Arc<Shared<T>>,
    progress: Progress,
}

struct Shared<T> {
    state: Mutex<State<T>>,
    finished: Condvar,
}

struct State<T> {
    is_finished: bool,
    result: Option<Result<T>>,
    waker: Option<Waker>,
}

impl<T> Shared<T> {
    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn finish(&self, result: Result<T>) {
        let waker =
            std::mem::replace(&mut *self.lock(), State { is_finished: true, result: Some(result), waker: None }).waker;
        self.finished.notify_all();
        waker.into_iter().for_each(Waker::wake);
    }
}

impl<T> State<T> {
    fn take(&mut self) -> Result<T> {
        self.result.take().unwrap_or_else(|| Err(Error::Invalid("the task's result has been taken".to_owned())))
    }
}

impl<T: Send + 'static> Task<T> {
    /// Starts the work. It should call [`Progress::report`] now and then, as import and bake do.
    ///
    /// In a browser, which has no thread to give it, the work is done before this returns.
    pub fn spawn(work: impl FnOnce(&Progress) -> Result<T> + Send + 'static) -> Self {
        let state = Mutex::new(State { is_finished: false, result: None, waker: None });
        let task = Self { shared: Arc::new(Shared { state, finished: Condvar::new() }), progress: Progress::default() };
        let (shared, progress) = (task.shared.clone(), task.progress.clone());
        let run = move || shared.finish(guarded(|| work(&progress)).inspect(|_| _ = progress.report(1.0)));
        if cfg!(target_family = "wasm") {
            run();
        } else if let Err(cause) = std::thread::Builder::new().name("scree task".to_owned()).spawn(run) {
            task.shared.finish(Err(Error::Thread(cause)));
        }
        task
    }
}

impl<T> Task<T> {
    /// The share of the work that is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.progress.share()
    }

    /// Asks the work to stop. Its result is then [`Error::Cancelled`], unless it was nearly done.
    pub fn cancel(&self) {
        self.progress.cancel();
    }

    /// Whether the result is there.
    pub fn is_finished(&self) -> bool {
        self.shared.lock().is_finished
    }

    /// Blocks until the result is there or the time is up, and tells whether it is there.
    pub fn wait_for(&self, most: Duration) -> bool {
        let waited = self.shared.finished.wait_timeout_while(self.shared.lock(), most, |state| !state.is_finished);
        waited.unwrap_or_else(PoisonError::into_inner).0.is_finished
    }

    /// Blocks until the work has ended.
    pub fn wait(self) -> Result<T> {
        let waited = self.shared.finished.wait_while(self.shared.lock(), |state| !state.is_finished);
        waited.unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Hands the result to `continuation`, on the thread that calls [`Continuation::run_if_ready`].
    pub fn then<'a>(self, continuation: impl FnOnce(Result<T>) + 'a) -> Continuation<'a>
    where
        T: 'a,
    {
        let (progress, mut waiting) = (self.progress.clone(), Some((self, continuation)));
        let step = move || {
            if let Some((task, continuation)) = waiting.take_if(|(task, _)| task.is_finished()) {
                continuation(task.wait());
            }
            waiting.is_none()
        };
        Continuation { step: Box::new(step), progress }
    }
}

impl<T> Future for Task<T> {
    type Output = Result<T>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let mut state = self.shared.lock();
        if state.is_finished {
            return Poll::Ready(state.take());
        }
        state.waker = Some(context.waker().clone());
        Poll::Pending
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// A [`Task`] and what is to be done with its result. Dropping it cancels the task.
#[must_use = "dropping a continuation cancels its task"]
pub struct Continuation<'a> {
    step: Box<dyn FnMut() -> bool + 'a>,
    progress: Progress,
}

impl Continuation<'_> {
    /// Runs the continuation, once, if the task has ended. Tells whether it has run by now. Never blocks.
    pub fn run_if_ready(&mut self) -> bool {
        (self.step)()
    }

    /// The task's progress, through which it can also be cancelled.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }
}

impl<T> std::fmt::Debug for Task<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Task").field("progress", &self.progress()).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for Continuation<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Continuation").field("progress", self.progress()).finish_non_exhaustive()
    }
}
