//! What a [`Material`](super::Material) may have beyond metallic and roughness, as glTF's extensions of the same names define it.

use super::map::Map;

/// Changes the highlight of what is no metal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Specular {
    /// From 0, for none, to 1.
    pub strength: f32,
    /// Multiplies what is reflected head-on, in linear red, green and blue. It may pass 1.
    pub color: [f32; 3],
    /// In alpha.
    pub strength_map: Option<Map>,
    /// sRGB-encoded.
    pub color_map: Option<Map>,
}

/// A thin, colourless varnish over all else.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clearcoat {
    /// From 0, for none, to 1.
    pub strength: f32,
    /// Perceptual, from 0 to 1.
    pub roughness: f32,
    /// In red.
    pub strength_map: Option<Map>,
    /// In green.
    pub roughness_map: Option<Map>,
    /// The material's own normal map does not apply to the coat.
    pub normal_map: Option<Map>,
    /// Multiplies that map's tilt.
    pub normal_scale: f32,
}

/// The light that fibres catch at grazing angles, as on velvet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sheen {
    /// Linear red, green and blue. Black for none.
    pub color: [f32; 3],
    /// Perceptual, from 0 to 1.
    pub roughness: f32,
    /// sRGB-encoded.
    pub color_map: Option<Map>,
    /// In alpha.
    pub roughness_map: Option<Map>,
}

/// What lies within glass that is more than a thin wall.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// How far light travels within it, in its mesh's units. At 0 the glass neither refracts nor absorbs.
    pub thickness: f32,
    /// In green.
    pub thickness_map: Option<Map>,
    /// What is left of white light after `attenuation_distance`, in linear red, green and blue.
    pub attenuation_color: [f32; 3],
    /// In the world's units. It may be infinite.
    pub attenuation_distance: f32,
}

impl Default for Specular {
    fn default() -> Self {
        Self { strength: 1.0, color: [1.0; 3], strength_map: None, color_map: None }
    }
}

impl Default for Clearcoat {
    fn default() -> Self {
        Self {
            strength: 0.0,
            roughness: 0.0,
            strength_map: None,
            roughness_map: None,
            normal_map: None,
            normal_scale: 1.0,
        }
    }
}

impl Default for Volume {
    fn default() -> Self {
        Self { thickness: 0.0, thickness_map: None, attenuation_color: [1.0; 3], attenuation_distance: f32::INFINITY }
    }
}
