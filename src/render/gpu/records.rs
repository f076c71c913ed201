//! The structs that Rust and the shaders share. Their WGSL twins explain the fields, and a test holds each against its twin.

use bytemuck::{Pod, Zeroable};

use super::layout::*;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Lens {
    pub view_from_world: [[f32; 4]; 3],
    pub eye_high: [f32; 3],
    pub focal: f32,
    pub eye_low: [f32; 3],
    pub near: f32,
    pub perspective: u32,
    pub error_per_depth: f32,
    pub stretch: f32,
    pub is_skewed: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PyramidLevel {
    pub first_word: u32,
    pub width: u32,
    pub height: u32,
    pub stride: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct HostDepth {
    pub offset: f32,
    pub slope: f32,
    pub far: f32,
    pub keeps_background: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Frame {
    pub unchanging: [u32; 4],
    pub lens: Lens,
    pub previous_lens: Lens,
    pub previous_view_from_view: [[f32; 4]; 4],
    pub world_from_view: [[f32; 4]; 3],
    pub surroundings_from_world: [[f32; 4]; 3],
    pub pyramid_levels: [PyramidLevel; PYRAMID_LEVELS as usize],
    pub host_depth: HostDepth,
    pub queue_starts: [u32; 4],
    pub queue_capacities: [u32; 4],
    pub size: [u32; 2],
    pub viewport_scale: [f32; 2],
    pub viewport_shift: [f32; 2],
    pub tiles: [u32; 2],
    pub target_origin: [u32; 2],
    pub jitter_motion: [f32; 2],
    pub sun_direction: [f32; 3],
    pub exposure: f32,
    pub sun_color: [f32; 3],
    pub subpixels: f32,
    pub sky_color: [f32; 3],
    pub software_edge: f32,
    pub ground_color: [f32; 3],
    pub instance_count: u32,
    pub background: [f32; 3],
    pub is_studio: u32,
    pub floor_center: [f32; 3],
    pub floor_radius: f32,
    pub bloom: f32,
    pub history_weight: f32,
    pub is_still: u32,
    pub bins_start: u32,
    pub visible_capacity: u32,
    pub has_history: u32,
    pub step_budget: u32,
    pub idle_rounds: u32,
    pub polls: u32,
    pub debug_view: u32,
    pub encode_srgb: u32,
    pub all_opaque: u32,
    pub instance_bits: u32,
    pub occlusion_radius: f32,
    pub light_count: u32,
    pub focus: f32,
    pub zero: u32,
    pub error_per_depth: f32,
    pub layers: u32,
    pub request_capacity: u32,
    pub branch_count: u32,
    pub leaves_start: u32,
    pub leaves_capacity: u32,
    pub sample_phase: f32,
    pub sections: [[f32; 4]; MOST_SECTIONS as usize],
    pub grid_center: [f32; 3],
    pub grid_radius: f32,
    pub whole_size: [f32; 2],
    pub corner_in_whole: [f32; 2],
    pub heights: [f32; 2],
    pub grid_step: f32,
    pub section_count: u32,
    pub has_caps: u32,
    pub draws_edges: u32,
    pub is_transparent: u32,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ShadowLight {
    pub eye_high: [f32; 3],
    pub near: f32,
    pub eye_low: [f32; 3],
    pub empty_depth: f32,
    pub id: [u32; 2],
    pub radius: f32,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SunLevel {
    pub eye_page: [i32; 2],
    pub eye_texel: [f32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ShadowFrame {
    pub unchanging: [u32; 4],
    pub sun_from_world: [[f32; 4]; 3],
    pub lights: [ShadowLight; SHADOW_LIGHTS as usize],
    pub sun_levels: [SunLevel; SUN_LEVELS as usize],
    pub receiver_depth: HostDepth,
    pub first_exponent: i32,
    pub has_sun: u32,
    pub lamp_count: u32,
    pub error_texels: f32,
    pub widest_texel: f32,
    pub distance: f32,
    pub number: u32,
    pub capacity: u32,
    pub most_drawn: u32,
    pub change_count: u32,
    pub reported: u32,
    pub were_whole: u32,
    pub were_final: u32,
    pub padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ChangedBox {
    pub axes: [[f32; 4]; 3],
    pub center: [f32; 3],
    pub rounding: f32,
    pub shift: f32,
    pub padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ShadowPage {
    pub lens: Lens,
    pub light: [u32; 2],
    pub place: [i32; 2],
    pub level: i32,
    pub face: u32,
    pub state: u32,
    pub drawn_in: u32,
    pub wanted_in: u32,
    pub entry: u32,
    pub guess: u32,
    pub guess_offset: f32,
    pub lag: f32,
    pub slow_frames: u32,
    pub padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ShadowEntry {
    pub key: u32,
    pub page: u32,
    pub depth_offset: f32,
    pub flags: u32,
}

#[repr(C)]
pub(crate) struct ShadowTable {
    pub entries: [ShadowEntry; SHADOW_ENTRIES as usize],
    pub wanted_count: u32,
    pub is_full: u32,
    pub wanted: [u32; SHADOW_ENTRIES as usize],
    pub spare: [u32; MOST_SHADOW_PAGES as usize],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct DrawnPage {
    pub center: [f32; 2],
    pub focal: f32,
    pub owner: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Lamp {
    pub position: [f32; 3],
    pub inverse_squared_range: f32,
    pub color: [f32; 3],
    pub cone_scale: f32,
    pub direction: [f32; 3],
    pub cone_offset: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Queue {
    pub head: u32,
    pub tail: u32,
    pub available: i32,
    pub pending: i32,
    pub padding: [u32; CACHE_LINE as usize / 4 - 4],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Counters {
    pub queues: [Queue; 4],
    pub visible: u32,
    pub bins: [u32; RASTER_BINS as usize],
    pub padding: [u32; (CACHE_LINE / 4 - 1 - RASTER_BINS) as usize],
    pub leaves: [u32; 2],
    pub leaves_set_aside: u32,
    pub instances_set_aside: u32,
    pub instances_tested: u32,
    pub nodes_tested: u32,
    pub clusters_tested: u32,
    pub triangles: u32,
    pub repushed: u32,
    pub leftover: u32,
    pub level_first: u32,
    pub level_end: u32,
    pub pages_wanted: u32,
    pub pages_drawn: u32,
    pub pages_lacking: u32,
    pub pages_unconfirmed: u32,
    pub sun_levels_drawn: u32,
    pub coarse_views: [u32; MOST_SHADOW_PAGES as usize / 32],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Arguments {
    pub pages: [u32; 4],
    pub seeds: [u32; 4],
    pub leaves: [u32; 4],
    pub nodes: [u32; 4],
    pub clusters: [u32; 4],
    pub visible: [u32; 4],
    pub raster: [[u32; 4]; RASTER_BINS as usize],
    pub ranges: [BinRange; RASTER_BINS as usize],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct BinRange {
    pub first: u32,
    pub end: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct VisibleCluster {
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
pub(crate) struct Instance {
    pub translation: [f32; 3],
    pub chunk: u32,
    pub linear: [u32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct HierarchyNode {
    pub center_high: [f32; 3],
    pub count: u32,
    pub center_low: [f32; 3],
    pub padding: u32,
    pub half_size: [f32; 3],
    pub more_padding: u32,
    pub children: [u32; CULL_LANES as usize],
}

/// In the tables: the instances of one mesh, in one style, in one cell of space.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ChunkRecord {
    pub origin_high: [f32; 3],
    pub mesh: u32,
    pub origin_low: [f32; 3],
    pub style: u32,
}

/// In the tables: an appearance that is not the default one, or a pose.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct StyleRecord {
    pub tint: [f32; 3],
    pub materials: u32,
    pub material_step: u32,
    pub camera_layers: u32,
    pub shadow_layers: u32,
    pub pose: u32,
}

/// In the tables: one mesh in one pose.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PoseRecord {
    pub motion: u32,
    pub previous_motion: u32,
    pub flags: u32,
    pub offsets: u32,
    pub center: [f32; 3],
    pub stretch: f32,
    pub half_size: [f32; 3],
    pub rounding: f32,
    pub reach: [f32; 3],
    pub offset_step: f32,
}

/// In the tables, after a pose.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct JointBox {
    pub low: [f32; 3],
    pub slack: f32,
    pub high: [f32; 3],
    pub padding: u32,
}

/// In the tables, before a pose's joints.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Rough {
    pub linear_step: f32,
    pub shift_step: f32,
    pub error: f32,
    pub padding: u32,
}

/// In the tables, at the start of an instance's side entry.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GeneralLinear {
    pub x_axis: [f32; 3],
    pub stretch: f32,
    pub y_axis: [f32; 3],
    pub handedness: f32,
    pub z_axis: [f32; 3],
    pub padding: u32,
}

/// In the tables, at the end of an instance's side entry.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PreviousTransform {
    pub x_axis: [f32; 3],
    pub x: f32,
    pub y_axis: [f32; 3],
    pub y: f32,
    pub z_axis: [f32; 3],
    pub z: f32,
}

/// In the tables. The box is on the mesh's grid.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MeshRecord {
    pub center: [f32; 3],
    pub single_cluster_levels: u32,
    pub half_size: [f32; 3],
    pub changed_flags: u32,
    pub root: u32,
    pub page_table: u32,
    pub materials: u32,
    pub first_page: u32,
    pub steps_per_unit: f32,
    pub is_solid: u32,
    pub padding: [u32; 2],
}

/// In the tables.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MaterialRecord {
    pub base_color: [f32; 4],
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub emissive: [f32; 3],
    pub padding: u32,
    pub flags: u32,
    pub solid_from: f32,
    pub transmission: f32,
    pub present_from: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GlossRecord {
    pub reflectance: [f32; 3],
    pub specular: f32,
    pub sheen: [f32; 3],
    pub sheen_roughness: f32,
    pub coat: f32,
    pub coat_roughness: f32,
    pub coat_normal_scale: f32,
    pub inverse_ior: f32,
    pub absorption: [f32; 3],
    pub thickness: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MaterialWithMaps {
    pub material: MaterialRecord,
    pub gloss: GlossRecord,
    pub maps: [MapRecord; crate::mesh::MapRole::ALL.len()],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MapRecord {
    pub linear: [f32; 4],
    pub offset: [f32; 2],
    pub levels: u32,
    pub flags: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LevelRecord {
    pub size: [f32; 2],
    pub first_entry: u32,
    pub first_page: u32,
}

/// An f64 vector as the sum of two f32 ones.
pub(crate) fn split(value: glam::DVec3) -> ([f32; 3], [f32; 3]) {
    let high = value.as_vec3();
    (high.into(), (value - high.as_dvec3()).as_vec3().into())
}

/// A `mat3x3f`, whose columns are padded.
pub(crate) fn columns(matrix: glam::DMat3) -> [[f32; 4]; 3] {
    std::array::from_fn(|column| matrix.col(column).as_vec3().extend(0.0).into())
}
