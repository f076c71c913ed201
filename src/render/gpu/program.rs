//! What a pass declares: its shader, its bindings and its fixed state.

use std::fmt::Write;

use super::bindings::{self, Slot};
use super::constants;
use super::variant::{SWITCHES, Switch, Variant};

/// The text of a file in `shaders/`.
macro_rules! shader {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))
    };
}

pub(crate) use shader;

/// Every shader gets these, and the compiler drops what it does not call.
const COMMON: &[&str] = &[
    shader!("common/frame"),
    shader!("common/exact"),
    shader!("common/tables"),
    shader!("common/instance"),
    shader!("common/cluster"),
    shader!("common/visible"),
    shader!("common/covered"),
    shader!("common/queue"),
    shader!("common/bounds"),
    shader!("common/pose"),
    shader!("common/pose_bounds"),
    shader!("common/sections"),
    shader!("common/surface"),
    shader!("common/color"),
    shader!("common/shadow_records"),
];

pub(crate) struct Program {
    /// The compute or fragment entry point.
    pub entry: &'static str,
    pub sources: &'static [&'static str],
    pub slots: &'static [Slot],
    /// Those that it is specialised for. It sees all others as off.
    pub switches: &'static [Switch],
    pub stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Compute,
    Render { vertex: &'static str, cull: Option<wgpu::Face>, depth: Option<wgpu::CompareFunction>, adds: bool },
}

impl Stage {
    /// One fragment for each pixel, which replaces any depth or stencil.
    pub const WHOLE_PICTURE: Self = Self::Render { vertex: "whole_picture", cull: None, depth: None, adds: false };
    /// The same, less the empty tiles of a sparse picture. It needs that switch, and the tiles' bins.
    pub const COVERED_PART: Self = Self::Render { vertex: "covered_part", cull: None, depth: None, adds: false };
}

impl Program {
    pub(super) fn rasterizes(&self) -> bool {
        self.slots.contains(&Slot::VisibilityOut)
    }

    /// Its attachment, if it has one, is there only because a pass must have one.
    pub(super) fn writes_only_buffers(&self) -> bool {
        self.rasterizes() || self.slots.contains(&Slot::ShadowTable)
    }

    /// The variant with all that this program does not depend on left out, so that it is compiled once.
    pub fn narrow(&self, variant: Variant) -> Variant {
        Variant {
            switches: variant.switches & self.switches.iter().fold(0, |mask, &switch| mask | 1 << switch as u32),
            pool_banks: if self.slots.contains(&Slot::Pool) { variant.pool_banks } else { 1 },
            ..variant
        }
    }

    pub fn source(&self, variant: Variant) -> String {
        let mut source = constants::wgsl_constants() + &bindings::declarations(variant);
        _ = writeln!(source, "const RASTER_LANES = {}u;", variant.raster_lanes);
        SWITCHES.iter().for_each(|&(switch, name)| _ = writeln!(source, "const {name} = {};", variant.has(switch)));
        if self.rasterizes() {
            source += shader!("common/raster");
            source += match (variant.has(Switch::ShadowPass), variant.has(Switch::WideAtomics)) {
                (true, _) => shader!("common/write_depth"),
                (false, true) => concat!(shader!("common/write_camera"), shader!("common/write_64")),
                (false, false) => concat!(shader!("common/write_camera"), shader!("common/write_32")),
            };
        }
        source +=
            if variant.has(Switch::ShadowPass) { shader!("common/for_shadows") } else { shader!("common/for_camera") };
        source.extend(COMMON.iter().chain(self.sources).copied());
        source
    }
}

/// Programs are statics, so their addresses tell them apart.
impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Program {}

impl std::hash::Hash for Program {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self, hasher);
    }
}
