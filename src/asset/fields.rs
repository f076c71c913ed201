//! The bit fields of the records that the GPU reads, named once for Rust and for the shaders.

use super::bits::BitField;

macro_rules! fields {
    ($($(#[$doc:meta])* $name:ident $first:literal $bits:literal,)*) => {
        $($(#[$doc])* pub(crate) const $name: BitField = BitField { first: $first, bits: $bits };)*
        pub(crate) const ALL: &[(&str, BitField)] = &[$((stringify!($name), $name)),*];
    };
}

fields! {
    /// The count of vertices, less one.
    SHAPE_LAST_VERTEX 0 8,
    SHAPE_LAST_TRIANGLE 8 7,
    SHAPE_X_BITS 15 5,
    SHAPE_Y_BITS 20 5,
    SHAPE_Z_BITS 25 5,

    /// In words from the header.
    STREAMS_OFFSET 0 16,
    STREAMS_INDEX_BITS 16 4,
    /// Of all attributes of one vertex.
    STREAMS_ATTRIBUTE_BITS 20 8,

    NORMAL_LOWEST_U 0 10,
    NORMAL_LOWEST_V 10 10,
    NORMAL_U_BITS 20 4,
    NORMAL_V_BITS 24 4,
    /// Of the cone around the faces' normals. Zero for none.
    NORMAL_CONE_SINE 28 4,

    /// The page is what is split over two words. Splitting the cone costs the culls eight registers on AMD.
    FINER_PAGE_LOW 0 18,
    CONE_AXIS_U 18 7,
    CONE_AXIS_V 25 7,

    MATERIAL_LOWEST 0 16,
    MATERIAL_BITS 16 5,
    /// The cluster's level in the LOD graph shares that word, as far as the debug view tells levels apart.
    MATERIAL_LEVEL 21 4,
    MATERIAL_HAS_BINDINGS 25 1,
    FINER_PAGE_HIGH 26 6,
    /// Zero if it has too many, or if its mesh does not bend.
    SWAY_SHARES 0 5,
    SWAY_MORPHS 5 1,
    /// In a cluster's: the words that each vertex has for its joints.
    SWAY_INFLUENCES 6 4,
    /// In a node's child's: the rows from the node to its shares.
    SWAY_ROWS 6 26,

    /// The count of the group's clusters, less one.
    LINK_LAST_CLUSTER 0 5,
    /// Within the page.
    LINK_FIRST_CLUSTER 5 8,
}
