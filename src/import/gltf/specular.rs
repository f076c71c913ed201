//! The specular-glossiness workflow, converted to metallic-roughness.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::document::{Color, Glossiness};
use crate::import::builder::color_byte;
use crate::import::companions::Companions;
use crate::import::maps;
use crate::mesh::color::{linear_from_byte, srgb_from_linear};
use crate::mesh::{Map, Material};

/// What a surface that is no metal reflects head-on.
const DIELECTRIC: f32 = 0.04;

/// Diamond reflects less than this. No image is made for a surface that cannot be a metal.
const BRIGHTEST_DIELECTRIC: f32 = 0.2;

struct Surface {
    base_color: Vec4,
    metallic: f32,
    roughness: f32,
}

impl Surface {
    /// The one that reflects as much in both ways. `diffuse` ends in alpha, and `specular` in glossiness.
    ///
    /// A base colour c with the share m of metal gives the diffuse colour c (1 - m) (1 - DIELECTRIC), and the specular
    /// one DIELECTRIC (1 - m) + c m. Without c, that is a quadratic in m.
    fn like(diffuse: Vec4, specular: Vec4) -> Self {
        let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
        let scattered = diffuse.xyz() * (1.0 - specular.xyz().max_element()).max(0.0) / (1.0 - DIELECTRIC);
        let mirrored = brightness(specular.xyz());
        let (linear, constant) = (brightness(scattered) + mirrored - 2.0 * DIELECTRIC, DIELECTRIC - mirrored);
        let root = ((linear * linear - 4.0 * DIELECTRIC * constant).max(0.0).sqrt() - linear) / (2.0 * DIELECTRIC);
        let metallic = if mirrored > DIELECTRIC { root.clamp(0.0, 1.0) } else { 0.0 };
        let as_dielectric = scattered / (1.0 - metallic).max(1e-4);
        let as_metal = (specular.xyz() - DIELECTRIC * (1.0 - metallic)) / metallic.max(1e-4);
        // Each is only well defined where the surface is mostly of its kind.
        let color = as_dielectric.lerp(as_metal, metallic * metallic).clamp(Vec3::ZERO, Vec3::ONE);
        Self { base_color: color.extend(diffuse.w), metallic, roughness: (1.0 - specular.w).clamp(0.0, 1.0) }
    }
}

/// Replaces the material's base colour, metallic and roughness. `maps` are the diffuse one and the specular one.
pub(super) fn convert(
    source: &Glossiness,
    maps: [Option<Map>; 2],
    material: &mut Material,
    companions: &mut Companions,
) {
    let [diffuse_map, specular_map] = maps;
    let diffuse = Vec4::from_array(Color::or(&source.diffuse_factor, 1.0, &mut companions.flaws));
    let mut specular = Vec3::from_array(Color::or(&source.specular_factor, 1.0, &mut companions.flaws))
        .extend(source.glossiness_factor.unwrap_or(1.0));
    if source.specular_glossiness_texture.is_some() && specular_map.is_none() {
        // Without their map, the factors would make a mirror of everything.
        specular = Vec3::splat(DIELECTRIC).extend(1.0 - Material::default().roughness);
    }
    let plain = Surface::like(diffuse, specular);
    material.base_color = plain.base_color.into();
    material.metallic = plain.metallic;
    material.roughness = plain.roughness;
    material.base_color_map = diffuse_map;
    material.metallic_roughness_map = None;
    // A dielectric's base colour is in proportion to its diffuse one, so that map serves as it is.
    if specular_map.is_none() && specular.xyz().max_element() <= BRIGHTEST_DIELECTRIC {
        return;
    }
    let Some(layout) = diffuse_map.or(specular_map) else { return };

    let surface = |pixels: [[u8; 4]; 2]| {
        let [of_diffuse, of_specular] = pixels.map(|[red, green, blue, alpha]| {
            Vec3::from([red, green, blue].map(linear_from_byte)).extend(f32::from(alpha) / 255.0)
        });
        Surface::like(diffuse * of_diffuse, specular * of_specular)
    };
    let byte = |value: f32| color_byte(value.into());
    let colors = maps::merged(&format!("colour {diffuse} {}", specular.xyz()), maps, companions, |pixels| {
        let color = surface(pixels).base_color;
        color.xyz().map(srgb_from_linear).extend(color.w).to_array().map(byte)
    });
    // Without a map of glossiness, the factor alone gives the roughness, and materials that differ in that share their images.
    let glossiness = specular_map.map(|_| specular.w);
    let finishes =
        maps::merged(&format!("finish {diffuse} {} {glossiness:?}", specular.xyz()), maps, companions, |pixels| {
            let Surface { metallic, roughness, .. } = surface(pixels);
            [255, glossiness.map_or(255, |_| byte(roughness)), byte(metallic), 255]
        });
    if let Some((colors, finishes)) = colors.zip(finishes) {
        material.base_color = [1.0; 4];
        material.metallic = 1.0;
        material.roughness = glossiness.map_or(plain.roughness, |_| 1.0);
        material.base_color_map = Some(Map { image: colors, ..layout });
        material.metallic_roughness_map = Some(Map { image: finishes, ..layout });
    }
}
