//! glTF 2.0 and GLB: the default scene's node tree, its triangles and its materials' factors.

mod accessor;
mod buffers;
mod document;
mod primitive;

use std::io::Read;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use crate::error::{Fault, ensure};
use crate::mesh::{Material, Mesh, Model, Node};
use accessor::Accessors;
use document::{Document, entry};

pub(super) fn read(mut reader: impl Read, path: &Path) -> Result<Model, Fault> {
    let document = Document::read(&mut reader)?;
    let buffers = buffers::load(&document, &mut reader, path)?;
    let accessors = Accessors { document: &document, buffers: &buffers };

    let mut model = Model { nodes: default_scene(&document)?, ..Model::default() };
    model.materials = document.materials.iter().map(material).collect();
    model.materials.push(Material { double_sided: false, ..Material::default() });

    // Only meshes that the scene shows are read.
    let mut kept = vec![None; document.meshes.len()];
    for index in model.nodes.iter_mut().filter_map(|node| node.mesh.as_mut()) {
        let source = entry(&document.meshes, *index, "mesh")?;
        if kept[*index].is_none() {
            let mut mesh = Mesh::default();
            for (number, primitive) in source.primitives.iter().enumerate() {
                primitive::append(primitive, &accessors, &mut mesh)
                    .map_err(|fault| fault.at(format_args!("mesh {index}, primitive {number}")))?;
            }
            model.meshes.push(mesh);
        }
        *index = *kept[*index].get_or_insert(model.meshes.len() - 1);
    }
    warn_of_omissions(&document, path);
    Ok(model)
}

pub(super) fn side_files(mut reader: impl Read, path: &Path) -> Result<Vec<PathBuf>, Fault> {
    let document = Document::read(&mut reader)?;
    let uris = document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    uris.filter_map(|uri| buffers::file_of(uri, path).transpose()).collect()
}

/// The nodes of the default scene, depth first, with the file's mesh indices.
fn default_scene(document: &Document) -> Result<Vec<Node>, Fault> {
    if document.scenes.is_empty() {
        return Ok(Vec::new());
    }
    let roots = &entry(&document.scenes, document.scene, "scene")?.nodes;
    let mut pending: Vec<(usize, Option<usize>)> = roots.iter().rev().map(|&root| (root, None)).collect();
    let mut seen = vec![false; document.nodes.len()];
    let mut nodes = Vec::new();
    while let Some((index, parent)) = pending.pop() {
        let node = entry(&document.nodes, index, "node")?;
        ensure!(!std::mem::replace(&mut seen[index], true), "node {index} is its own ancestor, or has two parents");
        pending.extend(node.children.iter().rev().map(|&child| (child, Some(nodes.len()))));
        nodes.push(Node { name: node.name.clone(), parent, transform: transform(node), mesh: node.mesh });
    }
    Ok(nodes)
}

fn transform(node: &document::Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(matrix));
    }
    let rotation = node.rotation.map_or(DVec4::W, DVec4::from).normalize_or(DVec4::W);
    let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
    DAffine3::from_scale_rotation_translation(scale, DQuat::from_vec4(rotation), node.translation.into())
}

fn material(source: &document::Material) -> Material {
    let factors = &source.pbr_metallic_roughness;
    // Factors that scale a texture are 1 as a rule, and alone would turn everything to metal.
    let textured = factors.metallic_roughness_texture.is_some();
    Material {
        name: source.name.clone(),
        base_color: factors.base_color_factor.unwrap_or([1.0; 4]),
        metallic: if textured { 0.0 } else { factors.metallic_factor.unwrap_or(1.0) },
        roughness: factors.roughness_factor.unwrap_or(1.0),
        double_sided: source.double_sided,
    }
}

fn warn_of_omissions(document: &Document, path: &Path) {
    let primitives = || document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let features = [
        ("points and lines", primitives().any(|primitive| primitive.mode.is_some_and(|mode| mode < 4))),
        ("morph targets", primitives().any(|primitive| !primitive.targets.is_empty())),
        ("skins", !document.skins.is_empty()),
        ("textures", !document.textures.is_empty()),
    ];
    let extensions = document.extensions_used.iter().filter(|name| *name != "KHR_mesh_quantization");
    let left_out: Vec<String> = (features.iter().filter(|(_, present)| *present).map(|(name, _)| name.to_string()))
        .chain(extensions.map(|name| name.escape_debug().to_string()))
        .collect();
    if !left_out.is_empty() {
        log::warn!("{}: left out: {}", path.display(), left_out.join(", "));
    }
}
