// Ground-truth ambient occlusion (Jimenez et al., "Practical real-time strategies for accurate indirect occlusion", 2016): the horizons
// in slices around the ray to the eye, and the exact integral of the cosine between them.
//
// Each of 4x4 texels takes other slices and steps, which smoothing over every second texel, and then the light pass over 2x2, average. It changes with time only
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
    z: f32,
    normal: vec3f,
    to_eye: vec3f,
    // In radii: where a step of a pixel across and down leads, at a divisor of 1; and a unit of z along its ray.
    across: mat2x3f,
    along: vec3f,
}

// The cosine between the ray to the eye and what the picture shows so many pixels away. `lowest` is that of the surface's own plane.
fn elevation(center: Center, away: vec2f, lowest: f32) -> f32 {
    let within = clamp(floor(center.pixel + away) + 0.5, vec2f(0.5), vec2f(frame.size) - 0.5);
    let depth = bitcast<f32>(visibility_at(within).depth);
    let z = frame.lens.near / max(depth, 1e-12);
    let offset = center.across * ((within - center.pixel) * divisor(frame.lens, z)) + center.along * (z - center.z);
    let squared = max(dot(offset, offset), 1e-12);
    let inverse = inverseSqrt(squared);
    let cosine = mix(lowest, dot(offset, center.to_eye) * inverse, saturate((FADE.y - squared * inverse) * (1.0 / (FADE.y - FADE.x))));
    return select(lowest, cosine, depth != 0.0 && dot(offset, center.normal) * inverse > LOWEST_HORIZON);
}

// The highest of those along a direction in the picture, and against it.
fn horizons(center: Center, direction: vec2f, lowest: f32, jitter: f32) -> vec2f {
    var highest = vec2f(lowest, -lowest);
    for (var step = 0u; step < STEPS; step++) {
        // Near occluders matter most.
        let share = (f32(i32(step)) + jitter) / f32(STEPS);
        let away = direction * (1.5 + share * (0.4 + 0.5 * share) * frame.occlusion_radius);
        highest = max(highest, vec2f(elevation(center, away, lowest), elevation(center, -away, -lowest)));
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
    center.z = z;
    center.normal = normal_at(texel);
    let ray = frame.world_from_view * view_ray(center.pixel);
    center.to_eye = -normalize(ray);
    let scale = 1.0 / (frame.occlusion_radius * divisor(frame.lens, z));
    center.across = mat2x3f(frame.world_from_view[0], frame.world_from_view[1]) * scale;
    center.along = ray * (scale * frame.lens.focal);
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
    // The four that smoothing joins differ the most.
    let far = texel / 2u % 2u;
    let near = texel % 2u;
    let pattern = f32(i32(8u * (far.x ^ far.y) + 4u * far.y + 2u * (near.x ^ near.y) + near.y));
    let first_step = f32(i32(4u * far.x + 2u * (far.x ^ far.y) + (near.x ^ near.y))) / 16.0 + 0.03125;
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
        let jitter = fract(first_step + 0.5 * f32(i32(slice)) + 4.0 * frame.sample_phase);
        let highest = horizons(center, direction, lowest, jitter);
        sum.x += open_to(highest.x, lean) + open_to(highest.y, vec2f(lean.x, -lean.y));
        // The same two integrals out to the plane.
        let rise = lean.x / length(lean);
        sum.y += lean.x * rise * rise - lean.y * (asin(clamp(lowest, -1.0, 1.0)) + rise * lowest);
        direction = vec2f(-direction.y, direction.x);
    }
    return vec2f(sum.x / sum.y, center.z);
}

@fragment
fn smooth_openness(@builtin(position) place: vec4f) -> @location(0) vec2f {
    let texel = texel_at(place.xy);
    let own = textureLoad(openness_texture, texel, 0).xy;
    if own.y == 0.0 {
        return own;
    }
    let tangent = tangent_at(vec2f(vec2i(2u * texel)) + 0.5, own.y, normal_at(texel));
    let middle = vec2i(texel);
    let upper = weighed_openness(middle - 1, tangent) + weighed_openness(middle + vec2i(1, -1), tangent);
    let lower = weighed_openness(middle + vec2i(-1, 1), tangent) + weighed_openness(middle + 1, tangent);
    // Its own counts only where it has no neighbours.
    let sum = upper + lower + 0.02 * vec2f(own.x, 1.0);
    return vec2f(saturate(sum.x / sum.y), own.y);
}
