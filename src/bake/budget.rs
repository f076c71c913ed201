//! How many triangles the look of a mesh may ask for: about one for each pixel that the mesh covers.

use glam::{Vec2, Vec3};

use super::grid;
use super::pieces::Piece;

/// The least area of a triangle in pixels, for each layer of surface behind the first. The whole then has about one
/// triangle for each pixel that it covers.
const LEAST_TRIANGLE_PIXELS: f32 = 1.25;
/// A mesh that is fewer pixels across is far. Its copies come in crowds that hide each other, so its triangles must be
/// this many times as large.
const FAR_MESH_PIXELS: f32 = 200.0;
const FAR_AREA_FACTOR: f32 = 3.0;
/// Paint may have this many times the triangles on a far mesh, where all of a texture rests on a few vertices.
const FAR_PAINT_DENSITY: f32 = 2.5;
/// And strands this many, at any distance.
const STRAND_DENSITY: f32 = 4.0;
/// The margin on a far mesh's distances grows with this power of its layers, since each layer brings outlines of its own.
const OUTLINE_EXPONENT: f32 = 0.75;
/// The margin sets in when the distance is the far pixel over this.
const OUTLINE_ONSET: f32 = 1.5;

/// The surface over the outline of a convex body: Cauchy's formula makes its mean outline a quarter of its surface.
const OF_CONVEX_BODY: f32 = 4.0;
/// Of an animal or a statue.
const OF_COMPACT_BODY: f32 = 5.5;
/// Of a flat sheet, which nothing has less than.
const OF_SHEET: f32 = 2.0;
/// A smaller mesh costs little at any level, and is not worth measuring.
const FEWEST_TRIANGLES: usize = 4096;
const CELLS: usize = 128;
const MOST_SAMPLES: usize = 1 << 16;
const MOST_TRIANGLES: usize = 1 << 18;
/// Toward an icosahedron's corners.
const DIRECTIONS: [[f32; 3]; 6] = [
    [0.0, 1.0, 1.618],
    [0.0, -1.0, 1.618],
    [1.0, 1.618, 0.0],
    [-1.0, 1.618, 0.0],
    [1.618, 0.0, 1.0],
    [1.618, 0.0, -1.0],
];

#[derive(Clone, Copy)]
pub(super) struct Budget {
    least_triangle_pixels: f32,
    /// The width of a pixel from which on the mesh is far.
    far_pixel: f32,
    /// By how much its distances count for more from then on.
    far_outline_margin: f32,
}

impl Budget {
    /// The piece's mesh may be an even sample of one that has `triangle_count`.
    pub fn of(piece: &Piece, triangle_count: usize) -> Self {
        let layers = surface_per_outline(piece, triangle_count);
        Self {
            least_triangle_pixels: LEAST_TRIANGLE_PIXELS * (layers - 1.0),
            far_pixel: piece.extent / FAR_MESH_PIXELS,
            far_outline_margin: (layers / OF_COMPACT_BODY).max(1.0).powf(OUTLINE_EXPONENT),
        }
    }

    /// The least width of a pixel at which a level that is this far from the source has the same outline.
    /// From afar, machinery is nearly all outline.
    pub fn outline_visibility(&self, distance: f32) -> f32 {
        distance * (OUTLINE_ONSET * distance / self.far_pixel).clamp(1.0, self.far_outline_margin)
    }

    /// Like [`Budget::widest_pixel`], for strands. A pixel's centre hits or misses each by chance, so only many of them
    /// cover as much as they should.
    pub fn widest_pixel_for_strands(&self, triangle_area: f32) -> f32 {
        (STRAND_DENSITY * triangle_area / self.least_triangle_pixels).sqrt()
    }

    /// Like [`Budget::widest_pixel`], for paint. It stands for a texture, which has a value for every pixel at any distance.
    pub fn widest_pixel_for_paint(&self, triangle_area: f32) -> f32 {
        let when_near = (triangle_area / self.least_triangle_pixels).sqrt();
        when_near * if when_near > self.far_pixel { FAR_PAINT_DENSITY.sqrt() } else { 1.0 }
    }

    /// The widest pixel, in grid steps, for which triangles of this mean area are worth drawing for their look.
    pub fn widest_pixel(&self, triangle_area: f32) -> f32 {
        let when_near = (triangle_area / self.least_triangle_pixels).sqrt();
        self.far_pixel.max(when_near / FAR_AREA_FACTOR.sqrt()).min(when_near)
    }
}

/// Its area over the mean area of its outline. Machinery, which hides much of itself, has 10 or more.
fn surface_per_outline(piece: &Piece, triangle_count: usize) -> f32 {
    let mesh = &*piece.mesh;
    if mesh.triangles.len() < FEWEST_TRIANGLES {
        return OF_CONVEX_BODY;
    }
    let stride = (mesh.triangles.len() / MOST_TRIANGLES) | 1;
    let triangles = || (0..mesh.triangles.len()).step_by(stride);
    let area_of = |triangle: usize| f64::from(mesh.area_normal(triangle as u32, piece.grid.step).length()) / 2.0;
    let area: f64 = triangles().map(area_of).sum();
    let spacing = area / MOST_SAMPLES.min(16 * mesh.triangles.len()) as f64;
    let (mut samples, mut owed) = (Vec::new(), 0.0);
    for triangle in triangles().filter(|_| spacing > 0.0) {
        owed += area_of(triangle) / spacing;
        while owed >= 1.0 {
            let [a, b, c] = mesh.triangles[triangle]
                .map(|vertex| Vec3::from(grid::snap(mesh, &piece.grid, vertex).map(|value| value as f32)));
            // The R2 sequence, folded into the triangle.
            let place = (Vec2::new(0.754_877_7, 0.569_840_3) * samples.len() as f32).fract();
            let place = if place.element_sum() > 1.0 { 1.0 - place } else { place };
            samples.push(a + (b - a) * place.x + (c - a) * place.y);
            owed -= 1.0;
        }
    }
    let outline = DIRECTIONS.map(|direction| outline_along(Vec3::from(direction).normalize(), &samples));
    let outline = outline.iter().sum::<f32>() / outline.len() as f32;
    let stands_for = stride as f32 * (triangle_count as f32 / mesh.triangles.len() as f32);
    (stands_for * area as f32 / outline).max(OF_SHEET)
}

fn outline_along(direction: Vec3, samples: &[Vec3]) -> f32 {
    let (right, up) = direction.any_orthonormal_pair();
    let flat = || samples.iter().map(|sample| Vec2::new(sample.dot(right), sample.dot(up)));
    let (low, high) = flat().fold((Vec2::MAX, Vec2::MIN), |(low, high), point| (low.min(point), high.max(point)));
    let cell = ((high - low) / CELLS as f32).max(Vec2::ONE);
    let mut rows = [0u128; CELLS];
    for place in flat().map(|point| ((point - low) / cell).as_usizevec2().min([CELLS - 1; 2].into())) {
        rows[place.y] |= 1 << place.x;
    }
    rows.iter().map(|row| row.count_ones()).sum::<u32>() as f32 * cell.element_product()
}
