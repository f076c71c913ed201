//! Extruding, subdividing, displacing and welding.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

use super::{Corner, EditableMesh, PointId, Triangle, TriangleId};
use crate::error::{Result, ensure};
use crate::spatial::{Ray, Search};

/// Some 3 GB.
const MOST_TRIANGLES: usize = 1 << 24;

impl EditableMesh {
    /// The first triangle that a ray hits.
    pub fn pick(&self, ray: &Ray) -> Option<TriangleId> {
        let mut search = Search::new(ray, f64::INFINITY);
        self.live().filter(|(_, triangle)| search.try_triangle(self.positions(triangle))).last().map(|(id, _)| id)
    }

    /// A triangle, and those that are joined to it by edges and whose normals are within `degrees` of its own.
    pub fn face(&self, triangle: TriangleId, degrees: f64) -> Vec<TriangleId> {
        let Some(normal) = self.normal(triangle) else { return Vec::new() };
        let (mut face, mut pending) = (BTreeSet::from([triangle]), vec![triangle]);
        while let Some(Ok(triangle)) = pending.pop().map(|id| self.triangle(id)) {
            let beside = triangle.edges().into_iter().flat_map(|edge| self.wings(edge));
            let alike = beside.filter(|(_, other)| {
                self.area_normal(other).normalize_or_zero().dot(normal) >= degrees.to_radians().cos() - 1e-9
            });
            pending.extend(alike.map(|(id, _)| id).filter(|&id| face.insert(id)));
        }
        face.into_iter().collect()
    }

    /// Moves triangles out along their normals, or in, and joins them to where they were with walls. They keep their ids.
    pub fn extrude(&mut self, triangles: &[TriangleId], distance: f64) -> Result<()> {
        ensure!(distance.is_finite(), "the distance is not finite");
        let chosen: BTreeMap<TriangleId, Triangle> =
            triangles.iter().map(|&id| Ok((id, self.triangle(id)?))).collect::<Result<_>>()?;
        let points: BTreeSet<PointId> = chosen.values().flat_map(Triangle::points).collect();
        let lifted = points.into_iter().map(|point| {
            let direction = self.normal_at(point, |id, _| chosen.contains_key(&id));
            // At a crease it goes further, so that each side moves by the distance.
            let tilts = self
                .triangles_at(point)
                .iter()
                .filter(|id| chosen.contains_key(id))
                .filter_map(|&id| Some(self.normal(id)?.dot(direction)));
            (point, self.at(point) + direction * distance / tilts.fold(1.0, f64::min).max(0.5))
        });
        let lifted: BTreeMap<PointId, PointId> =
            lifted.collect::<Vec<_>>().into_iter().map(|(point, position)| (point, self.new_point(position))).collect();
        let up = |corner: Corner| Corner { point: lifted[&corner.point], ..corner };

        // An edge needs a wall for each run along it that no chosen triangle runs back.
        let mut open: BTreeMap<[PointId; 2], Vec<&Triangle>> = BTreeMap::new();
        for (triangle, [a, b]) in chosen.values().flat_map(|triangle| triangle.edges().map(|edge| (triangle, edge))) {
            if open.get_mut(&[b, a]).and_then(Vec::pop).is_none() {
                open.entry([a, b]).or_default().push(triangle);
            }
        }
        for (edge, triangle) in
            open.iter().flat_map(|(edge, triangles)| triangles.iter().map(move |triangle| (*edge, **triangle)))
        {
            let [from, to, _] = triangle.along(edge);
            [[from, to, up(to)], [from, up(to), up(from)]]
                .into_iter()
                .for_each(|corners| _ = self.insert(Triangle { corners, ..triangle }));
        }
        chosen.iter().for_each(|(&id, triangle)| {
            self.set(id, Some(Triangle { corners: triangle.corners.map(up), ..*triangle }))
        });
        Ok(())
    }

