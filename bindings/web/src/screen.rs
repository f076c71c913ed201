//! A WebGPU device, and the canvas that it draws on.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};
use futures_channel::oneshot;
use glam::UVec2;
use scree::RendererSettings;
use scree::wgpu::{self, CurrentSurfaceTexture};
use web_sys::HtmlCanvasElement;

pub struct Screen {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub is_software: bool,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
}

/// Why a device is of no more use, in the browser's words.
pub enum End {
    Lost(String),
    /// It has refused some work, and would go on showing a wrong picture or none.
    Failed(String),
}

impl Screen {
    /// With what tells of its end.
    pub async fn open(
        canvas: HtmlCanvasElement,
        settings: &RendererSettings,
    ) -> Result<(Self, oneshot::Receiver<End>)> {
        const NO_ADAPTER: &str = "This browser has WebGPU, but offers no graphics adapter for it. \
            Hardware acceleration may be turned off, or the graphics driver too old.";
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.ok().context(NO_ADAPTER)?;
        // Timing each pass would serve nothing here.
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wgpu::Features::empty(),
            ..settings.device_descriptor(&adapter)
        };
        let (device, queue) =
            adapter.request_device(&descriptor).await.context("The graphics device cannot be opened")?;
        let (listener, end) = oneshot::channel();
        let listener = Arc::new(Mutex::new(Some(listener)));
        let tell_loss = move |end: End| {
            if let Some(listener) = listener.lock().ok().and_then(|mut listener| listener.take()) {
                _ = listener.send(end);
            }
        };
        let tell_failure = tell_loss.clone();
        device.set_device_lost_callback(move |_, cause| tell_loss(End::Lost(cause)));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| tell_failure(End::Failed(error.to_string()))));

        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let configuration = surface.get_default_config(&adapter, 1, 1).context("The canvas cannot be drawn on.")?;
        surface.configure(&device, &configuration);
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Ok((Self { device, queue, is_software, surface, configuration }, end))
    }

    /// What is drawn into it shows once the script has returned. The page stretches it over the element.
    pub fn next_picture(&mut self, size: UVec2) -> Result<wgpu::SurfaceTexture> {
        if size != UVec2::new(self.configuration.width, self.configuration.height) {
            self.configuration.width = size.x;
            self.configuration.height = size.y;
            self.surface.configure(&self.device, &self.configuration);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(picture) | CurrentSurfaceTexture::Suboptimal(picture) => Ok(picture),
            _ => bail!("The canvas cannot be drawn on."),
        }
    }

    /// Like the canvas, so that it needs no other shaders.
    pub fn hidden_picture(&self, size: UVec2) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("hidden picture"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: self.configuration.format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }
}

/// The browser would free its memory only when it next collects garbage.
impl Drop for Screen {
    fn drop(&mut self) {
        self.device.destroy();
    }
}
