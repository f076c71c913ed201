// Morphological anti-aliasing (Reshetov, 2009), in one pass.
//
// A run is a row of pixel sides that each part two unlike colours. Where a run ends in a step of one pixel, the true edge
// goes from the middle of that step to the middle of the run, and the pixels under that line take a share of the other colour.

// In pixels, each way. An edge that is flatter still is smoothed only near its steps.
const LONGEST_SEARCH = 10;
const LEAST_CONTRAST = 0.12;
// In linear light: less than this cannot be seen between dark colours.
const LEAST_GAP = 0.01;

fn lit_at(texel: vec2i) -> vec4f {
    return textureLoad(lit_texture, clamp(texel, vec2i(0), vec2i(frame.size) - 1), 0);
}

fn are_unlike(one: vec4f, other: vec4f) -> bool {
    return any(abs(one - other) > LEAST_GAP + LEAST_CONTRAST * max(one, other));
}

struct RunEnd {
    // Of the run, between this end and the pixel.
    pixels: f32,
    // Whether the colour from across the run steps into the pixel's row there.
    has_step: bool,
}

fn end_of_run(texel: vec2i, across: vec2i, along: vec2i, own: vec4f) -> RunEnd {
    var before = own;
    var count = 0;
    for (; count < LONGEST_SEARCH; count++) {
        let next = texel + (count + 1) * along;
        let color = lit_at(next);
        if are_unlike(before, color) {
            // A higher step is a corner, which stays sharp, or a steep edge, which has runs of its own.
            return RunEnd(f32(count), !are_unlike(lit_at(next - along - across), lit_at(next - across)));
        }
        if !are_unlike(color, lit_at(next + across)) {
            break;
        }
        before = color;
    }
    return RunEnd(f32(count), false);
}

// The part of the pixel that lies under the line from one end.
fn share_from(end: RunEnd, run_length: f32) -> f32 {
    let sides = min(vec2f(end.pixels, end.pixels + 1.0), vec2f(0.5 * run_length));
    let areas = 0.5 * sides * (1.0 - sides / run_length);
    return select(0.0, areas.y - areas.x, end.has_step);
}

fn share_from_across(texel: vec2i, across: vec2i, own: vec4f) -> f32 {
    let one = end_of_run(texel, across, across.yx, own);
    let other = end_of_run(texel, across, -across.yx, own);
    let run_length = one.pixels + other.pixels + 1.0;
    // That is a texture's detail more often than an edge.
    let is_speck = one.has_step && other.has_step && run_length < 2.0;
    return select(share_from(one, run_length) + share_from(other, run_length), 0.0, is_speck);
}

fn side_of(number: u32) -> vec2i {
    let sign = 2 * i32(number & 1u) - 1;
    return select(vec2i(sign, 0), vec2i(0, sign), number > 1u);
}

@fragment
fn smooth_edges(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let texel = vec2i(pixel.xy);
    let own = lit_at(texel);
    // Two of its neighbours are in its quad, and need no read. These are the numbers of their sides, and of the others'.
    let inner = vec2u(1u, 3u) - vec2u(texel & vec2i(1));
    let outer = inner ^ vec2u(1u);
    let toward = vec2f(1 - 2 * (texel & vec2i(1)));
    var sides = (u32(are_unlike(own, own + toward.x * dpdxFine(own))) << inner.x) | (u32(are_unlike(own, own + toward.y * dpdyFine(own))) << inner.y);
    sides |= (u32(are_unlike(own, lit_at(texel + side_of(outer.x)))) << outer.x) | (u32(are_unlike(own, lit_at(texel + side_of(outer.y)))) << outer.y);
    var color = own;
    var largest_share = 0.0;
    for (; sides != 0u; sides &= sides - 1u) {
        let across = side_of(firstTrailingBit(sides));
        let share = share_from_across(texel, across, own);
        if share > largest_share {
            largest_share = share;
            color = mix(own, lit_at(texel + across), share);
        }
    }
    return select(for_target(color), color, LINEAR_LIGHT);
}
