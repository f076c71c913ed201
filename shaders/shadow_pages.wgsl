// Prepares the pages that are to be drawn, and sums them up afterwards. A workgroup has a page, and a lane a cell.

const_assert SHADOW_LANES == PAGE_CELLS * PAGE_CELLS;

// For each cell: its farthest depth, and its nearest.
var<workgroup> cells: array<vec2u, SHADOW_LANES>;
var<workgroup> blocks: array<u32, PAGE_BLOCKS * PAGE_BLOCKS>;

fn cell_of(lane: u32) -> vec2u {
    return vec2u(lane % PAGE_CELLS, lane / PAGE_CELLS);
}

// Every lane must call it together.
fn store_summary(start: u32, lane: u32, farthest: u32, nearest: u32) {
    cells[lane] = vec2u(farthest, nearest);
    shadow_map_out[start + FARTHEST_IN_CELLS + lane] = farthest;
    workgroupBarrier();

    var around = 0u;
    for (var other = 0u; other < 9u; other++) {
        let cell = clamp(cell_of(lane) + vec2u(other % 3u, other / 3u), vec2u(1u), vec2u(PAGE_CELLS)) - 1u;
        around = max(around, cells[cell.y * PAGE_CELLS + cell.x].y);
    }
    shadow_map_out[start + NEAREST_AROUND_CELLS + lane] = around;
    if lane < PAGE_BLOCKS * PAGE_BLOCKS {
        let corner = (lane / PAGE_BLOCKS * PAGE_CELLS + lane % PAGE_BLOCKS) * BLOCK_CELLS;
        var in_block = ~0u;
        for (var cell = 0u; cell < BLOCK_CELLS * BLOCK_CELLS; cell++) {
            in_block = min(in_block, cells[corner + cell / BLOCK_CELLS * PAGE_CELLS + cell % BLOCK_CELLS].x);
        }
        blocks[lane] = in_block;
        shadow_map_out[start + FARTHEST_IN_BLOCKS + lane] = in_block;
    }
    workgroupBarrier();

    if lane == 0u {
        var in_page = ~0u;
        for (var block = 0u; block < PAGE_BLOCKS * PAGE_BLOCKS; block++) {
            in_page = min(in_page, blocks[block]);
        }
        shadow_map_out[start + FARTHEST_IN_PAGE] = in_page;
    }
}

// A cell's farthest depth as the page had it before, or as the coarser page has it.
fn guess_for(slot: u32, lane: u32, empty: u32) -> u32 {
    let source = shadow_pages[slot].guess;
    if source == 0u {
        return empty;
    }
    var cell = cell_of(lane);
    if source != slot + 1u {
        let quarter = vec2u(shadow_pages[slot].place & vec2i(1));
        cell = (SHADOW_BORDER + quarter * (SHADOW_PAGE_SIDE - 2u * SHADOW_BORDER) + cell * SHADOW_CELL_SIDE + SHADOW_CELL_SIDE / 2u) / (2u * SHADOW_CELL_SIDE);
    }
    let depth = shadow_map_out[(source - 1u) * SHADOW_PAGE_WORDS + FARTHEST_IN_CELLS + cell.y * PAGE_CELLS + cell.x];
    return ordered(unordered(depth) + shadow_pages[slot].guess_offset);
}

@compute @workgroup_size(SHADOW_LANES)
fn clear_pages(@builtin(workgroup_id) view: vec3u, @builtin(local_invocation_index) lane: u32) {
    let owner = drawn_pages[view.x].owner;
    let start = field(owner, OWNER_SLOT) * SHADOW_PAGE_WORDS;
    let empty = ordered(shadows.lights[field(owner, OWNER_LIGHT)].empty_depth);
    for (var texel = lane; texel < FARTHEST_IN_CELLS; texel += SHADOW_LANES) {
        shadow_map_out[start + texel] = empty;
    }
    store_summary(start, lane, guess_for(field(owner, OWNER_SLOT), lane, empty), empty);
}

@compute @workgroup_size(SHADOW_LANES)
fn sum_up_pages(@builtin(workgroup_id) view: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = field(drawn_pages[view.x].owner, OWNER_SLOT);
    let start = slot * SHADOW_PAGE_WORDS;
    let corner = start + (cell_of(lane).y * SHADOW_PAGE_SIDE + cell_of(lane).x) * SHADOW_CELL_SIDE;
    var farthest = ~0u;
    var nearest = 0u;
    for (var row = 0u; row < SHADOW_CELL_SIDE; row++) {
        for (var column = 0u; column < SHADOW_CELL_SIDE; column++) {
            let depth = shadow_map_out[corner + row * SHADOW_PAGE_SIDE + column];
            farthest = min(farthest, depth);
            nearest = max(nearest, depth);
        }
    }
    store_summary(start, lane, farthest, nearest);
    if lane == 0u && bits_of(atomicLoad(&counters.coarse_views[view.x / 32u]), view.x % 32u, 1u) != 0u {
        shadow_pages[slot].state = PAGE_DRAWN_COARSE;
    }
}
