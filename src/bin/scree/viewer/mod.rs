//! `scree view`: a window with an orbit camera.

mod orbit;
mod window;

use anyhow::{Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use crate::arguments::{Drawing, View};
use crate::content::Content;
use window::Viewer;

struct Application {
    content: Content,
    drawing: Drawing,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

pub fn run(View { file, drawing }: View) -> Result<()> {
    let event_loop = EventLoop::new();
    let content = match &event_loop {
        // A wrong file name is the likelier mistake, and the more useful message.
        Err(_) if file.as_ref().is_none_or(|file| file.exists()) => None,
        _ => Some(Content::load_whole(file.as_deref(), &drawing)?),
    };
    let (event_loop, content) = event_loop.ok().zip(content).ok_or_else(|| {
        anyhow!("cannot open a window: there is no display. `scree render -o picture.png` draws without one")
    })?;
    let mut application = Application { content, drawing, viewer: None, outcome: Ok(()) };
    event_loop.run_app(&mut application)?;
    application.outcome
}

impl Application {
    fn end(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        (self.viewer, self.outcome) = (None, outcome);
        event_loop.exit();
    }
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Viewer::open(event_loop, &mut self.content, &self.drawing) {
            Ok(viewer) => self.viewer = Some(viewer),
            Err(error) => self.end(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match self.viewer.as_mut().map(|viewer| viewer.handle(event)) {
            Some(Ok(false)) => self.end(event_loop, Ok(())),
            Some(Err(error)) => self.end(event_loop, Err(error)),
            Some(Ok(true)) | None => {}
        }
    }
}
