//! Picks points on the surface at full detail, whatever level the picture shows, and makes measurements of them.

use anyhow::Result;
use egui::Pos2;
use scree::glam::DVec3;
use scree::scene::{Measure, Measurement, NodeId, Scene};
use scree::{Ray, Section};

use crate::survey::table::name_of_measure;
use crate::viewer::core::document::free_name;
use crate::viewer::core::screen::Pick;
use crate::viewer::core::sight::Sight;

/// In the window's points.
const SNAP_DISTANCE: f32 = 10.0;
/// How far before the picture's surface a back face may lie, and still be that surface.
const SAME_SURFACE: f64 = 16.0;
const MOST_FACES_PASSED: usize = 64;

/// A point on a surface, in the world.
#[derive(Clone, Copy)]
pub struct Aim {
    pub node: NodeId,
    pub point: DVec3,
    pub is_vertex: bool,
}

pub struct Measuring {
    pub measure: Measure,
    pub snaps: bool,
    /// Of the measurement that is being made.
    pub points: Vec<Aim>,
    /// What a click would add.
    pub hovered: Option<Aim>,
    /// The latest note has yet to get the keyboard.
    pub awaits_note: bool,
}

impl Default for Measuring {
    fn default() -> Self {
        Self { measure: Measure::Distance, snaps: false, points: Vec::new(), hovered: None, awaits_note: false }
    }
}

impl Measuring {
    /// What shows at a place. `shown` is the picture's word on that, which knows of caps and of faces that are not drawn.
    pub fn aim(&self, scene: &Scene, sight: &Sight, place: Pos2, shown: Option<Pick>) -> Result<Option<Aim>> {
        let (ray, sections) = (sight.ray(place), scene.sections());
        let Some(kept) = Section::kept_of(&sections, &ray) else { return Ok(None) };
        let along = |point: DVec3| (point - ray.at(0.0)).dot(ray.direction());
        let is_at_entrance = |pick: &Pick| {
            let entrances = sections.iter().filter(|section| section.beyond(ray.at(0.0)) > 0.0);
            entrances.into_iter().any(|section| section.beyond(pick.point).abs() < sight.unit(pick.point) / 4.0)
        };
        let on_cap = shown.filter(is_at_entrance).and_then(|pick| pick.item);
        let seen_at = shown.map_or(0.0, |pick| along(pick.point) - SAME_SURFACE * sight.unit(pick.point));

        let (mut from, mut found) = (kept.start, None);
        for _ in 0..MOST_FACES_PASSED {
            found = scene.trace(&Ray::new(ray.at(from), ray.direction()))?.filter(|hit| along(hit.point) <= kept.end);
            let Some(unseen) = found.take_if(|hit| hit.is_back && along(hit.point) < seen_at) else { break };
            from = along(unseen.point) + sight.unit(unseen.point) / 100.0;
        }
        let aim = match (on_cap, found) {
            (Some(item), _) => Aim { node: item.node, point: ray.at(kept.start), is_vertex: false },
            (None, Some(hit)) => Aim { node: hit.node, point: hit.point, is_vertex: false },
            (None, None) => return Ok(None),
        };
        let corners = found.filter(|_| self.snaps && on_cap.is_none()).into_iter().flat_map(|hit| hit.corners);
        let is_kept = |corner: &DVec3| sections.iter().all(|section| section.beyond(*corner) <= 0.0);
        let distances =
            corners.filter(is_kept).filter_map(|corner| Some((sight.place(corner)?.distance(place), corner)));
        let nearest = distances.filter(|near| near.0 <= SNAP_DISTANCE).min_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Some(nearest.map_or(aim, |(_, point)| Aim { point, is_vertex: true, ..aim })))
    }

    /// A click on the latest point ends a path or an area, and one on the first point an area.
    pub fn add(&mut self, scene: &mut Scene, sight: &Sight, aim: Aim) -> Result<()> {
        let gap = |other: &Aim| Some(sight.place(other.point)?.distance(sight.place(aim.point)?));
        let first = self.points.first().filter(|_| self.measure == Measure::Area);
        let ends = self.points.last().into_iter().chain(first).filter_map(gap).any(|gap| gap < SNAP_DISTANCE / 2.0);
        if !(ends && self.can_finish()) {
            self.points.push(aim);
        }
        if (ends && self.can_finish()) || self.points.len() == *self.measure.point_counts().end() {
            self.finish(scene)?;
        }
        Ok(())
    }

    pub fn can_finish(&self) -> bool {
        self.measure.point_counts().contains(&self.points.len())
    }

    /// It goes along with the node of its first point.
    pub fn finish(&mut self, scene: &mut Scene) -> Result<()> {
        let aims = std::mem::take(&mut self.points);
        let node = aims.first().map(|aim| aim.node).filter(|&node| scene.node(node).is_some());
        let file_from_world = scene.world_from_file(node).inverse();
        let points = aims.iter().map(|aim| file_from_world.transform_point3(aim.point)).collect();
        let mut measurement = Measurement::new(self.measure, node, points);
        let is_taken = |name: &str| scene.settings().measurements.iter().any(|other| other.name == name);
        measurement.name = free_name(&format!("{} 1", name_of_measure(self.measure)), is_taken);
        scene.change_settings(|settings| settings.measurements.push(measurement))?;
        self.awaits_note = self.measure == Measure::Note;
        Ok(())
    }
}
