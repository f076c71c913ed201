//! Finding an octree's elements.

use glam::DVec3;

use super::{ElementId, Octree, ROOT};
use crate::spatial::{Bounds, Ray};

impl<T> Octree<T> {
    /// The elements whose boxes touch a box, in no order.
    pub fn in_box(&self, bounds: Bounds) -> impl Iterator<Item = (ElementId, &T)> {
        self.passing(move |other| other.touches(&bounds))
    }

    /// The elements whose boxes touch a sphere, in no order.
    pub fn in_sphere(&self, center: DVec3, radius: f64) -> impl Iterator<Item = (ElementId, &T)> {
        self.passing(move |bounds| bounds.distance(center) <= radius)
    }

    /// The element whose box is nearest to a point, and its distance.
    pub fn nearest(&self, point: DVec3) -> Option<(ElementId, f64)> {
        self.least(|bounds| Some(bounds.distance(point)), |_, distance, _| Some(distance))
    }

    /// The first element that a ray hits, and how far along it.
    ///
    /// `hit` is asked about elements whose boxes the ray enters, with the distance to beat, and says where the ray hits.
    pub fn along_ray(&self, ray: &Ray, mut hit: impl FnMut(&T, f64) -> Option<f64>) -> Option<(ElementId, f64)> {
        self.least(|bounds| ray.enters(bounds), |value, _, best| hit(value, best))
    }

    fn element(&self, index: u32) -> Option<(ElementId, &T)> {
        let slot = &self.slots[index as usize];
        Some((ElementId { index, generation: slot.generation }, slot.value.as_ref()?))
    }

    /// A box that passes the test must pass it when it grows.
    pub(crate) fn passing(&self, test: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = (ElementId, &T)> {
        let (mut pending, mut members) = (vec![ROOT], [].iter());
        std::iter::from_fn(move || {
            loop {
                if let Some(&(_, index)) = members.find(|member: &&(Bounds, u32)| test(&member.0)) {
                    return self.element(index);
                }
                let cell = &self.cells[pending.pop()? as usize];
                if cell.count > 0 && test(&cell.reach) {
                    members = cell.members.iter();
                    pending.extend((cell.children..cell.children + 8).filter(|_| cell.children != ROOT));
                }
            }
        })
    }

    /// The element of the least measure. Nothing in a box measures less than the box's `bound`.
    fn least(
        &self,
        bound: impl Fn(&Bounds) -> Option<f64>,
        mut measure: impl FnMut(&T, f64, f64) -> Option<f64>,
    ) -> Option<(ElementId, f64)> {
        enum Next {
            Cell(u32),
            Element(u32),
        }
        let (mut pending, mut best) = (Vec::with_capacity(64), None);
        pending.push((0.0, Next::Cell(ROOT)));
        while let Some((at_least, next)) = pending.pop() {
            let to_beat = best.map_or(f64::INFINITY, |(_, distance)| distance);
            match next {
                _ if at_least >= to_beat => {}
                Next::Element(index) => {
                    let (id, value) = self.element(index)?;
                    best = measure(value, at_least, to_beat)
                        .filter(|&found| found < to_beat)
                        .map(|found| (id, found))
                        .or(best);
                }
                Next::Cell(cell) => {
                    let (cell, known) = (&self.cells[cell as usize], pending.len());
                    pending.extend(
                        cell.members.iter().filter_map(|(bounds, index)| Some((bound(bounds)?, Next::Element(*index)))),
                    );
                    let children = (cell.children..cell.children + 8)
                        .filter(|&child| cell.children != ROOT && self.cells[child as usize].count > 0);
                    pending.extend(
                        children
                            .filter_map(|child| Some((bound(&self.cells[child as usize].reach)?, Next::Cell(child)))),
                    );
                    pending[known..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
                }
            }
        }
        best
    }
}
