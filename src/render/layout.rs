//! The structs and constants that Rust and the shaders share. A test holds each struct against its WGSL twin.

use std::fmt::Write;
use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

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
    RASTER_LANES = 64;
    /// Below the 65,535 groups that a dimension may have.
    DISPATCH_WIDTH = 1 << 12;
    /// Enough for 65,536 pixels a side.
    PYRAMID_LEVELS = 16;
    PYRAMID_TILE = 8;
    MATERIAL_TILE = 64;

    MAIN_PASS = 0;
    POST_PASS = 1;
    /// Plus the pass.
    NODE_QUEUE = 0;
    CLUSTER_QUEUE = 2;

    SOFTWARE_BIN = 0;
    ONE_SIDED_BIN = 1;
    TWO_SIDED_BIN = 2;
    RASTER_BINS = 3;

    /// Materials that share a shader share a bin of the base pass.
    PLAIN_BIN = 0;
    VERTEX_COLOR_BIN = 1;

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
    VISIBLE_TWO_SIDED = 1 << 28;
    VISIBLE_MIRRORED = 1 << 29;
    VISIBLE_SOFTWARE = 1 << 30;
    VISIBLE_HAS_COLORS = 1 << 31;

    /// A queue entry has 24 bits for a node's address, in units of this many rows.
    NODE_ALIGNMENT = 8;
    CHILD_SIZE = rows::<NodeChild>();
    MATERIAL_SIZE = rows::<MaterialRecord>();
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

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Lens {
    pub view_from_world: [[f32; 4]; 3],
    pub eye_high: [f32; 3],
    pub focal: f32,
    pub eye_low: [f32; 3],
    pub near: f32,
    pub perspective: u32,
    pub error_per_depth: f32,
    pub padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Frame {
    pub lens: Lens,
    pub previous_lens: Lens,
    pub previous_view_from_view: [[f32; 4]; 4],
    pub pyramid_levels: [[u32; 4]; PYRAMID_LEVELS as usize],
    pub queue_starts: [u32; 4],
    pub queue_capacities: [u32; 4],
    pub size: [u32; 2],
    pub viewport_scale: [f32; 2],
    pub viewport_shift: [f32; 2],
    pub tiles: [u32; 2],
    pub sun_direction: [f32; 3],
    pub exposure: f32,
    pub sun_color: [f32; 3],
    pub subpixels: f32,
    pub sky_color: [f32; 3],
    pub software_edge: f32,
    pub ground_color: [f32; 3],
    pub instance_count: u32,
    pub bins_start: u32,
    pub visible_capacity: u32,
    pub has_history: u32,
    pub step_budget: u32,
    pub idle_rounds: u32,
    pub polls: u32,
    pub debug_view: u32,
    pub encode_srgb: u32,
    pub zero: u32,
    pub padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Queue {
    pub head: u32,
    pub tail: u32,
    pub available: i32,
    pub pending: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Counters {
    pub queues: [Queue; 4],
    pub visible: u32,
    pub bins: [u32; RASTER_BINS as usize],
    pub nodes_tested: u32,
    pub clusters_tested: u32,
    pub triangles: u32,
    pub leftover: u32,
    pub level_first: u32,
    pub level_end: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Arguments {
    pub cull: [u32; 4],
    pub raster: [[u32; 4]; RASTER_BINS as usize],
    pub ranges: [[u32; 2]; RASTER_BINS as usize],
    pub padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct VisibleCluster {
    pub x_axis: [f32; 3],
    pub instance: u32,
    pub y_axis: [f32; 3],
    pub address: u32,
    pub z_axis: [f32; 3],
    pub materials: u32,
    pub translation: [f32; 3],
    pub nearest: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Instance {
    pub translation: [f32; 3],
    pub chunk: u32,
    pub shape: [u32; 4],
}

/// In the tables: the instances of one mesh in one cell of space.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ChunkRecord {
    pub origin_high: [f32; 3],
    pub mesh: u32,
    pub origin_low: [f32; 3],
    pub padding: u32,
}

/// In the tables. The box is on the mesh's grid.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct MeshRecord {
    pub center: [f32; 4],
    pub half_size: [f32; 4],
    pub root: u32,
    pub page_table: u32,
    pub materials: u32,
    /// The number of the asset's first page among all pages.
    pub first_page: u32,
}

/// In the tables.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct MaterialRecord {
    pub base_color: [f32; 4],
    pub metallic: f32,
    pub roughness: f32,
    pub padding: [u32; 2],
}

/// An f64 vector as the sum of two f32 ones.
pub(super) fn split(value: glam::DVec3) -> ([f32; 3], [f32; 3]) {
    let high = value.as_vec3();
    (high.into(), (value - high.as_dvec3()).as_vec3().into())
}
