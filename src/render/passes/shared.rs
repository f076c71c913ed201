//! What the culling passes have in common, what the rasterisers have, and those that read maps or light a surface.

use crate::render::gpu::{Slot, Switch, shader};

/// The tests and the lists.
pub(super) const CULL: &str = concat!(shader!("common/requests"), shader!("cull"), shader!("cluster_test"));
/// The batches that both traversals are made of, and what they bind.
pub(super) const BATCHES: &str = concat!(shader!("cull_nodes"), shader!("cull_clusters"));
pub(super) const CULL_SLOTS: &[Slot] = &[
    Slot::CullPass,
    Slot::Instances,
    Slot::Tables,
    Slot::Pool,
    Slot::Counters,
    Slot::Lists,
    Slot::VisibleOut,
    Slot::Pyramid,
    Slot::PageDemand,
];

/// They bind the tables, the atlas, its sampler and the page demand.
pub(super) const MAPS: &str = concat!(shader!("common/requests"), shader!("common/tiles"), shader!("common/maps"));

/// They bind the shadows' frame and their table.
pub(super) const SHADOW_TABLE: &str = concat!(shader!("common/shadow_keys"), shader!("common/shadow_table"));
/// They bind the shadows' frame, entries and map; the lamps and their sets; and the environment, with its sampler.
pub(super) const LIGHTING: &str = concat!(
    shader!("common/shadow_keys"),
    shader!("common/shadow"),
    shader!("common/lamps"),
    shader!("common/surroundings"),
    shader!("common/reflectance"),
    shader!("common/lighting")
);
/// They bind the layers' colours and densities, and the bloom with its sampler.
pub(super) const COMPOSE: &str = concat!(shader!("common/bloom"), shader!("common/compose"));

/// What both rasterisers bind, without an alpha test and with one.
pub(super) const RASTER_SLOTS: &[Slot] = MASKED_SLOTS.split_at(8).0;
pub(super) const MASKED_SLOTS: &[Slot] = &[
    Slot::RasterCall,
    Slot::Arguments,
    Slot::FinishedLists,
    Slot::Visible,
    Slot::Pool,
    Slot::VisibilityOut,
    Slot::PixelCountsOut,
    Slot::Tables,
    Slot::Atlas,
    Slot::AtlasSampler,
    Slot::PageDemand,
];
pub(super) const RASTER_SWITCHES: &[Switch] = &[
    Switch::WideAtomics,
    Switch::Orthographic,
    Switch::CountsOverdraw,
    Switch::ShadowPass,
    Switch::Sections,
    Switch::Poses,
];
