//! For programs without a device or a frame loop of their own. These are the only calls that submit work and wait for the GPU.
//!
//! ```no_run
//! use scree::{Camera, Output, RendererSettings, Sides, glam::*, headless::Gpu};
//!
//! let gpu = Gpu::open(None, &RendererSettings::default())?;
//! let mut renderer = gpu.create_renderer(&RendererSettings::default())?;
//! let asset = renderer.add_asset(&scree::Asset::open("scan.scree")?)?;
//! renderer.add_instance(asset, 0, DAffine3::IDENTITY, Sides::ByMaterial)?;
//! let mut view = renderer.create_view(UVec2::new(640, 480));
//! view.settings.outputs.depth = true;
//! gpu.settle(&mut renderer, &mut view, &Camera::looking_at(DVec3::Z, DVec3::ZERO), None)?;
//! let distances = gpu.read_output(&view, Output::Depth)?;
//! # Ok::<(), scree::Error>(())
//! ```

mod adapter;
mod arrays;
mod frames;
mod picture;
pub(crate) mod read;
mod shot;

use std::sync::{Arc, OnceLock};

use glam::UVec2;
use wgpu::TextureUsages;

use crate::camera::Camera;
use crate::error::{Error, Result};
use crate::mesh::Image;
use crate::render::gpu::{self, Pipelines, Profile};
use crate::render::{ColorTarget, Output, Renderer, RendererSettings, Statistics, View};
pub use arrays::{Array, Values};
pub use frames::Frame;
pub use picture::{Picture, PictureFormat};
pub use read::read_texture;
pub use shot::Shot;

/// A device that Scree has opened. Its errors come back from [`Gpu::check`], where wgpu would panic.
pub struct Gpu {
    /// What the device is on.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    pub(crate) pipelines: Pipelines,
    /// The first that the device reported.
    failure: Arc<OnceLock<Failure>>,
}

enum Failure {
    Error(String),
    Loss(String),
}

impl Gpu {
    /// Opens the best adapter, or the best whose name holds `wanted`, with what suits these settings. Among several
    /// of the best kind, `"#0"` is the first and `"#1"` the second.
    pub fn open(wanted: Option<&str>, settings: &RendererSettings) -> Result<Self> {
        Self::open_in(&Self::instance(wgpu::InstanceDescriptor::new_without_display_handle()), None, wanted, settings)
    }

    /// An instance for [`Gpu::open_in`]. wgpu's environment variables apply. GL is left out: it has too few bindings, and
    /// does not round exactly.
    ///
    /// wgpu does not validate indirect calls on it, which would take a hidden dispatch for each. Scree's own keep to
    /// the device's limits. If yours may not, make the instance yourself.
    pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
        // Older validation layers cannot read the debug information of shaders.
        let flags = descriptor.flags - wgpu::InstanceFlags::DEBUG - wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
        let mut descriptor = wgpu::InstanceDescriptor { flags, ..descriptor }.with_env();
        descriptor.backends &= wgpu::Backends::PRIMARY;
        wgpu::Instance::new(descriptor)
    }

    /// Like [`Gpu::open`], among the adapters of an instance that can draw to a surface.
    pub fn open_in(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
        wanted: Option<&str>,
        settings: &RendererSettings,
    ) -> Result<Self> {
        let adapter = adapter::choose(instance, surface, wanted)?;
        let opened = pollster::block_on(adapter.request_device(&settings.device_descriptor(&adapter)));
        let (device, queue) = opened
            .map_err(|error| Error::Device(format!("cannot use the adapter {}: {error}", adapter.get_info().name)))?;
        Profile::of(&device, settings)?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(Failure::Error(error.to_string()))));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(Failure::Loss(message)));
        Ok(Self { adapter, device, queue, pipelines: Pipelines::default(), failure })
    }

    /// The adapter and its driver.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({:?}, {})", info.name, info.backend, [info.driver, info.driver_info].join(" ").trim())
    }

    /// Whether it runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Fails once the device has reported an error, or has been lost.
    pub fn check(&self) -> Result<()> {
        let name = || self.adapter.get_info().name;
        match self.failure.get() {
            None => Ok(()),
            Some(Failure::Error(message)) => Err(Error::Device(format!("{}: {message}", name()))),
            Some(Failure::Loss(message)) if message.is_empty() => Err(Error::lost_device(&name())),
            Some(Failure::Loss(message)) => Err(Error::lost_device(&format!("{}: {message}", name()))),
        }
    }

    /// A renderer that shares its compiled shaders with all others from here.
    pub fn create_renderer(&self, settings: &RendererSettings) -> Result<Renderer> {
        let mut renderer = Renderer::new(&self.device, &self.queue, settings)?;
        renderer.pipelines = self.pipelines.clone();
        Ok(renderer)
    }

    /// A texture to draw into, sample and read.
    pub fn create_picture(&self, size: UVec2, format: wgpu::TextureFormat) -> wgpu::TextureView {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING;
        gpu::texture(&self.device, size, None, format, usage)
    }

    /// Draws one frame, and waits for it.
    pub fn draw(
        &self,
        renderer: &mut Renderer,
        view: &mut View,
        camera: &Camera,
        color: Option<ColorTarget>,
    ) -> Result<Frame> {
        self.checked(frames::draw(&self.queue, renderer, view, camera, color))
    }

    /// Draws frames until one has [settled](Statistics::settled), and gives its statistics. After 1,000 it logs a warning
    /// and gives the last one's. Without a colour target they cost less, and anti-aliasing does not converge.
    pub fn settle(
        &self,
        renderer: &mut Renderer,
        view: &mut View,
        camera: &Camera,
        color: Option<ColorTarget>,
    ) -> Result<Statistics> {
        frames::settle(renderer, |renderer| self.draw(renderer, view, camera, color))
    }

    /// See [`read_texture`].
    pub fn read_texture(&self, texture: &wgpu::Texture) -> Result<Vec<u8>> {
        self.checked(read_texture(&self.device, &self.queue, texture))
    }

    /// A picture of [`Gpu::create_picture`] in the format `Rgba8UnormSrgb` or `Rgba8Unorm`.
    pub fn read_picture(&self, picture: &wgpu::TextureView) -> Result<Image> {
        self.checked(read::read_picture(&self.device, &self.queue, picture.texture()))
    }

    /// One of the outputs of the view's latest frame.
    pub fn read_output(&self, view: &View, output: Output) -> Result<Array> {
        let texture = view
            .output(output)
            .ok_or_else(|| Error::Invalid(format!("the frame did not write the output {output:?}")))?;
        let size = UVec2::new(texture.width(), texture.height());
        Ok(Array::decode(output, size, &self.read_texture(texture)?, view.near() as f32))
    }

    /// The device's own report tells more than what followed from it.
    fn checked<T>(&self, result: Result<T>) -> Result<T> {
        self.check().and(result)
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Gpu").field(&self.name()).finish()
    }
}
