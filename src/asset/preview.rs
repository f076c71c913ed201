//! Makes the preview of a large file: a small file within it, of its coarsest pages and its textures' smallest levels.
//!
//! The directory grows with the model, and each texture's tail lies with that texture. Over a network, a first picture from
//! those would take ever more bytes and requests.

use std::cmp::Reverse;
use std::ops::Range;

use super::directory::{BakedMesh, Child, Directory, Group, Page};
use super::spool::Spool;
use super::texture::{Form, MipChain, Texture};
use super::{Rig, codec, format, page};
use crate::error::Result;

/// A file needs none if its directory and its roots end within this, and it has no more textures than can be asked for at once.
const QUICK_BYTES: u64 = 512 << 10;
const QUICK_TEXTURES: usize = 4;
/// For pages, and as much for textures: this, or the share of the file if that is less.
const BUDGET_BYTES: u64 = 224 << 10;
const BUDGET_SHARE: u64 = 64;
/// One that is larger, for its many nodes or textures, would save too little.
const MOST_BYTES: u64 = 1536 << 10;

/// `front_bytes` is what the directory takes in the file.
pub(super) fn if_needed(whole: &Directory, front_bytes: u64, stored: &mut Spool) -> Result<Option<Vec<u8>>> {
    let roots = whole.pages.iter().take(whole.root_pages as usize);
    let quickest_start = front_bytes + roots.map(|page| length(&page.bytes)).sum::<u64>();
    let has_scattered_tails = whole.textures.len() > QUICK_TEXTURES && stored.length() > QUICK_BYTES;
    if !has_scattered_tails && quickest_start <= QUICK_BYTES {
        return Ok(None);
    }
    whole.validate(stored.length())?;
    let preview = within(whole, BUDGET_BYTES.min(stored.length() / BUDGET_SHARE), stored)?;
    let most = if has_scattered_tails { MOST_BYTES } else { MOST_BYTES.min(quickest_start / 2).max(QUICK_BYTES) };
    Ok(Some(preview).filter(|preview| preview.len() as u64 <= most))
}

