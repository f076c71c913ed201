//! A mesh that can be changed triangle by triangle, and modelling operations on it.

mod atlas;
mod conversion;
mod maps;
mod operations;
mod simplify;
#[cfg(test)]
mod tests;
mod uvs;

use glam::{DVec3, Vec2, Vec4};

pub use maps::{BakedMaps, MapSettings};

use crate::error::{Error, Result, ensure};
use crate::spatial::Bounds;

/// A point of an [`EditableMesh`]. It is given to no other point of that mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PointId(u32);

/// A triangle of an [`EditableMesh`]. It is given to no other triangle of that mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TriangleId(u32);

macro_rules! as_integers {
    ($($handle:ident),*) => {$(
        impl $handle {
            /// As an integer, for a script or another language.
            pub fn to_bits(self) -> u32 {
                self.0
            }

            /// The reverse of [`Self::to_bits`]. One that the mesh has not given is like one that has been removed.
            pub fn from_bits(bits: u32) -> Self {
                Self(bits)
            }
        }
    )*};
}

as_integers!(PointId, TriangleId);

/// Triangles that share points. Texture coordinates and colours belong to corners, so their seams are no holes.
///
/// A call that fails changes nothing. All but adding and removing triangles keep a closed mesh closed.
///
/// ```
/// use scree::glam::{DVec3, Vec3};
/// use scree::{EditableMesh, Mesh, Shape};
///
/// let mut tower = EditableMesh::try_from(&Mesh::from(Shape::Box { size: Vec3::ONE, segments: 1 }))?;
/// let top: Vec<_> = tower.triangles().filter(|&triangle| tower.normal(triangle) == Some(DVec3::Y)).collect();
/// tower.extrude(&top, 2.0)?;
/// tower.subdivide(true)?;
/// assert!(tower.is_closed());
/// assert_eq!(tower.to_mesh().triangles.len(), 80);
/// # Ok::<(), scree::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct EditableMesh {
    points: Vec<Point>,
    triangles: Vec<Option<Triangle>>,
    triangle_count: usize,
}

#[derive(Clone, Debug)]
struct Point {
    position: DVec3,
    around: Vec<TriangleId>,
}

#[derive(Clone, Copy, Debug)]
struct Triangle {
    corners: [Corner; 3],
    material: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Corner {
    point: PointId,
    uv: Vec2,
    /// From 0 to 255.
    color: Vec4,
}

impl Corner {
    /// Part of the way to another, at a point of its own.
    fn toward(self, other: Self, share: f64, point: PointId) -> Self {
        Self { point, uv: self.uv.lerp(other.uv, share as f32), color: self.color.lerp(other.color, share as f32) }
    }
}

impl Triangle {
    fn points(&self) -> [PointId; 3] {
        self.corners.map(|corner| corner.point)
    }

    fn edges(&self) -> [[PointId; 2]; 3] {
        let [a, b, c] = self.points();
        [[a, b], [b, c], [c, a]]
    }

    /// Its corners in order, ending with the one that is not on this edge of it.
    fn along(&self, edge: [PointId; 2]) -> [Corner; 3] {
        let across = self.corners.iter().position(|corner| !edge.contains(&corner.point)).unwrap_or(2);
        [1, 2, 3].map(|step| self.corners[(across + step) % 3])
    }
}

impl EditableMesh {
    /// One without points.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        self.triangle_count
    }

    /// Its triangles, oldest first.
    pub fn triangles(&self) -> impl Iterator<Item = TriangleId> {
        self.live().map(|(id, _)| id)
    }

    /// The points that have a triangle, oldest first.
    pub fn points(&self) -> impl Iterator<Item = PointId> {
        (0..).zip(&self.points).filter(|(_, point)| !point.around.is_empty()).map(|(index, _)| PointId(index))
    }

    /// Where a point is.
    pub fn position(&self, point: PointId) -> Option<DVec3> {
        Some(self.points.get(point.0 as usize)?.position)
    }

    /// A triangle's points, anticlockwise from its front, unless it has been removed.
    pub fn corners(&self, triangle: TriangleId) -> Option<[PointId; 3]> {
        self.triangle(triangle).ok().map(|triangle| triangle.points())
    }

    /// Of unit length, or zero for a triangle without an area.
    pub fn normal(&self, triangle: TriangleId) -> Option<DVec3> {
        self.triangle(triangle).ok().map(|triangle| self.area_normal(&triangle).normalize_or_zero())
    }

    /// The triangles that have a point.
    pub fn triangles_at(&self, point: PointId) -> &[TriangleId] {
        self.points.get(point.0 as usize).map_or(&[], |point| &point.around)
    }

    /// The box around its triangles.
    pub fn bounds(&self) -> Bounds {
        self.points().map(|point| self.at(point)).collect()
    }

