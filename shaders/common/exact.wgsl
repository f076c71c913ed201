// Arithmetic that rounds the same wherever it is compiled.
//
// A compiler may fuse or reorder float operations differently in each pipeline, and at each place
// where a function is inlined. Then a group could count as too coarse in one test and fine enough in
// the next, or a shared vertex could land in two places: cracks. A value that has passed through an
// integer operation with an unknown operand cannot be merged with the operations around it.

fn pin(value: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(value) ^ frame.zero);
}

fn pin2(value: vec2f) -> vec2f {
    return bitcast<vec2f>(bitcast<vec2u>(value) ^ vec2u(frame.zero));
}

fn pin3(value: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(value) ^ vec3u(frame.zero));
}

fn pin4(value: vec4f) -> vec4f {
    return bitcast<vec4f>(bitcast<vec4u>(value) ^ vec4u(frame.zero));
}

fn exact_sum(a: vec3f, b: vec3f, c: vec3f) -> vec3f {
    return pin3(pin3(pin3(a) + pin3(b)) + pin3(c));
}

fn exact_dot(a: vec3f, b: vec3f) -> f32 {
    let products = pin3(a * b);
    return pin(pin(products.x + products.y) + products.z);
}

fn exact_product(matrix: mat3x3f, vector: vec3f) -> vec3f {
    return exact_sum(matrix[0] * vector.x, matrix[1] * vector.y, matrix[2] * vector.z);
}

fn exact_transform(matrix: mat4x3f, point: vec3f) -> vec3f {
    return pin3(exact_product(mat3x3f(matrix[0], matrix[1], matrix[2]), point) + matrix[3]);
}

// From 2^23 on, a float's last bit counts ones.
const ONES_PLACE = 1.5 * 0x1p23f;

// Whole numbers within 2^22, as integers. A conversion must also saturate, and lavapipe does that one lane at a time.
fn whole4(value: vec4f) -> vec4i {
    return bitcast<vec4i>(value + ONES_PLACE) - 0x4b400000;
}

fn whole2(value: vec2f) -> vec2i {
    return whole4(value.xyxy).xy;
}

// The pixel that a point lies in.
fn texel_at(point: vec2f) -> vec2u {
    return vec2u(whole2(floor(point)));
}

fn largest(value: vec3f) -> f32 {
    return max(value.x, max(value.y, value.z));
}

fn largest4(value: vec4f) -> f32 {
    return max(max(value.x, value.y), max(value.z, value.w));
}
