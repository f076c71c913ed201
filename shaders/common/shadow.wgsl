// Reads the sun's shadow map.

fn lit_in_row(start: u32, depth: f32) -> vec3f {
    return select(vec3f(0.0), vec3f(1.0), bitcast<vec3f>(vec3u(shadow_map[start], shadow_map[start + 1u], shadow_map[start + 2u])) <= vec3f(depth));
}

// A quadratic B-spline over three texels. `offset` is from the middle one's centre.
fn spline(offset: f32) -> vec3f {
    return vec3f(0.5 * (0.5 - offset) * (0.5 - offset), 0.75 - offset * offset, 0.5 * (0.5 + offset) * (0.5 + offset));
}

// `own_error` is how far the point may lie from the source.
fn sunlit_share(position: vec3f, normal: vec3f, own_error: f32) -> f32 {
    let side = frame.shadow_side;
    let sideways = length(cross(normal, frame.sun_direction));
    var place = vec3f(0.0);
    var first_row = 0u;
    // From the widest to the finest, which then wins where it holds the point.
    for (var index = frame.cascade_count; index > 0u; index--) {
        let cascade = frame.cascades[index - 1u];
        // The point and its caster may be two levels of detail of one surface, and the filter looks
        // to both sides. Off the surface by both, the point cannot shade itself.
        let error = own_error + cascade.error;
        let lifted = position + normal * (error + cascade.texel * (0.25 + 1.5 * sideways)) + frame.sun_direction * (0.5 * error);
        let candidate = cascade.from_eye * vec4f(lifted, 1.0);
        if all(candidate.xy >= vec2f(1.0)) && all(candidate.xy < vec2f(f32(side - 1u))) {
            place = candidate;
            first_row = (index - 1u) * side;
        }
    }
    if place.z <= 0.0 {
        return 1.0;
    }
    let depth = (1.0 + 4.0 * ROUNDING) / place.z;
    let start = (first_row + u32(place.y) - 1u) * side + u32(place.x) - 1u;
    let rows = mat3x3f(lit_in_row(start, depth), lit_in_row(start + side, depth), lit_in_row(start + 2u * side, depth));
    // Cutting off the filter's faint rim keeps light from seeping under thin walls.
    return smoothstep(0.25, 0.95, dot(rows * spline(fract(place.y) - 0.5), spline(fract(place.x) - 0.5)));
}
