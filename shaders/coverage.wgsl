// Marks the tiles of a sparse picture that must be drawn: a lane to one row of a tile.

@compute @workgroup_size(PYRAMID_TILE, PYRAMID_TILE)
fn mark_coverage(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= covered_tiles().x || id.y >= frame.size.y {
        return;
    }
    // A pixel more on every side, which anti-aliasing may reach.
    var depths = 0u;
    for (var step = 0u; step < COVERED_TILE + 2u; step++) {
        let x = clamp(id.x * COVERED_TILE + step, 1u, frame.size.x) - 1u;
        depths |= visibility[pixel_index(vec2u(x, id.y))].depth;
    }
    if depths != 0u {
        let rows = vec2u(max(id.y, 1u) - 1u, min(id.y + 1u, frame.size.y - 1u)) / COVERED_TILE;
        atomicStore(&tile_bins_out[covered_word(vec2u(id.x, rows.x))], 1u);
        atomicStore(&tile_bins_out[covered_word(vec2u(id.x, rows.y))], 1u);
    }
}
