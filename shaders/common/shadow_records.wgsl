// The records of virtual shadow maps, which `docs/shadows.md` explains. The Rust twins are in `render/gpu/records.rs`.
//
// A page's depths grow toward its light: minus z for the sun, and near / z for a lamp.

// The sun, whose eye is the camera's, or a lamp.
struct ShadowLight {
    eye_high: vec3f,
    near: f32,
    eye_low: vec3f,
    // The depth of a texel that nothing covers. For a lamp, that of its range.
    empty_depth: f32,
    // Stands for all that its pages depend on, but for the instances.
    id: vec2u,
    // A lamp's radius, or the tangent of the sun's.
    @size(8) radius: f32,
}

// Where the camera's eye lies in one of the sun's levels.
struct SunLevel {
    @align(16) eye_page: vec2i,
    eye_texel: vec2f,
}

struct ShadowFrame {
    // As in `Frame`.
    unchanging: vec4u,
    sun_from_world: mat3x3f,
    // The sun, and then one for each of the first lamps.
    lights: array<ShadowLight, SHADOW_LIGHTS>,
    sun_levels: array<SunLevel, SUN_LEVELS>,
    // Of the host's surfaces that receive shadows.
    receiver_depth: HostDepth,
    // The texels of the sun's first level are two to this power wide.
    first_exponent: i32,
    has_sun: u32,
    lamp_count: u32,
    error_texels: f32,
    // In pixels. A level is chosen whose texels are between half of this and this.
    widest_texel: f32,
    // Along the camera's axis, where shadows end.
    distance: f32,
    // Counts the frames of all views that have had shadows.
    number: u32,
    // Of the pool, in pages.
    capacity: u32,
    most_drawn: u32,
    // Of boxes in which something has changed, or EVERYTHING_CHANGED.
    change_count: u32,
    // A bit for each earlier frame, the latest lowest. Whether its report has come; whether it left out no caster; and
    // whether no finer geometry was still to come.
    reported: u32,
    were_whole: u32,
    were_final: u32,
}

// In the world's axes, from the camera's eye.
struct ChangedBox {
    // From its centre to its faces.
    axes: mat3x3f,
    center: vec3f,
    rounding: f32,
    // The furthest that anything in it has moved. Huge unless a pose did that.
    @size(16) shift: f32,
}

// A slot of the pool.
struct ShadowPage {
    // What it was drawn with.
    lens: Lens,
    light: vec2u,
    // Its column and row: in all of the sun's level, or in a lamp's face.
    place: vec2i,
    // The exponent of a sun's level, or a lamp's level.
    level: i32,
    face: u32,
    state: u32,
    // The frames that have last drawn it, and wanted it.
    drawn_in: u32,
    wanted_in: u32,
    // In this frame: one more than its entry in the table, or zero.
    entry: u32,
    // One more than the slot whose depths guess what this one hides, and what must be added to those.
    guess: u32,
    guess_offset: f32,
    // How far poses may have moved its casters since it was drawn.
    lag: f32,
    // For how many frames in a row they have moved them by less than it may lag.
    @size(12) slow_frames: u32,
}

// A page may lag behind its casters by this share of their error.
const LAG_OF_ERROR = 0.5;

const PAGE_EMPTY = 0u;
const PAGE_STALE = 1u;
// Its frame has not reported yet.
const PAGE_DRAWN = 2u;
// The same, and finer geometry was absent.
const PAGE_DRAWN_COARSE = 3u;
const PAGE_COMPLETE = 4u;

struct ShadowEntry {
    key: atomic<u32>,
    // One more than its slot, or zero.
    page: atomic<u32>,
    // From a depth before the camera's eye to the page's.
    depth_offset: f32,
    flags: atomic<u32>,
}

const ENTRY_WANTED = 1u;
// Its page is not drawn in every frame, although poses change in it.
const ENTRY_MAY_LAG = 2u;

