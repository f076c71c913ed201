//! The parts of glTF 2.0's JSON that are read, and the GLB container around it.

use std::collections::BTreeMap;
use std::io::Read;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::error::{Fault, ensure, fault};
use crate::import::text;

/// Extensions that a file may require: they change no geometry, or only its number types.
const HARMLESS_EXTENSIONS: &[&str] = &[
    "KHR_mesh_quantization",
    "KHR_materials_unlit",
    "KHR_texture_transform",
    "KHR_texture_basisu",
    "EXT_texture_webp",
];

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Version,
    extensions_required: Vec<String>,
    pub extensions_used: Vec<String>,
    pub scene: usize,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub textures: Vec<IgnoredAny>,
    pub skins: Vec<IgnoredAny>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Buffer>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Version {
    version: String,
    min_version: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Scene {
    pub nodes: Vec<usize>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Node {
    pub name: String,
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub matrix: Option<[f64; 16]>,
    pub translation: [f64; 3],
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Primitive {
    pub attributes: BTreeMap<String, usize>,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    pub mode: Option<u32>,
    pub targets: Vec<IgnoredAny>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Material {
    pub name: String,
    pub pbr_metallic_roughness: MetallicRoughness,
    pub double_sided: bool,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct MetallicRoughness {
    pub base_color_factor: Option<[f32; 4]>,
    pub metallic_factor: Option<f32>,
    pub roughness_factor: Option<f32>,
    pub metallic_roughness_texture: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: usize,
    pub component_type: u32,
    #[serde(default)]
    pub normalized: bool,
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: usize,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SparsePart {
    pub buffer_view: usize,
    pub byte_offset: usize,
    pub component_type: u32,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct BufferView {
    pub buffer: usize,
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub uri: Option<String>,
}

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
            ensure!(
                HARMLESS_EXTENSIONS.contains(&name.as_str()),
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

/// The entry that an index in the file refers to.
pub(super) fn entry<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T, Fault> {
    list.get(index).ok_or_else(|| fault!("{kind} {index} does not exist; there are {}", list.len()))
}
