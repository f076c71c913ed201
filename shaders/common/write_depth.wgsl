// Writing a texel of the shadow map, which holds only depth.

@group(0) @binding(VISIBILITY_OUT) var<storage, read_write> visibility_out: array<atomic<u32>>;

fn write_pixel(index: u32, depth: f32, id: u32, ids_now: bool) {
    atomicMax(&visibility_out[index], bitcast<u32>(depth));
}
