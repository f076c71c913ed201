//! Frames without a window, each finished before the next starts.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use scree::{Camera, CameraPath, Renderer, Statistics, View, wgpu};

use crate::arguments::Drawing;
use crate::content::Content;
use crate::gpu::Gpu;

/// A view that has not settled by then is kept as it is.
const MOST_SETTLING_FRAMES: u32 = 1000;

pub struct Headless<'a> {
    gpu: &'a Gpu,
    renderer: Renderer,
    pub view: View,
    pub path: CameraPath,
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
    pub fn new(gpu: &'a Gpu, content: &Content, drawing: &Drawing) -> Result<Self> {
        let size = drawing.headless_size();
        let path = drawing.camera(content, size)?;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, &drawing.renderer_settings())?;
        renderer.reuse_shaders(&gpu.shaders.borrow())?;
        content.add_to(&mut renderer)?;
        let mut view = renderer.create_view(size);
        view.settings = drawing.view_settings(content)?;
        // A size that the device cannot have is left to the renderer to explain.
        let picture = (size.max_element() <= gpu.device.limits().max_texture_dimension_2d).then(|| {
            let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("picture"),
                size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8UnormSrgb,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
            });
            texture.create_view(&wgpu::TextureViewDescriptor::default())
        });
        Ok(Self { gpu, renderer, view, path, picture })
    }

    /// The camera at frame `number` of `count` along the path.
    pub fn camera(&self, number: u32, count: u32) -> Camera {
        self.path.at(f64::from(number) / f64::from((count - 1).max(1)))
    }

    /// Draws the whole frame.
    pub fn draw(&mut self, camera: &Camera) -> Result<Frame> {
        self.submit(camera, true)
    }

    /// Draws frames without shading until one has all its pages, and a history to cull with.
    pub fn settle(&mut self, camera: &Camera) -> Result<()> {
        self.repeat(camera, false)
    }

    /// Draws whole frames until anti-aliasing has all its samples.
    pub fn converge(&mut self, camera: &Camera) -> Result<()> {
        self.repeat(camera, true)
    }

    fn repeat(&mut self, camera: &Camera, shades: bool) -> Result<()> {
        for _ in 0..MOST_SETTLING_FRAMES {
            if self.submit(camera, shades)?.statistics.settled {
                return Ok(());
            }
            self.renderer.wait_for_pages();
        }
        log::warn!("the picture has not settled after {MOST_SETTLING_FRAMES} frames");
        Ok(())
    }

    fn submit(&mut self, camera: &Camera, shades: bool) -> Result<Frame> {
        let start = Instant::now();
        let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        self.renderer.draw(
            &mut encoder,
            &mut self.view,
            camera,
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

    /// The latest picture, as sRGB with alpha.
    pub fn read_picture(&self) -> Result<Vec<[u8; 4]>> {
        self.read(self.picture.as_ref().map(wgpu::TextureView::texture))
    }

    /// The rows of a texture with four bytes a pixel, top first.
    pub fn read(&self, texture: Option<&wgpu::Texture>) -> Result<Vec<[u8; 4]>> {
        let texture = texture.context("the frame did not write that texture")?;
        let stride = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("pixels"),
            size: u64::from(stride) * u64::from(texture.height()),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.wait_until_idle()?;
        let bytes = buffer.get_mapped_range(..)?;
        Ok(bytes
            .chunks(stride as usize)
            .flat_map(|row| &row.as_chunks().0[..texture.width() as usize])
            .copied()
            .collect())
    }
}

impl Drop for Headless<'_> {
    fn drop(&mut self) {
        // It cannot fail: both are on this device.
        _ = self.gpu.shaders.borrow_mut().reuse_shaders(&self.renderer);
    }
}
