//! The engine of `<scree-viewer>`. The scripts in `element` give it a canvas, gestures and time, and show what it reports.
//!
//! Each of these uses only those before it: `content`, `instances`, `screen`, `stage`, `review`, `session`, `viewer`.
#![cfg(target_family = "wasm")]

mod content;
mod instances;
mod notices;
mod playback;
mod review;
mod screen;
mod session;
mod stage;
mod viewer;

/// What it has in common with the desktop's program, so that both steer, measure and light alike.
#[path = "../../../src/bin/scree"]
#[allow(dead_code, reason = "some of it serves only the desktop")]
mod program {
    #[path = "viewer/handling/mod.rs"]
    pub mod handling;
    #[path = "commands/publish/manifest.rs"]
    pub mod manifest;
    #[path = "survey/numbers.rs"]
    pub mod numbers;
    pub mod staging;
}

use program::*;

/// Once, before any viewer. A panic ends them all, and may come in a task that no script waits for.
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn start(on_panic: js_sys::Function) {
    thread_local!(static LISTENER: std::cell::OnceCell<js_sys::Function> = const { std::cell::OnceCell::new() });
    LISTENER.with(|listener| _ = listener.set(on_panic));
    std::panic::set_hook(Box::new(|panic| {
        LISTENER.with(|listener| {
            _ = listener.get().map(|own| own.call1(&wasm_bindgen::JsValue::NULL, &panic.to_string().into()))
        });
    }));
    notices::start_logging();
}
