// Reads clusters from the page pool, as `asset/pack.rs` packs them. Addresses count words.

struct ClusterHeader {
    corner: vec3i,
    // These words are made of the bit fields that are named after them, and of flags.
    shape: u32,
    streams: u32,
    // The upper halves of floats.
    size_xy: u32,
    size_z_edge: u32,
    // The page in it, the next two and `distance` are of the group that it was simplified from.
    finer_cone: u32,
    sphere: vec4f,
    error: f32,
    normal: u32,
    material: u32,
    distance: f32,
}

fn load_header(address: u32) -> ClusterHeader {
    let first = pool_words4(address);
    let second = pool_words4(address + 4u);
    let last = pool_words4(address + 12u);
    return ClusterHeader(
        bitcast<vec3i>(first.xyz), first.w, second.x, second.y, second.z, second.w,
        bitcast<vec4f>(pool_words4(address + 8u)), bitcast<f32>(last.x), last.y, last.z, bitcast<f32>(last.w),
    );
}

// What it takes to read a cluster's triangles.
struct Cluster {
    corner: vec3i,
    vertex_count: u32,
    triangle_count: u32,
    position_bits: vec3u,
    index_bits: u32,
    streams: u32,
    // Where each bit stream starts.
    indices: u32,
    positions: u32,
    attributes: u32,
}

fn bits_of(word: u32, first: u32, bits: u32) -> u32 {
    return (word >> first) & ((1u << bits) - 1u);
}

// `place` is one of the fields of `asset/fields.rs`.
fn field(word: u32, place: vec2u) -> u32 {
    return bits_of(word, place.x, place.y);
}

// The 32 bits that start `shift` bits into `low`. Two shifts, since one of 32 would be one of 0.
fn funnel(low: u32, high: u32, shift: u32) -> u32 {
    return (low >> shift) | ((high << 1u) << (31u - shift));
}

// 32 bits of a stream.
fn stream_bits(stream: u32, bit: u32) -> u32 {
    let address = stream + bit / 32u;
    return funnel(pool_word(address), pool_word(address + 1u), bit % 32u);
}

fn stream_words(count: u32, bits: u32) -> u32 {
    return (count * bits + 31u) / 32u;
}

fn pool_words3(address: u32) -> vec3u {
    return vec3u(pool_word(address), pool_word(address + 1u), pool_word(address + 2u));
}

fn pool_words4(address: u32) -> vec4u {
    return vec4u(pool_words3(address), pool_word(address + 3u));
}

fn load_cluster(address: u32) -> Cluster {
    let header = load_header(address);
    var cluster: Cluster;
    cluster.corner = header.corner;
    cluster.vertex_count = field(header.shape, SHAPE_LAST_VERTEX) + 1u;
    cluster.triangle_count = field(header.shape, SHAPE_LAST_TRIANGLE) + 1u;
    cluster.position_bits = vec3u(field(header.shape, SHAPE_X_BITS), field(header.shape, SHAPE_Y_BITS), field(header.shape, SHAPE_Z_BITS));
    cluster.streams = header.streams;
    cluster.index_bits = field(header.streams, STREAMS_INDEX_BITS);
    cluster.indices = address + field(header.streams, STREAMS_OFFSET);
    cluster.positions = cluster.indices + stream_words(cluster.triangle_count, 3u * cluster.index_bits);
    cluster.attributes = cluster.positions + stream_words(cluster.vertex_count, position_stride(cluster));
    return cluster;
}

fn position_stride(cluster: Cluster) -> u32 {
    return cluster.position_bits.x + cluster.position_bits.y + cluster.position_bits.z;
}

fn cluster_triangle(cluster: Cluster, triangle: u32) -> vec3u {
    let bits = cluster.index_bits;
    let packed = stream_bits(cluster.indices, 3u * bits * triangle);
    return (vec3u(packed) >> vec3u(0u, bits, 2u * bits)) & vec3u((1u << bits) - 1u);
}

// On the mesh's grid.
fn cluster_position(cluster: Cluster, vertex: u32) -> vec3f {
    let bits = cluster.position_bits;
    let first = vertex * position_stride(cluster);
    let words = pool_words3(cluster.positions + first / 32u);
    let low = funnel(words.x, words.y, first % 32u);
    let high = funnel(words.y, words.z, first % 32u);
    let after_x = funnel(low, high, bits.x);
    var z = funnel(after_x, high >> bits.x, bits.y);
    if position_stride(cluster) > 64u {
        z = stream_bits(cluster.positions, first + bits.x + bits.y);
    }
    return vec3f(cluster.corner + vec3i(vec3u(low, after_x, z) & ((vec3u(1u) << bits) - 1u)));
}

// The header's words that say how attributes are packed.
struct AttributeCoding {
    stream: u32,
    stride: u32,
    normal: u32,
    material: u32,
    // Where the ranges of colours and of texture coordinates are.
    color_range: u32,
    uv_range: u32,
}

fn attribute_coding(address: u32, cluster: Cluster) -> AttributeCoding {
    let stride = field(cluster.streams, STREAMS_ATTRIBUTE_BITS);
    let color_range = cluster.attributes + stream_words(cluster.vertex_count, stride);
    let uv_range = color_range + select(0u, COLOR_RANGE_WORDS, (cluster.streams & CLUSTER_HAS_COLORS) != 0u);
    let header = load_header(address);
    return AttributeCoding(cluster.attributes, stride, header.normal, header.material, color_range, uv_range);
}

