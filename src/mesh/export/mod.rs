//! Models to binary glTF.

mod materials;
mod transform;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::{DAffine3, DMat4, DVec3, Vec3};
use serde_json::{Value, json};

use super::color::linear_from_srgb;
use super::{Material, Mesh, Model};
use crate::error::{Result, ensure};
use crate::files;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const UNSIGNED_SHORT: u32 = 5123;
const VERTICES: Option<u32> = Some(34962);
const INDICES: Option<u32> = Some(34963);

#[derive(Default)]
struct Document {
    buffer: Vec<u8>,
    /// glTF's top-level lists, by their keys.
    lists: BTreeMap<&'static str, Vec<Value>>,
}

impl Model {
    /// The contents of a GLB file with its meshes, materials, images and node tree. Lights and cameras are left out.
    pub fn to_glb(&self) -> Result<Vec<u8>> {
        self.validate()?;
        let mut document = Document::default();
        for image in &self.images {
            let view = document.view(&image.to_png()?, None);
            document.add("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        }
        self.materials.iter().for_each(|material| document.material(&material.fitted_to(self.images.len())));
        let meshes: Vec<Option<usize>> = self.meshes.iter().map(|mesh| document.mesh(mesh, &self.materials)).collect();

        let mut nodes: Vec<(Value, Option<usize>)> =
            self.nodes.iter().map(|node| (json!({ "name": node.name }), node.parent)).collect();
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some((outer, turn)) = transform::divide(&node.transform) {
                nodes[index].0["rotation"] = json!(turn.to_array());
                nodes[index].1 = Some(nodes.len());
                nodes.push((outer, node.parent));
            } else if node.transform != DAffine3::IDENTITY {
                nodes[index].0["matrix"] = json!(DMat4::from(node.transform).to_cols_array());
            }
            match node.mesh.and_then(|mesh| Some((meshes[mesh]?, self.meshes[mesh].origin))) {
                Some((mesh, DVec3::ZERO)) => nodes[index].0["mesh"] = mesh.into(),
                Some((mesh, origin)) => {
                    nodes.push((json!({ "mesh": mesh, "translation": origin.to_array() }), Some(index)))
                }
                None => {}
            }
        }
        let mut children: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
        nodes.iter().enumerate().for_each(|(index, (_, parent))| children.entry(*parent).or_default().push(index));
        for (index, (mut node, _)) in nodes.into_iter().enumerate() {
            children.remove(&Some(index)).into_iter().for_each(|children| node["children"] = children.into());
            document.add("nodes", node);
        }
        document.add("scenes", children.remove(&None).map_or(json!({}), |roots| json!({ "nodes": roots })));
        document.finish()
    }

    /// Writes [`Model::to_glb`] under a temporary name and renames it, so that a failure leaves an earlier file whole.
    pub fn save_glb(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.to_glb()?;
        files::replace(path.as_ref(), |out| out.write_all(&bytes))
    }
}

impl Document {
    fn add(&mut self, list: &'static str, value: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(value);
        list.len() - 1
    }

    fn extension(&mut self, name: &'static str, owner: &mut Value, contents: Value) {
        owner["extensions"][name] = contents;
        if self.lists.get("extensionsUsed").is_none_or(|used| !used.contains(&name.into())) {
            self.add("extensionsUsed", name.into());
        }
    }

    fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// `rest` has the accessor's keys that do not follow from the values.
    fn accessor<T: bytemuck::Pod>(&mut self, values: &[T], target: Option<u32>, mut rest: Value) -> usize {
        (rest["bufferView"], rest["count"]) =
            (self.view(bytemuck::cast_slice(values), target).into(), values.len().into());
        self.add("accessors", rest)
    }

