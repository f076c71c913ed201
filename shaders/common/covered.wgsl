// The part of a picture that a pass must draw. A model before a transparent background mostly leaves little of it.
//
// In a sparse picture each small tile has a word, after those of the material tiles, that says whether a surface is in it or beside it.

fn covered_tiles() -> vec2u {
    return (frame.size + COVERED_TILE - 1u) / COVERED_TILE;
}

fn covered_word(tile: vec2u) -> u32 {
    return frame.tiles.x * frame.tiles.y + tile.y * covered_tiles().x + tile.x;
}

// One of a tile's six vertices.
fn tile_corner(tile: vec2u, side: u32, vertex: u32) -> vec2f {
    // The bits are the x and the y of each.
    let corner = (vec2u(0x32u, 0x2cu) >> vec2u(vertex)) & vec2u(1u);
    return (vec2f(min((tile + corner) * side, frame.size)) / half_size() - 1.0) * vec2f(1.0, -1.0);
}

@vertex
fn covered_part(@builtin(vertex_index) number: u32) -> @builtin(position) vec4f {
    if !IS_SPARSE {
        return corner_of_whole_picture(number);
    }
    let tile = vec2u(number / 6u % covered_tiles().x, number / 6u / covered_tiles().x);
    if tile_bins[covered_word(tile)] == 0u {
        return vec4f(0.0, 0.0, -1.0, 1.0);
    }
    return vec4f(tile_corner(tile, COVERED_TILE, number % 6u), 0.0, 1.0);
}
