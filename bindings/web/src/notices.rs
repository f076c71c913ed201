//! Keeps the library's warnings until the page shows them.

use std::sync::Mutex;

static UNSHOWN: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("scree")
    }

    fn log(&self, record: &log::Record) {
        if let Some(mut unshown) = UNSHOWN.lock().ok().filter(|_| self.enabled(record.metadata())) {
            unshown.push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

pub fn start_logging() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

pub fn take() -> Vec<String> {
    UNSHOWN.lock().map(|mut unshown| std::mem::take(&mut *unshown)).unwrap_or_default()
}
