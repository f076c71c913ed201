// Rasterises large and near-clipped triangles. It writes the visibility buffer as the compute
// rasteriser does, and no attachment.

fn fragment_passes_sections(in: Fragment, index: u32, is_front: bool) -> bool {
    if !HAS_SECTIONS {
        return true;
    }
    let visible = visible_clusters[index];
    let z = pin(max(in.z, in.nearest) * depth_unit(lens_of(view_of(visible))));
    return passes_sections(visible, texel_at(in.pixel), z, !is_front);
}

@fragment
fn raster_hardware(in: Varyings, @builtin(front_facing) is_front: bool) {
    let fragment = Fragment(in.position.xy, in.z, in.id, in.nearest);
    if fragment_passes_sections(fragment, in.index, is_front) {
        write_fragment(fragment);
    }
}
