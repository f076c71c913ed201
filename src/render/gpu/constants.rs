//! Writes the constants of the layout, the records and the assets for the shaders.

use std::fmt::Write;

use super::layout::{SHARED, rows};
use super::records::{GlossRecord, MapRecord, MaterialRecord, MaterialWithMaps, PoseRecord};
use crate::asset::cluster::{MAX_TRIANGLES, MAX_VERTICES, NORMAL_ZERO, UV_STEPS};
use crate::asset::{self, binding, fields, paint};
use crate::render::settings::DebugView;

/// All constants, as WGSL.
pub(crate) fn wgsl_constants() -> String {
    let of_records = [
        ("MATERIAL_SIZE", rows::<MaterialWithMaps>()),
        ("MATERIAL_GLOSS", rows::<MaterialRecord>()),
        ("MATERIAL_MAPS", rows::<MaterialRecord>() + rows::<GlossRecord>()),
        ("MAP_SIZE", rows::<MapRecord>()),
        ("POSE_SIZE", rows::<PoseRecord>()),
        ("MOST_INFLUENCES", binding::MOST_INFLUENCES as u32),
        ("MOST_SHARES", binding::MOST_SHARES as u32),
        ("MASK_BITS", binding::MASK_BITS as u32),
        ("WEIGHT_STEPS", binding::WEIGHT_STEPS.into()),
        ("MOST_TARGETS", asset::MOST_TARGETS as u32),
        ("OFFSET_NORMAL_STEPS", asset::Offset::NORMAL_STEPS as u32),
        ("MAX_TRIANGLES", MAX_TRIANGLES as u32),
        ("MAX_VERTICES", MAX_VERTICES as u32),
        ("NORMAL_ZERO", NORMAL_ZERO as u32),
        ("TREE_WIDTH", asset::TREE_WIDTH as u32),
        ("CHILD_IS_GROUP", asset::CHILD_IS_GROUP),
        ("CLUSTER_TWO_SIDED", asset::CLUSTER_TWO_SIDED),
        ("CLUSTER_HAS_COLORS", asset::CLUSTER_HAS_COLORS),
        ("CLUSTER_HAS_UVS", asset::CLUSTER_HAS_UVS),
        ("CLUSTER_HAS_MAPS", asset::CLUSTER_HAS_MAPS),
        ("CLUSTER_MASKED", asset::CLUSTER_MASKED),
        ("CLUSTER_SEE_THROUGH", asset::CLUSTER_SEE_THROUGH),
        ("COLOR_RANGE_WORDS", asset::COLOR_RANGE_WORDS as u32),
        ("CONE_AXIS_SHIFT", asset::cone::CONE_AXIS_SHIFT),
        ("CONE_SINE_STEPS", asset::cone::CONE_SINE_STEPS),
        ("HEADER_WORDS", asset::HEADER_WORDS as u32),
    ];
    let mut source = format!("const UV_STEPS = {UV_STEPS:?}f;\nconst ROOT_ERROR = {:e}f;\n", asset::ROOT_ERROR);
    for (name, value) in [("PAINT_ONSET", paint::ONSET), ("PAINT_CODES_PER_OCTAVE", paint::CODES_PER_OCTAVE)] {
        _ = writeln!(source, "const {name} = {value:?}f;");
    }
    for (name, value) in SHARED.iter().chain(&of_records) {
        _ = writeln!(source, "const {name} = {value}u;");
    }
    for (name, field) in fields::ALL {
        _ = writeln!(source, "const {name} = vec2u({}u, {}u);", field.first, field.bits);
    }
    for view in DebugView::ALL {
        _ = writeln!(source, "const VIEW_{} = {}u;", view.name().to_uppercase(), *view as u32);
    }
    source
}
