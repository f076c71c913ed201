//! Rays against an asset whose pages are far away: few rounds of many reads, and nothing kept.

use futures_util::future::try_join_all;
use glam::{DAffine3, DVec3};

use super::Asset;
use crate::error::{Result, ensure};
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
        let mut search = Search::new(ray, f64::INFINITY);
        search.is_mirrored = world_from_grid.matrix3.determinant() < 0.0;

        // A group of any level may hold clusters at full detail.
        let entered = directory.groups_of(&directory.meshes[mesh]).into_iter().filter_map(|group| {
            let bounds = directory.groups[group as usize].bounds.widened();
            Some((search.enters(&bounds.transformed(&world_from_grid))?, group))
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
                let of_page = directory.pages[page as usize].groups.clone();
                let owners = of_page.flat_map(|group| {
                    std::iter::repeat_n(group, directory.groups[group as usize].cluster_count.into())
                });
                let finest = clusters.iter().zip(owners).filter(|(cluster, _)| cluster.finer_group.is_none());
                for corners in finest.filter(|(_, group)| groups.contains(group)).flat_map(|own| own.0.corner_points())
                {
                    search.try_triangle(corners.map(|corner| world_from_grid.transform_point3(corner.as_dvec3())));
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
