//! A view's light and shadows.

use glam::{DVec3, Quat, Vec3};

use crate::environment::Environment;
use crate::light::Light;
use crate::spatial::Bounds;

/// A sun, and a sky over a ground. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// Toward the sun, in a world with +Y up.
    pub sun_direction: Vec3,
    /// The irradiance on a surface that faces the sun.
    pub sun_color: Vec3,
    /// Its diameter in degrees, up to 90, which makes the edges of its shadows soft. The default is the real sun's 0.53.
    pub sun_size: f32,
    /// What lies all around, unless there is an [`environment`](Lighting::environment).
    pub sky: Sky,
    /// The radiance from straight above, outdoors.
    pub sky_color: Vec3,
    /// The radiance from below the horizon, outdoors.
    pub ground_color: Vec3,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// Whether each frame also brightens a picture that is full of dim surfaces, up to three times, and darkens a white one a little.
    /// Shadows, ambient occlusion and lamps do not enter that.
    pub adapts_exposure: bool,
    /// A colour that shows behind the scene as it is, in place of the surroundings. It gives no light.
    pub background: Option<Vec3>,
    /// Takes the place of the sky and the ground, as a light and as the background.
    pub environment: Option<Environment>,
    /// Turns the studio or the [`environment`](Lighting::environment), but neither the sun nor the sky.
    pub surroundings_turn: Quat,
    /// Lights besides the sun, in the world; at most [`Lighting::MOST_LIGHTS`]. Each costs some work at the pixels within its range.
    /// They cast shadows only with [`Shadows::lamps`].
    pub lights: Vec<Light>,
}

impl Lighting {
    /// The most [`Lighting::lights`].
    pub const MOST_LIGHTS: usize = 1024;

    /// For showing a single model: a [studio](Sky::Studio), whose key light is a large sun.
    pub fn studio() -> Self {
        Self {
            sun_direction: Vec3::new(-0.62, 0.72, 0.42),
            sun_color: Vec3::new(1.95, 1.86, 1.72),
            sun_size: 6.0,
            sky: Sky::Studio,
            ..Self::default()
        }
    }
}

/// Built-in surroundings, as a light and as the background.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sky {
    /// A sky over a ground, in the colours of the [`Lighting`].
    Outdoors,
    /// A dim room with soft lights on every side, and a slate backdrop.
    Studio,
}

/// A level disc that is in no output but the picture. As a [floor](crate::ViewSettings::floor), it shows only the sun's
/// shadows and the ambient occlusion on it, over the background.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Floor {
    /// In the world.
    pub center: DVec3,
    /// It fades over the last third of this.
    pub radius: f64,
}

impl Floor {
    /// On which a thing in this box stands, with room for its shadow. None for an empty box.
    pub fn under(bounds: Bounds) -> Option<Self> {
        let size = bounds.size();
        let radius = size.x.hypot(size.z) + 1.5 * size.y;
        (!bounds.is_empty()).then(|| Self { center: bounds.center().with_y(bounds.min.y), radius })
    }

    /// How far apart its lines are as a [grid](crate::ViewSettings::grid): a power of ten. Every tenth is stronger.
    pub fn grid_step(&self) -> f64 {
        10f64.powf((self.radius.max(1e-20) / 8.0).log10().floor())
    }
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            sun_direction: Vec3::new(-0.5, 0.7, 0.45),
            sun_color: Vec3::new(2.6, 2.4, 2.05),
            sun_size: 0.53,
            sky: Sky::Outdoors,
            sky_color: Vec3::new(0.42, 0.55, 0.78),
            ground_color: Vec3::new(0.31, 0.29, 0.26),
            exposure: 1.0,
            adapts_exposure: false,
            background: None,
            environment: None,
            surroundings_turn: Quat::IDENTITY,
            lights: Vec::new(),
        }
    }
}

/// Virtual shadow maps: pages whose texels follow the picture's pixels, each kept for as long as nothing in it changes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadows {
    /// Whether there are any. A frame without a colour target keeps them up to date too, so turn them off in a view that is never lit.
    pub enabled: bool,
    /// The largest geometric error of what casts them, in texels. While a pose keeps moving, its shadows may lag by half as much.
    pub error_texels: f32,
    /// About the most texels across the picture's longer side, from 64 on. `None` is one for each pixel, and more are never used.
    pub resolution: Option<u32>,
    /// How far from the camera they reach. `None` is to the scene's end; less saves time.
    pub distance: Option<f64>,
    /// How many point and spot lights cast them, up to [`Shadows::MOST_LAMPS`]: those whose light looks largest. The default is none.
    pub lamps: u32,
}

impl Shadows {
    /// The most [`Shadows::lamps`]. With the sun, 32 lights cast shadows.
    pub const MOST_LAMPS: u32 = 31;
}

impl Default for Shadows {
    fn default() -> Self {
        Self { enabled: true, error_texels: 1.0, resolution: None, distance: None, lamps: 0 }
    }
}

/// Darkens the light of the sky or the panorama where nearby surfaces hide it, as far as the picture shows them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AmbientOcclusion {
    /// Whether there is any. The default is none.
    pub enabled: bool,
    /// How far a surface may be and still count, as a share of the picture's height, up to 1. So it suits a scene of any
    /// scale. It is never more than 256 pixels, so that a large picture can be drawn in tiles.
    pub radius: f32,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self { enabled: false, radius: 0.15 }
    }
}
