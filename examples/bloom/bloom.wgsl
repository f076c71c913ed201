@group(0) @binding(0) var light: texture_2d<f32>;
@group(0) @binding(1) var streaks: texture_2d<f32>;

// The Gaussian's standard deviation in pixels, and how far it is followed.
const SPREAD = 12.0;
const REACH = 40;
const STRENGTH = 0.25;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn weight(offset: i32) -> f32 {
    let deviations = f32(offset) / SPREAD;
    return exp(-0.5 * deviations * deviations) / (SPREAD * sqrt(radians(360.0)));
}

fn within_picture(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), vec2i(textureDimensions(light)) - 1);
}

@fragment
fn blur_across(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var glow = vec3f(0.0);
    for (var offset = -REACH; offset <= REACH; offset++) {
        let seen = textureLoad(light, within_picture(vec2i(position.xy) + vec2i(offset, 0)), 0).rgb;
        glow += weight(offset) * max(seen - 1.0, vec3f(0.0));
    }
    return vec4f(glow, 1.0);
}

@fragment
fn finish(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    var total = textureLoad(light, pixel, 0).rgb;
    for (var offset = -REACH; offset <= REACH; offset++) {
        total += STRENGTH * weight(offset) * textureLoad(streaks, within_picture(pixel + vec2i(0, offset)), 0).rgb;
    }
    // Reinhard's curve.
    return vec4f(total / (1.0 + total), 1.0);
}
