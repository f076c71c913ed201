// The tests that culling applies to instances, nodes and clusters alike.

struct Box {
    center: vec3f,
    half_size: vec3f,
}

fn upper_halves(word: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(word << 16u, word & 0xffff0000u));
}

fn cluster_box(address: u32) -> Box {
    let header = load_header(address);
    let size = vec3f(upper_halves(header.size_xy), upper_halves(header.size_z_edge).x);
    return Box(pin3(vec3f(header.corner) + 0.5 * size), 0.5 * size);
}

// Where a box lies in the picture.
struct Footprint {
    // Whether anything in it can cover a pixel's centre.
    on_screen: bool,
    crosses_near: bool,
    // The pixels whose centres it may cover, inclusive.
    first: vec2i,
    last: vec2i,
    // The longer side of its rectangle before clipping, in pixels.
    extent: f32,
    // How far off the axis it reaches, as a tangent.
    slope: f32,
    // Nothing in it has a smaller z.
    nearest: f32,
}

// Bounds the relative rounding of a transformed vertex and of its interpolated depth.
const ROUNDING = 1e-6;
const DEPTH_MARGIN = 1.00001;
// In pixels. A wall that is seen on edge covers no pixel's centre, but its cut has a line.
const LINE_MARGIN = select(0.0, 1.0, HAS_SECTIONS && !SHADOW_PASS);

// A box in view space: its centre, and half of each of its edges.
struct Hull {
    center: vec3f,
    x: vec3f,
    y: vec3f,
    z: vec3f,
}

// Of the corners that have been taken so far.
struct Projected {
    low: vec2f,
    high: vec2f,
}

// Corners behind the near plane are taken onto it.
fn pixels_per_unit(z: f32, lens: Lens) -> f32 {
    return pin(lens.focal * pin(1.0 / divisor(lens, max(z, lens.near))));
}

// Both ends of an edge along z. One edge at a time needs half the registers that all eight corners would.
fn with_edge(so_far: Projected, middle: vec3f, half_edge: vec3f, lens: Lens) -> Projected {
    let a = pin3(middle + half_edge);
    let b = pin3(middle - half_edge);
    let ends = pin4(vec4f(a.xy * pixels_per_unit(a.z, lens), b.xy * pixels_per_unit(b.z, lens)));
    return Projected(min(so_far.low, min(ends.xy, ends.zw)), max(so_far.high, max(ends.xy, ends.zw)));
}

fn projected(hull: Hull, lens: Lens) -> Projected {
    var all = Projected(vec2f(3e38), vec2f(-3e38));
    let right = pin3(hull.center + hull.x);
    all = with_edge(all, pin3(right + hull.y), hull.z, lens);
    all = with_edge(all, pin3(right - hull.y), hull.z, lens);
    let left = pin3(hull.center - hull.x);
    all = with_edge(all, pin3(left + hull.y), hull.z, lens);
    return with_edge(all, pin3(left - hull.y), hull.z, lens);
}

// The first pixel whose centre is not before a point, which is measured from the picture's middle; and the last that is not past it.
fn first_pixel(point: vec2f) -> vec2i {
    return whole2(clamp(ceil(pin2(point) + pin2(half_size() - 0.5)), vec2f(0.0), vec2f(frame.size)));
}

fn last_pixel(point: vec2f) -> vec2i {
    return whole2(clamp(floor(pin2(point) + pin2(half_size() - 0.5)), vec2f(-1.0), vec2f(frame.size) - 1.0));
}

fn hull_of(box: Box, view_from_grid: mat4x3f) -> Hull {
    return Hull(
        exact_transform(view_from_grid, box.center),
        pin3(view_from_grid[0] * box.half_size.x),
        pin3(view_from_grid[1] * box.half_size.y),
        pin3(view_from_grid[2] * box.half_size.z),
    );
}

