// Writes a cap into each pixel whose ray enters what is kept within a solid. `common/sections.wgsl` describes the counts.

// Larger counts are negative ones that have wrapped, as where a mesh passes through itself.
const DEEPEST_NESTING = 11u;

@compute @workgroup_size(CULL_LANES)
fn caps(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= frame.size.x {
        return;
    }
    let word = 2u * pixel_index(id.xy);
    let sums = atomicLoad(&pixel_counts_out[word]);
    let nearest = atomicLoad(&pixel_counts_out[word + 1u]) & instance_mask();
    atomicStore(&pixel_counts_out[word + 1u], 0u);
    let count = sums % (1u << COUNT_BITS);
    if count == 0u || count > DEEPEST_NESTING {
        return;
    }
    // Within several solids, the one that is left first is mostly the innermost.
    let only = sums >> COUNT_BITS;
    pyramid_out[word] = CAP | select(nearest, only, count == 1u && only < frame.instance_count);
    pyramid_out[word + 1u] = bitcast<u32>(frame.lens.near / kept_span(vec2f(vec2i(id.xy)) + 0.5, frame.lens).enters);
}