    /// Whether it has triangles, and each edge is run along equally often in both directions.
    pub fn is_closed(&self) -> bool {
        let runs = |edge: [PointId; 2]| self.wings(edge).filter(|(_, wing)| wing.edges().contains(&edge)).count();
        self.triangle_count > 0
            && self.live().flat_map(|(_, triangle)| triangle.edges()).all(|[a, b]| runs([a, b]) == runs([b, a]))
    }

    /// Adds a point for triangles to use.
    pub fn add_point(&mut self, position: DVec3) -> Result<PointId> {
        ensure!(position.is_finite(), "the point {position} is not finite");
        Ok(self.new_point(position))
    }

    /// Moves a point, and its triangles' corners with it.
    pub fn move_point(&mut self, point: PointId, position: DVec3) -> Result<()> {
        ensure!(
            position.is_finite() && self.position(point).is_some(),
            "the point does not exist, or {position} is not finite"
        );
        self.points[point.0 as usize].position = position;
        Ok(())
    }

    /// Adds a triangle of material 0. It is an error if another runs along one of its edges in the same direction.
    pub fn add_triangle(&mut self, points @ [a, b, c]: [PointId; 3]) -> Result<TriangleId> {
        ensure!(
            a != b && b != c && c != a && points.iter().all(|&point| self.position(point).is_some()),
            "a triangle needs three of the mesh's points"
        );
        let triangle = Triangle {
            corners: points.map(|point| Corner { point, uv: Vec2::ZERO, color: Vec4::splat(255.0) }),
            material: 0,
        };
        let is_taken = |edge: [PointId; 2]| self.wings(edge).any(|(_, wing)| wing.edges().contains(&edge));
        ensure!(!triangle.edges().into_iter().any(is_taken), "one of its edges has a triangle on that side already");
        Ok(self.insert(triangle))
    }

    /// Removes a triangle, and leaves its points.
    pub fn remove_triangle(&mut self, triangle: TriangleId) -> Result<()> {
        self.triangle(triangle).map(|_| self.set(triangle, None))
    }

    /// Splits an edge's triangles at a new point, `share` of the way along it.
    pub fn split_edge(&mut self, edge: [PointId; 2], share: f64) -> Result<PointId> {
        let wings = self.known_wings(edge)?;
        ensure!(share > 0.0 && share < 1.0, "the share is {share}; it must be between 0 and 1");
        let middle = self.new_point(self.at(edge[0]).lerp(self.at(edge[1]), share));
        for (id, wing) in wings {
            let [from, to, across] = wing.along(edge);
            let corner = from.toward(to, if from.point == edge[0] { share } else { 1.0 - share }, middle);
            self.set(id, Some(Triangle { corners: [from, corner, across], ..wing }));
            self.insert(Triangle { corners: [corner, to, across], ..wing });
        }
        Ok(middle)
    }

    /// Joins an edge's second point to its first, which moves `share` of the way along it. It is an error if that would pinch the surface.
    pub fn collapse_edge(&mut self, edge @ [kept, gone]: [PointId; 2], share: f64) -> Result<()> {
        let wings = self.known_wings(edge)?;
        ensure!((0.0..=1.0).contains(&share), "the share is {share}; it must be from 0 to 1");
        ensure!(self.may_collapse(edge), "collapsing the edge would pinch the surface");
        // Each wing's corners at the edge's ends, and what they become. Corners beyond a seam keep their values.
        let mut merged = Vec::new();
        for (id, wing) in wings {
            let [from, to, _] = wing.along(edge);
            let middle = from.toward(to, if from.point == kept { share } else { 1.0 - share }, kept);
            merged.extend([(from, middle), (to, middle)]);
            self.set(id, None);
        }
        self.points[kept.0 as usize].position = self.at(kept).lerp(self.at(gone), share);
        for id in [self.triangles_at(kept), self.triangles_at(gone)].concat() {
            let mut triangle = self.triangle(id)?;
            for corner in triangle.corners.iter_mut().filter(|corner| edge.contains(&corner.point)) {
                *corner = merged
                    .iter()
                    .find(|(old, _)| old == corner)
                    .map_or(Corner { point: kept, ..*corner }, |(_, new)| *new);
            }
            self.set(id, Some(triangle));
        }
        Ok(())
    }

    /// Replaces the edge between two triangles by their other diagonal, and gives that.
    pub fn flip_edge(&mut self, edge: [PointId; 2]) -> Result<[PointId; 2]> {
        let [(first_id, first), (second_id, second)] = self.known_wings(edge)?[..] else {
            return Err(Error::Invalid("only an edge of two triangles can be flipped".to_owned()));
        };
        let ([a, _, c], [other_b, other_a, d]) = (first.along(edge), second.along(edge));
        ensure!(a.point == other_a.point, "the edge's triangles face opposite ways");
        ensure!(
            c.point != d.point && self.wings([c.point, d.point]).next().is_none(),
            "the other diagonal is an edge already"
        );
        self.set(first_id, Some(Triangle { corners: [a, d, c], ..first }));
        self.set(second_id, Some(Triangle { corners: [d, other_b, c], ..second }));
        Ok([c.point, d.point])
    }

