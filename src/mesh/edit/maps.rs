//! Bakes a detailed mesh's normals and ambient occlusion into textures of a coarse one.

use std::time::Duration;

use glam::{DMat3, DVec2, DVec3, UVec2};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::ray::RayHit;
use rayon::prelude::*;

use super::{EditableMesh, Triangle};
use crate::error::{Result, ensure};
use crate::mesh::Image;
use crate::spatial::{Bounds, Contact, Ray};
use crate::task::Progress;

/// Texels beyond the triangles that get their neighbours' values, so that filtering shows no seam.
const PADDING: usize = 8;

/// How maps are baked. The distances are shares of the coarse mesh's diagonal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapSettings {
    /// Texels along each side, from 4 to 4,096.
    pub side: u32,
    /// How far to either side of the coarse surface the detailed one is looked for.
    pub reach: f64,
    /// How far away something may be and still shade a point.
    pub occlusion_distance: f64,
    /// Rays for each texel's occlusion, from 1 to 1,024.
    pub occlusion_rays: u32,
}

impl Default for MapSettings {
    fn default() -> Self {
        Self { side: 512, reach: 0.05, occlusion_distance: 0.1, occlusion_rays: 16 }
    }
}

/// Images for a [`Material`](crate::Material).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakedMaps {
    /// For its `normal_map`.
    pub normals: Image,
    /// For its `occlusion_map`.
    pub occlusion: Image,
}

/// The point of the coarse mesh that a texel lies on. Its frame's columns are what red, green and blue stand for.
#[derive(Clone, Copy)]
struct Sample {
    position: DVec3,
    frame: DMat3,
}

/// The detailed mesh, under a BVH of its triangles.
struct Detail<'a> {
    mesh: &'a EditableMesh,
    triangles: Vec<Triangle>,
    bvh: Bvh2,
    /// The BVH is in single precision, so it holds the mesh moved from here to the origin, and divided by this size.
    center: DVec3,
    size: f64,
}

impl<'a> Detail<'a> {
    fn of(mesh: &'a EditableMesh) -> Self {
        /// Covers the rounding of boxes and rays. The triangles themselves are tested in double precision.
        const MARGIN: f32 = 1e-5;
        let (center, size) = (mesh.bounds().center(), mesh.bounds().size().length().max(f64::MIN_POSITIVE));
        let triangles: Vec<Triangle> = mesh.live().map(|(_, triangle)| triangle).collect();
        let boxes = triangles.iter().map(|triangle| {
            let Bounds { min, max } =
                mesh.positions(triangle).map(|corner| (corner - center) / size).into_iter().collect();
            Aabb::new(min.as_vec3a() - MARGIN, max.as_vec3a() + MARGIN)
        });
        let bvh = build_bvh2(&boxes.collect::<Vec<_>>(), BvhBuildParams::fast_build(), &mut Duration::default());
        Self { mesh, triangles, bvh, center, size }
    }

    fn trace(&self, ray: &Ray) -> Option<(Contact, &Triangle)> {
        let start = ((ray.at(0.0) - self.center) / self.size).as_vec3a();
        let narrow = obvhs::ray::Ray::new(start, ray.direction().as_vec3a(), 0.0, (ray.length() / self.size) as f32);
        let mut nearest: Option<(Contact, &Triangle)> = None;
        self.bvh.ray_traverse(narrow, &mut RayHit::none(), |_, leaf| {
            let triangle = &self.triangles[self.bvh.primitive_indices[leaf] as usize];
            let Some(contact) = ray.touches(self.mesh.positions(triangle)) else { return f32::INFINITY };
            if nearest.is_none_or(|(known, _)| contact.distance < known.distance) {
                nearest = Some((contact, triangle));
            }
            (contact.distance / self.size) as f32
        });
        nearest
    }

    /// The nearest surface along the sample's normal, and its smooth normal there.
    fn under(&self, Sample { position, frame }: Sample, reach: f64) -> Option<(DVec3, DVec3)> {
        // Each starts a little back, so that a surface right at the sample is not missed.
        let hits = [reach, -reach].into_iter().filter_map(|reach| {
            self.trace(&Ray::between(position - frame.z_axis * reach * 1e-6, position + frame.z_axis * reach))
        });
        let (Contact { point, .. }, triangle) = hits.min_by(|a, b| a.0.distance.total_cmp(&b.0.distance))?;
        let ([a, b, c], normals) =
            (self.mesh.positions(triangle).map(|corner| corner - point), self.mesh.corner_normals(triangle));
        Some((
            point,
            (normals[0] * b.cross(c).length() + normals[1] * c.cross(a).length() + normals[2] * a.cross(b).length())
                .try_normalize()?,
        ))
    }

    /// The share of a cosine-weighted spiral of rays that is free. `turn` hides the spiral's pattern.
    fn openness(&self, point: DVec3, normal: DVec3, distance: f64, rays: u32, turn: f64) -> f64 {
        let ((right, ahead), start) = (normal.any_orthonormal_pair(), point + normal * distance * 1e-3);
        let is_free = |&ray: &u32| {
            let outward = (f64::from(ray) + 0.5) / f64::from(rays);
            let across = DVec2::from_angle(2.399_963 * f64::from(ray) + turn) * outward.sqrt();
            self.trace(&Ray::between(
                start,
                start + (right * across.x + ahead * across.y + normal * (1.0 - outward).sqrt()) * distance,
            ))
            .is_none()
        };
        (0..rays).filter(is_free).count() as f64 / f64::from(rays)
    }
}

