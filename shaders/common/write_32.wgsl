// Writing a pixel with 32-bit atomics: all depths first, then the ids of the triangles that won.
// Both rounds run from one pipeline, so that they compute the same depth.

@group(0) @binding(VISIBILITY_OUT) var<storage, read_write> visibility_out: array<atomic<u32>>;

fn write_pixel(index: u32, depth: f32, id: u32, ids_now: bool) {
    if !ids_now {
        atomicMax(&visibility_out[2u * index + 1u], bitcast<u32>(depth));
        count_overdraw(index);
    } else if atomicLoad(&visibility_out[2u * index + 1u]) == bitcast<u32>(depth) {
        atomicMax(&visibility_out[2u * index], id);
    }
}
