// Instances, and the tables that they point into. `render/instances.rs` writes them.

struct Instance {
    // From the origin of its chunk.
    translation: vec3f,
    // The chunk's address, and flags. Zero in an unused slot.
    chunk: u32,
    // A quaternion whose squared length is the scale; or in x, the address of a side entry.
    shape: vec4u,
}

// Where an instance's mesh stands before a lens.
struct Placement {
    view_from_grid: mat4x3f,
    // The most that it stretches any length.
    scale: f32,
    mirrored: bool,
}

fn table_floats(address: u32) -> vec4f {
    return bitcast<vec4f>(tables[address]);
}

fn chunk_address(instance: Instance) -> u32 {
    return instance.chunk & INSTANCE_CHUNK_MASK;
}

fn mesh_address(instance: Instance) -> u32 {
    return tables[chunk_address(instance)].w;
}

// The mesh's root node, page table, materials and first page number.
fn mesh_links(instance: Instance) -> vec4u {
    return tables[mesh_address(instance) + MESH_LINKS];
}

// The large parts cancel first, so that nothing is lost far from the world's origin.
fn chunk_from_eye(instance: Instance, lens: Lens) -> vec3f {
    let high = table_floats(chunk_address(instance)).xyz;
    let low = table_floats(chunk_address(instance) + 1u).xyz;
    return pin3(pin3(high - lens.eye_high) + pin3(low - lens.eye_low));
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
struct Shape {
    linear: mat3x3f,
    scale: f32,
    mirrored: bool,
}

fn shape_of(instance: Instance) -> Shape {
    var q = bitcast<vec4f>(instance.shape);
    if (instance.chunk & (INSTANCE_GENERAL | INSTANCE_MOVED)) != 0u {
        q = table_floats(instance.shape.x);
        if (instance.chunk & INSTANCE_GENERAL) != 0u {
            let y = table_floats(instance.shape.x + 1u);
            return Shape(mat3x3f(q.xyz, y.xyz, table_floats(instance.shape.x + 2u).xyz), q.w, y.w < 0.0);
        }
    }
    let squares = pin4(q * q);
    let diagonal = pin3(pin3(squares.xyz + squares.w) - pin3(squares.yzx + squares.zxy));
    let products = pin3(q.xyz * q.yzx);
    let turns = pin3(q.zxy * q.w);
    let plus = pin3(2.0 * pin3(products + turns));
    let minus = pin3(2.0 * pin3(products - turns));
    let linear = mat3x3f(diagonal.x, plus.x, minus.z, minus.x, diagonal.y, plus.y, plus.z, minus.y, diagonal.z);
    return Shape(linear, pin(pin(squares.x + squares.y) + pin(squares.z + squares.w)), false);
}

fn place(instance: Instance, shape: Shape, lens: Lens) -> Placement {
    let from_eye = chunk_from_eye(instance, lens) + instance.translation;
    return Placement(to_view(lens, shape.linear, from_eye), shape.scale, shape.mirrored);
}

// Where it stood in the previous frame, before that frame's lens.
fn previous_view_from_grid(instance: Instance, shape: Shape) -> mat4x3f {
    var linear = shape.linear;
    var translation = instance.translation;
    if (instance.chunk & INSTANCE_MOVED) != 0u {
        let x = table_floats(instance.shape.x + SIDE_PREVIOUS);
        let y = table_floats(instance.shape.x + SIDE_PREVIOUS + 1u);
        let z = table_floats(instance.shape.x + SIDE_PREVIOUS + 2u);
        linear = mat3x3f(x.xyz, y.xyz, z.xyz);
        translation = vec3f(x.w, y.w, z.w);
    }
    let rotation = frame.previous_lens.view_from_world;
    let turned = rotation * linear;
    return mat4x3f(turned[0], turned[1], turned[2], rotation * (chunk_from_eye(instance, frame.previous_lens) + translation));
}

// A page's slot in the pool plus one, or zero if it is absent.
fn page_entry(links: vec4u, page: u32) -> u32 {
    return tables[links.y + page / 4u][page % 4u];
}
