//! Finding what is where in a scene: by boxes, and by rays against the real triangles.

pub(super) mod index;
pub(super) mod triangles;

use glam::{DAffine3, DVec3};

use index::Element;

use super::batch::BatchKey;
use super::core::id::NodeId;
use super::frustum::Frustum;
use super::meshes::geometry::Geometry;
use super::node::Node;
use super::parts::arrangement::Look;
use super::store::Scene;
use crate::asset::Asset;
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
    /// The triangle's corners in the world.
    pub corners: [DVec3; 3],
    /// A number that no other triangle of the asset or the terrain has. The bake reorders triangles, so it is not the source's.
    pub triangle: u64,
    /// Where in a mesh's asset it is. None on terrain. [`Scene::mesh_of`] names the mesh, and [`Scene::part_of`] the part.
    pub in_asset: Option<AssetHit>,
    key: Option<BatchKey>,
    /// Within that batch.
    copy: usize,
}

/// Where in an asset a [`Hit`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssetHit {
    /// An index into [`Asset::placements`]; or into those of [`Asset::by_parts`],
    /// if the node has a list of [`parts`](Node::parts).
    pub placement: usize,
    /// That placement's mesh.
    pub mesh: usize,
    /// An index into [`Asset::materials`].
    pub material: usize,
}

impl Hit {
    /// Which of a node's [repeated](super::Repeat) copies it is, in the order of [`Scene::copies`]. None on terrain and plants.
    pub fn copy(&self) -> Option<usize> {
        (self.key == Some(BatchKey::Mesh)).then_some(self.copy)
    }
}

impl Scene {
    /// Traces against both sides of the triangles at full detail of meshes, terrain and solid foliage. Volumes, ghosts and
    /// what is hidden are passed through.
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
            let (entry, mut search) = (&self.graph.entries[&node], Search::new(ray, to_beat));
            let is_foliage = matches!(instance, Some((BatchKey::Plants(..), _)));
            if outcome.is_err() || !is_hit(node, &entry.record.node, is_foliage) {
                return None;
            }
            let (triangle, in_asset, copy) = match instance {
                Some((key, number)) => {
                    let batch = self.batch(entry, key).filter(|batch| batch.look(number).is_hit())?;
                    let (mesh, placements) = (batch.placed(number).mesh, batch.geometry.placements.len());
                    let searched = batch.geometry.triangles().search(&batch.as_posed(number), &mut search);
                    let found = searched.map_err(|error| outcome = Err(error)).ok()??;
                    let in_asset = AssetHit { placement: number % placements, mesh, material: found.material.into() };
                    (found.triangle, Some(in_asset), number / placements)
                }
                None if !Look::of(&entry.record.node).is_hit() => return None,
                None => (entry.record.node.terrain.as_ref()?.search(&entry.world.into(), &mut search)?, None, 0),
            };
            let Contact { distance, point, normal, is_back, corners } =
                search.found.filter(|contact| contact.distance < to_beat)?;
            let key = instance.map(|(key, _)| key);
            outcome = Ok(Some(Hit {
                node,
                is_foliage,
                distance,
                point,
                normal,
                is_back,
                corners,
                triangle,
                in_asset,
                key,
                copy,
            }));
            Some(distance)
        });
        outcome
    }

    /// The name of the mesh that was hit, be it a node's or a plant's. Ask before the scene changes.
    pub fn mesh_of(&self, hit: &Hit) -> Option<&str> {
        match hit.key? {
            BatchKey::Mesh => self.node(hit.node)?.mesh.as_deref(),
            _ => Some(&self.catalog.foliage_types.get(self.plant_of(hit)?.0)?.mesh),
        }
    }

    /// Which of the [parts](Asset::parts) of that mesh was hit. None on terrain. Ask before the scene changes.
    ///
    /// It fails only if a page cannot be read.
    pub fn part_of(&self, hit: &Hit) -> Result<Option<usize>> {
        let batch = hit.key.and_then(|key| self.batch(self.graph.entries.get(&hit.node)?, key));
        let Some((batch, in_asset)) = batch.zip(hit.in_asset) else { return Ok(None) };
        let Geometry { asset, turn, placements, .. } = &**batch.geometry;
        let Some(placed) = placements.get(in_asset.placement).filter(|_| hit.copy < batch.layout.count()) else {
            return Ok(None);
        };
        if batch.geometry.is_by_parts() {
            return Ok(Some(placed.node));
        }
        // The whole mesh was hit. Some part has the same triangle, though maybe rounded to another grid.
        let world_from_node = batch.layout.copy(&batch.world, hit.copy);
        let grid_step = |asset: &Asset, mesh: usize, world_from_mesh: DAffine3| {
            let axes = (world_from_mesh * asset.directory().meshes[mesh].grid.mesh_from_grid()).matrix3;
            (0..3).map(|axis| axes.col(axis).length()).fold(0.0, f64::max)
        };
        let step_of_whole = grid_step(asset, placed.mesh, world_from_node * placed.transform);
        let middle = hit.corners.into_iter().sum::<DVec3>() / 3.0;
        let (mut part, mut least_gap) = (placed.node, f64::INFINITY);
        for of_part in asset.by_parts().placements() {
            let world_from_mesh = world_from_node * *turn * of_part.transform;
            let step = grid_step(asset.by_parts(), of_part.mesh, world_from_mesh).max(step_of_whole);
            let probe = Ray::between(middle + 3.0 * step * hit.normal, middle - step * hit.normal).with_radius(step);
            let mut search = Search::new(&probe, f64::INFINITY);
            let triangles = batch.geometry.triangles_by_parts();
            triangles.search(&triangles.place(of_part.mesh, &world_from_mesh), &mut search)?;
            let gap = search.found.map_or(f64::INFINITY, |contact| contact.point.distance(middle));
            if gap < least_gap {
                part = of_part.node;
                least_gap = gap;
            }
        }
        Ok(Some(part))
    }

    /// The foliage type of the plant that was hit, and its place among that type's [plants](Scene::plants) on the hit's
    /// node. Ask before the scene changes.
    pub fn plant_of(&self, hit: &Hit) -> Option<(&str, usize)> {
        let BatchKey::Plants(kind, bed) = hit.key? else { return None };
        let (name, patch) = self.graph.entries.get(&hit.node)?.record.foliage.iter().nth(kind as usize)?;
        let earlier: usize = patch.beds.get(..bed as usize)?.iter().map(|bed| bed.plants.len()).sum();
        Some((name, earlier + hit.copy))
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
        &self.index().octree
    }
}

fn owners<'a>(elements: impl Iterator<Item = (ElementId, &'a Element)>) -> Vec<NodeId> {
    let mut nodes: Vec<NodeId> = elements.map(|(_, element)| element.node).collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}
