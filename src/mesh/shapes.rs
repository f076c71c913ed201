//! Boxes, spheres and the like.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::Mesh;

/// A simple shape around the origin, with +Y up. Segments are clamped to what makes a shape, and to 1,024 at most.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Six flat faces.
    Box {
        /// Along each axis.
        size: Vec3,
        /// Along each edge.
        segments: u32,
    },
    /// With its poles on the y axis.
    Sphere {
        /// From its centre.
        radius: f32,
        /// Around its equator.
        segments: u32,
    },
    /// Closed at both ends.
    Cylinder {
        /// From its axis.
        radius: f32,
        /// Along y.
        height: f32,
        /// Around its axis.
        segments: u32,
    },
    /// With its tip up.
    Cone {
        /// Of its base.
        radius: f32,
        /// Along y.
        height: f32,
        /// Around its axis.
        segments: u32,
    },
    /// A ring around the y axis.
    Torus {
        /// From the axis to the middle of its tube.
        radius: f32,
        /// Of its tube.
        tube_radius: f32,
        /// Around its axis. The tube has half as many.
        segments: u32,
    },
    /// A rectangle that faces up. It is the only one that is not closed.
    Plane {
        /// Along x and z.
        size: Vec2,
        /// Along each side.
        segments: u32,
    },
}

const MOST_SEGMENTS: u32 = 1024;

impl From<Shape> for Mesh {
    /// With normals and texture coordinates.
    fn from(shape: Shape) -> Self {
        let mut mesh = Self::default();
        // From the bottom up: the distance from the axis and the height, and the normal in those terms.
        let straight =
            |from: Vec2, to: Vec2| [from, to].map(|point| (point, -(to - from).perp().normalize_or(Vec2::Y)));
        match shape {
            Shape::Box { size, segments } => {
                for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
                    mesh.add_face(normal, 0.5, size.abs(), segments);
                }
            }
            Shape::Plane { size, segments } => {
                mesh.add_face(Vec3::Y, 0.0, Vec3::new(size.x, 0.0, size.y).abs(), segments)
            }
            Shape::Sphere { radius, segments } => {
                let rings = (segments.min(MOST_SEGMENTS) / 2).max(2);
                let outward = |ring: u32| {
                    Vec2::new(
                        if ring.is_multiple_of(rings) { 0.0 } else { (PI * ring as f32 / rings as f32).sin() },
                        -(PI * ring as f32 / rings as f32).cos(),
                    )
                };
                mesh.add_turned(
                    &(0..=rings).map(|ring| (outward(ring) * radius.abs(), outward(ring))).collect::<Vec<_>>(),
                    segments,
                );
            }
            Shape::Cylinder { radius, height, segments } | Shape::Cone { radius, height, segments } => {
                let (radius, top) = (radius.abs(), height.abs() / 2.0);
                let shoulder = matches!(shape, Shape::Cylinder { .. }).then_some(Vec2::new(radius, top));
                let outline: Vec<Vec2> = [Vec2::new(0.0, -top), Vec2::new(radius, -top)]
                    .into_iter()
                    .chain(shoulder)
                    .chain([Vec2::new(0.0, top)])
                    .collect();
                outline.windows(2).for_each(|pair| mesh.add_turned(&straight(pair[0], pair[1]), segments));
            }
            Shape::Torus { radius, tube_radius, segments } => {
                let rings = (segments.min(MOST_SEGMENTS) / 2).max(3);
                let outward = (0..=rings).map(|ring| -Vec2::from_angle(TAU * (ring % rings) as f32 / rings as f32));
                mesh.add_turned(
                    &outward
                        .map(|outward| (Vec2::X * radius.abs() + outward * tube_radius.abs(), outward))
                        .collect::<Vec<_>>(),
                    segments,
                );
            }
        }
        mesh
    }
}

impl Mesh {
    fn add_face(&mut self, normal: Vec3, offset: f32, size: Vec3, segments: u32) {
        let (segments, up) =
            (segments.clamp(1, MOST_SEGMENTS), if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y });
        // Symmetric about the middle, so that faces that run in opposite ways share their edges' points exactly.
        let across = |step: u32| (2.0 * step as f32 - segments as f32) / (2 * segments) as f32;
        self.add_sheet([segments; 2], |column, row| {
            ((normal * offset + up.cross(normal) * across(column) + up * across(row)) * size, normal)
        });
    }

    /// Turns an outline about the y axis.
    fn add_turned(&mut self, outline: &[(Vec2, Vec2)], segments: u32) {
        let segments = segments.clamp(3, MOST_SEGMENTS);
        self.add_sheet([segments, outline.len() as u32 - 1], |column, row| {
            let (sine, cosine) = (TAU * (column % segments) as f32 / segments as f32).sin_cos();
            let turned = |point: Vec2| Vec3::new(point.x * sine, point.y, point.x * cosine);
            (turned(outline[row as usize].0), turned(outline[row as usize].1))
        });
    }

    /// A grid whose columns run to the right and whose rows run up, seen from the front. Triangles without an area are left out.
    fn add_sheet(&mut self, [columns, rows]: [u32; 2], vertex: impl Fn(u32, u32) -> (Vec3, Vec3)) {
        let first = self.positions.len() as u32;
        for (column, row) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row))) {
            let (position, normal) = vertex(column, row);
            self.positions.push((position + 0.0).into());
            self.normals.push(normal.into());
            self.uvs.push([column as f32 / columns as f32, 1.0 - row as f32 / rows as f32]);
        }
        for low in (0..rows).flat_map(|row| (0..columns).map(move |column| first + row * (columns + 1) + column)) {
            let high = low + columns + 1;
            for corners in [[low, low + 1, high + 1], [low, high + 1, high]] {
                let [a, b, c] = corners.map(|corner| self.positions[corner as usize]);
                self.triangles.extend((a != b && b != c && c != a).then_some(corners));
            }
        }
    }
}
