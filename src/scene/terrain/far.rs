//! A tile's coarse levels, in which its seams thin out in step with its neighbours' (after Cignoni et al., "BDAM: batched
//! dynamic adaptive meshes", 2003).
//!
//! A tile is four *quarters*, each a triangle from its centre to one side, in rows. Two steps take turns. In one, a tile
//! gets fewer rows and leaves its sides alone. In the other, the two quarters at a seam thin it out together. Both tiles
//! work that step out from the same numbers, so each can be baked alone.

use glam::{DVec2, DVec3, IVec2, UVec2, Vec3Swizzles};

use super::ground::{Terrain, encoded};
use super::heightmap::Region;
use crate::bake::{GivenLevel, Switch};
use crate::mesh::Mesh;

/// A quarter's rows at each stage. Small tiles skip the first stages.
const ROWS: [u32; 3] = [8, 3, 1];
const FEWEST_CELLS_PER_ROW: u32 = 4;
/// Anticlockwise from above: for each side, the corner that it starts at, and the way to the tile beyond it.
const SIDES: [(UVec2, IVec2); 4] =
    [(UVec2::ZERO, IVec2::NEG_X), (UVec2::Y, IVec2::Y), (UVec2::ONE, IVec2::X), (UVec2::X, IVec2::NEG_Y)];
/// The least error of a stage, in widths of its triangles. It keeps them a few pixels large, which the shading needs.
const LEAST_ERROR: f64 = 0.25;
/// Covers the peaks between samples.
const SAMPLING_MARGIN: f64 = 1.08;
/// Errors are rounded up to this many steps for each doubling, so that few strokes change those of the tiles around.
const ERROR_STEPS_PER_OCTAVE: f64 = 3.0;
/// By how much an error exceeds the one before.
const RISE: f64 = 1.001;
/// The first sphere, in radii of the tile's box. It must hold those of the fine levels, which are loose.
const FIRST_SPHERE: f64 = 1.4;
/// Along each axis, the points whose look is averaged for a vertex.
const LOOK_SAMPLES: u32 = 4;

/// How far each stage of a tile lies from the heightmap, and then its last two triangles.
pub(super) type Deviations = Vec<f64>;

impl Terrain {
    fn stages(&self) -> impl Iterator<Item = u32> + use<> {
        let cells = self.tile_cells;
        ROWS.into_iter().filter(move |rows| rows * FEWEST_CELLS_PER_ROW <= cells)
    }

    /// The rows and the segments of a side at each of the levels that have quarters. None is every sample.
    fn layouts(&self) -> impl Iterator<Item = (u32, Option<u32>)> + use<> {
        let earlier = [None].into_iter().chain(self.stages().map(Some));
        self.stages().zip(earlier).flat_map(|(rows, earlier)| [(rows, earlier), (rows, Some(rows))])
    }

    /// The parts of each coarse level, without normals and colours.
    fn coarse_shapes(&self, tile: Region) -> impl Iterator<Item = Vec<Mesh>> {
        let corners = SIDES.map(|(corner, _)| tile.first + corner * (tile.last - tile.first));
        let quarters = self.layouts().map(move |(rows, segments)| {
            (0..4).map(|side| self.quarter(tile, [corners[side], corners[(side + 1) % 4]], rows, segments)).collect()
        });
        let last =
            Mesh::new(corners.map(|corner| self.point(corner).as_vec3().into()).into(), vec![[0, 1, 2], [0, 2, 3]]);
        quarters.chain([vec![last]])
    }

    fn quarter(&self, tile: Region, [from, to]: [UVec2; 2], rows: u32, segments: Option<u32>) -> Mesh {
        let center = self.point(tile.first).xz().midpoint(self.point(tile.last).xz());
        let inner = (0..rows).map(|row| {
            let [left, right] =
                [from, to].map(|end| center.lerp(self.point(end).xz(), f64::from(row) / f64::from(rows)));
            let places = (0..=row).map(|step| left.lerp(right, f64::from(step) / f64::from(row.max(1))));
            places.map(|place| self.surface_at(place).map_or(DVec3::ZERO, |(point, _)| point)).collect::<Vec<_>>()
        });
        // From the lower end, so that the tile beyond picks the same samples.
        let (low, span) = (from.min(to), from.max(to) - from.min(to));
        let count = segments.unwrap_or(u32::MAX).min(span.max_element());
        let mut side: Vec<DVec3> = (0..=count).map(|step| self.point(low + span * step / count)).collect();
        if low != from {
            side.reverse();
        }

        let (mut mesh, mut above) = (Mesh::default(), 0..0);
        for row in inner.chain([side]) {
            let below = above.end..above.end + row.len() as u32;
            mesh.positions.extend(row.iter().map(|point| point.as_vec3().to_array()));
            let (mut upper, mut lower) = (above.start, below.start);
            while !above.is_empty() && (upper + 1 < above.end || lower + 1 < below.end) {
                let share = |next: u32, row: &std::ops::Range<u32>| (next - row.start) as f32 / (row.len() - 1) as f32;
                if upper + 1 == above.end
                    || (lower + 1 < below.end && share(lower + 1, &below) <= share(upper + 1, &above))
                {
                    mesh.triangles.push([upper, lower, lower + 1]);
                    lower += 1;
                } else {
                    mesh.triangles.push([upper, lower, upper + 1]);
                    upper += 1;
                }
            }
            above = below;
        }
        mesh
    }

