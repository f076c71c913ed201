// Blends the jittered picture into its history (Karis, "High-quality temporal supersampling", 2014).

struct Resolved {
    @location(0) shown: vec4f,
    @location(1) history: vec4f,
}

// The edge of a thing moves with the thing, and not with what is behind it.
fn nearest_velocity(texel: vec2i) -> vec2f {
    var nearest = texel;
    var depth = visibility[pixel_index(vec2u(texel))].depth;
    for (var corner = 0; corner < 4; corner++) {
        let other = clamp(texel + 2 * vec2i(corner & 1, corner >> 1u) - 1, vec2i(0), vec2i(frame.size) - 1);
        let other_depth = visibility[pixel_index(vec2u(other))].depth;
        nearest = select(nearest, other, other_depth > depth);
        depth = max(depth, other_depth);
    }
    if depth != 0u {
        return textureLoad(velocity_texture, nearest, 0).xy;
    }
    // The sky only turns.
    let pixel = vec2f(texel) + 0.5;
    let before = frame.previous_view_from_view * vec4f(view_position(frame.lens, pixel, 1.0), 0.0);
    return pixel - half_size() - before.xy * frame.previous_lens.focal / divisor(frame.previous_lens, max(before.z, 1e-3)) - frame.jitter_motion;
}

fn history_tap(place: vec2f, weight: f32) -> vec4f {
    let within = clamp(place, vec2f(0.5), vec2f(frame.size) - 0.5);
    return textureSampleLevel(history_texture, panorama_sampler, within / vec2f(frame.size), 0.0) * weight;
}

// Catmull-Rom, less its corners, in five filtered taps. A plain one would blur a little more each frame.
fn history_at(place: vec2f) -> vec4f {
    let center = floor(place - 0.5) + 0.5;
    let t = place - center;
    let before = -0.5 * t * (1.0 - t) * (1.0 - t);
    let after = -0.5 * t * t * (1.0 - t);
    let inner = 1.0 - before - after;
    let middle = center + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    let sum = history_tap(middle, inner.x * inner.y)
        + history_tap(vec2f(center.x - 1.0, middle.y), before.x * inner.y) + history_tap(vec2f(center.x + 2.0, middle.y), after.x * inner.y)
        + history_tap(vec2f(middle.x, center.y - 1.0), inner.x * before.y) + history_tap(vec2f(middle.x, center.y + 2.0), inner.x * after.y);
    return sum / (inner.x + inner.y - inner.x * inner.y);
}

// The history where the pixel was, held to the colours around it now.
fn moved_history(texel: vec2i, current: vec4f) -> vec4f {
    let place = vec2f(texel) + 0.5 - nearest_velocity(texel);
    if any(place < vec2f(0.0)) || any(place > vec2f(frame.size)) {
        return current;
    }
    var low = current;
    var high = current;
    for (var neighbour = 0; neighbour < 9; neighbour++) {
        let color = textureLoad(lit_texture, clamp(texel + vec2i(neighbour % 3, neighbour / 3) - 1, vec2i(0), vec2i(frame.size) - 1), 0);
        low = min(low, color);
        high = max(high, color);
    }
    return clamp(history_at(place), low, high);
}

@fragment
fn anti_alias(@builtin(position) pixel: vec4f) -> Resolved {
    let texel = vec2i(pixel.xy);
    var color = textureLoad(lit_texture, texel, 0);
    if frame.is_still != 0u {
        color = mix(color, textureLoad(history_texture, texel, 0), frame.history_weight);
    } else if frame.history_weight > 0.0 {
        color = mix(color, moved_history(texel, color), frame.history_weight);
    }
    return Resolved(select(for_target(color), color, LINEAR_LIGHT), color);
}
