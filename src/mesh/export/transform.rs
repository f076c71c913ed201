//! A glTF node can only move, turn and scale along its own axes. Any other transform takes two nodes.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde_json::{Value, json};

/// Axes whose cosine is below this count as square.
const SQUARE_COSINE: f64 = 1e-7;

/// For a transform that shears or flattens: a node that moves, turns and scales, and the turn of a child of that.
///
/// It is a singular value decomposition, by one-sided Jacobi rotations (Hestenes, 1958).
pub(super) fn divide(transform: &DAffine3) -> Option<(Value, DQuat)> {
    const PAIRS: [(usize, usize, usize); 3] = [(0, 1, 2), (1, 2, 0), (2, 0, 1)];
    let mut axes = transform.matrix3;
    let is_square = |axes: &DMat3, first: usize, second: usize, cosine: f64| {
        let (a, b) = (axes.col(first), axes.col(second));
        a.dot(b).abs() <= cosine * a.length() * b.length()
    };
    if axes.determinant() != 0.0
        && PAIRS.iter().all(|&(first, second, _)| is_square(&axes, first, second, SQUARE_COSINE))
    {
        return None;
    }
    let mut turn = DQuat::IDENTITY;
    for &(first, second, third) in PAIRS.iter().cycle().take(60) {
        if !is_square(&axes, first, second, f64::EPSILON) {
            let (a, b) = (axes.col(first), axes.col(second));
            let step =
                DQuat::from_axis_angle(DVec3::AXES[third], 0.5 * (2.0 * a.dot(b) / (a.dot(a) - b.dot(b))).atan());
            axes *= DMat3::from_quat(step);
            turn *= step;
        }
    }
    // An axis that is scaled to nothing may point anywhere, so the frame is built on the longest.
    let longest = DVec3::from([0, 1, 2].map(|axis| axes.col(axis).length())).max_position();
    let (first, second, third) = PAIRS[longest];
    let mut frame = [axes.col(first).normalize_or(DVec3::X); 3];
    let across = if axes.col(second).length() >= axes.col(third).length() {
        axes.col(second)
    } else {
        axes.col(third).cross(frame[first])
    };
    frame[second] = across.reject_from(frame[first]).normalize_or(frame[first].any_orthonormal_vector());
    frame[third] = frame[first].cross(frame[second]);
    let outer = json!({
        "translation": transform.translation.to_array(),
        "rotation": DQuat::from_mat3(&DMat3::from_cols(frame[0], frame[1], frame[2])).normalize().to_array(),
        "scale": ([0, 1, 2].map(|axis| axes.col(axis).dot(frame[axis]))),
    });
    Some((outer, turn.inverse().normalize()))
}
