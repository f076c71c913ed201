// Rasterises large and near-clipped triangles. It writes the visibility buffer as the compute
// rasteriser does, and no attachment.

fn write_fragment(in: Varyings) {
    if in.z >= 1.0 || frame.lens.perspective != 0u {
        // A sliver's interpolation can overshoot, and occlusion relies on the cluster's bounds.
        let depth = 1.0 / max(in.z, max(in.nearest, 1.0));
        write_pixel(target_index(texel_at(in.position.xy), select(0u, in.id, SHADOW_PASS)), depth, in.id, writes_ids());
    }
}

@fragment
fn raster_hardware(in: Varyings) {
    write_fragment(in);
}
