//! A view's lamps and environment on the GPU.

use glam::{DVec3, UVec2, UVec3};
use wgpu::{TextureFormat, TextureUsages};

use super::targets;
use crate::environment::{BLURRED_SIZE, Environment, LAYERS};
use crate::light::{Light, LightKind};
use crate::render::gpu::layout::{LAMP_TILE, MATERIAL_TILE};
use crate::render::gpu::records::Lamp;
use crate::render::gpu::{self, Bindings, Slot, Uploader};
use crate::render::settings::Lighting;

pub(crate) struct Lamps {
    buffer: wgpu::Buffer,
    /// Which reach each tile: see `shaders/common/lamps.wgsl`.
    sets: wgpu::Buffer,
    /// With its sharp texture and its blurred one.
    environment: Option<(Environment, [wgpu::TextureView; 2])>,
}

impl Lamps {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            buffer: gpu::uniform_buffer::<[Lamp; Lighting::MOST_LIGHTS]>(device, "lamps"),
            sets: gpu::storage_buffer(device, "lamp sets", 0),
            environment: None,
        }
    }

    /// Makes room for the sets of so many lamps in a picture of this size.
    pub fn prepare(&mut self, device: &wgpu::Device, count: usize, size: UVec2) {
        let sets =
            u64::from(targets::tiles(size).element_product()) * u64::from((MATERIAL_TILE / LAMP_TILE).pow(2) + 1);
        let bytes = 4 * sets * (1 + count.div_ceil(32) as u64);
        if count != 0 && self.sets.size() < bytes {
            self.sets = gpu::storage_buffer(device, "lamp sets", bytes);
        }
    }

    /// Those with the numbers in `casting` come first, in that order.
    pub fn upload(&mut self, uploader: &mut Uploader, lighting: &Lighting, casting: &[usize], eye: DVec3) {
        let others = (0..lighting.lights.len()).filter(|number| !casting.contains(number));
        let lamps = casting.iter().copied().chain(others).map(|number| lamp(&lighting.lights[number], eye));
        uploader.write(&self.buffer, 0, &Vec::from_iter(lamps));
        if self.environment.as_ref().map(|(environment, _)| environment) != lighting.environment.as_ref() {
            self.environment = lighting.environment.clone().map(|environment| {
                let create = |size: UVec2, layers| {
                    gpu::texture(
                        uploader.device,
                        size,
                        layers,
                        TextureFormat::Rgba16Float,
                        TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
                    )
                };
                let [sharp, blurred] = [create(environment.0.size, None), create(BLURRED_SIZE, Some(LAYERS as u32))];
                uploader.write_texture(
                    sharp.texture(),
                    UVec3::ZERO,
                    environment.0.size,
                    bytemuck::cast_slice(&environment.0.sharp),
                );
                environment.0.blurred.iter().zip(0..).for_each(|(texels, layer)| {
                    uploader.write_texture(
                        blurred.texture(),
                        UVec3::Z * layer,
                        BLURRED_SIZE,
                        bytemuck::cast_slice(texels),
                    )
                });
                (environment, [sharp, blurred])
            });
        }
    }

    pub fn bind(&self, bindings: &mut Bindings) {
        bindings.buffer(&[Slot::Lamps], &self.buffer);
        bindings.buffer(&[Slot::LampSets, Slot::LampSetsOut], &self.sets);
        if let Some((_, [sharp, blurred])) = &self.environment {
            bindings.texture(Slot::Environment, sharp);
            bindings.texture(Slot::BlurredEnvironment, blurred);
        }
    }
}

/// One that is not finite stays dark.
fn lamp(light: &Light, eye: DVec3) -> Lamp {
    let (cone_scale, cone_offset) = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let [inner, outer] = [inner_angle, outer_angle].map(|angle| angle.to_radians().cos());
            let scale = (inner - outer).max(1e-3).recip();
            (scale, -outer * scale)
        }
        LightKind::Point | LightKind::Directional => (0.0, 1.0),
    };
    let lamp = Lamp {
        position: (light.position - eye).as_vec3().into(),
        inverse_squared_range: if light.kind == LightKind::Directional { -1.0 } else { light.range.powi(-2) },
        color: light.color.max(glam::Vec3::ZERO).into(),
        cone_scale,
        direction: light.direction.normalize_or(glam::Vec3::NEG_Y).into(),
        cone_offset,
    };
    if bytemuck::cast_slice::<_, f32>(&[lamp]).iter().all(|value| value.is_finite()) {
        lamp
    } else {
        bytemuck::Zeroable::zeroed()
    }
}
