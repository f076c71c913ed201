// Whether a cluster is drawn, and from which raster bin.

struct ClusterVerdict {
    // DEFERRED, either list of seeds, a bin from BINNED on, or TAKEN for none.
    list: u32,
    triangle_count: u32,
    visible: VisibleCluster,
}

fn only_in_list(list: u32) -> ClusterVerdict {
    return ClusterVerdict(list, 0u, VisibleCluster());
}

// The tree has shown that the cluster's simplified form is too coarse.
fn test_cluster(entry: Entry) -> ClusterVerdict {
    let instance = instances[entry_instance(entry)];
    let lens = lens_of(entry_view(entry));
    let placement = place(instance, lens);
    // A posed box takes many loads, so it comes after the test that most clusters fail.
    let has_pose = HAS_POSES && placement.pose != 0u;
    if has_pose && is_replaced(entry, mesh_of(instance), placement, lens) {
        return ClusterVerdict();
    }
    let box = posed_cluster_box(header_address(entry), placement.pose, placement.is_rough);
    let cut = cut_of(box, instance, placement, lens);
    if cut.is_gone {
        return ClusterVerdict();
    }
    // First, so that the footprint is not in registers meanwhile.
    if !SHADOW_PASS && !cut.is_capped && !cut.has_line && faces_away(header_address(entry), box, placement, lens) && !is_two_sided(finish_of(load_header(header_address(entry)), instance), instance, lens) {
        return ClusterVerdict();
    }
    let area = footprint(box, placement.view_from_grid, lens);
    if !area.on_screen || (!has_pose && is_replaced(entry, mesh_of(instance), placement, lens)) {
        return ClusterVerdict();
    }
    if !cut.is_capped && is_hidden(box, area, instance, placement, lens, entry_view(entry), cull_pass) {
        return only_in_list(select(TAKEN, DEFERRED, cull_pass == MAIN_PASS));
    }
    return binned_cluster(entry, area, instance, placement, cut.is_capped);
}

// Whether the cluster gives way to its finer group.
fn is_replaced(entry: Entry, mesh: MeshRecord, placement: Placement, lens: Lens) -> bool {
    let header = load_header(header_address(entry));
    let joint_mask = finer_joint_mask(header_address(entry), placement.pose);
    let error = posed_deviation(header.sphere, select(header.error, header.distance, SHADOW_PASS), joint_mask, placement, lens);
    if !is_too_large(error, lens) {
        return false;
    }
    let finer_page = field(header.finer_cone, FINER_PAGE_LOW) | (field(header.material, FINER_PAGE_HIGH) << FINER_PAGE_LOW.y);
    want_page(mesh, finer_page, error, lens);
    let is_resident = page_entry(mesh, finer_page) != 0u;
    if SHADOW_PASS && !is_resident {
        atomicOr(&counters.coarse_views[entry_view(entry) / 32u], 1u << (entry_view(entry) % 32u));
    }
    return is_resident;
}

// What a cluster's materials ask of the rasterisers and the base pass.
struct Finish {
    // MATERIAL_TWO_SIDED, MATERIAL_MASKED and MATERIAL_SEE_THROUGH; and for shadows, MATERIAL_SHINES.
    flags: u32,
    // For `VisibleCluster::materials`.
    materials: u32,
}

fn finish_of(header: ClusterHeader, instance: Instance) -> Finish {
    let mesh = mesh_of(instance);
    var flags = select(0u, MATERIAL_TWO_SIDED, (header.shape & CLUSTER_TWO_SIDED) != 0u)
        | select(0u, MATERIAL_MASKED, (header.streams & CLUSTER_MASKED) != 0u)
        | select(0u, MATERIAL_SEE_THROUGH, (header.streams & CLUSTER_SEE_THROUGH) != 0u);
    if mesh.changed_flags != 0u {
        // A cluster of several materials may have any that has changed. A bin that does more than is needed draws the same.
        let lowest = load_material(mesh.materials + MATERIAL_SIZE * field(header.material, MATERIAL_LOWEST));
        flags |= mesh.changed_flags & select(~0u, lowest.flags, field(header.material, MATERIAL_BITS) == 0u);
    }
    if SHADOW_PASS {
        flags |= load_material(mesh.materials + MATERIAL_SIZE * field(header.material, MATERIAL_LOWEST)).flags & MATERIAL_SHINES;
    }
    let attributes = select(0u, VISIBLE_HAS_MAPS, (header.shape & CLUSTER_HAS_MAPS) != 0u)
        | select(0u, VISIBLE_HAS_COLORS, (header.streams & CLUSTER_HAS_COLORS) != 0u);
    let address = chunk_of(instance).style;
    if address == 0u {
        return Finish(flags, mesh.materials | attributes);
    }
    let style = load_style(address);
    if style.material_step == 0u {
        return Finish(load_material(style.materials).flags, address | VISIBLE_STYLED);
    }
    return Finish(flags, address | VISIBLE_STYLED | attributes);
}

