//! The parts of glTF 2.0's JSON that are read.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::{Fault, fault};
use crate::import::flaws::{BAD_COLOR, Flaws};

/// Declares objects all of whose keys may be absent.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Deserialize, Default)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name {
            $($(#[$attribute])* pub $field: $type,)*
        }
    )*};
}

pub(super) type Attributes = BTreeMap<String, usize>;

/// Of something optional. Writers put -1 for none, which becomes an index that no list has.
#[derive(Clone, Copy, Deserialize)]
#[serde(from = "i64")]
pub(super) struct Index(pub usize);

impl From<i64> for Index {
    fn from(index: i64) -> Self {
        Self(usize::try_from(index).unwrap_or(usize::MAX))
    }
}

fn attributes<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Attributes, D::Error> {
    let indices = BTreeMap::<String, Index>::deserialize(source)?;
    Ok(indices.into_iter().map(|(name, Index(index))| (name, index)).collect())
}

/// A factor, of any length. JavaScript writes null for NaN.
#[derive(Deserialize)]
pub(super) struct Color(Vec<Option<f32>>);

impl Color {
    /// `default` stands in for each channel that is flawed.
    pub fn or<const N: usize>(color: &Option<Self>, default: f32, flaws: &mut Flaws) -> [f32; N] {
        let Some(Self(channels)) = color else { return [default; N] };
        let channel = |index: usize| channels.get(index).copied().flatten().filter(|value| value.is_finite());
        if channels.len() != N || (0..N).any(|index| channel(index).is_none()) {
            flaws.note(BAD_COLOR);
        }
        std::array::from_fn(|index| channel(index).unwrap_or(default))
    }
}

objects! {
    Document {
        asset: Version,
        extensions_required: Vec<String>,
        extensions_used: Vec<String>,
        extensions: DocumentExtensions,
        scene: usize,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        cameras: Vec<Camera>,
        skins: Vec<Skin>,
        /// Read one by one, so that a flawed one costs only itself.
        animations: serde_json::Value,
        meshes: Vec<Mesh>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
    }
    Version { version: String, min_version: Option<String> }
    DocumentExtensions { #[serde(rename = "KHR_lights_punctual")] punctual: Lights, #[serde(rename = "CESIUM_RTC")] relative_to: Center }
    Center { center: [f64; 3] }
    Lights { lights: Vec<Light> }
    Light { #[serde(rename = "type")] kind: String, color: Option<[f32; 3]>, intensity: Option<f32>, range: Option<f32>, spot: Spot }
    Spot { inner_cone_angle: f32, outer_cone_angle: Option<f32> }

    Scene { nodes: Vec<usize> }
    Node {
        name: String,
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        weights: Option<Vec<f32>>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Option<NodeLight>,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
    }
    NodeLight { light: usize }
    Instancing { attributes: Attributes }
    Camera { perspective: Option<Lens>, orthographic: Option<Lens> }
    Lens { yfov: f64, ymag: f64, znear: f64 }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }

    Animation { name: String, channels: Vec<Channel>, samplers: Vec<Keys> }
    Channel { sampler: usize, target: ChannelTarget }
    ChannelTarget { node: Option<usize>, path: String }
    Keys { input: usize, output: usize, interpolation: Option<String> }
    Mesh { name: String, primitives: Vec<Primitive>, weights: Vec<f32> }
    Primitive {
        #[serde(deserialize_with = "attributes")] attributes: Attributes,
        indices: Option<usize>,
        material: Option<Index>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco> }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32> }

    Material {
        name: String,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>,
        emissive_factor: Option<Color>,
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: Option<Color>,
        base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureUse>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_ior")] ior: Ior,
        #[serde(rename = "KHR_materials_specular")] specular: Specular,
        #[serde(rename = "KHR_materials_clearcoat")] clearcoat: Clearcoat,
        #[serde(rename = "KHR_materials_sheen")] sheen: Sheen,
        #[serde(rename = "KHR_materials_volume")] volume: Volume,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossiness: Option<Glossiness>,
    }
    Emission { emissive_strength: Option<f32> }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureUse> }
    Ior { ior: Option<f32> }
    Specular {
        specular_factor: Option<f32>,
        specular_texture: Option<TextureUse>,
        specular_color_factor: Option<Color>,
        specular_color_texture: Option<TextureUse>,
    }
    Clearcoat {
        clearcoat_factor: f32,
        clearcoat_texture: Option<TextureUse>,
        clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Option<TextureUse>,
        clearcoat_normal_texture: Option<TextureUse>,
    }
    Sheen {
        sheen_color_factor: Option<Color>,
        sheen_color_texture: Option<TextureUse>,
        sheen_roughness_factor: f32,
        sheen_roughness_texture: Option<TextureUse>,
    }
    Volume {
        thickness_factor: f32,
        thickness_texture: Option<TextureUse>,
        attenuation_color: Option<Color>,
        attenuation_distance: Option<f32>,
    }
    Glossiness {
        diffuse_factor: Option<Color>,
        diffuse_texture: Option<TextureUse>,
        specular_factor: Option<Color>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureUse>,
    }
    TextureUse { index: usize, tex_coord: u32, scale: Option<f32>, strength: Option<f32>, extensions: TextureUseExtensions }
    TextureUseExtensions { #[serde(rename = "KHR_texture_transform")] transform: TextureTransform }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<u32> }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "KHR_texture_basisu")] basis: TextureSource,
        #[serde(rename = "EXT_texture_webp")] webp: TextureSource,
    }
    TextureSource { source: Option<usize> }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32 }
    Image { uri: Option<String>, buffer_view: Option<usize> }

    BufferView { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize>, extensions: MeshoptExtension }
    Buffer { uri: Option<String>, extensions: MeshoptExtension }
    MeshoptExtension { #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Option<Meshopt> }
    Meshopt { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize, count: usize, mode: String, filter: String, fallback: bool }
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

/// The entry that an index in the file refers to.
pub(super) fn entry<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T, Fault> {
    list.get(index).ok_or_else(|| fault!("{kind} {index} does not exist; there are {}", list.len()))
}
