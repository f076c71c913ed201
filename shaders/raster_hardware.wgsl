// Rasterises large and near-clipped triangles. It writes the visibility buffer as the compute
// rasteriser does, and no attachment.

@fragment
fn raster_hardware(in: Varyings) {
    write_fragment(Fragment(in.position.xy, in.z, in.id, in.nearest));
}
