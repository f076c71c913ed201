//! A glTF file's JSON, the GLB container around it, and what it may require of a reader.

use std::io::Read;

use super::document::{Document, Version};
use crate::error::{Fault, ensure, fault};
use crate::import::text;

pub(super) const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

impl Document {
    /// Reads the JSON of a glTF or GLB file, and leaves `reader` at a GLB's next chunk.
    pub fn read(reader: &mut impl Read) -> Result<Self, Fault> {
        let mut start = Vec::new();
        reader.take(12).read_to_end(&mut start)?;
        let json = if start.starts_with(b"glTF") {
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
        let document: Self =
            serde_json::from_str(json.trim_end_matches('\0')).map_err(|e| fault!("not valid glTF: {e}"))?;

        let Version { version, min_version } = &document.asset;
        ensure!(version.starts_with("2."), "its glTF version is {version:?}; version 2 is read");
        if let Some(least) = min_version {
            ensure!(least == "2.0", "it needs a reader of glTF {least:?}; version 2.0 is read");
        }
        for name in &document.extensions_required {
            ensure!(EXTENSIONS.contains(&name.as_str()), "it requires the extension {name:?}, which is not supported");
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
