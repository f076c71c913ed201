// From the lit solid surfaces to the picture: lays the see-through layers and the bloom over them.

// Within what a half float holds.
const BRIGHTEST = 60000.0;

// `solid` is premultiplied.
fn composed(pixel: vec2f, solid: vec4f) -> vec4f {
    var color = solid.rgb;
    var alpha = solid.a;
    if HAS_LAYERS {
        let sum = textureLoad(layer_colors, texel_at(pixel), 0);
        let passing = exp2(-textureLoad(layer_densities, texel_at(pixel), 0));
        color = color * passing.rgb + sum.rgb / max(sum.a, 1e-6) * (1.0 - passing.a);
        alpha = 1.0 - (1.0 - alpha) * passing.a;
    }
    if HAS_GLOW && frame.bloom > 0.0 {
        let glare = frame.bloom * bloom_at(pixel / f32(1u << FIRST_BLOOM_LEVEL));
        color += select((1.0 - saturate(color)) * (1.0 - exp(-glare)), glare, LINEAR_LIGHT);
        // Straight alpha cannot give light where nothing is.
        alpha = select(max(alpha, saturate(largest(color))), alpha, LINEAR_LIGHT);
    }
    if LINEAR_LIGHT {
        return vec4f(clamp(color, vec3f(0.0), vec3f(BRIGHTEST)), alpha);
    }
    if IS_ANTI_ALIASED {
        return vec4f(saturate(color), alpha);
    }
    return for_target(vec4f(color, alpha));
}
