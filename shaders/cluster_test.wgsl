// Whether a cluster is drawn, and from which raster bin.

struct ClusterVerdict {
    // DEFERRED, either list of seeds, a bin from BINNED on, or TAKEN for none.
    list: u32,
    triangle_count: u32,
    visible: VisibleCluster,
}

fn upper_halves(word: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(word << 16u, word & 0xffff0000u));
}

fn cluster_box(address: u32) -> Box {
    let size = vec3f(upper_halves(pool_word(address + HEADER_SIZE_XY)), upper_halves(pool_word(address + HEADER_SIZE_Z_EDGE)).x);
    return Box(pin3(vec3f(bitcast<vec3i>(pool_words3(address + HEADER_CORNER))) + 0.5 * size), 0.5 * size);
}

fn header_address(entry: vec2u) -> u32 {
    return (entry.y - 1u) * HEADER_WORDS;
}

// The tree has shown that the cluster's simplified form is too coarse.
fn test_cluster(entry: vec2u) -> ClusterVerdict {
    let instance = instances[entry_instance(entry)];
    let lens = lens_of(entry_view(entry));
    let shape = shape_of(instance);
    let placement = place(instance, shape, lens);
    let box = cluster_box(header_address(entry));
    let area = footprint(box, placement.view_from_grid, lens);
    if !area.on_screen || is_replaced(header_address(entry), mesh_links(instance), placement, lens) {
        return ClusterVerdict();
    }
    return test_chosen_cluster(entry, box, area, instance, shape, placement);
}

// Whether the cluster gives way to its finer group.
fn is_replaced(address: u32, links: vec4u, placement: Placement, lens: Lens) -> bool {
    let sphere = bitcast<vec4f>(vec4u(pool_words3(address + HEADER_SPHERE), pool_word(address + HEADER_SPHERE + 3u)));
    let error = deviation(sphere, bitcast<f32>(pool_word(address + select(HEADER_ERROR, HEADER_DISTANCE, SHADOW_PASS))), placement, lens);
    if !is_too_large(error, lens) {
        return false;
    }
    let finer_page = pool_word(address + HEADER_FINER_PAGE);
    want_page(links, finer_page, error, lens);
    let is_resident = page_entry(links, finer_page) != 0u;
    if SHADOW_PASS && !is_resident {
        atomicStore(&counters.is_coarse, 1u);
    }
    return is_resident;
}

// For a cluster on the screen and of the right level: occlusion, and then its bin.
fn test_chosen_cluster(entry: vec2u, box: Box, area: Footprint, instance: Instance, shape: Shape, placement: Placement) -> ClusterVerdict {
    var verdict: ClusterVerdict;
    let address = header_address(entry);
    let lens = lens_of(entry_view(entry));
    if is_hidden(box, area, instance, shape, lens, step) {
        verdict.list = select(TAKEN, DEFERRED, step == MAIN_PASS);
        return verdict;
    }

    let header = pool_word(address + HEADER_SHAPE);
    let streams = pool_word(address + HEADER_STREAMS);
    // A wall with one side stops light from both.
    let two_sided = SHADOW_PASS || (instance.chunk & INSTANCE_TWO_SIDED) != 0u
        || ((header & CLUSTER_TWO_SIDED) != 0u && (instance.chunk & INSTANCE_ONE_SIDED) == 0u);
    // Off the axis, a change of depth also moves a point across the picture.
    let edge = pin(pin(upper_halves(pool_word(address + HEADER_SIZE_Z_EDGE)).y * placement.scale) * pin(lens.focal * pin(1.0 + area.slope)));
    let is_small = area.extent <= frame.software_edge || edge <= pin(frame.software_edge * divisor(lens, area.nearest));
    let is_software = is_small && !area.crosses_near;
    var bin = select(select(ONE_SIDED_BIN, TWO_SIDED_BIN, two_sided), SOFTWARE_BIN, is_software);
    verdict.triangle_count = field(header, 8u, 7u) + 1u;
    let elements = max(verdict.triangle_count, field(header, 0u, 8u) + 1u);
    bin = select(bin, SOFTWARE_SMALL_BIN, is_software && elements <= SMALL_CLUSTER);
    bin = select(bin, SOFTWARE_SPECK_BIN, is_software && elements <= SPECK_CLUSTER && area.extent < f32(SPECK_PIXELS));
    if frame.all_opaque == 0u {
        bin = select(bin, select(MASKED_BIN, SOFTWARE_MASKED_BIN, is_software), (streams & CLUSTER_MASKED) != 0u);
        bin = select(bin, SEE_THROUGH_BIN, (streams & CLUSTER_SEE_THROUGH) != 0u);
    }
    let flags = select(0u, VISIBLE_TWO_SIDED, two_sided)
        | select(0u, VISIBLE_MIRRORED, placement.mirrored)
        | select(0u, VISIBLE_SOFTWARE, bin < SOFTWARE_BINS)
        | select(0u, VISIBLE_HAS_MAPS, (header & CLUSTER_HAS_MAPS) != 0u)
        | select(0u, VISIBLE_HAS_COLORS, (streams & CLUSTER_HAS_COLORS) != 0u);
    let m = placement.view_from_grid;
    verdict.list = BINNED + bin;
    verdict.visible = VisibleCluster(m[0], entry.x & ~WRITTEN, m[1], address, m[2], mesh_links(instance).z | flags, m[3], area.nearest);
    return verdict;
}
