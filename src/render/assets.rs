//! An asset's resident part on the GPU: its trees, meshes, materials and page table.

use std::ops::Range;

use glam::DAffine3;

use super::layout::{NODE_ALIGNMENT, Row, rows};
use super::materials::{self, Needs};
use super::records::{MaterialRecord, MeshRecord};
use super::streaming::Streamer;
use super::tables::Tables;
use super::textures::{Place, Textures};
use crate::asset::{Asset, TreeNode};
use crate::error::Result;
use crate::spatial::Bounds;

/// An asset that a [`Renderer`](super::Renderer) holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AssetId(pub(super) u64);

pub(super) struct LoadedAsset {
    rows: Range<u32>,
    pages: Range<u32>,
    pub meshes: Vec<LoadedMesh>,
    pub tree_depth: u32,
    textures: Vec<Place>,
    pub needs: Needs,
}

/// What an instance needs of its mesh.
#[derive(Clone, Copy)]
pub(super) struct LoadedMesh {
    /// Its record's address, or none if it has nothing to draw.
    pub address: Option<u32>,
    pub mesh_from_grid: DAffine3,
    /// These two are on the grid.
    pub diameter: f64,
    pub bounds: Bounds,
    pub source_triangles: u64,
}

impl LoadedAsset {
    pub fn load(asset: &Asset, tables: &mut Tables, streamer: &mut Streamer, textures: &mut Textures) -> Result<Self> {
        let places = textures.add(asset)?;
        Self::load_geometry(asset, tables, streamer, places.clone()).inspect_err(|_| textures.remove(&places))
    }

    fn load_geometry(
        asset: &Asset,
        tables: &mut Tables,
        streamer: &mut Streamer,
        textures: Vec<Place>,
    ) -> Result<Self> {
        let directory = asset.directory();
        let tree_depth = directory.tree_depth()?;
        let (nodes, subtrees) = directory.bounded_tree();
        let materials = directory.materials.iter().zip(&directory.is_painted);
        let materials: Vec<MaterialRecord> =
            materials.map(|(material, &is_painted)| materials::record(material, is_painted, &textures)).collect();
        let page_table = vec![Row::default(); directory.pages.len().div_ceil(4)];
        let sizes = [
            nodes.len() * rows::<TreeNode>() as usize,
            materials.len() * rows::<MaterialRecord>() as usize,
            page_table.len(),
            directory.meshes.len() * rows::<MeshRecord>() as usize,
        ];
        let all_rows = tables.allocate(sizes.iter().sum::<usize>() + NODE_ALIGNMENT as usize)?;
        let mut end = all_rows.start.next_multiple_of(NODE_ALIGNMENT);
        let [nodes_at, materials_at, page_table_at, meshes_at] = sizes.map(|size| {
            end += size as u32;
            end - size as u32
        });
        tables.write(nodes_at, &nodes);
        tables.write(materials_at, &materials);
        tables.write(page_table_at, &page_table);
        let added = streamer.add(asset, page_table_at, size_of_val(nodes.as_slice()) as u64, tables);
        let pages = added.inspect_err(|_| tables.free(all_rows.clone()))?;

        let addresses = (meshes_at..).step_by(rows::<MeshRecord>() as usize);
        let meshes = directory.meshes.iter().zip(addresses).map(|(mesh, address)| {
            if let Some(root) = mesh.root {
                let bounds = subtrees[root as usize].bounds;
                let record = MeshRecord {
                    center: bounds.center().into(),
                    tail: directory.tail(mesh),
                    half_size: (bounds.size() / 2.0).extend(0.0).into(),
                    root: nodes_at + root * rows::<TreeNode>(),
                    page_table: page_table_at,
                    materials: materials_at,
                    first_page: pages.start,
                };
                tables.write(address, &[record]);
            }
            LoadedMesh {
                address: mesh.root.map(|_| address),
                mesh_from_grid: mesh.grid.mesh_from_grid(),
                diameter: mesh.grid.span,
                bounds: mesh
                    .root
                    .map(|root| subtrees[root as usize].bounds)
                    .map_or(Bounds::EMPTY, |own| Bounds { min: own.min.as_dvec3(), max: own.max.as_dvec3() }),
                source_triangles: mesh.source_triangles,
            }
        });
        Ok(Self { meshes: meshes.collect(), rows: all_rows, pages, tree_depth, textures, needs: Needs::of(directory) })
    }

    pub fn unload(self, tables: &mut Tables, streamer: &mut Streamer, textures: &mut Textures) {
        textures.remove(&self.textures);
        streamer.remove(self.pages);
        tables.free(self.rows);
    }
}
