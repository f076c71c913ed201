//! The box around what shows of a scene, and cameras that it, or some of it, just fills.

use std::cell::Cell;
use std::sync::Arc;

use glam::DVec3;

use crate::camera::Camera;
use crate::error::Result;
use crate::scene::batch::{Batch, BatchKey};
use crate::scene::core::id::NodeId;
use crate::scene::meshes::geometry::Geometry;
use crate::scene::store::Scene;
use crate::scene::trace::triangles::PlacedMesh;
use crate::spatial::Bounds;

/// More are framed by their nodes' boxes.
const MOST_INSTANCES: usize = 100_000;
/// A share of the whole's size. Without it, all pages of a flat side would be read to find which reaches furthest.
const TOLERANCE: f64 = 0.003;

/// An instance that is to be framed.
struct Framed {
    geometry: Arc<Geometry>,
    placed: PlacedMesh,
    bounds: Bounds,
}

impl Scene {
    /// A camera that looks the way of `camera`, [fitted](Camera::fitted) to the triangles of some nodes or parts and all
    /// below them. With an empty list, it is fitted to [what shows](Scene::shown_bounds).
    ///
    /// None if that is nothing. It fails only if a page cannot be read.
    pub fn frame(&self, camera: Camera, aspect: f64, only: &[(NodeId, Option<usize>)]) -> Result<Option<Camera>> {
        let (instances, boxed) = self.framed(only);
        let all = instances.iter().map(|framed| framed.bounds).fold(boxed, Bounds::union);
        let kept = if only.is_empty() { self.kept_of(all) } else { all };
        if kept.is_empty() {
            return Ok(None);
        }
        let mut outcome = Ok(());
        let fitted = camera.fitted(aspect, |direction| {
            let found = reach(&instances, boxed, direction, TOLERANCE * all.size().length() * direction.length());
            found.map_err(|error| outcome = Err(error)).unwrap_or(0.0).min(reach_of_box(&kept, direction))
        });
        outcome.map(|()| Some(fitted).filter(|fitted| fitted.validate().is_ok()))
    }

    /// The box around what is neither hidden nor cut away. A plane that is askew narrows it only by whole instances.
    pub fn shown_bounds(&self) -> Bounds {
        let (instances, boxed) = self.framed(&[]);
        self.kept_of(instances.iter().map(|framed| framed.bounds).fold(boxed, Bounds::union))
    }

    /// Like [`Scene::shown_bounds`], but around the triangles themselves, where that is around the turned boxes of meshes.
    /// It may fall short by a ten-thousandth of its size. It fails only if a page cannot be read.
    pub fn tight_bounds(&self) -> Result<Bounds> {
        let (instances, boxed) = self.framed(&[]);
        let mut bounds = instances.iter().map(|framed| framed.bounds).fold(boxed, Bounds::union);
        let tolerance = 1e-4 * bounds.size().max_element();
        for axis in (0..3).filter(|_| !instances.is_empty()) {
            bounds.max[axis] = reach(&instances, boxed, DVec3::AXES[axis], tolerance)?;
            bounds.min[axis] = -reach(&instances, boxed, -DVec3::AXES[axis], tolerance)?;
        }
        Ok(self.kept_of(bounds))
    }

    fn kept_of(&self, mut bounds: Bounds) -> Bounds {
        for cutter in self.settings().cutters.iter().filter(|cutter| cutter.is_on && cutter.is_box) {
            let cube = Bounds { min: DVec3::splat(-0.5), max: DVec3::splat(0.5) };
            let own = cube.transformed(&cutter.transform.into());
            bounds = Bounds { min: bounds.min.max(own.min), max: bounds.max.min(own.max) };
        }
        for section in self.sections().iter().filter(|section| section.normal().abs().max_element() > 1.0 - 1e-14) {
            let axis = section.normal().abs().max_position();
            match section.normal()[axis] > 0.0 {
                true => bounds.max[axis] = bounds.max[axis].min(section.distance()),
                false => bounds.min[axis] = bounds.min[axis].max(-section.distance()),
            }
        }
        if bounds.min.cmple(bounds.max).all() { bounds } else { Bounds::EMPTY }
    }

