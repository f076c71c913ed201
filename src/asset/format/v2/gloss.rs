//! The section that holds what materials have beyond those of version 1.

use crate::asset::format::bytes::records;
use crate::asset::format::v1::Map;
use crate::error::{Fault, fault};
use crate::mesh::{Clearcoat, Material, Sheen, Specular, Volume};

records! {
    struct Gloss {
        material: u32,
        ior: f32,
        transmission_map: Option<Map>,
        specular: f32,
        specular_color: [f32; 3],
        specular_map: Option<Map>,
        specular_color_map: Option<Map>,
        coat: f32,
        coat_roughness: f32,
        coat_normal_scale: f32,
        coat_map: Option<Map>,
        coat_roughness_map: Option<Map>,
        coat_normal_map: Option<Map>,
        sheen_color: [f32; 3],
        sheen_roughness: f32,
        sheen_color_map: Option<Map>,
        sheen_roughness_map: Option<Map>,
        thickness: f32,
        attenuation_color: [f32; 3],
        attenuation_distance: f32,
        thickness_map: Option<Map>,
    }
}

impl Gloss {
    /// None for a material that has nothing of the kind.
    #[cfg(feature = "bake")]
    pub fn of(number: usize, material: &Material) -> Option<Self> {
        let kept = |of: &Material| (of.ior, of.transmission_map, of.specular, of.clearcoat, of.sheen, of.volume);
        let (ior, transmission_map, specular, clearcoat, sheen, volume) = kept(material);
        let map = |own: Option<crate::Map>| own.map(super::write::map);
        (kept(material) != kept(&Material::default())).then(|| Self {
            material: number as u32,
            ior,
            transmission_map: map(transmission_map),
            specular: specular.strength,
            specular_color: specular.color,
            specular_map: map(specular.strength_map),
            specular_color_map: map(specular.color_map),
            coat: clearcoat.strength,
            coat_roughness: clearcoat.roughness,
            coat_normal_scale: clearcoat.normal_scale,
            coat_map: map(clearcoat.strength_map),
            coat_roughness_map: map(clearcoat.roughness_map),
            coat_normal_map: map(clearcoat.normal_map),
            sheen_color: sheen.color,
            sheen_roughness: sheen.roughness,
            sheen_color_map: map(sheen.color_map),
            sheen_roughness_map: map(sheen.roughness_map),
            thickness: volume.thickness,
            attenuation_color: volume.attenuation_color,
            attenuation_distance: volume.attenuation_distance,
            thickness_map: map(volume.thickness_map),
        })
    }

    pub fn apply(self, materials: &mut [Material]) -> Result<(), Fault> {
        let material = materials.get_mut(self.material as usize);
        let material = material.ok_or_else(|| fault!("material {} does not exist", self.material))?;
        let map = |map: Option<Map>| map.map(Map::load).transpose();
        material.ior = self.ior;
        material.transmission_map = map(self.transmission_map)?;
        material.specular = Specular {
            strength: self.specular,
            color: self.specular_color,
            strength_map: map(self.specular_map)?,
            color_map: map(self.specular_color_map)?,
        };
        material.clearcoat = Clearcoat {
            strength: self.coat,
            roughness: self.coat_roughness,
            strength_map: map(self.coat_map)?,
            roughness_map: map(self.coat_roughness_map)?,
            normal_map: map(self.coat_normal_map)?,
            normal_scale: self.coat_normal_scale,
        };
        material.sheen = Sheen {
            color: self.sheen_color,
            roughness: self.sheen_roughness,
            color_map: map(self.sheen_color_map)?,
            roughness_map: map(self.sheen_roughness_map)?,
        };
        material.volume = Volume {
            thickness: self.thickness,
            thickness_map: map(self.thickness_map)?,
            attenuation_color: self.attenuation_color,
            attenuation_distance: self.attenuation_distance,
        };
        Ok(())
    }
}
