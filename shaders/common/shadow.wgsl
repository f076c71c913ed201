// Reads shadow pages. Edges are as soft as the light is large (after Fernando, "Percentage-closer soft shadows", 2005).

// In texels. Together they stay within a page's border.
const MOST_SIDESTEP = 2.5;
const WIDEST_FILTER = f32(SHADOW_BORDER) - MOST_SIDESTEP;
const SEARCH_TAPS = 12u;
// Where the right page lacks, these stand in: three coarser levels, and then a finer one.
const LEVELS_TRIED = 5u;

// A point in its page.
struct Receiver {
    // The page's first word.
    start: u32,
    texel: vec2f,
    depth: f32,
    // How the surface's depth changes from one texel to the next.
    gradient: vec2f,
    // The radius of the penumbra, in texels, for each unit of depth that a caster is nearer.
    softness: f32,
}

// Its entry, or zeros.
fn find_shadow_page(key: u32) -> vec4u {
    for (var tries = 0u; tries < MOST_PROBES; tries++) {
        let entry = shadow_entries[probe(key, tries)];
        if entry.x == key || entry.x == 0u {
            return entry;
        }
    }
    return vec4u(0u);
}

fn word_at(receiver: Receiver, texel: vec2f) -> u32 {
    let whole = texel_at(texel);
    return receiver.start + whole.y * SHADOW_PAGE_SIDE + whole.x;
}

// How much a texel's depth passes what the point may have there. Only the side on which the surface rises is allowed for, since a
// shading normal need not be the surface's.
fn excess_at(receiver: Receiver, word: u32, offset: vec2f) -> f32 {
    return unordered(shadow_map[word]) - receiver.depth - max(dot(offset, receiver.gradient), 0.0);
}

fn excess_in_row(receiver: Receiver, row: u32) -> vec3f {
    let start = word_at(receiver, receiver.texel - 1.0) + row * SHADOW_PAGE_SIDE;
    let offset = vec2f(-0.5, f32(row) - 0.5) - fract(receiver.texel);
    return vec3f(
        excess_at(receiver, start, offset),
        excess_at(receiver, start + 1u, offset + vec2f(1.0, 0.0)),
        excess_at(receiver, start + 2u, offset + vec2f(2.0, 0.0)),
    );
}

// A quadratic B-spline over three texels. `offset` is from the middle one's centre.
fn spline(offset: f32) -> vec3f {
    return vec3f(0.5 * (0.5 - offset) * (0.5 - offset), 0.75 - offset * offset, 0.5 * (0.5 + offset) * (0.5 + offset));
}

// Cutting off a narrow filter's faint rim keeps light from seeping under thin walls.
fn without_rim(share: f32) -> f32 {
    return smoothstep(0.25, 0.95, share);
}

// `excess` is of the three by three texels around the point.
fn sharply_lit(receiver: Receiver, excess: mat3x3f) -> f32 {
    let lit = mat3x3f(step(excess[0], vec3f(0.0)), step(excess[1], vec3f(0.0)), step(excess[2], vec3f(0.0)));
    return without_rim(dot(lit * spline(fract(receiver.texel.y) - 0.5), spline(fract(receiver.texel.x) - 0.5)));
}

fn penumbra_of(receiver: Receiver, word: u32) -> f32 {
    return (unordered(shadow_map[word]) - receiver.depth) * receiver.softness;
}

// The mean radius of the penumbras that reach the point from within `reach` texels, and the share of that disc that casts them.
fn search_casters(receiver: Receiver, reach: f32) -> vec2f {
    // The golden angle spreads the taps evenly.
    const TURN = mat2x2f(-0.737369, 0.675490, -0.675490, -0.737369);
    var direction = vec2f(cos(2.0 * PI * frame.sample_phase), sin(2.0 * PI * frame.sample_phase));
    var sum = vec2f(0.0);
    for (var tap = 0u; tap < SEARCH_TAPS; tap++) {
        let distance = reach * sqrt(f32(i32(tap)) / f32(SEARCH_TAPS - 1u));
        let penumbra = penumbra_of(receiver, word_at(receiver, receiver.texel + direction * distance));
        sum += select(vec2f(0.0), vec2f(min(penumbra, 2.0 * WIDEST_FILTER), 1.0), penumbra > 0.4 * distance);
        direction = TURN * direction;
    }
    return vec2f(sum.x / max(sum.y, 1.0), sum.y / f32(SEARCH_TAPS));
}

