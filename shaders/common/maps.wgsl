// Reads a material's maps. The sampler only blends four texels: wrapping, mip levels and anisotropy are worked out here.

fn has_map(flags: u32, slot: u32) -> bool {
    return (flags & (1u << slot)) != 0u;
}

fn uses_second_uvs(map: MapRecord) -> bool {
    return (map.flags & MAP_SECOND_UVS) != 0u;
}

// Where to sample, from 0 to 1. `footprint` is how many texels a pixel is wide.
fn addressed(map: MapRecord, size: vec2f, uv: vec2f, footprint: f32) -> vec2f {
    let modes = wrap_modes(map);
    let mirrored = select(uv, 1.0 - abs(1.0 - 2.0 * fract(0.5 * uv)), modes == vec2u(WRAP_MIRROR));
    let wrapped = select(saturate(mirrored), fract(uv), modes == vec2u(WRAP_REPEAT));
    let is_blocky = (map.flags & MAP_NEAREST) != 0u && footprint < 1.01;
    return select(wrapped, (min(floor(wrapped * size), size - 1.0) + 0.5) * (1.0 / size), is_blocky);
}

// The mean of a map over a pixel whose sides are `dx` and `dy`: taps along the longer one, each between two levels.
fn filtered(map: MapRecord, uv: vec2f, dx: vec2f, dy: vec2f) -> vec4f {
    let size = map_size(map);
    let sides = vec2f(length(dx * size), length(dy * size));
    let longer = select(dy, dx, sides.x > sides.y);
    let long = max(max(sides.x, sides.y), 1e-12);
    let short = max(abs(dx.x * dy.y - dx.y * dy.x) * size.x * size.y / long, 1.0);
    let taps = clamp(round(long / short), 1.0, f32(MOST_TAPS));
    let footprint = long / taps;
    // In steps, so that a level that would not show is not asked for.
    let level = clamp(round(32.0 * log2(footprint)) / 32.0, 0.0, f32(last_level(map)));
    let finer = min(texel_at(vec2f(level)).x, last_level(map));
    let coarser = min(finer + select(0u, 1u, fract(level) > 0.0), last_level(map));
    let step = longer / taps;
    var sum = vec4f(0.0);
    for (var number = finer; number <= coarser; number++) {
        let record = load_level(map.levels + number);
        let weight = select(fract(level), 1.0 - fract(level), number == finer);
        var tile: Tile;
        var looked_up = 0xffffffffu;
        for (var tap = 0u; tap < min(texel_at(vec2f(taps)).x, MOST_TAPS); tap++) {
            let point = addressed(map, size, uv + step * (f32(i32(tap)) + 0.5 - 0.5 * taps), footprint);
            // Nearly always, all taps lie in the tile of the first.
            let place = tile_at(map, record.size, point).z;
            if place != looked_up {
                tile = best_tile(map, number, record, point, footprint);
                looked_up = place;
            }
            sum += sample_tile(map, tile, point) * weight;
        }
    }
    return sum / taps;
}

// The alpha at a point of a mask. `uv_area` is a pixel's.
fn mask_alpha(map: MapRecord, uv: vec2f, uv_area: f32) -> f32 {
    let size = map_size(map);
    let footprint = sqrt(max(uv_area * size.x * size.y, 1e-12));
    // One level, since the bake has set each one's coverage, and none so small that it cannot hold it.
    let level = min(texel_at(vec2f(clamp(log2(footprint) + 0.5, 0.0, 31.0))).x, first_in_tail(map));
    let point = addressed(map, size, uv, footprint);
    return sample_tile(map, best_tile(map, level, load_level(map.levels + level), point, footprint), point).a;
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
        covers *= mask_alpha(load_map(address, BASE_COLOR_MAP), uv, uv_area);
    }
    return covers >= material.solid_from;
}
