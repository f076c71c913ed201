// Reads ambient occlusion, which is kept at half the picture's size: each texel has the openness and the z of the first of its four pixels.

// The plane of a surface, in view space.
struct Tangent {
    point: vec3f,
    // Its length makes 1 of the distance from which another point is of another surface.
    normal: vec3f,
}

fn tangent_at(pixel: vec2f, z: f32, normal: vec3f) -> Tangent {
    const PIXELS_APART = 8.0;
    return Tangent(view_position(frame.lens, pixel, z), normal * frame.world_from_view * (frame.lens.focal / (PIXELS_APART * divisor(frame.lens, z))));
}

// A texel's openness times its weight, and that weight: less where it lies off the plane.
fn weighed_openness(texel: vec2i, tangent: Tangent) -> vec2f {
    let within = clamp(texel, vec2i(0), vec2i((frame.size - 1u) / 2u));
    let found = textureLoad(openness_texture, within, 0).xy;
    let off = dot(view_position(frame.lens, vec2f(2 * within) + 0.5, found.y) - tangent.point, tangent.normal);
    return vec2f(found.x, 1.0) * select(saturate(1.0 - abs(off)), 0.0, found.y == 0.0);
}

fn openness_at(pixel: vec2f, z: f32, normal: vec3f) -> f32 {
    let tangent = tangent_at(pixel, z, normal);
    // Nearly even shares, since it is these four that complete the pattern of slices.
    let place = 0.5 * (pixel - 1.0);
    let first = whole2(floor(place));
    let shares = 0.375 + 0.25 * fract(place);
    let upper = mix(weighed_openness(first, tangent), weighed_openness(first + vec2i(1, 0), tangent), shares.x);
    let lower = mix(weighed_openness(first + vec2i(0, 1), tangent), weighed_openness(first + 1, tangent), shares.x);
    // What is too thin to have a texel of its own counts as open.
    let sum = mix(upper, lower, shares.y) + 1e-4;
    return sum.x / sum.y;
}
