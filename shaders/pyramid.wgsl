// Builds two levels of the depth pyramid, whose texels hold the farthest depth beneath them.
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

@compute @workgroup_size(PYRAMID_TILE, PYRAMID_TILE)
fn build_pyramid(@builtin(global_invocation_id) id: vec3u) {
    let upper = min(reduce(2u * id.xy), reduce(2u * id.xy + vec2u(1u, 0u)));
    let lower = min(reduce(2u * id.xy + vec2u(0u, 1u)), reduce(2u * id.xy + 1u));
    store(source_level + 2u, id.xy, min(upper, lower));
}
