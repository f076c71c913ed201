//! An asset's triangles at full detail, for traces. They are found through its bounds tree, and read a page at a time.

use std::collections::VecDeque;
use std::sync::{Arc, PoisonError, RwLock};

use glam::{DAffine3, Vec3};

use crate::asset::cluster::GridBox;
use crate::asset::{Asset, Child};
use crate::error::Result;
use crate::spatial::{Bounds, Search};

/// Some 80 MiB of triangles.
const MOST_PAGES: usize = 256;
const RUN_TRIANGLES: usize = 16;

pub(in crate::scene) struct Triangles {
    asset: Asset,
    /// For each node of the trees, on its mesh's grid.
    node_bounds: Vec<Bounds>,
    cache: RwLock<Cache>,
}

struct Cache {
    pages: Vec<Option<Arc<Page>>>,
    /// Those that hold triangles, oldest first. Pages of coarser levels take no room, and stay.
    filled: VecDeque<usize>,
}

/// For each group, its clusters at full detail.
type Page = Vec<Vec<Cluster>>;

struct Cluster {
    bounds: Bounds,
    triangles: Vec<[Vec3; 3]>,
    /// Around each run of them.
    runs: Vec<Bounds>,
}

fn widened(bounds: GridBox) -> Bounds {
    Bounds { min: bounds.min.as_dvec3(), max: bounds.max.as_dvec3() }
}

impl Triangles {
    pub fn of(asset: &Asset) -> Self {
        let directory = asset.directory();
        let node_bounds = directory.bounded_tree().1.iter().map(|subtree| widened(subtree.bounds)).collect();
        let cache = Cache { pages: vec![None; directory.pages.len()], filled: VecDeque::new() };
        Self { asset: asset.clone(), node_bounds, cache: cache.into() }
    }

    /// The box around a mesh in the world.
    pub fn bounds(&self, mesh: usize, world_from_mesh: &DAffine3) -> Bounds {
        let mesh = &self.asset.directory().meshes[mesh];
        mesh.root.map_or(Bounds::EMPTY, |root| {
            self.node_bounds[root as usize].transformed(&(*world_from_mesh * mesh.grid.mesh_from_grid()))
        })
    }

    pub fn search(&self, mesh: usize, world_from_mesh: &DAffine3, search: &mut Search) -> Result<()> {
        let directory = self.asset.directory();
        let mesh = &directory.meshes[mesh];
        let world_from_grid = *world_from_mesh * mesh.grid.mesh_from_grid();
        let mut pending: Vec<(f64, Child)> = mesh.root.map(|root| (0.0, Child::Node(root))).into_iter().collect();
        while let Some((distance, child)) = pending.pop() {
            match child {
                _ if !search.can_reach(distance) => {}
                Child::Node(node) => {
                    let known = pending.len();
                    pending.extend(directory.tree[node as usize].iter().filter_map(|&child| {
                        let bounds = match child {
                            Child::Node(node) => self.node_bounds[node as usize],
                            Child::Group(group) => widened(directory.groups[group as usize].bounds),
                        };
                        Some((search.enters(&bounds.transformed(&world_from_grid))?, child))
                    }));
                    pending[known..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
                }
                Child::Group(group) => {
                    let page = directory.groups[group as usize].page as usize;
                    let clusters = &self.page(page)?[(group - directory.pages[page].groups.start) as usize];
                    clusters.iter().for_each(|cluster| cluster.search(&world_from_grid, search));
                }
            }
        }
        // Mirroring turns a triangle's corners the other way round, and leaves its front where it was.
        search.found.iter_mut().for_each(|contact| contact.is_back ^= world_from_grid.matrix3.determinant() < 0.0);
        Ok(())
    }

    fn page(&self, number: usize) -> Result<Arc<Page>> {
        if let Some(page) = &self.cache.read().unwrap_or_else(PoisonError::into_inner).pages[number] {
            return Ok(page.clone());
        }
        let (directory, mut clusters) = (self.asset.directory(), self.asset.read_page(number)?.into_iter());
        let groups = directory.pages[number].groups.clone().map(|group| {
            let of_group = clusters.by_ref().take(directory.groups[group as usize].cluster_count.into());
            of_group
                .filter(|cluster| cluster.finer_group.is_none())
                .map(|cluster| Cluster::new(cluster.corner_points().collect()))
                .collect()
        });
        let page: Arc<Page> = Arc::new(groups.collect());
        let mut cache = self.cache.write().unwrap_or_else(PoisonError::into_inner);
        if cache.pages[number].replace(page.clone()).is_none() && page.iter().any(|clusters| !clusters.is_empty()) {
            cache.filled.push_back(number);
        }
        if let Some(oldest) = (cache.filled.len() > MOST_PAGES).then(|| cache.filled.pop_front()).flatten() {
            cache.pages[oldest] = None;
        }
        Ok(page)
    }
}

impl Cluster {
    fn new(triangles: Vec<[Vec3; 3]>) -> Self {
        let runs: Vec<Bounds> = triangles
            .chunks(RUN_TRIANGLES)
            .map(|run| run.as_flattened().iter().map(|corner| corner.as_dvec3()).collect())
            .collect();
        Self { bounds: runs.iter().copied().fold(Bounds::EMPTY, Bounds::union), triangles, runs }
    }

    fn search(&self, world_from_grid: &DAffine3, search: &mut Search) {
        if search.enters(&self.bounds.transformed(world_from_grid)).is_none() {
            return;
        }
        for (bounds, run) in self.runs.iter().zip(self.triangles.chunks(RUN_TRIANGLES)) {
            if search.enters(&bounds.transformed(world_from_grid)).is_some() {
                run.iter().for_each(|corners| {
                    _ = search.try_triangle(corners.map(|corner| world_from_grid.transform_point3(corner.as_dvec3())))
                });
            }
        }
    }
}
