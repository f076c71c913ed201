//! A glTF file's JSON, the GLB container around it, and what it may require of a reader.

use std::io::Read;

use super::document::{Document, Version};
use crate::error::{Fault, ensure, fault};
use crate::import::text;

pub(super) const EXTENSIONS: &[&str] = &[
    "CESIUM_RTC",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// How the names of Khronos's and multi-vendor extensions that leave the shape alone go on after `KHR_` or `EXT_`.
const TOPICS_OF_LOOK: &[&str] = &["animation_", "blend", "lights_", "materials_", "techniques_", "texture_", "xmp"];

/// A vendor names its extensions as it likes, so only those whose specifications are known count.
const VENDORS_EXTENSIONS_OF_LOOK: &[&str] = &[
    "ADOBE_materials_clearcoat_specular",
    "ADOBE_materials_clearcoat_tint",
    "ADOBE_materials_thin_transparency",
    "CESIUM_primitive_outline",
    "MPEG_texture_video",
    "MSFT_packing_normalRoughnessMetallic",
    "MSFT_packing_occlusionRoughnessMetallic",
    "MSFT_texture_dds",
    "NV_materials_mdl",
];

fn changes_only_the_look(extension: &str) -> bool {
    match extension.split_once('_') {
        Some(("KHR" | "EXT", topic)) => TOPICS_OF_LOOK.iter().any(|start| topic.starts_with(start)),
        _ => VENDORS_EXTENSIONS_OF_LOOK.contains(&extension),
    }
}

fn old_version() -> Fault {
    fault!("it is glTF 1.0, and only glTF 2.0 is read; convert it, for example with gltf-pipeline")
}

/// Version 1 has objects where version 2 has lists, and so does not parse as a [`Document`].
fn is_version_1(json: &str) -> bool {
    serde_json::from_str(json).is_ok_and(|file: serde_json::Value| {
        let version = file["asset"]["version"].to_string();
        version.trim_start_matches('"').starts_with('1') || (version == "null" && file["meshes"].is_object())
    })
}

impl Document {
    /// Reads the JSON of a glTF or GLB file, and leaves `reader` at a GLB's next chunk.
    pub fn read(reader: &mut impl Read) -> Result<Self, Fault> {
        let mut start = Vec::new();
        reader.take(12).read_to_end(&mut start)?;
        let json = if start.starts_with(b"glTF") {
            if start.get(4..8) == Some(&[1, 0, 0, 0]) {
                return Err(old_version());
            }
            ensure!(start.get(4..8) == Some(&[2, 0, 0, 0]), "only version 2 of the GLB container is read");
            read_chunk(reader, b"JSON")?
        } else {
            reader.read_to_end(&mut start)?;
            let mut json = Vec::new();
            crate::files::decode_text(start.as_slice())?.read_to_end(&mut json)?;
            json
        };
        // Some writers pad the chunk with NUL, and some write names in a local code page.
        let json = String::from_utf8_lossy(&json);
        let json = json.trim_end_matches('\0');
        let explain = |error| if is_version_1(json) { old_version() } else { fault!("not valid glTF: {error}") };
        let document: Self = serde_json::from_str(json).map_err(explain)?;

        let Version { version, min_version } = &document.asset;
        ensure!(version.starts_with("2."), "its glTF version is {version:?}; version 2 is read");
        if let Some(least) = min_version {
            ensure!(least == "2.0", "it needs a reader of glTF {least:?}; version 2.0 is read");
        }
        for name in &document.extensions_required {
            ensure!(
                EXTENSIONS.contains(&name.as_str()) || changes_only_the_look(name),
                "it requires the extension {name:?}, which is not supported"
            );
        }
        Ok(document)
    }
}

pub(super) fn read_chunk(reader: &mut impl Read, tag: &[u8; 4]) -> Result<Vec<u8>, Fault> {
    let mut header = [[0; 4]; 2];
    reader.read_exact(header.as_flattened_mut())?;
    ensure!(&header[1] == tag, "the GLB chunk {} is missing", text::quoted(&tag[..]));
    let length = u32::from_le_bytes(header[0]);
    let mut bytes = Vec::new();
    reader.take(length.into()).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() == length as usize,
        "the file ends too early: a chunk has {} of its {length} bytes",
        bytes.len()
    );
    Ok(bytes)
}
