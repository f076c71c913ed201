//! A page's form on the GPU, which `shaders/common/cluster.wgsl` reads: all cluster headers, then
//! each cluster's bit-packed indices, positions and attributes. One that bends has its bindings just before those.
//!
//! Every value is stored as its excess over the cluster's lowest, in as many bits as the highest needs.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::binding::Sway;
use super::bits::{BitWriter, bits_for};
use super::cluster::{Channels, Cluster, Vertex, channel};
use super::cone::Cone;
use super::directory::Directory;
use super::fields::*;
use crate::mesh::Opacity;

/// The size of a page on the GPU.
pub(crate) const PAGE_BYTES: usize = 64 << 10;
pub(crate) const HEADER_WORDS: usize = size_of::<ClusterHeader>() / 4;

/// In [`ClusterHeader::shape`].
pub(crate) const CLUSTER_TWO_SIDED: u32 = 1 << 30;
pub(crate) const CLUSTER_HAS_MAPS: u32 = 1 << 31;
/// In [`ClusterHeader::streams`].
pub(crate) const CLUSTER_HAS_COLORS: u32 = 1 << 28;
pub(crate) const CLUSTER_HAS_UVS: u32 = 1 << 29;
pub(crate) const CLUSTER_MASKED: u32 = 1 << 30;
pub(crate) const CLUSTER_SEE_THROUGH: u32 = 1 << 31;

/// After the attributes, where the cluster has them: the lowest value and the bits of each channel.
pub(crate) const COLOR_RANGE_WORDS: usize = 2;
const UV_RANGE_WORDS: usize = 5;

/// The bit fields of its words are named after them in [`super::fields`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ClusterHeader {
    pub corner: [i32; 3],
    /// Its counts, the bits of its positions, and flags.
    pub shape: u32,
    /// Where its data is and how wide, and flags.
    pub streams: u32,
    /// The box's size in x and y, as the upper halves of floats, rounded up.
    pub size_xy: u32,
    /// Likewise the size in z, and the longest edge.
    pub size_z_edge: u32,
    /// The page of the group that this cluster was simplified from, and the axis of its own cone.
    pub finer_cone: u32,
    /// That group's sphere and error, which are this cluster's own. The error is zero at full detail.
    pub sphere: [f32; 4],
    pub error: f32,
    /// How its normals are packed, and the width of its cone.
    pub normal: u32,
    /// How its materials are packed, its level, and the highest bits of that page.
    pub material: u32,
    /// The finer group's distance, which takes the place of `error` for shadows.
    pub distance: f32,
}

/// The widths that one cluster's values need.
struct Widths {
    lowest: Channels,
    bits: [u32; channel::COUNT],
    index_bits: u32,
    has_colors: bool,
    has_uvs: bool,
}

impl Widths {
    fn of(cluster: &Cluster) -> Self {
        let (mut lowest, mut highest) = ([i32::MAX; channel::COUNT], [i32::MIN; channel::COUNT]);
        for values in cluster.vertices.iter().map(Vertex::channels) {
            for i in 0..channel::COUNT {
                lowest[i] = lowest[i].min(values[i]);
                highest[i] = highest[i].max(values[i]);
            }
        }
        // Tangents are stored as they are, so that they need no range.
        if highest[channel::TANGENT] != [0; 2] {
            lowest[channel::TANGENT].fill(0);
            highest[channel::TANGENT].fill(255);
        }
        Self {
            lowest,
            bits: std::array::from_fn(|i| bits_for(highest[i].abs_diff(lowest[i]))),
            index_bits: bits_for(cluster.vertices.len() as u32 - 1),
            has_colors: lowest[channel::COLOR] != [255; 4],
            has_uvs: (channel::UV.chain(channel::TANGENT)).any(|i| lowest[i] != 0 || highest[i] != 0),
        }
    }

    fn stride(&self, channels: Range<usize>) -> u32 {
        self.bits[channels].iter().sum()
    }

