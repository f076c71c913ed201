// Which lamps reach a pixel, and how strongly.
//
// A region of the picture has a set of lamps for each of its tiles, and then one for all that lies before its solid surfaces. A set is a bit
// for each lamp, after a word with a bit for each of its words that is not zero. The others are not written.

const REGION_TILES = MATERIAL_TILE / LAMP_TILE;
const WHOLE_REGION = REGION_TILES * REGION_TILES;

// The first word of a set.
fn lamp_set(region: vec2u, tile: u32) -> u32 {
    return ((region.y * frame.tiles.x + region.x) * (WHOLE_REGION + 1u) + tile) * (1u + (frame.light_count + 31u) / 32u);
}

fn lamps_on_solid(pixel: vec2f) -> u32 {
    let tile = texel_at(pixel) / LAMP_TILE;
    return lamp_set(tile / REGION_TILES, tile.y % REGION_TILES * REGION_TILES + tile.x % REGION_TILES);
}

fn lamps_before_solid(pixel: vec2f) -> u32 {
    return lamp_set(texel_at(pixel) / MATERIAL_TILE, WHOLE_REGION);
}

// What arrives at a point from a lamp.
struct Beam {
    // Of unit length.
    toward: vec3f,
    strength: f32,
}

fn beam_at(lamp: Lamp, position: vec3f) -> Beam {
    let offset = select(lamp.position - position, -lamp.direction, lamp.inverse_squared_range < 0.0);
    let squared = max(dot(offset, offset), 1e-12);
    let toward = offset * inverseSqrt(squared);
    let reach = max(squared * lamp.inverse_squared_range, 0.0);
    let cone = saturate(-dot(lamp.direction, toward) * lamp.cone_scale + lamp.cone_offset);
    return Beam(toward, saturate(1.0 - reach * reach) * cone * cone / squared);
}
