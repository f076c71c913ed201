// Poses, and the vertices that they move. `render/world/poses` writes them, and `asset/rig.rs` does the same on the CPU.
//
// A pose takes a mesh from its grid to its grid, and the instance's transform goes on from there. A vertex is worked out
// wherever it is fetched, always by the same arithmetic, so all that share it agree to the last bit.

// One mesh in one pose. Its joints' boxes follow it.
struct PoseRecord {
    // The address of the joints, of JOINT_SIZE rows each. Before them stand a `Rough`, and the morph weights in rows that count down.
    motion: u32,
    // The same for the previous frame.
    previous_motion: u32,
    // The POSE_ flags, above the number of joints that share a bit of a mask.
    flags: u32,
    // The address of the mesh's morph offsets.
    offsets: u32,
    // Of the box around it.
    center: vec3f,
    // The most that a joint stretches any length.
    stretch: f32,
    half_size: vec3f,
    // Bounds the rounding of a vertex.
    rounding: f32,
    // The most that morphing moves a vertex.
    reach: vec3f,
    // The grid steps in one unit of an offset.
    offset_step: f32,
}

fn load_pose(address: u32) -> PoseRecord {
    let links = tables[address];
    let center = table_floats(address + 1u);
    let size = table_floats(address + 2u);
    let morph = table_floats(address + 3u);
    return PoseRecord(links.x, links.y, links.z, links.w, center.xyz, center.w, size.xyz, size.w, morph.xyz, morph.w);
}

// The pose in a style. Zero if there is none, or if it leaves the mesh as it is.
fn pose_in(style: u32) -> u32 {
    if !HAS_POSES || style == 0u {
        return 0u;
    }
    let pose = load_style(style).pose;
    return select(0u, pose, pose != 0u && (load_pose(pose).flags & POSE_AT_REST) == 0u);
}

fn style_of(visible: VisibleCluster) -> u32 {
    return select(0u, visible.materials & VISIBLE_MATERIALS_MASK, (visible.materials & VISIBLE_STYLED) != 0u);
}

// Rough joints may take a vertex from its place by the view's error over this.
const ROUGH_MARGIN = 4.0;

// An affine transform, by rows.
alias JointMatrix = mat3x4f;

fn load_joint(motion: u32, joint: u32) -> JointMatrix {
    let address = motion + JOINT_SIZE * joint;
    return JointMatrix(table_floats(address), table_floats(address + 1u), table_floats(address + 2u));
}

// Each joint has a rough twin of one row, for instances that are too far to show the difference. See `poses/rough.rs`.
struct Rough {
    // What one step of a twin's numbers stands for.
    linear_step: f32,
    shift_step: f32,
    // The most that the twins move a vertex from its place.
    @size(8) error: f32,
}

fn load_rough(address: u32) -> Rough {
    let row = table_floats(address);
    return Rough(row.x, row.y, row.z);
}

// `shift` has the upper ten bits of the translation at its top.
fn rough_row(word: u32, shift: u32) -> vec4f {
    let at_top = vec4u(word << 22u, word << 12u, word << 2u, (shift & 0xffc00000u) | ((word >> 30u) << 20u));
    return vec4f(bitcast<vec4i>(at_top) >> vec4u(22u, 22u, 22u, 20u));
}

// The clusters of an instance must agree on it, so it depends on none of them.
fn takes_rough_joints(address: u32, view_from_grid: mat4x3f, scale: f32, lens: Lens) -> bool {
    let pose = load_pose(address);
    let size = pin(load_rough(pose.motion - 1u).error * pin(scale * ROUGH_MARGIN));
    let nearest = pin(exact_transform(view_from_grid, pose.center).z - depth_radius(pose, view_from_grid));
    return (pose.flags & POSE_BENDS) != 0u && size < pin(lens.error_per_depth * divisor(lens, max(nearest, lens.near)));
}

// Half the depth of a pose's box.
fn depth_radius(pose: PoseRecord, view_from_grid: mat4x3f) -> f32 {
    return exact_dot(abs(vec3f(view_from_grid[0].z, view_from_grid[1].z, view_from_grid[2].z)), pose.half_size);
}

// A posed cluster's box has a wide margin, so the last bit but one of its `nearest` is free.
fn with_rough_bit(nearest: f32, is_rough: bool) -> f32 {
    return bitcast<f32>((bitcast<u32>(nearest) & ~2u) | select(0u, 2u, is_rough));
}

