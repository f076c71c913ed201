// Writing a texel of a shadow page, which holds only depth.

@group(0) @binding(VISIBILITY_OUT) var<storage, read_write> visibility_out: array<atomic<u32>>;

fn write_pixel(index: u32, depth: f32, id: u32, ids_now: bool) {
    atomicMax(&visibility_out[(id & ~OF_LAMP) + index], ordered(depth));
}

fn write_fragment(in: Fragment) {
    let z = max(in.z, in.nearest);
    write_pixel(pixel_index(texel_at(in.pixel)), select(-z, 1.0 / max(z, 1.0), (in.id & OF_LAMP) != 0u), in.id, false);
}
