// The records in the tables buffer, each with its loader. Addresses count rows of four words.
// The Rust twins are in `render/gpu/records.rs` and `asset/tree.rs`. A compiler drops the loads of fields that are not used.

fn table_floats(address: u32) -> vec4f {
    return bitcast<vec4f>(tables[address]);
}

// The instances of one mesh, in one style, in one cell of space.
struct ChunkRecord {
    // The cell's origin is the sum of the two parts.
    origin_high: vec3f,
    mesh: u32,
    origin_low: vec3f,
    // Zero for the default appearance.
    style: u32,
}

fn load_chunk(address: u32) -> ChunkRecord {
    let high = tables[address];
    let low = tables[address + 1u];
    return ChunkRecord(bitcast<vec3f>(high.xyz), high.w, bitcast<vec3f>(low.xyz), low.w);
}

// An appearance that is not the default one, or a pose.
struct StyleRecord {
    tint: vec3f,
    // The address of the first material.
    materials: u32,
    // Rows from one material to the next. Zero if one stands in for all.
    material_step: u32,
    camera_layers: u32,
    shadow_layers: u32,
    // Its address, or zero.
    pose: u32,
}

fn load_style(address: u32) -> StyleRecord {
    let look = tables[address];
    let rest = tables[address + 1u];
    return StyleRecord(bitcast<vec3f>(look.xyz), look.w, rest.x, rest.y, rest.z, rest.w);
}

// The box is on the mesh's grid.
struct MeshRecord {
    center: vec3f,
    // How many of the root node's first children are a whole level in one resident cluster.
    single_cluster_levels: u32,
    half_size: vec3f,
    // The flags of the materials that have changed since the bake, which clusters' headers do not know of.
    changed_flags: u32,
    // Zero until the asset's roots have arrived.
    root: u32,
    page_table: u32,
    materials: u32,
    // The number of the asset's first page among all pages.
    first_page: u32,
    // How many steps of the grid are one of the mesh's units.
    steps_per_unit: f32,
    // Whether it is closed and faces outward.
    is_solid: u32,
}

fn load_mesh(address: u32) -> MeshRecord {
    let center = tables[address];
    let size = tables[address + 1u];
    let links = tables[address + 2u];
    return MeshRecord(bitcast<vec3f>(center.xyz), center.w, bitcast<vec3f>(size.xyz), size.w, links.x, links.y, links.z, links.w, table_floats(address + 3u).x, tables[address + 3u].y);
}

// Zero if the page is absent. Else one more than its slot in the pool, above the bits that number its first cluster there.
fn page_entry(mesh: MeshRecord, page: u32) -> u32 {
    return tables[mesh.page_table + page / 4u][page % 4u];
}

// One of a tree node's eight children.
struct NodeChild {
    center: vec3f,
    // Zero for one that is not used.
    error: f32,
    half_size: vec3f,
    link: u32,
    sphere: vec4f,
    distance: f32,
    page: u32,
    // These two are zero unless its mesh bends.
    joint_mask: u32,
    sway: u32,
}

fn load_child(address: u32) -> NodeChild {
    let center = table_floats(address);
    let size = tables[address + 1u];
    let last = tables[address + 3u];
    return NodeChild(center.xyz, center.w, bitcast<vec3f>(size.xyz), size.w, table_floats(address + 2u), bitcast<f32>(last.x), last.y, last.z, last.w);
}

// The linear part of a transform that shears, stretches or mirrors.
struct GeneralLinear {
    x_axis: vec3f,
    // The most that it stretches any length.
    stretch: f32,
    y_axis: vec3f,
    // The determinant's sign.
    handedness: f32,
    z_axis: vec3f,
}

fn load_general_linear(address: u32) -> GeneralLinear {
    let x = table_floats(address);
    let y = table_floats(address + 1u);
    return GeneralLinear(x.xyz, x.w, y.xyz, y.w, table_floats(address + 2u).xyz);
}

// Where an instance stood in the previous frame, from its chunk's origin.
struct PreviousTransform {
    x_axis: vec3f,
    x: f32,
    y_axis: vec3f,
    y: f32,
    z_axis: vec3f,
    z: f32,
}

fn load_previous_transform(address: u32) -> PreviousTransform {
    let x = table_floats(address);
    let y = table_floats(address + 1u);
    let z = table_floats(address + 2u);
    return PreviousTransform(x.xyz, x.w, y.xyz, y.w, z.xyz, z.w);
}

// The records of its gloss and its maps follow it.
struct MaterialRecord {
    base_color: vec4f,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    @size(16) emissive: vec3f,
    flags: u32,
    // From this alpha on it goes into the visibility buffer.
    solid_from: f32,
    transmission: f32,
    // From this alpha on, glass that does not blend is there.
    present_from: f32,
}

fn load_material(address: u32) -> MaterialRecord {
    let factors = table_floats(address + 1u);
    let modes = tables[address + 3u];
    let alphas = bitcast<vec3f>(modes.yzw);
    return MaterialRecord(table_floats(address), factors.x, factors.y, factors.z, factors.w, table_floats(address + 2u).rgb, modes.x, alphas.x, alphas.y, alphas.z);
}

struct GlossRecord {
    // Head-on, of what is no metal. It may pass 1.
    reflectance: vec3f,
    specular: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    coat: f32,
    coat_roughness: f32,
    coat_normal_scale: f32,
    inverse_ior: f32,
    // How often the light is halved in one of the world's units.
    absorption: vec3f,
    thickness: f32,
}

fn load_gloss(address: u32) -> GlossRecord {
    let specular = table_floats(address);
    let sheen = table_floats(address + 1u);
    let coat = table_floats(address + 2u);
    let volume = table_floats(address + 3u);
    return GlossRecord(specular.rgb, specular.a, sheen.rgb, sheen.a, coat.x, coat.y, coat.z, coat.w, volume.rgb, volume.a);
}

struct MapRecord {
    linear: mat2x2f,
    offset: vec2f,
    // The address of its texture's largest level.
    levels: u32,
    // How many levels there are, and how to sample them.
    flags: u32,
}

fn load_map_record(address: u32) -> MapRecord {
    let linear = table_floats(address);
    let rest = tables[address + 1u];
    return MapRecord(mat2x2f(linear.xy, linear.zw), bitcast<vec2f>(rest.xy), rest.z, rest.w);
}

// One of a texture's mip levels. Its tiles are numbered in rows.
struct LevelRecord {
    size: vec2f,
    // In words from the start of the tables.
    first_entry: u32,
    first_page: u32,
}

fn load_level(address: u32) -> LevelRecord {
    let row = tables[address];
    return LevelRecord(bitcast<vec2f>(row.xy), row.z, row.w);
}

fn load_map(material: u32, slot: u32) -> MapRecord {
    return load_map_record(material + MATERIAL_MAPS + MAP_SIZE * slot);
}
