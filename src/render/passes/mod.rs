//! The steps of a frame. Each has a shader of the same name, if it needs one.

pub(super) mod base_pass;
pub(super) mod debug_view;
pub(super) mod emit;
pub(super) mod init;
pub(super) mod instance_cull;
pub(super) mod level_cull;
pub(super) mod light;
pub(super) mod persistent_cull;
pub(super) mod plan;
pub(super) mod pyramid;
pub(super) mod raster_hardware;
pub(super) mod raster_software;
pub(super) mod read_back;

use super::gpu::Slot;

/// The batches that both traversals are made of, and what they bind.
const CULL: &str = include_str!("../../../shaders/cull.wgsl");
const CULL_SLOTS: &[Slot] = &[
    Slot::Instances,
    Slot::Tables,
    Slot::Pool,
    Slot::Counters,
    Slot::Lists,
    Slot::VisibleOut,
    Slot::Pyramid,
    Slot::PageDemand,
];

/// What both rasterisers bind.
const RASTER_SLOTS: &[Slot] =
    &[Slot::Arguments, Slot::FinishedLists, Slot::Visible, Slot::Pool, Slot::VisibilityOut, Slot::OverdrawOut];