fn is_two_sided(finish: Finish, instance: Instance, lens: Lens) -> bool {
    let shows_both = (instance.chunk & INSTANCE_TWO_SIDED) != 0u
        || ((finish.flags & MATERIAL_TWO_SIDED) != 0u && (instance.chunk & INSTANCE_ONE_SIDED) == 0u);
    // A roof with one side stops the sun from both. But a lamp must shine out of its bulb.
    return select(shows_both, lens.perspective == 0u || (shows_both && (finish.flags & MATERIAL_SHINES) == 0u), SHADOW_PASS);
}

// Whether the eye is behind every triangle, wherever in the cluster's box it lies. That is decided on the grid, where the cone is round.
fn faces_away(address: u32, box: Box, placement: Placement, lens: Lens) -> bool {
    let header = load_header(address);
    let sine = f32(field(header.normal, NORMAL_CONE_SINE)) / f32(CONE_SINE_STEPS);
    // A pose turns the faces out of their cone.
    if sine == 0.0 || placement.pose != 0u {
        return false;
    }
    let linear = linear_part(placement.view_from_grid) * (1.0 / placement.scale);
    var toward = vec3f(0.0, 0.0, 1.0);
    var radius = 0.0;
    if lens.perspective != 0u {
        toward = exact_transform(placement.view_from_grid, box.center) / placement.scale;
        radius = length(box.half_size) * abs(determinant(linear));
    }
    // The inverse times the determinant, as the radius is, so that a flattened instance divides nothing by zero.
    let ray = toward * cofactors(linear) * select(1.0, -1.0, placement.mirrored);
    let folded = vec2u(field(header.finer_cone, CONE_AXIS_U), field(header.finer_cone, CONE_AXIS_V)) << vec2u(CONE_AXIS_SHIFT);
    // The last term outweighs a ray that is all rounding.
    return dot(ray, unit_normal(folded)) > sine * length(ray) + radius + 10.0 * ROUNDING * largest(abs(toward));
}

// For a cluster that is drawn.
fn binned_cluster(entry: Entry, area: Footprint, instance: Instance, placement: Placement, is_capped: bool) -> ClusterVerdict {
    var verdict: ClusterVerdict;
    let address = header_address(entry);
    let lens = lens_of(entry_view(entry));
    let header = load_header(address);
    let finish = finish_of(header, instance);
    let two_sided = is_two_sided(finish, instance, lens);
    // Off the axis, a change of depth also moves a point across the picture.
    var edge = pin(pin(upper_halves(header.size_z_edge).y * placement.scale) * pin(lens.focal * pin(lens.stretch + area.slope)));
    var nearest = area.nearest;
    if HAS_POSES && placement.pose != 0u {
        nearest = with_rough_bit(nearest, placement.is_rough);
        // Joints that part can lengthen an edge by any amount. Then only the box shows that the compute rasteriser can hold it.
        let may_be_too_long = has_bindings(address) && area.extent > f32(LONGEST_SOFTWARE_EDGE);
        edge = select(pin(edge * load_pose(placement.pose).stretch), 3e38, may_be_too_long);
    }
    let is_small = area.extent <= frame.software_edge || edge <= pin(frame.software_edge * divisor(lens, area.nearest));
    let is_software = is_small && !area.crosses_near;
    var bin = select(select(ONE_SIDED_BIN, TWO_SIDED_BIN, two_sided || is_capped), SOFTWARE_BIN, is_software);
    verdict.triangle_count = field(header.shape, SHAPE_LAST_TRIANGLE) + 1u;
    let elements = max(verdict.triangle_count, field(header.shape, SHAPE_LAST_VERTEX) + 1u);
    bin = select(bin, select(ONE_SIDED_SMALL_BIN, TWO_SIDED_SMALL_BIN, two_sided || is_capped), !is_software && verdict.triangle_count <= SMALL_CLUSTER);
    bin = select(bin, SOFTWARE_SMALL_BIN, is_software && elements <= SMALL_CLUSTER);
    bin = select(bin, SOFTWARE_SPECK_BIN, is_software && elements <= SPECK_CLUSTER && area.extent < f32(SPECK_PIXELS));
    if frame.all_opaque == 0u {
        bin = select(bin, select(MASKED_BIN, SOFTWARE_MASKED_BIN, is_software), (finish.flags & MATERIAL_MASKED) != 0u);
        bin = select(bin, SEE_THROUGH_BIN, (finish.flags & MATERIAL_SEE_THROUGH) != 0u);
    }
    let flags = select(0u, VISIBLE_TWO_SIDED, two_sided)
        | select(0u, VISIBLE_MIRRORED, placement.mirrored)
        | select(0u, VISIBLE_SOFTWARE, bin < SOFTWARE_BINS);
    let m = placement.view_from_grid;
    verdict.list = BINNED + bin;
    verdict.visible = VisibleCluster(m[0], entry.owner & ~WRITTEN, m[1], address, m[2], finish.materials | flags, m[3], with_capped_bit(nearest, is_capped));
    return verdict;
}
