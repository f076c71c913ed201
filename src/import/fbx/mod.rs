//! Autodesk FBX, binary and text, through ufbx. Models come in metres with +Y up, and skins in their default pose.

mod geometry;
mod materials;
mod motion;

use std::io::Read;
use std::path::PathBuf;

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::companions::Companions;
use super::folder::Folder;
use super::{repairs, sides};
use crate::error::{Fault, ensure, fault};
use crate::mesh::{Model, Node};
use materials::Materials;
use motion::affine;

/// Its arrays are compressed. A file may take this many bytes in memory, and this many more for each of its own.
const FREE_BYTES: usize = 128 << 20;
const MOST_EXPANSION: usize = 100;

/// Also gives the bytes that the file may take in memory.
fn load(mut reader: impl Read, reads_geometry: bool) -> Result<(ufbx::SceneRoot, usize), Fault> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    if !bytes.starts_with(b"Kaydara") {
        let mut text = Vec::new();
        crate::files::decode_text(bytes.as_slice())?.read_to_end(&mut text)?;
        ensure!(has_closed_braces(&text), "the file ends too early, or is not FBX: a brace is left open");
        bytes = text;
    }
    let memory_limit = bytes.len().saturating_mul(MOST_EXPANSION).saturating_add(FREE_BYTES);
    let limited = || ufbx::AllocatorOpts { memory_limit, ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: limited(),
        result_allocator: limited(),
        file_format: ufbx::FileFormat::Fbx,
        ignore_geometry: !reads_geometry,
        ignore_animation: !reads_geometry,
        evaluate_skinning: reads_geometry,
        use_blender_pbr_material: true,
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        ..Default::default()
    };
    let scene = ufbx::load_memory(&bytes, options).map_err(|error| match error.type_ {
        ufbx::ErrorType::MemoryLimit => {
            fault!("it would take more than {} MiB, far more than a file of its size can hold", memory_limit >> 20)
        }
        ufbx::ErrorType::Unknown => fault!("not valid FBX: it is damaged or cut short"),
        _ => fault!("not valid FBX: {}", format!("{} {}", error.description, error.info().escape_debug()).trim_end()),
    })?;
    // Any text parses, as a file without contents.
    ensure!(scene.elements.len() > 1, "not an FBX file, or one without any object");
    Ok((scene, memory_limit))
}

/// ufbx takes text that ends between two lines as whole.
fn has_closed_braces(text: &[u8]) -> bool {
    let (mut open, mut is_string, mut is_comment) = (0i64, false, false);
    for &byte in text {
        match byte {
            b'\n' | b'\r' => (is_string, is_comment) = (false, false),
            _ if is_comment => {}
            b'"' => is_string = !is_string,
            _ if is_string => {}
            b';' => is_comment = true,
            b'{' => open += 1,
            b'}' => open -= 1,
            _ => {}
        }
    }
    open <= 0
}

pub(super) fn read(reader: impl Read, companions: &mut Companions) -> Result<Model, Fault> {
    let (scene, memory_limit) = load(reader, true)?;
    let (mut model, mut materials, mut known) = (Model::default(), Materials::default(), FxHashMap::default());
    let mut pending: Vec<(&ufbx::Node, Option<usize>, DAffine3)> = vec![(&scene.root_node, None, DAffine3::IDENTITY)];
    let (mut places, mut showing, mut sources) = (motion::Places::default(), Vec::new(), Vec::new());
    while let Some((node, parent, model_from_parent)) = pending.pop() {
        let place = model.nodes.len();
        places.insert(node.element.typed_id, place);
        let name = node.element.name.to_string();
        model.nodes.push(Node { name, parent, transform: affine(&node.node_to_parent), ..Node::default() });
        let model_from_node = model_from_parent * model.nodes[place].transform;
        pending.extend(node.children.iter().rev().map(|child| (&**child, Some(place), model_from_node)));
        if node.light.is_some() || node.camera.is_some() {
            companions.omit("lights and cameras");
        }
        let Some(source) = node.mesh.as_deref().filter(|mesh| mesh.num_faces > 0) else { continue };
        if !node.visible {
            companions.omit("hidden meshes");
            continue;
        }
        // Each instance may have materials of its own.
        let numbers = materials.of(node, source, &mut model.materials, companions)?;
        let mesh = *known.entry((source.element.element_id, numbers.clone())).or_insert(model.meshes.len());
        if mesh == model.meshes.len() {
            let (mut read, continues_face, corners) = geometry::read(source, &numbers, companions)
                .map_err(|fault| fault.at(format_args!("the mesh of {:?}", &*node.element.name)))?;
            materials.spread_over_udim_sets(node, source, &numbers, &mut read, &mut model.materials, companions)?;
            // They follow the first texture coordinates as those are stored.
            let mut normal_maps = numbers.iter().filter_map(|&number| model.materials[usize::from(number)].normal_map);
            if normal_maps.any(|map| map.uses_second_uvs || !is_only_scaled(map.transform.matrix2)) {
                read.tangents.clear();
            }
            sides::separate(&mut read, &continues_face, &mut model.materials);
            model.meshes.push(read);
            sources.push((source, corners));
        }
        let shown = Node { mesh: Some(mesh), ..Node::default() };
        if !source.skinned_is_local {
            // Its bones have placed it in the model's space already.
            model.add_placed_mesh(mesh, place, model_from_node, String::new());
        } else if node.has_geometry_transform {
            model.nodes.push(Node { parent: Some(place), transform: affine(&node.geometry_to_node), ..shown });
        } else {
            model.nodes[place].mesh = shown.mesh;
        }
        showing.push((model.nodes.len() - 1, source));
    }
    // Only now are all bones' nodes known.
    for (mesh, (source, corners)) in model.meshes.iter_mut().zip(sources) {
        motion::deform(mesh, source, &corners, &places, companions);
    }
    model.clips = motion::clips(&scene, &places, &showing, memory_limit, companions);
    if !scene.nurbs_surfaces.is_empty() {
        companions.omit("free-form curves and surfaces");
    }
    repairs::prefer_textures(&mut model.meshes, &model.materials);
    Ok(model)
}

pub(super) fn side_files(reader: impl Read, folder: Folder) -> Result<Vec<PathBuf>, Fault> {
    let (scene, _) = load(reader, false)?;
    let images = scene.textures.iter().filter_map(|texture| materials::files_of(texture, folder));
    Ok(folder.paths_of(images).into_iter().collect())
}

fn is_only_scaled(matrix: glam::Mat2) -> bool {
    let [across, sideways, other_sideways, down] = matrix.to_cols_array();
    across > 0.0 && down > 0.0 && sideways == 0.0 && other_sideways == 0.0
}
