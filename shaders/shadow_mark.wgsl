// Asks for the pages that shade what the view shows.

// The latest keys that this lane has asked for: the sun's two, and a lamp's. The next pixel mostly has the same.
var<private> latest_of_sun: vec2u;
var<private> latest_of_lamp: vec2u;

fn want_detail(point: Lighted, detail: f32, latest: u32) -> u32 {
    let key = spot_of(point, level_for(point, detail)).key;
    if key != latest {
        want_shadow_page(key);
    }
    return key;
}

fn want_at(point: Lighted, z: f32, latest: vec2u) -> vec2u {
    var keys = vec2u(want_detail(point, pixel_width(z), latest.x), latest.y);
    if softening(point) > 1.0 {
        keys.y = want_detail(point, softening(point) * pixel_width(z), latest.y);
    }
    return keys;
}

// `casters` has a bit for each lamp that may reach it.
fn mark(pixel: vec2f, z: f32, casters: u32) {
    if z >= shadows.distance {
        return;
    }
    let position = frame.world_from_view * view_position(frame.lens, pixel, z);
    if shadows.has_sun != 0u {
        latest_of_sun = want_at(in_sun(position), z, latest_of_sun);
    }
    for (var left = casters; HAS_LAMPS && left != 0u; left &= left - 1u) {
        let number = firstTrailingBit(left);
        if beam_at(lamps[number], position).strength > 0.0 {
            latest_of_lamp = want_at(in_lamp(number + 1u, position - lamps[number].position), z, latest_of_lamp);
        }
    }
}

// The lamps that cast shadows come first, and fit one word.
fn casters_in(first_word: u32) -> u32 {
    if !HAS_LAMPS || shadows.lamp_count == 0u || (lamp_sets[first_word] & 1u) == 0u {
        return 0u;
    }
    return lamp_sets[first_word + 1u] & (~0u >> (32u - shadows.lamp_count));
}

// A lane has a column of a lamps' tile.
@compute @workgroup_size(CULL_LANES)
fn mark_solid(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= frame.size.x {
        return;
    }
    let first = id.y * LAMP_TILE;
    let casters = casters_in(lamps_on_solid(vec2f(vec2u(id.x, first))));
    for (var row = first; row < min(first + LAMP_TILE, frame.size.y); row++) {
        let depth = visibility[pixel_index(vec2u(id.x, row))].depth;
        let pixel = vec2f(vec2i(vec2u(id.x, row))) + 0.5;
        let on_floor = floor_at(pixel);
        if depth != 0u || on_floor.presence > 0.0 {
            mark(pixel, select(on_floor.z, frame.lens.near / bitcast<f32>(depth), depth != 0u), select(0u, casters, depth != 0u));
        }
    }
}

@compute @workgroup_size(CULL_LANES)
fn mark_receivers(@builtin(global_invocation_id) id: vec3u) {
    for (var row = id.y * LAMP_TILE; row < min((id.y + 1u) * LAMP_TILE, frame.size.y) && id.x < frame.size.x; row++) {
        let pixel = vec2f(vec2u(id.x, row)) + 0.5;
        let z = receiver_z(pixel);
        if z > 0.0 {
            mark(pixel, z, 0u);
        }
    }
}

@fragment
fn mark_layers(in: Varyings) {
    if !is_layer_hidden(in.position.xy, in.z) {
        mark(in.position.xy, in.z * frame.lens.near, casters_in(lamps_before_solid(in.position.xy)));
    }
}
