// The hardware rasteriser with an alpha test: for masked clusters, and for the solid parts of see-through ones.

struct MaskedVaryings {
    @builtin(position) @invariant position: vec4f,
    @location(0) z: f32,
    @location(1) @interpolate(flat) id: u32,
    @location(2) @interpolate(flat) nearest: f32,
    @location(3) @interpolate(flat) index: u32,
    // The texture coordinate, and the vertices' alpha.
    @location(4) values: vec3f,
    @location(5) @interpolate(flat) material: u32,
}

@vertex
fn masked_vertex(@builtin(vertex_index) number: u32, @builtin(instance_index) place: u32) -> MaskedVaryings {
    let plain = varyings(number, place);
    let visible = visible_clusters[binned(place)];
    let cluster = load_cluster(visible.address);
    let coding = attribute_coding(visible.address, cluster);
    let vertex = cluster_corner(visible, cluster, min(number, 3u * cluster.triangle_count - 1u));
    let material = material_address(visible, coding, vertex);
    let uv = cluster_uv(coding, uv_coding(cluster, coding, uses_second_uvs(load_map(material, BASE_COLOR_MAP))), vertex);
    let values = vec3f(uv, vertex_alpha(cluster, coding, vertex));
    return MaskedVaryings(plain.position, plain.z, plain.id, plain.nearest, plain.index, values, material | (visible.materials & VISIBLE_TWO_SIDED));
}

@fragment
fn raster_hardware_masked(in: MaskedVaryings, @builtin(front_facing) is_front: bool) {
    let products = pin3(vec3f(dpdx(in.values.xy) * dpdy(in.values.yx), 0.0));
    let fragment = Fragment(in.position.xy, in.z, in.id, in.nearest);
    let is_seen = fragment_passes_sections(fragment, in.index, is_front) && (is_front || (in.material & VISIBLE_TWO_SIDED) != 0u);
    if is_seen && is_solid(in.material & VISIBLE_MATERIALS_MASK, in.values.xy, abs(products.x - products.y), in.values.z) {
        write_fragment(fragment);
    }
}
