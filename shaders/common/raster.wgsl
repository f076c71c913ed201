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
        atomicAdd(&overdraw_out[index], 1u);
    }
}