fn normal_bits(coding: AttributeCoding) -> u32 {
    return field(coding.normal, NORMAL_U_BITS) + field(coding.normal, NORMAL_V_BITS);
}

// Not of unit length.
fn unfold_normal(folded: vec2f) -> vec3f {
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    let inward = max(-z, 0.0);
    return vec3f(folded + select(vec2f(inward), vec2f(-inward), folded >= vec2f(0.0)), z);
}

fn unit_normal(folded: vec2u) -> vec3f {
    return normalize(unfold_normal(vec2f(folded) / f32(NORMAL_ZERO) - 1.0));
}

fn cluster_normal(coding: AttributeCoding, vertex: u32) -> vec3f {
    let packed = stream_bits(coding.stream, vertex * coding.stride);
    let u_bits = field(coding.normal, NORMAL_U_BITS);
    let u = field(coding.normal, NORMAL_LOWEST_U) + bits_of(packed, 0u, u_bits);
    let v = field(coding.normal, NORMAL_LOWEST_V) + bits_of(packed, u_bits, field(coding.normal, NORMAL_V_BITS));
    return unit_normal(vec2u(u, v));
}

fn cluster_material(coding: AttributeCoding, vertex: u32) -> u32 {
    let bits = field(coding.material, MATERIAL_BITS);
    var material = field(coding.material, MATERIAL_LOWEST);
    if bits != 0u {
        material += bits_of(stream_bits(coding.stream, vertex * coding.stride + normal_bits(coding)), 0u, bits);
    }
    return material;
}

fn bytes_of(word: u32) -> vec4u {
    return (vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
}

// sRGB-encoded. The cluster must have colours.
fn cluster_color(coding: AttributeCoding, vertex: u32) -> vec4f {
    let bits = bytes_of(pool_word(coding.color_range + 1u));
    let first = vertex * coding.stride + normal_bits(coding) + field(coding.material, MATERIAL_BITS);
    let shifts = vec4u(0u, bits.x, bits.x + bits.y, bits.x + bits.y + bits.z);
    let excess = (vec4u(stream_bits(coding.stream, first)) >> shifts) & ((vec4u(1u) << bits) - 1u);
    return vec4f(bytes_of(pool_word(coding.color_range)) + excess) / 255.0;
}

// How one set of texture coordinates is packed. The two sets are the last of a vertex's attributes.
struct UvCoding {
    lowest: vec2u,
    bits: vec2u,
    first_bit: u32,
}

fn uv_coding(cluster: Cluster, coding: AttributeCoding, is_second: bool) -> UvCoding {
    if (cluster.streams & CLUSTER_HAS_UVS) == 0u {
        return UvCoding();
    }
    let bits = bytes_of(pool_word(coding.uv_range + 4u));
    let lowest = coding.uv_range + select(0u, 2u, is_second);
    let first_bit = coding.stride - bits.z - bits.w - select(bits.x + bits.y, 0u, is_second);
    return UvCoding(vec2u(pool_word(lowest), pool_word(lowest + 1u)), select(bits.xy, bits.zw, is_second), first_bit);
}

fn cluster_uv(coding: AttributeCoding, uvs: UvCoding, vertex: u32) -> vec2f {
    let first = vertex * coding.stride + uvs.first_bit;
    let u = bits_of(stream_bits(coding.stream, first), 0u, uvs.bits.x);
    let v = bits_of(stream_bits(coding.stream, first + uvs.bits.x), 0u, uvs.bits.y);
    return vec2f(bitcast<vec2i>(uvs.lowest + vec2u(u, v))) / UV_STEPS;
}

fn triangle_uvs(cluster: Cluster, coding: AttributeCoding, corners: vec3u, is_second: bool) -> mat3x2f {
    let uvs = uv_coding(cluster, coding, is_second);
    return mat3x2f(cluster_uv(coding, uvs, corners.x), cluster_uv(coding, uvs, corners.y), cluster_uv(coding, uvs, corners.z));
}

// Where a vertex's tangent starts: it takes the bits that all else leaves, before the texture coordinates. All ones if there is none.
fn tangent_bit(cluster: Cluster, coding: AttributeCoding) -> u32 {
    var first = normal_bits(coding) + field(coding.material, MATERIAL_BITS);
    if (cluster.streams & CLUSTER_HAS_COLORS) != 0u {
        first += dot(bytes_of(pool_word(coding.color_range + 1u)), vec4u(1u));
    }
    return select(0xffffffffu, first, uv_coding(cluster, coding, false).first_bit > first);
}

// With its bitangent's sign, or zero for a vertex that has none. See `encode_tangent` in `asset/cluster.rs`.
fn cluster_tangent(coding: AttributeCoding, first_bit: u32, vertex: u32) -> vec4f {
    let bytes = bytes_of(stream_bits(coding.stream, vertex * coding.stride + first_bit));
    let folded = vec2f(f32(i32(bytes.x) - 128) / 127.0, f32(i32(bytes.y & 127u) - 63) / 63.0);
    return select(vec4f(normalize(unfold_normal(folded)), select(1.0, -1.0, bytes.y >= 128u)), vec4f(0.0), bytes.x == 0u);
}