// A tent of this radius.
fn softly_lit(receiver: Receiver, radius: f32) -> f32 {
    let stride = select(1.0, 2.0, radius > 3.0);
    // Samples take turns with the texels that a stride passes over.
    let offset = 0.5 + (stride - 1.0) * floor(2.0 * fract(vec2f(1.0, 2.0) * frame.sample_phase));
    let first = stride * ceil((receiver.texel - radius - offset) / stride) + offset;
    var sum = vec2f(0.0);
    for (var tap = 0u; tap < 36u; tap++) {
        let texel = first + stride * vec2f(vec2i(vec2u(tap % 6u, tap / 6u)));
        let away = abs(texel - receiver.texel);
        if all(away < vec2f(radius)) {
            sum += vec2f(f32(excess_at(receiver, word_at(receiver, texel), texel - receiver.texel) <= 0.0), 1.0) * ((radius - away.x) * (radius - away.y));
        }
    }
    return sum.x / sum.y;
}

// A narrower penumbra lies within the sharp filter.
const LEAST_PENUMBRA = 0.6;

// The share of the light that arrives, and the radius of the penumbra. That and `widest`, the filter's radius, are in texels.
fn filtered_light(receiver: Receiver, sharp: f32, widest: f32) -> vec2f {
    let cell = texel_at(receiver.texel) / SHADOW_CELL_SIDE;
    let most = penumbra_of(receiver, receiver.start + NEAREST_AROUND_CELLS + cell.y * PAGE_CELLS + cell.x);
    var casters = vec2f(0.0);
    if most > LEAST_PENUMBRA {
        casters = search_casters(receiver, min(most + 0.5, widest - 0.5));
    }
    if casters.y == 1.0 || casters.x <= LEAST_PENUMBRA {
        return vec2f(select(sharp, 0.0, casters.y == 1.0), casters.x);
    }
    let share = softly_lit(receiver, min(1.0 + casters.x, widest));
    return vec2f(mix(without_rim(share), share, saturate(casters.x - LEAST_PENUMBRA)), casters.x);
}

// What the pages say of a point.
struct Shade {
    lit_share: f32,
    // Zero, or how far toward the light something may stand that is too near for them to tell.
    doubt: f32,
    // Its radius, in texels.
    penumbra: f32,
}

// `normal` and `toward` the light are in the light's axes, and `z` is along the camera's. `own_error` is how far the point may
// lie from its source.
fn shade_in_level(point: Lighted, normal: vec3f, toward: vec3f, z: f32, own_error: f32, detail: f32) -> Shade {
    let wanted = level_for(point, detail);
    var level = wanted;
    var spot: Spot;
    var entry = vec4u(0u);
    for (var tries = 0u; tries < LEVELS_TRIED && entry.y == 0u; tries++) {
        level = min(select(wanted + tries, max(wanted, 1u) - 1u, tries == LEVELS_TRIED - 1u), level_count(point.light) - 1u);
        spot = spot_of(point, level);
        entry = find_shadow_page(spot.key);
    }
    if entry.y == 0u || z >= shadows.distance {
        return Shade(1.0, 0.0, 0.0);
    }

    // The point and its caster may be two levels of detail of one surface. Lifted off it by both errors, the point cannot shade
    // itself. It moves toward the light, which moves no shadow's edge; and aside only where that would lead far along the surface.
    let texel_width = point.divisor / focal_of(point.light, level);
    let across = normal - dot(normal, toward) * toward;
    let cosine = max(dot(normal, toward), 0.1);
    let sine = max(length(across), 1e-3);
    let caster_error = shadows.error_texels * select(1.0, 1.0 + LAG_OF_ERROR, (entry.w & ENTRY_MAY_LAG) != 0u);
    let lift = own_error / texel_width + caster_error + 0.25;
    let aside = min(clamp(lift * (1.0 - 2.0 * cosine), 0.5, lift), MOST_SIDESTEP / sine);
    let rise = (lift - aside * sine * sine) / cosine;
    let lifted_z = point.position.z + (aside * across.z + rise * toward.z) * texel_width;

    var receiver: Receiver;
    receiver.start = (entry.y - 1u) * SHADOW_PAGE_WORDS;
    var sidestep = aside * across.xy;
    // Of a texel's width toward the light.
    var depth_per_texel = texel_width;
    if point.light == SUN {
        let offset = bitcast<f32>(entry.z);
        receiver.depth = offset - lifted_z + ROUNDING * (abs(offset) + largest(abs(point.position)));
        receiver.softness = point.size / texel_width;
    } else {
        let lamp = shadows.lights[point.light];
        sidestep -= aside * across.z * point.position.xy / point.divisor;
        receiver.depth = (1.0 + 4.0 * ROUNDING) * lamp.near / max(lifted_z, lamp.near);
        receiver.softness = lamp.radius / (receiver.depth * texel_width);
        depth_per_texel *= -toward.z * receiver.depth / point.divisor;
    }
    receiver.gradient = normal.xy * (-depth_per_texel / cosine);
    receiver.texel = spot.texel + clamp(sidestep, vec2f(-MOST_SIDESTEP), vec2f(MOST_SIDESTEP));

    let excess = mat3x3f(excess_in_row(receiver, 0u), excess_in_row(receiver, 1u), excess_in_row(receiver, 2u));
    // As wide in the world on both sides of a change of level.
    let widest = clamp(0.5 * WIDEST_FILTER * detail * shadows.widest_texel / texel_width, 1.6, WIDEST_FILTER - 0.01);
    let light = filtered_light(receiver, sharply_lit(receiver, excess), widest);
    let has_neighbour = largest(max(excess[0], max(excess[1], excess[2]))) > (0.3 - lift) / cosine * depth_per_texel;
    // Over the last tenth.
    let fade = saturate(10.0 * z / shadows.distance - 9.0);
    // A ray that grazes a wall takes long to cross a texel. But it can only tell a sharp edge.
    let doubt = min((lift + 1.5) * texel_width / min(cosine, 0.2), pixel_width(z) / max(point.size, 1e-6));
    return Shade(mix(light.x, 1.0, fade), select(0.0, doubt, has_neighbour && light.x > 0.0 && fade == 0.0), light.y);
}

