//! Giving an editable mesh texture coordinates.

use glam::{Affine2, DVec2, DVec3, Vec2};

use super::{Corner, EditableMesh};
use crate::error::{Result, ensure};

/// An image's right and down, seen from where `normal` points.
pub(super) fn image_axes(normal: DVec3) -> [DVec3; 2] {
    let right = DVec3::Y.cross(normal).try_normalize().unwrap_or(DVec3::X);
    [right, right.cross(normal)]
}

/// The normal of the side of a box that a normal is nearest to.
pub(super) fn box_side(normal: DVec3) -> DVec3 {
    let axis = normal.abs().max_position();
    DVec3::AXES[axis] * normal[axis].signum()
}

impl EditableMesh {
    /// Projects along a direction, with the image upright and centred on the mesh. It repeats every `size` units.
    pub fn project_planar(&mut self, normal: DVec3, size: f64) -> Result<()> {
        ensure!(normal.try_normalize().is_some(), "the plane's normal has no length");
        self.project(size, |_| normal.normalize())
    }

    /// Projects each triangle from the side of a box that it faces most. The image repeats every `size` units.
    pub fn project_box(&mut self, size: f64) -> Result<()> {
        self.project(size, box_side)
    }

    /// Moves, turns or scales all texture coordinates.
    pub fn transform_uvs(&mut self, transform: Affine2) -> Result<()> {
        ensure!(transform.is_finite(), "the transform is not finite");
        self.map_uvs(|corner, _, _| transform.transform_point2(corner.uv));
        Ok(())
    }

    fn project(&mut self, size: f64, plane_for: impl Fn(DVec3) -> DVec3) -> Result<()> {
        ensure!(size.is_normal() && size > 0.0, "the image's size must be above 0");
        let center = self.bounds().center();
        self.map_uvs(|_, position, normal| {
            (DVec2::from(image_axes(plane_for(normal)).map(|axis| (position - center).dot(axis))) / size + 0.5)
                .as_vec2()
        });
        Ok(())
    }

    /// `uv` is given each corner, its position and its triangle's normal.
    fn map_uvs(&mut self, uv: impl Fn(&Corner, DVec3, DVec3) -> Vec2) {
        for index in 0..self.triangles.len() {
            let Some(mut triangle) = self.triangles[index] else { continue };
            let normal = self.area_normal(&triangle);
            triangle.corners.iter_mut().for_each(|corner| corner.uv = uv(corner, self.at(corner.point), normal));
            self.triangles[index] = Some(triangle);
        }
    }
}
