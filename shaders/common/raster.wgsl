// What the two rasterisers share. `step` is twice the bin, plus one in the 32-bit tier's round of ids.

fn writes_ids() -> bool {
    return step % 2u == 1u;
}

// The visible cluster at a place in the bin, counted from the start of this pass's range.
fn binned(place: u32) -> u32 {
    let bin = step / 2u;
    return finished_lists[frame.bins_start + bin * frame.visible_capacity + arguments.ranges[bin].x + place];
}

fn count_overdraw(index: u32) {
    if COUNTS_OVERDRAW {
        atomicAdd(&overdraw_out[index], 1u);
    }
}
