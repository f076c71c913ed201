//! Materials as the shaders read them, and the passes that they call for.

use bytemuck::Zeroable;

use crate::mesh::{Alpha, Map, Material, Opacity};
use crate::render::gpu::layout::*;
use crate::render::gpu::records::{GlossRecord, MapRecord, MaterialRecord, MaterialWithMaps};
use crate::render::streaming::TexturePlace;

/// A blended surface with this alpha is solid, and so is sorted exactly. A lossy image may leave an opaque texel just short of 1.
const NEARLY_OPAQUE: f32 = 0.98;

/// What any of some materials needs. A frame leaves out the passes for the rest.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct MaterialKinds {
    /// Of vertices.
    pub colors: bool,
    pub maps: bool,
    pub masks: bool,
    pub layers: bool,
    /// Emitted light, an occlusion map or no light at all; and of those, the first.
    pub glow: bool,
    pub emission: bool,
    pub gloss: bool,
    /// Glass that shifts or blurs what is behind it.
    pub refraction: bool,
}

impl MaterialKinds {
    pub fn of(material: &Material) -> Self {
        Self {
            colors: false,
            maps: material.has_maps(),
            masks: material.opacity() == Opacity::Masked,
            layers: material.opacity() == Opacity::SeeThrough,
            glow: material.unlit || material.emissive != [0.0; 3] || material.occlusion_map.is_some(),
            emission: material.emissive != [0.0; 3],
            gloss: material.is_glossy(),
            refraction: material.transmission > 0.0 && (material.roughness > 0.0 || material.volume.thickness > 0.0),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            colors: self.colors | other.colors,
            maps: self.maps | other.maps,
            masks: self.masks | other.masks,
            layers: self.layers | other.layers,
            glow: self.glow | other.glow,
            emission: self.emission | other.emission,
            gloss: self.gloss | other.gloss,
            refraction: self.refraction | other.refraction,
        }
    }
}

/// The flags that decide a cluster's raster bin.
pub(crate) fn opacity_flags(material: &Material) -> u32 {
    match material.opacity() {
        Opacity::Solid => 0,
        Opacity::Masked => MATERIAL_MASKED,
        Opacity::SeeThrough => MATERIAL_SEE_THROUGH,
    }
}

/// `flags` are those that the material does not tell. `places` has one for each of the asset's textures.
pub(crate) fn record(material: &Material, flags: u32, places: &[TexturePlace]) -> MaterialWithMaps {
    let maps = material.maps().iter().zip(0..).fold(0, |bits, (map, slot)| bits | u32::from(map.is_some()) << slot);
    let cutoff = if let Alpha::Mask(cutoff) = material.alpha { within(cutoff, 0.0, 2.0) } else { 0.0 };
    let record = MaterialRecord {
        base_color: material.base_color.map(unit),
        metallic: unit(material.metallic),
        roughness: unit(material.roughness),
        normal_scale: within(material.normal_scale, -100.0, 100.0),
        occlusion_strength: unit(material.occlusion_strength),
        emissive: material.emissive.map(|value| within(value, 0.0, 60_000.0)),
        padding: 0,
        flags: maps
            | flags
            | opacity_flags(material)
            | (u32::from(material.double_sided) * MATERIAL_TWO_SIDED)
            | (u32::from(material.is_glossy()) * MATERIAL_GLOSSY)
            | (u32::from(material.unlit || material.emissive != [0.0; 3]) * MATERIAL_SHINES)
            | (u32::from(material.unlit) * MATERIAL_UNLIT)
            | (u32::from(material.alpha == Alpha::Blend) * MATERIAL_BLENDS),
        solid_from: match material.alpha {
            _ if material.transmission > 0.0 => f32::MAX,
            Alpha::Blend => NEARLY_OPAQUE,
            _ => cutoff,
        },
        transmission: unit(material.transmission),
        present_from: cutoff,
    };
    MaterialWithMaps {
        material: record,
        gloss: gloss_record(material),
        maps: material.maps().map(|map| map.map_or(MapRecord::zeroed(), |map| map_record(&map, places[map.image]))),
    }
}

impl MaterialWithMaps {
    /// All that is read of a material that has none.
    pub fn without_maps(&self) -> &[Row] {
        bytemuck::cast_slice(&bytemuck::bytes_of(self)[..std::mem::offset_of!(Self, maps)])
    }
}

fn within(value: f32, low: f32, high: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(low, high) }
}

fn unit(value: f32) -> f32 {
    within(value, 0.0, 1.0)
}

fn gloss_record(material: &Material) -> GlossRecord {
    const VAST: f32 = 1e15;
    let Material { specular, clearcoat, sheen, volume, .. } = material;
    // For glTF an index of 0 is an infinite one.
    let inverse_ior = if material.ior == 0.0 { 0.0 } else { unit(material.ior.recip()) };
    let head_on = ((1.0 - inverse_ior) / (1.0 + inverse_ior)).powi(2);
    let absorption = |left: f32| within(-left.clamp(1e-6, 1.0).log2() / volume.attenuation_distance, 0.0, VAST);
    GlossRecord {
        reflectance: specular.color.map(|factor| within(head_on * factor, 0.0, VAST)),
        specular: unit(specular.strength),
        sheen: sheen.color.map(unit),
        sheen_roughness: unit(sheen.roughness),
        coat: unit(clearcoat.strength),
        coat_roughness: unit(clearcoat.roughness),
        coat_normal_scale: within(clearcoat.normal_scale, -100.0, 100.0),
        inverse_ior,
        absorption: volume.attenuation_color.map(absorption),
        thickness: within(volume.thickness, 0.0, VAST),
    }
}

fn map_record(map: &Map, place: TexturePlace) -> MapRecord {
    let wraps = (map.wrap[0] as u32 | (map.wrap[1] as u32) << 2) << MAP_WRAP_SHIFT;
    MapRecord {
        linear: map.transform.matrix2.to_cols_array(),
        offset: map.transform.translation.into(),
        levels: place.levels,
        flags: place.first_in_tail
            | place.last_level << MAP_LEVEL_BITS
            | wraps
            | (u32::from(map.nearest) * MAP_NEAREST)
            | (u32::from(map.uses_second_uvs) * MAP_SECOND_UVS),
    }
}