// Finds one view's pages, by a hash of their keys. Each frame fills it anew.
struct ShadowTable {
    entries: array<ShadowEntry, SHADOW_ENTRIES>,
    wanted_count: atomic<u32>,
    // Not zero if a key found no entry.
    is_full: atomic<u32>,
    // Entries.
    wanted: array<u32, SHADOW_ENTRIES>,
    // Slots that this frame does not want, the longest unwanted first.
    spare: array<u32, MOST_SHADOW_PAGES>,
}

// A page that is being drawn. To culling, each is a view.
struct DrawnPage {
    // Its middle: from the camera's eye for the sun, and as tangents for a lamp.
    @align(16) center: vec2f,
    focal: f32,
    owner: u32,
}

const OWNER_SLOT = vec2u(0u, 16u);
const OWNER_LIGHT = vec2u(16u, 8u);
const OWNER_FACE = vec2u(24u, 8u);
const SUN = 0u;

// What follows a page's texels: for each cell, the farthest depth in it, and the nearest in it or beside it; the farthest in each
// block of cells; and the farthest of all.
const PAGE_CELLS = SHADOW_PAGE_SIDE / SHADOW_CELL_SIDE;
const PAGE_BLOCKS = 4u;
const BLOCK_CELLS = PAGE_CELLS / PAGE_BLOCKS;
const FARTHEST_IN_CELLS = SHADOW_PAGE_SIDE * SHADOW_PAGE_SIDE;
const NEAREST_AROUND_CELLS = FARTHEST_IN_CELLS + PAGE_CELLS * PAGE_CELLS;
const FARTHEST_IN_BLOCKS = NEAREST_AROUND_CELLS + PAGE_CELLS * PAGE_CELLS;
const FARTHEST_IN_PAGE = FARTHEST_IN_BLOCKS + PAGE_BLOCKS * PAGE_BLOCKS;
const_assert FARTHEST_IN_PAGE < SHADOW_PAGE_WORDS;

// Bits that order as the depth does, also below zero.
fn ordered(depth: f32) -> u32 {
    let bits = bitcast<u32>(depth);
    return bits ^ (bitcast<u32>(bitcast<i32>(bits) >> 31u) | 0x80000000u);
}

fn unordered(bits: u32) -> f32 {
    return bitcast<f32>(bits ^ (bitcast<u32>(bitcast<i32>(~bits) >> 31u) | 0x80000000u));
}

// No point from this z on has a greater depth in a page.
fn most_depth_from(z: f32, lens: Lens) -> f32 {
    return select(-z, DEPTH_MARGIN * lens.near / max(z, lens.near), lens.perspective != 0u);
}

// A lamp has six faces: two for each axis, the positive one first.
fn face_from_world(face: u32) -> mat3x3f {
    let axis = select(vec3f(0.0), vec3f(1.0), vec3u(face / 2u) == vec3u(0u, 1u, 2u));
    // A turn, and no mirror, so that triangles keep their front.
    let ahead = select(axis, -axis, face % 2u == 1u);
    return transpose(mat3x3f(ahead.zxy, axis.yzx, ahead));
}

fn page_lens(page: DrawnPage) -> Lens {
    let number = field(page.owner, OWNER_LIGHT);
    let light = shadows.lights[number];
    let error = pin(shadows.error_texels * pin(1.0 / page.focal));
    if number == SUN {
        let eye_low = pin3(light.eye_low + exact_product(transpose(shadows.sun_from_world), vec3f(page.center, 0.0)));
        return Lens(shadows.sun_from_world, light.eye_high, page.focal, eye_low, light.near, 0u, error, 1.0, 0u);
    }
    let shear = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, -page.center.x, -page.center.y, 1.0);
    // Within a face, no tangent passes 1.
    return Lens(shear * face_from_world(field(page.owner, OWNER_FACE)), light.eye_high, page.focal, light.eye_low, light.near, 1u, error, 1.4143, 1u);
}
