// Gives each wanted page a slot, and lists those that must be drawn. It is one workgroup, so barriers order all its steps.

// Two for each doubling of the frames since a page was wanted, the oldest first.
const AGES = 64u;
const_assert AGES <= SHADOW_LANES;

// The count of spare slots of each age, and then where the next of that age goes.
var<workgroup> of_age: array<atomic<u32>, AGES>;
var<workgroup> spare_count: u32;
var<workgroup> spares_taken: atomic<u32>;
var<workgroup> drawn_count: atomic<u32>;

fn is_spare(slot: u32) -> bool {
    return shadow_pages[slot].state == PAGE_EMPTY || shadow_pages[slot].wanted_in != shadows.number;
}

fn age_of(slot: u32) -> u32 {
    let frames = clamp(shadows.number - shadow_pages[slot].wanted_in, 1u, 1u << 30u);
    return select(AGES - 1u - ((bitcast<u32>(f32(frames)) >> 22u) - 2u * 127u), 0u, shadow_pages[slot].state == PAGE_EMPTY);
}

// Its column and row in all of its level.
fn absolute_place(name: PageName) -> vec2i {
    return name.place + select(vec2i(0), shadows.sun_levels[name.level].eye_page, name.light == SUN);
}

// The entry of the page that holds this one at the next level, if it has a slot.
fn coarser_entry(name: PageName) -> u32 {
    var coarser = PageName(name.light, name.face, (name.level + 1u) % level_count(name.light), vec2i(0));
    coarser.place = (absolute_place(name) >> vec2u(1u)) - absolute_place(coarser);
    let key = key_of(coarser);
    for (var tries = 0u; tries < MOST_PROBES && coarser.level != 0u; tries++) {
        let found = atomicLoad(&shadow_table.entries[probe(key, tries)].key);
        if found == key || found == 0u {
            return probe(key, tries);
        }
    }
    return NO_ENTRY;
}

fn start_drawing(entry: u32, slot: u32, view: u32) {
    let name = name_of(atomicLoad(&shadow_table.entries[entry].key));
    let focal = focal_of(name.light, name.level);
    let center = ((vec2f(name.place) + 0.5) * PAGE_SPAN - axis_texel(name.light, name.level)) / focal;
    let drawn = DrawnPage(center, focal, slot | (name.light << OWNER_LIGHT.x) | (name.face << OWNER_FACE.x));
    drawn_pages_out[view] = drawn;

    var page: ShadowPage;
    // Another lane may be giving that one's slot away. A guess may be anything.
    var source = entry;
    if atomicLoad(&shadow_table.entries[entry].page) == 0u {
        source = coarser_entry(name);
    } else {
        page.slow_frames = shadow_pages[slot].slow_frames;
    }
    if source != NO_ENTRY {
        page.guess = atomicLoad(&shadow_table.entries[source].page);
        page.guess_offset = -shadow_table.entries[source].depth_offset;
    }
    page.lens = page_lens(drawn);
    page.light = shadows.lights[name.light].id;
    page.place = absolute_place(name);
    page.level = i32(name.level) + select(0, shadows.first_exponent, name.light == SUN);
    page.face = name.face;
    page.state = PAGE_DRAWN;
    page.drawn_in = shadows.number;
    page.wanted_in = shadows.number;
    page.entry = entry + 1u;
    shadow_pages[slot] = page;
    if name.light == SUN {
        atomicOr(&counters.sun_levels_drawn, 1u << name.level);
    }
}

fn provide(entry: u32) {
    // One more than it, or zero.
    let own = atomicLoad(&shadow_table.entries[entry].page);
    let is_kept = own != 0u && shadow_pages[own - 1u].state != PAGE_STALE;
    if (is_kept && shadow_pages[own - 1u].state != PAGE_COMPLETE) || (atomicLoad(&shadow_table.entries[entry].flags) & ENTRY_MAY_LAG) != 0u {
        atomicAdd(&counters.pages_unconfirmed, 1u);
    }
    if is_kept {
        return;
    }
    var slot = own - 1u;
    if own == 0u {
        let spare = atomicAdd(&spares_taken, 1u);
        if spare >= spare_count {
            atomicAdd(&counters.pages_lacking, 1u);
            return;
        }
        slot = shadow_table.spare[spare];
    }
    let view = atomicAdd(&drawn_count, 1u);
    if view >= shadows.most_drawn {
        atomicAdd(&counters.pages_lacking, 1u);
        return;
    }
    if own == 0u && shadow_pages[slot].entry != 0u {
        atomicStore(&shadow_table.entries[shadow_pages[slot].entry - 1u].page, 0u);
    }
    start_drawing(entry, slot, view);
}

@compute @workgroup_size(SHADOW_LANES)
fn shadow_assign(@builtin(local_invocation_index) lane: u32) {
    let wanted = atomicLoad(&shadow_table.wanted_count);
    for (var number = lane; number < wanted; number += SHADOW_LANES) {
        let own = atomicLoad(&shadow_table.entries[shadow_table.wanted[number]].page);
        if own != 0u {
            shadow_pages[own - 1u].wanted_in = shadows.number;
        }
    }
    if lane < AGES {
        atomicStore(&of_age[lane], 0u);
    }
    storageBarrier();
    workgroupBarrier();

    for (var slot = lane; slot < shadows.capacity; slot += SHADOW_LANES) {
        atomicAdd(&of_age[age_of(slot)], u32(is_spare(slot)));
    }
    workgroupBarrier();

    if lane == 0u {
        var before = 0u;
        for (var age = 0u; age < AGES; age++) {
            before += atomicExchange(&of_age[age], before);
        }
        spare_count = before;
        atomicStore(&spares_taken, 0u);
        atomicStore(&drawn_count, 0u);
    }
    workgroupBarrier();

    for (var slot = lane; slot < shadows.capacity; slot += SHADOW_LANES) {
        if is_spare(slot) {
            shadow_table.spare[atomicAdd(&of_age[age_of(slot)], 1u)] = slot;
        }
    }
    storageBarrier();
    workgroupBarrier();

    for (var number = lane; number < wanted; number += SHADOW_LANES) {
        provide(shadow_table.wanted[number]);
    }
    storageBarrier();
    workgroupBarrier();

    // Only now, so that no guess above was taken from a page that holds nothing yet.
    let drawn = min(atomicLoad(&drawn_count), shadows.most_drawn);
    for (var view = lane; view < drawn; view += SHADOW_LANES) {
        let slot = field(drawn_pages_out[view].owner, OWNER_SLOT);
        let entry = shadow_pages[slot].entry - 1u;
        atomicStore(&shadow_table.entries[entry].page, slot + 1u);
        shadow_table.entries[entry].depth_offset = 0.0;
    }
    if lane == 0u {
        counters.pages_wanted = wanted;
        counters.pages_drawn = drawn;
        atomicAdd(&counters.pages_lacking, atomicLoad(&shadow_table.is_full));
        arguments_out.pages = vec4u(drawn, 1u, 1u, 0u);
        let groups = select(frame.branch_count, (frame.instance_count + CULL_LANES - 1u) / CULL_LANES, frame.branch_count == 0u);
        arguments_out.seeds = vec4u(folded(groups).xy, drawn, 0u);
    }
}
