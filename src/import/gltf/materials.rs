//! A glTF's materials and their images.

use glam::{Affine2, Vec2};
use rustc_hash::FxHashMap;

use super::buffers::{self, Buffers};
use super::document::{self, Color, TextureUse};
use super::specular;
use crate::error::{Fault, fault};
use crate::import::companions::Companions;
use crate::mesh::{Alpha, Clearcoat, Map, Material, Sheen, Specular, Volume, Wrap};

const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

struct Loader<'a, 'b> {
    buffers: &'a Buffers<'a>,
    companions: &'a mut Companions<'b>,
    /// From the file's images to the model's.
    images: FxHashMap<usize, Option<usize>>,
}

/// The file's own materials, and then those for primitives that have none: without vertex colours, and with them.
pub(super) fn read(buffers: &Buffers, companions: &mut Companions) -> Result<Vec<Material>, Fault> {
    let mut loader = Loader { buffers, companions, images: FxHashMap::default() };
    let own = buffers.document.materials.iter().enumerate().map(|(index, source)| {
        loader.companions.flaws.place = ("material", index as u64);
        loader.material(source).map_err(|fault| fault.at(format_args!("material {index}")))
    });
    let plain = Material { double_sided: false, ..Material::default() };
    own.chain([plain.clone(), Material { base_color: [1.0; 4], ..plain }].map(Ok)).collect()
}