    /// The link condition (Dey et al., "Topology preserving edge contraction", 1999).
    fn may_collapse(&self, edge @ [a, b]: [PointId; 2]) -> bool {
        let across: Vec<PointId> = self.wings(edge).map(|(_, wing)| wing.along(edge)[2].point).collect();
        let (of_a, of_b) = (self.neighbours(a), self.neighbours(b));
        let is_on_rim = |point: PointId, neighbours: &[PointId]| {
            neighbours.iter().any(|&other| self.wings([point, other]).count() == 1)
        };
        let spans = |point: PointId| self.wings([across[0], across[1]]).any(|(_, wing)| wing.points().contains(&point));
        of_a.iter().filter(|point| of_b.contains(point)).count() == across.len()
            && match across.len() {
                1 => of_a.len() + of_b.len() > 4,
                2 => !(is_on_rim(a, &of_a) && is_on_rim(b, &of_b) || spans(a) && spans(b)),
                _ => false,
            }
    }

    fn neighbours(&self, point: PointId) -> Vec<PointId> {
        let mut others: Vec<PointId> =
            self.fan(point).flat_map(|(_, triangle)| triangle.points()).filter(|&other| other != point).collect();
        others.sort_unstable();
        others.dedup();
        others
    }

    fn live(&self) -> impl Iterator<Item = (TriangleId, Triangle)> {
        (0..).zip(&self.triangles).filter_map(|(index, triangle)| Some((TriangleId(index), (*triangle)?)))
    }

    fn fan(&self, point: PointId) -> impl Iterator<Item = (TriangleId, Triangle)> {
        self.triangles_at(point).iter().filter_map(|&id| Some((id, self.triangles[id.0 as usize]?)))
    }

    /// The triangles of an edge, found from its less crowded end.
    fn wings(&self, [a, b]: [PointId; 2]) -> impl Iterator<Item = (TriangleId, Triangle)> {
        let (from, to) = if self.triangles_at(a).len() <= self.triangles_at(b).len() { (a, b) } else { (b, a) };
        self.fan(from).filter(move |(_, triangle)| from != to && triangle.points().contains(&to))
    }

    fn known_wings(&self, edge: [PointId; 2]) -> Result<Vec<(TriangleId, Triangle)>> {
        Some(self.wings(edge).collect::<Vec<_>>())
            .filter(|wings| !wings.is_empty())
            .ok_or_else(|| Error::Invalid("the points have no edge between them".to_owned()))
    }

    fn triangle(&self, id: TriangleId) -> Result<Triangle> {
        self.triangles
            .get(id.0 as usize)
            .copied()
            .flatten()
            .ok_or_else(|| Error::Invalid(format!("triangle {} does not exist", id.0)))
    }

    fn at(&self, point: PointId) -> DVec3 {
        self.points[point.0 as usize].position
    }

    fn positions(&self, triangle: &Triangle) -> [DVec3; 3] {
        triangle.points().map(|point| self.at(point))
    }

    /// Twice as long as its area.
    fn area_normal(&self, triangle: &Triangle) -> DVec3 {
        let [a, b, c] = self.positions(triangle);
        (b - a).cross(c - a)
    }

    /// The mean of the normals around a point that `counts` accepts, weighted by their angles there.
    fn normal_at(&self, point: PointId, counts: impl Fn(TriangleId, DVec3) -> bool) -> DVec3 {
        let weighted = self.fan(point).filter_map(|(id, triangle)| {
            let normal = self.area_normal(&triangle).try_normalize().filter(|&normal| counts(id, normal))?;
            let mut sides = triangle
                .points()
                .into_iter()
                .filter(|&other| other != point)
                .map(|other| self.at(other) - self.at(point));
            Some(normal * sides.next()?.angle_between(sides.next()?))
        });
        weighted.sum::<DVec3>().normalize_or_zero()
    }

    fn new_point(&mut self, position: DVec3) -> PointId {
        self.points.push(Point { position, around: Vec::new() });
        PointId(self.points.len() as u32 - 1)
    }

    fn insert(&mut self, triangle: Triangle) -> TriangleId {
        self.triangles.push(None);
        let id = TriangleId(self.triangles.len() as u32 - 1);
        self.set(id, Some(triangle));
        id
    }

    /// A triangle that has a point twice is removed.
    fn set(&mut self, id: TriangleId, triangle: Option<Triangle>) {
        let triangle = triangle.filter(|triangle| triangle.edges().iter().all(|[a, b]| a != b));
        let old = std::mem::replace(&mut self.triangles[id.0 as usize], triangle);
        old.iter()
            .flat_map(Triangle::points)
            .for_each(|point| self.points[point.0 as usize].around.retain(|&other| other != id));
        triangle.iter().flat_map(Triangle::points).for_each(|point| self.points[point.0 as usize].around.push(id));
        self.triangle_count = self.triangle_count + usize::from(triangle.is_some()) - usize::from(old.is_some());
    }
}
