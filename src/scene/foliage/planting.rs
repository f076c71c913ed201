//! Scattering, painting and erasing foliage.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DQuat, DVec2, DVec3, I64Vec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::kind::FoliageType;
use super::patch::Plant;
use crate::error::{Result, ensure};
use crate::random::Random;
use crate::scene::core::id::NodeId;
use crate::scene::store::Scene;
use crate::spatial::{Bounds, Ray};

/// In one call.
const MOST_TRIES: f64 = (1 << 24) as f64;
/// Tries in a plot. Scattering goes plot by plot, so that a bed's plants are neighbours.
const PLOT_TRIES: f64 = 1024.0;

/// A sphere to paint in, and the side from which to paint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Brush {
    /// Usually a point on a surface.
    pub center: DVec3,
    /// Above zero.
    pub radius: f64,
    /// Usually that surface's normal. Plants are traced against it.
    pub normal: DVec3,
}

impl Brush {
    /// One that paints from above.
    pub fn new(center: DVec3, radius: f64) -> Self {
        Self { center, radius, normal: DVec3::Y }
    }

    fn bounds(&self) -> Result<Bounds> {
        let is_usable = self.center.is_finite()
            && self.radius > 0.0
            && self.radius.is_finite()
            && self.normal.try_normalize().is_some();
        ensure!(is_usable, "the brush must be finite, with a radius above 0 and a normal");
        Ok(Bounds::from_iter([self.center]).grown(self.radius))
    }
}

/// A place to try, and the plant's own chance.
struct Seed {
    ray: Ray,
    yaw: f64,
    scale: f64,
}

impl Seed {
    fn new(ray: Ray, kind: &FoliageType, random: &mut Random) -> Self {
        Self { ray, yaw: random.between(0.0, TAU), scale: random.between(kind.scale[0], kind.scale[1]) }
    }
}

/// Points in cells that are twice the spacing wide.
struct Spacing {
    least: f64,
    cells: FxHashMap<I64Vec3, Vec<DVec3>>,
}

impl Spacing {
    fn cell(&self, point: DVec3) -> I64Vec3 {
        (point / (2.0 * self.least)).floor().as_i64vec3()
    }

    fn add(&mut self, point: DVec3) {
        if self.least > 0.0 {
            self.cells.entry(self.cell(point)).or_default().push(point);
        }
    }

    fn has_room(&self, point: DVec3) -> bool {
        let first = self.cell(point - self.least);
        let cells = (0..8).filter_map(|i| self.cells.get(&first.wrapping_add(I64Vec3::new(i & 1, i >> 1 & 1, i >> 2))));
        cells.flatten().all(|other| other.distance(point) >= self.least)
    }
}

/// How many tries fill an area that has some plants already. A fraction of one is left to chance.
fn tries(wanted: f64, present: usize, random: &mut Random) -> usize {
    ((wanted + random.between(0.0, 1.0)) as usize).saturating_sub(present)
}

impl Scene {
    /// Fills a box of the world with plants, up to the type's density, and tells how many it added.
    ///
    /// Each is traced straight down through the box, and the mesh or terrain that it lands on becomes its base. The same
    /// scene and seed give the same plants.
    pub fn scatter(&mut self, name: &str, area: Bounds, seed: u64) -> Result<usize> {
        let (kind, mut random) = (self.catalog.foliage_type(name)?, Random(seed));
        ensure!(!area.is_empty() && area.size().is_finite(), "the area to scatter over is empty, or not finite");
        let wanted = kind.density * area.size().xz().element_product();
        ensure!(wanted <= MOST_TRIES, "that would be {wanted:.0} plants at once; the limit is {MOST_TRIES}");
        let counts =
            (area.size().xz() * (kind.density / PLOT_TRIES).sqrt()).ceil().clamp(DVec2::ONE, DVec2::splat(1024.0));
        let (plot_size, present) = (area.size().xz() / counts, self.plants_near(name, area.grown(kind.spacing)));
        let mut in_plots: FxHashMap<_, usize> = FxHashMap::default();
        for point in present.iter().filter(|&&point| area.distance(point) == 0.0) {
            *in_plots.entry(((*point - area.min).xz() / plot_size).as_uvec2()).or_default() += 1;
        }
        let mut seeds = Vec::new();
        for plot in (0..counts.y as u32).flat_map(|z| (0..counts.x as u32).map(move |x| glam::UVec2::new(x, z))) {
            for _ in 0..tries(wanted / counts.element_product(), in_plots.get(&plot).copied().unwrap_or(0), &mut random)
            {
                let place = area.min.xz()
                    + (plot.as_dvec2() + DVec2::new(random.between(0.0, 1.0), random.between(0.0, 1.0))) * plot_size;
                let ray =
                    Ray::between(DVec3::new(place.x, area.max.y, place.y), DVec3::new(place.x, area.min.y, place.y));
                seeds.push(Seed::new(ray, kind, &mut random));
            }
        }
        self.plant(name, seeds, present)
    }

