//! Frames that are each finished before the next starts.

use std::time::{Duration, Instant};

use wgpu::{TextureFormat, TextureUsages};

use super::read::{finish, read_picture};
use crate::camera::Camera;
use crate::error::{Error, NAMELESS_ASSET, Result};
use crate::mesh::Image;
use crate::render::{ColorTarget, Renderer, Statistics, View, gpu};

/// A view that has not settled by then is kept as it is.
const MOST_SETTLING_FRAMES: u32 = 1000;
const LONGEST_WAIT_FOR_REPORT: Duration = Duration::from_secs(60);

/// A frame that the GPU has finished.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// What it did.
    pub statistics: Statistics,
    /// Until its commands were ready to submit.
    pub cpu_time: Duration,
    /// Until the GPU was done with them.
    pub time: Duration,
}

pub(super) fn draw(
    queue: &wgpu::Queue,
    renderer: &mut Renderer,
    view: &mut View,
    camera: &Camera,
    color: Option<ColorTarget>,
) -> Result<Frame> {
    let (start, number, device) = (Instant::now(), view.frames(), renderer.world.device.clone());
    let mut encoder = device.create_command_encoder(&Default::default());
    renderer.draw(&mut encoder, view, camera, color)?;
    let commands = encoder.finish();
    let cpu_time = start.elapsed();
    finish(&device, queue, commands)?;
    let time = start.elapsed();
    // Another thread's poll may have taken the callbacks, and still be running them.
    while start.elapsed() < time + LONGEST_WAIT_FOR_REPORT {
        if let Some(statistics) = renderer.statistics(view).filter(|statistics| statistics.frame == number) {
            return Ok(Frame { statistics: statistics.clone(), cpu_time, time });
        }
        gpu::check_alive(&device, "cannot finish a frame")?;
        std::thread::yield_now();
    }
    Err(Error::Device("the GPU did not report on its frame".to_owned()))
}

/// `draw` draws one frame and waits for it. Gives the last one's statistics.
pub(super) fn settle(
    renderer: &mut Renderer,
    mut draw: impl FnMut(&mut Renderer) -> Result<Frame>,
) -> Result<Statistics> {
    let mut frames = 0;
    loop {
        let statistics = draw(renderer)?.statistics;
        frames += 1;
        if statistics.settled {
            return Ok(statistics);
        }
        if frames == MOST_SETTLING_FRAMES {
            log::warn!("the picture has not settled after {MOST_SETTLING_FRAMES} frames");
            return Ok(statistics);
        }
        renderer.wait_for_pages();
    }
}

impl Renderer {
    /// Draws frames and waits for each, until the view has [settled](Statistics::settled). Gives the last one's picture.
    pub fn capture(&mut self, queue: &wgpu::Queue, view: &mut View, camera: &Camera) -> Result<Image> {
        settle(self, |renderer| draw(queue, renderer, view, camera, None))?;
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = gpu::texture(&self.world.device, view.size, None, TextureFormat::Rgba8UnormSrgb, usage);
        settle(self, |renderer| draw(queue, renderer, view, camera, Some((&target).into())))?;
        self.take_streaming_error().map_or(Ok(()), Err)?;
        if self.world.has_retries_pending() {
            let cause = std::io::Error::other("a read has failed, so the picture lacks detail; it will be tried again");
            return Err(Error::io(NAMELESS_ASSET.as_ref(), cause));
        }
        read_picture(&self.world.device, queue, target.texture())
    }
}
