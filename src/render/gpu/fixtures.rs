//! Resources that never change.

use glam::UVec2;
use wgpu::util::DeviceExt;
use wgpu::{AddressMode, FilterMode};

use super::bindings::{Bindings, STEP_STRIDE, Slot};
use crate::render::layout::MOST_TAPS;

/// More than any pass needs.
const STEPS: u32 = 32;

pub(in crate::render) struct Fixtures {
    /// The numbers from zero, each at its own offset.
    steps: wgpu::Buffer,
    map_sampler: wgpu::Sampler,
    panorama_sampler: wgpu::Sampler,
    /// These stand in for textures that a frame lacks, and that its shaders then do not read.
    blank: wgpu::TextureView,
    pub blank_layers: wgpu::TextureView,
}

impl Fixtures {
    pub fn new(device: &wgpu::Device, is_anisotropic: bool) -> Self {
        let numbers: Vec<u32> = (0..STEPS).flat_map(|step| [step; STEP_STRIDE as usize / 4]).collect();
        let steps = wgpu::util::BufferInitDescriptor {
            label: Some("steps"),
            contents: bytemuck::cast_slice(&numbers),
            usage: wgpu::BufferUsages::UNIFORM,
        };
        let linear = wgpu::SamplerDescriptor {
            address_mode_u: AddressMode::Repeat,
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        };
        let blank = |layers| {
            super::texture(
                device,
                UVec2::ONE,
                layers,
                1,
                wgpu::TextureFormat::Rgba8Unorm,
                wgpu::TextureUsages::TEXTURE_BINDING,
            )
        };
        Self {
            steps: device.create_buffer_init(&steps),
            panorama_sampler: device.create_sampler(&linear),
            map_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_v: AddressMode::Repeat,
                anisotropy_clamp: if is_anisotropic { MOST_TAPS as u16 } else { 1 },
                ..linear
            }),
            blank: blank(None),
            blank_layers: blank(Some(1)),
        }
    }

    pub fn bindings(&self) -> Bindings<'_> {
        let mut bindings = Bindings::default();
        bindings.buffer(&[Slot::Step], &self.steps);
        bindings.sampler(Slot::MapSampler, &self.map_sampler);
        bindings.sampler(Slot::PanoramaSampler, &self.panorama_sampler);
        bindings.texture(Slot::BlurredEnvironment, &self.blank_layers);
        [Slot::Glow, Slot::LayerColors, Slot::LayerDensities, Slot::Environment]
            .into_iter()
            .for_each(|slot| bindings.texture(slot, &self.blank));
        bindings
    }
}
