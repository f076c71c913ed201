//! How a surface looks.

use glam::Affine2;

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
    /// The share of the light that passes through it, as through thin glass of its base colour.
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

/// An image, and how it lies on a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// An index into [`Model::images`](super::Model::images).
    pub image: usize,
    /// Whether it goes by [`Mesh::second_uvs`](super::Mesh::second_uvs).
    pub uses_second_uvs: bool,
    /// Applied to the texture coordinates.
    pub transform: Affine2,
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Whether magnified pixels are squares rather than blended.
    pub nearest: bool,
}

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The edge's pixels.
    Clamp,
    /// The image's mirror image.
    Mirror,
}

/// How a surface's pixels get into the picture. A cluster holds one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Opacity {
    Solid,
    Masked,
    SeeThrough,
}

impl Map {
    /// An image that repeats, on the first texture coordinates as they are.
    pub fn new(image: usize) -> Self {
        Self { image, ..Self::default() }
    }
}

impl Material {
    /// In the order in which the shaders number them.
    pub(crate) fn maps(&self) -> [Option<Map>; 5] {
        [self.base_color_map, self.metallic_roughness_map, self.normal_map, self.occlusion_map, self.emissive_map]
    }

    #[cfg(feature = "bake")]
    pub(crate) fn maps_mut(&mut self) -> [&mut Option<Map>; 5] {
        [
            &mut self.base_color_map,
            &mut self.metallic_roughness_map,
            &mut self.normal_map,
            &mut self.occlusion_map,
            &mut self.emissive_map,
        ]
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
        }
    }
}
