//! What Linux tells of this process.

/// A number from one of its files, or NaN.
pub fn process_figure(file: &str, key: &str) -> f64 {
    let text = std::fs::read_to_string(format!("/proc/self/{file}")).unwrap_or_default();
    text.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok()).unwrap_or(f64::NAN)
}

pub fn peak_megabytes() -> f64 {
    process_figure("status", "VmHWM:") * 1024.0 / 1e6
}