fn has_rough_bit(visible: VisibleCluster) -> bool {
    return (bitcast<u32>(visible.nearest) & 2u) != 0u;
}

fn plus_joint(sum: JointMatrix, joint: JointMatrix, weight: f32) -> JointMatrix {
    return JointMatrix(pin4(sum[0] + pin4(joint[0] * weight)), pin4(sum[1] + pin4(joint[1] * weight)), pin4(sum[2] + pin4(joint[2] * weight)));
}

fn moved_by(matrix: JointMatrix, point: vec3f) -> vec3f {
    return exact_transform(transpose(matrix), point);
}

fn has_bindings(address: u32) -> bool {
    return field(load_header(address).material, MATERIAL_HAS_BINDINGS) != 0u;
}

// Where a cluster's bindings start. They run backward from its indices: see `binding_words` in `asset/pack.rs`.
fn bindings_of(address: u32) -> u32 {
    return address + field(load_header(address).streams, STREAMS_OFFSET) - 1u;
}

// What it takes to pose a cluster's vertices.
struct Skin {
    // Zero if they stay as they are.
    pose: u32,
    motion: u32,
    is_rough: bool,
    // The first vertex's first word, and the words of each.
    first: u32,
    stride: u32,
    // Zero for a mesh that moves as a whole.
    influences: u32,
}

fn skin_in(pose: u32, address: u32, is_rough: bool) -> Skin {
    if !HAS_POSES || pose == 0u {
        return Skin();
    }
    var skin = Skin(pose, load_pose(pose).motion, is_rough, 0u, 0u, 0u);
    if has_bindings(address) {
        let start = bindings_of(address);
        let sway = pool_word(start);
        skin.first = start - 2u - field(sway, SWAY_SHARES);
        skin.influences = field(sway, SWAY_INFLUENCES);
        skin.stride = skin.influences + field(sway, SWAY_MORPHS);
    }
    return skin;
}

fn skin_of(visible: VisibleCluster) -> Skin {
    return skin_in(pose_in(style_of(visible)), visible.address, has_rough_bit(visible));
}

fn is_posed(skin: Skin) -> bool {
    return HAS_POSES && skin.pose != 0u;
}

// A joint in the lower half, and its weight in the upper. Zero after the vertex's last.
fn influence(skin: Skin, vertex: u32, place: u32) -> u32 {
    if place >= skin.influences {
        return select(0u, WEIGHT_STEPS << 16u, place == 0u);
    }
    return pool_word(skin.first - vertex * skin.stride - place);
}

fn weight_of(influence: u32) -> f32 {
    return f32(i32(influence >> 16u)) * (1.0 / f32(WEIGHT_STEPS));
}

// A rough joint comes in its steps.
fn joint_of(motion: u32, joint: u32, is_rough: bool) -> JointMatrix {
    if is_rough {
        let words = tables[motion + JOINT_SIZE * joint + 3u];
        return JointMatrix(rough_row(words.x, words.w << 22u), rough_row(words.y, words.w << 12u), rough_row(words.z, words.w << 2u));
    }
    return load_joint(motion, joint);
}

fn from_steps(sum: JointMatrix, rough: Rough) -> JointMatrix {
    let steps = vec4f(vec3f(rough.linear_step), rough.shift_step);
    return JointMatrix(pin4(sum[0] * steps), pin4(sum[1] * steps), pin4(sum[2] * steps));
}

fn sum_of_joints(skin: Skin, vertex: u32, is_rough: bool) -> JointMatrix {
    var sum = JointMatrix();
    // Weights add up exactly, which tells the last without another load.
    var left = i32(WEIGHT_STEPS);
    for (var place = 0u; left > 0 && place < MOST_INFLUENCES; place++) {
        let own = influence(skin, vertex, place);
        sum = plus_joint(sum, joint_of(skin.motion, own & 0xffffu, is_rough), weight_of(own));
        left -= i32(own >> 16u);
    }
    return sum;
}

// The choice stands outside the loops, so that each is compiled for one kind of joint.
fn blended_joints(skin: Skin, vertex: u32) -> JointMatrix {
    if skin.is_rough {
        return from_steps(sum_of_joints(skin, vertex, true), load_rough(skin.motion - 1u));
    }
    return sum_of_joints(skin, vertex, false);
}

