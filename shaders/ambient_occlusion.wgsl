// Ground-truth ambient occlusion (Jimenez et al., "Practical real-time strategies for accurate indirect occlusion", 2016): the horizons
// in slices around the ray to the eye, and the exact integral of the cosine between them.
//
// Each of 4x4 texels takes other slices and steps, and smoothing over just as many takes that pattern out. It changes with time only
// under temporal anti-aliasing.

const SLICES = 2u;
const STEPS = 4u;
// In radii: an occluder fades between these distances. Otherwise what stands far in front would have a dark halo. The fade lies
// late, since a few steps seldom meet a horizon's highest point.
const FADE = vec2f(0.9, 1.3);
// The sine of the lowest horizon that counts. Pixels' centres lie beside a slice, and normals are rounded.
const LOWEST_HORIZON = 0.06;

// A surface, in the world's axes.
struct Center {
    pixel: vec2f,
    // In view space.
    position: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    // The inverse of the radius there.
    scale: f32,
}

// The cosine between the ray to the eye and the horizon, along a direction in the picture. `lowest` is that of the surface's own plane.
fn horizon(center: Center, direction: vec2f, lowest: f32, jitter: f32) -> f32 {
    var highest = lowest;
    for (var step = 0u; step < STEPS; step++) {
        // Near occluders matter most.
        let share = (f32(i32(step)) + jitter) / f32(STEPS);
        let pixel = floor(center.pixel + direction * (1.5 + share * (0.4 + 0.5 * share) * frame.occlusion_radius)) + 0.5;
        let within = clamp(pixel, vec2f(0.5), vec2f(frame.size) - 0.5);
        let depth = bitcast<f32>(visibility_at(within).depth);
        let offset = frame.world_from_view * ((view_position(frame.lens, within, frame.lens.near / max(depth, 1e-12)) - center.position) * center.scale);
        let distance = max(length(offset), 1e-6);
        let counts = depth != 0.0 && dot(offset, center.normal) > LOWEST_HORIZON * distance;
        let cosine = mix(lowest, dot(offset, center.to_eye) / distance, saturate((FADE.y - distance) / (FADE.y - FADE.x)));
        highest = select(highest, max(highest, cosine), counts);
    }
    return highest;
}

// From the ray to the eye out to an angle, on the side toward which the normal leans by `lean`.
fn open_to(cosine: f32, lean: vec2f) -> f32 {
    let sine = sqrt(saturate(1.0 - cosine * cosine));
    return 0.5 * (lean.x * sine * sine + lean.y * (acos(clamp(cosine, -1.0, 1.0)) - sine * cosine));
}

// Of a solid surface, or else of the floor.
fn normal_at(texel: vec2u) -> vec3f {
    let facing = textureLoad(normal_texture, 2u * texel, 0);
    return select(decode_normal(facing.xy), vec3f(0.0, 1.0, 0.0), facing.a == 0.0);
}

fn center_at(texel: vec2u, z: f32) -> Center {
    var center: Center;
    center.pixel = vec2f(vec2i(2u * texel)) + 0.5;
    center.position = view_position(frame.lens, center.pixel, z);
    center.normal = normal_at(texel);
    center.to_eye = -normalize(frame.world_from_view * select(vec3f(0.0, 0.0, 1.0), center.position / z, frame.lens.perspective != 0u));
    center.scale = frame.lens.focal / (frame.occlusion_radius * divisor(frame.lens, z));
    return center;
}

@fragment
fn find_horizons(@builtin(position) place: vec4f) -> @location(0) vec2f {
    let texel = texel_at(place.xy);
    let depth = visibility[pixel_index(2u * texel)].depth;
    let on_floor = floor_at(vec2f(vec2i(2u * texel)) + 0.5);
    if depth == 0u && on_floor.presence == 0.0 {
        return vec2f(1.0, 0.0);
    }
    let center = center_at(texel, select(on_floor.z, frame.lens.near / bitcast<f32>(depth), depth != 0u));
    let pattern = f32(i32((4u * ((texel.x + texel.y) % 4u)) + texel.x % 4u));
    let angle = (pattern + 0.5 + 16.0 * frame.sample_phase) * (PI / f32(16u * SLICES));
    var direction = vec2f(cos(angle), sin(angle));
    // What is open, and what would be on a plane.
    var sum = vec2f(1e-6);
    for (var slice = 0u; slice < SLICES; slice++) {
        let along = frame.world_from_view * vec3f(direction, 0.0);
        let side = normalize(along - center.to_eye * dot(along, center.to_eye));
        // The normal within the slice, which is as long as the slice matters.
        let lean = vec2f(max(dot(center.normal, center.to_eye), 1e-3), dot(center.normal, side));
        let lowest = -lean.y / length(lean);
        let jitter = fract(pattern * 0.4375 + 0.03125 + 0.5 * f32(i32(slice)) + 4.0 * frame.sample_phase);
        let back = vec2f(lean.x, -lean.y);
        sum.x += open_to(horizon(center, direction, lowest, jitter), lean) + open_to(horizon(center, -direction, -lowest, jitter), back);
        sum.y += open_to(lowest, lean) + open_to(-lowest, back);
        direction = vec2f(-direction.y, direction.x);
    }
    return vec2f(sum.x / sum.y, center.position.z);
}

@fragment
fn smooth_openness(@builtin(position) place: vec4f) -> @location(0) vec2f {
    let texel = texel_at(place.xy);
    let own = textureLoad(openness_texture, texel, 0).xy;
    if own.y == 0.0 {
        return own;
    }
    let tangent = tangent_at(vec2f(vec2i(2u * texel)) + 0.5, own.y, normal_at(texel));
    var sum = vec2f(0.0);
    for (var row = -1; row <= 2; row++) {
        for (var column = -1; column <= 2; column++) {
            sum += weighed_openness(vec2i(texel) + vec2i(column, row), tangent);
        }
    }
    return vec2f(saturate(sum.x / sum.y), own.y);
}