impl Loader<'_, '_> {
    fn material(&mut self, source: &document::Material) -> Result<Material, Fault> {
        let (factors, extensions) = (&source.pbr_metallic_roughness, &source.extensions);
        let mut material = Material {
            name: source.name.clone(),
            base_color: Color::or(&factors.base_color_factor, 1.0, &mut self.companions.flaws),
            metallic: factors.metallic_factor.unwrap_or(1.0),
            roughness: factors.roughness_factor.unwrap_or(1.0),
            emissive: Color::or(&source.emissive_factor, 0.0, &mut self.companions.flaws)
                .map(|factor| factor * extensions.emission.emissive_strength.unwrap_or(1.0)),
            alpha: match source.alpha_mode.as_str() {
                "MASK" => Alpha::Mask(source.alpha_cutoff.unwrap_or(0.5)),
                "BLEND" => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            transmission: extensions.transmission.transmission_factor,
            double_sided: source.double_sided,
            unlit: extensions.unlit.is_some(),
            base_color_map: self.map(&factors.base_color_texture)?,
            metallic_roughness_map: self.map(&factors.metallic_roughness_texture)?,
            normal_map: self.map(&source.normal_texture)?,
            normal_scale: source.normal_texture.as_ref().and_then(|used| used.scale).unwrap_or(1.0),
            occlusion_map: self.map(&source.occlusion_texture)?,
            occlusion_strength: source.occlusion_texture.as_ref().and_then(|used| used.strength).unwrap_or(1.0),
            emissive_map: self.map(&source.emissive_texture)?,
            ..self.gloss(extensions)?
        };
        // A factor that scales a map is 1 as a rule. Alone it would turn everything to metal, or make it glow.
        if factors.metallic_roughness_texture.is_some() && material.metallic_roughness_map.is_none() {
            material.metallic = 0.0;
        }
        if source.emissive_texture.is_some() && material.emissive_map.is_none() {
            material.emissive = [0.0; 3];
        }
        if let Some(glossy) = extensions.glossiness.as_ref().filter(|_| factors.base_color_texture.is_none()) {
            let maps = [self.map(&glossy.diffuse_texture)?, self.map(&glossy.specular_glossiness_texture)?];
            specular::convert(glossy, maps, &mut material, self.companions);
        }
        Ok(material)
    }

    /// The default material, with what these extensions say of its shine and its glass.
    fn gloss(&mut self, extensions: &document::MaterialExtensions) -> Result<Material, Fault> {
        let document::MaterialExtensions { transmission, ior, specular, clearcoat, sheen, volume, .. } = extensions;
        let plain = Material::default();
        Ok(Material {
            transmission_map: self.map(&transmission.transmission_texture)?,
            ior: ior.ior.unwrap_or(plain.ior),
            specular: Specular {
                strength: specular.specular_factor.unwrap_or(1.0),
                color: Color::or(&specular.specular_color_factor, 1.0, &mut self.companions.flaws),
                strength_map: self.map(&specular.specular_texture)?,
                color_map: self.map(&specular.specular_color_texture)?,
            },
            clearcoat: Clearcoat {
                strength: clearcoat.clearcoat_factor,
                roughness: clearcoat.clearcoat_roughness_factor,
                strength_map: self.map(&clearcoat.clearcoat_texture)?,
                roughness_map: self.map(&clearcoat.clearcoat_roughness_texture)?,
                normal_map: self.map(&clearcoat.clearcoat_normal_texture)?,
                normal_scale: clearcoat.clearcoat_normal_texture.as_ref().and_then(|used| used.scale).unwrap_or(1.0),
            },
            sheen: Sheen {
                color: Color::or(&sheen.sheen_color_factor, 0.0, &mut self.companions.flaws),
                roughness: sheen.sheen_roughness_factor,
                color_map: self.map(&sheen.sheen_color_texture)?,
                roughness_map: self.map(&sheen.sheen_roughness_texture)?,
            },
            volume: Volume {
                thickness: volume.thickness_factor,
                thickness_map: self.map(&volume.thickness_texture)?,
                attenuation_color: Color::or(&volume.attenuation_color, 1.0, &mut self.companions.flaws),
                // Exporters write 0 for none, though glTF does not allow it.
                attenuation_distance: volume
                    .attenuation_distance
                    .filter(|&distance| distance > 0.0)
                    .unwrap_or(f32::INFINITY),
            },
            ..plain
        })
    }

    fn map(&mut self, used: &Option<TextureUse>) -> Result<Option<Map>, Fault> {
        let (Some(used), document) = (used, self.buffers.document) else { return Ok(None) };
        let Some(texture) = self.entry(&document.textures, used.index, "texture") else { return Ok(None) };
        let transform = &used.extensions.transform;
        let set = transform.tex_coord.unwrap_or(used.tex_coord);
        let sources = [texture.source, texture.extensions.webp.source, texture.extensions.basis.source];
        let image = sources.into_iter().flatten().find_map(|source| self.image(source).transpose()).transpose()?;
        if set > 1 {
            self.companions.omit("maps on a third set of texture coordinates");
        }
        let sampler = texture.sampler.and_then(|index| self.entry(&document.samplers, index, "sampler"));
        let wrap = |mode| match mode {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        Ok(image.filter(|_| set <= 1).map(|image| Map {
            image,
            uses_second_uvs: set == 1,
            // Anticlockwise, where v runs down.
            transform: Affine2::from_scale_angle_translation(
                transform.scale.map_or(Vec2::ONE, Vec2::from),
                -transform.rotation,
                transform.offset.into(),
            ),
            wrap: sampler.map_or([0; 2], |sampler| [sampler.wrap_s, sampler.wrap_t]).map(wrap),
            nearest: sampler.is_some_and(|sampler| sampler.mag_filter == NEAREST),
        }))
    }

    /// One that does not exist is left out.
    fn entry<'list, T>(&mut self, list: &'list [T], index: usize, kind: &str) -> Option<&'list T> {
        if index >= list.len() {
            self.companions.omit(format!("{kind} {index}, which does not exist"));
        }
        list.get(index)
    }

    fn image(&mut self, index: usize) -> Result<Option<usize>, Fault> {
        if let Some(&known) = self.images.get(&index) {
            return Ok(known);
        }
        let Some(source) = self.entry(&self.buffers.document.images, index, "image") else { return Ok(None) };
        let name = index.to_string();
        let image = match (&source.uri, source.buffer_view) {
            (_, Some(view)) if view < self.buffers.document.buffer_views.len() => {
                let bytes = self.buffers.view(view)?;
                self.buffers.spend(bytes.len(), 1)?;
                self.companions.image(&name, Ok(bytes.to_vec()))
            }
            (Some(uri), _) => match buffers::file_of(uri, self.companions.folder) {
                Ok(Some(path)) => self.companions.image_file(path),
                other => self.companions.image(&name, other.and_then(|_| buffers::data_of(uri))),
            },
            _ => self.companions.image(&name, Err(fault!("image {index} has no data"))),
        }?;
        self.images.insert(index, image);
        Ok(image)
    }
}
