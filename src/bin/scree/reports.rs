//! What several commands' reports share.

use scree::Statistics;
use serde_json::{Value, json};

pub fn statistics(statistics: &Statistics) -> Value {
    json!({
        "instances": statistics.instances,
        "source_triangles": statistics.source_triangles,
        "poses_worked_out": statistics.poses_worked_out,
        "dispatches": statistics.dispatches,
        "instances_tested": statistics.instances_tested,
        "nodes_tested": statistics.nodes_tested,
        "clusters_tested": statistics.clusters_tested,
        "queue_leftover": statistics.queue_leftover,
        "queue_repushed": statistics.queue_repushed,
        "clusters_software": statistics.clusters_software,
        "clusters_hardware": statistics.clusters_hardware,
        "triangles_rasterized": statistics.triangles_rasterized,
        "shadow_pages": statistics.shadow_pages,
        "shadow_pages_drawn": statistics.shadow_pages_drawn,
        "cascades_drawn": statistics.cascades_drawn,
        "shadow_triangles": statistics.shadow_triangles,
        "shadow_bytes": statistics.shadow_bytes,
        "texture_bytes": statistics.texture_bytes,
        "resident_bytes": statistics.resident_bytes,
        "streamed_bytes": statistics.streamed_bytes,
        "error_px": rounded(statistics.error_px.into()),
        "overflow": statistics.overflow,
        "overflowed_frames": statistics.overflowed_frames,
    })
}

/// What is wrong with a picture that is not what was asked for.
pub fn lacks(statistics: &Statistics, asked_error: f32) -> Option<String> {
    let overflow = statistics
        .overflow
        .then(|| "a list on the GPU overflowed, so the picture lacks geometry or shadows".to_owned());
    let coarseness = (statistics.error_px > asked_error).then(|| {
        format!(
            "the error is {:.2} px, not {asked_error}: no more detail could be loaded or drawn",
            statistics.error_px
        )
    });
    overflow.into_iter().chain(coarseness).reduce(|one, other| format!("{one}; and {other}"))
}

pub fn warn_of_lacks(statistics: &Statistics, asked_error: f32) {
    lacks(statistics, asked_error).inspect(|lack| log::warn!("{lack}"));
}

/// To four places, which is all that a measurement or a setting means.
pub fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

/// With commas between the thousands.
pub fn grouped(count: impl Into<u64>) -> String {
    indicatif::HumanCount(count.into()).to_string()
}
