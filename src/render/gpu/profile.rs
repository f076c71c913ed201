//! All that depends on the device: what to ask it for, and the constants that suit its kind.

use wgpu::Features;

use super::layout::MOST_STEPS;
use crate::error::{Error, Result};
use crate::render::settings::{Atomics, Raster, RendererSettings, ViewSettings};

const WIDE_ATOMICS: Features = Features::SHADER_INT64.union(Features::SHADER_INT64_ATOMIC_MIN_MAX);
/// The culling kernel's, with a pool of one bank.
pub(crate) const STORAGE_BUFFERS: u32 = 8;
pub(crate) const MOST_POOL_BANKS: u32 = 8;

const LONGEST_SOFTWARE_EDGE: f32 = super::layout::LONGEST_SOFTWARE_EDGE as f32;

impl RendererSettings {
    /// The features and limits that Scree would like from this adapter. Add your own, and request the device.
    ///
    /// With [`RendererSettings::asks_for_defaults`] these are the default limits and no optional feature, which are enough.
    pub fn device_descriptor(&self, adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        let mut descriptor = wgpu::DeviceDescriptor { label: Some("scree"), ..Default::default() };
        if !self.asks_for_defaults {
            let (features, limits) = (adapter.features(), adapter.limits());
            // Scree has no use for block compression, but a host may count on it being asked for.
            descriptor.required_features = features & (Features::TIMESTAMP_QUERY | Features::TEXTURE_COMPRESSION_BC);
            if features.contains(WIDE_ATOMICS) && self.atomics != Atomics::Bits32 {
                descriptor.required_features |= WIDE_ATOMICS;
            }
            if adapter.get_info().backend == wgpu::Backend::Dx12 {
                descriptor.required_features |= features & Features::MEMORY_DECORATION_COHERENT;
            }
            descriptor.required_limits = wgpu::Limits {
                max_storage_buffer_binding_size: limits.max_storage_buffer_binding_size,
                max_texture_array_layers: limits.max_texture_array_layers,
                max_buffer_size: limits.max_buffer_size,
                max_texture_dimension_2d: limits.max_texture_dimension_2d,
                max_storage_buffers_per_shader_stage: (limits.max_storage_buffers_per_shader_stage)
                    .clamp(STORAGE_BUFFERS, STORAGE_BUFFERS + MOST_POOL_BANKS - 1),
                ..descriptor.required_limits
            };
        }
        descriptor
    }
}

/// Whether an `atomicLoad` sees what other workgroups of its dispatch have written. For DirectX it becomes a plain load.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AtomicLoads {
    Fresh,
    /// Only in a buffer that is declared `@coherent`.
    FreshIfDeclared,
    /// The device lacks that declaration, so its workgroups cannot share a queue.
    Stale,
}

/// What a device offers, and how to use it well.
#[derive(Clone, Copy)]
pub(crate) struct Profile {
    pub wide_atomics: bool,
    pub atomic_loads: AtomicLoads,
    /// Whether timestamps can be read only once their frame has finished, as on Apple's GPUs.
    pub has_late_timestamps: bool,
    /// The largest buffer that can be bound whole.
    pub binding_bytes: u64,
    pub pool_banks: u32,
    pub largest_side: u32,
    pub most_layers: u32,
    /// Steps per pixel that the hardware rasteriser is known to resolve.
    pub subpixels: f32,
    /// Of the persistent kernel. None for as many as its queues may need.
    pub workgroups: Option<u32>,
    pub idle_rounds: u32,
    pub software_edge: f32,
    /// Of a workgroup of the compute rasteriser: 8 to 64.
    pub raster_lanes: u32,
}

/// A profile's constants after a view's overrides.
pub(crate) struct Constants {
    pub step_budget: u32,
    pub idle_rounds: u32,
    pub polls: u32,
    pub software_edge: f32,
}

