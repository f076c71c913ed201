//! Results to standard output; progress, warnings and errors to standard error.

use std::io::{ErrorKind, Write};
use std::sync::{LazyLock, Mutex, mpsc};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use log::Level;
use scree::{Progress, Task};

/// Messages go through it, so that they do not tear a bar.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Those that a window has yet to show.
static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
const MOST_KEPT_WARNINGS: usize = 16;

struct Logger {
    /// Whether wgpu's and the drivers' messages are shown too.
    shows_all: bool,
    is_silent: bool,
}

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        self.shows_all || ["scree", env!("CARGO_CRATE_NAME")].iter().any(|own| metadata.target().starts_with(own))
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            let prefix = match record.level() {
                Level::Error => "error: ",
                Level::Warn => "warning: ",
                _ => "",
            };
            let message = printable(&record.args().to_string());
            if !self.is_silent {
                BARS.suspend(|| _ = writeln!(std::io::stderr(), "{prefix}{message}"));
            }
            if let (Level::Warn, Ok(mut kept)) = (record.level(), WARNINGS.lock()) {
                kept.push(message);
                kept.truncate(MOST_KEPT_WARNINGS);
            }
        }
    }

    fn flush(&self) {}
}

pub fn start_logging() {
    start_logger(false);
}

/// A silent one only keeps the warnings.
pub fn start_logger(is_silent: bool) {
    let logger = Logger { shows_all: std::env::var_os("SCREE_LOG").is_some(), is_silent };
    if log::set_logger(Box::leak(Box::new(logger))).is_ok() {
        log::set_max_level(log::LevelFilter::Info);
    }
}

/// The first few since the last call.
pub fn take_warnings() -> Vec<String> {
    WARNINGS.lock().map(|mut kept| std::mem::take(&mut *kept)).unwrap_or_default()
}

/// Names from files must not reach the terminal as control codes.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// Prints a line.
pub fn print(text: &str) -> Result<()> {
    print_own(&printable(text))
}

/// For text that is all the program's own. A reader that has stopped reading is no failure.
pub fn print_own(text: &str) -> Result<()> {
    match BARS.suspend(|| writeln!(std::io::stdout(), "{text}")) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("standard output"),
        _ => Ok(()),
    }
}

/// Runs work under a progress bar, which shows if standard error is a terminal and the work takes a while.
pub fn with_bar<T>(label: String, work: impl FnOnce(&Progress) -> T) -> T {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = BARS.add(ProgressBar::new(STEPS).with_style(style)).with_message(printable(&label));
    let (progress, (working, ended)) = (Progress::default(), mpsc::channel::<()>());
    let (shown, watched) = (bar.clone(), progress.clone());
    // The work goes on without a bar if there is no thread for one.
    let watcher = std::thread::Builder::new().spawn(move || {
        while ended.recv_timeout(Duration::from_millis(100)) == Err(mpsc::RecvTimeoutError::Timeout) {
            shown.set_position((watched.share() * STEPS as f32) as u64);
        }
    });
    let outcome = work(&progress);
    drop(working);
    _ = watcher.map(std::thread::JoinHandle::join);
    bar.finish_and_clear();
    BARS.remove(&bar);
    outcome
}

/// The same on a thread of its own, where a panic becomes an error.
pub fn with_progress<T: Send + 'static>(
    label: String,
    work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
) -> Result<T> {
    Task::spawn(|_| Ok(with_bar(label, work))).wait()?
}
