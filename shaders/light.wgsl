// Lights the G-buffer with the sun and the sky, and maps the result to the display's range.

const PI = 3.14159265;

// The light that arrives from a direction: brighter toward the horizon, with the ground below it.
fn sky(direction: vec3f, blur: f32) -> vec3f {
    let low = 1.0 - max(direction.y, 0.0);
    let above = mix(frame.sky_color, vec3f(largest(frame.sky_color)), 0.75 * mix(low * low * low * low, 0.3, blur));
    let width = mix(0.03, 1.0, blur);
    return mix(frame.ground_color, above, saturate(0.5 + 0.5 * direction.y / width));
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

@fragment
fn light(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let lens = frame.lens;
    let across = select(vec2f(0.0), (pixel.xy - half_size()) / lens.focal, lens.perspective != 0u);
    let ray = normalize(vec3f(across, 1.0) * lens.view_from_world);
    var radiance = sky(ray, 0.06);

    // Its alpha is zero where nothing was drawn.
    let surface = textureLoad(normal_texture, vec2u(pixel.xy), 0);
    if surface.a != 0.0 {
        let albedo = textureLoad(albedo_texture, vec2u(pixel.xy), 0);
        let normal = decode_normal(surface.xy);
        let roughness = max(surface.z, 0.06);
        let diffuse = albedo.rgb * (1.0 - albedo.a);
        let f0 = mix(vec3f(0.04), albedo.rgb, albedo.a);

        let halfway = normalize(frame.sun_direction - ray * 0.99999);
        let n_v = max(-dot(normal, ray), 1e-3);
        let n_l = saturate(dot(normal, frame.sun_direction));
        let fresnel = mix(f0, vec3f(1.0), fifth_power(1.0 - saturate(-dot(halfway, ray))));
        let specular = highlight(saturate(dot(normal, halfway)), n_v, n_l, roughness * roughness);
        radiance = (diffuse * (1.0 - fresnel) / PI + fresnel * specular) * frame.sun_color * n_l;

        let mirror = mix(f0, max(f0, vec3f(1.0 - roughness)), fifth_power(1.0 - n_v));
        radiance += diffuse * (1.0 - mirror) * sky(normal, 1.0) + mirror * sky(reflect(ray, normal), roughness);
    }
    return for_target(tone_map(radiance * frame.exposure));
}