    fn write_stream(&self, cluster: &Cluster, channels: impl Iterator<Item = usize> + Clone, out: &mut BitWriter) {
        for values in cluster.vertices.iter().map(Vertex::channels) {
            channels.clone().for_each(|i| out.write(values[i].abs_diff(self.lowest[i]), self.bits[i]));
        }
        out.align();
    }
}

const ATTRIBUTES: Range<usize> = channel::POSITION.end..channel::COUNT;

/// The bytes that a cluster takes in a page, header included.
/// Stored pages are filled up to this, so it can never grow.
pub(crate) fn packed_bytes(cluster: &Cluster) -> usize {
    let widths = Widths::of(cluster);
    let words = |count: usize, bits: u32| (count * bits as usize).div_ceil(32);
    4 * (HEADER_WORDS
        + binding_words(cluster, 0).len()
        + words(cluster.triangles.len(), 3 * widths.index_bits)
        + words(cluster.vertices.len(), widths.stride(channel::POSITION))
        + words(cluster.vertices.len(), widths.stride(ATTRIBUTES))
        + usize::from(widths.has_colors) * COLOR_RANGE_WORDS
        + usize::from(widths.has_uvs) * UV_RANGE_WORDS)
}

/// Packs a page's clusters, whose groups and materials must exist in `directory`.
pub(super) fn pack_page(clusters: &[Cluster], directory: &Directory) -> Vec<u32> {
    let mut page = vec![0; clusters.len() * HEADER_WORDS];
    for (number, cluster) in clusters.iter().enumerate() {
        let (widths, start) = (Widths::of(cluster), number * HEADER_WORDS);
        let finer = cluster.finer_group.and_then(|group| directory.groups[group as usize].sway.as_ref());
        page.extend(binding_words(cluster, finer.map_or(0, |sway| sway.mask)).into_iter().rev());
        let header = header(cluster, &widths, (page.len() - start) as u32, directory);
        page[start..start + HEADER_WORDS].copy_from_slice(bytemuck::cast_slice(&[header]));
        page.extend(data(cluster, &widths));
    }
    page
}

/// In the order in which the GPU finds them, going back from the indices: the counts, the finer group's mask, the joints'
/// shares, and each vertex's influences and morph offsets. Whole words, since they are read far more often than positions are.
fn binding_words(cluster: &Cluster, finer_mask: u32) -> Vec<u32> {
    let Some(influences) = cluster.bindings.iter().map(|binding| binding.used().len()).max() else { return Vec::new() };
    let sway = Sway::of(&cluster.bindings);
    let mut words = vec![sway_word(&sway) | SWAY_INFLUENCES.holding(influences as u32), finer_mask];
    words.extend(sway.shares.iter().map(|share| share.word()));
    for binding in &cluster.bindings {
        let own = binding.influences[..influences].iter();
        words.extend(own.map(|&[joint, weight]| u32::from(joint) | u32::from(weight) << 16));
        words.extend(sway.morphs.then_some(binding.offsets));
    }
    words
}

pub(super) fn sway_word(sway: &Sway) -> u32 {
    SWAY_SHARES.holding(sway.shares.len() as u32) | SWAY_MORPHS.holding(sway.morphs.into())
}

/// Tells a packed page's headers that all their data lies this many words further on.
pub(crate) fn move_data(headers: &mut [u32], words: u32) {
    for header in bytemuck::cast_slice_mut::<u32, ClusterHeader>(headers) {
        header.streams += STREAMS_OFFSET.holding(words);
    }
}