/// Roots and tails are kept whatever the budget.
pub(super) fn within(whole: &Directory, budget: u64, stored: &mut Spool) -> Result<Vec<u8>> {
    let has_page = choose_pages(whole, budget);
    let page_numbers = renumbered(has_page.iter().copied());
    let group_numbers = renumbered(whole.groups.iter().map(|group| has_page[group.page as usize]));
    let (tree, node_numbers) = prune_tree(whole, &group_numbers);

    let (mut contents, mut pages, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    for (number, page) in whole.pages.iter().enumerate().filter(|&(number, _)| has_page[number]) {
        let (first_byte, first_group) = (contents.len(), groups.len() as u32);
        for mut cluster in page::decode(&stored.read(page.bytes.clone())?, number, whole)? {
            cluster.bindings.iter_mut().for_each(|binding| binding.offsets = 0);
            // One whose finer group is left out counts as full detail.
            let finer_group = cluster.finer_group.and_then(|group| group_numbers[group as usize]);
            page::append_cluster(&mut contents, finer_group, &codec::encode(&cluster));
        }
        let own_groups = &whole.groups[page.groups.start as usize..page.groups.end as usize];
        groups.extend(own_groups.iter().map(|group| Group { page: pages.len() as u32, ..group.clone() }));
        pages.push(Page {
            bytes: first_byte as u64..contents.len() as u64,
            checksum: crc32fast::hash(&contents[first_byte..]),
            groups: first_group..groups.len() as u32,
            dependencies: page.dependencies.iter().filter_map(|&other| page_numbers[other as usize]).collect(),
        });
    }
    let mut textures = shrink_textures(&whole.textures, budget);
    for texture in &mut textures {
        let start = contents.len() as u64;
        contents.extend(stored.read(texture.bytes.clone())?);
        texture.bytes = start..contents.len() as u64;
    }
    // It has no clips, and morph offsets could outweigh all else.
    let without_offsets = |rig: &Rig| Rig { offsets: Vec::new(), ..rig.clone() }.into();
    let with_new_root = |mesh: &BakedMesh| BakedMesh {
        root: mesh.root.and_then(|root| node_numbers[root as usize]),
        rig: mesh.rig.as_deref().map(without_offsets),
        ..mesh.clone()
    };
    let directory = Directory {
        source_tag: String::new(),
        warnings: Vec::new(),
        bounds: whole.bounds,
        materials: whole.materials.clone(),
        is_painted: whole.is_painted.clone(),
        textures,
        nodes: whole.nodes.clone(),
        clips: Default::default(),
        meshes: whole.meshes.iter().map(with_new_root).collect(),
        groups,
        tree,
        pages,
        root_pages: whole.root_pages,
        parts: None,
    };
    Ok([format::write_front(&directory, None), contents].concat())
}

fn length(bytes: &Range<u64>) -> u64 {
    bytes.end.saturating_sub(bytes.start)
}

/// For each of a list, its number among those that are kept.
fn renumbered(are_kept: impl Iterator<Item = bool>) -> Vec<Option<u32>> {
    let mut numbers = 0..;
    are_kept.map(|is_kept| is_kept.then(|| numbers.next()).flatten()).collect()
}

/// The highest levels first. Each page comes with those that it depends on, so that they hold a closed cut.
fn choose_pages(whole: &Directory, budget: u64) -> Vec<bool> {
    let mut is_chosen: Vec<bool> = (0..whole.pages.len()).map(|page| page < whole.root_pages as usize).collect();
    let level = |page: &Page| page.groups.clone().map(|group| whole.groups[group as usize].level).max();
    let mut others: Vec<(usize, &Page)> = whole.pages.iter().enumerate().skip(whole.root_pages as usize).collect();
    others.sort_by_cached_key(|(_, page)| Reverse(level(page)));
    let mut spent: u64 = whole.pages[..whole.root_pages as usize].iter().map(|page| length(&page.bytes)).sum();
    for (number, page) in others {
        if page.dependencies.iter().all(|&other| is_chosen[other as usize]) {
            spent += length(&page.bytes);
            if spent > budget {
                break;
            }
            is_chosen[number] = true;
        }
    }
    is_chosen
}

/// The nodes that have a kept group below them, and each old node's new number.
fn prune_tree(whole: &Directory, group_numbers: &[Option<u32>]) -> (Vec<Vec<Child>>, Vec<Option<u32>>) {
    let mut is_kept = vec![false; whole.tree.len()];
    for (number, children) in whole.tree.iter().enumerate().rev() {
        is_kept[number] = children.iter().any(|&child| match child {
            Child::Node(node) => is_kept[node as usize],
            Child::Group(group) => group_numbers[group as usize].is_some(),
        });
    }
    let node_numbers = renumbered(is_kept.into_iter());
    let renumber = |child: &Child| match *child {
        Child::Node(node) => node_numbers[node as usize].map(Child::Node),
        Child::Group(group) => group_numbers[group as usize].map(Child::Group),
    };
    let nodes = whole.tree.iter().map(|children| children.iter().filter_map(renumber).collect::<Vec<_>>());
    (nodes.filter(|children| !children.is_empty()).collect(), node_numbers)
}

/// All are halved until they are within the same side. A texture's smaller levels are its first tiles, so none is encoded again.
fn shrink_textures(textures: &[Texture], budget: u64) -> Vec<Texture> {
    let within_side = |side: u32| -> Vec<Texture> {
        let shrink = |texture: &Texture| {
            let (chain, Form::Tiles(tiles)) = (texture.chain(), &texture.form) else { return texture.clone() };
            let too_large = chain.levels.partition_point(|level| level.size.max_element() > side);
            let size = chain.levels[too_large.min(chain.tiled_levels)].size;
            let tiles = tiles[..MipChain::of(size).tile_count() as usize].to_vec();
            let end = texture.bytes.start + tiles.last().map_or(0, |tile| tile.end);
            Texture { size, bytes: texture.bytes.start..end, form: Form::Tiles(tiles) }
        };
        textures.iter().map(shrink).collect()
    };
    let fits = |shrunk: &Vec<Texture>| shrunk.iter().map(|texture| length(&texture.bytes)).sum::<u64>() <= budget;
    [1024, 512, 256, 128, 64, 32].map(within_side).into_iter().find(fits).unwrap_or_else(|| within_side(0))
}
