// Lights the G-buffer, and tone-maps the result unless it is to stay linear.

// Bluish, so that no grey matches it; and lighter in the middle.
fn studio_backdrop(pixel: vec2f) -> vec3f {
    let out = (2.0 * (pixel + frame.corner_in_whole) - frame.whole_size) / length(frame.whole_size);
    return mix(vec3f(0.135, 0.160, 0.205), vec3f(0.050, 0.062, 0.086), dot(out, out));
}

// The share of the background that the floor's shadows leave.
fn floor_light(pixel: vec2f) -> f32 {
    const UP = vec3f(0.0, 1.0, 0.0);
    let on_floor = floor_at(pixel);
    var light = 1.0;
    if HAS_SHADOWS && on_floor.presence > 0.0 && shadows.has_sun != 0u && frame.sun_direction.y > 0.0 {
        let position = frame.world_from_view * view_position(frame.lens, pixel, on_floor.z);
        light = mix(0.45, 1.0, shade_of_sun(position, UP, on_floor.z, 0.0).lit_share);
    }
    if HAS_OCCLUSION && on_floor.presence > 0.0 {
        light *= openness_at(pixel, on_floor.z, UP);
    }
    return mix(1.0, light, on_floor.presence);
}

fn background_color(pixel: vec2f) -> vec3f {
    if frame.background.r >= 0.0 {
        return frame.background;
    }
    if HAS_STUDIO && frame.is_studio != 0u && !HAS_ENVIRONMENT {
        return studio_backdrop(pixel);
    }
    return developed(surroundings(ray_through(pixel), 0.0));
}

// What stands in for a surface's material.
fn clay_at(pixel: vec2f, z: f32, normal: vec3f) -> Surface {
    var color = vec3f(0.5, 0.48, 0.45);
    if frame.debug_view == VIEW_HEIGHT {
        let height = (frame.world_from_view * view_position(frame.lens, pixel, z)).y;
        let span = frame.heights.y - frame.heights.x;
        color = 0.7 * linear_from_srgb(heat(select((height - frame.heights.x) / span, 0.5, span == 0.0))) + 0.02;
    }
    return Surface(vec4f(color, 1.0), 0.0, 0.8, normal, vec3f(0.0), 1.0, false);
}

// Premultiplied.
fn solid_color(pixel: vec2f) -> vec4f {
    let texel = texel_at(pixel);
    let depth = visibility_at(pixel).depth;
    if depth == 0u {
        let light = select(1.0, floor_light(pixel), HAS_STUDIO);
        return select(vec4f(background_color(pixel) * light, 1.0), vec4f(0.0, 0.0, 0.0, 1.0 - light), frame.is_transparent != 0u);
    }
    let facing = textureLoad(normal_texture, texel, 0);
    let albedo = textureLoad(albedo_texture, texel, 0);
    var glow = vec4f(0.0, 0.0, 0.0, 1.0);
    if HAS_GLOW {
        glow = textureLoad(glow_texture, texel, 0);
    }
    let z = frame.lens.near / bitcast<f32>(depth);
    let normal = decode_normal(facing.xy);
    var place = Place(pixel, z, lamps_on_solid(pixel), 1.0);
    if HAS_OCCLUSION {
        place.openness = openness_at(pixel, z, normal);
    }
    var gloss = PLAIN_GLOSS;
    if HAS_GLOSS && !IS_CLAY {
        gloss = unpack_gloss(textureLoad(gloss_texture, texel, 0));
    }
    var surface = Surface(albedo, albedo.a, facing.z, normal, glow.rgb, glow.a, facing.a < 0.5);
    if IS_CLAY {
        surface = clay_at(pixel, z, normal);
    }
    return vec4f(shown_color(surface, reflectance_of(surface, gloss, 0.0, ray_through(pixel)), place), 1.0);
}

@fragment
fn light(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return composed(pixel.xy, with_lines(pixel.xy, solid_color(pixel.xy)));
}

// For glass to refract.
@fragment
fn light_behind(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return clamp(with_lines(pixel.xy, solid_color(pixel.xy)), vec4f(0.0), vec4f(BRIGHTEST));
}
