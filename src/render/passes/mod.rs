//! The steps of a frame. Each has a shader of the same name, if it needs one.

pub(super) mod anti_alias;
pub(super) mod base_pass;
pub(super) mod composite;
pub(super) mod debug_view;
pub(super) mod emit;
pub(super) mod init;
pub(super) mod instance_cull;
pub(super) mod kept;
pub(super) mod level_cull;
pub(super) mod light;
pub(super) mod persistent_cull;
pub(super) mod plan;
pub(super) mod pyramid;
pub(super) mod raster_hardware;
pub(super) mod raster_software;
pub(super) mod read_back;
pub(super) mod see_through;

use super::gpu::{Slot, Switch, shader};

/// The batches that both traversals are made of, and what they bind.
const CULL: &str = concat!(shader!("cull"), shader!("cluster_test"));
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

/// What both rasterisers bind, without an alpha test and with one.
const RASTER_SLOTS: &[Slot] = MASKED_SLOTS.split_at(6).0;
const MASKED_SLOTS: &[Slot] = &[
    Slot::Arguments,
    Slot::FinishedLists,
    Slot::Visible,
    Slot::Pool,
    Slot::VisibilityOut,
    Slot::OverdrawOut,
    Slot::Tables,
    Slot::Maps,
    Slot::MapSampler,
];
const RASTER_SWITCHES: &[Switch] =
    &[Switch::WideAtomics, Switch::Orthographic, Switch::CountsOverdraw, Switch::ShadowPass];
