//! An asset's triangles at full detail, for traces. They are found through its bounds tree, and read a page at a time.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use glam::{DAffine3, Vec3};

use crate::asset::cluster::{self, GridBox, MAX_TRIANGLES};
use crate::asset::{Asset, Child, MAX_GROUP_CLUSTERS};
use crate::error::Result;
use crate::spatial::{Bounds, Search};

/// Some 80 MiB of triangles.
const MOST_PAGES: usize = 256;
const RUN_TRIANGLES: usize = 16;

pub(in crate::scene) struct Triangles {
    asset: Asset,
    /// For each node of the trees, on its mesh's grid.
    node_bounds: Vec<Bounds>,
    /// For each mesh, around its triangles at full detail. Coarser levels may stick out of that.
    mesh_bounds: Vec<OnceLock<Bounds>>,
    cache: RwLock<Cache>,
}

/// Which triangle a search has found.
pub(in crate::scene) struct Found {
    pub triangle: u64,
    pub material: u16,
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
    materials: Vec<u16>,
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
        Self {
            asset: asset.clone(),
            node_bounds,
            mesh_bounds: vec![OnceLock::new(); directory.meshes.len()],
            cache: cache.into(),
        }
    }

    /// The box around a mesh in the world.
    pub fn bounds(&self, mesh: usize, world_from_mesh: &DAffine3) -> Bounds {
        let on_grid = self.mesh_bounds[mesh].get_or_init(|| self.measure(mesh));
        on_grid.transformed(&self.world_from_grid(mesh, world_from_mesh))
    }

    pub fn world_from_grid(&self, mesh: usize, world_from_mesh: &DAffine3) -> DAffine3 {
        *world_from_mesh * self.asset.directory().meshes[mesh].grid.mesh_from_grid()
    }

    /// Hands over the triangles within the boxes that have a `promise`, the more promising first. All is on the mesh's grid.
    pub fn visit(
        &self,
        mesh: usize,
        promise: impl Fn(&Bounds) -> Option<f64>,
        mut each: impl FnMut(&[Vec3; 3]),
    ) -> Result<()> {
        let directory = self.asset.directory();
        let mut pending: Vec<Child> = directory.meshes[mesh].root.map(Child::Node).into_iter().collect();
        while let Some(child) = pending.pop() {
            match child {
                _ if promise(&self.bounds_of(child)).is_none() => {}
                Child::Node(node) => {
                    let known = pending.len();
                    pending.extend(&directory.tree[node as usize]);
                    let rank = |child: &Child| promise(&self.bounds_of(*child)).unwrap_or(f64::MIN);
                    pending[known..].sort_by(|a, b| rank(a).total_cmp(&rank(b)));
                }
                Child::Group(group) => {
                    let (page, place) = self.group(group)?;
                    let clusters = page[place].iter().filter(|cluster| promise(&cluster.bounds).is_some());
                    clusters.flat_map(|cluster| &cluster.triangles).for_each(&mut each);
                }
            }
        }
        Ok(())
    }

    /// Those of up to `most_groups` of a mesh's groups, which are spread over it.
    pub fn materials(&self, mesh: usize, most_groups: usize) -> Result<Vec<u16>> {
        let directory = self.asset.directory();
        let mut groups = directory.groups_of(&directory.meshes[mesh]);
        let finest = groups.iter().map(|&group| directory.groups[group as usize].level).min();
        groups.retain(|&group| Some(directory.groups[group as usize].level) == finest);
        let mut materials = Vec::new();
        for &group in groups.iter().step_by(groups.len().div_ceil(most_groups).max(1)) {
            let (page, place) = self.group(group)?;
            materials.extend(page[place].iter().flat_map(|cluster| &cluster.materials));
            materials.dedup();
        }
        Ok(materials)
    }

    fn bounds_of(&self, child: Child) -> Bounds {
        match child {
            Child::Node(node) => self.node_bounds[node as usize],
            Child::Group(group) => widened(self.asset.directory().groups[group as usize].bounds),
        }
    }

    /// Groups of the first level hold only full detail. A coarser one may hold some too, and is read if that could matter
    /// and nothing is waited for.
    fn measure(&self, mesh: usize) -> Bounds {
        let directory = self.asset.directory();
        let mut groups = directory.groups_of(&directory.meshes[mesh]);
        groups.sort_unstable_by_key(|&group| directory.groups[group as usize].level);
        groups.into_iter().fold(Bounds::EMPTY, |known, number| {
            let group = &directory.groups[number as usize];
            let with_all = known.union(widened(group.bounds));
            if group.level == 0 || with_all == known || !self.asset.is_local() {
                return with_all;
            }
            // A trace reports a page that cannot be read.
            let Ok((page, place)) = self.group(number) else { return with_all };
            page[place].iter().map(|cluster| cluster.bounds).fold(known, Bounds::union)
        })
    }

    /// A group's page, and its place there.
    fn group(&self, number: u32) -> Result<(Arc<Page>, usize)> {
        let directory = self.asset.directory();
        let page = directory.groups[number as usize].page as usize;
        Ok((self.page(page)?, (number - directory.pages[page].groups.start) as usize))
    }

    pub fn search(&self, mesh: usize, world_from_mesh: &DAffine3, search: &mut Search) -> Result<Option<Found>> {
        let directory = self.asset.directory();
        let mesh = &directory.meshes[mesh];
        let world_from_grid = *world_from_mesh * mesh.grid.mesh_from_grid();
        search.is_mirrored = world_from_grid.matrix3.determinant() < 0.0;
        let mut found = None;
        let mut pending: Vec<(f64, Child)> = mesh.root.map(|root| (0.0, Child::Node(root))).into_iter().collect();
        while let Some((distance, child)) = pending.pop() {
            match child {
                _ if !search.can_reach(distance) => {}
                Child::Node(node) => {
                    let known = pending.len();
                    pending.extend(directory.tree[node as usize].iter().filter_map(|&child| {
                        Some((search.enters(&self.bounds_of(child).transformed(&world_from_grid))?, child))
                    }));
                    pending[known..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
                }
                Child::Group(group) => {
                    let (page, place) = self.group(group)?;
                    for (cluster, number) in page[place].iter().zip(u64::from(group) * MAX_GROUP_CLUSTERS as u64..) {
                        if let Some(triangle) = cluster.search(&world_from_grid, search) {
                            found = Some(Found {
                                triangle: number * MAX_TRIANGLES as u64 + triangle as u64,
                                material: cluster.materials[triangle],
                            });
                        }
                    }
                }
            }
        }
        Ok(found)
    }

    fn page(&self, number: usize) -> Result<Arc<Page>> {
        if let Some(page) = &self.cache.read().unwrap_or_else(PoisonError::into_inner).pages[number] {
            return Ok(page.clone());
        }
        let (directory, mut clusters) = (self.asset.directory(), self.asset.read_page(number)?.into_iter());
        let groups = directory.pages[number].groups.clone().map(|group| {
            let of_group = clusters.by_ref().take(directory.groups[group as usize].cluster_count.into());
            of_group.filter(|cluster| cluster.finer_group.is_none()).map(|cluster| Cluster::new(&cluster)).collect()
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
    fn new(source: &cluster::Cluster) -> Self {
        let triangles: Vec<[Vec3; 3]> = source.corner_points().collect();
        let materials =
            source.triangles.iter().map(|corners| source.vertices[usize::from(corners[0])].material).collect();
        let runs: Vec<Bounds> = triangles
            .chunks(RUN_TRIANGLES)
            .map(|run| run.as_flattened().iter().map(|corner| corner.as_dvec3()).collect())
            .collect();
        Self { bounds: runs.iter().copied().fold(Bounds::EMPTY, Bounds::union), triangles, materials, runs }
    }

    /// Gives the triangle that is now the nearest, if it is one of its own.
    fn search(&self, world_from_grid: &DAffine3, search: &mut Search) -> Option<usize> {
        search.enters(&self.bounds.transformed(world_from_grid))?;
        let mut nearest = None;
        for (bounds, first) in self.runs.iter().zip((0..).step_by(RUN_TRIANGLES)) {
            if search.enters(&bounds.transformed(world_from_grid)).is_none() {
                continue;
            }
            for (number, corners) in self.triangles.iter().enumerate().skip(first).take(RUN_TRIANGLES) {
                if search.try_triangle(corners.map(|corner| world_from_grid.transform_point3(corner.as_dvec3()))) {
                    nearest = Some(number);
                }
            }
        }
        nearest
    }
}
