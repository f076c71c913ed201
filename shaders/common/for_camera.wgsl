// What culling and rasterising do for a camera. `for_shadows.wgsl` has the same functions.

fn lens_of(view: u32) -> Lens {
    return frame.lens;
}

// In view space. Its product with a point and a 1 is how far that lies into what is cut away.
fn section_plane(number: u32, lens: Lens) -> vec4f {
    return frame.sections[number];
}

// What the rasterisers hand to `write_pixel`.
fn id_to_write(index: u32, triangle: u32, view: u32) -> u32 {
    return pixel_id(index, triangle);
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
    return farthest_of_sixteen(start, span, grid.stride, grid.width * grid.stride);
}

// Where a box stood in the previous frame, before that frame's lens.
fn previous_hull(box: Box, instance: Instance, placement: Placement) -> Hull {
    if (instance.chunk & INSTANCE_MOVED) != 0u {
        // The chunk is loaded again, or else every instance would keep its origin in registers for this rare case.
        let again = Instance(instance.translation, instance.chunk ^ frame.zero, instance.linear);
        return hull_of(box, view_from_grid_before_move(again));
    }
    let now = hull_of(box, placement.view_from_grid);
    let step = frame.previous_view_from_view;
    let turn = mat3x3f(step[0].xyz, step[1].xyz, step[2].xyz);
    return Hull(turn * now.center + step[3].xyz, turn * now.x, turn * now.y, turn * now.z);
}

// As much of a footprint as a guess at occlusion needs, with no margin for rounding.
fn previous_footprint(hull: Hull) -> Footprint {
    var result: Footprint;
    result.nearest = pin(hull.center.z - exact_sum(abs(hull.x), abs(hull.y), abs(hull.z)).z);
    result.crosses_near = result.nearest < frame.previous_lens.near;
    let corners = projected(hull, frame.previous_lens);
    result.first = first_pixel(corners.low);
    result.last = last_pixel(corners.high);
    // What fell between the pixels' centres goes by those around it.
    result.on_screen = all(result.last >= vec2i(0)) && all(result.first < vec2i(frame.size));
    return result;
}

// The main pass only guesses, from the previous frame. The post pass knows, from this one.
fn is_hidden(box: Box, area: Footprint, instance: Instance, placement: Placement, lens: Lens, view: u32, in_pass: u32) -> bool {
    if frame.has_history == 0u {
        return false;
    }
    var tested = area;
    var near = lens.near;
    if in_pass == MAIN_PASS {
        tested = previous_footprint(previous_hull(box, instance, placement));
        near = frame.previous_lens.near;
    }
    if !tested.on_screen || tested.crosses_near {
        return false;
    }
    let farthest = farthest_in(vec2u(min(tested.first, tested.last)), vec2u(max(tested.first, tested.last)));
    return DEPTH_MARGIN * near / tested.nearest < bitcast<f32>(farthest);
}
