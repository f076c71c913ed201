//! Where the cameras of a data set stand, and the coordinates that they are written in.

use std::f64::consts::{GOLDEN_RATIO, SQRT_2, TAU};

use anyhow::{Result, ensure};
use scree::glam::{DAffine3, DQuat, DVec3, UVec2};
use scree::{Bounds, Camera, Projection};
use serde_json::{Value, json};

use crate::arguments::{Dataset, Layout};
use crate::camera_file::{self, Shooting};

const USUAL_VIEWS: u32 = 24;
const USUAL_FOV: f64 = 45.0;
const USUAL_ELEVATION: f64 = 20.0;
/// Room for a soft edge around the sphere that holds the model.
const MARGIN: f64 = 1.02;

/// From the model's coordinates to those that are written: times the scale, plus the offset.
#[derive(Clone, Copy)]
pub struct Normalization {
    pub scale: f64,
    offset: DVec3,
}

impl Normalization {
    pub const NONE: Self = Self { scale: 1.0, offset: DVec3::ZERO };

    /// Into the cube from -0.5 to 0.5.
    pub fn of(bounds: Bounds) -> Self {
        let scale = bounds.size().max_element().recip();
        Self { scale, offset: -bounds.center() * scale + 0.0 }
    }

    pub fn json(self, world_from_source: DAffine3) -> Value {
        let own = DAffine3::from_scale_rotation_translation(DVec3::splat(self.scale), DQuat::IDENTITY, self.offset);
        json!({ "scale": self.scale, "offset": self.offset.to_array(), "matrix": camera_file::rows(own * world_from_source) })
    }
}

pub struct View {
    /// In the model's coordinates.
    pub camera: Camera,
    pub written: Shooting,
}

/// `given` are those of a camera file, and `aimed` is the camera that the flags of `render` would give.
pub fn plan(
    arguments: &Dataset,
    given: &[Shooting],
    aimed: Camera,
    size: UVec2,
    bounds: Bounds,
    Normalization { scale, offset }: Normalization,
) -> Result<Vec<View>> {
    ensure!(!bounds.is_empty() && bounds.size().length() > 0.0, "it shows nothing");
    let aiming = &arguments.drawing.aiming;
    if !given.is_empty() {
        let in_model = |written: Shooting| written.scaled(scale.recip(), -offset / scale);
        return given
            .iter()
            .map(|&written| Ok(View { camera: in_model(written).camera(bounds, aiming.near)?, written }))
            .collect();
    }
    let cameras: Vec<Camera> = match aiming.is_aimed() {
        true => circling(aimed, arguments.views.unwrap_or(1)).collect(),
        false => {
            let (projection, distance) = lens_and_distance(arguments, size, bounds.size().length() / 2.0);
            let camera = |[direction, up]: [DVec3; 2]| {
                let mut camera = Camera::looking_at(bounds.center() + direction * distance, bounds.center());
                camera.projection = projection;
                camera.up = up;
                Shooting::of(&camera, size).camera(bounds, aiming.near)
            };
            directions(arguments).map(camera).collect::<Result<_>>()?
        }
    };
    Ok(cameras
        .into_iter()
        .map(|camera| View { camera, written: Shooting::of(&camera, size).scaled(scale, offset) })
        .collect())
}

/// About the upright axis through its target.
fn circling(first: Camera, count: u32) -> impl Iterator<Item = Camera> {
    (0..count).map(move |number| {
        let turn = DAffine3::from_rotation_y(TAU * f64::from(number) / f64::from(count));
        first
            .transformed(&(DAffine3::from_translation(first.target) * turn * DAffine3::from_translation(-first.target)))
    })
}

/// So that a sphere of this radius fits.
fn lens_and_distance(arguments: &Dataset, size: UVec2, radius: f64) -> (Projection, f64) {
    let narrowness = (f64::from(size.x) / f64::from(size.y)).min(1.0);
    let projection = arguments.drawing.aiming.projection(USUAL_FOV, 2.0 * MARGIN * radius / narrowness);
    let fitting = match projection {
        Projection::Perspective { fov_y } => MARGIN / ((fov_y.to_radians() / 2.0).tan() * narrowness).atan().sin(),
        _ => 2.0,
    };
    (projection, radius * arguments.distance.unwrap_or(fitting))
}

/// From the model toward each eye, and what is up for that. A sphere has a Fibonacci lattice, which the seed turns and slides along its spiral.
fn directions(arguments: &Dataset) -> impl Iterator<Item = [DVec3; 2]> {
    let count = arguments.views.unwrap_or(USUAL_VIEWS);
    let ring = arguments.elevation.or((arguments.layout == Layout::Ring).then_some(USUAL_ELEVATION));
    // Multiples of an irrational number never repeat, and need no generator that could change between versions.
    let seed = f64::from(arguments.seed);
    let (turns, slide) = ((seed * GOLDEN_RATIO).fract(), 0.1 + 0.8 * (0.5 + seed * SQRT_2).fract());
    (0..count).map(f64::from).map(move |number| {
        let (height, turns) = match ring {
            Some(degrees) => (degrees.to_radians().sin(), (number + turns) / f64::from(count)),
            None => (1.0 - 2.0 * (number + slide) / f64::from(count), number * GOLDEN_RATIO + turns),
        };
        let across = (1.0 - height * height).sqrt();
        [DVec3::new(0.0, height, across), DVec3::new(0.0, across, -height)]
            .map(|way| DQuat::from_rotation_y(TAU * turns) * way)
    })
}
