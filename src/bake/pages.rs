//! Packs whole groups into pages: the roots of all meshes first, then each mesh from coarse to fine.

use std::collections::VecDeque;

use super::graph::BakedGroup;
use super::partition::Weight;
use super::spatial;
use crate::asset::{Group, Page, Spool, append_cluster};
use crate::error::Result;

/// How far ahead to look for a group that fills the end of a page.
const LOOKAHEAD: usize = 12;

/// A graph's index, and a group's within the graph.
type Address = (usize, usize);

/// The LOD graph of one piece.
pub(super) struct BakedGraph {
    pub groups: Vec<BakedGroup>,
    /// The mesh that each member is.
    pub meshes: Vec<usize>,
    /// Groups of this level and above are always resident, as roots are.
    pub resident_level: u8,
}

pub(super) struct Paged {
    pub groups: Vec<Group>,
    /// For each mesh, its groups as indices into `groups`.
    pub groups_of_mesh: Vec<Vec<u32>>,
    pub pages: Vec<Page>,
    pub root_pages: u32,
}

impl BakedGraph {
    fn is_resident(&self, group: &BakedGroup) -> bool {
        group.errors.error.is_infinite() || group.level >= self.resident_level
    }
}

/// Appends the pages to `spool`.
pub(super) fn paginate(mut graphs: Vec<BakedGraph>, mesh_count: usize, spool: &mut Spool) -> Result<Paged> {
    let contents = fill_pages(&graphs);
    let mut paged = Paged {
        groups: Vec::new(),
        groups_of_mesh: vec![Vec::new(); mesh_count],
        pages: vec![Page::default(); contents.len()],
        root_pages: 0,
    };
    // A cluster names the first share of its finer group. All have the same page, sphere and errors.
    let mut first_shares: Vec<Vec<u32>> = graphs.iter().map(|graph| vec![0; graph.groups.len()]).collect();
    for (addresses, page) in contents.iter().zip(0..) {
        let first = paged.groups.len() as u32;
        for &(graph, index) in addresses {
            let group = &graphs[graph].groups[index];
            first_shares[graph][index] = paged.groups.len() as u32;
            if graphs[graph].is_resident(group) {
                paged.root_pages = page + 1;
            }
            for share in &group.shares {
                paged.groups_of_mesh[graphs[graph].meshes[share.member as usize]].push(paged.groups.len() as u32);
                paged.groups.push(Group {
                    page,
                    cluster_count: share.clusters.len() as u8,
                    triangle_count: share.triangle_count,
                    level: group.level,
                    bounds: share.bounds,
                    sphere: group.sphere,
                    distance: group.errors.distance,
                    error: group.errors.error,
                    sway: group.sway.as_ref().map(|own| own.sway.clone().into()),
                });
            }
        }
        paged.pages[page as usize].groups = first..paged.groups.len() as u32;
    }
    for (page, addresses) in contents.iter().enumerate() {
        let mut bytes = Vec::new();
        for &(graph, index) in addresses {
            let shares = std::mem::take(&mut graphs[graph].groups[index].shares);
            for (finer, code) in shares.into_iter().flat_map(|share| share.clusters) {
                let finer = finer.map(|finer| first_shares[graph][finer as usize]);
                append_cluster(&mut bytes, finer, &code.get());
                let finer_page = finer.map_or(page, |finer| paged.groups[finer as usize].page as usize);
                let dependencies = &mut paged.pages[finer_page].dependencies;
                if finer_page != page && dependencies.last() != Some(&(page as u32)) {
                    dependencies.push(page as u32);
                }
            }
        }
        paged.pages[page].bytes = spool.length()..spool.length() + bytes.len() as u64;
        paged.pages[page].checksum = crc32fast::hash(&bytes);
        spool.append(&bytes)?;
    }
    Ok(paged)
}

fn fill_pages(graphs: &[BakedGraph]) -> Vec<Vec<Address>> {
    let mut pages: Vec<Vec<Address>> = Vec::new();
    let mut filled = Weight::default();
    for run in runs(graphs) {
        let mut waiting = VecDeque::from(run);
        let weight = |&(graph, index): &Address| graphs[graph].groups[index].weight;
        while !waiting.is_empty() {
            let fitting =
                waiting.iter().take(LOOKAHEAD).position(|address| filled.plus(weight(address)).fits_in_page());
            match pages.last_mut().and_then(|page| Some((waiting.remove(fitting?)?, page))) {
                Some((address, page)) => {
                    filled = filled.plus(weight(&address));
                    page.push(address);
                }
                None => {
                    pages.push(Vec::new());
                    filled = Weight::default();
                }
            }
        }
    }
    pages
}

/// Lists of groups in the order that pages must keep. Within a list any order will do.
fn runs(graphs: &[BakedGraph]) -> Vec<Vec<Address>> {
    let mut runs = vec![Vec::new()];
    for (number, graph) in graphs.iter().enumerate() {
        let mut addresses: Vec<Address> = (0..graph.groups.len()).rev().map(|index| (number, index)).collect();
        let group = |address: &Address| &graph.groups[address.1];
        addresses.sort_by_key(|address| std::cmp::Reverse(group(address).level));
        for level in addresses.chunk_by(|a, b| group(a).level == group(b).level) {
            let mut level = level.to_vec();
            spatial::sort(&mut level, |address| group(address).bounds().center());
            if group(&level[0]).errors.error.is_infinite() { runs[0].extend(level) } else { runs.push(level) }
        }
    }
    runs
}
