//! From an asset back to a model.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::Asset;
use super::cluster::{Cluster, UV_STEPS, Vertex, decode_normal, decode_tangent};
use crate::error::Result;
use crate::mesh::{Image, Mesh, Model};

impl Asset {
    /// Its triangles at full detail, with its materials, textures and nodes. They are as the bake rounded and compressed them.
    /// It stands at rest, without skins, morph targets or clips. Its meshes have no [parts](Mesh::parts) within them; the model of [`Asset::by_parts`] has those as nodes.
    pub fn to_model(&self) -> Result<Model> {
        let directory = self.directory();
        let mut owners = vec![None; directory.groups.len()];
        for (number, mesh) in directory.meshes.iter().enumerate() {
            directory.groups_of(mesh).into_iter().for_each(|group| owners[group as usize] = Some(number));
        }
        let mut on_grids = vec![Mesh::default(); directory.meshes.len()];
        for (number, page) in directory.pages.iter().enumerate() {
            let groups = page.groups.clone().map(|group| group as usize);
            let owners = groups
                .flat_map(|group| std::iter::repeat_n(owners[group], directory.groups[group].cluster_count.into()));
            // Within a page only, which finds most shared vertices in little memory.
            let mut known = FxHashMap::default();
            for (cluster, owner) in
                self.read_page(number)?.iter().zip(owners).filter(|(cluster, _)| cluster.finer_group.is_none())
            {
                let is_painted = &directory.is_painted;
                owner.into_iter().for_each(|owner| {
                    add_cluster(&mut on_grids[owner], cluster, is_painted, known.entry(owner).or_default())
                });
            }
        }
        let meshes = on_grids.into_iter().zip(&directory.meshes).map(|(mut on_grid, baked)| {
            let mut mesh = Mesh::default();
            on_grid.drop_unused_attributes();
            mesh.append(&on_grid, &baked.grid.mesh_from_grid());
            mesh
        });
        let images = (0..directory.textures.len()).map(|number| {
            // Before it is decoded, since a small file may hold a vast texture.
            Image::check_dimensions(&format!("texture {number}"), directory.textures[number].size)?;
            self.read_texture(number).and_then(|texels| Image::from_pixels(texels.size, texels.values))
        });
        let first_twin = directory.meshes.iter().filter_map(|mesh| mesh.in_bind_pose).min();
        Ok(Model {
            meshes: meshes.take(first_twin.map_or(usize::MAX, |twin| twin as usize)).collect(),
            materials: directory.materials.clone(),
            images: images.collect::<Result<_>>()?,
            nodes: directory.nodes.clone(),
            ..Model::default()
        })
    }
}

fn add_cluster(mesh: &mut Mesh, cluster: &Cluster, is_painted: &[bool], known: &mut FxHashMap<Vertex, u32>) {
    let numbers = cluster.vertices.iter().map(|vertex| {
        *known.entry(*vertex).or_insert_with(|| {
            let [first, second] =
                [0, 2].map(|start| (IVec2::from_slice(&vertex.uv[start..]).as_vec2() / UV_STEPS).to_array());
            mesh.positions.push(vertex.point().into());
            mesh.normals.push(decode_normal(vertex.normal).into());
            mesh.tangents.push(decode_tangent(vertex.tangent));
            mesh.colors.push(if is_painted[usize::from(vertex.material)] { Vertex::WHITE } else { vertex.color });
            mesh.uvs.push(first);
            mesh.second_uvs.push(second);
            mesh.positions.len() as u32 - 1
        })
    });
    let numbers: Vec<u32> = numbers.collect();
    mesh.triangles.extend(cluster.triangles.iter().map(|corners| corners.map(|corner| numbers[usize::from(corner)])));
    mesh.triangle_materials
        .extend(cluster.triangles.iter().map(|corners| cluster.vertices[usize::from(corners[0])].material));
}
