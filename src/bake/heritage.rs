//! What a triangle of any level knows of the source that it stands for.

use glam::I16Vec4;

/// The default is that of a source triangle.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Heritage {
    /// Which of the meshes that are baked together it belongs to.
    pub member: u32,
    /// Twice the area of the wires, hairs and leaves that it stands for. Zero on any other surface.
    pub thin_area: f32,
    /// The mean squared difference, in shading and colour, of detail that is finer than its residuals.
    pub roughness: f32,
    /// For the third of the triangle at each corner.
    pub residuals: [Residual; 3],
}

/// What to add to a triangle's interpolated values to get the source's, averaged over a third of it.
///
/// With these, each level is fitted to the source and measured against it, at a cost that follows the level's size.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Residual {
    /// These two are in fixed point.
    pub normal: I16Vec4,
    pub color: I16Vec4,
    pub uv: I16Vec4,
}
