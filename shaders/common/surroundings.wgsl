// The light from all around: of a panorama, a studio or the sky.

// A soft box, as a spherical Gaussian of this sharpness that has been blurred by another. It gives the same light at any blur.
fn soft_box(direction: vec3f, axis: vec3f, sharpness: f32, blur_sharpness: f32) -> f32 {
    let blurred = sharpness * blur_sharpness / (sharpness + blur_sharpness);
    let off = blurred * (1.0 - dot(direction, normalize(axis)));
    // In a mirror it is a disc of the same light, since it is a crisp edge that shows polish.
    let crispness = smoothstep(0.7, 1.0, blurred / sharpness);
    return mix(exp(-off), saturate(0.5 + 4.0 * (1.0 - off)), crispness) * blurred;
}

// A dim room. Each side has a box that shines from aslant, so relief shows from anywhere; the sun is the key light.
fn studio(direction: vec3f, blur: f32) -> vec3f {
    // That of a cosine at a blur of 1.
    let sharpness = 2.13 / max(blur * blur * blur, 1e-3);
    let room = mix(0.06, 0.19, saturate(0.5 + 0.5 * direction.y / mix(0.05, 1.0, blur)));
    return room
        + vec3f(0.230, 0.230, 0.230) * soft_box(direction, vec3f(-0.55, 0.8, 0.35), 12.0, sharpness)
        + vec3f(0.075, 0.083, 0.097) * soft_box(direction, vec3f(1.0, 0.2, 0.45), 25.0, sharpness)
        + vec3f(0.240, 0.245, 0.260) * soft_box(direction, vec3f(0.7, 0.2, -0.8), 30.0, sharpness)
        + vec3f(0.075, 0.070, 0.062) * soft_box(direction, vec3f(-0.8, -0.6, -0.4), 20.0, sharpness);
}

// The light that arrives from around a direction. `blur` is a roughness, and 1 for diffuse light.
fn surroundings(direction: vec3f, blur: f32) -> vec3f {
    if HAS_ENVIRONMENT {
        let turned = frame.surroundings_from_world * direction;
        let panorama = vec2f(0.5 + atan2(turned.x, 1e-20 - turned.z) / (2.0 * PI), acos(clamp(turned.y, -1.0, 1.0)) / PI);
        // The blurred layers are for the roughnesses above 0, in even steps.
        let place = blur * f32(ENVIRONMENT_LAYERS);
        let layer = min(i32(place), i32(ENVIRONMENT_LAYERS) - 1);
        var sharper = textureSampleLevel(blurred_environment, panorama_sampler, panorama, max(layer - 1, 0), 0.0).rgb;
        if layer == 0 {
            sharper = textureSampleLevel(environment, panorama_sampler, panorama, 0.0).rgb;
        }
        return mix(sharper, textureSampleLevel(blurred_environment, panorama_sampler, panorama, layer, 0.0).rgb, smoothstep(0.0, 1.0, place - f32(layer)));
    }
    if HAS_STUDIO && frame.is_studio != 0u {
        return studio(frame.surroundings_from_world * direction, blur);
    }
    // Brighter toward the horizon, with the ground below it.
    let low = 1.0 - max(direction.y, 0.0);
    let above = mix(frame.sky_color, vec3f(largest(frame.sky_color)), 0.75 * mix(low * low * low * low, 0.3, blur));
    // Seen sharp, the ground is darker, so that grey models stand out from it.
    return mix(frame.ground_color * mix(0.45, 1.0, blur), above, saturate(0.5 + 0.5 * direction.y / mix(0.08, 1.0, blur)));
}