// From the coarse level where the penumbra is wide enough to hide its texels, and else from the fine one.
fn shade_of(point: Lighted, normal: vec3f, toward: vec3f, z: f32, own_error: f32) -> Shade {
    var sum = Shade();
    var left = 1.0;
    // One loop, so that the filters are compiled once.
    for (var widening = softening(point); left > 0.0; widening = 1.0) {
        let shade = shade_in_level(point, normal, toward, z, own_error, widening * pixel_width(z));
        let weight = left * select(smoothstep(LEAST_PENUMBRA, 1.6, shade.penumbra), 1.0, widening == 1.0);
        sum = Shade(sum.lit_share + weight * shade.lit_share, select(0.0, shade.doubt, weight == 1.0 && widening == 1.0), 0.0);
        left = select(left - weight, 0.0, widening == 1.0);
    }
    return sum;
}

fn shade_of_sun(position: vec3f, normal: vec3f, z: f32, own_error: f32) -> Shade {
    return shade_of(in_sun(position), shadows.sun_from_world * normal, vec3f(0.0, 0.0, -1.0), z, own_error);
}

fn shade_of_lamp(number: u32, position: vec3f, normal: vec3f, z: f32, own_error: f32) -> Shade {
    let point = in_lamp(number + 1u, position - lamps[number].position);
    return shade_of(point, face_from_world(point.face) * normal, -point.position / max(length(point.position), 1e-30), z, own_error);
}

// How far a point of view space lies behind the solid surface at its pixel.
fn depth_behind_picture(point: vec3f) -> f32 {
    let pixel = point.xy * (frame.lens.focal / divisor(frame.lens, max(point.z, frame.lens.near))) + half_size();
    let depth = visibility_at(clamp(pixel, vec2f(0.5), vec2f(frame.size) - 0.5)).depth;
    return point.z - frame.lens.near / max(bitcast<f32>(depth), 1e-20);
}

// Of a line of view space that starts within the picture.
fn share_in_picture(start: vec3f, end: vec3f) -> f32 {
    let tangents = (half_size() / frame.lens.focal).xyxy;
    let room = max(tangents * divisor(frame.lens, start.z) - vec4f(start.xy, -start.xy), vec4f(0.0));
    let overshoot = max(vec4f(end.xy, -end.xy) - tangents * divisor(frame.lens, end.z), vec4f(0.0));
    return 1.0 - largest4(overshoot / max(room + overshoot, vec4f(1e-30)));
}

// Settles a doubt by the picture's own depth, so that shadows touch their casters. The ray must pass through a surface, and not
// just behind one, so nothing is taken to be thicker than it shows.
fn lit_share(shade: Shade, position: vec3f, normal: vec3f, toward: vec3f, z: f32) -> f32 {
    const HALVINGS = 4u;
    if shade.doubt == 0.0 {
        return shade.lit_share;
    }
    // Off its own surface by more than a pixel's corner.
    let start = frame.lens.view_from_world * (position + normal * (0.75 * pixel_width(z)));
    var ray = frame.lens.view_from_world * (toward * shade.doubt);
    ray *= share_in_picture(start, start + ray);
    var end = start + ray;
    var behind = depth_behind_picture(end);
    if behind <= 0.0 {
        return shade.lit_share;
    }
    for (var halving = 0u; halving < HALVINGS; halving++) {
        ray *= 0.5;
        let nearer = depth_behind_picture(end - ray);
        end = select(end, end - ray, nearer > 0.0);
        behind = select(behind, nearer, nearer > 0.0);
    }
    return select(shade.lit_share, 0.0, behind < 3.0 * (length(ray) + pixel_width(z)));
}
