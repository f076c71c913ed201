// Reads textures from the tiles that are resident, and asks for those that it would like. `streaming/textures.rs` keeps the tables.

// Most lookups of a pixel hit the tile of the one before the last, since they take turns between two levels.
var<private> tiles_asked_for = vec2u(0xffffffffu);

// The largest of the levels that are always resident.
fn first_in_tail(map: MapRecord) -> u32 {
    return bits_of(map.flags, 0u, MAP_LEVEL_BITS);
}

fn last_level(map: MapRecord) -> u32 {
    return bits_of(map.flags, MAP_LEVEL_BITS, MAP_LEVEL_BITS);
}

fn map_size(map: MapRecord) -> vec2f {
    return load_level(map.levels).size;
}

fn wrap_modes(map: MapRecord) -> vec2u {
    return (vec2u(map.flags) >> vec2u(MAP_WRAP_SHIFT, MAP_WRAP_SHIFT + 2u)) & vec2u(3u);
}

// Where a point of a level lies.
struct TileSpot {
    // In texels from the tile's corner.
    within: vec2f,
    // Where that corner is in the atlas. Zero if the tile is absent.
    entry: u32,
    page: u32,
}

// `uv` is from 0 to 1.
fn find_tile(map: MapRecord, uv: vec2f, level: u32) -> TileSpot {
    let record = load_level(map.levels + level);
    // The border may hold the far side, which only a map that repeats is to show.
    let inset = select(vec2f(0.5), vec2f(0.0), wrap_modes(map) == vec2u(WRAP_REPEAT));
    let texel = clamp(uv * record.size, inset, record.size - inset);
    let last = texel_at((record.size - 0.5) * (1.0 / f32(TILE_SIDE)));
    let tile = min(texel_at(texel * (1.0 / f32(TILE_SIDE))), last);
    let number = tile.y * (last.x + 1u) + tile.x;
    let entry = record.first_entry + number;
    return TileSpot(texel - vec2f(tile * TILE_SIDE), tables[entry / 4u][entry % 4u], record.first_page + number);
}

// Halves the levels between one whose tile is absent and one whose tile is there.
fn narrowed(map: MapRecord, uv: vec2f, between: vec2u) -> vec2u {
    let middle = (between.x + between.y + 1u) / 2u;
    return select(vec2u(between.x, middle), vec2u(middle, between.y), find_tile(map, uv, middle).entry == 0u);
}

// Blends the four texels around a point of a level, or of the finest one above it that is resident there.
// `footprint` is how many texels of the largest level a pixel is wide.
fn sample_level(map: MapRecord, uv: vec2f, level: u32, footprint: f32) -> vec4f {
    var spot = find_tile(map, uv, level);
    if level < first_in_tail(map) && all(tiles_asked_for != vec2u(spot.page)) {
        tiles_asked_for = vec2u(spot.page, tiles_asked_for.x);
        // The pixels that a texel of the next level would span. In coarse steps, so that few pixels raise it.
        request_page(spot.page, bitcast<u32>(clamp(f32(2u << level) / footprint, 1e-3, 1e6)) & 0xffe00000u);
    }
    if spot.entry == 0u {
        note_coarse_mask();
        // Four steps span all levels. A loop would count against the rasteriser's iterations.
        let between = narrowed(map, uv, narrowed(map, uv, vec2u(level, first_in_tail(map))));
        spot = find_tile(map, uv, narrowed(map, uv, narrowed(map, uv, between)).y);
    }
    let corner = (vec2u(spot.entry) >> vec2u(0u, ATLAS_SIDE_BITS)) & vec2u(ATLAS_SIDE - 1u);
    // Rounded to the steps that samplers have, the sum is exact. So a tile looks the same in any slot.
    let point = vec2f(corner) + round(spot.within * 256.0) * (1.0 / 256.0);
    return textureSampleLevel(atlas, atlas_sampler, point * (1.0 / f32(ATLAS_SIDE)), spot.entry >> (2u * ATLAS_SIDE_BITS), 0.0);
}