    /// Like [`Scene::scatter`], within a brush.
    pub fn paint(&mut self, name: &str, brush: Brush, seed: u64) -> Result<usize> {
        let (kind, mut random) = (self.catalog.foliage_type(name)?, Random(seed));
        let present = self.plants_near(name, brush.bounds()?.grown(kind.spacing));
        let wanted = kind.density * PI * brush.radius * brush.radius;
        ensure!(wanted <= MOST_TRIES, "that would be {wanted:.0} plants at once; the limit is {MOST_TRIES}");
        let count = tries(
            wanted,
            present.iter().filter(|point| point.distance(brush.center) <= brush.radius).count(),
            &mut random,
        );
        let normal = brush.normal.normalize();
        let (right, ahead) = normal.any_orthonormal_pair();
        let seeds = (0..count).map(|_| {
            let (inside, angle) = (random.between(0.0, 1.0), random.between(0.0, TAU));
            let middle = brush.center + (right * angle.cos() + ahead * angle.sin()) * brush.radius * inside.sqrt();
            let half = normal * brush.radius * (1.0 - inside).sqrt();
            Seed::new(Ray::between(middle + half, middle - half), kind, &mut random)
        });
        let seeds = seeds.collect();
        self.plant(name, seeds, present)
    }

    /// Removes a type's plants within a brush, and tells how many they were.
    pub fn erase(&mut self, name: &str, brush: Brush) -> Result<usize> {
        self.catalog.foliage_type(name)?;
        let (bounds, mut erased) = (brush.bounds()?, 0);
        for base in self.bases_near(name, bounds) {
            let (world, mut patch) = (
                DAffine3::from(self.graph.entries[&base].world),
                self.graph.entries[&base].record.foliage[name].clone(),
            );
            let (before, is_outside) = (patch.count(), |plant: &&Plant| {
                world.transform_point3(plant.position).distance(brush.center) > brush.radius
            });
            if patch
                .revise(|bed| bed.transformed(&world).touches(&bounds), |plant| Some(plant).filter(is_outside).copied())
            {
                erased += before - patch.count();
                let foliage = &mut self.record_mut(base).foliage;
                _ = if patch.count() > 0 { foliage.insert(name.to_owned(), patch) } else { foliage.remove(name) };
                self.announce(base);
            }
        }
        Ok(erased)
    }

    /// Not through the octree: a plant may have outlived the surface that it was set on.
    fn bases_near(&self, name: &str, bounds: Bounds) -> Vec<NodeId> {
        let is_near = |base: &&NodeId| {
            let Some((entry, patch)) =
                self.graph.entries.get(base).and_then(|entry| Some((entry, entry.record.foliage.get(name)?)))
            else {
                return false;
            };
            patch.beds.iter().any(|bed| bed.bounds.transformed(&entry.world.into()).touches(&bounds))
        };
        self.bases.iter().filter(is_near).copied().collect()
    }

    /// Their positions in the world.
    fn plants_near(&self, name: &str, bounds: Bounds) -> Vec<DVec3> {
        let of_base = |base: NodeId| {
            let world = DAffine3::from(self.graph.entries[&base].world);
            let beds = self.graph.entries[&base].record.foliage[name]
                .beds
                .iter()
                .filter(move |bed| bed.bounds.transformed(&world).touches(&bounds));
            beds.flat_map(|bed| &bed.plants).map(move |plant| world.transform_point3(plant.position))
        };
        self.bases_near(name, bounds)
            .into_iter()
            .flat_map(of_base)
            .filter(|&point| bounds.distance(point) == 0.0)
            .collect()
    }

    fn plant(&mut self, name: &str, seeds: Vec<Seed>, present: Vec<DVec3>) -> Result<usize> {
        let kind = self.catalog.foliage_type(name)?;
        // Built here, since a thread of the pool must not wait for it.
        self.octree();
        let sprouts =
            seeds.par_iter().filter_map(|seed| self.sprout(kind, seed).transpose()).collect::<Result<Vec<_>>>()?;
        let mut spacing = Spacing { least: kind.spacing, cells: FxHashMap::default() };
        present.into_iter().for_each(|point| spacing.add(point));
        let mut by_base: BTreeMap<NodeId, Vec<Plant>> = BTreeMap::new();
        for (base, point, plant) in sprouts {
            if spacing.has_room(point) {
                spacing.add(point);
                by_base.entry(base).or_default().push(plant);
            }
        }
        let count = by_base.values().map(Vec::len).sum();
        for (base, plants) in by_base {
            self.record_mut(base).foliage.entry(name.to_owned()).or_default().extend(plants);
            self.bases.insert(base);
            self.announce(base);
        }
        Ok(count)
    }

    /// The base that a seed lands on, where that is in the world, and its plant. None if nothing may grow there.
    fn sprout(&self, kind: &FoliageType, seed: &Seed) -> Result<Option<(NodeId, DVec3, Plant)>> {
        let hit = self.trace_among(&seed.ray, |_, node, is_foliage| node.volume.is_none() && !is_foliage)?;
        let Some(hit) = hit.filter(|hit| hit.normal.y.clamp(-1.0, 1.0).acos().to_degrees() <= kind.max_slope + 1e-6)
        else {
            return Ok(None);
        };
        for node in self.nodes_in_sphere(hit.point, 0.0) {
            let keeps_out = self.graph.entries[&node].record.node.volume.is_some_and(|volume| volume.keeps_foliage_out);
            let way_out = || {
                self.trace_among(&Ray::new(hit.point, DVec3::Y), |other, _, is_foliage| other == node && !is_foliage)
            };
            if keeps_out && way_out()?.is_some_and(|wall| wall.is_back) {
                return Ok(None);
            }
        }
        let rotation = kind.tilt(hit.normal) * DQuat::from_rotation_y(seed.yaw);
        let in_world = DAffine3::from_scale_rotation_translation(DVec3::splat(seed.scale), rotation, hit.point);
        let plant = Plant::new(DAffine3::from(self.graph.entries[&hit.node].world).inverse() * in_world);
        Ok(plant.is_usable().then_some((hit.node, hit.point, plant)))
    }
}
