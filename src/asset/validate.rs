//! Checks a directory from an untrusted file, so that nothing that uses it can go out of range or loop.

use super::binding::MOST_SHARES;
use super::cluster::GRID_LIMIT;
use super::directory::{Child, Directory, MAX_GROUP_CLUSTERS, MAX_TREE_DEPTH, TREE_WIDTH};
use super::page::MAX_STORED_BYTES;
use super::{MAX_PAGE_CLUSTERS, MAX_PAGES};
use crate::error::{Fault, ensure};
use crate::mesh::{Material, validate_nodes};
use crate::spatial::Bounds;

impl Directory {
    /// `page_bytes` is the length of the file's section of pages.
    pub(super) fn validate(&self, page_bytes: u64) -> Result<(), Fault> {
        validate_nodes(&self.nodes, self.meshes.len())?;
        let Bounds { min, max } = self.bounds;
        ensure!(
            self.bounds == Bounds::EMPTY || (min.is_finite() && max.is_finite() && min.cmple(max).all()),
            "its box is broken"
        );
        for (number, mesh) in self.meshes.iter().enumerate() {
            let usable = mesh.grid.mesh_from_grid().is_finite() && mesh.grid.step.is_normal() && mesh.grid.step > 0.0;
            ensure!(
                usable && (0.0..1e9).contains(&mesh.grid.span) && mesh.source_triangles < 1 << 32,
                "mesh {number} has a broken grid or count"
            );
            let is_rigged = |twin: u32| self.meshes.get(twin as usize).is_some_and(|twin| twin.rig.is_some());
            ensure!(mesh.in_bind_pose.is_none_or(is_rigged), "the bind pose of mesh {number} does not exist");
            if let Some(rig) = &mesh.rig {
                rig.validate(self.nodes.len()).map_err(|fault| fault.at(format_args!("mesh {number}")))?;
            }
        }
        for (number, clip) in self.clips.iter().enumerate() {
            clip.check(self.nodes.len()).map_err(|fault| fault.at(format_args!("clip {number}")))?;
        }
        for (number, group) in self.groups.iter().enumerate() {
            let (min, max) = (group.bounds.min, group.bounds.max);
            let valid = (1..=MAX_GROUP_CLUSTERS).contains(&group.cluster_count.into())
                && group.level < u8::MAX
                && min.cmple(max).all()
                && min.min_element() >= -GRID_LIMIT
                && max.max_element() <= GRID_LIMIT
                && group.sphere.to_array().iter().all(|value| value.abs() < 1e12)
                && group.sphere.radius >= 0.0
                && group.sway.as_ref().is_none_or(|sway| sway.shares.len() <= MOST_SHARES)
                && group.distance > 0.0
                && group.error >= group.distance
                && (group.error.is_finite() || (group.distance.is_infinite() && group.page < self.root_pages));
            ensure!(valid, "group {number} is broken");
        }
        for (number, texture) in self.textures.iter().enumerate() {
            texture.validate(page_bytes).map_err(|fault| fault.at(format_args!("texture {number}")))?;
        }
        // Or a small file could name the same bytes any number of times.
        let are_apart = self.textures.is_sorted_by(|a, b| a.bytes.end <= b.bytes.start);
        ensure!(are_apart, "its textures overlap, or are out of order");
        ensure!(self.is_painted.len() == self.materials.len(), "the section PANT does not match the materials");
        let mut maps = self.materials.iter().flat_map(Material::maps).flatten();
        ensure!(maps.all(|map| map.image < self.textures.len()), "a material's texture does not exist");
        self.validate_pages(page_bytes)?;
        self.tree_depth()?;
        for (number, mesh) in self.meshes.iter().enumerate() {
            let agrees = |&group: &u32| self.groups[group as usize].sway.is_some() == mesh.rig.is_some();
            ensure!(
                self.groups_of(mesh).iter().all(agrees),
                "mesh {number} bends and its groups do not, or the other way round"
            );
        }
        Ok(())
    }

    fn validate_pages(&self, page_bytes: u64) -> Result<(), Fault> {
        ensure!(self.pages.len() <= MAX_PAGES, "it has {} pages; the limit is {MAX_PAGES}", self.pages.len());
        ensure!(!self.pages.is_empty(), "it has no pages");
        ensure!(self.root_pages as usize <= self.pages.len(), "it has fewer pages than root pages");
        let (mut next_group, mut next_byte) = (0, self.pages[0].bytes.start.min(page_bytes));
        for (number, page) in self.pages.iter().enumerate() {
            let groups = self.groups.get(page.groups.start as usize..page.groups.end as usize).unwrap_or_default();
            let clusters: usize = groups.iter().map(|group| usize::from(group.cluster_count)).sum();
            let valid = page.groups.start == next_group
                && (1..=MAX_PAGE_CLUSTERS).contains(&clusters)
                && groups.iter().all(|group| group.page as usize == number)
                && page.bytes.start == next_byte
                && (next_byte + 1..=page_bytes.min(next_byte + MAX_STORED_BYTES)).contains(&page.bytes.end)
                && page.dependencies.is_sorted_by(|a, b| a < b)
                && page.dependencies.iter().all(|&other| (other as usize) < number);
            ensure!(valid, "the table's entry for page {number} is broken");
            (next_group, next_byte) = (page.groups.end, page.bytes.end);
        }
        ensure!(next_group as usize == self.groups.len(), "some groups are in no page");
        Ok(())
    }

    /// The most nodes from any root to a group. An error unless the trees hold each node and group once.
    pub fn tree_depth(&self) -> Result<u32, Fault> {
        let (mut depths, mut reached) = (vec![0; self.tree.len()], vec![false; self.groups.len()]);
        let claim = |depths: &mut [u32], node: u32, depth: u32| {
            depth <= MAX_TREE_DEPTH
                && depths.get_mut(node as usize).is_some_and(|old| std::mem::replace(old, depth) == 0)
        };
        let mut valid = self.meshes.iter().filter_map(|mesh| mesh.root).all(|root| claim(&mut depths, root, 1));
        for (number, children) in self.tree.iter().enumerate() {
            let depth = depths[number];
            valid &= depth > 0 && (1..=TREE_WIDTH).contains(&children.len());
            valid &= children.iter().all(|&child| match child {
                Child::Node(node) => claim(&mut depths, node, depth + 1),
                Child::Group(group) => reached.get_mut(group as usize).is_some_and(|old| !std::mem::replace(old, true)),
            });
        }
        ensure!(valid && !reached.contains(&false), "the bounds tree is broken");
        Ok(depths.into_iter().max().unwrap_or(0))
    }
}
