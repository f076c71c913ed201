// Reads a material's maps. One sampler serves all: it repeats, and the other modes are worked out here.

fn has_map(flags: u32, slot: u32) -> bool {
    return (flags & (1u << slot)) != 0u;
}

fn map_side(map: MapRecord) -> f32 {
    return f32(map.flags & MAP_SIDE_MASK);
}

fn uses_second_uvs(map: MapRecord) -> bool {
    return (map.flags & MAP_SECOND_UVS) != 0u;
}

// Where to sample. `reach` is how far the filter reaches along u and v.
fn addressed(map: MapRecord, uv: vec2f, reach: vec2f) -> vec2f {
    let side = map_side(map);
    let modes = (vec2u(map.flags) >> vec2u(MAP_WRAP_SHIFT, MAP_WRAP_SHIFT + 2u)) & vec2u(3u);
    let mirrored = select(uv, 1.0 - abs(1.0 - 2.0 * fract(0.5 * uv)), modes == vec2u(WRAP_MIRROR));
    let inset = clamp(reach, vec2f(0.5 / side), vec2f(0.5));
    let wrapped = select(clamp(mirrored, inset, 1.0 - inset), uv, modes == vec2u(WRAP_REPEAT));
    let is_blocky = (map.flags & MAP_NEAREST) != 0u && all(reach * side <= vec2f(1.0));
    return select(wrapped, (floor(wrapped * side) + 0.5) / side, is_blocky);
}

// The mean of a map over a pixel whose sides are `dx` and `dy`.
fn filtered(map: MapRecord, uv: vec2f, dx: vec2f, dy: vec2f) -> vec4f {
    if !OWN_ANISOTROPY {
        return sample_filtered(map.place, addressed(map, uv, max(abs(dx), abs(dy))), dx, dy);
    }
    let longer = select(dy, dx, dot(dx, dx) > dot(dy, dy));
    let long = max(length(longer), 1e-12);
    let short = max(abs(dx.x * dy.y - dx.y * dy.x) / long, 1.0 / map_side(map));
    let taps = clamp(round(long / short), 1.0, f32(MOST_TAPS));
    let level = log2(max(long / taps * map_side(map), 1.0));
    let reach = vec2f(0.5 * exp2(ceil(level)) / map_side(map));
    var sum = vec4f(0.0);
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        sum += sample_level(map.place, addressed(map, uv + longer * (tap / taps - 0.5), reach), level);
    }
    return sum / taps;
}

// The alpha at a point of a mask. `texels` is how many of the largest level a pixel covers.
fn mask_alpha(map: MapRecord, uv: vec2f, texels: f32) -> f32 {
    // One level, since the bake has set each one's coverage, and none so small that it cannot hold it.
    let level = clamp(round(0.5 * log2(max(texels, 1.0))), 0.0, round(log2(map_side(map))) - 4.0);
    return sample_level(map.place, addressed(map, uv, vec2f(0.5 * exp2(level) / map_side(map))), level).a;
}

fn vertex_alpha(cluster: Cluster, coding: AttributeCoding, vertex: u32) -> f32 {
    if (cluster.streams & CLUSTER_HAS_COLORS) == 0u {
        return 1.0;
    }
    return cluster_color(coding, vertex).a;
}

// Whether a masked or see-through surface is solid at a point. `alpha` is the vertices'.
fn is_solid(address: u32, uv: vec2f, uv_area: f32, alpha: f32) -> bool {
    let material = load_material(address);
    var covers = pin(select(alpha, 1.0, (material.flags & (MATERIAL_OVERRIDES | MATERIAL_PAINTED)) != 0u) * material.base_color.a);
    if has_map(material.flags, BASE_COLOR_MAP) {
        let map = load_map(address, BASE_COLOR_MAP);
        covers *= mask_alpha(map, uv, uv_area * map_side(map) * map_side(map));
    }
    return covers >= material.solid_from;
}
