//! The constants that a shader is specialised for.

macro_rules! switches {
    ($($(#[$doc:meta])* $switch:ident $name:literal,)*) => {
        /// A constant of the shaders that is on or off.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Switch {
            $($(#[$doc])* $switch,)*
        }

        pub(super) const SWITCHES: &[(Switch, &str)] = &[$((Switch::$switch, $name)),*];
    };
}

switches! {
    WideAtomics "WIDE_ATOMICS",
    Orthographic "ORTHOGRAPHIC",
    CountsOverdraw "COUNTS_OVERDRAW",
    ShadowPass "SHADOW_PASS",
    Shadows "HAS_SHADOWS",
    Lamps "HAS_LAMPS",
    Environment "HAS_ENVIRONMENT",
    /// There is a studio or a floor.
    Studio "HAS_STUDIO",
    AmbientOcclusion "HAS_OCCLUSION",
    /// A material glows, is unlit or has an occlusion map.
    Glow "HAS_GLOW",
    /// A material has more than metallic and roughness can say.
    Gloss "HAS_GLOSS",
    /// A material is see-through.
    Layers "HAS_LAYERS",
    Sections "HAS_SECTIONS",
    /// An instance has a pose.
    Poses "HAS_POSES",
    /// Lines lie over the picture.
    Lines "HAS_LINES",
    /// Clay or a colour for the height stands in for the materials.
    Clay "IS_CLAY",
    /// The lit picture goes to anti-aliasing, and not to the host.
    AntiAliased "IS_ANTI_ALIASED",
    /// Where no solid surface is, the picture stays as it was cleared.
    Sparse "IS_SPARSE",
    /// The picture is not tone-mapped.
    LinearLight "LINEAR_LIGHT",
    AbandonsSlots "ABANDONS_SLOTS",
    /// The queues are declared `@coherent`.
    CoherentQueues "COHERENT_QUEUES",
}

/// What a shader is specialised for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    /// A bit for each [`Switch`].
    pub switches: u32,
    pub pool_banks: u32,
    pub bank_pages: u32,
    pub raster_lanes: u32,
}

impl Variant {
    pub fn has(self, switch: Switch) -> bool {
        self.switches & 1 << switch as u32 != 0
    }

    pub fn with(self, switch: Switch, is_on: bool) -> Self {
        Self { switches: self.switches & !(1 << switch as u32) | u32::from(is_on) << switch as u32, ..self }
    }
}
