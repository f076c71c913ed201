// Writing a pixel with 64-bit atomics: one maximum settles depth and id together.

@group(0) @binding(VISIBILITY_OUT) var<storage, read_write> visibility_out: array<atomic<u64>>;

fn write_pixel(index: u32, depth: f32, id: u32, ids_now: bool) {
    atomicMax(&visibility_out[index], (u64(bitcast<u32>(depth)) << 32u) | u64(id));
    count_overdraw(index);
}
