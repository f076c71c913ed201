//! Collects what a parser reads into a [`Mesh`].

use glam::DVec3;

use super::polygon;
use crate::mesh::{Bounds, Mesh};

/// A mesh whose positions are still in double precision.
#[derive(Default)]
pub(super) struct MeshBuilder {
    pub positions: Vec<DVec3>,
    pub mesh: Mesh,
}

impl MeshBuilder {
    /// Adds a polygon of `n` corners as `n - 2` triangles. Its indices must be in range.
    pub fn add_polygon(&mut self, corners: &[u32]) {
        match *corners {
            [a, b, c] => self.mesh.triangles.push([a, b, c]),
            _ => polygon::triangulate(corners, &self.positions, &mut self.mesh.triangles),
        }
    }

    /// Narrows the positions, about an origin of their own if they lie far from zero for their size.
    pub fn finish(self) -> Mesh {
        let bounds: Bounds = self.positions.iter().copied().collect();
        let far = bounds.center().abs().max_element() > 2.0 * bounds.size().max_element();
        let origin = if far { bounds.min } else { DVec3::ZERO };
        let positions = self.positions.iter().map(|&position| (position - origin).as_vec3().into()).collect();
        Mesh { origin, positions, ..self.mesh }
    }
}

/// A colour channel from 0 to 1 as a byte.
pub(super) fn color_byte(value: f64) -> u8 {
    (value * 255.0).round() as u8
}
