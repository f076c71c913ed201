//! Finds the point at full detail that a place in the picture stands for, whatever level that shows.

use scree::glam::{DVec2, DVec3};
use scree::{Ray, Result, Section};

use super::projector::Projector;

/// In the window's points.
pub const SNAP_DISTANCE: f64 = 10.0;
/// How far before the picture's surface a back face may lie, and still be that surface.
const SAME_SURFACE: f64 = 16.0;
const MOST_FACES_PASSED: usize = 64;

/// A point on a surface, in the world. `Node` names what the surface belongs to.
#[derive(Clone, Copy)]
pub struct Aim<Node> {
    pub node: Node,
    pub point: DVec3,
    pub is_vertex: bool,
}

/// What a ray has met.
#[derive(Clone, Copy)]
pub struct Face<Node> {
    pub node: Node,
    pub point: DVec3,
    pub is_back: bool,
    pub corners: [DVec3; 3],
}

pub struct Aiming<'a> {
    pub projector: Projector,
    pub sections: &'a [Section],
    /// Whether a vertex that is near takes the point's place.
    pub snaps: bool,
}

impl Aiming<'_> {
    /// `shown` is the picture's word on the place, which knows of caps and of faces that are not drawn.
    pub async fn at<Node: Copy>(
        &self,
        place: DVec2,
        shown: Option<(Option<Node>, DVec3)>,
        trace: impl AsyncFn(Ray) -> Result<Option<Face<Node>>>,
    ) -> Result<Option<Aim<Node>>> {
        let Self { projector, sections, snaps } = *self;
        let ray = projector.ray(place);
        let Some(kept) = Section::kept_of(sections, &ray) else { return Ok(None) };
        let along = |point: DVec3| (point - ray.at(0.0)).dot(ray.direction());
        let is_at_entrance = |point: DVec3| {
            let mut entrances = sections.iter().filter(|section| section.beyond(ray.at(0.0)) > 0.0);
            entrances.any(|section| section.beyond(point).abs() < projector.unit(point) / 4.0)
        };
        if let Some((Some(node), _)) = shown.filter(|&(_, point)| is_at_entrance(point)) {
            return Ok(Some(Aim { node, point: ray.at(kept.start), is_vertex: false }));
        }
        let seen_at = shown.map_or(0.0, |(_, point)| along(point) - SAME_SURFACE * projector.unit(point));
        let (mut from, mut found) = (kept.start, None);
        for _ in 0..MOST_FACES_PASSED {
            found = trace(Ray::new(ray.at(from), ray.direction())).await?.filter(|face| along(face.point) <= kept.end);
            let Some(unseen) = found.take_if(|face| face.is_back && along(face.point) < seen_at) else { break };
            from = along(unseen.point) + projector.unit(unseen.point) / 100.0;
        }
        let Some(Face { node, point, corners, .. }) = found else { return Ok(None) };

        let is_kept = |corner: &DVec3| snaps && sections.iter().all(|section| section.beyond(*corner) <= 0.0);
        let with_distance = |corner: DVec3| Some((projector.place(corner)?.distance(place), corner));
        let near = corners.into_iter().filter(is_kept).filter_map(with_distance).filter(|near| near.0 <= SNAP_DISTANCE);
        let vertex = near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, corner)| corner);
        Ok(Some(Aim { node, point: vertex.unwrap_or(point), is_vertex: vertex.is_some() }))
    }
}
