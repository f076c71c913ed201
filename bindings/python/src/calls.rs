//! What every long call does: it lets other Python threads run, answers Ctrl-C, and raises ordinary exceptions.

use std::ffi::CString;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::time::Duration;

use pyo3::exceptions::{PyFileNotFoundError, PyOSError, PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use scree::{ErrorKind, Progress};

use crate::terminal;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Runs work on a thread of its own, since only the main thread may look for signals.
pub fn long<T: Send>(py: Python, work: impl FnOnce(&Progress) -> anyhow::Result<T> + Send) -> PyResult<T> {
    begin()?;
    let progress = &Progress::default();
    let outcome = py.detach(|| {
        std::thread::scope(|scope| {
            let (working, ended) = mpsc::channel::<()>();
            let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
                let _working = working;
                work(progress)
            })?;
            let mut signals = Ok(());
            while signals.is_ok() && ended.recv_timeout(SIGNAL_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                signals = Python::attach(|py| py.check_signals()).inspect_err(|_| progress.cancel());
            }
            let outcome = worker.join().map_err(|_| PyRuntimeError::new_err("Scree has panicked; please report that"));
            signals.and(outcome)?.map_err(exception)
        })
    });
    warn(py).and(outcome)
}

/// For work that takes no time, once it has its lock.
pub fn short<T: Send>(py: Python, work: impl FnOnce() -> anyhow::Result<T> + Send) -> PyResult<T> {
    begin()?;
    py.detach(work).map_err(exception)
}

/// Call it only within [`long`] or [`short`]: its holder may be waiting for Python's own lock.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Tells assets, and scenes, apart for as long as the process lives.
pub fn unique_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn begin() -> PyResult<()> {
    static PROCESS: OnceLock<u32> = OnceLock::new();
    let first = PROCESS.get_or_init(|| {
        terminal::start_logger(true);
        std::process::id()
    });
    if *first != std::process::id() {
        return Err(PyRuntimeError::new_err(
            "this process was forked after scree3d was used, and has lost its threads; use the start method \"spawn\"",
        ));
    }
    Ok(())
}

fn warn(py: Python) -> PyResult<()> {
    terminal::take_warnings().into_iter().try_for_each(|warning| {
        // The level of whoever called the Python half.
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(warning)?, 2)
    })
}

fn exception(error: anyhow::Error) -> PyErr {
    let message = format!("{error:#}");
    let of_io = |error: &std::io::Error| match error.kind() {
        std::io::ErrorKind::NotFound => ErrorKind::NotFound,
        _ => ErrorKind::Io,
    };
    match error.downcast_ref().map(scree::Error::kind).or(error.downcast_ref().map(of_io)) {
        Some(ErrorKind::NotFound) => PyFileNotFoundError::new_err(message),
        Some(ErrorKind::Io) => PyOSError::new_err(message),
        None | Some(ErrorKind::Content | ErrorKind::Invalid | ErrorKind::StaleHandle) => PyValueError::new_err(message),
        Some(_) => PyRuntimeError::new_err(message),
    }
}