impl Profile {
    pub fn of(device: &wgpu::Device, settings: &RendererSettings) -> Result<Self> {
        let (info, limits) = (device.adapter_info(), device.limits());
        let has_wide_atomics = device.features().contains(WIDE_ATOMICS);
        let has_coherence = device.features().contains(Features::MEMORY_DECORATION_COHERENT);
        let lacks = |what: &str| Err(Error::Device(format!("the device on {} lacks {what}", info.name)));
        if settings.atomics == Atomics::Bits64 && !has_wide_atomics {
            return lacks("64-bit buffer atomics");
        }
        if limits.max_storage_buffers_per_shader_stage < STORAGE_BUFFERS || limits.max_compute_workgroup_size_x < 64 {
            return lacks("compute shaders with 8 storage buffers");
        }
        const AMD_NVIDIA_INTEL_MESA: [u32; 4] = [0x1002, 0x10de, 0x8086, 0x10005];
        // Direct3D promises 8 bits and Vulkan only 4. Snapping more coarsely than needed is safe.
        let has_8_bits = info.backend == wgpu::Backend::Dx12 || AMD_NVIDIA_INTEL_MESA.contains(&info.vendor);
        let (workgroups, idle_rounds, software_edge) = match info.device_type {
            // The driver's own rasteriser is software too, and wins only on large triangles.
            wgpu::DeviceType::Cpu => (None, 16, LONGEST_SOFTWARE_EDGE),
            wgpu::DeviceType::DiscreteGpu => (Some(1024), 256, 32.0),
            _ => (Some(256), 256, 32.0),
        };
        Ok(Self {
            wide_atomics: has_wide_atomics && settings.atomics != Atomics::Bits32,
            atomic_loads: match info.backend {
                wgpu::Backend::Dx12 if has_coherence => AtomicLoads::FreshIfDeclared,
                // A browser does not tell what it runs on, and Firefox translates shaders as wgpu does.
                wgpu::Backend::Dx12 | wgpu::Backend::BrowserWebGpu => AtomicLoads::Stale,
                _ => AtomicLoads::Fresh,
            },
            has_late_timestamps: info.backend == wgpu::Backend::Metal,
            // Shaders index with 32 bits, and some back ends count bytes in them.
            binding_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31),
            pool_banks: (limits.max_storage_buffers_per_shader_stage - STORAGE_BUFFERS + 1).min(MOST_POOL_BANKS),
            largest_side: limits.max_texture_dimension_2d.min(1 << 15),
            most_layers: limits.max_texture_array_layers,
            subpixels: if has_8_bits { 256.0 } else { 16.0 },
            workgroups,
            idle_rounds,
            software_edge,
            // A CPU runs eight lanes at a time, and each eight would load the cluster again.
            raster_lanes: if info.device_type == wgpu::DeviceType::Cpu { 8 } else { 64 },
        })
    }

    /// For queues that hold this many entries.
    pub fn workgroups(&self, settings: &ViewSettings, nodes: u32, clusters: u32) -> u32 {
        // On a CPU they run one after another, so their step budgets must add up, and each costs time even if it finds nothing.
        // A budget lasts for over 8,000 nodes, or 6,000 groups of a dozen clusters.
        let needed = ((nodes + clusters) / 4096).clamp(64, 2048);
        settings.tuning.workgroups.or(self.workgroups).unwrap_or(needed).clamp(1, 65_535)
    }

    pub fn constants(&self, settings: &ViewSettings) -> Constants {
        let tuning = &settings.tuning;
        Constants {
            step_budget: tuning.step_budget.unwrap_or(MOST_STEPS).min(MOST_STEPS),
            idle_rounds: self.idle_rounds,
            polls: tuning.polls.unwrap_or(32).min(256),
            software_edge: match settings.raster {
                Raster::Auto => tuning.software_edge_px.unwrap_or(self.software_edge).min(LONGEST_SOFTWARE_EDGE),
                Raster::Software => LONGEST_SOFTWARE_EDGE,
                Raster::Hardware => -1.0,
            },
        }
    }
}
