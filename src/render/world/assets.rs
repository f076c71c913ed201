//! An asset's resident part on the GPU: its trees, meshes, materials and page table.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::DAffine3;

use super::essentials::Essentials;
use super::materials::{self, MaterialKinds};
use crate::asset::{Asset, BakedMesh, TreeNode};
use crate::error::{Result, ensure};
use crate::mesh::{Map, Material};
use crate::render::gpu::Tables;
use crate::render::gpu::layout::{MATERIAL_PAINTED, NODE_ALIGNMENT, Row, rows};
use crate::render::gpu::records::{MaterialWithMaps, MeshRecord};
use crate::render::streaming::{Streamer, TexturePlace};
use crate::spatial::Bounds;

/// An asset that a [`Renderer`](crate::Renderer) holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AssetId(u64);

impl AssetId {
    /// Unique in the process, so that one renderer's handle means nothing to another.
    pub(crate) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// The handle as an integer, for a script or another language. It is never 0, and holds for this process only.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that [`AssetId::to_bits`] was called on. An integer that no asset has gives a stale one.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

pub(crate) struct LoadedAsset {
    pub asset: Asset,
    rows: Range<u32>,
    pages: Range<u32>,
    pub meshes: Vec<LoadedMesh>,
    /// With their addresses.
    mesh_records: Vec<(u32, MeshRecord)>,
    /// Whether its essentials have arrived.
    is_ready: bool,
    materials_at: u32,
    /// For each material, the opacity flags that it has now and did not have in the bake.
    changed_flags: Vec<u32>,
    /// For each material, what it needs now or needed in the bake, which its clusters still ask for.
    material_kinds: Vec<MaterialKinds>,
    pub kinds: MaterialKinds,
    pub tree_depth: u32,
    textures: Vec<TexturePlace>,
}

/// What an instance needs of its mesh.
#[derive(Clone, Copy)]
pub(crate) struct LoadedMesh {
    /// Its record's address, or none if it has nothing to draw.
    pub address: Option<u32>,
    /// The address of its asset's first material.
    pub materials: u32,
    /// That of its morph offsets.
    pub offsets: u32,
    pub mesh_from_grid: DAffine3,
    /// These two are on the grid.
    pub diameter: f64,
    pub bounds: Bounds,
    pub source_triangles: u64,
}

impl LoadedAsset {
    /// Takes room for it, and reads nothing. It shows from [`LoadedAsset::complete`] on.
    pub fn new(asset: &Asset, tables: &mut Tables, streamer: &mut Streamer) -> Result<Self> {
        let places = streamer.add_textures(asset, tables)?;
        Self::with_textures(asset, tables, streamer, places.clone())
            .inspect_err(|_| streamer.remove_textures(&places, tables))
    }

    fn with_textures(
        asset: &Asset,
        tables: &mut Tables,
        streamer: &mut Streamer,
        textures: Vec<TexturePlace>,
    ) -> Result<Self> {
        let directory = asset.directory();
        let tree_depth = directory.tree_depth()?;
        let (mut nodes, subtrees) = directory.bounded_tree();
        let shares = directory.add_sways(&mut nodes);
        let offsets_of = |mesh: &'_ BakedMesh| mesh.rig.as_ref().map_or(0, |rig| rig.offsets.len());
        let page_table = vec![Row::default(); directory.pages.len().div_ceil(4)];
        let sizes = [
            nodes.len() * rows::<TreeNode>() as usize,
            shares.len(),
            directory.meshes.iter().map(offsets_of).sum(),
            directory.materials.len() * rows::<MaterialWithMaps>() as usize,
            page_table.len(),
            directory.meshes.len() * rows::<MeshRecord>() as usize,
        ];
        let all_rows = tables.allocate(sizes.iter().sum::<usize>() + NODE_ALIGNMENT as usize)?;
        let mut end = all_rows.start.next_multiple_of(NODE_ALIGNMENT);
        let [nodes_at, shares_at, mut offsets_at, materials_at, page_table_at, meshes_at] = sizes.map(|size| {
            end += size as u32;
            end - size as u32
        });
        tables.write(nodes_at, &nodes);
        tables.write(shares_at, &shares);
        tables.write(page_table_at, &page_table);
        let added = streamer.add_geometry(asset, page_table_at, size_of_val(nodes.as_slice()) as u64, tables);
        let pages = added.inspect_err(|_| tables.free(all_rows.clone()))?;

        let mut mesh_records = Vec::new();
        let addresses = (meshes_at..).step_by(rows::<MeshRecord>() as usize);
        let meshes = directory.meshes.iter().zip(addresses).map(|(mesh, address)| {
            let (mut bounds, offsets) = (Bounds::EMPTY, offsets_at);
            if let Some(rig) = &mesh.rig {
                tables.write(offsets, &rig.offsets);
                offsets_at += rig.offsets.len() as u32;
            }
            if let Some(root) = mesh.root {
                let on_grid = subtrees[root as usize].bounds;
                bounds = on_grid.widened();
                let record = MeshRecord {
                    center: on_grid.center().into(),
                    single_cluster_levels: directory.single_cluster_levels(mesh),
                    half_size: (on_grid.size() / 2.0).into(),
                    changed_flags: 0,
                    root: nodes_at + root * rows::<TreeNode>(),
                    page_table: page_table_at,
                    materials: materials_at,
                    first_page: pages.start,
                    steps_per_unit: mesh.grid.mesh_from_grid().matrix3.determinant().abs().cbrt().recip() as f32,
                    is_solid: mesh.is_solid.into(),
                    padding: [0; 2],
                };
                mesh_records.push((address, record));
            }
            LoadedMesh {
                address: mesh.root.map(|_| address),
                materials: materials_at,
                offsets,
                mesh_from_grid: mesh.grid.mesh_from_grid(),
                diameter: mesh.grid.span,
                bounds,
                source_triangles: mesh.source_triangles,
            }
        });
        let mut loaded = Self {
            asset: asset.clone(),
            meshes: meshes.collect(),
            mesh_records,
            rows: all_rows,
            pages,
            is_ready: false,
            materials_at,
            changed_flags: vec![0; directory.materials.len()],
            material_kinds: directory.materials.iter().map(MaterialKinds::of).collect(),
            kinds: MaterialKinds { colors: directory.meshes.iter().any(|mesh| mesh.has_colors), ..Default::default() },
            tree_depth,
            textures,
        };
        for (number, material) in directory.materials.iter().enumerate() {
            loaded.write_material(number, material, tables);
        }
        loaded.gather_kinds();
        loaded.write_meshes(tables);
        Ok(loaded)
    }

