//! Packs whole groups into pages: the roots of all meshes first, then each mesh from coarse to fine.

use std::collections::VecDeque;

use super::graph::BakedGroup;
use super::spatial;
use crate::asset::{Group, MAX_PAGE_CLUSTERS, PAGE_BYTES, Page, append_cluster};

/// How far ahead to look for a group that fills the end of a page.
const LOOKAHEAD: usize = 12;

/// A mesh's index, and a group's within the mesh.
type Address = (usize, usize);

pub(super) struct Paged {
    pub groups: Vec<Group>,
    /// For each mesh, its groups as indices into `groups`.
    pub groups_of_mesh: Vec<Vec<u32>>,
    pub pages: Vec<Page>,
    pub bytes: Vec<u8>,
}

pub(super) fn paginate(mut meshes: Vec<Vec<BakedGroup>>) -> Paged {
    let contents = fill_pages(&meshes);
    let mut paged = Paged {
        groups: Vec::new(),
        groups_of_mesh: meshes.iter().map(|groups| vec![0; groups.len()]).collect(),
        pages: vec![Page::default(); contents.len()],
        bytes: Vec::new(),
    };
    for (page, addresses) in contents.iter().enumerate() {
        let first = paged.groups.len() as u32;
        for &(mesh, index) in addresses {
            paged.groups_of_mesh[mesh][index] = paged.groups.len() as u32;
            paged.groups.push(Group { page: page as u32, ..meshes[mesh][index].group.clone() });
        }
        paged.pages[page].groups = first..paged.groups.len() as u32;
    }
    for (page, addresses) in contents.iter().enumerate() {
        let start = paged.bytes.len();
        for &(mesh, index) in addresses {
            for (finer, code) in std::mem::take(&mut meshes[mesh][index].clusters) {
                let finer = finer.map(|finer| paged.groups_of_mesh[mesh][finer as usize]);
                append_cluster(&mut paged.bytes, finer, &code);
                let finer_page = finer.map_or(page, |finer| paged.groups[finer as usize].page as usize);
                let dependencies = &mut paged.pages[finer_page].dependencies;
                if finer_page != page && dependencies.last() != Some(&(page as u32)) {
                    dependencies.push(page as u32);
                }
            }
        }
        paged.pages[page].bytes = start as u64..paged.bytes.len() as u64;
        paged.pages[page].checksum = crc32fast::hash(&paged.bytes[start..]);
    }
    paged
}

fn fill_pages(meshes: &[Vec<BakedGroup>]) -> Vec<Vec<Address>> {
    let mut pages: Vec<Vec<Address>> = Vec::new();
    let (mut room, mut cluster_room) = (0, 0);
    for run in runs(meshes) {
        let mut waiting = VecDeque::from(run);
        let bytes = |&(mesh, index): &Address| meshes[mesh][index].packed_bytes;
        let clusters = |&(mesh, index): &Address| meshes[mesh][index].clusters.len();
        while !waiting.is_empty() {
            let fitting = waiting
                .iter()
                .take(LOOKAHEAD)
                .position(|address| bytes(address) <= room && clusters(address) <= cluster_room);
            match (fitting.and_then(|position| waiting.remove(position)), pages.last_mut()) {
                (Some(address), Some(page)) => {
                    room -= bytes(&address);
                    cluster_room -= clusters(&address);
                    page.push(address);
                }
                _ => {
                    pages.push(Vec::new());
                    (room, cluster_room) = (PAGE_BYTES, MAX_PAGE_CLUSTERS);
                }
            }
        }
    }
    pages
}

/// Lists of groups in the order that pages must keep. Within a list any order will do.
fn runs(meshes: &[Vec<BakedGroup>]) -> Vec<Vec<Address>> {
    let mut runs = vec![Vec::new()];
    for (mesh, groups) in meshes.iter().enumerate() {
        let mut addresses: Vec<Address> = (0..groups.len()).rev().map(|index| (mesh, index)).collect();
        let group = |address: &Address| &groups[address.1].group;
        addresses.sort_by_key(|address| std::cmp::Reverse(group(address).level));
        for level in addresses.chunk_by(|a, b| group(a).level == group(b).level) {
            let mut level = level.to_vec();
            spatial::sort(&mut level, |address| group(address).bounds.center());
            if group(&level[0]).error.is_infinite() { runs[0].extend(level) } else { runs.push(level) }
        }
    }
    runs
}
