// Reads textures from the tiles that are resident, and asks for those that it would like. `streaming/textures.rs` keeps the tables.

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

// In a level of this size. `uv` is from 0 to 1.
fn texel_of(map: MapRecord, size: vec2f, uv: vec2f) -> vec2f {
    // The border may hold the far side, which only a map that repeats is to show.
    let inset = select(vec2f(0.5), vec2f(0.0), wrap_modes(map) == vec2u(WRAP_REPEAT));
    return clamp(uv * size, inset, size - inset);
}

// Its column and its row, and its number within the level.
fn tile_at(map: MapRecord, size: vec2f, uv: vec2f) -> vec3u {
    let last = texel_at((size - 0.5) * (1.0 / f32(TILE_SIDE)));
    let tile = min(texel_at(texel_of(map, size, uv) * (1.0 / f32(TILE_SIDE))), last);
    return vec3u(tile, tile.y * (last.x + 1u) + tile.x);
}

struct Tile {
    level_size: vec2f,
    // In its level.
    corner: vec2f,
    // Where that corner is in the atlas. Zero if it is absent.
    entry: u32,
}

fn load_tile(level: LevelRecord, tile: vec3u) -> Tile {
    let entry = level.first_entry + tile.z;
    return Tile(level.size, vec2f(vec2i(tile.xy * TILE_SIDE)), tables[entry / 4u][entry % 4u]);
}

fn find_tile(map: MapRecord, uv: vec2f, number: u32) -> Tile {
    let level = load_level(map.levels + number);
    return load_tile(level, tile_at(map, level.size, uv));
}

// Halves the levels between one whose tile is absent and one whose tile is there.
fn narrowed(map: MapRecord, uv: vec2f, between: vec2u) -> vec2u {
    let middle = (between.x + between.y + 1u) / 2u;
    return select(vec2u(between.x, middle), vec2u(middle, between.y), find_tile(map, uv, middle).entry == 0u);
}

// Asks for the tile at `uv` in the level of this number, and gives it, or else the finest one above it that is resident.
// `footprint` is how many texels of the largest level a pixel is wide.
fn best_tile(map: MapRecord, number: u32, level: LevelRecord, uv: vec2f, footprint: f32) -> Tile {
    let place = tile_at(map, level.size, uv);
    if number < first_in_tail(map) {
        // The pixels that a texel of the next level would span. In coarse steps, so that few pixels raise it.
        let blur = clamp(f32(2i << number) / footprint, 1e-3, 1e6);
        request_page(level.first_page + place.z, bitcast<u32>(blur) & 0xffe00000u);
    }
    var tile = load_tile(level, place);
    if tile.entry == 0u {
        note_coarse_mask();
        // Four steps span all levels. A loop would count against the rasteriser's iterations.
        let between = narrowed(map, uv, narrowed(map, uv, vec2u(number, first_in_tail(map))));
        tile = find_tile(map, uv, narrowed(map, uv, narrowed(map, uv, between)).y);
    }
    return tile;
}

// Blends the four texels around a point.
fn sample_tile(map: MapRecord, tile: Tile, uv: vec2f) -> vec4f {
    // Where a level's size is odd, a tile may reach a little beyond the one that stands in for it.
    let within = clamp(texel_of(map, tile.level_size, uv) - tile.corner, vec2f(-0.5), vec2f(f32(TILE_SIDE) + 0.5));
    let corner = (vec2u(tile.entry) >> vec2u(0u, ATLAS_SIDE_BITS)) & vec2u(ATLAS_SIDE - 1u);
    // Rounded to the steps that samplers have, the sum is exact. So a tile looks the same in any slot.
    let point = vec2f(vec2i(corner)) + round(within * 256.0) * (1.0 / 256.0);
    return textureSampleLevel(atlas, atlas_sampler, point * (1.0 / f32(ATLAS_SIDE)), tile.entry >> (2u * ATLAS_SIDE_BITS), 0.0);
}
