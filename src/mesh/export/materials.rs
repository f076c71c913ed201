//! Materials and their maps, as glTF has them.

use glam::Vec3;
use serde_json::{Value, json};

use super::Document;
use crate::mesh::{Alpha, Map, Material, Wrap};

impl Document {
    fn texture(&mut self, map: Map) -> Value {
        let [wrap_s, wrap_t] = map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Clamp => 33071,
            Wrap::Mirror => 33648,
        });
        let sampler = self.add(
            "samplers",
            json!({ "wrapS": wrap_s, "wrapT": wrap_t, "magFilter": if map.nearest { 9728 } else { 9729 } }),
        );
        let index = self.add("textures", json!({ "source": map.image, "sampler": sampler }));
        let mut texture = json!({ "index": index, "texCoord": u32::from(map.uses_second_uvs) });
        if map.transform != glam::Affine2::IDENTITY && map.transform.matrix2.determinant() != 0.0 {
            // glTF's angle turns the other way, since v points down.
            let (scale, angle, offset) = map.transform.to_scale_angle_translation();
            self.extension(
                "KHR_texture_transform",
                &mut texture,
                json!({ "scale": scale.to_array(), "rotation": -angle, "offset": offset.to_array() }),
            );
        }
        texture
    }

    /// Adds those of the maps that are there to an object.
    fn with_maps(&mut self, mut owner: Value, maps: &[(&str, Option<Map>)]) -> Value {
        for &(key, map) in maps {
            if let Some(map) = map {
                owner[key] = self.texture(map);
            }
        }
        owner
    }

    pub(super) fn material(&mut self, source: &Material) {
        let strength = Vec3::from(source.emissive).max_element().max(1.0);
        let surface = self.with_maps(
            json!({ "baseColorFactor": source.base_color, "metallicFactor": source.metallic, "roughnessFactor": source.roughness }),
            &[("baseColorTexture", source.base_color_map), ("metallicRoughnessTexture", source.metallic_roughness_map)],
        );
        let mut material = self.with_maps(
            json!({
                "name": source.name,
                "pbrMetallicRoughness": surface,
                "emissiveFactor": (Vec3::from(source.emissive) / strength).to_array(),
                "doubleSided": source.double_sided,
            }),
            &[
                ("normalTexture", source.normal_map),
                ("occlusionTexture", source.occlusion_map),
                ("emissiveTexture", source.emissive_map),
            ],
        );
        set_on_map(&mut material, "normalTexture", "scale", source.normal_scale);
        set_on_map(&mut material, "occlusionTexture", "strength", source.occlusion_strength);
        match source.alpha {
            Alpha::Opaque => {}
            Alpha::Mask(cutoff) => (material["alphaMode"], material["alphaCutoff"]) = ("MASK".into(), cutoff.into()),
            Alpha::Blend => material["alphaMode"] = "BLEND".into(),
        }
        if strength > 1.0 {
            self.extension("KHR_materials_emissive_strength", &mut material, json!({ "emissiveStrength": strength }));
        }
        if source.unlit {
            self.extension("KHR_materials_unlit", &mut material, json!({}));
        }
        self.add_glass(source, &mut material);
        self.add_gloss(source, &mut material);
        self.add("materials", material);
    }

    fn add_glass(&mut self, source: &Material, material: &mut Value) {
        let (volume, plain) = (source.volume, Material::default());
        if source.transmission > 0.0 {
            let factors = json!({ "transmissionFactor": source.transmission });
            let contents = self.with_maps(factors, &[("transmissionTexture", source.transmission_map)]);
            self.extension("KHR_materials_transmission", material, contents);
        }
        if source.ior != plain.ior {
            self.extension("KHR_materials_ior", material, json!({ "ior": source.ior }));
        }
        if volume != plain.volume {
            let factors = json!({ "thicknessFactor": volume.thickness, "attenuationColor": volume.attenuation_color });
            let mut contents = self.with_maps(factors, &[("thicknessTexture", volume.thickness_map)]);
            if volume.attenuation_distance.is_finite() {
                contents["attenuationDistance"] = volume.attenuation_distance.into();
            }
            self.extension("KHR_materials_volume", material, contents);
        }
    }

    fn add_gloss(&mut self, source: &Material, material: &mut Value) {
        let Material { specular, clearcoat, sheen, .. } = *source;
        if specular != Default::default() {
            let contents = self.with_maps(
                json!({ "specularFactor": specular.strength, "specularColorFactor": specular.color }),
                &[("specularTexture", specular.strength_map), ("specularColorTexture", specular.color_map)],
            );
            self.extension("KHR_materials_specular", material, contents);
        }
        if clearcoat != Default::default() {
            let mut contents = self.with_maps(
                json!({ "clearcoatFactor": clearcoat.strength, "clearcoatRoughnessFactor": clearcoat.roughness }),
                &[
                    ("clearcoatTexture", clearcoat.strength_map),
                    ("clearcoatRoughnessTexture", clearcoat.roughness_map),
                    ("clearcoatNormalTexture", clearcoat.normal_map),
                ],
            );
            set_on_map(&mut contents, "clearcoatNormalTexture", "scale", clearcoat.normal_scale);
            self.extension("KHR_materials_clearcoat", material, contents);
        }
        if sheen != Default::default() {
            let contents = self.with_maps(
                json!({ "sheenColorFactor": sheen.color, "sheenRoughnessFactor": sheen.roughness }),
                &[("sheenColorTexture", sheen.color_map), ("sheenRoughnessTexture", sheen.roughness_map)],
            );
            self.extension("KHR_materials_sheen", material, contents);
        }
    }
}

/// If the map is there.
fn set_on_map(owner: &mut Value, map: &str, key: &str, value: f32) {
    if let Some(map) = owner.get_mut(map) {
        map[key] = value.into();
    }
}
