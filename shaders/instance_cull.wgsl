// One lane to an instance. A workgroup has a leaf of the hierarchy; without one, it has a run of slots, and a layer of the
// dispatch has a view.
//
// The coarsest levels of a mesh are one cluster each. An instance that is far enough to show one of
// those skips the queues. Any other seeds the node queue with its root, for the main pass or, if it
// seems hidden, for the post pass.

// The item of the one cluster that an instance shows, or zero.
fn only_cluster(mesh: MeshRecord, placement: Placement, lens: Lens) -> u32 {
    for (var level = 0u; level < mesh.single_cluster_levels; level++) {
        let finer = mesh.root + (level + 1u) * CHILD_SIZE;
        if !is_too_large(child_deviation(finer, placement, lens), lens) {
            let child = load_child(finer - CHILD_SIZE);
            return group_item(page_entry(mesh, child.page), child.link);
        }
    }
    return 0u;
}

fn is_in_layers(instance: Instance) -> bool {
    let address = chunk_of(instance).style;
    var layers = DEFAULT_LAYERS;
    if address != 0u {
        let style = load_style(address);
        layers = select(style.camera_layers, style.shadow_layers, SHADOW_PASS);
    }
    return (layers & frame.layers) != 0u;
}

// The pixels within the octagon around a cluster's snapped vertices. For a speck (see `SPECK_CLUSTER`) that is much less than its box covers.
fn tightened(area: Footprint, address: u32, placement: Placement, lens: Lens) -> Footprint {
    let cluster = load_cluster(address);
    let skin = skin_in(placement.pose, address, placement.is_rough);
    var low = vec4f(1e30);
    var high = vec4f(-1e30);
    for (var vertex = 0u; vertex < cluster.vertex_count; vertex++) {
        let point = snap(exact_transform(placement.view_from_grid, posed_position(cluster, skin, vertex)), lens);
        low = min(low, slabs(point));
        high = max(high, slabs(point));
    }
    var result = area;
    result.first = max(area.first, whole2(ceil(low.xy / frame.subpixels + (half_size() - 0.5))));
    result.last = min(area.last, whole2(floor(high.xy / frame.subpixels + (half_size() - 0.5))));
    let only = slabs((vec2f(result.first) - (half_size() - 0.5)) * frame.subpixels);
    result.on_screen = all(result.first <= result.last) && (any(result.first < result.last) || (all(low <= only) && all(only <= high)));
    return result;
}

// Along x, y and both diagonals.
fn slabs(point: vec2f) -> vec4f {
    return vec4f(point, point.x + point.y, point.x - point.y);
}

// Looking at the vertices pays only where it may well drop the cluster. The queues, whose loops have a budget, never do.
const TIGHTENED_PIXELS = 2.5;

// `entry` names its only cluster, or its root. Both take one path, so that a workgroup with both runs each test once.
fn test_instance(entry: Entry, is_cluster: bool, box: Box, instance: Instance, placement: Placement, lens: Lens) -> ClusterVerdict {
    let address = header_address(entry);
    let cut = cut_of(box, instance, placement, lens);
    var area = footprint(box, placement.view_from_grid, lens);
    if !area.on_screen || cut.is_gone {
        return ClusterVerdict();
    }
    // Before the vertices are looked at, so that the box need not be kept in registers meanwhile.
    let seems_hidden = !cut.is_capped && is_hidden(box, area, instance, placement, lens, entry_view(entry), cull_pass);
    if is_cluster && !cut.has_line && !area.crosses_near && area.extent < TIGHTENED_PIXELS && field(load_header(address).shape, SHAPE_LAST_VERTEX) < SPECK_CLUSTER {
        area = tightened(area, address, placement, lens);
    }
    if !area.on_screen || (seems_hidden && cull_pass == POST_PASS) {
        return ClusterVerdict();
    }
    if seems_hidden {
        return only_in_list(select(DEFERRED_SEEDS, DEFERRED, is_cluster));
    }
    if !is_cluster {
        return only_in_list(SEEDS + cull_pass);
    }
    return binned_cluster(entry, area, instance, placement, cut.is_capped);
}

// A first look, with a wide margin, that spares instances far outside the frustum the exact tests.
fn may_be_in_view(box: Box, placement: Placement, lens: Lens) -> bool {
    let center = placement.view_from_grid * vec4f(box.center, 1.0);
    let radius = 1.01 * length(box.half_size) * placement.scale * lens.stretch + 1e-4 * largest(abs(center) + abs(placement.view_from_grid[3]));
    let reach = (half_size() + 1.0) / lens.focal * divisor(lens, center.z + radius);
    return center.z + radius >= lens.near && all(abs(center.xy) - radius <= reach);
}

// What a lane is to test.
struct Assignment {
    instance: u32,
    // The same for the whole workgroup.
    view: u32,
    exists: bool,
}

fn assignment(group: vec3u, lane: u32) -> Assignment {
    let place = folded_index(group);
    if frame.branch_count == 0u {
        let slot = place * CULL_LANES + lane;
        return Assignment(slot, group.z, slot < frame.instance_count);
    }
    if place >= listed_leaves(cull_pass) {
        return Assignment();
    }
    let listed = Entry(atomicLoad(&lists[frame.leaves_start + place]), 0u);
    let leaf = entry_instance(listed);
    return Assignment(leaves[leaf].children[lane], entry_view(listed), lane < leaves[leaf].count);
}

@compute @workgroup_size(CULL_LANES)
fn instance_cull(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    clear_tallies(lane);
    workgroupBarrier();

    let own = assignment(group, lane);
    var entry = Entry(entry_owner(own.instance, own.view), 0u);
    var verdict: ClusterVerdict;
    if own.exists && instances[own.instance].chunk != 0u {
        let instance = instances[own.instance];
        let lens = lens_of(own.view);
        let placement = place(instance, lens);
        let mesh = mesh_of(instance);
        var box = whole_box(mesh, placement.pose);
        if may_be_in_view(box, placement, lens) && mesh.root != 0u && is_in_layers(instance) {
            entry.item = only_cluster(mesh, placement, lens);
            let is_cluster = entry.item != 0u;
            if is_cluster {
                atomicAdd(&tallies[TAKEN], 1u);
                box = posed_cluster_box(header_address(entry), placement.pose, placement.is_rough);
            } else {
                entry.item = node_item(mesh.root, ALL_CHILDREN);
            }
            verdict = test_instance(entry, is_cluster, box, instance, placement, lens);
        }
    }
    file_verdicts(entry, verdict, lane);
    if lane == 0u {
        atomicAdd(&counters.clusters_tested, tally(TAKEN));
    }
}
