//! A view's light and shadows.

use glam::Vec3;

use crate::environment::Environment;
use crate::light::Light;

/// A sun, and a sky over a ground. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// Toward the sun, in a world with +Y up.
    pub sun_direction: Vec3,
    /// The irradiance on a surface that faces the sun.
    pub sun_color: Vec3,
    /// The radiance from straight above.
    pub sky_color: Vec3,
    /// The radiance from below the horizon.
    pub ground_color: Vec3,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// Takes the place of the sky and the ground, as a light and as the background.
    pub environment: Option<Environment>,
    /// Lights besides the sun, in the world; at most [`Lighting::MOST_LIGHTS`]. They cast no shadows, and each costs some work at every pixel.
    pub lights: Vec<Light>,
}

impl Lighting {
    /// The most [`Lighting::lights`]. Each is a round of a loop at every pixel.
    pub const MOST_LIGHTS: usize = 1024;
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            sun_direction: Vec3::new(-0.5, 0.7, 0.45),
            sun_color: Vec3::new(2.6, 2.4, 2.05),
            sky_color: Vec3::new(0.42, 0.55, 0.78),
            ground_color: Vec3::new(0.31, 0.29, 0.26),
            exposure: 1.0,
            environment: None,
            lights: Vec::new(),
        }
    }
}

/// The sun's shadows: up to four cascades, each kept for as long as nothing in it changes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadows {
    /// Whether there are any. A frame without a colour target keeps them up to date too, so turn them off in a view that is never lit.
    pub enabled: bool,
    /// The largest geometric error of what casts them, in texels.
    pub error_texels: f32,
    /// Texels along a cascade's side, from 64 to 4,096. `None` follows the view's size, up to 2,048.
    pub resolution: Option<u32>,
    /// How far from the camera they must reach. `None` is to the scene's end; less makes them sharper.
    pub distance: Option<f64>,
}

impl Default for Shadows {
    fn default() -> Self {
        Self { enabled: true, error_texels: 1.0, resolution: None, distance: None }
    }
}
