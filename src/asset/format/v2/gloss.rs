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