    /// None for one without triangles, which glTF does not allow.
    fn mesh(&mut self, mesh: &Mesh, materials: &[Material]) -> Option<usize> {
        mesh.triangles.first()?;
        let (low, high) = mesh
            .positions
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| (low.min(point.into()), high.max(point.into())));
        let positions =
            json!({ "componentType": FLOAT, "type": "VEC3", "min": low.to_array(), "max": high.to_array() });
        let mut attributes = json!({ "POSITION": self.accessor(&mesh.positions, VERTICES, positions) });
        let normals: Option<Vec<Vec3>> =
            mesh.normals.iter().map(|&normal| Vec3::from(normal).try_normalize()).collect();
        if let Some(normals) = normals.filter(|normals| !normals.is_empty()) {
            attributes["NORMAL"] =
                self.accessor(&normals, VERTICES, json!({ "componentType": FLOAT, "type": "VEC3" })).into();
        }
        // A map needs its set of coordinates, and the second cannot stand without a first.
        let mut used: BTreeSet<u16> = mesh.triangle_materials.iter().copied().collect();
        used.extend(mesh.triangle_materials.is_empty().then_some(0));
        let maps = used.into_iter().flat_map(|material| materials[usize::from(material)].maps()).flatten();
        let given = [&mesh.uvs, &mesh.second_uvs];
        let last_set =
            maps.map(|map| usize::from(map.uses_second_uvs)).max().max(given.iter().rposition(|uvs| !uvs.is_empty()));
        for (set, uvs) in given.into_iter().enumerate().filter(|&(set, _)| Some(set) <= last_set) {
            let uvs = if uvs.is_empty() { &vec![[0.0; 2]; mesh.positions.len()] } else { uvs };
            attributes[format!("TEXCOORD_{set}")] =
                self.accessor(uvs, VERTICES, json!({ "componentType": FLOAT, "type": "VEC2" })).into();
        }
        if !mesh.colors.is_empty() {
            let linear = |value: u8| (65535.0 * linear_from_srgb(f32::from(value) / 255.0)).round() as u16;
            let colors: Vec<[u16; 4]> = mesh
                .colors
                .iter()
                .map(|&[red, green, blue, alpha]| [linear(red), linear(green), linear(blue), 257 * u16::from(alpha)])
                .collect();
            attributes["COLOR_0"] = self
                .accessor(
                    &colors,
                    VERTICES,
                    json!({ "componentType": UNSIGNED_SHORT, "type": "VEC4", "normalized": true }),
                )
                .into();
        }
        let mut by_material: BTreeMap<u16, Vec<u32>> = BTreeMap::new();
        for (index, corners) in mesh.triangles.iter().enumerate() {
            by_material.entry(mesh.triangle_materials.get(index).copied().unwrap_or(0)).or_default().extend(corners);
        }
        // glTF has no way to say that a vertex has none, so a primitive gets them only if all of its vertices have one.
        let unit = |&[x, y, z, sign]: &[f32; 4]| Some(Vec3::new(x, y, z).try_normalize()?.extend(sign.signum()));
        let tangents = Vec::from_iter(mesh.sound_tangents().iter().map(unit));
        let mut of_tangents = None;
        let primitives = by_material.into_iter().map(|(material, indices)| {
            let mut attributes = attributes.clone();
            let has_tangent = |&vertex: &u32| tangents.get(vertex as usize).is_some_and(Option::is_some);
            if attributes.get("NORMAL").is_some() && indices.iter().all(has_tangent) {
                attributes["TANGENT"] = Value::from(*of_tangents.get_or_insert_with(|| {
                    let filled = Vec::from_iter(tangents.iter().map(|tangent| tangent.unwrap_or(Vec3::X.extend(1.0))));
                    self.accessor(&filled, VERTICES, json!({ "componentType": FLOAT, "type": "VEC4" }))
                }));
            }
            let indices = self.accessor(&indices, INDICES, json!({ "componentType": UNSIGNED_INT, "type": "SCALAR" }));
            json!({ "attributes": attributes, "indices": indices, "material": material })
        });
        let primitives: Value = primitives.collect();
        Some(self.add("meshes", json!({ "primitives": primitives })))
    }

    fn finish(mut self) -> Result<Vec<u8>> {
        if !self.buffer.is_empty() {
            self.add("buffers", json!({ "byteLength": self.buffer.len() }));
        }
        let mut root = Value::from_iter(self.lists);
        (root["asset"], root["scene"]) = (json!({ "version": "2.0", "generator": "Scree" }), 0.into());
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks = [(b"JSON", &text), (b"BIN\0", &self.buffer)].into_iter().filter(|(_, bytes)| !bytes.is_empty());
        let length = 12 + chunks.clone().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
        ensure!(u32::try_from(length).is_ok(), "the GLB file would have {length} bytes; the format holds 4 GiB");
        let mut file = [*b"glTF", 2u32.to_le_bytes(), (length as u32).to_le_bytes()].concat();
        chunks.for_each(|(tag, bytes)| {
            [&(bytes.len() as u32).to_le_bytes()[..], tag, bytes].into_iter().for_each(|part| file.extend(part))
        });
        Ok(file)
    }
}
