//! A terrain's shape: its samples and triangles, traces against them, and what a brush does to them.

use glam::{DAffine3, DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use super::heightmap::{Heightmap, Region};
use crate::error::{Fault, ensure};
use crate::mesh::color::srgb_from_linear;
use crate::spatial::{Bounds, Search};

/// Ground in the x-z plane of its node, centred on the origin. It is drawn in tiles that meet without cracks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Terrain {
    /// Its heights.
    pub heightmap: Heightmap,
    /// From one sample to the next.
    pub cell_size: f64,
    /// The y of the height 65,535. That of 0 is 0.
    pub height: f64,
    /// Cells along a tile's side, from 8 to 1,024. Small tiles bake sooner, and large ones cost less from afar.
    pub tile_cells: u32,
    /// Linear red, green and blue of flat ground.
    pub color: Vec3,
    /// That of slopes, which sets in from 25 to 45 degrees.
    pub slope_color: Vec3,
}

/// What a brush does to a [`Terrain`]: all of it at the centre, and nothing at the rim.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Sculpt {
    /// Raises it by this much.
    Raise(f64),
    /// Lowers it by this much.
    Lower(f64),
    /// Moves each height this share of the way to the mean of those around it.
    Smooth(f64),
}

impl Terrain {
    pub(in crate::scene) const COLOR: Vec3 = Vec3::new(0.15, 0.21, 0.07);
    pub(in crate::scene) const SLOPE_COLOR: Vec3 = Vec3::new(0.27, 0.24, 0.2);

    /// Green with grey slopes, in tiles of 128 cells; or of 256, where those would be more than 4,096.
    pub fn new(heightmap: Heightmap, cell_size: f64, height: f64) -> Self {
        Self {
            tile_cells: Self::usual_tile_cells(&heightmap),
            heightmap,
            cell_size,
            height,
            color: Self::COLOR,
            slope_color: Self::SLOPE_COLOR,
        }
    }

    /// Each tile keeps a page resident, and this many take half of the usual pool.
    pub(in crate::scene) fn usual_tile_cells(heightmap: &Heightmap) -> u32 {
        const MOST_TILES: u32 = 4096;
        let tiles = (heightmap.size() - 1).map(|cells| cells.div_ceil(128)).element_product();
        if tiles <= MOST_TILES { 128 } else { 256 }
    }

    /// Two for each cell.
    pub fn triangle_count(&self) -> u64 {
        2 * self.cells().as_u64vec2().element_product()
    }

    /// The box around it, in its node's space.
    pub fn bounds(&self) -> Bounds {
        let (mut bounds, [low, high]) = (self.extent(), self.heightmap.lowest_and_highest());
        (bounds.min.y, bounds.max.y) = (self.y_of(low), self.y_of(high));
        bounds
    }

    /// The point of its surface at an x and a z of its node's space, and the normal of the triangle there.
    pub fn surface_at(&self, place: DVec2) -> Option<(DVec3, DVec3)> {
        let on_grid = self.on_grid(place);
        let is_within = on_grid.cmpge(DVec2::splat(-1e-9)).all() && on_grid.cmple(self.cells().as_dvec2() + 1e-9).all();
        let cell = on_grid.as_uvec2().min(self.cells() - 1);
        let [a, b, c] = Self::triangles(cell)[usize::from((on_grid - cell.as_dvec2()).element_sum() > 1.0)]
            .map(|sample| self.point(sample));
        let normal = (b - a).cross(c - a).normalize();
        is_within.then(|| (DVec3::new(place.x, a.y - (place - a.xz()).dot(normal.xz()) / normal.y, place.y), normal))
    }

    pub(in crate::scene) fn check(&self) -> Result<(), Fault> {
        ensure!(
            [self.cell_size, self.height].iter().all(|size| (1e-9..=1e9).contains(size)),
            "its terrain's cell_size and height must be from 1e-9 to 1e9"
        );
        ensure!(
            (8..=1024).contains(&self.tile_cells),
            "its terrain's tile_cells is {}; it must be from 8 to 1024",
            self.tile_cells
        );
        ensure!(
            [self.color, self.slope_color].iter().all(|color| *color == color.clamp(Vec3::ZERO, Vec3::ONE)),
            "its terrain's colours must be from 0 to 1"
        );
        Ok(())
    }

    /// The box around any shape that sculpting can give it.
    pub(in crate::scene) fn extent(&self) -> Bounds {
        self.extent_of(self.whole())
    }

    pub(super) fn extent_of(&self, region: Region) -> Bounds {
        Bounds { min: self.point(region.first).with_y(0.0), max: self.point(region.last).with_y(self.height) }
    }

    pub(super) fn cells(&self) -> UVec2 {
        self.heightmap.size() - 1
    }

    pub(super) fn whole(&self) -> Region {
        Region { first: UVec2::ZERO, last: self.cells() }
    }

    pub(super) fn y_of(&self, height: u16) -> f64 {
        f64::from(height) / f64::from(u16::MAX) * self.height
    }

