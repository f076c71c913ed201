//! An asset's triangles at full detail, for traces. They are found through its bounds tree, and read a page at a time.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use glam::{DAffine3, Vec3};

use crate::asset::binding::Sway;
use crate::asset::cluster::{self, MAX_TRIANGLES};
use crate::asset::{Asset, Child, MAX_GROUP_CLUSTERS, PosedMesh};
use crate::error::Result;
use crate::spatial::{Bounds, Search};

/// Some 80 MiB of triangles.
const MOST_PAGES: usize = 256;
const RUN_TRIANGLES: usize = 16;

pub(in crate::scene) struct Triangles {
    asset: Asset,
    /// For each node of the trees, on its mesh's grid.
    node_bounds: Vec<Bounds>,
    node_sways: Vec<Option<Sway>>,
    /// For each mesh, around its triangles at full detail. Coarser levels may stick out of that.
    mesh_bounds: Vec<OnceLock<Bounds>>,
    cache: RwLock<Cache>,
}

/// One of the asset's meshes in the world. Its own space is its grid; or if it is bent, the model's.
#[derive(Clone)]
pub(in crate::scene) struct PlacedMesh {
    pub mesh: usize,
    pub world_from_own: DAffine3,
    pub bent: Option<Arc<PosedMesh>>,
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

#[derive(Clone)]
struct Cluster {
    bounds: Bounds,
    triangles: Vec<[Vec3; 3]>,
    materials: Vec<u16>,
    /// Around each run of them.
    runs: Vec<Bounds>,
    /// If it bends.
    source: Option<(cluster::Cluster, Sway)>,
}

impl Triangles {
    pub fn of(asset: &Asset) -> Self {
        let directory = asset.directory();
        let node_bounds = directory.bounded_tree().1.iter().map(|subtree| subtree.bounds.widened()).collect();
        let cache = Cache { pages: vec![None; directory.pages.len()], filled: VecDeque::new() };
        Self {
            asset: asset.clone(),
            node_bounds,
            node_sways: directory.node_sways(),
            mesh_bounds: vec![OnceLock::new(); directory.meshes.len()],
            cache: cache.into(),
        }
    }

    /// A mesh as it was baked.
    pub fn place(&self, mesh: usize, world_from_mesh: &DAffine3) -> PlacedMesh {
        let world_from_own = *world_from_mesh * self.asset.directory().meshes[mesh].grid.mesh_from_grid();
        PlacedMesh { mesh, world_from_own, bent: None }
    }

    /// The box around a mesh in the world.
    pub fn bounds(&self, placed: &PlacedMesh) -> Bounds {
        let own = match &placed.bent {
            Some(posed) => self.asset.rig(placed.mesh).bounds(posed),
            None => *self.mesh_bounds[placed.mesh].get_or_init(|| self.measure(placed.mesh)),
        };
        own.transformed(&placed.world_from_own)
    }

