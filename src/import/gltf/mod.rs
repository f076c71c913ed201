//! glTF 2.0 and GLB.

mod accessor;
mod attributes;
mod buffers;
mod clips;
mod compression;
mod container;
mod document;
mod materials;
mod nodes;
mod pose;
mod primitive;
mod specular;
mod vertices;

use std::io::Read;
use std::path::PathBuf;

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::companions::Companions;
use super::folder::Folder;
use super::{deformations, sides};
use crate::error::Fault;
use crate::mesh::{Model, Node, in_model_space};
use buffers::Buffers;
use document::{Document, entry};
use nodes::Tree;
use pose::DefaultPose;
use primitive::MeshReader;

pub(super) fn read(mut reader: impl Read, scene: Option<usize>, companions: &mut Companions) -> Result<Model, Fault> {
    let document = Document::read(&mut reader)?;
    let buffers = Buffers::load(&document, &mut reader, companions.folder)?;
    let tree = Tree::of(&document, scene, &mut companions.flaws)?;
    let mut model =
        Model { nodes: tree.nodes.clone(), materials: materials::read(&buffers, companions)?, ..Model::default() };

    let model_from_node: Vec<DAffine3> = in_model_space(&tree.nodes).map(|(_, transform)| transform).collect();

    // Only meshes that the scene shows are read, once for each pose.
    let (mut known, mut meshes) = (FxHashMap::default(), MeshReader::new(&buffers));
    let mut showing = vec![Vec::new(); document.nodes.len()];
    for (place, &index) in tree.sources.iter().enumerate() {
        let node = &document.nodes[index];
        let Some(number) = node.mesh else { continue };
        let source = entry(&document.meshes, number, "mesh")?;
        let weights = node.weights.as_ref().unwrap_or(&source.weights);
        let key = (number, node.skin, node.weights.as_ref().map(|weights| bytemuck::cast_slice::<f32, u32>(weights)));
        let mesh = *known.entry(key).or_insert(model.meshes.len());
        if mesh == model.meshes.len() {
            companions.flaws.place = ("mesh", number as u64);
            let skin = node.skin.map(|skin| tree.joints(skin, &buffers, &mut companions.flaws));
            let (joints, defaults) = skin.transpose()?.unzip();
            let pose = DefaultPose { weights, skin: node.skin, joints: defaults };
            let mut read =
                meshes.read(source, &pose, companions).map_err(|fault| fault.at(format_args!("mesh {number}")))?;
            if let Some((deformation, joints)) = read.deformation.as_mut().zip(joints) {
                deformation.joints = joints;
            }
            let defaults: Vec<DAffine3> = pose.joints.into_iter().flatten().map(DAffine3::from_mat4).collect();
            deformations::align_bind_pose(&mut read, &defaults);
            sides::separate(&mut read, &[], &mut model.materials);
            model.meshes.push(read);
        }
        let name = if model.nodes[place].name.is_empty() { source.name.clone() } else { String::new() };
        let first_added = model.nodes.len();
        match &node.extensions.instancing {
            // Its joints have placed it in the model's space already.
            _ if node.skin.is_some() => model.add_placed_mesh(mesh, place, model_from_node[place], name),
            Some(instancing) => {
                let transforms = nodes::instances(&instancing.attributes, &buffers)
                    .map_err(|fault| fault.at(format_args!("node {index}")))?;
                model.nodes.extend(transforms.map(|transform| Node {
                    name: name.clone(),
                    parent: Some(place),
                    transform,
                    mesh: Some(mesh),
                    ..Node::default()
                }));
            }
            None => {
                model.nodes[place].mesh = Some(mesh);
                model.nodes[place].name.push_str(&name);
            }
        }
        showing[index].extend(model.nodes[place].mesh.map(|_| place).into_iter().chain(first_added..model.nodes.len()));
    }
    model.clips =
        clips::read(&buffers, &clips::Receivers { of_transforms: &tree.places, of_weights: &showing }, companions);
    let center = document.extensions.relative_to.center;
    if center != [0.0; 3] {
        model.transform(&DAffine3::from_translation(center.into()));
    }
    let unknown = document
        .extensions_used
        .iter()
        .chain(&document.extensions_required)
        .filter(|name| !container::EXTENSIONS.contains(&name.as_str()));
    unknown.for_each(|name| companions.omit(name.escape_debug().to_string()));
    Ok(model)
}

pub(super) fn side_files(mut reader: impl Read, folder: Folder) -> Result<Vec<PathBuf>, Fault> {
    let document = Document::read(&mut reader)?;
    let uris = document.buffers.iter().map(|buffer| &buffer.uri).chain(document.images.iter().map(|image| &image.uri));
    let files: std::collections::BTreeSet<PathBuf> =
        uris.flatten().filter_map(|uri| buffers::file_of(uri, folder).ok()?).collect();
    Ok(files.into_iter().collect())
}