    pub(super) fn point(&self, sample: UVec2) -> DVec3 {
        let place = (sample.as_dvec2() - self.cells().as_dvec2() / 2.0) * self.cell_size;
        DVec3::new(place.x, self.y_of(self.heightmap.get(sample)), place.y)
    }

    /// The normal and the linear colour at a sample.
    pub(super) fn look_at(&self, sample: UVec2) -> (Vec3, Vec3) {
        let [along_x, along_z] = UVec2::AXES
            .map(|axis| self.point((sample + axis).min(self.cells())) - self.point(sample.saturating_sub(axis)));
        let normal = along_z.cross(along_x).normalize().as_vec3();
        let steepness = ((normal.y.min(1.0).acos().to_degrees() - 25.0) / 20.0).clamp(0.0, 1.0);
        (normal, self.color.lerp(self.slope_color, steepness))
    }

    pub(super) fn tile_counts(&self) -> UVec2 {
        (self.cells() + self.tile_cells - 1) / self.tile_cells
    }

    pub(super) fn on_grid(&self, place: DVec2) -> DVec2 {
        place / self.cell_size + self.cells().as_dvec2() / 2.0
    }

    /// The samples of a cell's two triangles, which face up.
    pub(super) fn triangles(cell: UVec2) -> [[UVec2; 3]; 2] {
        [[cell, cell + UVec2::Y, cell + UVec2::X], [cell + UVec2::X, cell + UVec2::Y, cell + 1]]
    }

    #[cfg(test)]
    pub(in crate::scene) fn all_triangles(&self) -> Vec<[DVec3; 3]> {
        let cells = Region { first: UVec2::ZERO, last: self.cells() - 1 }.samples();
        cells.flat_map(Self::triangles).map(|samples| samples.map(|sample| self.point(sample))).collect()
    }

    /// The samples around a box of its node's space.
    pub(super) fn region_under(&self, bounds: Bounds) -> Region {
        let [first, last] = [self.on_grid(bounds.min.xz()).floor(), self.on_grid(bounds.max.xz()).ceil()];
        Region { first: first.as_uvec2().min(self.cells()), last: last.as_uvec2().min(self.cells()) }
    }

    /// Whether the ground under a box is another there.
    pub(in crate::scene) fn differs_under(&self, other: &Self, bounds: Bounds) -> bool {
        let lattice = |terrain: &Self| (terrain.cells(), terrain.cell_size, terrain.height);
        lattice(self) != lattice(other)
            || self.heightmap.differs(&other.heightmap, self.region_under(bounds).grown(self.heightmap.size()))
    }

    /// Halves the grid down to single cells, the nearer half first. Gives the number of the triangle that it has found.
    pub(in crate::scene) fn search(&self, world: &DAffine3, search: &mut Search) -> Option<u64> {
        search.is_mirrored = world.matrix3.determinant() < 0.0;
        let mut found = None;
        let mut pending = vec![(0.0, self.whole())];
        while let Some((distance, region)) = pending.pop() {
            let cells = region.last - region.first;
            if !search.can_reach(distance) {
                continue;
            }
            if cells == UVec2::ONE {
                let cell = u64::from(region.first.y) * u64::from(self.cells().x) + u64::from(region.first.x);
                for (samples, number) in Self::triangles(region.first).into_iter().zip(2 * cell..) {
                    if search.try_triangle(samples.map(|sample| world.transform_point3(self.point(sample)))) {
                        found = Some(number);
                    }
                }
                continue;
            }
            let (axis, mut halves, known) = (cells.max_position(), [region; 2], pending.len());
            halves[0].last[axis] = region.first[axis] + cells[axis] / 2;
            halves[1].first[axis] = halves[0].last[axis];
            pending.extend(
                halves
                    .into_iter()
                    .filter_map(|half| Some((search.enters(&self.extent_of(half).transformed(world))?, half))),
            );
            pending[known..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        }
        found
    }

    /// The brush is an ellipse in the node's space, and its amount is in that space too.
    pub(super) fn sculpt(&mut self, center: DVec3, radii: DVec3, sculpt: Sculpt) {
        let before = self.clone();
        for sample in self.region_under(Bounds { min: center - radii, max: center + radii }).samples() {
            let inward = (1.0 - ((before.point(sample) - center) / radii).xz().length_squared()).max(0.0);
            let height = f64::from(before.heightmap.get(sample));
            let change = match sculpt {
                Sculpt::Raise(amount) => amount / before.y_of(1),
                Sculpt::Lower(amount) => -amount / before.y_of(1),
                Sculpt::Smooth(share) => {
                    let around = Region { first: sample, last: sample }.grown(before.heightmap.size()).samples();
                    let (sum, count) = around.fold((0.0, 0.0), |(sum, count), sample| {
                        (sum + f64::from(before.heightmap.get(sample)), count + 1.0)
                    });
                    (sum / count - height) * share.clamp(0.0, 1.0)
                }
            };
            if inward > 0.0 {
                self.heightmap.raise(sample, change * inward * inward);
            }
        }
    }
}

/// A linear colour as a vertex holds it.
pub(super) fn encoded(color: Vec3) -> [u8; 4] {
    color.extend(1.0).to_array().map(|linear| (255.0 * srgb_from_linear(linear)).round() as u8)
}
