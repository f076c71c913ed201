// Lights a surface. Positions are in the world's axes, from the eye.

const PI = 3.14159265;

// The light that arrives from around a direction. `blur` is a roughness, and 1 for diffuse light.
fn surroundings(direction: vec3f, blur: f32) -> vec3f {
    if HAS_ENVIRONMENT {
        let panorama = vec2f(0.5 + atan2(direction.x, 1e-20 - direction.z) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
        // The blurred layers are for the roughnesses above 0, in even steps.
        let place = blur * f32(ENVIRONMENT_LAYERS);
        let layer = min(i32(place), i32(ENVIRONMENT_LAYERS) - 1);
        var sharper = textureSampleLevel(blurred_environment, panorama_sampler, panorama, max(layer - 1, 0), 0.0).rgb;
        if layer == 0 {
            sharper = textureSampleLevel(environment, panorama_sampler, panorama, 0.0).rgb;
        }
        return mix(sharper, textureSampleLevel(blurred_environment, panorama_sampler, panorama, layer, 0.0).rgb, smoothstep(0.0, 1.0, place - f32(layer)));
    }
    // Brighter toward the horizon, with the ground below it.
    let low = 1.0 - max(direction.y, 0.0);
    let above = mix(frame.sky_color, vec3f(largest(frame.sky_color)), 0.75 * mix(low * low * low * low, 0.3, blur));
    // Seen sharp, the ground is darker, so that grey models stand out from it.
    return mix(frame.ground_color * mix(0.45, 1.0, blur), above, saturate(0.5 + 0.5 * direction.y / mix(0.08, 1.0, blur)));
}

fn fifth_power(value: f32) -> f32 {
    let square = value * value;
    return square * square * value;
}

// GGX with Smith's height-correlated masking in Hammon's approximation, less the Fresnel term.
fn highlight(n_h: f32, n_v: f32, n_l: f32, alpha: f32) -> f32 {
    let lobe = alpha / (1.0 + n_h * n_h * (alpha * alpha - 1.0));
    return lobe * lobe / PI * 0.5 / mix(2.0 * n_l * n_v, n_l + n_v, alpha);
}

// Khronos PBR Neutral: base colours come through unchanged, and highlights roll off toward white.
fn tone_map(exposed: vec3f) -> vec3f {
    const KNEE = 0.76;
    let darkest = min(exposed.r, min(exposed.g, exposed.b));
    let color = exposed - select(0.04, darkest * (1.0 - darkest / 0.16), darkest < 0.08);
    let peak = max(largest(color), KNEE);
    let mapped = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(mapped), color * (mapped / peak), 1.0 / (1.0 + 0.15 * (peak - mapped)));
}

// From the light that reaches the eye to what this run of shading writes.
fn developed(radiance: vec3f) -> vec3f {
    if LINEAR_LIGHT {
        return radiance * frame.exposure;
    }
    return tone_map(radiance * frame.exposure);
}

fn ray_through(pixel: vec2f) -> vec3f {
    let across = select(vec2f(0.0), (pixel - half_size()) / frame.lens.focal, frame.lens.perspective != 0u);
    return normalize(frame.world_from_view * vec3f(across, 1.0));
}

struct Shading {
    normal: vec3f,
    ray: vec3f,
    n_v: f32,
    alpha: f32,
    diffuse: vec3f,
    f0: vec3f,
}

// What is reflected to the eye of a unit of light that comes from `toward`.
fn reflected(shading: Shading, toward: vec3f) -> vec3f {
    let halfway = normalize(toward - shading.ray * 0.99999);
    let n_l = saturate(dot(shading.normal, toward));
    let fresnel = mix(shading.f0, vec3f(1.0), fifth_power(1.0 - saturate(-dot(halfway, shading.ray))));
    let specular = highlight(saturate(dot(shading.normal, halfway)), shading.n_v, n_l, shading.alpha);
    return (shading.diffuse * (1.0 - fresnel) / PI + fresnel * specular) * n_l;
}

fn from_lamp(lamp: Lamp, shading: Shading, position: vec3f) -> vec3f {
    let offset = select(lamp.position - position, -lamp.direction, lamp.inverse_squared_range < 0.0);
    let squared = max(dot(offset, offset), 1e-12);
    let toward = offset * inverseSqrt(squared);
    let reach = max(squared * lamp.inverse_squared_range, 0.0);
    let cone = saturate(-dot(lamp.direction, toward) * lamp.cone_scale + lamp.cone_offset);
    let strength = saturate(1.0 - reach * reach) * cone * cone / squared;
    if strength == 0.0 {
        return vec3f(0.0);
    }
    return reflected(shading, toward) * lamp.color * strength;
}

// The surface's colour in the picture, at a depth of `z`. `transmission` is the share of it that is glass.
fn shown_color(surface: Surface, transmission: f32, pixel: vec2f, z: f32) -> vec3f {
    if surface.is_unlit {
        return surface.color.rgb;
    }
    let ray = ray_through(pixel);
    let normal = surface.normal;
    let roughness = max(surface.roughness, 0.05);
    let diffuse = surface.color.rgb * (1.0 - surface.metallic) * (1.0 - transmission);
    let f0 = mix(vec3f(0.04), surface.color.rgb, surface.metallic);
    let shading = Shading(normal, ray, max(-dot(normal, ray), 1e-3), roughness * roughness, diffuse, f0);
    let position = frame.world_from_view * view_position(frame.lens, pixel, z);

    var radiance = reflected(shading, frame.sun_direction) * frame.sun_color;
    if HAS_SHADOWS && dot(normal, frame.sun_direction) > 0.0 {
        radiance *= sunlit_share(position, normal, frame.error_per_depth * divisor(frame.lens, z));
    }
    if HAS_LAMPS {
        for (var index = 0u; index < frame.light_count; index++) {
            radiance += from_lamp(lamps[index], shading, position);
        }
    }
    let mirror = mix(f0, max(f0, vec3f(1.0 - roughness)), fifth_power(1.0 - shading.n_v));
    let around = diffuse * (1.0 - mirror) * surroundings(normal, 1.0) + mirror * surroundings(reflect(ray, normal), roughness);
    return developed(radiance + around * surface.occlusion + surface.emissive);
}
