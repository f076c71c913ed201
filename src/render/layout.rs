//! The constants that Rust and the shaders share.

use std::fmt::Write;
use std::mem::offset_of;

pub(super) use super::records::*;
use super::settings::DebugView;
use crate::asset::cluster::{MAX_TRIANGLES, MAX_VERTICES, NORMAL_ZERO, UV_STEPS};
use crate::asset::{self, ClusterHeader, NodeChild};

/// One entry of the tables buffer. Addresses there count these.
pub(super) type Row = [u32; 4];

/// Defines constants here, and lists them for the shaders.
macro_rules! shared {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(super) const $name: u32 = $value;)*
        const SHARED: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

shared! {
    /// Eight nodes of eight children, or 64 clusters or instances.
    CULL_LANES = 64;
    /// A cluster with no more triangles or vertices gets only this many lanes of a workgroup. Eight of them fill its memory.
    SMALL_CLUSTER = 32;
    SMALL_CLUSTER_LANES = 8;
    /// A cluster of a few pixels with no more triangles or vertices gets a single lane.
    SPECK_CLUSTER = 12;
    SPECK_PIXELS = 8;
    /// Below the 65,535 groups that a dimension may have.
    DISPATCH_WIDTH = 1 << 12;
    /// Enough for 65,536 pixels a side.
    PYRAMID_LEVELS = 17;
    PYRAMID_TILE = 8;
    MATERIAL_TILE = 64;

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
    RASTER_BINS = 8;

    /// Materials that share a shader share a bin of the base pass.
    PLAIN_BIN = 0;
    VERTEX_COLOR_BIN = 1;
    MAPPED_BIN = 2;

    CASCADES = 4;
    ENVIRONMENT_LAYERS = crate::environment::LAYERS as u32;

    PLAN_FIRST_LEVEL = 0;
    /// Like the first level, and counts what the persistent kernel left.
    PLAN_LEFTOVER = 1;
    PLAN_NEXT_LEVEL = 2;
    PLAN_CLUSTERS = 3;
    PLAN_RASTER = 4;

    INSTANCE_CHUNK_MASK = MAX_TABLE_ROWS - 1;
    /// Its side entry starts with a matrix: it is sheared, stretched or mirrored.
    INSTANCE_GENERAL = 1 << 28;
    /// Its side entry ends with the previous frame's transform.
    INSTANCE_MOVED = 1 << 29;
    INSTANCE_ONE_SIDED = 1 << 30;
    INSTANCE_TWO_SIDED = 1 << 31;
    SIDE_PREVIOUS = 3;

    VISIBLE_MATERIALS_MASK = MAX_TABLE_ROWS - 1;
    VISIBLE_HAS_MAPS = 1 << 27;
    VISIBLE_TWO_SIDED = 1 << 28;
    VISIBLE_MIRRORED = 1 << 29;
    VISIBLE_SOFTWARE = 1 << 30;
    VISIBLE_HAS_COLORS = 1 << 31;

    /// A bit for each map that a material has.
    MATERIAL_MAPS_MASK = 31;
    MATERIAL_UNLIT = 1 << 8;
    MATERIAL_BLENDS = 1 << 9;
    BASE_COLOR_MAP = 0;
    METALLIC_ROUGHNESS_MAP = 1;
    NORMAL_MAP = 2;
    OCCLUSION_MAP = 3;
    /// Of anisotropic filtering.
    MOST_TAPS = 8;
    MAP_SIDE_MASK = 0xffff;
    /// Two bits for u, and two for v.
    MAP_WRAP_SHIFT = 16;
    MAP_NEAREST = 1 << 20;
    MAP_SECOND_UVS = 1 << 21;
    WRAP_REPEAT = crate::Wrap::Repeat as u32;
    WRAP_MIRROR = crate::Wrap::Mirror as u32;

    /// A queue entry has 24 bits for a node's address, in units of this many rows.
    NODE_ALIGNMENT = 8;
    CHILD_SIZE = rows::<NodeChild>();
    MATERIAL_SIZE = rows::<MaterialRecord>();
    MATERIAL_FACTORS = (offset_of!(MaterialRecord, metallic) / size_of::<Row>()) as u32;
    MATERIAL_EMISSIVE = (offset_of!(MaterialRecord, emissive) / size_of::<Row>()) as u32;
    MATERIAL_MODES = (offset_of!(MaterialRecord, flags) / size_of::<Row>()) as u32;
    MATERIAL_MAPS = (offset_of!(MaterialRecord, maps) / size_of::<Row>()) as u32;
    MESH_LINKS = (offset_of!(MeshRecord, root) / size_of::<Row>()) as u32;
    PAGE_WORDS = (asset::PAGE_BYTES / 4) as u32;
}

