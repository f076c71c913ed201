// Instances and their transforms. `render/world/instances.rs` writes them.

struct Instance {
    // From the origin of its chunk.
    translation: vec3f,
    // The chunk's address, and flags. Zero in an unused slot.
    chunk: u32,
    // A quaternion whose squared length is the scale; or in x, the address of a side entry.
    linear: vec4u,
}

// A leaf or a branch of the instance hierarchy. Its box lies along the world's axes, and its centre is the sum of the two parts.
struct HierarchyNode {
    center_high: vec3f,
    count: u32,
    center_low: vec3f,
    @size(16) half_size: vec3f,
    // Instances, or leaves.
    children: array<u32, CULL_LANES>,
}

// Where an instance's mesh stands before a lens.
struct Placement {
    view_from_grid: mat4x3f,
    // The most that it stretches any length.
    scale: f32,
    mirrored: bool,
    // Its address, or zero if the mesh is as it was baked.
    pose: u32,
    // Whether it takes the pose's rough joints.
    is_rough: bool,
}

fn chunk_of(instance: Instance) -> ChunkRecord {
    return load_chunk(instance.chunk & INSTANCE_CHUNK_MASK);
}

fn mesh_of(instance: Instance) -> MeshRecord {
    return load_mesh(chunk_of(instance).mesh);
}

// For an instance that is general or has moved.
fn side_entry(instance: Instance) -> u32 {
    return instance.linear.x;
}

// The large parts cancel first, so that nothing is lost far from the world's origin.
fn chunk_from_eye(instance: Instance, lens: Lens) -> vec3f {
    let chunk = chunk_of(instance);
    return pin3(pin3(chunk.origin_high - lens.eye_high) + pin3(chunk.origin_low - lens.eye_low));
}

fn to_view(lens: Lens, linear: mat3x3f, from_eye: vec3f) -> mat4x3f {
    let rotation = lens.view_from_world;
    return mat4x3f(
        exact_product(rotation, linear[0]),
        exact_product(rotation, linear[1]),
        exact_product(rotation, linear[2]),
        exact_product(rotation, pin3(from_eye)),
    );
}

// An instance's transform, less the translation.
struct Linear {
    matrix: mat3x3f,
    scale: f32,
    mirrored: bool,
}

fn linear_of(instance: Instance) -> Linear {
    if (instance.chunk & INSTANCE_GENERAL) != 0u {
        let general = load_general_linear(side_entry(instance));
        return Linear(mat3x3f(general.x_axis, general.y_axis, general.z_axis), general.stretch, general.handedness < 0.0);
    }
    var q = bitcast<vec4f>(instance.linear);
    if (instance.chunk & INSTANCE_MOVED) != 0u {
        q = table_floats(side_entry(instance));
    }
    let squares = pin4(q * q);
    let diagonal = pin3(pin3(squares.xyz + squares.w) - pin3(squares.yzx + squares.zxy));
    let products = pin3(q.xyz * q.yzx);
    let turns = pin3(q.zxy * q.w);
    let plus = pin3(2.0 * pin3(products + turns));
    let minus = pin3(2.0 * pin3(products - turns));
    let matrix = mat3x3f(diagonal.x, plus.x, minus.z, minus.x, diagonal.y, plus.y, plus.z, minus.y, diagonal.z);
    return Linear(matrix, pin(pin(squares.x + squares.y) + pin(squares.z + squares.w)), false);
}

fn place(instance: Instance, lens: Lens) -> Placement {
    let linear = linear_of(instance);
    let from_eye = chunk_from_eye(instance, lens) + instance.translation;
    var placement = Placement(to_view(lens, linear.matrix, from_eye), linear.scale, linear.mirrored, 0u, false);
    if HAS_POSES {
        placement.pose = pose_in(chunk_of(instance).style);
        placement.mirrored = linear.mirrored != (placement.pose != 0u && (load_pose(placement.pose).flags & POSE_MIRRORS) != 0u);
        placement.is_rough = placement.pose != 0u && takes_rough_joints(placement.pose, placement.view_from_grid, linear.scale, lens);
    }
    return placement;
}

// Where an instance that has moved stood in the previous frame, before that frame's lens.
fn view_from_grid_before_move(instance: Instance) -> mat4x3f {
    let previous = load_previous_transform(side_entry(instance) + SIDE_PREVIOUS);
    let rotation = frame.previous_lens.view_from_world;
    let from_eye = chunk_from_eye(instance, frame.previous_lens) + vec3f(previous.x, previous.y, previous.z);
    return mat4x3f(rotation * previous.x_axis, rotation * previous.y_axis, rotation * previous.z_axis, rotation * from_eye);
}
