//! How an image lies on a surface.

use glam::Affine2;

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

impl Map {
    /// An image that repeats, on the first texture coordinates as they are.
    pub fn new(image: usize) -> Self {
        Self { image, ..Self::default() }
    }
}
