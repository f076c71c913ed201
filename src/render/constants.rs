//! Writes the constants of the layout, the records and the assets for the shaders.

use std::fmt::Write;
use std::mem::offset_of;

use super::layout::{Row, SHARED, rows};
use super::records::{MaterialRecord, MeshRecord};
use super::settings::DebugView;
use crate::asset::cluster::{MAX_TRIANGLES, MAX_VERTICES, NORMAL_ZERO, UV_STEPS};
use crate::asset::{self, ClusterHeader, paint};

/// All constants, as WGSL.
pub(super) fn wgsl_constants() -> String {
    let word = |offset: usize| (offset / 4) as u32;
    let row = |offset: usize| (offset / size_of::<Row>()) as u32;
    let of_records = [
        ("MATERIAL_SIZE", rows::<MaterialRecord>()),
        ("MATERIAL_FACTORS", row(offset_of!(MaterialRecord, metallic))),
        ("MATERIAL_EMISSIVE", row(offset_of!(MaterialRecord, emissive))),
        ("MATERIAL_MODES", row(offset_of!(MaterialRecord, flags))),
        ("MATERIAL_MAPS", row(offset_of!(MaterialRecord, maps))),
        ("MESH_LINKS", row(offset_of!(MeshRecord, root))),
        ("CHILD_DISTANCE", row(offset_of!(asset::NodeChild, distance))),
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
        ("HEADER_DISTANCE", word(offset_of!(ClusterHeader, distance))),
        ("HEADER_NORMAL", word(offset_of!(ClusterHeader, normal))),
        ("HEADER_MATERIAL", word(offset_of!(ClusterHeader, material))),
    ];
    let mut source = format!("const UV_STEPS = {UV_STEPS:?}f;\nconst ROOT_ERROR = {:e}f;\n", asset::ROOT_ERROR);
    for (name, value) in [("PAINT_ONSET", paint::ONSET), ("PAINT_CODES_PER_OCTAVE", paint::CODES_PER_OCTAVE)] {
        _ = writeln!(source, "const {name} = {value:?}f;");
    }
    for (name, value) in SHARED.iter().chain(&of_records) {
        _ = writeln!(source, "const {name} = {value}u;");
    }
    for view in DebugView::ALL {
        _ = writeln!(source, "const VIEW_{} = {}u;", view.name().to_uppercase(), *view as u32);
    }
    source
}
