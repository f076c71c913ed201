//! Finding what is where in a scene: by boxes, and by rays against the real triangles.

mod index;
mod triangles;

use glam::DVec3;

pub(super) use index::{Element, Index};
pub(super) use triangles::Triangles;

use super::batches::Part;
use super::frustum::Frustum;
use super::graph::Scene;
use super::node::{Node, NodeId};
use crate::error::Result;
use crate::spatial::{Bounds, Contact, ElementId, Octree, Ray, Search};

/// What a [`Ray`] met first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The node; for a plant, its base.
    pub node: NodeId,
    /// Whether it is a plant.
    pub is_foliage: bool,
    /// How far along the ray. Zero for a sphere that touches something where it starts.
    pub distance: f64,
    /// On the surface.
    pub point: DVec3,
    /// Of unit length, toward the side that the ray came from; for a sphere, toward its centre.
    pub normal: DVec3,
    /// Whether it met the back of a triangle, as it does from within a closed mesh.
    pub is_back: bool,
}

impl Scene {
    /// Traces against both sides of the triangles at full detail of meshes, terrain and solid foliage. Volumes are passed through.
    ///
    /// The pages that it needs are read from their files and kept for a while, and it fails only if one cannot be read.
    /// The first query of any kind builds an octree, which changes then keep up to date.
    pub fn trace(&self, ray: &Ray) -> Result<Option<Hit>> {
        self.trace_where(ray, |_, node| node.volume.is_none())
    }

    /// Like [`Scene::trace`], against just the nodes that `is_hit` accepts and their foliage. It is asked about volumes too.
    pub fn trace_where(&self, ray: &Ray, mut is_hit: impl FnMut(NodeId, &Node) -> bool) -> Result<Option<Hit>> {
        self.trace_among(ray, |id, node, _| is_hit(id, node))
    }

    /// `is_hit` is also told whether it is asked about a plant.
    pub(super) fn trace_among(
        &self,
        ray: &Ray,
        mut is_hit: impl FnMut(NodeId, &Node, bool) -> bool,
    ) -> Result<Option<Hit>> {
        let mut outcome = Ok(None);
        self.octree().along_ray(ray, |&Element { node, instance }, to_beat| {
            let (entry, mut search) = (&self.entries[&node], Search::new(ray, to_beat));
            let is_foliage = matches!(instance, Some((Part::Plants(..), _)));
            if outcome.is_err() || !is_hit(node, &entry.record.node, is_foliage) {
                return None;
            }
            match instance {
                Some((part, number)) => {
                    let batch = self.batch(entry, part)?;
                    let (mesh, transform) = batch.instance(number);
                    batch
                        .geometry
                        .triangles()
                        .search(mesh, &transform, &mut search)
                        .map_err(|error| outcome = Err(error))
                        .ok()?;
                }
                None => entry.record.node.terrain.as_ref()?.search(&entry.world.into(), &mut search),
            }
            let Contact { distance, point, normal, is_back } =
                search.found.filter(|contact| contact.distance < to_beat)?;
            outcome = Ok(Some(Hit { node, is_foliage, distance, point, normal, is_back }));
            Some(distance)
        });
        outcome
    }

    /// The nodes with an instance or a terrain whose box touches this one, in order.
    pub fn nodes_in_box(&self, bounds: Bounds) -> Vec<NodeId> {
        owners(self.octree().in_box(bounds))
    }

    /// The nodes with an instance or a terrain whose box touches this sphere, in order.
    pub fn nodes_in_sphere(&self, center: DVec3, radius: f64) -> Vec<NodeId> {
        owners(self.octree().in_sphere(center, radius))
    }

    /// The nodes with an instance or a terrain whose box may be seen, in order.
    pub fn nodes_in_frustum(&self, frustum: Frustum) -> Vec<NodeId> {
        owners(self.octree().in_frustum(frustum))
    }

    /// The node with the instance or terrain whose box is nearest to a point, and its distance.
    pub fn nearest_node(&self, point: DVec3) -> Option<(NodeId, f64)> {
        let (id, distance) = self.octree().nearest(point)?;
        Some((self.octree().get(id)?.0.node, distance))
    }

    pub(super) fn octree(&self) -> &Octree<Element> {
        &self.index.get_or_init(|| Index::of(self)).octree
    }
}

fn owners<'a>(elements: impl Iterator<Item = (ElementId, &'a Element)>) -> Vec<NodeId> {
    let mut nodes: Vec<NodeId> = elements.map(|(_, element)| element.node).collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}
