// Finds the lamps that reach each tile. A workgroup has a region: its lanes first share the lamps, and then take a tile each.

var<workgroup> in_region: array<atomic<u32>, MOST_LAMPS / 32u>;
var<workgroup> farthest_in_region: atomic<u32>;
var<workgroup> nearest_in_region: atomic<u32>;

// The bits of depths.
struct DepthSpan {
    // Zero if any pixel is empty.
    farthest_or_none: u32,
    farthest: u32,
    nearest: u32,
}

fn depths_of_tile(corner: vec2u) -> DepthSpan {
    var span = DepthSpan(~0u, ~0u, 0u);
    for (var row = 0u; row < LAMP_TILE; row++) {
        for (var column = 0u; column < LAMP_TILE; column++) {
            let depth = visibility[pixel_index(min(corner + vec2u(column, row), frame.size - 1u))].depth;
            span = DepthSpan(min(span.farthest_or_none, depth), min(span.farthest, depth - 1u), max(span.nearest, depth));
        }
    }
    // Taking one off has made the empty pixels the greatest.
    span.farthest += 1u;
    return span;
}

fn z_of(depth: u32) -> f32 {
    return frame.lens.near / bitcast<f32>(depth);
}

fn is_endless(lamp: Lamp) -> bool {
    return lamp.inverse_squared_range <= 0.0;
}

// Whether a lamp's sphere reaches between the region's sides, and between these depths.
fn reaches_region(lamp: Lamp, corner: vec2f, nearest: f32, farthest: f32) -> bool {
    let lens = frame.lens;
    let range = inverseSqrt(lamp.inverse_squared_range);
    let center = lens.view_from_world * lamp.position;
    let sides = (vec4f(corner, corner + f32(MATERIAL_TILE)) - half_size().xyxy) / lens.focal;
    let beyond = (center.xyxy - sides * divisor(lens, center.z)) * vec4f(-1.0, -1.0, 1.0, 1.0);
    // No side's normal is longer than this in the world.
    let lengths = lens.stretch + select(vec4f(0.0), abs(sides), lens.perspective != 0u);
    return is_endless(lamp) || (all(beyond <= range * lengths) && center.z + range >= nearest && center.z - range <= farthest);
}

// All within `radius` of a line, in the world's axes.
struct Capsule {
    start: vec3f,
    along: vec3f,
    radius: f32,
}

fn around_tile(corner: vec2f, span: DepthSpan) -> Capsule {
    let middle = corner + 0.5 * f32(LAMP_TILE);
    let start = frame.world_from_view * view_position(frame.lens, middle, z_of(span.nearest));
    let end = frame.world_from_view * view_position(frame.lens, middle, z_of(span.farthest));
    let to_corner = length(frame.world_from_view[0] + frame.world_from_view[1]) * 0.5 * f32(LAMP_TILE);
    return Capsule(start, end - start, to_corner * divisor(frame.lens, z_of(span.farthest)) / frame.lens.focal);
}

fn reaches_tile(lamp: Lamp, tile: Capsule) -> bool {
    let offset = tile.start - lamp.position;
    let nearest = offset + tile.along * saturate(-dot(offset, tile.along) / max(dot(tile.along, tile.along), 1e-30));
    let gap = max(length(nearest) - tile.radius, 0.0);
    if gap * gap * lamp.inverse_squared_range > 1.0 {
        return false;
    }
    // Its cone, against a sphere around the tile.
    let middle = offset + 0.5 * tile.along;
    let cosine = clamp(-lamp.cone_offset / max(lamp.cone_scale, 1e-9), -1.0, 1.0);
    let outside = cosine * length(cross(middle, lamp.direction)) - sqrt(1.0 - cosine * cosine) * dot(middle, lamp.direction);
    return outside <= tile.radius + 0.5 * length(tile.along);
}

@compute @workgroup_size(REGION_TILES, REGION_TILES)
fn lamp_cull(@builtin(workgroup_id) region: vec3u, @builtin(global_invocation_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    let words = (frame.light_count + 31u) / 32u;
    if lane < words {
        atomicStore(&in_region[lane], 0u);
    }
    if lane == 0u {
        atomicStore(&farthest_in_region, ~0u);
        atomicStore(&nearest_in_region, 0u);
    }
    workgroupBarrier();

    let span = depths_of_tile(tile.xy * LAMP_TILE);
    if HAS_LAYERS {
        atomicMin(&farthest_in_region, span.farthest_or_none);
    } else if span.nearest != 0u {
        atomicMin(&farthest_in_region, span.farthest);
        atomicMax(&nearest_in_region, span.nearest);
    }
    workgroupBarrier();

    let farthest = atomicLoad(&farthest_in_region);
    let nearest_z = select(z_of(atomicLoad(&nearest_in_region)), 0.0, HAS_LAYERS);
    for (var number = lane; number < frame.light_count && farthest != ~0u; number += WHOLE_REGION) {
        if reaches_region(lamps[number], vec2f(region.xy * MATERIAL_TILE), nearest_z, select(z_of(farthest), 3e38, farthest == 0u)) {
            atomicOr(&in_region[number / 32u], 1u << (number % 32u));
        }
    }
    workgroupBarrier();

    let capsule = around_tile(vec2f(tile.xy * LAMP_TILE), span);
    let own_set = lamp_set(region.xy, lane);
    let whole_set = lamp_set(region.xy, WHOLE_REGION);
    var own_words = 0u;
    var whole_words = 0u;
    for (var word = 0u; word < words; word++) {
        let all_bits = atomicLoad(&in_region[word]);
        var own_bits = 0u;
        for (var left = select(all_bits, 0u, span.nearest == 0u); left != 0u; left &= left - 1u) {
            let bit = firstTrailingBit(left);
            own_bits |= u32(reaches_tile(lamps[32u * word + bit], capsule)) << bit;
        }
        if own_bits != 0u {
            lamp_sets_out[own_set + 1u + word] = own_bits;
        }
        if lane == 0u {
            lamp_sets_out[whole_set + 1u + word] = all_bits;
        }
        own_words |= u32(own_bits != 0u) << word;
        whole_words |= u32(all_bits != 0u) << word;
    }
    lamp_sets_out[own_set] = own_words;
    if lane == 0u {
        lamp_sets_out[whole_set] = whole_words;
    }
}
