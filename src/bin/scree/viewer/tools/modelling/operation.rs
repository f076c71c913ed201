//! The shapes and operations of the modelling mode, with their parameters.

use anyhow::{Context, Result, ensure};
use scree::glam::{Affine2, DVec3, Vec2, Vec3};
use scree::{EditableMesh, Map, MapSettings, Mesh, Model, Node, Progress, Ray, Shape, TriangleId};

use super::source::{MOST_TRIANGLES, Source};
use crate::reports::grouped;
use crate::viewer::core::command::Command;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TriangleEdit {
    Split,
    Collapse,
    Flip,
    Remove,
}

/// A ray is in the model's space, and chooses a triangle.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Shape(Shape),
    Extrude {
        ray: Option<Ray>,
        degrees: f64,
        distance: f64,
    },
    Subdivide {
        times: u32,
        smooth: bool,
    },
    Displace {
        amount: f64,
        size: f64,
        seed: u32,
    },
    Weld {
        distance: f64,
    },
    Simplify {
        share: f64,
    },
    Triangle {
        ray: Option<Ray>,
        edit: TriangleEdit,
    },
    /// Along an axis, or without one from the sides of a box.
    ProjectUvs {
        axis: Option<usize>,
        size: f64,
    },
    TransformUvs {
        scale: Vec2,
        degrees: f32,
        offset: Vec2,
    },
    /// Simplifies, and keeps the lost detail in maps.
    BakeMaps {
        triangles: u32,
        settings: MapSettings,
    },
    Convert,
}

impl Operation {
    /// With parameters that suit a thing of this size.
    pub fn of(command: Command, size: f64) -> Option<Self> {
        let (side, radius, segments) = (size as f32, size as f32 / 2.0, 32);
        Some(match command {
            Command::AddBox => Self::Shape(Shape::Box { size: Vec3::splat(side), segments: 1 }),
            Command::AddSphere => Self::Shape(Shape::Sphere { radius, segments }),
            Command::AddCylinder => Self::Shape(Shape::Cylinder { radius, height: side, segments }),
            Command::AddCone => Self::Shape(Shape::Cone { radius, height: side, segments }),
            Command::AddTorus => Self::Shape(Shape::Torus { radius, tube_radius: side / 5.0, segments }),
            Command::AddPlane => Self::Shape(Shape::Plane { size: Vec2::splat(side), segments: 8 }),
            Command::Extrude => Self::Extrude { ray: None, degrees: 10.0, distance: size / 2.0 },
            Command::Subdivide => Self::Subdivide { times: 1, smooth: true },
            Command::Displace => Self::Displace { amount: size / 20.0, size: size / 2.0, seed: 1 },
            Command::Weld => Self::Weld { distance: size / 1000.0 },
            Command::Simplify => Self::Simplify { share: 0.5 },
            Command::EditTriangle => Self::Triangle { ray: None, edit: TriangleEdit::Split },
            Command::ProjectUvs => Self::ProjectUvs { axis: None, size },
            Command::TransformUvs => Self::TransformUvs { scale: Vec2::ONE, degrees: 0.0, offset: Vec2::ZERO },
            Command::BakeMaps => Self::BakeMaps { triangles: 500, settings: MapSettings::default() },
            Command::Convert => Self::Convert,
            _ => return None,
        })
    }

    pub fn is_shape(&self) -> bool {
        matches!(self, Self::Shape(_))
    }

    pub fn aim(&mut self, at: Ray) {
        if let Self::Extrude { ray, .. } | Self::Triangle { ray, .. } = self {
            *ray = Some(at);
        }
    }

