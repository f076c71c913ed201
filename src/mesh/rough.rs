//! A model's rough shape, in one pass over it (after Rossignac and Borrel, "Multi-resolution 3D approximations", 1993).

use glam::{DAffine3, DVec3, Vec3};
use rustc_hash::FxHashSet;

use super::{Mesh, Model};
use crate::spatial::Bounds;

/// Along the longest side.
const MOST_CELLS: u32 = 160;
/// About half a second of baking.
const MOST_TRIANGLES: usize = 100_000;
const EMPTY: u32 = u32::MAX;

/// The vertices in one cell of the grid.
#[derive(Default)]
struct Sum {
    place: DVec3,
    color: DVec3,
    count: f64,
}

impl Model {
    /// One small mesh that looks like it from afar. It has its vertex colours, but no materials or maps.
    pub(crate) fn rough(&self) -> Self {
        let bounds = self.bounds();
        let mut mesh = self.on_grid(bounds, MOST_CELLS);
        let mut cells = MOST_CELLS;
        while mesh.triangles.len() > MOST_TRIANGLES {
            cells = cells * 2 / 3;
            mesh = Self::from(mesh).on_grid(bounds, cells);
        }
        mesh.into()
    }

    /// All vertices in a cell become one.
    fn on_grid(&self, bounds: Bounds, cells: u32) -> Mesh {
        let grid_from_model = DAffine3::from_scale(DVec3::splat(f64::from(cells) / bounds.size().max_element()))
            * DAffine3::from_translation(-bounds.min);
        let (mut numbers, mut sums) = (vec![EMPTY; cells.pow(3) as usize], Vec::<Sum>::new());
        let (mut rough, mut known) = (Mesh { origin: bounds.min, ..Mesh::default() }, FxHashSet::default());
        for (mesh, transform) in self.placed_meshes() {
            let grid_from_mesh = grid_from_model * transform * DAffine3::from_translation(mesh.origin);
            let merge = |(vertex, &position): (usize, &[f32; 3])| {
                let place = grid_from_mesh.transform_point3(Vec3::from(position).as_dvec3());
                let cell = place.as_uvec3().min(glam::UVec3::splat(cells - 1));
                let number = &mut numbers[((cell.z * cells + cell.y) * cells + cell.x) as usize];
                if *number == EMPTY {
                    *number = sums.len() as u32;
                    sums.push(Sum::default());
                }
                let [red, green, blue, _] = mesh.colors.get(vertex).copied().unwrap_or([255; 4]).map(f64::from);
                let sum = &mut sums[*number as usize];
                // A vertex that no triangle has may lie anywhere.
                sum.place += place.clamp(DVec3::ZERO, DVec3::splat(cells.into()));
                sum.color += DVec3::new(red, green, blue);
                sum.count += 1.0;
                *number
            };
            let merged: Vec<u32> = mesh.positions.iter().enumerate().map(merge).collect();
            for [a, b, c] in mesh.triangles.iter().map(|corners| corners.map(|corner| merged[corner as usize])) {
                let (low, high) = (a.min(b).min(c), a.max(b).max(c));
                if a != b && b != c && c != a && known.insert([low, a ^ b ^ c, high]) {
                    rough.triangles.push([a, b, c]);
                }
            }
        }
        let cell_size = bounds.size().max_element() / f64::from(cells);
        rough.positions = sums.iter().map(|sum| (sum.place / sum.count * cell_size).as_vec3().into()).collect();
        if self.meshes.iter().any(|mesh| !mesh.colors.is_empty()) {
            let mean = |sum: &Sum| (sum.color / sum.count).extend(255.0).to_array().map(|value| value.round() as u8);
            rough.colors = sums.iter().map(mean).collect();
        }
        rough
    }
}

#[test]
fn a_rough_model_is_small_and_keeps_place_and_colour() {
    let mut model = Model::from(Mesh::rock(1, 200));
    model.meshes[0].colors = vec![[200, 10, 30, 255]; model.meshes[0].positions.len()];
    model.transform(&(DAffine3::from_translation(DVec3::X * 5e6) * DAffine3::from_scale(DVec3::new(-3.0, 2.0, 3.0))));
    let rough = model.rough();
    assert!((20_000..=MOST_TRIANGLES as u64).contains(&rough.triangle_count()), "{}", rough.triangle_count());
    let (found, expected) = (rough.bounds(), model.bounds());
    assert!(found.min.distance(expected.min).max(found.max.distance(expected.max)) < 0.1, "{found:?}");
    assert!(rough.meshes[0].colors.iter().all(|&color| color == [200, 10, 30, 255]));
}
