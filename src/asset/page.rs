//! A page's form on disk: for each cluster, its finer group and its code.

use super::cluster::Cluster;
use super::directory::{Directory, Group};
use super::format::bytes::{Index, Stored};
use super::{PAGE_BYTES, codec, packed_bytes};
use crate::error::{Fault, ensure, fault};

/// No cluster's code is four times its packed size, so a longer page is a broken one.
pub(super) const MAX_STORED_BYTES: u64 = 4 * PAGE_BYTES as u64;

/// Appends a cluster that [`codec::encode`] has encoded.
#[cfg(feature = "bake")]
pub(crate) fn append_cluster(page: &mut Vec<u8>, finer_group: Option<u32>, code: &[u8]) {
    Index(finer_group).put(page);
    page.extend(code);
}

/// Decodes a page's untrusted bytes, and checks all that keeps the shaders within their buffers.
pub(super) fn decode(mut bytes: &[u8], number: usize, directory: &Directory) -> Result<Vec<Cluster>, Fault> {
    let page = &directory.pages[number];
    let (mut clusters, mut packed) = (Vec::new(), 0);
    for group in &directory.groups[page.groups.start as usize..page.groups.end as usize] {
        let mut triangle_count = 0;
        for _ in 0..group.cluster_count {
            let Index(finer_group) = Index::pull(&mut bytes)?;
            let (cluster, rest) = codec::decode(bytes).ok_or_else(|| fault!("cluster {} is broken", clusters.len()))?;
            let cluster = Cluster { finer_group, ..cluster };
            check(&cluster, group, directory).map_err(|fault| fault.at(format_args!("cluster {}", clusters.len())))?;
            packed += packed_bytes(&cluster);
            ensure!(packed <= PAGE_BYTES, "its clusters do not fit in a page");
            triangle_count += cluster.triangles.len();
            clusters.push(cluster);
            bytes = rest;
        }
        ensure!(triangle_count == usize::from(group.triangle_count), "a group's triangles do not match its count");
    }
    ensure!(bytes.is_empty(), "it has {} bytes too many", bytes.len());
    Ok(clusters)
}

fn check(cluster: &Cluster, group: &Group, directory: &Directory) -> Result<(), Fault> {
    ensure!(group.bounds.union(cluster.bounds()) == group.bounds, "it lies outside its group's box");
    ensure!(
        cluster.bindings.is_empty() == group.sway.is_none(),
        "it bends and its group does not, or the other way round"
    );
    let materials = directory.materials.len();
    ensure!(cluster.vertices.iter().all(|v| usize::from(v.material) < materials), "its material does not exist");
    if let Some(finer) = cluster.finer_group {
        let finer = directory.groups.get(finer as usize).ok_or_else(|| fault!("its finer group does not exist"))?;
        let is_finer = finer.error < group.error && finer.distance < group.distance && finer.level < group.level;
        ensure!(is_finer, "its finer group is not finer");
        let waits = finer.page == group.page || directory.pages[finer.page as usize].dependencies.contains(&group.page);
        ensure!(waits, "the page of its finer group does not depend on this one");
    }
    Ok(())
}
