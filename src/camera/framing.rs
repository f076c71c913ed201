//! Cameras that show all of a thing.

use glam::{DVec2, DVec3};

use super::{Camera, Projection};
use crate::spatial::Bounds;

/// Each leaves a small share of how far off-centre the thing was.
const CENTRING_STEPS: usize = 2;

/// Two opposite sides of a frustum that both touch a thing, in view space.
#[derive(Clone, Copy)]
struct Wedge {
    slope: f64,
    middle: f64,
    /// Where z is 0.
    width: f64,
}

impl Wedge {
    /// The z at which its sides meet.
    fn apex(&self) -> f64 {
        -self.width / (2.0 * self.slope)
    }

    /// A slope that is nearer to that of the wedge with this apex, and not less. `parallel` is the one without a slope.
    fn slope_from(self, apex: f64, parallel: Self) -> f64 {
        let slope = -parallel.width / (2.0 * apex + (self.width - parallel.width) / self.slope);
        if slope > 0.0 { slope.min(self.slope) } else { self.slope }
    }
}

impl Camera {
    /// A camera that shows all of `bounds` in a picture whose width over height is `aspect`.
    ///
    /// An orthographic projection keeps its height, and so may show less.
    pub fn framing(bounds: Bounds, projection: Projection, aspect: f64) -> Self {
        let radius = if bounds.size().length() > 0.0 { bounds.size().length() / 2.0 } else { 1.0 };
        let backward = DVec3::new(0.45, 0.4, 0.8).normalize();
        let view_from_world = Self::looking_at(backward, DVec3::ZERO).view_from_world();
        let distance = match projection {
            Projection::Perspective { fov_y } => {
                let slope = (fov_y.to_radians() / 2.0).tan() / 1.08;
                let corners = bounds.corners().map(|corner| view_from_world * (corner - bounds.center()));
                corners.iter().map(|c| (c.x.abs() / aspect).max(c.y.abs()) / slope - c.z).fold(1.1 * radius, f64::max)
            }
            Projection::Orthographic { .. } => 2.0 * radius,
        };
        let target = bounds.center();
        Self { projection, near: radius / 1000.0, ..Self::looking_at(target + backward * distance, target) }
    }

    /// Looking the same way through the same kind of lens, from where a thing just fills a picture whose width over height is
    /// `aspect`. An orthographic camera gets the height for that.
    ///
    /// `reach` gives the greatest product of a vector with any of the thing's points.
    pub fn fitted(self, aspect: f64, mut reach: impl FnMut(DVec3) -> f64) -> Self {
        /// The share of the picture that it fills.
        const FILLED: f64 = 0.94;
        let world_from_view = self.view_from_world().transpose();
        let [right, down, forward] = [0, 1, 2].map(|axis| world_from_view.col(axis));
        let [low, high] =
            [-1.0, 1.0].map(|sign| DVec3::from([right, down, forward].map(|axis| sign * reach(sign * axis))));
        let (middle, size) = (low.midpoint(high), high - low);
        let diagonal = if size.length() > 0.0 { size.length() } else { 1.0 };
        let (eye, projection) = match self.projection {
            Projection::Perspective { .. } => {
                let slope = FILLED * self.height_at(1.0) / 2.0;
                let mut wedge = |axis: DVec3, slope: f64| {
                    let [one, other] = [axis, -axis].map(|side| reach(side - slope * forward));
                    Wedge { slope, middle: (one - other) / 2.0, width: one + other }
                };
                let widest = [wedge(right, slope * aspect), wedge(down, slope)];
                let z = widest.iter().map(Wedge::apex).fold(low.z - diagonal / 20.0, f64::min);
                // Where there is room to spare, a narrower wedge from the eye tells what is the middle in the picture.
                let [x, y] = [(right, 0), (down, 1)].map(|(axis, number)| {
                    let flat = Wedge { slope: 0.0, middle: middle[number], width: size[number] };
                    (0..CENTRING_STEPS).fold(widest[number], |last, _| wedge(axis, last.slope_from(z, flat))).middle
                });
                (DVec3::new(x, y, z), self.projection)
            }
            Projection::Orthographic { .. } => {
                let height = (size.x / aspect).max(size.y).max(diagonal / 100.0) / FILLED;
                (middle - DVec3::Z * diagonal, Projection::Orthographic { height })
            }
        };
        Self {
            eye: world_from_view * eye,
            target: world_from_view * eye.with_z(middle.z),
            projection,
            near: diagonal / 2000.0,
            lens_shift: DVec2::ZERO,
            pixel_aspect: 1.0,
            ..self
        }
    }
}
