//! What a host may choose for a renderer.

/// Fixed when a [`Renderer`](crate::Renderer) is made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RendererSettings {
    /// How pixels are written.
    pub atomics: Atomics,
    /// The most GPU memory for geometry: resident pages and trees together. The device's limits
    /// may lower it. Memory is taken as it is needed.
    pub pool_bytes: u64,
    /// The most bytes of pages and texture tiles that one draw uploads; at least one goes.
    pub upload_bytes_per_frame: u64,
    /// The most GPU memory for textures, which is taken as it is needed, in whole layers of 4 MiB. The device's limits may
    /// lower it. If what is in view needs more, it is blurrier. Each texture's smallest levels take 8 KiB, and are kept
    /// even beyond this.
    pub texture_bytes: u64,
    /// Makes [`RendererSettings::device_descriptor`] ask for the default limits and no optional feature, which is the
    /// least that any device has. For trying out how a scene fares there.
    pub asks_for_defaults: bool,
}

impl Default for RendererSettings {
    fn default() -> Self {
        Self {
            atomics: Atomics::Auto,
            pool_bytes: 512 << 20,
            upload_bytes_per_frame: 8 << 20,
            texture_bytes: 2 << 30,
            asks_for_defaults: false,
        }
    }
}

/// The atomics that fill the visibility buffer. Both kinds give the same depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Atomics {
    /// 64 bits if the device has them.
    #[default]
    Auto,
    /// One pass. An error on a device without them.
    Bits64,
    /// A depth pass, then an id pass. It needs no optional feature.
    Bits32,
}