    /// Splits each triangle in four. If `smooth`, the points move as in Loop's scheme (1987), and rims as curves of their own.
    pub fn subdivide(&mut self, smooth: bool) -> Result<()> {
        ensure!(
            4 * self.triangle_count <= MOST_TRIANGLES,
            "that would make {} triangles; the limit is {MOST_TRIANGLES}",
            4 * self.triangle_count
        );
        let moved: Vec<(PointId, DVec3)> =
            self.points().filter(|_| smooth).map(|point| (point, self.smoothed(point))).collect();
        let (old, mut middles) = (self.live().collect::<Vec<_>>(), FxHashMap::default());
        for [a, b] in old.iter().flat_map(|(_, triangle)| triangle.edges()) {
            middles.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                let across: Vec<DVec3> =
                    self.wings([a, b]).map(|(_, wing)| self.at(wing.along([a, b])[2].point)).collect();
                let middle = self.at(a).midpoint(self.at(b));
                self.new_point(if let (true, [c, d]) = (smooth, &across[..]) {
                    middle.lerp(c.midpoint(*d), 0.25)
                } else {
                    middle
                })
            });
        }
        moved.into_iter().for_each(|(point, position)| self.points[point.0 as usize].position = position);
        for (id, triangle) in old {
            let [a, b, c] = triangle.corners;
            let [ab, bc, ca] = [(a, b), (b, c), (c, a)]
                .map(|(from, to)| from.toward(to, 0.5, middles[&[from.point.min(to.point), from.point.max(to.point)]]));
            self.set(id, Some(Triangle { corners: [ab, bc, ca], ..triangle }));
            [[a, ab, ca], [ab, b, bc], [ca, bc, c]]
                .into_iter()
                .for_each(|corners| _ = self.insert(Triangle { corners, ..triangle }));
        }
        Ok(())
    }

    fn smoothed(&self, point: PointId) -> DVec3 {
        let (all, mean) = (self.neighbours(point), |points: &[PointId]| {
            points.iter().map(|&other| self.at(other)).sum::<DVec3>() / points.len() as f64
        });
        let on_rim: Vec<PointId> =
            all.iter().copied().filter(|&other| self.wings([point, other]).count() != 2).collect();
        match on_rim.len() {
            0 => self.at(point).lerp(mean(&all), if all.len() == 3 { 9.0 / 16.0 } else { 3.0 / 8.0 }),
            2 => self.at(point).lerp(mean(&on_rim), 0.25),
            _ => self.at(point),
        }
    }

    /// Moves each point along its normal by what `height` gives for its position and that normal.
    pub fn displace(&mut self, mut height: impl FnMut(DVec3, DVec3) -> f64) -> Result<()> {
        let moved = self.points().map(|point| {
            let normal = self.normal_at(point, |_, _| true);
            let position = self.at(point) + normal * height(self.at(point), normal);
            ensure!(position.is_finite(), "the height at {} is not finite", self.at(point));
            Ok((point, position))
        });
        moved
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .try_for_each(|(point, position)| self.move_point(point, position))
    }

    /// Displaces by up to about `amount` either way, with seeded noise whose largest bumps are `size` wide.
    pub fn roughen(&mut self, amount: f64, size: f64, seed: u32) -> Result<()> {
        ensure!(size > 0.0, "the size of the bumps must be above 0");
        let center = self.bounds().center();
        self.displace(|position, _| {
            let place = ((position - center) / size).clamp_length_max(1e6).as_vec3();
            let octave = |octave: i32| {
                crate::mesh::rock::noise(place * 2.1f32.powi(octave), seed.wrapping_add(octave as u32))
                    * 0.5f32.powi(octave)
            };
            amount * f64::from((0..5).map(octave).sum::<f32>())
        })
    }

    /// Joins each point to the first that is within `distance` of it, and tells how many that were.
    pub fn weld(&mut self, distance: f64) -> Result<usize> {
        ensure!((0.0..f64::INFINITY).contains(&distance), "the distance must be 0 or more");
        let (bounds, mut cells, mut joined) =
            (self.bounds(), FxHashMap::<I64Vec3, Vec<PointId>>::default(), FxHashMap::default());
        let width = (2.0 * distance).max(1e-12 * bounds.size().max_element()).max(f64::MIN_POSITIVE);
        let cell = |position: DVec3| ((position - bounds.min) / width).floor().as_i64vec3();
        for point in self.points() {
            let first = cell(self.at(point) - distance);
            let near = (0..8).filter_map(|i| cells.get(&(first + I64Vec3::new(i & 1, i >> 1 & 1, i >> 2)))).flatten();
            match near.copied().filter(|&other| self.at(other).distance(self.at(point)) <= distance).min() {
                Some(other) => _ = joined.insert(point, other),
                None => cells.entry(cell(self.at(point))).or_default().push(point),
            }
        }
        for (id, mut triangle) in self
            .live()
            .filter(|(_, triangle)| triangle.points().iter().any(|point| joined.contains_key(point)))
            .collect::<Vec<_>>()
        {
            triangle
                .corners
                .iter_mut()
                .for_each(|corner| corner.point = joined.get(&corner.point).copied().unwrap_or(corner.point));
            self.set(id, Some(triangle));
        }
        Ok(joined.len())
    }
}