    /// Gives the model, and whether it is closed.
    pub fn apply(self, source: Option<&Source>, progress: &Progress) -> Result<(Model, bool)> {
        if let Self::Shape(shape) = self {
            let mesh = Mesh::from(shape);
            let is_closed = EditableMesh::try_from(&mesh)?.is_closed();
            return Ok((mesh.into(), is_closed));
        }
        let source = source.context("there is no mesh to work on")?;
        let (mut mesh, mut model) = (source.mesh.clone(), source.rest.clone());
        let picked = |ray: Option<Ray>| {
            ray.and_then(|ray| Some((source.mesh.pick(&ray)?, ray))).context("click a triangle of the mesh")
        };
        match self {
            Self::Shape(_) | Self::Convert => {}
            Self::Extrude { ray, degrees, distance } => mesh.extrude(&mesh.face(picked(ray)?.0, degrees), distance)?,
            Self::Subdivide { times, smooth } => {
                let count = (mesh.triangle_count() as u64) << (2 * times.min(16));
                ensure!(
                    count <= MOST_TRIANGLES,
                    "that makes {} triangles; {} can be edited",
                    grouped(count),
                    grouped(MOST_TRIANGLES)
                );
                (0..times).try_for_each(|_| progress.report(0.0).and_then(|()| mesh.subdivide(smooth)))?;
            }
            Self::Displace { amount, size, seed } => mesh.roughen(amount, size, seed)?,
            Self::Weld { distance } => _ = mesh.weld(distance)?,
            Self::Simplify { share } => mesh.simplify((mesh.triangle_count() as f64 * share) as usize),
            Self::Triangle { ray, edit } => {
                picked(ray).and_then(|(triangle, ray)| edit.apply(&mut mesh, triangle, &ray))?
            }
            Self::ProjectUvs { axis: None, size } => mesh.project_box(size)?,
            Self::ProjectUvs { axis: Some(axis), size } => mesh.project_planar(DVec3::AXES[axis], size)?,
            Self::TransformUvs { scale, degrees, offset } => {
                mesh.transform_uvs(Affine2::from_scale_angle_translation(scale, degrees.to_radians(), offset))?
            }
            Self::BakeMaps { triangles, settings } => {
                for material in &mut model.materials {
                    (material.normal_map, material.occlusion_map) = (None, None);
                }
                let is_mapped = model.materials.iter_mut().any(|own| own.each_map_mut().next().is_some());
                mesh.simplify(triangles as usize);
                // Its other maps need the coordinates that it has.
                if !is_mapped {
                    mesh.project_box_atlas();
                    model.images.clear();
                }
                let (maps, first) = (mesh.bake_maps(&source.mesh, &settings, progress)?, model.images.len());
                model.images.extend([maps.normals, maps.occlusion]);
                for material in &mut model.materials {
                    (material.normal_map, material.occlusion_map) = (Some(Map::new(first)), Some(Map::new(first + 1)));
                }
            }
        }
        let mut node = Node::default();
        node.mesh = Some(0);
        model.nodes.push(node);
        model.meshes.push(mesh.to_mesh());
        Ok((model, mesh.is_closed()))
    }
}

impl TriangleEdit {
    /// On the triangle's edge that is nearest to the ray.
    fn apply(self, mesh: &mut EditableMesh, triangle: TriangleId, ray: &Ray) -> Result<()> {
        let [a, b, c] = mesh.corners(triangle).context("the triangle is gone")?;
        let distance = |edge: &[_; 2]| {
            let [from, to] =
                edge.map(|point| (mesh.position(point).unwrap_or_default() - ray.at(0.0)).reject_from(ray.direction()));
            from.cross(to).length() / from.distance(to)
        };
        let edge =
            [[a, b], [b, c], [c, a]].into_iter().min_by(|x, y| distance(x).total_cmp(&distance(y))).unwrap_or([a, b]);
        Ok(match self {
            Self::Split => mesh.split_edge(edge, 0.5).map(drop),
            Self::Collapse => mesh.collapse_edge(edge, 0.5),
            Self::Flip => mesh.flip_edge(edge).map(drop),
            Self::Remove => mesh.remove_triangle(triangle),
        }?)
    }
}
