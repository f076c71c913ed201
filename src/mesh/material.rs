//! How a surface looks.

/// A metallic-roughness material.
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
    /// Whether the back of a triangle is drawn too.
    pub double_sided: bool,
}

impl Default for Material {
    /// Light grey and matte, seen from both sides.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: [0.6, 0.58, 0.55, 1.0],
            metallic: 0.0,
            roughness: 0.6,
            double_sided: true,
        }
    }
}
