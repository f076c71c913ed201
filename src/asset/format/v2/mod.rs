//! Version 2 of the file: the sections of version 1, and more that say what its records have no room for.

#[cfg(feature = "bake")]
pub(super) mod write;

use super::bytes::records;
use super::sections::{Sections, Tag};
use super::v1;
use crate::asset::Directory;
use crate::error::{Fault, ensure};

pub(in crate::asset) const VERSION: u32 = 2;

const LEVELS: Tag = *b"LODS";
const PAINT: Tag = *b"PANT";
const WARNINGS: Tag = *b"WARN";
const PARTS: Tag = *b"PART";
pub(super) const TAGS: [Tag; 14] = {
    use v1::*;
    [
        SOURCE, BOUNDS, MATERIALS, TEXTURES, NODES, MESHES, GROUPS, TREE, PAGE_TABLE, LEVELS, PAINT, WARNINGS, PARTS,
        PAGES,
    ]
};

records! {
    struct Levels {
        root_pages: u32,
        /// One for each mesh.
        shares_graph: Vec<bool>,
        /// One for each group.
        errors: Vec<f32>,
    }

    struct Parts {
        whole_meshes: u32,
        nodes: Vec<v1::Node>,
    }
}

pub(super) fn read(sections: &Sections) -> Result<Directory, Fault> {
    let mut directory = v1::read(sections)?;
    let levels: Levels = sections.value(LEVELS)?;
    ensure!(
        levels.shares_graph.len() == directory.meshes.len() && levels.errors.len() == directory.groups.len(),
        "the section LODS does not match the meshes and groups"
    );
    for (mesh, shares_graph) in directory.meshes.iter_mut().zip(levels.shares_graph) {
        mesh.shares_graph = shares_graph;
    }
    for (group, error) in directory.groups.iter_mut().zip(levels.errors) {
        group.error = error;
    }
    if sections.has(PARTS) {
        let parts: Parts = sections.value(PARTS)?;
        directory.whole_meshes = parts.whole_meshes as usize;
        directory.part_nodes = parts.nodes.into_iter().map(v1::Node::load).collect::<Result<_, _>>()?;
    }
    Ok(Directory {
        root_pages: levels.root_pages,
        is_painted: sections.value(PAINT)?,
        warnings: sections.value(WARNINGS)?,
        ..directory
    })
}
