//! UDIM sets: an image for each unit square of the texture coordinates, numbered from 1001 in rows of ten.
//!
//! A material with such a set becomes one material for each square that has triangles.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use glam::{Affine2, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::companions::{Companions, SetMet};
use super::folder::ImageFiles;
use crate::error::{Fault, fault};
use crate::mesh::{Map, Material, Mesh, Wrap};

const FIRST: u32 = 1001;
const COLUMNS: u32 = 10;
/// How far a triangle may reach beyond its square.
const SLACK: f32 = 0.01;

/// `map` with the image that the files have for the material that is being read.
pub(super) fn load(files: &ImageFiles, map: Map, companions: &mut Companions) -> Result<Option<Map>, Fault> {
    let folder = companions.folder;
    let set = companions.listed_sets.entry(files.clone()).or_insert_with(|| Rc::new(folder.udim_set(files))).clone();
    let Some(square) = companions.udim_square.filter(|_| !set.is_empty()) else {
        let is_an_image = set.is_empty() || !files.is_surely_set;
        companions.sets_met.extend((!set.is_empty()).then_some(SetMet {
            map,
            files: set,
            is_sure: files.is_surely_set,
        }));
        let image = if is_an_image { companions.image_file(files.path.clone())? } else { None };
        return Ok(image.map(|image| Map { image, ..map }));
    };
    let Some(path) = set.get(&square) else { return Ok(None) };
    let transform = Affine2::from_translation(-corner_of(square)) * map.transform;
    Ok(companions.image_file(path.clone())?.map(|image| Map { image, transform, wrap: [Wrap::Clamp; 2], ..map }))
}

/// Its top left. The files' v runs up, and so the rows of a set do.
fn corner_of(square: u32) -> Vec2 {
    Vec2::new(((square - FIRST) % COLUMNS) as f32, -(((square - FIRST) / COLUMNS) as f32))
}

fn square_at(uv: Vec2) -> Option<u32> {
    let (column, row) = (uv.x.floor(), -uv.y.floor());
    let is_numbered = (0.0..COLUMNS as f32).contains(&column) && (0.0..1000.0).contains(&row);
    is_numbered.then(|| FIRST + column as u32 + COLUMNS * row as u32)
}

/// The square that a triangle's middle lies in, if any of its sets has an image there; and whether all of it lies there.
fn square_of(sets: &[SetMet], mesh: &Mesh, triangle: usize) -> Option<(u32, bool)> {
    let map = sets.first()?.map;
    let uvs = if map.uses_second_uvs { &mesh.second_uvs } else { &mesh.uvs };
    let uv_of = |vertex: u32| uvs.get(vertex as usize).copied().unwrap_or_default().into();
    let [a, b, c] = mesh.triangles[triangle].map(|vertex| map.transform.transform_point2(uv_of(vertex)));
    let square = square_at((a + b + c) / 3.0).filter(|square| sets.iter().any(|set| set.files.contains_key(square)))?;
    let is_within = |uv: Vec2| (uv - corner_of(square) - 0.5).abs().max_element() <= 0.5 + SLACK;
    Some((square, [a, b, c].into_iter().all(is_within)))
}

/// The materials that name sets, by their numbers in the model.
#[derive(Default)]
pub(super) struct Sets {
    of_materials: FxHashMap<u16, Vec<SetMet>>,
    /// From such a material and a square, to the material that was made for it.
    made: FxHashMap<(u16, u32), u16>,
    of_slices: Option<Evidence>,
}

/// The materials that some triangle shows to have a set, and those that some shows not to.
#[derive(Clone, Default)]
struct Evidence {
    confirmed: FxHashSet<u16>,
    refuted: FxHashSet<u16>,
}

impl Sets {
    /// The material that has just been read is to have this number.
    pub fn note(&mut self, number: u16, companions: &mut Companions) {
        let met = std::mem::take(&mut companions.sets_met);
        self.of_materials.extend((!met.is_empty()).then_some((number, met)));
    }

    /// For a mesh in slices, which are then [applied](Self::apply) one by one.
    pub fn weigh_slice(&mut self, slice: &Mesh) {
        let mut evidence = self.of_slices.take().unwrap_or_default();
        self.weigh(slice, &mut evidence);
        self.of_slices = Some(evidence);
    }

    pub fn is_empty(&self) -> bool {
        self.of_materials.is_empty()
    }

    /// An image that only has the name of a set's first is taken for one if the triangles bear that out.
    fn weigh(&self, mesh: &Mesh, Evidence { confirmed, refuted }: &mut Evidence) {
        for triangle in 0..mesh.triangles.len() {
            let material = mesh.material_of(triangle);
            let Some(sets) = self.of_materials.get(&material) else { continue };
            _ = match square_of(sets, mesh, triangle) {
                _ if sets.iter().any(|set| set.is_sure) => confirmed.insert(material),
                Some((FIRST, true)) => continue,
                Some((_, true)) => confirmed.insert(material),
                _ => refuted.insert(material),
            };
        }
    }

    /// Gives each triangle the material of the square that its middle lies in. `read` reads a material again, by its number.
    pub fn apply(
        &mut self,
        mesh: &mut Mesh,
        all: &mut Vec<Material>,
        companions: &mut Companions,
        mut read: impl FnMut(u16, &mut Companions) -> Result<Material, Fault>,
    ) -> Result<(), Fault> {
        if self.is_empty() {
            return Ok(());
        }
        let mut evidence = self.of_slices.clone().unwrap_or_default();
        self.weigh(mesh, &mut evidence);
        let confirmed = &evidence.confirmed - &evidence.refuted;
        mesh.triangle_materials.resize(mesh.triangles.len(), 0);
        for triangle in 0..mesh.triangles.len() {
            let material = mesh.triangle_materials[triangle];
            let Some(sets) = self.of_materials.get(&material).filter(|_| confirmed.contains(&material)) else {
                continue;
            };
            let Some((square, is_within)) = square_of(sets, mesh, triangle) else {
                companions.omit("the texture of triangles for which their UDIM set has no image");
                continue;
            };
            if !is_within {
                companions.omit("the texture beyond the edge, where a triangle crosses from one UDIM image to another");
            }
            mesh.triangle_materials[triangle] = match self.made.entry((material, square)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(place) => {
                    let number = u16::try_from(all.len()).map_err(|_| fault!("it has more than 65,536 materials"))?;
                    companions.udim_square = Some(square);
                    all.push(read(material, companions)?);
                    companions.udim_square = None;
                    *place.insert(number)
                }
            };
        }
        Ok(())
    }
}
