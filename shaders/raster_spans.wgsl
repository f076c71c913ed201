// The pixels of a tile that a triangle covers, as a bit for each, from the span of each row.
//
// An edge's function grows by 256 dy with each pixel along a row, where dy is at most 2^15. So the row crosses the edge at
// a whole number over dy. Moved by half of 1 / dy, that point lies at least 2^-16 from any pixel: farther than a float's
// rounding can move it. So the spans are exactly those of the integer functions.

const PIXEL = 256;
const TILE = 8;

// Each vector has a value for each of the three.
struct Edges {
    inverse_dy: vec3f,
    // How far the crossing moves back from one row to the next.
    slope: vec3f,
    // Whether the triangle lies before the crossing, and not past it.
    ends_span: vec3<bool>,
}

// From their functions' steps to the next pixel and to the next row.
fn edges_of(step_x: vec3i, step_y: vec3i) -> Edges {
    // A level edge counts as so slightly tilted that each row crosses it before the tile, or past it.
    let inverse_dy = select(1.0 / vec3f(step_x >> vec3u(8u)), vec3f(f32(8 * TILE)), step_x == vec3i(0));
    return Edges(inverse_dy, vec3f(step_y >> vec3u(8u)) * inverse_dy, step_x < vec3i(0));
}

// A byte for each of four rows. `crossings` are those of the tile's first row.
fn covered_in_rows(edges: Edges, crossings: vec3f, rows: vec4f, last: vec2f) -> u32 {
    const FAR = vec3f(1e9);
    let starts = select(crossings, -FAR, edges.ends_span);
    let ends = select(FAR, crossings, edges.ends_span);
    let start = max(starts.x - rows * edges.slope.x, max(starts.y - rows * edges.slope.y, starts.z - rows * edges.slope.z));
    let end = min(ends.x - rows * edges.slope.x, min(ends.y - rows * edges.slope.y, ends.z - rows * edges.slope.z));
    let width = vec4f(min(last.x + 1.0, f32(TILE)));
    let from_start = vec4u(255u) << vec4u(whole4(clamp(ceil(start), vec4f(0.0), width)));
    let from_end = vec4u(255u) << vec4u(whole4(clamp(ceil(end), vec4f(0.0), width)));
    let bytes = select(vec4u(0u), (from_start & ~from_end & vec4u(255u)) << vec4u(0u, 8u, 16u, 24u), rows <= last.yyyy);
    return bytes.x | bytes.y | bytes.z | bytes.w;
}

// `lack` is what each function lacks at the tile's first pixel for that to be covered, and `last` the box's last pixel from there.
fn covered_in_tile(edges: Edges, lack: vec3i, last: vec2i) -> vec2u {
    let crossings = (vec3f((lack + (PIXEL - 1)) >> vec3u(8u)) - 0.5) * edges.inverse_dy;
    var covered = vec2u(covered_in_rows(edges, crossings, vec4f(0.0, 1.0, 2.0, 3.0), vec2f(last)), 0u);
    if last.y >= 4 {
        covered.y = covered_in_rows(edges, crossings, vec4f(4.0, 5.0, 6.0, 7.0), vec2f(last));
    }
    return covered;
}

// From the tile's first pixel.
fn first_in_tile(covered: vec2u) -> vec2i {
    let is_in_upper_half = covered.x != 0u;
    let bit = i32(firstTrailingBit(select(covered.y, covered.x, is_in_upper_half))) + select(32, 0, is_in_upper_half);
    return vec2i(bit & (TILE - 1), bit >> 3u);
}

fn without_first(covered: vec2u) -> vec2u {
    let fewer = covered & (covered - 1u);
    return vec2u(fewer.x, select(fewer.y, covered.y, covered.x != 0u));
}
