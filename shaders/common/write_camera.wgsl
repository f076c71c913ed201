// Writing a fragment of the hardware's into the visibility buffer.

fn write_fragment(in: Fragment) {
    if in.z >= 1.0 || frame.lens.perspective != 0u {
        write_pixel(pixel_index(texel_at(in.pixel)), 1.0 / max(in.z, max(in.nearest, 1.0)), in.id, writes_ids());
    }
}
