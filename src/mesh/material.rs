//! How a surface looks.

use super::gloss::{Clearcoat, Sheen, Specular, Volume};
use super::map::Map;

/// That of glass, and of most plastics.
const PLAIN_IOR: f32 = 1.5;

/// A metallic-roughness material, as in glTF. Each map multiplies its factor.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The name it had in its file; may be empty.
    pub name: String,
    /// Linear red, green, blue and alpha. Vertex colours multiply it.
    pub base_color: [f32; 4],
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, from 0 (a mirror) to 1.
    pub roughness: f32,
    /// The radiance that it gives off, in linear red, green and blue.
    pub emissive: [f32; 3],
    /// What its alpha means.
    pub alpha: Alpha,
    /// The share of the light that passes through it, as through glass of its base colour. Rough glass blurs.
    pub transmission: f32,
    /// Whether the back of a triangle is drawn too.
    pub double_sided: bool,
    /// Whether its base colour is shown as it is, without light or tone mapping.
    pub unlit: bool,
    /// sRGB-encoded colour, and alpha.
    pub base_color_map: Option<Map>,
    /// Roughness in green, and metallic in blue.
    pub metallic_roughness_map: Option<Map>,
    /// Normals in tangent space, with red toward the image's right and green toward its top.
    pub normal_map: Option<Map>,
    /// Multiplies the normal map's tilt.
    pub normal_scale: f32,
    /// The share of the sky's light that reaches the surface, in red.
    pub occlusion_map: Option<Map>,
    /// How much of the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// sRGB-encoded.
    pub emissive_map: Option<Map>,
    /// In red.
    pub transmission_map: Option<Map>,
    /// The index of refraction of what is no metal. It sets how much that reflects, and how glass bends and blurs.
    pub ior: f32,
    /// The strength and the colour of the highlight.
    pub specular: Specular,
    /// A varnish.
    pub clearcoat: Clearcoat,
    /// The shimmer of cloth.
    pub sheen: Sheen,
    /// The inside of glass.
    pub volume: Volume,
}

/// What a material has a map for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MapRole {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
    Transmission,
    Thickness,
    Specular,
    SpecularColor,
    Coat,
    CoatRoughness,
    CoatNormal,
    SheenColor,
    SheenRoughness,
}

impl MapRole {
    /// In the order of [`Material::maps`], in which the shaders number them.
    pub const ALL: [Self; 14] = [
        Self::BaseColor,
        Self::MetallicRoughness,
        Self::Normal,
        Self::Occlusion,
        Self::Emissive,
        Self::Transmission,
        Self::Thickness,
        Self::Specular,
        Self::SpecularColor,
        Self::Coat,
        Self::CoatRoughness,
        Self::CoatNormal,
        Self::SheenColor,
        Self::SheenRoughness,
    ];

    #[cfg(any(feature = "import", feature = "bake"))]
    pub fn holds_colors(self) -> bool {
        matches!(self, Self::BaseColor | Self::Emissive | Self::SpecularColor | Self::SheenColor)
    }
}

/// What a [`Material`]'s alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is there where its alpha is at least this.
    Mask(f32),
    /// How much the surface covers what is behind it.
    Blend,
}

/// How a surface's pixels get into the picture. A cluster holds one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Opacity {
    Solid,
    Masked,
    SeeThrough,
}

impl Material {
    /// Every map that it has, of whatever kind. It is for numbering their images anew.
    pub fn each_map_mut(&mut self) -> impl Iterator<Item = &mut Map> {
        self.maps_mut().into_iter().flatten()
    }

    /// Without those maps of its gloss and its glass whose image is not among so many. They are no error, since a program
    /// may take images away and know nothing of such maps.
    #[cfg(any(feature = "import", feature = "bake"))]
    pub(crate) fn fitted_to(&self, image_count: usize) -> Self {
        let mut fitted = self.clone();
        for map in &mut fitted.maps_mut()[MapRole::Transmission as usize..] {
            map.take_if(|map| map.image >= image_count);
        }
        fitted
    }

    /// One for each of [`MapRole::ALL`].
    pub(crate) fn maps(&self) -> [Option<Map>; MapRole::ALL.len()] {
        [
            self.base_color_map,
            self.metallic_roughness_map,
            self.normal_map,
            self.occlusion_map,
            self.emissive_map,
            self.transmission_map,
            self.volume.thickness_map,
            self.specular.strength_map,
            self.specular.color_map,
            self.clearcoat.strength_map,
            self.clearcoat.roughness_map,
            self.clearcoat.normal_map,
            self.sheen.color_map,
            self.sheen.roughness_map,
        ]
    }

    pub(crate) fn maps_mut(&mut self) -> [&mut Option<Map>; MapRole::ALL.len()] {
        [
            &mut self.base_color_map,
            &mut self.metallic_roughness_map,
            &mut self.normal_map,
            &mut self.occlusion_map,
            &mut self.emissive_map,
            &mut self.transmission_map,
            &mut self.volume.thickness_map,
            &mut self.specular.strength_map,
            &mut self.specular.color_map,
            &mut self.clearcoat.strength_map,
            &mut self.clearcoat.roughness_map,
            &mut self.clearcoat.normal_map,
            &mut self.sheen.color_map,
            &mut self.sheen.roughness_map,
        ]
    }

    /// Whether it needs more to be lit than metallic, roughness and the factors of its glass.
    pub(crate) fn is_glossy(&self) -> bool {
        self.ior != PLAIN_IOR
            || self.specular != Specular::default()
            || self.clearcoat.strength > 0.0
            || self.sheen.color != [0.0; 3]
            || self.transmission_map.or(self.volume.thickness_map).is_some()
    }

    #[cfg(any(feature = "import", feature = "bake"))]
    pub(crate) fn has_finite_factors(&self) -> bool {
        let Self { specular, clearcoat, sheen, volume, .. } = self;
        let factors: [&[f32]; 7] = [
            &self.base_color,
            &self.emissive,
            &specular.color,
            &sheen.color,
            &volume.attenuation_color,
            &[self.metallic, self.roughness, self.transmission, self.normal_scale, self.occlusion_strength, self.ior],
            &[
                specular.strength,
                clearcoat.strength,
                clearcoat.roughness,
                clearcoat.normal_scale,
                sheen.roughness,
                volume.thickness,
            ],
        ];
        factors.into_iter().flatten().all(|factor| factor.is_finite()) && !volume.attenuation_distance.is_nan()
    }

    pub(crate) fn has_maps(&self) -> bool {
        self.maps().iter().any(Option::is_some)
    }

    pub(crate) fn opacity(&self) -> Opacity {
        match self.alpha {
            _ if self.transmission > 0.0 => Opacity::SeeThrough,
            Alpha::Blend => Opacity::SeeThrough,
            Alpha::Mask(_) => Opacity::Masked,
            Alpha::Opaque => Opacity::Solid,
        }
    }
}

impl Default for Material {
    /// Light grey and matte, seen from both sides.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: [0.6, 0.58, 0.55, 1.0],
            metallic: 0.0,
            roughness: 0.6,
            emissive: [0.0; 3],
            alpha: Alpha::Opaque,
            transmission: 0.0,
            double_sided: true,
            unlit: false,
            base_color_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emissive_map: None,
            transmission_map: None,
            ior: PLAIN_IOR,
            specular: Specular::default(),
            clearcoat: Clearcoat::default(),
            sheen: Sheen::default(),
            volume: Volume::default(),
        }
    }
}
