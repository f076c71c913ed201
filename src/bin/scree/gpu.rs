//! Chooses an adapter and opens a device on it.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail};
use scree::glam::UVec2;
use scree::{Renderer, RendererSettings, wgpu};
use wgpu::{DeviceType, TextureUsages};

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// An empty renderer that keeps the shaders of all before it.
    pub shaders: RefCell<Renderer>,
    /// The first error that the device reported.
    failure: Arc<OnceLock<String>>,
}

/// wgpu's environment variables apply. GL is left out: it has too few bindings, and does not round exactly.
pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // Older validation layers cannot read the debug information of shaders.
    let flags = descriptor.flags - wgpu::InstanceFlags::DEBUG;
    let mut descriptor = wgpu::InstanceDescriptor { flags, ..descriptor }.with_env();
    descriptor.backends &= wgpu::Backends::PRIMARY;
    wgpu::Instance::new(descriptor)
}

impl Gpu {
    pub fn headless(wanted: Option<&str>, settings: &RendererSettings) -> Result<Self> {
        Self::open(&instance(wgpu::InstanceDescriptor::new_without_display_handle()), None, wanted, settings)
    }

    /// `wanted` is part of an adapter's name.
    pub fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
        wanted: Option<&str>,
        settings: &RendererSettings,
    ) -> Result<Self> {
        let adapter = choose(instance, surface, wanted)?;
        let opened = pollster::block_on(adapter.request_device(&settings.device_descriptor(&adapter)));
        let (device, queue) =
            opened.map_err(|error| anyhow!("cannot use the adapter {}: {error}", adapter.get_info().name))?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(format!("the device was lost: {message}")));
        Ok(Self { shaders: Renderer::new(&device, &queue, settings)?.into(), adapter, device, queue, failure })
    }

    /// The adapter and its driver.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({:?}, {})", info.name, info.backend, [info.driver, info.driver_info].join(" ").trim())
    }

    /// Whether it runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == DeviceType::Cpu
    }

    /// Fails once the device has reported an error.
    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(anyhow!("{}: {failure}", self.adapter.get_info().name)))
    }

    /// A texture to draw into, sample and read.
    pub fn picture(&self, size: UVec2, format: wgpu::TextureFormat) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        texture.create_view(&wgpu::TextureViewDescriptor::default())
    }

    /// The texels of a texture with four bytes to each, top row first.
    pub fn read(&self, texture: Option<&wgpu::Texture>) -> Result<Vec<[u8; 4]>> {
        let read =
            scree::read_texture(&self.device, &self.queue, texture.context("the frame did not write that texture")?);
        self.check()?;
        Ok(read?.as_chunks().0.to_vec())
    }

    pub fn wait_until_idle(&self) -> Result<()> {
        let polled = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        polled.map(drop).context("waiting for the GPU")
    }
}

/// A pass that starts from a target of zeros.
pub fn color_pass(encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> wgpu::RenderPass<'static> {
    let ops = wgpu::Operations::default();
    let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
    let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}

fn choose(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>, wanted: Option<&str>) -> Result<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let needs = wgpu::DownlevelFlags::COMPUTE_SHADERS
        | wgpu::DownlevelFlags::FRAGMENT_WRITABLE_STORAGE
        | wgpu::DownlevelFlags::VERTEX_STORAGE;
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(needs)
            && surface.is_none_or(|surface| adapter.is_surface_supported(surface))
    });
    if adapters.is_empty() {
        bail!(
            "no usable graphics adapter: Scree needs a Vulkan, Metal or DirectX 12 driver. On Debian and Ubuntu, the package mesa-vulkan-drivers has one that needs no GPU"
        );
    }
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let wanted = wanted.map(str::to_owned).or_else(|| std::env::var("WGPU_ADAPTER_NAME").ok()).unwrap_or_default();
    let saves_power = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
    let rank = |adapter: &wgpu::Adapter| match adapter.get_info().device_type {
        DeviceType::IntegratedGpu if saves_power => 0,
        DeviceType::DiscreteGpu => 1,
        DeviceType::IntegratedGpu => 2,
        DeviceType::VirtualGpu | DeviceType::Other => 3,
        DeviceType::Cpu => 4,
    };
    let matching =
        adapters.into_iter().filter(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase()));
    matching.min_by_key(rank).ok_or_else(|| anyhow!("no adapter's name contains {wanted:?}; there are {names:?}"))
}
