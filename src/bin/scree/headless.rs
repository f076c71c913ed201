//! Frames without a window, each finished before the next starts.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use scree::scene::{CameraPath, Link};
use scree::{Camera, Image, Renderer, Statistics, View, wgpu};

use crate::arguments::Drawing;
use crate::content::Content;
use crate::gpu::Gpu;

/// A view that has not settled by then is kept as it is.
const MOST_SETTLING_FRAMES: u32 = 1000;

pub struct Headless<'a> {
    gpu: &'a Gpu,
    drawing: &'a Drawing,
    pub content: Content,
    link: Link,
    renderer: Renderer,
    pub view: View,
    path: CameraPath,
    /// That of the frame that the scene is at.
    pub camera: Camera,
    picture: Option<wgpu::TextureView>,
}

pub struct Frame {
    pub statistics: Statistics,
    /// Until the commands were submitted.
    pub cpu_time: Duration,
    /// Until the device was idle.
    pub time: Duration,
}

impl<'a> Headless<'a> {
    /// At the first frame.
    pub fn new(gpu: &'a Gpu, content: Content, drawing: &'a Drawing) -> Result<Self> {
        let size = drawing.headless_size();
        let path = drawing.camera(&content, size)?;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, &drawing.renderer_settings())?;
        renderer.reuse_shaders(&gpu.shaders.borrow())?;
        let mut view = renderer.create_view(size);
        view.settings = drawing.view_settings(&content)?;
        // A size that the device cannot have is left to the renderer to explain.
        let picture = (size.max_element() <= gpu.device.limits().max_texture_dimension_2d)
            .then(|| gpu.picture(size, wgpu::TextureFormat::Rgba8UnormSrgb));
        let mut headless =
            Self { gpu, drawing, content, link: Link::new(), renderer, view, camera: path.start, path, picture };
        headless.go_to(0, 1).map(|()| headless)
    }

    /// Goes to frame `number` of `count`: back to the first, or on to the next.
    pub fn go_to(&mut self, number: u32, count: u32) -> Result<()> {
        self.play(number == 0).with_context(|| self.content.name.clone())?;
        let (scene, on_path) = (&self.content.scene, self.path.at(f64::from(number) / f64::from((count - 1).max(1))));
        self.camera =
            self.drawing.camera_node(scene).and_then(|node| scene.camera_on(node, &on_path)).unwrap_or(on_path);
        Ok(())
    }

    fn play(&mut self, from_start: bool) -> scree::Result<()> {
        let scene = &mut self.content.scene;
        if from_start {
            scene.end_edit().map(|mut played| scene.revert(&mut played)).transpose()?;
            scene.restart()?;
            scene.begin_edit();
            scene.tick(0.0)?;
            scene.pose()?;
        } else {
            scene.tick(self.drawing.time_step)?;
        }
        if scene.is_animated() {
            self.drawing.follow_lights(scene, &mut self.view.settings.lighting);
        }
        self.link.update(scene, &mut self.renderer).map(drop)
    }

    /// Goes to a frame and draws it whole. Its times include the scene's update.
    pub fn draw_frame(&mut self, number: u32, count: u32) -> Result<Frame> {
        let start = Instant::now();
        self.go_to(number, count)?;
        self.submit(start, true)
    }

    /// Draws the whole frame that the scene is at.
    pub fn draw(&mut self) -> Result<Frame> {
        self.submit(Instant::now(), true)
    }

    /// Draws just its geometry and outputs.
    pub fn draw_unshaded(&mut self) -> Result<Frame> {
        self.submit(Instant::now(), false)
    }

    /// Draws frames without shading until one has all its pages, and a history to cull with.
    pub fn settle(&mut self) -> Result<()> {
        self.repeat(false)
    }

    /// Draws whole frames until anti-aliasing has all its samples.
    pub fn converge(&mut self) -> Result<()> {
        self.repeat(true)
    }

    fn repeat(&mut self, shades: bool) -> Result<()> {
        for _ in 0..MOST_SETTLING_FRAMES {
            if self.submit(Instant::now(), shades)?.statistics.settled {
                return Ok(());
            }
            self.renderer.wait_for_pages();
        }
        log::warn!("the picture has not settled after {MOST_SETTLING_FRAMES} frames");
        Ok(())
    }

    fn submit(&mut self, start: Instant, shades: bool) -> Result<Frame> {
        let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        self.renderer.draw(
            &mut encoder,
            &mut self.view,
            &self.camera,
            self.picture.as_ref().filter(|_| shades).map(Into::into),
        )?;
        let commands = encoder.finish();
        let cpu_time = start.elapsed();
        self.gpu.queue.submit([commands]);
        self.gpu.wait_until_idle()?;
        let time = start.elapsed();
        let statistics =
            self.renderer.statistics(&mut self.view).context("the GPU did not report on its frame")?.clone();
        Ok(Frame { statistics, cpu_time, time })
    }

    /// Fails if a page could not be read. The frames were drawn from coarser geometry in its place.
    pub fn check_streaming(&mut self) -> Result<()> {
        Ok(self.renderer.take_streaming_error().map_or(Ok(()), Err)?)
    }

    /// The latest picture.
    pub fn read_picture(&self) -> Result<Image> {
        Ok(Image::from_pixels(self.view.size, self.gpu.read(self.picture.as_ref().map(wgpu::TextureView::texture))?)?)
    }
}

impl Drop for Headless<'_> {
    fn drop(&mut self) {
        // It cannot fail: both are on this device.
        _ = self.gpu.shaders.borrow_mut().reuse_shaders(&self.renderer);
    }
}
