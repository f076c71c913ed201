//! A 3MF mesh. Each corner names an entry in a group of properties: a material, a colour or a texture coordinate.

use std::collections::hash_map::Entry;

use glam::{DVec3, Vec3};
use lib3mf_core::model::{self as file, Color, ResourceCollection, ResourceId};
use rustc_hash::FxHashMap;

use super::package::Package;
use crate::error::{Fault, ensure, fault};
use crate::import::builder::MeshBuilder;
use crate::import::companions::Companions;
use crate::import::flaws::BAD_COLOR;
use crate::import::text;
use crate::mesh::color::linear_from_byte;
use crate::mesh::{Alpha, Map, Material, Mesh};

/// What a triangle's material is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Look {
    Plain,
    VertexColors,
    /// An entry of a group of base materials.
    Base(ResourceId, usize),
    Texture(ResourceId),
}

#[derive(Clone, Copy)]
struct Property {
    look: Look,
    color: Option<[u8; 4]>,
    uv: Option<[f32; 2]>,
}

const PLAIN: Property = Property { look: Look::Plain, color: None, uv: None };

/// The model's numbers, by the name of the part that has their resources.
pub(super) type Materials = FxHashMap<String, Numbers>;

#[derive(Default)]
pub(super) struct Numbers(FxHashMap<Look, u16>);

pub(super) struct Reader<'a, 'b> {
    pub part_name: &'a str,
    pub resources: &'a ResourceCollection,
    pub package: &'a mut Package,
    pub materials: &'a mut Materials,
    pub all: &'a mut Vec<Material>,
    pub companions: &'a mut Companions<'b>,
}

impl Reader<'_, '_> {
    pub fn read(&mut self, object: &file::Object, source: &file::Mesh) -> Result<Mesh, Fault> {
        let mut builder = MeshBuilder::default();
        for (number, vertex) in source.vertices.iter().enumerate() {
            let position = text::finite(Vec3::new(vertex.x, vertex.y, vertex.z).as_dvec3());
            builder.positions.push(position.map_err(|fault| fault.at(format_args!("vertex {number}")))?);
        }
        let mut numbers = self.materials.remove(self.part_name).unwrap_or_default();
        for (number, triangle) in source.triangles.iter().enumerate() {
            let (mut corners, count) = ([triangle.v1, triangle.v2, triangle.v3], source.vertices.len());
            let highest = corners.into_iter().fold(0, u32::max);
            ensure!((highest as usize) < count, "triangle {number} uses vertex {highest}, but there are {count}");
            let group = triangle.pid.map(ResourceId).or(object.pid);
            let first = triangle.p1.or(object.pindex).unwrap_or(0);
            let entries = [first, triangle.p2.unwrap_or(first), triangle.p3.unwrap_or(first)];
            let properties =
                match entries.map(|entry| group.map_or(Some(PLAIN), |group| self.property(group, entry as usize))) {
                    [Some(a), Some(b), Some(c)] => [a, b, c],
                    _ => {
                        builder.flaws.note_at(BAD_COLOR, format_args!("triangle {number} of object {}", object.id.0));
                        [PLAIN; 3]
                    }
                };
            for (corner, Property { color, uv, .. }) in corners.chunks_mut(1).zip(properties) {
                if color.is_some() || uv.is_some() {
                    builder.split_corners(corner, uv.as_slice(), color);
                }
            }
            let look = properties[0].look;
            if let Entry::Vacant(entry) = numbers.0.entry(look) {
                let number = u16::try_from(self.all.len()).map_err(|_| fault!("it has more than 65,536 materials"))?;
                let material = self.material(look)?;
                self.all.push(material);
                entry.insert(number);
            }
            builder.mesh.triangles.push(corners);
            builder.mesh.triangle_materials.push(numbers.0[&look]);
        }
        self.materials.insert(self.part_name.to_owned(), numbers);
        Ok(builder.finish_with(self.companions))
    }

    /// None if it does not exist.
    fn property(&mut self, group: ResourceId, entry: usize) -> Option<Property> {
        let Some(layered) = self.resources.get_multi_properties(group) else {
            return self.single_property(group, entry);
        };
        let entries = &layered.multis.get(entry)?.pindices;
        let layer = |(layer, &group): (usize, &ResourceId)| {
            self.single_property(group, entries.get(layer).map_or(0, |&entry| entry as usize))
        };
        let top = layered.pids.iter().enumerate().next_back().and_then(layer);
        self.companions.omit("all but the top layer of layered colours");
        top
    }

    fn single_property(&self, group: ResourceId, entry: usize) -> Option<Property> {
        let colored = |[red, green, blue]: [u8; 3]| Property {
            look: Look::VertexColors,
            color: Some([red, green, blue, 255]),
            uv: None,
        };
        if let Some(colors) = self.resources.get_color_group(group) {
            return colors.colors.get(entry).map(|color| colored(channels(color)));
        }
        if let Some(bases) = self.resources.get_base_materials(group) {
            return bases.materials.get(entry).map(|_| Property { look: Look::Base(group, entry), ..PLAIN });
        }
        if let Some(uvs) = self.resources.get_texture_2d_group(group) {
            let uv = uvs.coords.get(entry)?;
            return Some(Property { look: Look::Texture(uvs.texture_id), color: None, uv: Some([uv.u, 1.0 - uv.v]) });
        }
        let mixtures = self.resources.get_composite_materials(group)?;
        let bases = &self.resources.get_base_materials(mixtures.base_material_id)?.materials;
        let (mut sum, mut total) = (DVec3::ZERO, 0.0);
        for (&base, &share) in mixtures.indices.iter().zip(&mixtures.composites.get(entry)?.values) {
            sum += f64::from(share) * DVec3::from(channels(&bases.get(base as usize)?.display_color).map(f64::from));
            total += f64::from(share);
        }
        (total > 0.0).then(|| colored((sum / total).round().to_array().map(|channel| channel as u8)))
    }

    fn material(&mut self, look: Look) -> Result<Material, Fault> {
        let white = Material { base_color: [1.0; 4], ..Material::default() };
        Ok(match look {
            Look::Plain => Material::default(),
            Look::VertexColors => white,
            Look::Base(group, entry) => {
                let base = self.resources.get_base_materials(group).and_then(|bases| bases.materials.get(entry));
                let Some(file::BaseMaterial { name, display_color }) = base else { return Ok(Material::default()) };
                let [red, green, blue] = channels(display_color).map(linear_from_byte);
                // Nothing is printed invisible: some writers leave alpha at zero.
                let is_clear = (1..255).contains(&display_color.a);
                let (alpha, cover) =
                    if is_clear { (Alpha::Blend, f32::from(display_color.a) / 255.0) } else { (Alpha::Opaque, 1.0) };
                Material { name: name.clone(), base_color: [red, green, blue, cover], alpha, ..white }
            }
            Look::Texture(id) => {
                let texture = self.resources.iter_texture_2d().find(|texture| texture.id == id);
                let path = texture.map_or("", |texture| &texture.path);
                match self.companions.image(path, self.package.bytes(path))? {
                    Some(image) => Material { base_color_map: Some(Map::new(image)), ..white },
                    None => Material::default(),
                }
            }
        })
    }
}

fn channels(color: &Color) -> [u8; 3] {
    [color.r, color.g, color.b]
}