fn header(cluster: &Cluster, widths: &Widths, data_offset: u32, directory: &Directory) -> ClusterHeader {
    let [x, y, z, nu, nv, material, ..] = widths.lowest;
    let [x_bits, y_bits, z_bits, nu_bits, nv_bits, material_bits, ..] = widths.bits;
    let finer = cluster.finer_group.map(|group| &directory.groups[group as usize]);
    let page = finer.map_or(0, |group| group.page);
    let level = finer.map_or(0, |group| u32::from(group.level) + 1);
    let (size, cone) = (cluster.bounds().size(), Cone::of(cluster));
    let edges = cluster.corner_points().flat_map(|[a, b, c]| [a - b, b - c, c - a]);
    let longest_edge = edges.map(|edge| edge.length_squared()).fold(0.0, f32::max).sqrt();
    let upper_half = |value: f32| value.to_bits().div_ceil(1 << 16);
    let flag = |set: bool, flag: u32| if set { flag } else { 0 };
    let first = &directory.materials[material as usize];
    let has_maps = cluster.vertices.iter().any(|vertex| directory.materials[usize::from(vertex.material)].has_maps());
    ClusterHeader {
        corner: [x, y, z],
        shape: SHAPE_LAST_VERTEX.holding(cluster.vertices.len() as u32 - 1)
            | SHAPE_LAST_TRIANGLE.holding(cluster.triangles.len() as u32 - 1)
            | SHAPE_X_BITS.holding(x_bits)
            | SHAPE_Y_BITS.holding(y_bits)
            | SHAPE_Z_BITS.holding(z_bits)
            | flag(first.double_sided, CLUSTER_TWO_SIDED)
            | flag(has_maps, CLUSTER_HAS_MAPS),
        streams: STREAMS_OFFSET.holding(data_offset)
            | STREAMS_INDEX_BITS.holding(widths.index_bits)
            | STREAMS_ATTRIBUTE_BITS.holding(widths.stride(ATTRIBUTES))
            | flag(widths.has_colors, CLUSTER_HAS_COLORS)
            | flag(widths.has_uvs, CLUSTER_HAS_UVS)
            | flag(first.opacity() == Opacity::Masked, CLUSTER_MASKED)
            | flag(first.opacity() == Opacity::SeeThrough, CLUSTER_SEE_THROUGH),
        size_xy: upper_half(size.x) | upper_half(size.y) << 16,
        size_z_edge: upper_half(size.z) | upper_half(longest_edge) << 16,
        finer_cone: FINER_PAGE_LOW.holding(page % (1 << FINER_PAGE_LOW.bits))
            | CONE_AXIS_U.holding(cone.axis[0])
            | CONE_AXIS_V.holding(cone.axis[1]),
        sphere: finer.map_or([0.0; 4], |group| group.sphere.to_array()),
        error: finer.map_or(0.0, |group| group.error),
        normal: NORMAL_LOWEST_U.holding(nu as u32)
            | NORMAL_LOWEST_V.holding(nv as u32)
            | NORMAL_U_BITS.holding(nu_bits)
            | NORMAL_V_BITS.holding(nv_bits)
            | NORMAL_CONE_SINE.holding(cone.sine),
        material: MATERIAL_LOWEST.holding(material as u32)
            | MATERIAL_BITS.holding(material_bits)
            | MATERIAL_LEVEL.holding(level.min((1 << MATERIAL_LEVEL.bits) - 1))
            | MATERIAL_HAS_BINDINGS.holding((!cluster.bindings.is_empty()).into())
            | FINER_PAGE_HIGH.holding(page >> FINER_PAGE_LOW.bits),
        distance: finer.map_or(0.0, |group| group.distance),
    }
}

fn data(cluster: &Cluster, widths: &Widths) -> Vec<u32> {
    let mut out = BitWriter::default();
    cluster.triangles.as_flattened().iter().for_each(|&corner| out.write(corner.into(), widths.index_bits));
    out.align();
    widths.write_stream(cluster, channel::POSITION, &mut out);
    let attributes = (ATTRIBUTES.start..channel::UV.start).chain(channel::TANGENT).chain(channel::UV);
    widths.write_stream(cluster, attributes, &mut out);
    let mut write_range = |channels: Range<usize>, lowest_bits: u32| {
        channels.clone().for_each(|i| out.write(widths.lowest[i] as u32, lowest_bits));
        channels.for_each(|i| out.write(widths.bits[i], 8));
        out.align();
    };
    if widths.has_colors {
        write_range(channel::COLOR, 8);
    }
    if widths.has_uvs {
        write_range(channel::UV, 32);
    }
    out.into_words()
}
