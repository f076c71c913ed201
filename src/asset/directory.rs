//! All of an asset but its pages: what is read when it is opened, and stays in memory.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3, Vec4};

use super::binding::Sway;
use super::cluster::GridBox;
use super::rig::Rig;
use super::texture::Texture;
use crate::mesh::{Clip, Material, Node};
use crate::spatial::Bounds;

pub(crate) const TREE_WIDTH: usize = 8;
/// The most clusters in a group. It bounds a loop in the culling shader.
pub(crate) const MAX_GROUP_CLUSTERS: usize = 32;
/// The most nodes from a root to a group. It bounds the dispatches of a traversal.
pub(crate) const MAX_TREE_DEPTH: u32 = 24;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Directory {
    pub source_tag: String,
    pub warnings: Vec<String>,
    /// Around the source triangles of all placements.
    pub bounds: Bounds,
    /// Their maps name textures in place of images.
    pub materials: Vec<Material>,
    /// For each material: whether its vertices' colours are [paint](super::paint), and do not multiply its map.
    pub is_painted: Vec<bool>,
    pub textures: Vec<Texture>,
    pub nodes: Vec<Node>,
    pub clips: Arc<[Clip]>,
    pub meshes: Vec<BakedMesh>,
    /// In the order of their pages: every group comes after those that hold its simplified form.
    pub groups: Vec<Group>,
    /// The bounds trees of all meshes. A node's children come after it.
    pub tree: Vec<Vec<Child>>,
    pub pages: Vec<Page>,
    /// How many pages, from the first, are always resident. They hold all roots.
    pub root_pages: u32,
    /// Only if a mesh has parts within it.
    pub parts: Option<PartDirectory>,
}

/// The model again, with a node for each of its [parts](crate::Parts).
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PartDirectory {
    /// They start with the model's own.
    pub nodes: Vec<Node>,
    /// Its pages lie after the model's own. None if no mesh has more than one part; the nodes then name the model's meshes.
    pub geometry: Option<PagedMeshes>,
}

/// Meshes with all that draws them; see the [`Directory`]'s fields of the same names.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PagedMeshes {
    pub meshes: Vec<BakedMesh>,
    pub groups: Vec<Group>,
    pub tree: Vec<Vec<Child>>,
    pub pages: Vec<Page>,
    pub root_pages: u32,
}

impl Directory {
    /// Takes out its parts, as a directory of their own with the same materials and textures.
    pub fn split_off_parts(&mut self) -> Option<Self> {
        let PartDirectory { nodes, geometry } = self.parts.take()?;
        let named = Self { nodes, ..self.clone() };
        let Some(PagedMeshes { meshes, groups, tree, pages, root_pages }) = geometry else { return Some(named) };
        Some(Self { meshes, groups, tree, pages, root_pages, ..named })
    }

    /// The group of each of a page's clusters.
    pub fn owners_in(&self, page: usize) -> impl Iterator<Item = u32> {
        let groups = self.pages[page].groups.clone();
        groups.flat_map(|group| std::iter::repeat_n(group, self.groups[group as usize].cluster_count.into()))
    }

    /// Of all its levels.
    pub fn groups_of(&self, mesh: &BakedMesh) -> Vec<u32> {
        let mut pending: Vec<Child> = mesh.root.map(Child::Node).into_iter().collect();
        let mut groups = Vec::new();
        while let Some(child) = pending.pop() {
            match child {
                Child::Node(node) => pending.extend(&self.tree[node as usize]),
                Child::Group(group) => groups.push(group),
            }
        }
        groups
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BakedMesh {
    pub grid: Grid,
    pub source_triangles: u64,
    pub has_colors: bool,
    /// Whether it was simplified together with meshes that it meets. Those may stand for it at coarse levels.
    pub shares_graph: bool,
    /// Whether it is closed and faces outward, and so is every cut of its graph. Version 1 of the file does not tell.
    pub is_solid: bool,
    /// None for a mesh that has nothing to draw.
    pub root: Option<u32>,
    /// If it bends. Then all its clusters have bindings, and all its groups a sway.
    pub rig: Option<Arc<Rig>>,
    /// The mesh that bends in its place, if its default pose is not the one that it was bound in. No node shows that one.
    pub in_bind_pose: Option<u32>,
}

/// The lattice that a mesh's positions, spheres and errors are measured on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    pub origin: DVec3,
    /// A power of two.
    pub step: f64,
    /// From the lattice's space to the mesh's. They differ where meshes that meet share a lattice.
    pub frame: DAffine3,
    /// The diagonal of all that lies on the lattice, in steps. Meshes that meet agree on it, and so get one chunk origin.
    pub span: f64,
}

impl Grid {
    pub fn mesh_from_grid(&self) -> DAffine3 {
        self.frame * DAffine3::from_translation(self.origin) * DAffine3::from_scale(DVec3::splat(self.step))
    }
}

/// Clusters that were simplified together, and so are drawn or replaced together.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Group {
    pub page: u32,
    pub cluster_count: u8,
    pub triangle_count: u16,
    /// Above the level of every group that its clusters were simplified from; at most 254.
    pub level: u8,
    pub bounds: GridBox,
    /// Holds the clusters, their simplified form, and the spheres of the groups they came from.
    pub sphere: Sphere,
    /// How far the simplified form lies from the source. Infinite for a root, which has none. Shadows go by it.
    pub distance: f32,
    /// The least width of a pixel at which the simplified form looks like the source. At least `distance`.
    pub error: f32,
    /// If its mesh bends.
    pub sway: Option<Box<Sway>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Child {
    Node(u32),
    Group(u32),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Page {
    /// Within the file's section of pages.
    pub bytes: Range<u64>,
    pub checksum: u32,
    pub groups: Range<u32>,
    /// Earlier pages that hold the simplified forms of its groups. They must be resident before it is.
    pub dependencies: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

/// The share by which a sphere or an error exceeds those below it, so that no rounding in the LOD
/// test can make a group look finer than its children.
pub(crate) const LOD_MARGIN: f32 = 1.0001;

impl Sphere {
    /// A sphere that holds all of `spheres` with a margin; near the smallest such.
    pub fn around(spheres: &[Self]) -> Self {
        let reach = |center: Vec3, sphere: &Self| center.distance(sphere.center) + sphere.radius;
        let farthest = |center: Vec3| spheres.iter().max_by(|a, b| reach(center, a).total_cmp(&reach(center, b)));
        let low = spheres.iter().fold(Vec3::INFINITY, |low, sphere| low.min(sphere.center - sphere.radius));
        let high = spheres.iter().fold(Vec3::NEG_INFINITY, |high, sphere| high.max(sphere.center + sphere.radius));
        let mut center = (low + high) / 2.0;
        let mut best = Self { center, radius: f32::INFINITY };
        // Shrinking steps toward the farthest point (Badoiu and Clarkson, 2003).
        for round in 0..8 {
            let Some(outlier) = farthest(center) else { break };
            let radius = reach(center, outlier);
            if radius < best.radius {
                best = Self { center, radius };
            }
            center += (outlier.center - center).normalize_or_zero() * radius / (10 + 4 * round) as f32;
        }
        // The LOD test also rounds in proportion to the centre's distance from the origin.
        Self { radius: best.radius * LOD_MARGIN + best.center.length() * 1e-6, ..best }
    }

    pub fn to_array(self) -> [f32; 4] {
        self.center.extend(self.radius).into()
    }
}

impl From<[f32; 4]> for Sphere {
    fn from(values: [f32; 4]) -> Self {
        Self { center: Vec4::from(values).truncate(), radius: values[3] }
    }
}