fn footprint(box: Box, view_from_grid: mat4x3f, lens: Lens) -> Footprint {
    let hull = hull_of(box, view_from_grid);
    let half_extent = exact_sum(abs(hull.x), abs(hull.y), abs(hull.z));
    // A vertex is a sum whose terms may be far larger than it is, and rounds in proportion to them.
    let rounding = pin(ROUNDING * largest(exact_sum(abs(view_from_grid[3]), abs(hull.center), half_extent)));
    let least_z = pin(hull.center.z - half_extent.z);
    var result: Footprint;
    result.nearest = pin(least_z - rounding);
    result.crosses_near = result.nearest < lens.near;
    let reaches_past_near = pin(hull.center.z + half_extent.z) + rounding >= lens.near;

    let perspective = lens.perspective != 0u;
    var is_within_sides = false;
    if result.crosses_near && perspective {
        is_within_sides = within_sides(hull, pin2((half_size() + 1.0) / lens.focal), rounding);
    }

    let corners = projected(hull, lens);
    let low = corners.low;
    let high = corners.high;
    result.extent = pin(max(high.x - low.x, high.y - low.y));
    let reach = max(max(-low.x, high.x), max(-low.y, high.y));
    result.slope = select(0.0, pin(reach * pin(1.0 / lens.focal)), perspective);

    let padding = pin(pin(pin(rounding * pixels_per_unit(least_z, lens)) * pin(1.0 + result.slope)) + pin(0.75 / frame.subpixels + LINE_MARGIN));
    result.first = first_pixel(low - padding);
    result.last = last_pixel(high + padding);
    result.on_screen = reaches_past_near && select(all(result.first <= result.last), is_within_sides, result.crosses_near && perspective);
    return result;
}

// How far a vector leads beyond each of the frustum's four sides, which have these tangents.
fn beyond_sides(vector: vec3f, tangents: vec2f) -> vec4f {
    return pin4(vec4f(vector.xy, -vector.xy) - pin4(vector.z * tangents.xyxy));
}

// Whether a box is not wholly beyond any of those sides.
fn within_sides(hull: Hull, tangents: vec2f, rounding: f32) -> bool {
    var least = beyond_sides(hull.center + vec3f(0.0, 0.0, rounding), tangents);
    least = pin4(least - abs(beyond_sides(hull.x, tangents)));
    least = pin4(least - abs(beyond_sides(hull.y, tangents)));
    least = pin4(least - abs(beyond_sides(hull.z, tangents)));
    return largest4(least) <= rounding;
}

fn farthest_of(start: u32, columns: vec4u) -> u32 {
    let at = start + columns;
    return min(min(pyramid[at.x], pyramid[at.y]), min(pyramid[at.z], pyramid[at.w]));
}

// Of up to four texels by four. `span` leads from the first to the last, and the steps are in words.
fn farthest_of_sixteen(start: u32, span: vec2u, column_step: u32, row_step: u32) -> u32 {
    let columns = min(vec4u(0u, 1u, 2u, 3u), vec4u(span.x)) * column_step;
    let rows = min(vec4u(0u, 1u, 2u, 3u), vec4u(span.y)) * row_step;
    // Far instances cover a pixel or two.
    if all(span <= vec2u(1u)) {
        return farthest_of(start, columns.xyxy + rows.xxyy);
    }
    return min(min(farthest_of(start, columns), farthest_of(start + rows.y, columns)), min(farthest_of(start + rows.z, columns), farthest_of(start + rows.w, columns)));
}

// An error, and the nearest depth at which any point of its sphere may show it.
struct Deviation {
    size: f32,
    divisor: f32,
}

fn deviation(sphere: vec4f, error: f32, placement: Placement, lens: Lens) -> Deviation {
    let nearest = pin(exact_transform(placement.view_from_grid, sphere.xyz).z - pin(sphere.w * placement.scale));
    return Deviation(pin(error * placement.scale), divisor(lens, max(nearest, lens.near)));
}

fn is_too_large(error: Deviation, lens: Lens) -> bool {
    return error.size > pin(lens.error_per_depth * error.divisor);
}
