//! Sorts a sliced mesh's triangles by their cells, on disk.
//!
//! A bin also gets a *halo*: the triangles of other cells that have a corner at or near one of its own corners. So both
//! sides of a border close the same gaps, make the same normals, and know which positions they share.

use glam::{DAffine3, IVec3};
use rayon::prelude::*;

use super::cells::{Cells, middle_of};
use super::survey::Shape;
use super::tint::{self, Tinter};
use crate::bake::grid;
use crate::bake::materials::Materials;
use crate::bake::pieces::Piece;
use crate::bake::subset::{pick, subset_and_vertices};
use crate::error::Result;
use crate::mesh::slices::{Slices, StowedMesh};
use crate::mesh::{Image, Mesh};
use crate::scratch::{Extent, Scratch};
use crate::task::Progress;

/// Of a degenerate triangle.
const NO_CELL: u16 = u16::MAX;

/// A cell's triangles and its halo, in the order of the file.
#[derive(Default)]
pub(super) struct Bin {
    pub mesh: Mesh,
    /// For each triangle, its own cell.
    pub cells: Vec<u16>,
    /// Empty, or the [tint](tint) of each vertex.
    pub tints: Vec<[u8; 4]>,
}

/// What one slice adds to a bin.
struct Fragment {
    mesh: StowedMesh,
    cells: Extent,
    tints: Extent,
}

pub(super) struct Bins {
    scratch: Scratch,
    fragments: Vec<Vec<Fragment>>,
}

impl Bins {
    /// It also decides which materials are painted. Their maps must still name images.
    pub fn fill(
        slices: Slices,
        shape: &Shape,
        cells: &Cells,
        materials: &mut Materials,
        images: &[Image],
        progress: &Progress,
    ) -> Result<Self> {
        let report = |pass: usize, slice: usize| {
            progress.report((pass as f32 + slice as f32 / slices.iter().len() as f32) / 2.0)
        };
        let mut strays = Strays { margin: shape.margin(), marks: Vec::new() };
        let mut is_fragmented = vec![false; images.len()];
        for (number, slice) in slices.iter().enumerate() {
            let slice = slice?;
            report(0, number)?;
            let piece = shape.piece(&slice);
            strays.note(&slice, &Located::new(&piece, cells));
            tint::note_fragmented(&piece, materials, &mut is_fragmented);
        }
        strays.sort();
        tint::choose_painted(materials, &is_fragmented);

        let mut bins = Self { scratch: Scratch::new(slices.folder())?, fragments: Vec::new() };
        bins.fragments.resize_with(cells.count(), Vec::new);
        let mut tinter = Tinter::new(materials, images);
        for (number, slice) in slices.iter().enumerate() {
            let slice = slice?;
            report(1, number)?;
            let piece = shape.piece(&slice);
            let (located, tints) = (Located::new(&piece, cells), tinter.tints(piece));
            let lists = strays.lists(&slice, &located, cells);
            let scratch = &bins.scratch;
            bins.fragments.par_iter_mut().zip(lists).filter(|(_, list)| !list.is_empty()).try_for_each(
                |(bin, list)| {
                    let (mesh, vertices) = subset_and_vertices(&slice, &list);
                    bin.push(Fragment {
                        mesh: StowedMesh::put(&mesh, scratch)?,
                        cells: scratch.put(&pick(&located.of_triangles, &list))?,
                        tints: scratch.put(&pick(&tints, &vertices))?,
                    });
                    Ok::<_, crate::Error>(())
                },
            )?;
        }
        Ok(bins)
    }

    /// The most triangles in any.
    pub fn largest(&self) -> usize {
        self.fragments.iter().map(|bin| bin.iter().map(|fragment| fragment.cells.count).sum()).max().unwrap_or(0)
    }

    pub fn get(&self, cell: usize) -> Result<Bin> {
        let mut bin = Bin::default();
        for fragment in &self.fragments[cell] {
            if fragment.tints.count > 0 {
                bin.tints.resize(bin.mesh.positions.len(), [0; 4]);
                bin.tints.extend(self.scratch.get::<[u8; 4]>(fragment.tints)?);
            }
            bin.cells.extend(self.scratch.get::<u16>(fragment.cells)?);
            bin.mesh.append(&fragment.mesh.get(&self.scratch)?, &DAffine3::IDENTITY);
        }
        Ok(bin)
    }
}