impl EditableMesh {
    /// Bakes maps for its texture coordinates from 0 to 1, which should not overlap. Where the detailed mesh is out of reach, they change nothing.
    pub fn bake_maps(&self, detailed: &Self, settings: &MapSettings, progress: &Progress) -> Result<BakedMaps> {
        let MapSettings { side, reach, occlusion_distance, occlusion_rays } = *settings;
        ensure!(
            (4..=4096).contains(&side) && (1..=1024).contains(&occlusion_rays),
            "the side must be from 4 to 4096, and the rays from 1 to 1024"
        );
        ensure!(
            [reach, occlusion_distance].iter().all(|share| share.is_normal() && *share > 0.0),
            "the distances must be above 0"
        );
        let (samples, diagonal) = (self.samples(side), self.bounds().size().length());
        ensure!(samples.iter().any(Option::is_some), "the mesh has no texture coordinates that cover a texel");
        let detail = Detail::of(detailed);

        let texel = |(index, sample): (usize, &Option<Sample>)| {
            let Some(sample) = *sample else { return Ok(None) };
            progress.report(0.0)?;
            let shade = |(point, normal)| {
                (
                    sample.frame.transpose() * normal,
                    detail.openness(point, normal, occlusion_distance * diagonal, occlusion_rays, index as f64 * 1.618),
                )
            };
            let (normal, openness) = detail.under(sample, reach * diagonal).map_or((DVec3::Z, 1.0), shade);
            Ok(Some(((0.5 + 0.5 * normal).extend(openness) * 255.0).round().as_u8vec4().to_array()))
        };
        let mut texels = Vec::with_capacity(samples.len());
        for band in samples.chunks(samples.len().div_ceil(64)) {
            texels.extend(
                (texels.len()..texels.len() + band.len())
                    .into_par_iter()
                    .zip(band)
                    .map(texel)
                    .collect::<Result<Vec<_>>>()?,
            );
            progress.report(texels.len() as f32 / samples.len() as f32)?;
        }
        let texels = (0..PADDING).fold(texels, |texels, _| padded(&texels, side as usize));
        let image = |pixel: fn([u8; 4]) -> [u8; 4]| {
            Image::from_pixels(
                UVec2::splat(side),
                texels.iter().map(|texel| pixel(texel.unwrap_or([128, 128, 255, 255]))).collect(),
            )
        };
        Ok(BakedMaps {
            normals: image(|[x, y, z, _]| [x, y, z, 255])?,
            occlusion: image(|[.., open]| [open, open, open, 255])?,
        })
    }

    fn samples(&self, side: u32) -> Vec<Option<Sample>> {
        let mut samples = vec![None; (side * side) as usize];
        for (_, triangle) in self.live() {
            let [a, b, c] = triangle.corners.map(|corner| corner.uv.as_dvec2() * f64::from(side) - 0.5);
            let ([p, q, r], normals, area) =
                (self.positions(&triangle), self.corner_normals(&triangle), (b - a).perp_dot(c - a));
            let along_u = ((q - p) * (c - a).y - (r - p) * (b - a).y) / area;
            let along_v = ((r - p) * (b - a).x - (q - p) * (c - a).x) / area;
            let (first, end) =
                (a.min(b).min(c).ceil().as_uvec2(), (a.max(b).max(c) + 1.0).as_uvec2().min(UVec2::splat(side)));
            for texel in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| UVec2::new(x, y))) {
                let weights = DVec3::from(
                    [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(texel.as_dvec2() - from)),
                ) / area;
                let blend = |[a, b, c]: [DVec3; 3]| DMat3::from_cols(a, b, c) * weights;
                // The frame that the base pass derives, with green toward the image's top.
                let normal = blend(normals).normalize();
                let bitangent = normal.cross(along_u).normalize();
                let frame = DMat3::from_cols(
                    bitangent.cross(normal),
                    if bitangent.dot(along_v) > 0.0 { -bitangent } else { bitangent },
                    normal,
                );
                if weights.min_element() >= -1e-9 && frame.is_finite() {
                    samples[(texel.y * side + texel.x) as usize] = Some(Sample { position: blend([p, q, r]), frame });
                }
            }
        }
        samples
    }
}

fn padded(texels: &[Option<[u8; 4]>], side: usize) -> Vec<Option<[u8; 4]>> {
    let at = |x: usize, y: usize| (x < side && y < side).then(|| texels[y * side + x]).flatten();
    let places = (0..side).flat_map(|y| (0..side).map(move |x| (x, y)));
    places
        .map(|(x, y)| {
            at(x, y).or(at(x + 1, y)).or(at(x.wrapping_sub(1), y)).or(at(x, y + 1)).or(at(x, y.wrapping_sub(1)))
        })
        .collect()
}
