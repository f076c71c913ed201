// Builds two levels of the depth pyramid, whose texels hold the farthest depth beneath them.
// `step` is the level to read. Level 0 is the visibility buffer, and the others follow it there.

fn source(texel: vec2u) -> u32 {
    let shape = frame.pyramid_levels[step];
    let within = min(texel, shape.yz - 1u);
    return pyramid_out[shape.x + (within.y * shape.y + within.x) * shape.w];
}

fn store(level: u32, texel: vec2u, depth: u32) {
    let shape = frame.pyramid_levels[level];
    if all(texel < shape.yz) {
        pyramid_out[shape.x + texel.y * shape.y + texel.x] = depth;
    }
}

fn reduce(texel: vec2u) -> u32 {
    let upper = min(source(2u * texel), source(2u * texel + vec2u(1u, 0u)));
    let lower = min(source(2u * texel + vec2u(0u, 1u)), source(2u * texel + 1u));
    store(step + 1u, texel, min(upper, lower));
    return min(upper, lower);
}

@compute @workgroup_size(PYRAMID_TILE, PYRAMID_TILE)
fn build_pyramid(@builtin(global_invocation_id) id: vec3u) {
    let upper = min(reduce(2u * id.xy), reduce(2u * id.xy + vec2u(1u, 0u)));
    let lower = min(reduce(2u * id.xy + vec2u(0u, 1u)), reduce(2u * id.xy + 1u));
    store(step + 2u, id.xy, min(upper, lower));
}
