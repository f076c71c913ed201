// Clusters that passed culling, and the visibility buffer that refers to them.

// It holds the transform, so that every later pass uses the very same one.
struct VisibleCluster {
    x_axis: vec3f,
    // With the view in its upper bits.
    instance: u32,
    y_axis: vec3f,
    // The header's address in the pool.
    address: u32,
    z_axis: vec3f,
    // The address of the asset's materials or of the instance's style, and flags.
    materials: u32,
    translation: vec3f,
    // No vertex has a smaller z. See also `with_capped_bit`.
    nearest: f32,
}

// The entries of a bin that are to be drawn.
struct BinRange {
    @align(8) first: u32,
    end: u32,
}

// What the rasterisers are to draw, and the sizes of indirect calls.
struct Arguments {
    // For shadows: a workgroup for each page that is drawn, and a layer of the instance cull.
    pages: vec4u,
    seeds: vec4u,
    leaves: vec4u,
    nodes: vec4u,
    clusters: vec4u,
    // A workgroup for each visible cluster.
    visible: vec4u,
    // For each bin: a dispatch or a draw.
    raster: array<vec4u, RASTER_BINS>,
    ranges: array<BinRange, RASTER_BINS>,
}

// For each bin of the compute rasteriser: the lanes that share a cluster, and the most vertices that it has.
const CLUSTER_LANES = vec4u(RASTER_LANES, SMALL_CLUSTER_LANES, max(RASTER_LANES / MOST_SPECKS, 1u), RASTER_LANES);
const CLUSTER_VERTICES = vec4u(MAX_VERTICES, SMALL_CLUSTER, SPECK_CLUSTER, MAX_VERTICES);

fn clusters_per_group(software_bin: u32) -> u32 {
    return RASTER_LANES / CLUSTER_LANES[software_bin];
}

// Where a bin keeps an entry. Together the bins hold no more than are visible, so each pair fills one array from its ends.
fn bin_word(bin: u32, slot: u32) -> u32 {
    return frame.bins_start + bin / 2u * frame.visible_capacity + select(slot, frame.visible_capacity - 1u - slot, bin % 2u == 1u);
}

fn transform_of(visible: VisibleCluster) -> mat4x3f {
    return mat4x3f(visible.x_axis, visible.y_axis, visible.z_axis, visible.translation);
}

fn view_of(visible: VisibleCluster) -> u32 {
    return entry_view(Entry(visible.instance, 0u));
}

fn pixel_index(pixel: vec2u) -> u32 {
    return pixel.y * frame.size.x + pixel.x;
}

fn pixel_id(visible: u32, triangle: u32) -> u32 {
    return visible * MAX_TRIANGLES + triangle;
}

// A vertex on the sub-pixel grid, from the picture's centre. Both rasterisers use this one.
fn snap(position: vec3f, lens: Lens) -> vec2f {
    let scale = pin(pin(lens.focal * frame.subpixels) * pin(1.0 / divisor(lens, position.z)));
    return round(pin3(position * scale).xy);
}

// One triangle that covers the picture.
fn corner_of_whole_picture(corner: u32) -> vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@vertex
fn whole_picture(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return corner_of_whole_picture(corner);
}

// The visible cluster at a place in the bin, counted from the start of this pass's range.
fn binned(place: u32) -> u32 {
    let bin = raster_call.bin;
    return finished_lists[bin_word(bin, arguments.ranges[bin].first + place)];
}

// Of the passes that have been planned.
fn visible_count() -> u32 {
    var count = 0u;
    for (var bin = 0u; bin < RASTER_BINS; bin++) {
        count += arguments.ranges[bin].end;
    }
    return count;
}
