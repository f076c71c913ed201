//! Chooses an adapter.

use wgpu::DeviceType;

use crate::error::{Error, Result};

/// The fastest kind among those that Scree can use, and whose name holds `wanted`; or with `#N`, the Nth of that kind.
pub(super) fn choose(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface>,
    wanted: Option<&str>,
) -> Result<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let needs = wgpu::DownlevelFlags::COMPUTE_SHADERS
        | wgpu::DownlevelFlags::FRAGMENT_WRITABLE_STORAGE
        | wgpu::DownlevelFlags::VERTEX_STORAGE;
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(needs)
            && surface.is_none_or(|surface| adapter.is_surface_supported(surface))
    });
    if adapters.is_empty() {
        return Err(Error::Device(
            "no usable graphics adapter: Scree needs a Vulkan, Metal or DirectX 12 driver. On Debian and Ubuntu, the package mesa-vulkan-drivers has one that needs no GPU".to_owned()));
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
    // Without `dxcompiler.dll`, DirectX has only an old, slow compiler and no 64-bit atomics.
    let rank = |adapter: &wgpu::Adapter| (rank(adapter), adapter.get_info().backend == wgpu::Backend::Dx12);
    adapters.sort_by_key(rank);
    if let Some(number) = wanted.strip_prefix('#').and_then(|digits| digits.parse::<usize>().ok()) {
        let best = rank(&adapters[0]);
        adapters.retain(|adapter| rank(adapter) == best);
        let problem = format!("there is no adapter {wanted}; of the best kind there are {}", adapters.len());
        return adapters.into_iter().nth(number).ok_or(Error::Device(problem));
    }
    let found =
        adapters.into_iter().find(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase()));
    found.ok_or_else(|| Error::Device(format!("no adapter's name contains {wanted:?}; there are {names:?}")))
}
