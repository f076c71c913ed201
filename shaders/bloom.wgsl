// Spreads the light of what glows: into ever smaller levels, each of which is then added to the one before (after Bjorge,
// "Bandwidth-efficient rendering", 2015).

fn mean_around(place: vec2f, reach: f32) -> vec4f {
    let upper = bloom_at(place + vec2f(-reach, -reach)) + bloom_at(place + vec2f(reach, -reach));
    return vec4f(0.25 * (upper + bloom_at(place + vec2f(-reach, reach)) + bloom_at(place + reach)), 0.0);
}

// What is no brighter than a lit surface does not dazzle, as in a scan that carries its light as emission.
fn dazzling(place: vec2f) -> vec3f {
    let light = min(bloom_at(place) * frame.exposure, vec3f(100.0));
    return light * smoothstep(0.7, 2.0, largest(light));
}

// From the emitted light, sixteen pixels to a texel.
@fragment
fn gather_glow(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    const_assert FIRST_BLOOM_LEVEL == 2u;
    let place = 4.0 * texel.xy;
    return vec4f(0.25 * (dazzling(place - 1.0) + dazzling(place + vec2f(1.0, -1.0)) + dazzling(place + vec2f(-1.0, 1.0)) + dazzling(place + 1.0)), 0.0);
}

@fragment
fn shrink_bloom(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    return mean_around(2.0 * texel.xy, 0.75);
}

@fragment
fn spread_bloom(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    return mean_around(0.5 * texel.xy, 0.6);
}
