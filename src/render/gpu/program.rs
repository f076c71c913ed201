//! What a pass declares: its shader, its bindings and its fixed state.

use super::bindings::{self, Slot};
use crate::render::layout;

/// Every shader gets these, and the compiler drops what it does not call.
const COMMON: &[&str] = &[
    include_str!("../../../shaders/common/frame.wgsl"),
    include_str!("../../../shaders/common/exact.wgsl"),
    include_str!("../../../shaders/common/instance.wgsl"),
    include_str!("../../../shaders/common/cluster.wgsl"),
    include_str!("../../../shaders/common/visible.wgsl"),
    include_str!("../../../shaders/common/queue.wgsl"),
    include_str!("../../../shaders/common/bounds.wgsl"),
    include_str!("../../../shaders/common/surface.wgsl"),
    include_str!("../../../shaders/common/color.wgsl"),
];
const RASTER: &str = include_str!("../../../shaders/common/raster.wgsl");
const WRITE_64: &str = include_str!("../../../shaders/common/write_64.wgsl");
const WRITE_32: &str = include_str!("../../../shaders/common/write_32.wgsl");

pub(in crate::render) struct Program {
    /// The compute or fragment entry point.
    pub entry: &'static str,
    pub sources: &'static [&'static str],
    pub slots: &'static [Slot],
    pub stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::render) enum Stage {
    Compute,
    Render { vertex: &'static str, cull: Option<wgpu::Face>, depth: Option<wgpu::CompareFunction> },
}

impl Stage {
    /// One fragment for each pixel, which replaces any depth or stencil.
    pub const WHOLE_PICTURE: Self = Self::Render { vertex: "whole_picture", cull: None, depth: None };
}

/// What a shader is specialised for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::render) struct Variant {
    pub wide_atomics: bool,
    pub orthographic: bool,
    pub counts_overdraw: bool,
    pub pool_banks: u32,
    pub bank_pages: u32,
}

impl Program {
    fn rasterizes(&self) -> bool {
        self.slots.contains(&Slot::VisibilityOut)
    }

    /// The variant with all that this program does not depend on left out, so that it is compiled once.
    pub fn narrow(&self, variant: Variant) -> Variant {
        let pool_banks = if self.slots.contains(&Slot::Pool) { variant.pool_banks } else { 1 };
        let rest = if self.rasterizes() { variant } else { Variant::default() };
        Variant { pool_banks, bank_pages: variant.bank_pages, ..rest }
    }

    pub fn source(&self, variant: Variant) -> String {
        let Variant { wide_atomics, orthographic, counts_overdraw, pool_banks, bank_pages } = variant;
        let mut source = layout::wgsl_constants() + &bindings::declarations(pool_banks, bank_pages);
        if self.rasterizes() {
            source += &format!("const ORTHOGRAPHIC = {orthographic};\nconst COUNTS_OVERDRAW = {counts_overdraw};\n");
            source.extend([RASTER, if wide_atomics { WRITE_64 } else { WRITE_32 }]);
        }
        source.extend(COMMON.iter().chain(self.sources).copied());
        source
    }
}
