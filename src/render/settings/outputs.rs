//! The textures that a view can write for its host.

/// Textures that cost a pass each, and so are written only on request. [`View::output`](crate::View::output) gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outputs {
    /// [`Output::Depth`].
    pub depth: bool,
    /// [`Output::Stencil`].
    pub stencil: bool,
    /// [`Output::Velocity`].
    pub velocity: bool,
    /// [`Output::Instances`].
    pub instances: bool,
    /// [`Output::Albedo`] and [`Output::Normal`]. A frame with a colour target writes them anyway.
    pub g_buffer: bool,
    /// [`Output::Hdr`]. With a colour target too, the picture is lit twice.
    pub hdr: bool,
    /// [`Output::Emission`].
    pub emission: bool,
    /// [`Output::Occlusion`].
    pub occlusion: bool,
}

/// A texture of a view. Each can be sampled, copied from and attached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// `Depth32Float`: the camera's near distance over the distance along its axis, for either
    /// projection. That is reversed Z with an infinite far plane; the background is 0.
    Depth,
    /// `Stencil8`: 1 where Scree drew, and 0 elsewhere.
    Stencil,
    /// `Rg16Float`: pixels moved since the view's previous frame, with y down. The background is 0. For a view that is drawn less often than
    /// another, only the latest move of an instance counts.
    Velocity,
    /// `R32Uint`: the [`InstanceId::index`](crate::InstanceId::index). The background is `u32::MAX`.
    Instances,
    /// `Rgba8UnormSrgb`: base colour, and metallic in alpha.
    Albedo,
    /// `Rgb10a2Unorm`: the world's normal in the octahedral map, then roughness. Alpha is 0 for the background.
    Normal,
    /// `Rgba16Float`: the lit picture in linear light, times the exposure and not tone-mapped. It has the sky, glass and
    /// anti-aliasing, and needs no colour target. Unlit materials keep their own colour.
    Hdr,
    /// `Rgba16Float`: in red, green and blue, the light that solid surfaces give off, before exposure. The background is 0.
    Emission,
    /// `R8Unorm`: the share of the sky's light that a material's occlusion map lets through. It is 1 where there is none.
    Occlusion,
    /// `R8Unorm`: the share of the sun's light that reaches the host's surfaces, and 1 where there is none.
    /// [`View::set_shadow_receivers`](crate::View::set_shadow_receivers) asks for it.
    Sunlight,
}
