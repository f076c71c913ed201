//! Version 2 of the file: the sections of version 1 with textures in tiles, and more that say what its records have no room for.

mod gloss;
mod motion;
#[cfg(feature = "bake")]
pub(super) mod write;

use super::bytes::records;
use super::sections::{Sections, Tag};
use super::v1;
use crate::asset::texture::{self, Form, StoredTile};
use crate::asset::{BakedMesh, Directory, Group, PagedMeshes, PartDirectory};
use crate::error::{Fault, ensure};

pub(in crate::asset) const VERSION: u32 = 2;

const LEVELS: Tag = *b"LODS";
const PAINT: Tag = *b"PANT";
const WARNINGS: Tag = *b"WARN";
const PARTS: Tag = *b"PART";
const GLOSS: Tag = *b"GLOS";
const CLIPS: Tag = *b"CLIP";
const RIGS: Tag = *b"RIGS";
pub(super) const TAGS: [Tag; 17] = {
    use v1::*;
    [
        SOURCE, BOUNDS, MATERIALS, TEXTURES, NODES, MESHES, GROUPS, TREE, PAGE_TABLE, LEVELS, PAINT, WARNINGS, PARTS,
        GLOSS, CLIPS, RIGS, PAGES,
    ]
};

records! {
    struct Texture {
        size: [u32; 2],
        /// Within the section of pages.
        start: u64,
        tiles: Vec<Tile>,
    }

    struct Tile {
        length: u32,
        checksum: u32,
    }

    struct Levels {
        root_pages: u32,
        /// These two have one for each mesh.
        shares_graph: Vec<bool>,
        is_solid: Vec<bool>,
        /// One for each group.
        errors: Vec<f32>,
    }

    struct Parts {
        nodes: Vec<v1::Node>,
        geometry: Option<Geometry>,
    }

    struct Geometry {
        meshes: Vec<v1::Mesh>,
        groups: Vec<v1::Group>,
        tree: Vec<Vec<u32>>,
        pages: Vec<v1::Page>,
        levels: Levels,
    }
}

pub(super) fn read(sections: &Sections) -> Result<Directory, Fault> {
    let mut directory = v1::read_with(sections, sections.list(v1::TEXTURES, Texture::load)?)?;
    let levels: Levels = sections.value(LEVELS)?;
    levels.apply(&mut directory.meshes, &mut directory.groups).map_err(|fault| fault.at("the section LODS"))?;
    if sections.has(GLOSS) {
        for gloss in sections.value::<Vec<gloss::Gloss>>(GLOSS)? {
            gloss.apply(&mut directory.materials).map_err(|fault| fault.at("the section GLOS"))?;
        }
    }
    if sections.has(CLIPS) {
        directory.clips = sections.list(CLIPS, motion::Clip::load)?.into();
    }
    if sections.has(RIGS) {
        for rig in sections.value::<Vec<motion::Rig>>(RIGS)? {
            rig.apply(&mut directory).map_err(|fault| fault.at("the section RIGS"))?;
        }
    }
    let parts = sections.has(PARTS).then(|| sections.value::<Parts>(PARTS)).transpose()?;
    Ok(Directory {
        root_pages: levels.root_pages,
        is_painted: sections.value(PAINT)?,
        warnings: sections.value(WARNINGS)?,
        parts: parts.map(Parts::load).transpose().map_err(|fault| fault.at("the section PART"))?,
        ..directory
    })
}

impl Texture {
    fn load(self) -> Result<texture::Texture, Fault> {
        let mut end = 0;
        let stored = |Tile { length, checksum }| {
            end += u64::from(length);
            StoredTile { end, checksum }
        };
        let form = Form::Tiles(self.tiles.into_iter().map(stored).collect());
        Ok(texture::Texture { size: self.size.into(), bytes: self.start..self.start.saturating_add(end), form })
    }
}

impl Levels {
    fn apply(&self, meshes: &mut [BakedMesh], groups: &mut [Group]) -> Result<(), Fault> {
        ensure!(
            [self.shares_graph.len(), self.is_solid.len()] == [meshes.len(); 2] && self.errors.len() == groups.len(),
            "it does not match the meshes and groups"
        );
        for (number, mesh) in meshes.iter_mut().enumerate() {
            mesh.shares_graph = self.shares_graph[number];
            mesh.is_solid = self.is_solid[number];
        }
        for (group, &error) in groups.iter_mut().zip(&self.errors) {
            group.error = error;
        }
        Ok(())
    }
}

impl Parts {
    fn load(self) -> Result<PartDirectory, Fault> {
        let geometry = self.geometry.map(Geometry::load).transpose()?;
        Ok(PartDirectory { nodes: load_all(self.nodes, v1::Node::load)?, geometry })
    }
}

impl Geometry {
    fn load(self) -> Result<PagedMeshes, Fault> {
        let mut meshes = load_all(self.meshes, v1::Mesh::load)?;
        let mut groups = load_all(self.groups, v1::Group::load)?;
        self.levels.apply(&mut meshes, &mut groups)?;
        Ok(PagedMeshes {
            meshes,
            groups,
            tree: self.tree.into_iter().map(|children| children.into_iter().map(v1::child).collect()).collect(),
            pages: load_all(self.pages, v1::Page::load)?,
            root_pages: self.levels.root_pages,
        })
    }
}

fn load_all<R, T>(records: Vec<R>, load: fn(R) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
    records.into_iter().map(load).collect()
}
