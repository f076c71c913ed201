//! A `.scree` file on a web server, read by range requests (RFC 9110, section 14).
//!
//! `queue` and `reply` decide, and know nothing of a browser. `fetch` and `source` act.

#[cfg(target_family = "wasm")]
mod fetch;
mod queue;
mod reply;
#[cfg(target_family = "wasm")]
mod source;

#[cfg(target_family = "wasm")]
pub use source::HttpSource;
