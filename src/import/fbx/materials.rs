//! An FBX file's materials, in the physical terms that ufbx gives to each exporter's own.

use glam::{Affine2, Vec3};
use rustc_hash::FxHashMap;

use crate::error::{Fault, fault};
use crate::import::companions::Companions;
use crate::import::folder::{Folder, ImageFiles};
use crate::import::{maps, udim};
use crate::mesh::{Alpha, Map, Material, Mesh, Wrap};

#[derive(Default)]
pub(super) struct Materials {
    /// By the file's material, and by what of a mesh it depends on: whether that has colours, and its sets of texture coordinates.
    numbers: FxHashMap<(Option<u32>, bool, Vec<String>), u16>,
    /// By the number of the file that it was.
    embedded: FxHashMap<u32, Option<usize>>,
    udim_sets: udim::Sets,
}

impl Materials {
    /// The model's number for each of a node's slots; or for a plain material, if it has none.
    pub fn of(
        &mut self,
        node: &ufbx::Node,
        mesh: &ufbx::Mesh,
        all: &mut Vec<Material>,
        companions: &mut Companions,
    ) -> Result<Vec<u16>, Fault> {
        let sets: Vec<String> = uv_sets(mesh);
        let colors = &mesh.vertex_color;
        let is_painted = colors.exists && colors.values.iter().any(|color| color.x.min(color.y).min(color.z) < 1.0);
        let mut numbers = Vec::new();
        for slot in 0..node.materials.len().max(1) {
            let source = node.materials.get(slot).map(|material| &**material);
            let key = (source.map(|source| source.element.element_id), is_painted, sets.clone());
            if !self.numbers.contains_key(&key) {
                let number = u16::try_from(all.len()).map_err(|_| fault!("it has more than 65,536 materials"))?;
                let mut material =
                    source.map_or(Ok(Material::default()), |source| self.read(source, &sets, companions))?;
                self.udim_sets.note(number, companions);
                // The programs that write vertex colours show them in place of a grey default.
                let [red, green, blue, _] = material.base_color;
                let is_default_grey = red == green && green == blue && red >= 0.35;
                if is_painted && (source.is_none() || is_default_grey) {
                    material.base_color[..3].fill(1.0);
                }
                all.push(material);
                self.numbers.insert(key.clone(), number);
            }
            numbers.push(self.numbers[&key]);
        }
        Ok(numbers)
    }

    /// `read` is what has become of the node's mesh, and `numbers` are those of its slots.
    pub fn spread_over_udim_sets(
        &mut self,
        node: &ufbx::Node,
        mesh: &ufbx::Mesh,
        numbers: &[u16],
        read: &mut Mesh,
        all: &mut Vec<Material>,
        companions: &mut Companions,
    ) -> Result<(), Fault> {
        let mut udim_sets = std::mem::take(&mut self.udim_sets);
        udim_sets.apply(read, all, companions, |number, companions| {
            let source = numbers.iter().position(|&own| own == number).and_then(|slot| node.materials.get(slot));
            source.map_or(Ok(Material::default()), |source| self.read(source, &uv_sets(mesh), companions))
        })?;
        self.udim_sets = udim_sets;
        Ok(())
    }

