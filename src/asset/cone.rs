//! The cone around a cluster's face normals. An eye that is behind all of them sees nothing of a one-sided cluster.

use glam::{DVec3, Vec3};

use super::cluster::{Cluster, decode_normal, encode_normal};
use super::fields::{CONE_AXIS_U, NORMAL_CONE_SINE, NORMAL_LOWEST_U};

/// The axis keeps only the upper bits of a vertex's normal.
pub(crate) const CONE_AXIS_SHIFT: u32 = NORMAL_LOWEST_U.bits - CONE_AXIS_U.bits;
pub(crate) const CONE_SINE_STEPS: u32 = 1 << NORMAL_CONE_SINE.bits;
/// Added to the sine, for rounding, and so that no triangle that is seen nearly edge-on is dropped.
const MARGIN: f32 = 0.01;

/// The default is for normals that no cone holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Cone {
    pub axis: [u32; 2],
    /// Of the widest angle between the axis and a normal, in steps, rounded up.
    pub sine: u32,
}

impl Cone {
    pub fn of(cluster: &Cluster) -> Self {
        // The products of a sliver's edges are exact in double precision.
        let faces = cluster.corner_points().map(|corners| corners.map(DVec3::from));
        let normals = faces.filter_map(|[a, b, c]| Some((b - a).cross(c - a).try_normalize()?.as_vec3()));
        let normals: Vec<Vec3> = normals.collect();
        let ends = |(low, high): (Vec3, Vec3), &normal: &Vec3| (low.min(normal), high.max(normal));
        let (low, high) = normals.iter().fold((Vec3::ONE, Vec3::NEG_ONE), ends);
        let axis = encode_normal(low + high).map(|value| value >> CONE_AXIS_SHIFT);
        let direction = decode_normal(axis.map(|value| value << CONE_AXIS_SHIFT));
        let cosine = normals.iter().map(|normal| normal.dot(direction)).reduce(f32::min).unwrap_or(0.0).clamp(0.0, 1.0);
        let sine = (((1.0 - cosine * cosine).sqrt() + MARGIN) * CONE_SINE_STEPS as f32).ceil() as u32;
        if sine < CONE_SINE_STEPS { Self { axis: axis.map(u32::from), sine } } else { Self::default() }
    }
}
