//! A model's rough shape, in one pass over it (after Rossignac and Borrel, "Multi-resolution 3D approximations", 1993).

use glam::{DAffine3, DVec3, Vec3};
use rustc_hash::FxHashSet;

use super::slices::Slices;
use super::{Mesh, Model, placements};
use crate::error::Result;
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

/// One small mesh that looks like it from afar. It has its vertex colours, but no materials or maps.
pub(crate) fn of_model(model: &Model) -> Model {
    let mut grid = Grid::new(model.bounds(), MOST_CELLS);
    model.placed_meshes().for_each(|(mesh, transform)| grid.add(mesh, transform));
    grid.coarse_enough()
}

/// The same for a model whose one mesh is in slices.
pub(crate) fn of_slices(model: &Model, slices: &Slices) -> Result<Model> {
    let transform = placements(&model.nodes)[0].transform;
    let mut grid = Grid::new(slices.bounds().transformed(&transform), MOST_CELLS);
    for slice in slices.iter() {
        grid.add(&slice?, transform);
    }
    Ok(grid.coarse_enough())
}

/// All vertices in a cell become one.
struct Grid {
    bounds: Bounds,
    /// Along each side.
    cells: u32,
    /// For each cell, its sum.
    numbers: Vec<u32>,
    sums: Vec<Sum>,
    triangles: Vec<[u32; 3]>,
    known: FxHashSet<[u32; 3]>,
    has_colors: bool,
}

impl Grid {
    fn new(bounds: Bounds, cells: u32) -> Self {
        let numbers = vec![EMPTY; cells.pow(3) as usize];
        Self {
            bounds,
            cells,
            numbers,
            sums: Vec::new(),
            triangles: Vec::new(),
            known: FxHashSet::default(),
            has_colors: false,
        }
    }

    fn cell_size(&self) -> f64 {
        self.bounds.size().max_element() / f64::from(self.cells)
    }

    fn add(&mut self, mesh: &Mesh, transform: DAffine3) {
        let (cells, grid_from_model) = (
            self.cells,
            DAffine3::from_scale(DVec3::splat(self.cell_size().recip())) * DAffine3::from_translation(-self.bounds.min),
        );
        let grid_from_mesh = grid_from_model * transform * DAffine3::from_translation(mesh.origin);
        let merge = |(vertex, &position): (usize, &[f32; 3])| {
            let place = grid_from_mesh.transform_point3(Vec3::from(position).as_dvec3());
            let cell = place.as_uvec3().min(glam::UVec3::splat(cells - 1));
            let number = &mut self.numbers[((cell.z * cells + cell.y) * cells + cell.x) as usize];
            if *number == EMPTY {
                *number = self.sums.len() as u32;
                self.sums.push(Sum::default());
            }
            let [red, green, blue, _] = mesh.colors.get(vertex).copied().unwrap_or([255; 4]).map(f64::from);
            let sum = &mut self.sums[*number as usize];
            // A vertex that no triangle has may lie anywhere.
            sum.place += place.clamp(DVec3::ZERO, DVec3::splat(cells.into()));
            sum.color += DVec3::new(red, green, blue);
            sum.count += 1.0;
            *number
        };
        let merged: Vec<u32> = mesh.positions.iter().enumerate().map(merge).collect();
        for [a, b, c] in mesh.triangles.iter().map(|corners| corners.map(|corner| merged[corner as usize])) {
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            if a != b && b != c && c != a && self.known.insert([low, a ^ b ^ c, high]) {
                self.triangles.push([a, b, c]);
            }
        }
        self.has_colors |= !mesh.colors.is_empty();
    }

    fn coarse_enough(self) -> Model {
        let positions =
            self.sums.iter().map(|sum| (sum.place / sum.count * self.cell_size()).as_vec3().into()).collect();
        let mut mesh = Mesh { origin: self.bounds.min, ..Mesh::new(positions, self.triangles) };
        if self.has_colors {
            let mean = |sum: &Sum| (sum.color / sum.count).extend(255.0).to_array().map(|value| value.round() as u8);
            mesh.colors = self.sums.iter().map(mean).collect();
        }
        if mesh.triangles.len() <= MOST_TRIANGLES {
            return mesh.into();
        }
        let mut coarser = Self::new(self.bounds, self.cells * 2 / 3);
        coarser.add(&mesh, DAffine3::IDENTITY);
        coarser.coarse_enough()
    }
}

#[test]
fn a_rough_model_is_small_and_keeps_place_and_colour() {
    let mut model = Model::from(Mesh::rock(1, 200));
    model.meshes[0].colors = vec![[200, 10, 30, 255]; model.meshes[0].positions.len()];
    model.transform(&(DAffine3::from_translation(DVec3::X * 5e6) * DAffine3::from_scale(DVec3::new(-3.0, 2.0, 3.0))));
    let rough = of_model(&model);
    assert!((20_000..=MOST_TRIANGLES as u64).contains(&rough.triangle_count()), "{}", rough.triangle_count());
    let (found, expected) = (rough.bounds(), model.bounds());
    assert!(found.min.distance(expected.min).max(found.max.distance(expected.max)) < 0.1, "{found:?}");
    assert!(rough.meshes[0].colors.iter().all(|&color| color == [200, 10, 30, 255]));
}