    pub fn complete(&mut self, essentials: Essentials, tables: &mut Tables, streamer: &mut Streamer) {
        streamer.geometry.install_roots(self.pages.start, essentials.roots, tables);
        for (&place, tail) in self.textures.iter().zip(essentials.tails) {
            streamer.textures.install_tail(place, tail);
        }
        self.is_ready = true;
        self.write_meshes(tables);
    }

    pub fn set_material(&mut self, number: usize, material: &Material, tables: &mut Tables) -> Result<()> {
        let (directory, count) = (self.asset.directory(), self.changed_flags.len());
        ensure!(number < count, "material {number} does not exist; the asset has {count}");
        let baked = &directory.materials[number];
        ensure!(
            material.double_sided == baked.double_sided,
            "only a bake can change a material's sides; give the instance others"
        );
        let has_uvs = |map: &Map| baked.maps().iter().flatten().any(|own| own.uses_second_uvs == map.uses_second_uvs);
        for map in material.maps().iter().flatten() {
            ensure!(
                map.image < self.textures.len(),
                "texture {} does not exist; the asset has {}",
                map.image,
                self.textures.len()
            );
            ensure!(has_uvs(map), "the bake kept no texture coordinates for such a map on material {number}");
        }
        ensure!(
            !directory.is_painted[number] || material.maps() == baked.maps(),
            "the coarse levels of material {number} hold its map's colours, so only a bake can change its maps"
        );
        self.material_kinds[number] = MaterialKinds::of(material).union(MaterialKinds::of(baked));
        let changed_flags = materials::opacity_flags(material) & !materials::opacity_flags(baked);
        if std::mem::replace(&mut self.changed_flags[number], changed_flags) != changed_flags {
            self.write_meshes(tables);
        }
        self.write_material(number, material, tables);
        self.gather_kinds();
        Ok(())
    }

    fn gather_kinds(&mut self) {
        let of_meshes = MaterialKinds { colors: self.kinds.colors, ..Default::default() };
        self.kinds = self.material_kinds.iter().copied().fold(of_meshes, MaterialKinds::union);
    }

    fn write_material(&self, number: usize, material: &Material, tables: &mut Tables) {
        let flags = if self.asset.directory().is_painted[number] { MATERIAL_PAINTED } else { 0 };
        let address = self.materials_at + number as u32 * rows::<MaterialWithMaps>();
        tables.write(address, &[materials::record(material, flags, &self.textures)]);
    }

    fn write_meshes(&self, tables: &mut Tables) {
        let changed_flags = self.changed_flags.iter().fold(0, |all, flags| all | flags);
        for &(address, record) in &self.mesh_records {
            let root = if self.is_ready { record.root } else { 0 };
            tables.write(address, &[MeshRecord { changed_flags, root, ..record }]);
        }
    }

    pub fn unload(self, tables: &mut Tables, streamer: &mut Streamer) {
        streamer.remove_textures(&self.textures, tables);
        streamer.remove_geometry(self.pages);
        tables.free(self.rows);
    }
}
