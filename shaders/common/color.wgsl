// Colour encodings, and the G-buffer's.

fn linear_from_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}

// A linear, premultiplied colour as the host's target takes it.
fn for_target(color: vec4f) -> vec4f {
    let straight = saturate(vec4f(color.rgb / max(color.a, 1e-4), color.a));
    if frame.encode_srgb != 0u {
        return vec4f(srgb_from_linear(straight.rgb), straight.a);
    }
    return straight;
}

// Both are premultiplied.
fn over(top: vec4f, below: vec4f) -> vec4f {
    return top + below * (1.0 - top.a);
}

fn with_lines(pixel: vec2f, color: vec4f) -> vec4f {
    if HAS_LINES {
        return over(textureLoad(lines_texture, texel_at(pixel), 0), color);
    }
    return color;
}

fn scramble(value: u32) -> u32 {
    var hash = (value ^ 0x9e3779b9u) * 0x85ebca6bu;
    hash = (hash ^ (hash >> 15u)) * 0xc2b2ae35u;
    return hash ^ (hash >> 16u);
}

// Blue through green and yellow to red.
fn heat(amount: f32) -> vec3f {
    return saturate(1.5 - abs(4.0 * (0.1 + 0.8 * saturate(amount)) - vec3f(3.0, 2.0, 1.0)));
}

// The octahedral map, from 0 to 1. The normal may have any length but zero.
fn encode_normal(normal: vec3f) -> vec2f {
    let n = normal / (abs(normal.x) + abs(normal.y) + abs(normal.z));
    let folded = (1.0 - abs(n.yx)) * select(vec2f(-1.0), vec2f(1.0), n.xy >= vec2f(0.0));
    return select(n.xy, folded, n.z < 0.0) * 0.5 + 0.5;
}

fn decode_normal(encoded: vec2f) -> vec3f {
    return normalize(unfold_normal(encoded * 2.0 - 1.0));
}

// All that lighting needs of a point.
struct Surface {
    color: vec4f,
    metallic: f32,
    roughness: f32,
    // In the world, and of unit length.
    normal: vec3f,
    emissive: vec3f,
    occlusion: f32,
    is_unlit: bool,
}

// In the alpha of the G-buffer's normal, which is zero for the background.
const UNLIT_MARK = 1.0 / 3.0;

// What a surface has beyond metallic and roughness.
struct Gloss {
    // The Fresnel term of what is no metal: head-on, and at grazing angles.
    f0: vec3f,
    f90: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    // In the world, and of unit length.
    coat_normal: vec3f,
    coat: f32,
    coat_roughness: f32,
}

// Head-on, at an index of refraction of 1.5.
const PLAIN_REFLECTANCE = 0.04;
const PLAIN_GLOSS = Gloss(vec3f(PLAIN_REFLECTANCE), 1.0, vec3f(0.0), 1.0, vec3f(0.0, 1.0, 0.0), 0.0, 1.0);

// The last word is never zero.
fn pack_gloss(gloss: Gloss) -> vec4u {
    return vec4u(
        pack4x8unorm(vec4f(sqrt(gloss.f0), gloss.f90)),
        pack4x8unorm(vec4f(sqrt(gloss.sheen), gloss.sheen_roughness)),
        pack2x16unorm(encode_normal(gloss.coat_normal)),
        pack4x8unorm(vec4f(gloss.coat, gloss.coat_roughness, 0.0, 1.0)),
    );
}

fn unpack_gloss(words: vec4u) -> Gloss {
    if words.w == 0u {
        return PLAIN_GLOSS;
    }
    let specular = unpack4x8unorm(words.x);
    let sheen = unpack4x8unorm(words.y);
    let coat = unpack4x8unorm(words.w);
    return Gloss(specular.rgb * specular.rgb, specular.a, sheen.rgb * sheen.rgb, sheen.a, decode_normal(unpack2x16unorm(words.z)), coat.x, coat.y);
}
