//! The bounds trees as the GPU walks them. A file stores only their shape, so their bounds cannot be wrong.

use bytemuck::{Pod, Zeroable};

use super::binding::Sway;
use super::cluster::GridBox;
use super::directory::{BakedMesh, Child, Directory, Group, LOD_MARGIN, Sphere, TREE_WIDTH};
use super::fields::{FINER_PAGE_HIGH, FINER_PAGE_LOW, LINK_FIRST_CLUSTER, LINK_LAST_CLUSTER, SWAY_ROWS};
use super::pack::sway_word;

/// One of a node's eight children. An unused one is all zeros.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct NodeChild {
    pub center: [f32; 3],
    /// The largest error of a simplified form below; [`ROOT_ERROR`] above a root group.
    pub error: f32,
    pub half_size: [f32; 3],
    /// How many nodes further on the child node is. Or for a group, the `LINK_` fields and [`CHILD_IS_GROUP`].
    pub link: u32,
    pub sphere: [f32; 4],
    /// Like `error`, for shadows, which show neither shading nor colours.
    pub distance: f32,
    /// Of a group.
    pub page: u32,
    /// These two are of its [`Sway`], or zero: the mask, and the `SWAY_` fields.
    pub joint_mask: u32,
    pub sway: u32,
}

/// Stands for the infinite error of a root group: shaders need not have infinities.
pub(crate) const ROOT_ERROR: f32 = 1e18;
/// The most that a cluster's header can name.
pub(crate) const MAX_PAGES: usize = 1 << (FINER_PAGE_LOW.bits + FINER_PAGE_HIGH.bits);
pub(crate) const CHILD_IS_GROUP: u32 = 1 << 31;
/// The most that a [`NodeChild`] can address.
pub(crate) const MAX_PAGE_CLUSTERS: usize = 1 << LINK_FIRST_CLUSTER.bits;

pub(crate) type TreeNode = [NodeChild; TREE_WIDTH];

/// What culling knows of all that lies below a child.
#[derive(Clone, Copy)]
pub(crate) struct Subtree {
    pub bounds: GridBox,
    pub sphere: Sphere,
    pub distance: f32,
    pub error: f32,
}

impl Directory {
    /// How many of a mesh's root node's first children are a whole level in one cluster, within the root pages, and were
    /// simplified from the next child alone.
    pub fn single_cluster_levels(&self, mesh: &BakedMesh) -> u32 {
        let Some(root) = mesh.root.filter(|_| !mesh.shares_graph) else { return 0 };
        let children = self.tree[root as usize].iter();
        let levels: Vec<_> = children
            .map_while(|&child| if let Child::Group(group) = child { self.groups.get(group as usize) } else { None })
            .collect();
        let is_link = |pair: &&[&Group]| {
            pair[0].cluster_count == 1 && pair[0].page < self.root_pages && pair[1].error < pair[0].error
        };
        levels.windows(2).take_while(is_link).count() as u32
    }

    /// The nodes, with numbers and pages counted within the asset, and each one's whole subtree.
    pub fn bounded_tree(&self) -> (Vec<TreeNode>, Vec<Subtree>) {
        let mut first_clusters = Vec::with_capacity(self.groups.len());
        for page in self.groups.chunk_by(|a, b| a.page == b.page) {
            let counts = page.iter().map(|group| u32::from(group.cluster_count));
            first_clusters.extend(counts.scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))));
        }

        let mut nodes = vec![TreeNode::zeroed(); self.tree.len()];
        let nothing = Subtree { bounds: GridBox::EMPTY, sphere: [0.0; 4].into(), distance: 0.0, error: 0.0 };
        let mut subtrees = vec![nothing; nodes.len()];
        for (number, children) in self.tree.iter().enumerate().rev() {
            let mut spheres = Vec::with_capacity(TREE_WIDTH);
            for (slot, &child) in nodes[number].iter_mut().zip(children) {
                let (below, link, page) = match child {
                    Child::Node(node) => (subtrees[node as usize], node - number as u32, 0),
                    Child::Group(index) => {
                        let (group, first) = (&self.groups[index as usize], first_clusters[index as usize]);
                        // Cluster headers round their boxes' sizes up, and the group's must hold those.
                        let max = group.bounds.max + (group.bounds.max - group.bounds.min) / 127 + 1;
                        let below = Subtree {
                            bounds: GridBox { max, ..group.bounds },
                            sphere: group.sphere,
                            distance: group.distance,
                            error: group.error,
                        };
                        let clusters = LINK_LAST_CLUSTER.holding(u32::from(group.cluster_count) - 1)
                            | LINK_FIRST_CLUSTER.holding(first);
                        (below, CHILD_IS_GROUP | clusters, group.page)
                    }
                };
                *slot = NodeChild {
                    center: below.bounds.center().into(),
                    error: below.error.min(ROOT_ERROR),
                    half_size: (below.bounds.size() / 2.0).into(),
                    link,
                    sphere: below.sphere.to_array(),
                    distance: below.distance.min(ROOT_ERROR),
                    page,
                    joint_mask: 0,
                    sway: 0,
                };
                spheres.push(below.sphere);
                subtrees[number].bounds = subtrees[number].bounds.union(below.bounds);
                subtrees[number].distance = subtrees[number].distance.max(below.distance * LOD_MARGIN);
                subtrees[number].error = subtrees[number].error.max(below.error * LOD_MARGIN);
            }
            subtrees[number].sphere = Sphere::around(&spheres);
        }
        (nodes, subtrees)
    }

    /// For each node, what moves all below it. Empty if no mesh bends.
    pub fn node_sways(&self) -> Vec<Option<Sway>> {
        let mut sways = vec![None; if self.meshes.iter().any(|mesh| mesh.rig.is_some()) { self.tree.len() } else { 0 }];
        for number in (0..sways.len()).rev() {
            let below: Option<Vec<&Sway>> =
                self.tree[number].iter().map(|&child| self.sway_of(child, &sways)).collect();
            sways[number] = below.map(Sway::around);
        }
        sways
    }

    pub fn sway_of<'a>(&'a self, child: Child, node_sways: &'a [Option<Sway>]) -> Option<&'a Sway> {
        match child {
            Child::Node(node) => node_sways.get(node as usize)?.as_ref(),
            Child::Group(group) => self.groups[group as usize].sway.as_deref(),
        }
    }

    /// Tells the children of meshes that bend of their sways. Gives the rows of shares, which must follow the nodes.
    pub fn add_sways(&self, nodes: &mut [TreeNode]) -> Vec<[u32; 4]> {
        const NODE_ROWS: usize = size_of::<TreeNode>() / size_of::<[u32; 4]>();
        let (sways, mut rows) = (self.node_sways(), Vec::new());
        for (number, children) in self.tree.iter().enumerate().take(sways.len()) {
            let to_end = (nodes.len() - number) * NODE_ROWS;
            for (slot, &child) in nodes[number].iter_mut().zip(children) {
                let Some(sway) = self.sway_of(child, &sways) else { continue };
                slot.joint_mask = sway.mask;
                // A tree too large for the field is too large for the tables, and is refused there.
                slot.sway = sway_word(sway) | SWAY_ROWS.holding((to_end + rows.len()) as u32 % (1 << SWAY_ROWS.bits));
                let shares = sway.shares.chunks(4);
                rows.extend(shares.map(|four| std::array::from_fn(|i| four.get(i).map_or(0, |share| share.word()))));
            }
        }
        rows
    }
}