// The same for a triangle's corners. They mostly have the same joints, and each is loaded once.
fn sums_of_joints(skin: Skin, corners: vec3u, is_rough: bool) -> array<JointMatrix, 3> {
    var a = JointMatrix();
    var b = JointMatrix();
    var c = JointMatrix();
    var places = vec3u(0u);
    var left = vec3i(i32(WEIGHT_STEPS));
    for (var round = 0u; any(left > vec3i(0)) && round < 3u * MOST_INFLUENCES; round++) {
        let own = vec3u(influence(skin, corners.x, places.x), influence(skin, corners.y, places.y), influence(skin, corners.z, places.z));
        let joints = select(vec3u(0xffffu), own & vec3u(0xffffu), left > vec3i(0));
        let lowest = min(joints.x, min(joints.y, joints.z));
        let taken = select(vec3u(0u), own, joints == vec3u(lowest));
        let joint = joint_of(skin.motion, lowest, is_rough);
        a += joint * weight_of(taken.x);
        b += joint * weight_of(taken.y);
        c += joint * weight_of(taken.z);
        places += vec3u(joints == vec3u(lowest));
        left -= vec3i(taken >> vec3u(16u));
    }
    return array(a, b, c);
}

fn blended_corners(skin: Skin, corners: vec3u) -> array<JointMatrix, 3> {
    if skin.is_rough {
        let sums = sums_of_joints(skin, corners, true);
        let rough = load_rough(skin.motion - 1u);
        return array(from_steps(sums[0], rough), from_steps(sums[1], rough), from_steps(sums[2], rough));
    }
    return sums_of_joints(skin, corners, false);
}

fn signed_halves(word: u32) -> vec2f {
    return vec2f(bitcast<vec2i>(vec2u(word << 16u, word)) >> vec2u(16u));
}

// What the morph targets add to a vertex.
struct Morphing {
    position: vec3f,
    normal: vec3f,
}

fn has_morphs(skin: Skin) -> bool {
    return skin.stride != skin.influences;
}

// For a skin that has morphs.
fn morphing(skin: Skin, vertex: u32) -> Morphing {
    var sum = Morphing();
    let first = pool_word(skin.first - vertex * skin.stride - skin.influences);
    let pose = load_pose(skin.pose);
    var is_done = first == 0u;
    for (var place = 0u; !is_done && place < MOST_TARGETS; place++) {
        // An `Offset` of `asset/rig.rs`.
        let row = tables[pose.offsets + first - 1u + place];
        let morph_target = row.y >> 16u;
        let weight = table_floats(skin.motion - 2u - morph_target / 4u)[morph_target % 4u];
        sum.position = pin3(sum.position + pin3(vec3f(signed_halves(row.x), signed_halves(row.y).x) * weight));
        sum.normal += vec3f(signed_halves(row.z), signed_halves(row.w).x) * weight;
        is_done = (row.w >> 16u) != 0u;
    }
    return Morphing(pin3(sum.position * pose.offset_step), sum.normal / f32(OFFSET_NORMAL_STEPS));
}

// The same for a triangle's corners.
struct CornerMorphing {
    positions: mat3x3f,
    normals: mat3x3f,
}

fn morphing_of_corners(skin: Skin, corners: vec3u) -> CornerMorphing {
    if has_morphs(skin) {
        let a = morphing(skin, corners.x);
        let b = morphing(skin, corners.y);
        let c = morphing(skin, corners.z);
        return CornerMorphing(mat3x3f(a.position, b.position, c.position), mat3x3f(a.normal, b.normal, c.normal));
    }
    return CornerMorphing();
}

// On the mesh's grid.
fn posed_position(cluster: Cluster, skin: Skin, vertex: u32) -> vec3f {
    var position = cluster_position(cluster, vertex);
    if is_posed(skin) {
        if has_morphs(skin) {
            position = pin3(position + morphing(skin, vertex).position);
        }
        position = moved_by(blended_joints(skin, vertex), position);
    }
    return position;
}

// The linear part. That of a pose that mirrors is turned inside out, since the visible cluster's flag turns it back.
fn turn_of(matrix: JointMatrix, skin: Skin) -> mat3x3f {
    let linear = linear_part(transpose(matrix));
    let is_mirrored = (load_pose(skin.pose).flags & POSE_MIRRORS) != 0u;
    return linear * (select(1.0, -1.0, is_mirrored) / max(rough_scale(linear), 1e-30));
}