pub(super) const MAX_TABLE_ROWS: u32 = 1 << 26;
/// A queue entry has 28 bits for an instance.
pub(super) const MAX_INSTANCES: u32 = 1 << 28;
/// An id has 25 bits for a visible cluster, and the count of their triangles must fit 32.
pub(super) const MAX_VISIBLE_CLUSTERS: u32 = 1 << 24;

pub(super) const fn rows<T>() -> u32 {
    (size_of::<T>() / size_of::<Row>()) as u32
}

/// All constants, as WGSL.
pub(super) fn wgsl_constants() -> String {
    let word = |offset: usize| (offset / 4) as u32;
    let of_assets = [
        ("MAX_TRIANGLES", MAX_TRIANGLES as u32),
        ("MAX_VERTICES", MAX_VERTICES as u32),
        ("MAX_GROUP_CLUSTERS", asset::MAX_GROUP_CLUSTERS as u32),
        ("NORMAL_ZERO", NORMAL_ZERO as u32),
        ("TREE_WIDTH", asset::TREE_WIDTH as u32),
        ("CHILD_IS_GROUP", asset::CHILD_IS_GROUP),
        ("CHILD_PAGE_BITS", asset::CHILD_PAGE_BITS),
        ("CLUSTER_TWO_SIDED", asset::CLUSTER_TWO_SIDED),
        ("CLUSTER_HAS_COLORS", asset::CLUSTER_HAS_COLORS),
        ("CLUSTER_HAS_UVS", asset::CLUSTER_HAS_UVS),
        ("CLUSTER_HAS_MAPS", asset::CLUSTER_HAS_MAPS),
        ("CLUSTER_MASKED", asset::CLUSTER_MASKED),
        ("CLUSTER_SEE_THROUGH", asset::CLUSTER_SEE_THROUGH),
        ("COLOR_RANGE_WORDS", asset::COLOR_RANGE_WORDS as u32),
        ("HEADER_WORDS", asset::HEADER_WORDS as u32),
        ("HEADER_CORNER", word(offset_of!(ClusterHeader, corner))),
        ("HEADER_SHAPE", word(offset_of!(ClusterHeader, shape))),
        ("HEADER_STREAMS", word(offset_of!(ClusterHeader, streams))),
        ("HEADER_SIZE_XY", word(offset_of!(ClusterHeader, size_xy))),
        ("HEADER_SIZE_Z_EDGE", word(offset_of!(ClusterHeader, size_z_edge))),
        ("HEADER_FINER_PAGE", word(offset_of!(ClusterHeader, finer_page))),
        ("HEADER_SPHERE", word(offset_of!(ClusterHeader, sphere))),
        ("HEADER_ERROR", word(offset_of!(ClusterHeader, error))),
        ("HEADER_NORMAL", word(offset_of!(ClusterHeader, normal))),
        ("HEADER_MATERIAL", word(offset_of!(ClusterHeader, material))),
    ];
    let mut source = format!("const UV_STEPS = {UV_STEPS:?}f;\nconst ROOT_ERROR = {:e}f;\n", asset::ROOT_ERROR);
    for (name, value) in SHARED.iter().chain(&of_assets) {
        _ = writeln!(source, "const {name} = {value}u;");
    }
    for view in DebugView::ALL {
        _ = writeln!(source, "const VIEW_{} = {}u;", view.name().to_uppercase(), *view as u32);
    }
    source
}
