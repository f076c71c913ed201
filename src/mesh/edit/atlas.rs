//! Lays a mesh's surface out in one image.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;

use super::uvs::{box_side, image_axes};
use super::{EditableMesh, TriangleId};

/// The share of the image's side that is left between charts, for filtering.
const GUTTER: f64 = 1.0 / 100.0;

/// Joined triangles that face one side of a box, and their rectangle as seen from there.
struct Chart {
    triangles: Vec<TriangleId>,
    axes: [DVec3; 2],
    corner: DVec2,
    size: DVec2,
}

fn flattened(position: DVec3, axes: [DVec3; 2]) -> DVec2 {
    axes.map(|axis| position.dot(axis)).into()
}

/// Where each chart goes in rows within a square, if they fit. The tallest must come first.
fn packed(charts: &[Chart], side: f64) -> Option<Vec<DVec2>> {
    // However many they are, gutters leave them some room.
    let gutter = side * GUTTER.min(0.3 / (charts.len() as f64).sqrt());
    let (mut next, mut row_end) = (DVec2::splat(gutter), 0.0f64);
    let place = |chart: &Chart| {
        if next.x + chart.size.x + gutter > side {
            next = DVec2::new(gutter, row_end);
        }
        let (place, end) = (next, next + chart.size + gutter);
        (next.x, row_end) = (end.x, row_end.max(end.y));
        (end.max_element() <= side).then_some(place)
    };
    charts.iter().map(place).collect()
}

impl EditableMesh {
    /// Like [`EditableMesh::project_box`], with each piece of surface in a place of its own within one image, as
    /// [baking maps](EditableMesh::bake_maps) needs. Only a piece that winds over itself, like a spiral ramp, overlaps there.
    pub fn project_box_atlas(&mut self) {
        let mut charts = self.charts();
        charts.sort_by(|a, b| b.size.y.total_cmp(&a.size.y));
        let area: f64 = charts.iter().map(|chart| chart.size.element_product()).sum();
        let sides =
            std::iter::successors(Some(area.sqrt()), |side| Some(side * 1.03)).take_while(|side| side.is_normal());
        let Some((side, places)) = sides.into_iter().find_map(|side| Some((side, packed(&charts, side)?))) else {
            return;
        };
        for (chart, place) in charts.iter().zip(places) {
            for &id in &chart.triangles {
                let Ok(mut triangle) = self.triangle(id) else { continue };
                for corner in &mut triangle.corners {
                    corner.uv =
                        ((flattened(self.at(corner.point), chart.axes) - chart.corner + place) / side).as_vec2();
                }
                self.set(id, Some(triangle));
            }
        }
    }

    fn charts(&self) -> Vec<Chart> {
        let (mut taken, mut charts) = (FxHashSet::default(), Vec::new());
        for first in self.live() {
            if !taken.insert(first.0) {
                continue;
            }
            let side = box_side(self.area_normal(&first.1));
            let (axes, mut pending, mut triangles) = (image_axes(side), vec![first], Vec::new());
            let (mut min, mut max) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
            while let Some((id, triangle)) = pending.pop() {
                triangles.push(id);
                for point in self.positions(&triangle).map(|position| flattened(position, axes)) {
                    (min, max) = (min.min(point), max.max(point));
                }
                let beside = triangle.edges().into_iter().flat_map(|edge| self.wings(edge));
                pending.extend(
                    beside.filter(|(id, other)| box_side(self.area_normal(other)) == side && taken.insert(*id)),
                );
            }
            charts.push(Chart { triangles, axes, corner: min, size: max - min });
        }
        charts
    }
}
