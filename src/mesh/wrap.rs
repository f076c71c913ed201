//! A coarse surface around points: the outside of the cells of a grid that hold any, drawn in toward them (after Gibson,
//! "Constrained elastic surface nets", 1998).

use std::collections::BTreeMap;

use glam::{DVec3, DVec4, IVec3};
use rustc_hash::FxHashMap;

use super::Mesh;
use crate::spatial::Bounds;

/// Along the longest side.
const CELL_COUNTS: [u32; 8] = [256, 180, 128, 90, 64, 45, 32, 22];
/// With fewer in the mean cell, the surface would have holes.
const POINTS_PER_CELL: usize = 6;
/// Less than all the way, so that a sheet's two sides stay apart.
const PULL: f64 = 0.85;

/// For each cell: the sum of its points, and their count.
type Cells = BTreeMap<[i32; 3], DVec4>;

/// None if they are too few to show a shape.
pub(crate) fn around(points: &[DVec3]) -> Option<Mesh> {
    let bounds: Bounds = points.iter().copied().collect();
    let cell_sizes = CELL_COUNTS.into_iter().map(|count| bounds.size().max_element() / f64::from(count));
    cell_sizes.filter(|&size| size > 0.0).find_map(|size| {
        let mut cells = Cells::new();
        for place in points.iter().map(|point| (point - bounds.min) / size) {
            *cells.entry(place.as_ivec3().into()).or_default() += place.extend(1.0);
        }
        (POINTS_PER_CELL * cells.len() <= points.len()).then(|| Mesh { origin: bounds.min, ..outside(&cells, size) })
    })
}

fn outside(cells: &Cells, cell_size: f64) -> Mesh {
    let (mut mesh, mut vertices) = (Mesh::default(), FxHashMap::default());
    let position = |corner: IVec3| {
        let around = (0..8).map(|bits| corner - (IVec3::new(bits, bits >> 1, bits >> 2) & 1));
        let sum: DVec4 = around.filter_map(|cell| cells.get(&cell.to_array())).sum();
        (corner.as_dvec3().lerp(sum.truncate() / sum.w, PULL) * cell_size).as_vec3().to_array()
    };
    for cell in cells.keys().copied().map(IVec3::from) {
        for (axis, side) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
            let [out, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
            if cells.contains_key(&(cell + side * out).to_array()) {
                continue;
            }
            let (first, u, v) = if side > 0 { (cell + out, u, v) } else { (cell, v, u) };
            let [a, b, c, d] = [first, first + u, first + u + v, first + v].map(|corner| {
                *vertices.entry(corner).or_insert_with(|| {
                    mesh.positions.push(position(corner));
                    mesh.positions.len() as u32 - 1
                })
            });
            mesh.triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    mesh
}

#[test]
fn the_surface_around_a_ball_of_points_lies_on_it_and_faces_out() {
    let (mut random, center) = (crate::random::Random(1), DVec3::X * 5e6);
    let mut point = || center + DVec3::from([(); 3].map(|()| random.between(-1.0, 1.0))).normalize();
    let points: Vec<DVec3> = std::iter::repeat_with(&mut point).take(50_000).collect();
    let mesh = around(&points).unwrap();
    let from_center = |vertex: u32| mesh.origin + mesh.position(vertex) - center;
    assert!((0..mesh.positions.len() as u32).all(|vertex| (from_center(vertex).length() - 1.0).abs() < 0.02));
    // A thin shell: its two sides enclose little, but not less than nothing.
    let volume: f64 =
        mesh.triangles.iter().map(|corners| corners.map(from_center)).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
    assert!(mesh.triangles.len() > 10_000 && (0.01..0.5).contains(&volume), "{volume}");
    assert!(around(&points[..100]).is_none() && around(&[DVec3::ONE; 1000]).is_none() && around(&[]).is_none());
}
