// Shows the lit solid surfaces as the glass before them shifts and blurs them.

// The mean of four taps at `reach` from a place. Both are shares of the picture.
fn behind_around(place: vec2f, reach: vec2f, level: f32) -> vec4f {
    // The sampler repeats.
    let inset = min(0.5 * exp2(ceil(level)) / vec2f(textureDimensions(behind_texture)), vec2f(0.5));
    let low = clamp(place - reach, inset, 1.0 - inset);
    let high = clamp(place + reach, inset, 1.0 - inset);
    let sum = textureSampleLevel(behind_texture, panorama_sampler, low, level)
        + textureSampleLevel(behind_texture, panorama_sampler, vec2f(high.x, low.y), level)
        + textureSampleLevel(behind_texture, panorama_sampler, vec2f(low.x, high.y), level)
        + textureSampleLevel(behind_texture, panorama_sampler, high, level);
    return 0.25 * sum;
}

// From a mip level to the next.
@fragment
fn shrink_behind(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let size = textureDimensions(behind_texture);
    return behind_around(texel.xy / vec2f(size / 2u), 0.75 / vec2f(size), 0.0);
}

@fragment
fn refraction(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let bend = textureLoad(layer_bends, texel_at(pixel.xy), 0).xyz;
    if all(bend == vec3f(0.0)) {
        return composed(pixel.xy, textureLoad(behind_texture, texel_at(pixel.xy), 0));
    }
    // A level's texels and the taps together blur by about as much as a texel is wide.
    let blur = sqrt(min(bend.z, BRIGHTEST)) * f32(BLUR_UNIT);
    let level = min(log2(max(blur, 1.0)), f32(textureNumLevels(behind_texture) - 1u));
    let size = vec2f(frame.size);
    return composed(pixel.xy, behind_around((pixel.xy + bend.xy) / size, 0.6 * blur / size, level));
}
