// Which page shades a point. Positions are in the world's axes, from the camera's eye.

// The texels of a page that are its own. The rest is a border, so that a filter needs no other page.
const PAGE_SPAN = f32(SHADOW_PAGE_SIDE - 2u * SHADOW_BORDER);

// A key names a page within one frame, and is never zero. The sun's pages count from the one at the camera's eye.
const KEY_ROW = vec2u(0u, 13u);
const KEY_COLUMN = vec2u(13u, 13u);
const KEY_LEVEL = vec2u(26u, 5u);
const KEY_OF_LAMP = 0x80000000u;
const KEY_MIDDLE = 4096i;
// A lamp's number lies above these in the column, and its face in the row.
const LAMP_PLACE_BITS = LAMP_LEVELS - 1u;
const MOST_PROBES = 32u;

// In every light, the next level has texels twice as wide.
struct PageName {
    light: u32,
    face: u32,
    level: u32,
    place: vec2i,
}

fn key_of(name: PageName) -> u32 {
    let of_sun = vec2u(clamp(name.place + KEY_MIDDLE, vec2i(1), vec2i(2 * KEY_MIDDLE - 1)));
    let place = select(vec2u(name.place) | (vec2u(name.light, name.face) << vec2u(LAMP_PLACE_BITS)), of_sun, name.light == SUN);
    return select(KEY_OF_LAMP, 0u, name.light == SUN) | (name.level << KEY_LEVEL.x) | (place.x << KEY_COLUMN.x) | place.y;
}

fn name_of(key: u32) -> PageName {
    let place = vec2u(field(key, KEY_COLUMN), field(key, KEY_ROW));
    if (key & KEY_OF_LAMP) == 0u {
        return PageName(SUN, 0u, field(key, KEY_LEVEL), vec2i(place) - KEY_MIDDLE);
    }
    let above = place >> vec2u(LAMP_PLACE_BITS);
    return PageName(above.x, above.y, field(key, KEY_LEVEL), vec2i(place - (above << vec2u(LAMP_PLACE_BITS))));
}

// The entry that a key tries after so many others.
fn probe(key: u32, tries: u32) -> u32 {
    return (((key * 0x9e3779b1u) >> 16u) + tries) % SHADOW_ENTRIES;
}

fn level_count(light: u32) -> u32 {
    return select(LAMP_LEVELS, SUN_LEVELS, light == SUN);
}

fn power_of_two(exponent: i32) -> f32 {
    return bitcast<f32>((exponent + 127) << 23u);
}

fn exponent_of(positive: f32) -> i32 {
    return (bitcast<i32>(positive) >> 23u) - 127;
}

// Texels for each unit of x and y; at z = 1 for a lamp.
fn focal_of(light: u32, level: u32) -> f32 {
    if light == SUN {
        return power_of_two(-shadows.first_exponent - i32(level));
    }
    return 0.5 * PAGE_SPAN * power_of_two(i32(LAMP_LEVELS - 1u - level));
}

// A point as a light sees it.
struct Lighted {
    light: u32,
    face: u32,
    // In the sun's view space or the face's.
    position: vec3f,
    // What its x and y are divided by.
    divisor: f32,
    // The tangent of the light's radius, as seen from there.
    size: f32,
}

fn in_sun(position: vec3f) -> Lighted {
    return Lighted(SUN, 0u, shadows.sun_from_world * position, 1.0, shadows.lights[SUN].radius);
}

// `offset` is from the lamp.
fn in_lamp(light: u32, offset: vec3f) -> Lighted {
    let sizes = abs(offset);
    let axis = select(select(2u, 1u, sizes.y >= sizes.z), 0u, sizes.x >= max(sizes.y, sizes.z));
    let face = 2u * axis + u32(offset[axis] < 0.0);
    let z = max(largest(sizes), shadows.lights[light].near);
    return Lighted(light, face, face_from_world(face) * offset, z, shadows.lights[light].radius / z);
}

// A large light's penumbras outgrow a page's border. So they are read from a second level, whose texels are this many times as wide.
// It is 1 where the first will do.
fn softening(point: Lighted) -> f32 {
    const REAL_SUN = 0.00465;
    return select(1.0, sqrt(min(point.size / REAL_SUN, 64.0)), point.size > 4.0 * REAL_SUN);
}

// For shadows with details of this width.
fn level_for(point: Lighted, detail: f32) -> u32 {
    var level = exponent_of(detail * shadows.widest_texel * focal_of(point.light, 0u) / point.divisor);
    if point.light == SUN {
        // A key reaches only so far from the eye.
        let reach = max(abs(point.position.x), abs(point.position.y)) / (f32(KEY_MIDDLE / 2 - 2) * PAGE_SPAN);
        level = max(level, exponent_of(reach) - shadows.first_exponent);
    }
    return u32(clamp(level, 0, i32(level_count(point.light)) - 1));
}

// Where the light's axis meets a level, in texels from the corner of page zero.
fn axis_texel(light: u32, level: u32) -> vec2f {
    if light == SUN {
        return shadows.sun_levels[level].eye_texel;
    }
    return vec2f(focal_of(light, level));
}

struct Spot {
    key: u32,
    // In the page, with its border.
    texel: vec2f,
}

fn spot_of(point: Lighted, level: u32) -> Spot {
    let axis = axis_texel(point.light, level);
    let texel = point.position.xy * (focal_of(point.light, level) / point.divisor) + axis;
    var place = floor(texel * (1.0 / PAGE_SPAN));
    if point.light != SUN {
        place = clamp(place, vec2f(0.0), round(axis * (2.0 / PAGE_SPAN)) - 1.0);
    }
    let within = clamp(texel - place * PAGE_SPAN, vec2f(0.0), vec2f(PAGE_SPAN));
    return Spot(key_of(PageName(point.light, point.face, level, whole2(place))), within + f32(SHADOW_BORDER));
}

// Of the camera, at a depth of z.
fn pixel_width(z: f32) -> f32 {
    return divisor(frame.lens, z) / frame.lens.focal;
}

// The depth along the camera's axis of the host's surface at a pixel, or zero.
fn receiver_z(pixel: vec2f) -> f32 {
    let host = shadows.receiver_depth;
    let depth = textureLoad(receiver_texture, texel_at(pixel), 0).r;
    let z = select((depth - host.offset) / host.slope, host.offset / (depth - host.slope), frame.lens.perspective != 0u);
    return select(z, 0.0, depth == host.far);
}
