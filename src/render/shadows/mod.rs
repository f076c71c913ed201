//! A view's shadow map: where its cascades are, and which must be drawn again.

mod fit;

use bytemuck::Zeroable;
use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2};

use crate::camera::Camera;
use crate::render::culling::{Canvas, Culling, Optics};
use crate::render::gpu::layout::CASCADES;
use crate::render::gpu::records::{self, Lens};
use crate::render::gpu::{self, Profile};
use crate::render::settings::ViewSettings;
use crate::render::world::Changes;
use fit::Square;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Stale,
    /// In this frame of the view, which has not reported yet.
    Drawn(u64),
    Complete,
}

#[derive(Clone, Copy)]
struct Cascade {
    square: Square,
    /// Where along the rays its eye is: one half side before any caster.
    eye: f64,
    error_texels: f32,
    state: State,
}

/// All that every cascade depends on.
#[derive(Clone, Copy, Default, PartialEq)]
struct Setup {
    sun_from_world: DMat3,
    side: u32,
    error_texels: f32,
    all_opaque: bool,
    layers: u32,
}

pub(crate) struct ShadowMap {
    pub culling: Culling,
    /// The cascades, one after another.
    pub depths: wgpu::Buffer,
    pub canvas: Option<Canvas>,
    setup: Setup,
    cascades: Vec<Cascade>,
    changes_seen: u64,
    /// Whether the frame has shadows, and a bit for each cascade that it draws.
    pub is_used: bool,
    pub to_draw: u32,
}

impl ShadowMap {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            culling: Culling::new(device),
            depths: gpu::storage_buffer(device, "shadow map", 0),
            canvas: None,
            setup: Setup::default(),
            cascades: Vec::new(),
            changes_seen: 0,
            is_used: false,
            to_draw: 0,
        }
    }

    pub fn side(&self) -> u32 {
        self.setup.side
    }

    pub fn cascade_bytes(&self) -> u64 {
        4 * u64::from(self.setup.side).pow(2)
    }

    pub fn resize(&mut self, device: &wgpu::Device, profile: &Profile, settings: &ViewSettings, size: UVec2) {
        let most = ((profile.binding_bytes / 4 / u64::from(CASCADES)).isqrt() as u32).min(4096);
        let side = settings
            .shadows
            .resolution
            .unwrap_or(size.max_element().next_power_of_two().clamp(512, 2048))
            .max(64)
            .min(most)
            & !1;
        let sun = settings.lighting.sun_direction.normalize_or(glam::Vec3::Y).as_dvec3();
        let sun_from_world = Camera::looking_at(sun, DVec3::ZERO).view_from_world();
        let setup = Setup {
            sun_from_world,
            side,
            error_texels: settings.shadows.error_texels,
            all_opaque: settings.all_opaque,
            layers: settings.layers,
        };
        let old = std::mem::replace(&mut self.setup, setup);
        if old != setup {
            self.cascades.clear();
        }
        if old.side != side {
            self.depths = gpu::storage_buffer(device, "shadow map", self.cascade_bytes() * u64::from(CASCADES));
            self.canvas = Some(Canvas::new(device, profile, UVec2::splat(side)));
        }
    }

    /// Chooses the cascades that the view's frame of this number draws.
    pub fn plan(&mut self, camera: &Camera, size: UVec2, distance: Option<f64>, changes: &Changes, frame: u64) {
        let sun_from_world = DAffine3::from_mat3(self.setup.sun_from_world);
        let needed = fit::needed(
            camera,
            f64::from(size.x) / f64::from(size.y),
            changes.bounds,
            &sun_from_world,
            distance.unwrap_or(f64::INFINITY),
        );
        let seen = std::mem::replace(&mut self.changes_seen, changes.count);
        let error_texels = self.culling.setup(self.setup.error_texels).error;
        let cascades = needed.into_iter().enumerate().map(|(index, needed)| {
            let kept = self.cascades.get(index).copied().filter(|old| old.square.serves(needed));
            let is_touched = |old: &Cascade| {
                changes.any_since(seen, |bounds| old.square.touches(&bounds.transformed(&sun_from_world)))
            };
            kept.filter(|old| old.state != State::Stale && !is_touched(old)).unwrap_or_else(|| {
                let square = kept.map_or_else(|| Square::around(needed, self.setup.side), |old| old.square);
                let eye = changes.bounds.transformed(&sun_from_world).min.z - 1.01 * square.half_side;
                Cascade { square, eye, error_texels, state: State::Drawn(frame) }
            })
        });
        self.cascades = cascades.collect();
        self.to_draw = self
            .cascades
            .iter()
            .zip(0..)
            .map(|(cascade, index)| u32::from(cascade.state == State::Drawn(frame)) << index)
            .sum();
    }

    /// Takes in what a frame's report says of the cascades that were drawn in it.
    pub fn confirm(&mut self, frame: u64, are_complete: bool) {
        for cascade in &mut self.cascades {
            match cascade.state {
                State::Drawn(drawn) if drawn == frame && are_complete => cascade.state = State::Complete,
                State::Drawn(drawn) if drawn <= frame => cascade.state = State::Stale,
                _ => {}
            }
        }
    }

    /// None in a frame that keeps all its cascades.
    pub fn canvas_to_draw(&self) -> Option<&Canvas> {
        self.canvas.as_ref().filter(|_| self.to_draw != 0)
    }

    pub fn is_complete(&self) -> bool {
        !self.is_used || self.cascades.iter().all(|cascade| cascade.state == State::Complete)
    }

    pub fn count(&self) -> u32 {
        if self.is_used { self.cascades.len() as u32 } else { 0 }
    }

    fn optics(&self, cascade: &Cascade) -> Optics {
        let Cascade { square, eye, .. } = cascade;
        Optics {
            eye: self.setup.sun_from_world.transpose() * square.center.extend(*eye),
            view_from_world: self.setup.sun_from_world,
            focal: f64::from(self.setup.side) / (2.0 * square.half_side),
            near: square.half_side,
            is_perspective: false,
            jitter: DVec2::ZERO,
            skew: None,
        }
    }

    pub fn lenses(&self) -> [Lens; CASCADES as usize] {
        std::array::from_fn(|index| {
            self.cascades.get(index).map_or(Lens::zeroed(), |cascade| self.optics(cascade).lens(cascade.error_texels))
        })
    }

    /// For positions that are measured from `eye`.
    pub fn seen_from(&self, eye: DVec3) -> [records::Cascade; CASCADES as usize] {
        let record = |cascade: &Cascade| {
            let (optics, middle) = (self.optics(cascade), f64::from(self.setup.side) / 2.0);
            let linear = DMat3::from_diagonal(DVec3::new(optics.focal, optics.focal, 1.0 / optics.near))
                * optics.view_from_world;
            let from_eye =
                DAffine3::from_mat3_translation(linear, linear * (eye - optics.eye) + DVec3::new(middle, middle, 0.0));
            let texel = optics.focal.recip() as f32;
            records::Cascade {
                from_eye: glam::DMat4::from(from_eye).as_mat4().to_cols_array_2d(),
                texel,
                error: cascade.error_texels * texel,
                padding: [0; 2],
            }
        };
        std::array::from_fn(|index| self.cascades.get(index).map_or(records::Cascade::zeroed(), record))
    }
}