    pub(super) fn deviations(&self, tile: Region) -> Deviations {
        let of_level = |parts: Vec<Mesh>| parts.iter().map(|part| self.height_difference(part)).fold(0.0, f64::max);
        let of_levels: Vec<f64> = self.coarse_shapes(tile).map(of_level).collect();
        let rounded = |(stage, rows): (&[f64], u32)| {
            let least = LEAST_ERROR * self.cell_size * f64::from(self.tile_cells) / f64::from(rows);
            let error = stage.iter().map(|difference| SAMPLING_MARGIN * difference).fold(least, f64::max);
            least * (((error / least).log2() * ERROR_STEPS_PER_OCTAVE).ceil() / ERROR_STEPS_PER_OCTAVE).exp2()
        };
        of_levels.chunks(2).zip(self.stages().chain([1])).map(rounded).collect()
    }

    /// The most that a sample lies above or below a mesh.
    fn height_difference(&self, mesh: &Mesh) -> f64 {
        let of_triangle = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| glam::Vec3::from(mesh.positions[corner as usize]).as_dvec3());
            let area = (b - a).xz().perp_dot((c - a).xz());
            let differences = self.region_under([a, b, c].into_iter().collect()).samples().filter_map(|sample| {
                let offset = self.point(sample) - a;
                let shares = DVec2::new(offset.xz().perp_dot((c - a).xz()), (b - a).xz().perp_dot(offset.xz())) / area;
                let is_over = shares.min_element() > -1e-4 && shares.element_sum() < 1.0 + 1e-4;
                is_over.then(|| (offset.y - shares.dot(DVec2::new(b.y - a.y, c.y - a.y))).abs())
            });
            differences.fold(0.0, f64::max)
        };
        mesh.triangles.iter().map(of_triangle).fold(0.0, f64::max)
    }

    /// For each tile, the switches of each coarse level. `deviations` has those of all tiles.
    pub(super) fn switches(&self, deviations: &[Deviations]) -> Vec<Vec<Vec<Switch>>> {
        let (counts, pitch) = (self.tile_counts().as_ivec2(), self.cell_size * f64::from(self.tile_cells));
        let places: Vec<IVec2> =
            (0..deviations.len() as i32).map(|tile| IVec2::new(tile % counts.x, tile / counts.x)).collect();
        // They follow from the tiles' places alone, so that no stroke changes them. `halves` counts half tiles.
        let switch = |halves: IVec2, level: usize, error: f64| {
            let place = self.point(UVec2::ZERO).xz() + (halves + 1).as_dvec2() * pitch / 2.0;
            let first_radius = FIRST_SPHERE * DVec3::new(pitch, self.height, pitch).length() / 2.0;
            let radius = (first_radius + level as f64 * pitch / 2.0) * RISE.powi(level as i32);
            Switch { center: DVec3::new(place.x, self.height / 2.0, place.y), radius, error }
        };
        let mut all = vec![Vec::<Vec<Switch>>::new(); deviations.len()];
        for level in 0..=self.layouts().count() {
            let highest = |levels: &Vec<Vec<Switch>>| {
                levels.last().into_iter().flatten().map(|own| own.error).fold(0.0, f64::max)
            };
            let before: Vec<f64> = all.iter().map(|levels| RISE * highest(levels)).collect();
            for (tile, (levels, &place)) in all.iter_mut().zip(&places).enumerate() {
                let at_seam = |(_, way): (UVec2, IVec2)| {
                    let beyond = (place + way).clamp(IVec2::ZERO, counts - 1);
                    switch(2 * place + way, level, before[tile].max(before[(beyond.y * counts.x + beyond.x) as usize]))
                };
                levels.push(match level % 2 {
                    0 => vec![switch(2 * place, level, before[tile].max(deviations[tile][level / 2]))],
                    _ => SIDES.map(at_seam).into(),
                });
            }
        }
        all
    }

    pub(super) fn coarse_levels(&self, tile: Region, switches: &[Vec<Switch>]) -> Vec<GivenLevel> {
        let rows = self.layouts().map(|(rows, _)| rows).chain([1]);
        let level = |((mut parts, rows), switches): ((Vec<Mesh>, u32), &Vec<Switch>)| {
            parts
                .iter_mut()
                .for_each(|part| self.add_mean_look(part, tile, f64::from(self.tile_cells) / f64::from(rows)));
            GivenLevel { parts, switches: switches.clone() }
        };
        self.coarse_shapes(tile).zip(rows).zip(switches).map(level).collect()
    }

    /// Gives each vertex the mean normal and colour of the tile within a square of this many cells around it.
    fn add_mean_look(&self, mesh: &mut Mesh, tile: Region, cells: f64) {
        for &[x, _, z] in &mesh.positions {
            let center = self.on_grid(DVec2::new(x.into(), z.into()));
            let window = Region { first: UVec2::ZERO, last: UVec2::splat(LOOK_SAMPLES - 1) }.samples();
            let looks = window.map(|step| {
                let place = center + ((step.as_dvec2() + 0.5) / f64::from(LOOK_SAMPLES) - 0.5) * cells;
                self.look_at(place.round().as_uvec2().clamp(tile.first, tile.last))
            });
            let (normal, color) = looks.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).unwrap_or_default();
            mesh.normals.push(normal.into());
            mesh.colors.push(encoded(color / LOOK_SAMPLES.pow(2) as f32));
        }
    }
}