/// Where the vertices and triangles of a slice are.
struct Located {
    points: Vec<IVec3>,
    of_points: Vec<u16>,
    of_triangles: Vec<u16>,
}

impl Located {
    fn new(slice: &Piece, cells: &Cells) -> Self {
        let (mesh, grid) = (&*slice.mesh, &slice.grid);
        // A vertex that no triangle has may lie anywhere.
        let limit = IVec3::splat(crate::asset::cluster::GRID_LIMIT);
        let point = |vertex: u32| IVec3::from(grid::snap(mesh, grid, vertex)).clamp(-limit, limit);
        let points: Vec<IVec3> = (0..mesh.positions.len() as u32).into_par_iter().map(point).collect();
        let cell_of = |corners: &[u32; 3]| {
            middle_of(corners.map(|corner| points[corner as usize])).map_or(NO_CELL, |middle| cells.at(middle))
        };
        Self {
            of_points: points.par_iter().map(|&point| cells.at(point)).collect(),
            of_triangles: mesh.triangles.par_iter().map(cell_of).collect(),
            points,
        }
    }
}

/// The corners that lie outside their triangle's cell.
struct Strays {
    /// See [`Shape::margin`].
    margin: i32,
    /// The boxes of a fine lattice that lie within the margin of such a corner, each with that triangle's cell.
    marks: Vec<([i32; 3], u16)>,
}

impl Strays {
    fn lattice_box(&self, point: IVec3) -> [i32; 3] {
        point.div_euclid(IVec3::splat(8 * self.margin)).into()
    }

    fn note(&mut self, slice: &Mesh, located: &Located) {
        let mut marks = Vec::new();
        for (corners, &cell) in slice.triangles.iter().zip(&located.of_triangles).filter(|(_, cell)| **cell != NO_CELL)
        {
            for corner in corners.iter().filter(|&&corner| located.of_points[corner as usize] != cell) {
                let point = located.points[*corner as usize];
                let signs = (0..8).map(|bits| 2 * IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2) - 1);
                let mut own: Vec<_> = signs.map(|sign| (self.lattice_box(point + sign * self.margin), cell)).collect();
                own.sort_unstable();
                own.dedup();
                marks.extend(own);
            }
        }
        marks.sort_unstable();
        marks.dedup();
        self.marks.extend(marks);
    }

    fn sort(&mut self) {
        self.marks.par_sort_unstable();
        self.marks.dedup();
    }

    /// For each cell, the triangles of the slice that its bin gets.
    fn lists(&self, slice: &Mesh, located: &Located, cells: &Cells) -> Vec<Vec<usize>> {
        let others_near = |(&point, &own): (&IVec3, &u16)| {
            let (mut others, lattice_box) = (Vec::new(), self.lattice_box(point));
            cells.near(point, self.margin, &mut |cell| others.extend((cell != own).then_some(cell)));
            let marks = &self.marks[self.marks.partition_point(|mark| mark.0 < lattice_box)..];
            others.extend(marks.iter().take_while(|mark| mark.0 == lattice_box).map(|mark| mark.1));
            others
        };
        let others: Vec<Vec<u16>> = located.points.par_iter().zip(&located.of_points).map(others_near).collect();
        let mut lists = vec![Vec::new(); cells.count()];
        for (triangle, corners) in
            slice.triangles.iter().enumerate().filter(|&(triangle, _)| located.of_triangles[triangle] != NO_CELL)
        {
            let of_corner = |&corner: &u32| others[corner as usize].iter().chain([&located.of_points[corner as usize]]);
            for &cell in corners.iter().flat_map(of_corner).chain([&located.of_triangles[triangle]]) {
                let list = &mut lists[usize::from(cell)];
                if list.last() != Some(&triangle) {
                    list.push(triangle);
                }
            }
        }
        lists
    }
}
