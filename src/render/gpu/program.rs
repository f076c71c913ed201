//! What a pass declares: its shader, its bindings and its fixed state.

use std::fmt::Write;

use super::bindings::{self, Slot};
use crate::render::layout;

/// The text of a file in `shaders/`.
macro_rules! shader {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))
    };
}

pub(in crate::render) use shader;

/// Every shader gets these, and the compiler drops what it does not call.
const COMMON: &[&str] = &[
    shader!("common/frame"),
    shader!("common/exact"),
    shader!("common/instance"),
    shader!("common/cluster"),
    shader!("common/visible"),
    shader!("common/queue"),
    shader!("common/bounds"),
    shader!("common/surface"),
    shader!("common/color"),
];

pub(in crate::render) struct Program {
    /// The compute or fragment entry point.
    pub entry: &'static str,
    pub sources: &'static [&'static str],
    pub slots: &'static [Slot],
    /// Those that it is specialised for. It sees all others as off.
    pub switches: &'static [Switch],
    pub stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::render) enum Stage {
    Compute,
    Render { vertex: &'static str, cull: Option<wgpu::Face>, depth: Option<wgpu::CompareFunction>, adds: bool },
}

impl Stage {
    /// One fragment for each pixel, which replaces any depth or stencil.
    pub const WHOLE_PICTURE: Self = Self::Render { vertex: "whole_picture", cull: None, depth: None, adds: false };
}

macro_rules! switches {
    ($($(#[$doc:meta])* $switch:ident $name:literal,)*) => {
        /// A constant of the shaders that is on or off.
        #[derive(Clone, Copy, Debug)]
        pub(in crate::render) enum Switch {
            $($(#[$doc])* $switch,)*
        }

        const SWITCHES: &[(Switch, &str)] = &[$((Switch::$switch, $name)),*];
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
    /// A material glows, is unlit or has an occlusion map.
    Glow "HAS_GLOW",
    /// A material is see-through.
    Layers "HAS_LAYERS",
    /// The sampler is not anisotropic, so the shader takes several taps.
    OwnAnisotropy "OWN_ANISOTROPY",
    /// The lit picture goes to anti-aliasing, and not to the host.
    FeedsHistory "FEEDS_HISTORY",
}

/// What a shader is specialised for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::render) struct Variant {
    /// A bit for each [`Switch`].
    pub switches: u32,
    pub pool_banks: u32,
    pub bank_pages: u32,
    pub map_arrays: u32,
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

impl Program {
    pub(super) fn rasterizes(&self) -> bool {
        self.slots.contains(&Slot::VisibilityOut)
    }

    /// The variant with all that this program does not depend on left out, so that it is compiled once.
    pub fn narrow(&self, variant: Variant) -> Variant {
        Variant {
            switches: variant.switches & self.switches.iter().fold(0, |mask, &switch| mask | 1 << switch as u32),
            pool_banks: if self.slots.contains(&Slot::Pool) { variant.pool_banks } else { 1 },
            map_arrays: if self.slots.contains(&Slot::Maps) { variant.map_arrays } else { 0 },
            ..variant
        }
    }

    pub fn source(&self, variant: Variant) -> String {
        let mut source = layout::wgsl_constants() + &bindings::declarations(variant);
        _ = writeln!(source, "const RASTER_LANES = {}u;", variant.raster_lanes);
        SWITCHES.iter().for_each(|&(switch, name)| _ = writeln!(source, "const {name} = {};", variant.has(switch)));
        if self.rasterizes() {
            source += shader!("common/raster");
            source += match (variant.has(Switch::ShadowPass), variant.has(Switch::WideAtomics)) {
                (true, _) => shader!("common/write_depth"),
                (false, true) => shader!("common/write_64"),
                (false, false) => shader!("common/write_32"),
            };
        }
        source.extend(COMMON.iter().chain(self.sources).copied());
        source
    }

    /// Programs are statics, so their addresses tell them apart.
    pub(super) fn id(&'static self) -> usize {
        std::ptr::from_ref(self) as usize
    }
}
