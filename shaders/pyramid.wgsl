// Builds five levels of the depth pyramid, whose texels hold the farthest depth beneath them.
// Level 0 is the visibility buffer, and the others follow it there.

fn source(texel: vec2u) -> u32 {
    let grid = frame.pyramid_levels[source_level];
    let within = min(texel, vec2u(grid.width, grid.height) - 1u);
    return pyramid_out[grid.first_word + (within.y * grid.width + within.x) * grid.stride];
}

fn store(level: u32, texel: vec2u, depth: u32) {
    let grid = frame.pyramid_levels[level];
    if texel.x < grid.width && texel.y < grid.height {
        pyramid_out[grid.first_word + texel.y * grid.width + texel.x] = depth;
    }
}

fn reduce(texel: vec2u) -> u32 {
    let upper = min(source(2u * texel), source(2u * texel + vec2u(1u, 0u)));
    let lower = min(source(2u * texel + vec2u(0u, 1u)), source(2u * texel + 1u));
    store(source_level + 1u, texel, min(upper, lower));
    return min(upper, lower);
}

// The workgroup's texels of the second level.
var<workgroup> tile: array<u32, PYRAMID_TILE * PYRAMID_TILE>;

fn farthest_of_four(corner: vec2u) -> u32 {
    let at = corner.y * PYRAMID_TILE + corner.x;
    return min(min(tile[at], tile[at + 1u]), min(tile[at + PYRAMID_TILE], tile[at + PYRAMID_TILE + 1u]));
}

// A texel of the fourth level, and the four beneath it.
fn reduce_quarter(group: vec2u, quarter: vec2u) -> u32 {
    var farthest = 0xffffffffu;
    for (var part = 0u; part < 4u; part++) {
        let texel = 2u * quarter + vec2u(part % 2u, part / 2u);
        let depth = farthest_of_four(2u * texel);
        store(source_level + 3u, 4u * group + texel, depth);
        farthest = min(farthest, depth);
    }
    store(source_level + 4u, 2u * group + quarter, farthest);
    return farthest;
}

var<workgroup> quarters: array<u32, 4>;

@compute @workgroup_size(PYRAMID_TILE, PYRAMID_TILE)
fn build_pyramid(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let upper = min(reduce(2u * id.xy), reduce(2u * id.xy + vec2u(1u, 0u)));
    let lower = min(reduce(2u * id.xy + vec2u(0u, 1u)), reduce(2u * id.xy + 1u));
    store(source_level + 2u, id.xy, min(upper, lower));
    tile[lane] = min(upper, lower);
    workgroupBarrier();

    if lane < 4u {
        quarters[lane] = reduce_quarter(group.xy, vec2u(lane % 2u, lane / 2u));
    }
    workgroupBarrier();

    if lane == 0u {
        store(source_level + 5u, group.xy, min(min(quarters[0], quarters[1]), min(quarters[2], quarters[3])));
    }
}
