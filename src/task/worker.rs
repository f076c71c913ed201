//! A thread that stays, and works through jobs in order.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::guarded;
use crate::error::{Error, Result};

/// A resident thread that turns each job into a result, in the order in which they were sent.
///
/// A job that panics gives [`Error::Panicked`], and the worker goes on. Dropping it stops it and
/// waits for the job in hand.
pub struct Worker<Job, Output> {
    shared: Arc<Shared<Job, Output>>,
    thread: Option<JoinHandle<()>>,
}

struct Shared<Job, Output> {
    state: Mutex<State<Job, Output>>,
    changed: Condvar,
}

struct State<Job, Output> {
    jobs: VecDeque<Job>,
    results: VecDeque<Result<Output>>,
    busy: bool,
    paused: bool,
    stopped: bool,
}

impl<Job, Output> Shared<Job, Output> {
    fn lock(&self) -> MutexGuard<'_, State<Job, Output>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while(&self, condition: impl FnMut(&mut State<Job, Output>) -> bool) -> MutexGuard<'_, State<Job, Output>> {
        self.changed.wait_while(self.lock(), condition).unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut State<Job, Output>)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }

    fn next_job(&self) -> Option<Job> {
        let mut state = self.wait_while(|state| !state.stopped && (state.paused || state.jobs.is_empty()));
        let job = if state.stopped { None } else { state.jobs.pop_front() };
        state.busy = job.is_some();
        job
    }
}

impl<Job: Send + 'static, Output: Send + 'static> Worker<Job, Output> {
    /// Starts a thread of this name.
    pub fn spawn(name: &str, mut work: impl FnMut(Job) -> Result<Output> + Send + 'static) -> Result<Self> {
        let state =
            State { jobs: VecDeque::new(), results: VecDeque::new(), busy: false, paused: false, stopped: false };
        let shared = Arc::new(Shared { state: Mutex::new(state), changed: Condvar::new() });
        let theirs = shared.clone();
        let run = move || {
            while let Some(job) = theirs.next_job() {
                let result = guarded(|| work(job));
                theirs.change(|state| {
                    state.results.push_back(result);
                    state.busy = false;
                });
            }
        };
        let thread = thread::Builder::new().name(name.replace('\0', "")).spawn(run).map_err(Error::Thread)?;
        Ok(Self { shared, thread: Some(thread) })
    }
}

impl<Job, Output> Worker<Job, Output> {
    /// Queues a job. After [`Worker::stop`], its result is [`Error::Cancelled`].
    pub fn send(&self, job: Job) {
        self.shared.change(|state| match state.stopped {
            true => state.results.push_back(Err(Error::Cancelled)),
            false => state.jobs.push_back(job),
        });
    }

    /// The oldest result that has not been taken, if there is one yet.
    pub fn try_receive(&self) -> Option<Result<Output>> {
        self.shared.lock().results.pop_front()
    }

    /// Blocks until no job is in hand or can start.
    pub fn wait_until_idle(&self) {
        drop(self.shared.wait_while(|state| state.busy || !(state.paused || state.jobs.is_empty())));
    }

    /// Starts no more jobs until [`Worker::resume`]. The one in hand is finished.
    pub fn pause(&self) {
        self.shared.change(|state| state.paused = true);
    }

    /// Goes on after [`Worker::pause`].
    pub fn resume(&self) {
        self.shared.change(|state| state.paused = false);
    }

    /// Finishes the job in hand and ends the thread. Jobs still waiting give [`Error::Cancelled`].
    pub fn stop(&mut self) {
        self.shared.change(|state| state.stopped = true);
        if let Some(thread) = self.thread.take() {
            // Jobs are guarded, so only a destructor can have panicked, after all work was done.
            _ = thread.join();
        }
        self.shared.change(|State { jobs, results, .. }| results.extend(jobs.drain(..).map(|_| Err(Error::Cancelled))));
    }
}

impl<Job, Output> Drop for Worker<Job, Output> {
    fn drop(&mut self) {
        self.stop();
    }
}

impl<Job, Output> std::fmt::Debug for Worker<Job, Output> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Worker").finish_non_exhaustive()
    }
}
