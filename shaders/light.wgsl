// Lights the G-buffer, tone-maps the result unless it is to stay linear, and lays the see-through layers over it.

// Within what a half float holds.
const BRIGHTEST = 60000.0;

fn solid_color(pixel: vec2f) -> vec3f {
    let texel = texel_at(pixel);
    let depth = visibility_at(pixel).depth;
    if depth == 0u {
        return developed(surroundings(ray_through(pixel), 0.0));
    }
    let facing = textureLoad(normal_texture, texel, 0);
    let albedo = textureLoad(albedo_texture, texel, 0);
    var glow = vec4f(0.0, 0.0, 0.0, 1.0);
    if HAS_GLOW {
        glow = textureLoad(glow_texture, texel, 0);
    }
    let z = frame.lens.near / bitcast<f32>(depth);
    return shown_color(Surface(albedo, albedo.a, facing.z, decode_normal(facing.xy), glow.rgb, glow.a, facing.a < 0.5), 0.0, pixel, z);
}

@fragment
fn light(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var color = solid_color(pixel.xy);
    if HAS_LAYERS {
        let sum = textureLoad(layer_colors, texel_at(pixel.xy), 0);
        let passing = exp2(-textureLoad(layer_densities, texel_at(pixel.xy), 0));
        color = color * passing.rgb + sum.rgb / max(sum.a, 1e-6) * (1.0 - passing.a);
    }
    if LINEAR_LIGHT {
        return vec4f(clamp(color, vec3f(0.0), vec3f(BRIGHTEST)), 1.0);
    }
    if FEEDS_HISTORY {
        return vec4f(saturate(color), 1.0);
    }
    return for_target(color);
}
