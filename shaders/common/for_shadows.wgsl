// What culling and rasterising do for shadow pages, each of which is a view. `for_camera.wgsl` has the same functions.

// In what the rasterisers hand to `write_pixel`, above the page's first word.
const OF_LAMP = 0x80000000u;

fn lens_of(view: u32) -> Lens {
    return page_lens(drawn_pages[view]);
}

fn section_plane(number: u32, lens: Lens) -> vec4f {
    let plane = frame.sections[number];
    let camera = shadows.lights[SUN];
    let from_camera = pin3(lens.eye_high - camera.eye_high) + pin3(lens.eye_low - camera.eye_low);
    // A page's lens turns and shears, so its determinant is 1.
    return vec4f(cofactors(lens.view_from_world) * plane.xyz, plane.w + dot(plane.xyz, from_camera));
}

fn id_to_write(index: u32, triangle: u32, view: u32) -> u32 {
    let owner = drawn_pages[view].owner;
    return (field(owner, OWNER_SLOT) * SHADOW_PAGE_WORDS) | select(OF_LAMP, 0u, field(owner, OWNER_LIGHT) == SUN);
}

// The farthest depth in a rectangle of texels, or one that is farther.
fn farthest_in(page: u32, first: vec2u, last: vec2u) -> u32 {
    let has_few_cells = all(last / SHADOW_CELL_SIDE - first / SHADOW_CELL_SIDE <= vec2u(3u));
    let shift = vec2u(select(firstTrailingBit(SHADOW_CELL_SIDE * BLOCK_CELLS), firstTrailingBit(SHADOW_CELL_SIDE), has_few_cells));
    let width = select(PAGE_BLOCKS, PAGE_CELLS, has_few_cells);
    let low = first >> shift;
    let span = (last >> shift) - low;
    let start = page + select(FARTHEST_IN_BLOCKS, FARTHEST_IN_CELLS, has_few_cells) + low.y * width + low.x;
    return farthest_of_sixteen(start, span, 1u, width);
}

// In the main pass the page's cells hold a guess. In the post pass they hold what the main pass drew.
fn is_hidden(box: Box, area: Footprint, instance: Instance, placement: Placement, lens: Lens, view: u32, in_pass: u32) -> bool {
    if frame.has_history == 0u || area.crosses_near {
        return false;
    }
    let page = field(drawn_pages[view].owner, OWNER_SLOT) * SHADOW_PAGE_WORDS;
    return ordered(most_depth_from(area.nearest, lens)) < farthest_in(page, vec2u(area.first), vec2u(area.last));
}
