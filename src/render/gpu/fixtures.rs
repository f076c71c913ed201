//! Resources that never change.

use glam::UVec2;
use wgpu::util::DeviceExt;
use wgpu::{AddressMode, FilterMode, TextureFormat};

use super::argument::Argument;
use super::bindings::{Bindings, Slot};
use super::resources;

pub(crate) struct Fixtures {
    argument_values: wgpu::Buffer,
    /// It repeats across, and clamps at the top and the bottom.
    sampler: wgpu::Sampler,
    /// These stand in for textures that a frame lacks, and that its shaders then do not read.
    blank: wgpu::TextureView,
    blank_layers: wgpu::TextureView,
    blank_words: wgpu::TextureView,
}

impl Fixtures {
    pub fn new(device: &wgpu::Device) -> Self {
        let words = Argument::all_values();
        let argument_values = wgpu::util::BufferInitDescriptor {
            label: Some("argument values"),
            contents: bytemuck::cast_slice(&words),
            usage: wgpu::BufferUsages::UNIFORM,
        };
        let linear = wgpu::SamplerDescriptor {
            address_mode_u: AddressMode::Repeat,
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        };
        let blank = |layers, format| {
            resources::texture(device, UVec2::ONE, layers, format, wgpu::TextureUsages::TEXTURE_BINDING)
        };
        Self {
            argument_values: device.create_buffer_init(&argument_values),
            sampler: device.create_sampler(&linear),
            blank: blank(None, TextureFormat::Rgba8Unorm),
            blank_layers: blank(Some(1), TextureFormat::Rgba8Unorm),
            blank_words: blank(None, TextureFormat::Rgba8Uint),
        }
    }

    pub fn bindings(&self) -> Bindings {
        let mut bindings = Bindings::default();
        bindings.arguments(&self.argument_values);
        bindings.sampler(Slot::AtlasSampler, &self.sampler);
        bindings.sampler(Slot::PanoramaSampler, &self.sampler);
        bindings.texture(Slot::Atlas, &self.blank_layers);
        bindings.texture(Slot::BlurredEnvironment, &self.blank_layers);
        bindings.texture(Slot::Gloss, &self.blank_words);
        for slot in [
            Slot::Glow,
            Slot::LayerColors,
            Slot::LayerDensities,
            Slot::Environment,
            Slot::Openness,
            Slot::Bloom,
            Slot::Lines,
        ] {
            bindings.texture(slot, &self.blank);
        }
        bindings
    }
}