    /// The instances, and the box around what is framed by its box alone.
    fn framed(&self, only: &[(NodeId, Option<usize>)]) -> (Vec<Framed>, Bounds) {
        let whole: Vec<NodeId> = match only {
            [] => self
                .nodes()
                .filter(|&id| self.node(id).is_some_and(|node| !node.is_hidden && node.volume.is_none()))
                .collect(),
            _ => only.iter().filter(|(_, part)| part.is_none()).flat_map(|&(top, _)| self.descendants(top)).collect(),
        };
        let (mut instances, mut boxed) = (Vec::new(), Bounds::EMPTY);
        let mut add = |batch: Batch, is_wanted: &dyn Fn(usize) -> bool| {
            if instances.len().saturating_add(batch.instance_count()) > MOST_INSTANCES {
                return false;
            }
            instances.extend((0..batch.instance_count()).filter(|&number| is_wanted(number)).map(|number| {
                let placed = batch.as_posed(number);
                Framed { geometry: batch.geometry.clone(), bounds: batch.geometry.triangles().bounds(&placed), placed }
            }));
            true
        };
        for id in whole {
            // So that a clip stays in the picture, and all its times get one camera. Its box knows nothing of parts.
            let has_overrides = self.node(id).is_some_and(|node| node.parts.iter().flatten().next().is_some());
            if !has_overrides && self.player(id).is_some_and(|player| player.clip().is_some()) {
                boxed = boxed.union(self.bounds_of(id));
                continue;
            }
            let mut batches = self.batches(id).filter(|batch| !matches!(batch.key, BatchKey::Plants(..))).peekable();
            let has_all = batches.peek().is_some()
                && batches.all(|batch| add(batch, &|number| !only.is_empty() || !batch.look(number).is_hidden));
            boxed = if has_all { boxed } else { boxed.union(self.bounds_of(id)) };
        }
        let mut parts: Vec<(NodeId, usize)> = only.iter().filter_map(|&(id, part)| Some((id, part?))).collect();
        parts.sort_unstable();
        for of_node in parts.chunk_by(|a, b| a.0 == b.0) {
            let id = of_node[0].0;
            let Some((batch, geometry)) = self.batch_by_parts(id) else { continue };
            let batch = Batch { geometry: &geometry, ..batch };
            let is_within = geometry.asset.parts().within(of_node.iter().map(|&(_, part)| part));
            if !add(batch, &|number| is_within[batch.placed(number).node]) {
                boxed = of_node.iter().filter_map(|&(_, part)| self.part_bounds(id, part)).fold(boxed, Bounds::union);
            }
        }
        for section in self.sections().iter().filter(|_| only.is_empty()) {
            instances.retain(|framed| -reach_of_box(&framed.bounds, -section.normal()) <= section.distance());
        }
        (instances, boxed)
    }
}

fn reach_of_box(bounds: &Bounds, direction: DVec3) -> f64 {
    match bounds.is_empty() {
        true => f64::NEG_INFINITY,
        false => direction.dot(DVec3::select(direction.cmpgt(DVec3::ZERO), bounds.max, bounds.min)),
    }
}

/// The greatest product of `direction` with any point, or up to `tolerance` less.
fn reach(instances: &[Framed], boxed: Bounds, direction: DVec3, tolerance: f64) -> Result<f64> {
    let mut ranked: Vec<(f64, &Framed)> =
        instances.iter().map(|own| (reach_of_box(&own.bounds, direction), own)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = Cell::new(reach_of_box(&boxed, direction));
    for (_, framed) in ranked.into_iter().take_while(|(most, _)| *most > best.get() + tolerance) {
        let triangles = framed.geometry.triangles();
        let world_from_own = framed.placed.world_from_own;
        let (in_own, offset) =
            (world_from_own.matrix3.transpose() * direction, direction.dot(world_from_own.translation));
        triangles.visit(
            &framed.placed,
            |bounds| Some(reach_of_box(bounds, in_own) + offset).filter(|&most| most > best.get() + tolerance),
            |corners| {
                corners.iter().for_each(|corner| best.set(best.get().max(in_own.dot(corner.as_dvec3()) + offset)))
            },
        )?;
    }
    Ok(best.get())
}
