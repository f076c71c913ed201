//! The constants that Rust and the shaders share.

use crate::asset::{self, NodeChild};
use crate::mesh::MapRole;
use crate::mesh::Wrap;

/// One entry of the tables buffer. Addresses there count these.
pub(crate) type Row = [u32; 4];

/// Defines constants here, and lists them for the shaders.
macro_rules! shared {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(crate) const $name: u32 = $value;)*
        pub(crate) const SHARED: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

shared! {
    /// Eight nodes of eight children, or 64 clusters or instances.
    CULL_LANES = 64;
    /// A cluster with no more triangles or vertices gets only this many lanes of a workgroup. Eight of them fill its memory.
    SMALL_CLUSTER = 32;
    SMALL_CLUSTER_LANES = 8;
    /// A speck is a cluster of a few pixels with no more triangles or vertices than this.
    SPECK_CLUSTER = 12;
    SPECK_PIXELS = 8;
    /// In a workgroup. More would take so much of its memory that few workgroups could run at once.
    MOST_SPECKS = 16;
    /// Below the 65,535 groups that a dimension may have.
    DISPATCH_WIDTH = 1 << 12;
    /// Enough for 65,536 pixels a side.
    PYRAMID_LEVELS = 17;
    /// A workgroup's side. Each lane builds two levels, and the lanes together three more.
    PYRAMID_TILE = 8;
    PYRAMID_LEVELS_AT_ONCE = 5;
    /// The levels of a tree that one dispatch of the sweep descends.
    SWEEP_LEVELS = 4;
    /// Counters that different work contends for lie this many bytes apart.
    CACHE_LINE = 128;
    MATERIAL_TILE = 64;
    /// In a sparse picture, only the tiles of this side that show something are drawn.
    COVERED_TILE = 16;

    MAIN_PASS = 0;
    POST_PASS = 1;
    /// Plus the pass.
    NODE_QUEUE = 0;
    CLUSTER_QUEUE = 2;

    SOFTWARE_BIN = 0;
    SOFTWARE_SMALL_BIN = 1;
    SOFTWARE_SPECK_BIN = 2;
    SOFTWARE_MASKED_BIN = 3;
    /// The compute rasteriser's come first.
    SOFTWARE_BINS = 4;
    ONE_SIDED_BIN = 4;
    TWO_SIDED_BIN = 5;
    MASKED_BIN = 6;
    SEE_THROUGH_BIN = 7;
    /// The hardware runs fewer vertices for the small clusters in these, which come last.
    ONE_SIDED_SMALL_BIN = 8;
    TWO_SIDED_SMALL_BIN = 9;
    RASTER_BINS = 10;

    /// Materials that share a shader share a bin of the base pass.
    PLAIN_BIN = 0;
    VERTEX_COLOR_BIN = 1;
    MAPPED_BIN = 2;

    /// With 1,024 lamps, a bit for each of the words that have a bit for each fits one word.
    MOST_LAMPS = crate::render::settings::Lighting::MOST_LIGHTS as u32;
    /// Lamps are culled for squares of this side, within each material tile.
    LAMP_TILE = 8;

    MOST_SECTIONS = crate::section::Section::MOST as u32;

    /// With its border.
    SHADOW_PAGE_SIDE = 128;
    SHADOW_BORDER = 8;
    SHADOW_CELL_SIDE = 8;
    /// Its texels, two words for each cell, and room for a few sums.
    SHADOW_PAGE_WORDS = SHADOW_PAGE_SIDE.pow(2) + 2 * SHADOW_LANES + 32;
    /// Of the workgroups that keep the pages: one for each cell of a page.
    SHADOW_LANES = (SHADOW_PAGE_SIDE / SHADOW_CELL_SIDE).pow(2);
    /// Those that a frame draws, at 16 bytes each, fill a uniform.
    MOST_SHADOW_PAGES = 4096;
    SHADOW_ENTRIES = 4 * MOST_SHADOW_PAGES;
    /// The sun and the lamps.
    SHADOW_LIGHTS = 1 + crate::render::settings::Shadows::MOST_LAMPS;
    SUN_LEVELS = 32;
    /// The finest has 128 pages along a face.
    LAMP_LEVELS = 8;
    EVERYTHING_CHANGED = u32::MAX;

    /// Each level is half as large as the one before, and level 0 the picture.
    FIRST_BLOOM_LEVEL = 2;
    ENVIRONMENT_LAYERS = crate::environment::LAYERS as u32;

    PLAN_FIRST_LEVEL = 0;
    /// Like the first level, and counts what the persistent kernel left.
    PLAN_LEFTOVER = 1;
    PLAN_NEXT_LEVEL = 2;
    PLAN_CLUSTERS = 3;
    PLAN_RASTER = 4;
    PLAN_LEAVES = 5;

    INSTANCE_CHUNK_MASK = MAX_TABLE_ROWS - 1;
    /// Its side entry starts with a matrix: it is sheared, stretched or mirrored.
    INSTANCE_GENERAL = 1 << 28;
    /// Its side entry ends with the previous frame's transform.
    INSTANCE_MOVED = 1 << 29;
    INSTANCE_ONE_SIDED = 1 << 30;
    INSTANCE_TWO_SIDED = 1 << 31;
    SIDE_PREVIOUS = 3;

    POSE_JOINTS_PER_BIT = (1 << 16) - 1;
    /// It leaves its mesh as it was baked, which is then drawn like any other.
    POSE_AT_REST = 1 << 16;
    POSE_MIRRORS = 1 << 17;
    /// Since the previous frame.
    POSE_MOVED = 1 << 18;
    /// Its mesh has bindings.
    POSE_BENDS = 1 << 19;
    /// The rows of a matrix, and its rough twin.
    JOINT_SIZE = 4;
    /// The compute rasteriser's 32-bit edge functions hold 128 pixels, less room for snapping.
    LONGEST_SOFTWARE_EDGE = 120;

    VISIBLE_MATERIALS_MASK = MAX_TABLE_ROWS - 1;
    /// The address is a style's.
    VISIBLE_STYLED = 1 << 26;
    VISIBLE_HAS_MAPS = 1 << 27;
    VISIBLE_TWO_SIDED = 1 << 28;
    VISIBLE_MIRRORED = 1 << 29;
    VISIBLE_SOFTWARE = 1 << 30;
    VISIBLE_HAS_COLORS = 1 << 31;

    /// A bit for each map that a material has: those that the G-buffer holds, and the rest.
    BASE_MAPS_MASK = (1 << TRANSMISSION_MAP) - 1;
    GLOSS_MAPS_MASK = (1 << MapRole::ALL.len()) - 1 - BASE_MAPS_MASK;
    MATERIAL_UNLIT = 1 << 16;
    MATERIAL_BLENDS = 1 << 17;
    MATERIAL_PAINTED = 1 << 18;
    MATERIAL_TWO_SIDED = 1 << 19;
    MATERIAL_MASKED = 1 << 20;
    MATERIAL_SEE_THROUGH = 1 << 21;
    /// It is an instance's own, and vertex colours do not apply to it.
    MATERIAL_OVERRIDES = 1 << 22;
    MATERIAL_GLOSSY = 1 << 23;
    /// It emits light, or is unlit.
    MATERIAL_SHINES = 1 << 24;
    DEFAULT_LAYERS = crate::render::settings::DEFAULT_LAYERS;
    BASE_COLOR_MAP = MapRole::BaseColor as u32;
    METALLIC_ROUGHNESS_MAP = MapRole::MetallicRoughness as u32;
    NORMAL_MAP = MapRole::Normal as u32;
    OCCLUSION_MAP = MapRole::Occlusion as u32;
    TRANSMISSION_MAP = MapRole::Transmission as u32;
    THICKNESS_MAP = MapRole::Thickness as u32;
    SPECULAR_MAP = MapRole::Specular as u32;
    SPECULAR_COLOR_MAP = MapRole::SpecularColor as u32;
    COAT_MAP = MapRole::Coat as u32;
    COAT_ROUGHNESS_MAP = MapRole::CoatRoughness as u32;
    COAT_NORMAL_MAP = MapRole::CoatNormal as u32;
    SHEEN_COLOR_MAP = MapRole::SheenColor as u32;
    /// In pixels. The square of a blur in these fits a half float.
    BLUR_UNIT = 16;
    /// Of anisotropic filtering.
    MOST_TAPS = 8;
    TILE_SIDE = asset::texture::TILE_SIDE;
    /// Of each of its layers.
    ATLAS_SIDE_BITS = 10;
    ATLAS_SIDE = 1 << ATLAS_SIDE_BITS;
    /// A map's flags start with two levels: the first of its texture's tail, and the last.
    MAP_LEVEL_BITS = 5;
    /// Two bits for u, and two for v.
    MAP_WRAP_SHIFT = 16;
    MAP_NEAREST = 1 << 20;
    MAP_SECOND_UVS = 1 << 21;
    WRAP_REPEAT = Wrap::Repeat as u32;
    WRAP_MIRROR = Wrap::Mirror as u32;

    /// A queue entry has 24 bits for a node's address, in units of this many rows.
    NODE_ALIGNMENT = 8;
    CHILD_SIZE = rows::<NodeChild>();
    PAGE_WORDS = (asset::PAGE_BYTES / 4) as u32;
}

/// The loop iterations that a lane may spend. Mesa 22.3 ends an invocation's loops after 65,535 in all.
pub(crate) const MOST_STEPS: u32 = 50_000;

pub(crate) const MAX_TABLE_ROWS: u32 = 1 << 26;
/// A queue entry has 28 bits for an instance.
pub(crate) const MAX_INSTANCES: u32 = 1 << 28;
/// An id has 25 bits for a visible cluster, and the count of their triangles must fit 32.
pub(crate) const MAX_VISIBLE_CLUSTERS: u32 = 1 << 24;

pub(crate) const fn rows<T>() -> u32 {
    (size_of::<T>() / size_of::<Row>()) as u32
}
