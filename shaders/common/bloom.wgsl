// Reads a level of the bloom.

// `place` is in its texels.
fn bloom_at(place: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(bloom_texture));
    return textureSampleLevel(bloom_texture, panorama_sampler, clamp(place, vec2f(0.5), size - 0.5) / size, 0.0).rgb;
}
