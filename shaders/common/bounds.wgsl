// The tests that culling applies to instances, nodes and clusters alike.

struct Box {
    center: vec3f,
    half_size: vec3f,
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

// One coordinate of four corners of a box.
fn face_corners(center: f32, x: f32, y: f32) -> vec4f {
    return pin4(pin4(center + vec4f(x, -x, x, -x)) + vec4f(y, y, -y, -y));
}

fn footprint(box: Box, view_from_grid: mat4x3f, lens: Lens) -> Footprint {
    let center = exact_transform(view_from_grid, box.center);
    let x = pin3(view_from_grid[0] * box.half_size.x);
    let y = pin3(view_from_grid[1] * box.half_size.y);
    let z = pin3(view_from_grid[2] * box.half_size.z);
    let face = mat3x4f(face_corners(center.x, x.x, y.x), face_corners(center.y, x.y, y.y), face_corners(center.z, x.z, y.z));
    let a = mat3x4f(pin4(face[0] + z.x), pin4(face[1] + z.y), pin4(face[2] + z.z));
    let b = mat3x4f(pin4(face[0] - z.x), pin4(face[1] - z.y), pin4(face[2] - z.z));

    // A vertex is a sum whose terms may be far larger than it is, and rounds in proportion to them.
    let terms = exact_sum(abs(view_from_grid[3]), abs(center), exact_sum(abs(x), abs(y), abs(z)));
    let rounding = pin(ROUNDING * largest(terms));
    var result: Footprint;
    result.nearest = pin(least4(min(a[2], b[2])) - rounding);
    result.crosses_near = result.nearest < lens.near;
    let farthest = largest4(max(a[2], b[2])) + rounding;

    // Corners behind the near plane are taken onto it, and the sides that they are on are settled below.
    let perspective = lens.perspective != 0u;
    let a_scale = pin4(lens.focal * pin4(1.0 / select(vec4f(1.0), max(a[2], vec4f(lens.near)), perspective)));
    let b_scale = pin4(lens.focal * pin4(1.0 / select(vec4f(1.0), max(b[2], vec4f(lens.near)), perspective)));
    let xs = mat2x4f(pin4(a[0] * a_scale), pin4(b[0] * b_scale));
    let ys = mat2x4f(pin4(a[1] * a_scale), pin4(b[1] * b_scale));
    let low = vec2f(least4(min(xs[0], xs[1])), least4(min(ys[0], ys[1])));
    let high = vec2f(largest4(max(xs[0], xs[1])), largest4(max(ys[0], ys[1])));
    result.extent = pin(max(high.x - low.x, high.y - low.y));
    let reach = max(max(-low.x, high.x), max(-low.y, high.y));
    result.slope = select(0.0, pin(reach * pin(1.0 / lens.focal)), perspective);

    let pixels_per_unit = largest4(max(a_scale, b_scale));
    let padding = pin(pin(pin(rounding * pixels_per_unit) * pin(1.0 + result.slope)) + pin(0.75 / frame.subpixels));
    let middle = pin3(vec3f(half_size() - 0.5, 0.0)).xy;
    let size = vec2f(frame.size);
    result.first = vec2i(clamp(ceil(pin3(vec3f(low - padding, 0.0)).xy + middle), vec2f(0.0), size));
    result.last = vec2i(clamp(floor(pin3(vec3f(high + padding, 0.0)).xy + middle), vec2f(-1.0), size - 1.0));
    result.on_screen = all(result.first <= result.last);
    if result.crosses_near && perspective {
        let edge = pin3(vec3f((half_size() + 1.0) / lens.focal, 0.0));
        result.on_screen = within_sides(a[0], b[0], a[2], b[2], edge.x, rounding) && within_sides(a[1], b[1], a[2], b[2], edge.y, rounding);
    }
    result.on_screen = result.on_screen && farthest >= lens.near;
    return result;
}

// Whether eight corners are not all beyond one of two opposite sides of the frustum.
fn within_sides(a: vec4f, b: vec4f, a_z: vec4f, b_z: vec4f, edge: f32, rounding: f32) -> bool {
    let a_edge = pin4(pin4(a_z + rounding) * edge);
    let b_edge = pin4(pin4(b_z + rounding) * edge);
    return least4(min(a - a_edge, b - b_edge)) <= rounding && least4(min(-a - a_edge, -b - b_edge)) <= rounding;
}

fn farthest_of(start: u32, columns: vec4u) -> u32 {
    let at = start + columns;
    return min(min(pyramid[at.x], pyramid[at.y]), min(pyramid[at.z], pyramid[at.w]));
}

// The farthest depth in a rectangle of pixels, or one that is farther.
fn farthest_in(first: vec2u, last: vec2u) -> u32 {
    // The finest level at which four texels by four cover it.
    var level = firstLeadingBit(max(max(last.x - first.x, last.y - first.y), 2u)) - 1u;
    level += u32(any((last >> vec2u(level)) - (first >> vec2u(level)) > vec2u(3u)));
    let grid = frame.pyramid_levels[level];
    let low = first >> vec2u(level);
    let span = (last >> vec2u(level)) - low;
    let start = grid.first_word + (low.y * grid.width + low.x) * grid.stride;
    let columns = min(vec4u(0u, 1u, 2u, 3u), vec4u(span.x)) * grid.stride;
    let rows = min(vec4u(0u, 1u, 2u, 3u), vec4u(span.y)) * grid.width * grid.stride;
    // Far instances cover a pixel or two.
    if all(span <= vec2u(1u)) {
        return farthest_of(start, columns.xyxy + rows.xxyy);
    }
    return min(min(farthest_of(start, columns), farthest_of(start + rows.y, columns)), min(farthest_of(start + rows.z, columns), farthest_of(start + rows.w, columns)));
}

// The main pass only guesses, from the previous frame. The post pass knows, from this one.
fn is_hidden(box: Box, area: Footprint, instance: Instance, linear: Linear, lens: Lens, in_pass: u32) -> bool {
    if SHADOW_PASS || frame.has_history == 0u {
        return false;
    }
    var tested = area;
    var near = lens.near;
    if in_pass == MAIN_PASS {
        tested = footprint(box, previous_view_from_grid(instance, linear), frame.previous_lens);
        near = frame.previous_lens.near;
        // What fell between the pixels' centres goes by those around it.
        tested.on_screen = all(tested.last >= vec2i(0)) && all(tested.first < vec2i(frame.size));
    }
    if !tested.on_screen || tested.crosses_near {
        return false;
    }
    let farthest = farthest_in(vec2u(min(tested.first, tested.last)), vec2u(max(tested.first, tested.last)));
    return DEPTH_MARGIN * near / tested.nearest < bitcast<f32>(farthest);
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
