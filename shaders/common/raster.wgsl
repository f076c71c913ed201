// What the rasterisers share.

fn writes_ids() -> bool {
    return raster_call.writes_ids != 0u;
}

// The views of the shadow pass lie one after another.
fn target_index(pixel: vec2u, view: u32) -> u32 {
    return pixel_index(vec2u(pixel.x, pixel.y + view * frame.size.y));
}

fn count_overdraw(index: u32) {
    if COUNTS_OVERDRAW {
        atomicAdd(&overdraw_out[index], 1u);
    }
}
