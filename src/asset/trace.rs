//! Rays against an asset whose pages are far away: few rounds of many reads, and nothing kept.

use futures_util::future::try_join_all;
use glam::{DAffine3, DVec3};

use super::Asset;
use super::rig::PosedMesh;
use crate::error::{Error, Result, ensure};
use crate::mesh::Pose;
use crate::spatial::{Contact, Ray, Search};

/// Enough for all levels around one point of a large scan.
const PAGES_AT_ONCE: usize = 32;

/// Where a [`Ray`] first meets a mesh. All is in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshHit {
    /// How far along the ray.
    pub distance: f64,
    /// On the surface.
    pub point: DVec3,
    /// Whether it met the back of a triangle.
    pub is_back: bool,
    /// That triangle.
    pub corners: [DVec3; 3],
}

impl Asset {
    /// Traces against both sides of one mesh's triangles at full detail. It reads the pages along the ray each time, and
    /// blocks no thread. For many rays, a scene's `trace` is far quicker.
    pub async fn trace(&self, mesh: usize, world_from_mesh: DAffine3, ray: &Ray) -> Result<Option<MeshHit>> {
        let directory = self.directory();
        ensure!(mesh < directory.meshes.len(), "mesh {mesh} does not exist; the asset has {}", directory.meshes.len());
        let world_from_grid = world_from_mesh * directory.meshes[mesh].grid.mesh_from_grid();
        self.trace_in(mesh, world_from_grid, None, ray).await
    }

    /// Like [`Asset::trace`], against the mesh of one of its nodes in a pose.
    pub async fn trace_posed(
        &self,
        node: usize,
        pose: &Pose,
        world_from_model: DAffine3,
        ray: &Ray,
    ) -> Result<Option<MeshHit>> {
        let posed = self.posed_mesh(node, pose, &pose.in_model_space(self.nodes()));
        let (mesh, posed) = posed.ok_or_else(|| Error::Invalid(format!("the asset has no node {node} with a mesh")))?;
        match self.directory().meshes[mesh].rig {
            Some(_) => self.trace_in(mesh, world_from_model, Some(&posed), ray).await,
            None => self.trace_in(mesh, world_from_model * posed.joints[0], None, ray).await,
        }
    }

    /// A mesh's own space is the model's if it is `bent`, and else its grid.
    async fn trace_in(
        &self,
        mesh: usize,
        world_from_own: DAffine3,
        bent: Option<&PosedMesh>,
        ray: &Ray,
    ) -> Result<Option<MeshHit>> {
        let (directory, mut search) = (self.directory(), Search::new(ray, f64::INFINITY));
        search.is_mirrored = (world_from_own.matrix3.determinant() < 0.0) != bent.is_some_and(PosedMesh::mirrors);

        // A group of any level may hold clusters at full detail.
        let entered = directory.groups_of(&directory.meshes[mesh]).into_iter().filter_map(|number| {
            let group = &directory.groups[number as usize];
            let at_rest = group.bounds.widened();
            let bounds = bent.map_or(at_rest, |posed| self.rig(mesh).around(posed, at_rest, group.sway.as_deref()));
            Some((search.enters(&bounds.transformed(&world_from_own))?, number))
        });
        let mut entered: Vec<(f64, u32)> = entered.collect();
        entered.sort_by(|a, b| a.0.total_cmp(&b.0));
        for round in entered.chunks(PAGES_AT_ONCE) {
            let groups: Vec<u32> =
                round.iter().filter(|group| search.can_reach(group.0)).map(|group| group.1).collect();
            let mut pages: Vec<u32> = groups.iter().map(|&group| directory.groups[group as usize].page).collect();
            pages.sort_unstable();
            pages.dedup();
            let contents = try_join_all(pages.iter().map(|&page| self.clusters_of_page(page as usize))).await?;
            for (page, clusters) in pages.into_iter().zip(contents) {
                let owned = clusters.iter().zip(directory.owners_in(page as usize));
                for (cluster, _) in owned.filter(|(own, group)| own.finer_group.is_none() && groups.contains(group)) {
                    let points: Vec<DVec3> = match bent {
                        Some(posed) => self.rig(mesh).points_of(posed, cluster).collect(),
                        None => cluster.vertices.iter().map(|vertex| vertex.point().into()).collect(),
                    };
                    for corners in &cluster.triangles {
                        search
                            .try_triangle(corners.map(|own| world_from_own.transform_point3(points[usize::from(own)])));
                    }
                }
            }
        }
        Ok(search.found.map(|Contact { distance, point, is_back, corners, .. }| MeshHit {
            distance,
            point,
            is_back,
            corners,
        }))
    }
}
