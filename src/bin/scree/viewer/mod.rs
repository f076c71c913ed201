//! `scree view`: the event loop, and getting over a lost device.
//!
//! The [`Editor`] holds all state and needs no GPU. [`Graphics`] draws it, and can be made anew at any time.
//!
//! Each of these uses only those before it: `handling`, `core`, `tools`, `panels`, `editor`, `graphics`.

mod core;
mod editor;
mod graphics;
mod handling;
mod panels;
#[cfg(test)]
mod tests;
mod tools;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use self::core::config::Config;
use self::core::requests::Leave;
use crate::arguments::View;
use editor::Editor;
use graphics::Graphics;

/// A device that fails this often, each time this soon after the last, is given up.
const MOST_FAILURES: u32 = 4;
const FAILURE_MEMORY: Duration = Duration::from_secs(30);

struct Application {
    editor: Editor,
    graphics: Option<Graphics>,
    window: Option<Arc<Window>>,
    next_frame: Option<Instant>,
    /// How many in a row, and when the last was.
    failures: (u32, Instant),
    outcome: Result<()>,
}

pub fn run(View { file, drawing }: View) -> Result<()> {
    // A wrong name on the command line is answered there.
    file.iter().try_for_each(|file| file.metadata().map(drop).with_context(|| file.display().to_string()))?;
    let builder = &mut EventLoop::builder();
    // The default menu would take Command+Q, and quit without asking.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(builder, false);
    let Ok(event_loop) = builder.build() else {
        bail!("cannot open a window: there is no display. `scree render -o picture.png` draws without one");
    };
    let mut editor = Editor::new(drawing, Config::of_user());
    editor.open(file);
    let mut application = Application {
        editor,
        graphics: None,
        window: None,
        next_frame: None,
        failures: (0, Instant::now()),
        outcome: Ok(()),
    };
    let ended = event_loop.run_app(&mut application);
    // The loop may have broken off without its last event.
    application.rescue();
    application.outcome.and(ended.map_err(Into::into))
}

impl Application {
    fn start(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let size = self.editor.drawing.size.map(|size| Size::from(PhysicalSize::new(size.x, size.y)));
        let attributes = Window::default_attributes()
            .with_title("Scree")
            .with_inner_size(size.unwrap_or(LogicalSize::new(1400, 820).into()));
        let window = match &self.window {
            Some(window) => window.clone(),
            None => self.window.insert(Arc::new(event_loop.create_window(attributes)?)).clone(),
        };
        // A window can have only one surface.
        self.graphics = None;
        self.graphics = Some(Graphics::open(event_loop, window, &mut self.editor)?);
        self.next_frame = Some(Instant::now());
        Ok(())
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let is_asked_for = self.editor.screen.restarts_device;
        let outcome = match &mut self.graphics {
            Some(graphics) => graphics.frame(&mut self.editor),
            None if self.window.is_some() => self.start(event_loop).map(|()| Some(Duration::ZERO)),
            None => Ok(None),
        };
        let delay = match outcome {
            Ok(delay) => delay,
            Err(error) => {
                let earlier = if self.failures.1.elapsed() < FAILURE_MEMORY { self.failures.0 } else { 0 };
                self.failures = (earlier + u32::from(!is_asked_for), Instant::now());
                if self.failures.0 >= MOST_FAILURES {
                    return Err(error);
                }
                log::warn!("the graphics device is started anew. {error:#}");
                self.graphics = None;
                // A driver that is resetting needs time.
                Some(Duration::from_secs(earlier.into()))
            }
        };
        self.next_frame = delay.and_then(|delay| Instant::now().checked_add(delay));
        Ok(())
    }

    /// Keeps unsaved work that the user was not asked about.
    fn rescue(&mut self) {
        self.editor.wait_for_saving();
        if !self.editor.screen.quits && self.editor.document.is_unsaved() {
            self.editor.screen.quits = true;
            match self.editor.rescue() {
                Ok(file) => log::warn!("the unsaved scene is in {}", file.display()),
                Err(error) => log::error!("the unsaved scene could not be kept: {error:#}"),
            }
        }
    }

    fn conclude(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() || self.editor.screen.quits {
            (self.graphics, self.window) = (None, None);
            self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(outcome);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let outcome = self.start(event_loop);
        self.conclude(event_loop, outcome);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let mut outcome = Ok(());
        match event {
            WindowEvent::RedrawRequested => outcome = self.frame(event_loop),
            WindowEvent::CloseRequested => self.editor.leave(Leave::Quit),
            WindowEvent::Destroyed if self.window.is_some() => {
                outcome = Err(anyhow::anyhow!("the window was destroyed"))
            }
            // The user may have come back from editing the file.
            WindowEvent::Focused(true) => self.editor.reload_bindings(),
            _ => {}
        }
        if event != WindowEvent::RedrawRequested
            && self.graphics.as_mut().is_some_and(|graphics| graphics.take_event(&event))
        {
            self.next_frame = Some(Instant::now());
        }
        self.conclude(event_loop, outcome);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.rescue();
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.next_frame.take_if(|at| *at <= Instant::now()).is_some() {
            self.window.iter().for_each(|window| window.request_redraw());
        }
        event_loop.set_control_flow(self.next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }
}
