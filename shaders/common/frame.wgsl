// What every pass knows of the frame. The Rust twins are in `render/gpu/records.rs`.
//
// View space has x right, y down and z forward. Depth is near / z for both projections.

const PI = 3.14159265;

struct Lens {
    view_from_world: mat3x3f,
    // The eye is the sum of the two parts.
    eye_high: vec3f,
    // Pixels per unit of x and y; at z = 1 for a pinhole.
    focal: f32,
    eye_low: vec3f,
    near: f32,
    perspective: u32,
    // The allowed error in pixels, over `focal`.
    error_per_depth: f32,
    // An off-centre lens shears view space, and oblong pixels squeeze it. This is the most that it stretches x or y.
    stretch: f32,
    is_skewed: u32,
}

// Level 0 is the visibility buffer.
struct PyramidLevel {
    @align(16) first_word: u32,
    width: u32,
    height: u32,
    // Words from texel to texel.
    stride: u32,
}

// The host's clip-space z is `offset` plus `slope` times the distance.
struct HostDepth {
    @align(16) offset: f32,
    slope: f32,
    // Its depth on the far plane.
    far: f32,
    // Whether pixels without a solid surface are left out.
    keeps_background: u32,
}

// What a call of a rasteriser draws.
struct RasterCall {
    bin: u32,
    // In the 32-bit tier's second round.
    writes_ids: u32,
}

// What a call of `plan` sizes.
struct PlanCall {
    // One of the PLAN_ constants.
    what: u32,
    cull_pass: u32,
}

struct Frame {
    // Never read. Mesa 22.3's lavapipe folds a uniform's first word into the shaders, and compiles them again whenever it changes.
    unchanging: vec4u,
    lens: Lens,
    previous_lens: Lens,
    previous_view_from_view: mat4x4f,
    // Not quite the transpose of the lens's, which holds the jitter.
    world_from_view: mat3x3f,
    surroundings_from_world: mat3x3f,
    pyramid_levels: array<PyramidLevel, PYRAMID_LEVELS>,
    host_depth: HostDepth,
    // For each queue: its first word and its capacity.
    queue_starts: vec4u,
    queue_capacities: vec4u,
    size: vec2u,
    // The hardware rasteriser's; larger than the picture, around the same centre or half a pixel off.
    viewport_scale: vec2f,
    viewport_shift: vec2f,
    tiles: vec2u,
    // Where the picture lies in the host's target.
    target_origin: vec2u,
    // How far the jitter has moved the picture since the previous frame.
    jitter_motion: vec2f,
    sun_direction: vec3f,
    exposure: f32,
    sun_color: vec3f,
    // Steps per pixel that vertices snap to.
    subpixels: f32,
    sky_color: vec3f,
    // Clusters with no longer edge, in pixels, go to the compute rasteriser.
    software_edge: f32,
    ground_color: vec3f,
    instance_count: u32,
    // Negative if the surroundings show.
    background: vec3f,
    is_studio: u32,
    // From the eye. The radius is zero if there is no floor.
    floor_center: vec3f,
    floor_radius: f32,
    // What multiplies the finest level of the bloom.
    bloom: f32,
    // The history's share in the picture, and whether nothing has changed since it was drawn.
    history_weight: f32,
    is_still: u32,
    bins_start: u32,
    visible_capacity: u32,
    has_history: u32,
    // What a persistent workgroup may spend, in loop iterations, and how often it may find no work.
    step_budget: u32,
    idle_rounds: u32,
    polls: u32,
    debug_view: u32,
    encode_srgb: u32,
    all_opaque: u32,
    // The bits of a queue entry that name its instance. The view lies above them.
    instance_bits: u32,
    // Of ambient occlusion, in pixels. Zero without it.
    occlusion_radius: f32,
    light_count: u32,
    // The distance at which see-through layers have a weight of 1.
    focus: f32,
    // Always 0, which the shader compiler cannot know.
    zero: u32,
    // Of what is drawn. It is the lens's, unless a frozen camera has chosen the levels.
    error_per_depth: f32,
    // The instances in any of these are drawn.
    layers: u32,
    // How many pages the frame may ask for.
    request_capacity: u32,
    // Of the instance hierarchy. Zero if instances are tested one by one.
    branch_count: u32,
    // The first word of the list of its leaves, and how many that holds. As many that were set aside follow.
    leaves_start: u32,
    leaves_capacity: u32,
    // From 0 to 1. It changes with each sample of temporal anti-aliasing, which so averages out the patterns of filters.
    sample_phase: f32,
    // Planes from the camera's eye: in view space, but for shadows in the world's axes. `section_plane` reads them.
    sections: array<vec4f, MOST_SECTIONS>,
    // From the eye. The radius is zero if there is no grid.
    grid_center: vec3f,
    grid_radius: f32,
    // Of the picture that this one is a tile of, or else its own.
    whole_size: vec2f,
    corner_in_whole: vec2f,
    // From the eye: the ends of the scale of the height's colours.
    heights: vec2f,
    grid_step: f32,
    section_count: u32,
    has_caps: u32,
    draws_edges: u32,
    is_transparent: u32,
}

fn half_size() -> vec2f {
    return 0.5 * vec2f(frame.size);
}

// What x and y are divided by at a depth of z.
fn divisor(lens: Lens, z: f32) -> f32 {
    return select(1.0, z, lens.perspective != 0u);
}

fn view_position(lens: Lens, pixel: vec2f, z: f32) -> vec3f {
    return vec3f((pixel - half_size()) * divisor(lens, z) / lens.focal, z);
}

// In view space: where a pixel's ray leads for each unit of z.
fn view_ray(pixel: vec2f) -> vec3f {
    return vec3f(select(vec2f(0.0), (pixel - half_size()) / frame.lens.focal, frame.lens.perspective != 0u), 1.0);
}

// Where a point of view space shows. One before the near plane is taken onto it.
fn pixel_of(lens: Lens, position: vec3f) -> vec2f {
    return position.xy * lens.focal / divisor(lens, max(position.z, lens.near)) + half_size();
}

// Where a pixel's ray meets the floor.
struct FloorPoint {
    z: f32,
    // 1 within, and 0 from its rim on, or if the ray misses it.
    presence: f32,
}

fn floor_at(pixel: vec2f) -> FloorPoint {
    if frame.floor_radius == 0.0 {
        return FloorPoint();
    }
    let start = frame.world_from_view * view_position(frame.lens, pixel, 0.0);
    let ray = frame.world_from_view * view_ray(pixel);
    let z = (frame.floor_center.y - start.y) / min(ray.y, -1e-9);
    let out = length((start + ray * z - frame.floor_center).xz / frame.floor_radius);
    return FloorPoint(z, select(0.0, saturate(3.0 - 3.0 * out), ray.y < -1e-9 && z > frame.lens.near));
}

// Counts past the limit of one dimension are folded into two.
fn folded(groups: u32) -> vec4u {
    return vec4u(min(groups, DISPATCH_WIDTH), (groups + DISPATCH_WIDTH - 1u) / DISPATCH_WIDTH, 1u, 0u);
}

fn folded_index(group: vec3u) -> u32 {
    return group.y * DISPATCH_WIDTH + group.x;
}

struct Lamp {
    // From the eye.
    position: vec3f,
    // Negative for a light whose rays are parallel.
    inverse_squared_range: f32,
    color: vec3f,
    // From the cosine to the axis, to 0 at the cone's rim and 1 within.
    cone_scale: f32,
    direction: vec3f,
    cone_offset: f32,
}
