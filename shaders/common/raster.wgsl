// What the rasterisers share.

// Of the hardware.
struct Fragment {
    pixel: vec2f,
    z: f32,
    id: u32,
    // Its cluster's. A sliver's interpolation can overshoot, and occlusion relies on the cluster's bounds.
    nearest: f32,
}

fn writes_ids() -> bool {
    return raster_call.writes_ids != 0u;
}

fn count_overdraw(index: u32) {
    if COUNTS_OVERDRAW {
        atomicAdd(&pixel_counts_out[index], 1u);
    }
}

// Counts a fragment for the caps, as `sections.wgsl` describes, and tells whether it is to be drawn.
fn passes_sections(visible: VisibleCluster, pixel: vec2u, z: f32, is_back: bool) -> bool {
    let span = kept_span(vec2f(vec2i(pixel)) + 0.5, lens_of(view_of(visible)));
    if z < span.enters {
        return false;
    }
    if counts_for_caps(visible) && may_show_cap(span) && !writes_ids() {
        let term = (visible.instance << COUNT_BITS) + 1u;
        atomicAdd(&pixel_counts_out[2u * pixel_index(pixel)], select(0u - term, term, is_back));
        if is_back {
            atomicMax(&pixel_counts_out[2u * pixel_index(pixel) + 1u], (bitcast<u32>(frame.lens.near / z) & ~instance_mask()) | visible.instance);
        }
    }
    return z <= span.leaves && (!is_back || (visible.materials & VISIBLE_TWO_SIDED) != 0u);
}
