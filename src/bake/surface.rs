//! Distances from points to the triangles of a set of clusters, four boxes or triangles at a time.

use std::borrow::Borrow;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::patch::Draft;
use super::spatial;
use super::wide::{FourBoxes, FourTriangles, Wide, lowest};
use crate::asset::cluster::Cluster;
use crate::asset::codec;
use crate::scratch::Kept;

#[derive(Clone, Copy)]
struct Item {
    low: Vec3,
    high: Vec3,
    link: u32,
}

/// Marks a link to a leaf or a cluster rather than a node.
const LEAF: u32 = 1 << 31;

struct Node {
    boxes: FourBoxes,
    links: [u32; 4],
}

/// A four-wide box tree.
struct Tree {
    nodes: Vec<Node>,
    root: Item,
}

impl Tree {
    fn new(mut items: Vec<Item>) -> Self {
        let mut nodes = Vec::with_capacity(items.len().div_ceil(3));
        let root = Self::build(&mut items, &mut nodes);
        Self { nodes, root }
    }

    fn build(items: &mut [Item], nodes: &mut Vec<Node>) -> Item {
        if let [item] = *items {
            return Item { link: item.link | LEAF, ..item };
        }
        let mut node = Node { boxes: FourBoxes::EMPTY, links: [0; 4] };
        let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for (lane, part) in spatial::branch(items, 4, |item| item.low + item.high).into_iter().enumerate() {
            let child = Self::build(part, nodes);
            node.boxes.grow(lane, child.low.into(), child.high.into());
            node.links[lane] = child.link;
            (low, high) = (low.min(child.low), high.max(child.high));
        }
        nodes.push(node);
        Item { low, high, link: nodes.len() as u32 - 1 }
    }

    /// Visits the leaves below `link` that could hold a better answer, nearest first.
    fn search(&self, link: u32, query: &mut Query, visit: &impl Fn(u32, &mut Query)) {
        if link & LEAF != 0 {
            return visit(link & !LEAF, query);
        }
        let node = &self.nodes[link as usize];
        let mut distances = node.boxes.squared_distances(query.point);
        while !query.is_answered() {
            let (nearest, child) = lowest(distances);
            if nearest >= query.best {
                break;
            }
            distances[child] = f32::INFINITY;
            self.search(node.links[child], query, visit);
        }
    }
}

struct Query {
    point: Wide,
    /// Squared, like `best`.
    near_enough: f32,
    best: f32,
    found: Hit,
}

impl Query {
    fn is_answered(&self) -> bool {
        self.best <= self.near_enough
    }
}

/// Where a search ended. The next one starts there, since it is usually close by.
#[derive(Clone, Copy, Default)]
pub(super) struct Hit {
    pub cluster: u32,
    leaf: u32,
}

struct ClusterSurface {
    points: Vec<Vec3>,
    leaves: Vec<[[u8; 3]; 4]>,
    /// Empty, or one for each leaf.
    prepared: Vec<FourTriangles>,
    tree: Tree,
}

impl ClusterSurface {
    fn new(cluster: &Cluster) -> Self {
        Self::of(cluster.vertices.iter().map(|vertex| vertex.point()).collect(), &cluster.triangles)
    }

    fn of(points: Vec<Vec3>, triangles: &[[u8; 3]]) -> Self {
        let leaves: Vec<[[u8; 3]; 4]> =
            triangles.chunks(4).map(|four| std::array::from_fn(|i| four[i.min(four.len() - 1)])).collect();
        let items = leaves.iter().zip(0..).map(|(leaf, link)| {
            let corners = leaf.as_flattened().iter().map(|&corner| points[usize::from(corner)]);
            let (low, high) = corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), p| (low.min(p), high.max(p)));
            Item { low, high, link }
        });
        Self { tree: Tree::new(items.collect()), points, leaves, prepared: Vec::new() }
    }

    #[inline(always)]
    fn prepare(&self, leaf: usize) -> FourTriangles {
        let leaf = &self.leaves[leaf];
        let point = |corner: u8| Vec3A::from(self.points[usize::from(corner)]);
        let corners = |i: usize| [point(leaf[i][0]), point(leaf[i][1]), point(leaf[i][2])];
        FourTriangles::new([corners(0), corners(1), corners(2), corners(3)])
    }

    fn test(&self, at: Hit, query: &mut Query) {
        let measure = |triangles: &FourTriangles| match triangles.squared_heights(query.point).min_element() {
            height if height <= query.near_enough => height,
            height => height.min(triangles.squared_distances_to_edges(query.point).min_element()),
        };
        let distance = match self.prepared.get(at.leaf as usize) {
            Some(prepared) => measure(prepared),
            None => measure(&self.prepare(at.leaf as usize)),
        };
        if distance < query.best {
            (query.best, query.found) = (distance, at);
        }
    }
}