    fn read(
        &mut self,
        source: &ufbx::Material,
        sets: &[String],
        companions: &mut Companions,
    ) -> Result<Material, Fault> {
        let (own, plain) = (&source.pbr, Material::default());
        let mut map = |of: &ufbx::MaterialMap| self.map(of, sets, companions);
        let (diffuse, emissive_map) = (map(&own.base_color)?, map(&own.emission_color)?);
        let (metallic, roughness) = (map(&own.metalness)?, map(&own.roughness)?);
        let (bump, occlusion_map) = (map(&own.normal_map)?.or(map(&source.fbx.bump)?), map(&own.ambient_occlusion)?);
        // Exporters link the base colour's own image here to say that its alpha counts.
        let opacity = map(&own.opacity)?.or(map(&source.fbx.transparency_color)?);
        let opacity = opacity.filter(|opacity| diffuse.is_none_or(|diffuse| diffuse.image != opacity.image));
        let (base_color_map, alpha) = maps::with_alpha(diffuse, opacity, companions);

        let base_color = diffuse
            .map(|_| Vec3::ONE)
            .or(color(&own.base_color).map(|color| color * factor(&own.base_factor).unwrap_or(1.0)));
        let clear = color(&own.transmission_color).map_or(0.0, |color| color.element_sum() / 3.0)
            * factor(&own.transmission_factor).unwrap_or(0.0);
        // Some write full transparency for an opaque material.
        let cover = factor(&own.opacity)
            .or(Some(1.0 - clear))
            .filter(|&cover| cover > 0.0 && opacity.is_none())
            .unwrap_or(1.0)
            .min(1.0);
        let emission = emissive_map.map(|_| Vec3::ONE).or(color(&own.emission_color)).unwrap_or_default();
        let share = |map: Option<Map>, of| map.map(|_| 1.0).or(factor(of)).map(|share: f32| share.clamp(0.0, 1.0));
        Ok(Material {
            name: source.element.name.to_string(),
            base_color: base_color
                .unwrap_or(Vec3::from_slice(&plain.base_color))
                .clamp(Vec3::ZERO, Vec3::ONE)
                .extend(cover)
                .into(),
            alpha: if cover < 1.0 { Alpha::Blend } else { alpha },
            metallic: share(metallic, &own.metalness).unwrap_or(0.0),
            roughness: share(roughness, &own.roughness).unwrap_or(plain.roughness),
            emissive: (emission * factor(&own.emission_factor).unwrap_or(1.0)).clamp(Vec3::ZERO, Vec3::MAX).into(),
            base_color_map,
            emissive_map,
            occlusion_map,
            metallic_roughness_map: maps::metallic_roughness(metallic, roughness, companions),
            normal_map: bump.filter(|map| maps::holds_normals(map, companions)),
            ..plain
        })
    }

    /// `sets` names the mesh's texture coordinates.
    fn map(
        &mut self,
        of: &ufbx::MaterialMap,
        sets: &[String],
        companions: &mut Companions,
    ) -> Result<Option<Map>, Fault> {
        let Some(linked) = of.texture.as_deref().filter(|_| of.texture_enabled && !sets.is_empty()) else {
            return Ok(None);
        };
        if linked.file_textures.len() != 1 {
            companions.omit("procedural textures, and all but one layer of layered ones");
        }
        let Some(texture) = linked.file_textures.first() else { return Ok(None) };
        let ufbx::Matrix { m00, m10, m01, m11, m03, m13, .. } = texture.texture_to_uv;
        let transform = Affine2::from_cols_array(&[m00, m10, m01, m11, m03, m13].map(|value| value as f32));
        // The file's v runs up.
        let flip = Affine2::from_cols_array(&[1.0, 0.0, 0.0, -1.0, 0.0, 1.0]);
        let transform =
            Some(flip * transform * flip).filter(|transform| texture.has_uv_transform && transform.is_finite());
        let map = Map {
            uses_second_uvs: sets.iter().position(|set| *set == *texture.uv_set) == Some(1),
            transform: transform.unwrap_or_default(),
            wrap: [texture.wrap_u, texture.wrap_v]
                .map(|wrap| if wrap == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
            ..Map::new(0)
        };
        let image = match files_of(texture, companions.folder) {
            Some(files) => return udim::load(&files, map, companions),
            None if self.embedded.contains_key(&texture.file_index) => self.embedded[&texture.file_index],
            None => {
                let name = texture.relative_filename.rsplit(['/', '\\']).next().unwrap_or_default();
                let image = companions.image(name, Ok(texture.content.to_vec()))?;
                self.embedded.extend(texture.has_file.then_some((texture.file_index, image)));
                image
            }
        };
        Ok(image.map(|image| Map { image, ..map }))
    }
}

fn uv_sets(mesh: &ufbx::Mesh) -> Vec<String> {
    mesh.uv_sets.iter().take(2).map(|set| set.name.to_string()).collect()
}

/// None for one that is embedded, or has no name.
pub(super) fn files_of(texture: &ufbx::Texture, folder: Folder) -> Option<ImageFiles> {
    let names = [&*texture.relative_filename, &*texture.absolute_filename];
    let names: Vec<&str> = names.into_iter().filter(|name| !name.is_empty() && texture.content.is_empty()).collect();
    folder.locate_image(&[folder.mesh_file], &names)
}

fn factor(of: &ufbx::MaterialMap) -> Option<f32> {
    Some(of.value_vec4.x as f32).filter(|value| of.has_value && value.is_finite())
}

fn color(of: &ufbx::MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = of.value_vec4;
    Some(glam::DVec3::new(x, y, z).as_vec3()).filter(|color| of.has_value && color.is_finite())
}