    /// Hands over the triangles within the boxes that have a `promise`, the more promising first. All is in the mesh's own space.
    pub fn visit(
        &self,
        placed: &PlacedMesh,
        promise: impl Fn(&Bounds) -> Option<f64>,
        mut each: impl FnMut(&[Vec3; 3]),
    ) -> Result<()> {
        let (directory, mesh) = (self.asset.directory(), placed.mesh);
        let mut pending: Vec<Child> = directory.meshes[mesh].root.map(Child::Node).into_iter().collect();
        while let Some(child) = pending.pop() {
            match child {
                _ if promise(&self.bounds_of(placed, child)).is_none() => {}
                Child::Node(node) => {
                    let known = pending.len();
                    pending.extend(&directory.tree[node as usize]);
                    let rank = |child: &Child| promise(&self.bounds_of(placed, *child)).unwrap_or(f64::MIN);
                    pending[known..].sort_by(|a, b| rank(a).total_cmp(&rank(b)));
                }
                Child::Group(group) => {
                    let (page, place) = self.group(group)?;
                    for cluster in page[place].iter().filter(|own| promise(&self.cluster_bounds(placed, own)).is_some())
                    {
                        self.as_posed(placed, cluster).triangles.iter().for_each(&mut each);
                    }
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

    fn bounds_of(&self, placed: &PlacedMesh, child: Child) -> Bounds {
        let directory = self.asset.directory();
        let at_rest = match child {
            Child::Node(node) => self.node_bounds[node as usize],
            Child::Group(group) => directory.groups[group as usize].bounds.widened(),
        };
        self.around(placed, at_rest, directory.sway_of(child, &self.node_sways))
    }

    fn cluster_bounds(&self, placed: &PlacedMesh, cluster: &Cluster) -> Bounds {
        self.around(placed, cluster.bounds, cluster.source.as_ref().map(|(_, sway)| sway))
    }

    /// In the mesh's own space: around what is in a box of its grid.
    fn around(&self, placed: &PlacedMesh, at_rest: Bounds, sway: Option<&Sway>) -> Bounds {
        placed.bent.as_ref().map_or(at_rest, |posed| self.asset.rig(placed.mesh).around(posed, at_rest, sway))
    }

    fn as_posed<'a>(&self, placed: &PlacedMesh, cluster: &'a Cluster) -> Cow<'a, Cluster> {
        let Some((posed, (source, _))) = placed.bent.as_ref().zip(cluster.source.as_ref()) else {
            return Cow::Borrowed(cluster);
        };
        let points: Vec<Vec3> = self.asset.rig(placed.mesh).points_of(posed, source).map(|own| own.as_vec3()).collect();
        let triangles = source.triangles.iter().map(|corners| corners.map(|corner| points[usize::from(corner)]));
        Cow::Owned(Cluster::of_triangles(triangles.collect()))
    }

    /// Groups of the first level hold only full detail. A coarser one may hold some too, and is read if that could matter
    /// and nothing is waited for.
    fn measure(&self, mesh: usize) -> Bounds {
        let directory = self.asset.directory();
        let mut groups = directory.groups_of(&directory.meshes[mesh]);
        groups.sort_unstable_by_key(|&group| directory.groups[group as usize].level);
        groups.into_iter().fold(Bounds::EMPTY, |known, number| {
            let group = &directory.groups[number as usize];
            let with_all = known.union(group.bounds.widened());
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

    pub fn search(&self, placed: &PlacedMesh, search: &mut Search) -> Result<Option<Found>> {
        let directory = self.asset.directory();
        let (mesh, world_from_own) = (&directory.meshes[placed.mesh], placed.world_from_own);
        search.is_mirrored =
            (world_from_own.matrix3.determinant() < 0.0) != placed.bent.as_ref().is_some_and(|posed| posed.mirrors());
        let mut found = None;
        let mut pending: Vec<(f64, Child)> = mesh.root.map(|root| (0.0, Child::Node(root))).into_iter().collect();
        while let Some((distance, child)) = pending.pop() {
            match child {
                _ if !search.can_reach(distance) => {}
                Child::Node(node) => {
                    let known = pending.len();
                    pending.extend(directory.tree[node as usize].iter().filter_map(|&child| {
                        Some((search.enters(&self.bounds_of(placed, child).transformed(&world_from_own))?, child))
                    }));
                    pending[known..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
                }
                Child::Group(group) => {
                    let (page, place) = self.group(group)?;
                    for (cluster, number) in page[place].iter().zip(u64::from(group) * MAX_GROUP_CLUSTERS as u64..) {
                        let is_met =
                            search.enters(&self.cluster_bounds(placed, cluster).transformed(&world_from_own)).is_some();
                        if is_met && let Some(triangle) = self.as_posed(placed, cluster).search(&world_from_own, search)
                        {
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
            of_group.filter(|cluster| cluster.finer_group.is_none()).map(Cluster::new).collect()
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
    fn new(source: cluster::Cluster) -> Self {
        let materials =
            source.triangles.iter().map(|corners| source.vertices[usize::from(corners[0])].material).collect();
        let (at_rest, sway) = (Self::of_triangles(source.corner_points().collect()), Sway::of(&source.bindings));
        Self { materials, source: (!source.bindings.is_empty()).then_some((source, sway)), ..at_rest }
    }

    fn of_triangles(triangles: Vec<[Vec3; 3]>) -> Self {
        let runs: Vec<Bounds> = triangles
            .chunks(RUN_TRIANGLES)
            .map(|run| run.as_flattened().iter().map(|corner| corner.as_dvec3()).collect())
            .collect();
        Self {
            bounds: runs.iter().copied().fold(Bounds::EMPTY, Bounds::union),
            triangles,
            materials: Vec::new(),
            runs,
            source: None,
        }
    }

    /// Gives the triangle that is now the nearest, if it is one of its own.
    fn search(&self, world_from_own: &DAffine3, search: &mut Search) -> Option<usize> {
        let mut nearest = None;
        for (bounds, first) in self.runs.iter().zip((0..).step_by(RUN_TRIANGLES)) {
            if search.enters(&bounds.transformed(world_from_own)).is_none() {
                continue;
            }
            for (number, corners) in self.triangles.iter().enumerate().skip(first).take(RUN_TRIANGLES) {
                if search.try_triangle(corners.map(|corner| world_from_own.transform_point3(corner.as_dvec3()))) {
                    nearest = Some(number);
                }
            }
        }
        nearest
    }
}