/// A cluster that is decoded only when a search reaches it.
pub(super) struct CodedCluster {
    #[cfg(feature = "cache")]
    pub bounds: crate::asset::cluster::GridBox,
    pub code: Kept<u8>,
}

/// About 3 KB each.
const CACHED_CLUSTERS: usize = 1 << 13;

/// With its cluster's number.
type Cached = Mutex<Option<(u32, Arc<ClusterSurface>)>>;

enum Clusters<'a> {
    Decoded(Vec<ClusterSurface>),
    /// Each has one place in the cache.
    #[cfg_attr(not(feature = "cache"), expect(dead_code, reason = "only a recipe bakes from disk"))]
    Coded(&'a [CodedCluster], Vec<Cached>),
}

impl Clusters<'_> {
    #[inline(always)]
    fn visit(&self, number: u32, visit: impl FnOnce(&ClusterSurface)) {
        let decoded;
        visit(match self {
            Self::Decoded(clusters) => &clusters[number as usize],
            Self::Coded(clusters, cache) => {
                decoded = decode(number, clusters, cache);
                &decoded
            }
        })
    }
}

fn decode(number: u32, clusters: &[CodedCluster], cache: &[Cached]) -> Arc<ClusterSurface> {
    let mut place = cache[number as usize % CACHED_CLUSTERS].lock().unwrap_or_else(PoisonError::into_inner);
    place.take_if(|(known, _)| *known != number);
    let surface = || match codec::decode(&clusters[number as usize].code.get()) {
        Some((cluster, _)) => ClusterSurface::new(&cluster),
        // The read has failed, which ends the bake after this level.
        None => ClusterSurface::of(vec![Vec3::ZERO], &[[0; 3]]),
    };
    place.get_or_insert_with(|| (number, Arc::new(surface()))).1.clone()
}

pub(super) struct Surface<'a> {
    clusters: Clusters<'a>,
    tree: Tree,
}

impl<'a> Surface<'a> {
    /// There must be a cluster.
    pub fn new(drafts: &[Draft]) -> Self {
        Self::gather(drafts.par_iter().map(|draft| &draft.cluster).with_min_len(64))
    }

    /// Like [`Surface::new`], for clusters that need not all be in memory at once.
    pub fn gather(clusters: impl ParallelIterator<Item = impl Borrow<Cluster>>) -> Self {
        let clusters: Vec<ClusterSurface> = clusters.map(|cluster| ClusterSurface::new(cluster.borrow())).collect();
        let items = clusters.iter().zip(0..).map(|(cluster, link)| Item { link, ..cluster.tree.root });
        Self { tree: Tree::new(items.collect()), clusters: Clusters::Decoded(clusters) }
    }

    /// For more clusters than fit in memory. There must be one.
    #[cfg(feature = "cache")]
    pub fn of_coded(clusters: &'a [CodedCluster]) -> Self {
        let item = |(cluster, link): (&CodedCluster, u32)| Item {
            low: cluster.bounds.min.as_vec3(),
            high: cluster.bounds.max.as_vec3(),
            link,
        };
        let tree = Tree::new(clusters.iter().zip(0..).map(item).collect());
        Self { tree, clusters: Clusters::Coded(clusters, (0..CACHED_CLUSTERS).map(|_| Mutex::default()).collect()) }
    }

    /// Makes searches faster, at six times the memory.
    pub fn prepared(mut self) -> Self {
        if let Clusters::Decoded(clusters) = &mut self.clusters {
            for cluster in clusters {
                cluster.prepared = (0..cluster.leaves.len()).map(|leaf| cluster.prepare(leaf)).collect();
            }
        }
        self
    }

    /// The distance from `point` to the surface, or to any triangle that is within `near_enough`.
    pub fn distance(&self, point: Vec3, near_enough: f32, hit: &mut Hit) -> f32 {
        let start = *hit;
        let mut query = Query {
            point: Wide::splat(point.into()),
            near_enough: near_enough * near_enough,
            best: f32::INFINITY,
            found: start,
        };
        let search_cluster = |cluster: u32, surface: &ClusterSurface, query: &mut Query| {
            surface.tree.search(surface.tree.root.link, query, &|leaf, query| {
                if (cluster, leaf) != (start.cluster, start.leaf) {
                    surface.test(Hit { cluster, leaf }, query);
                }
            });
        };
        self.clusters.visit(start.cluster, |surface| {
            if (start.leaf as usize) < surface.leaves.len() {
                surface.test(start, &mut query);
            }
            if !query.is_answered() {
                search_cluster(start.cluster, surface, &mut query);
            }
        });
        if !query.is_answered() {
            self.tree.search(self.tree.root.link, &mut query, &|cluster, query| {
                if cluster != start.cluster {
                    self.clusters.visit(cluster, |surface| search_cluster(cluster, surface, query));
                }
            });
        }
        *hit = query.found;
        query.best.sqrt()
    }
}
