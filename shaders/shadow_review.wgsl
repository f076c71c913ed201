// Looks over the pool, a lane to a page: takes in what reports have said of it, finds out whether a change has touched it, and
// enters it in the table if its light is one of this view's.

// Of a page whose frame had not reported.
fn state_after_report(page: ShadowPage) -> u32 {
    let age = shadows.number - page.drawn_in - 1u;
    if age >= 32u {
        return PAGE_STALE;
    }
    if bits_of(shadows.reported, age, 1u) == 0u {
        return page.state;
    }
    let is_fine_enough = page.state == PAGE_DRAWN || bits_of(shadows.were_final, age, 1u) != 0u;
    return select(PAGE_STALE, PAGE_COMPLETE, is_fine_enough && bits_of(shadows.were_whole, age, 1u) != 0u);
}

// Whether no line in this direction parts a box's outline from a square around the axis.
fn meets_across(hull: Hull, direction: vec2f, half_side: f32) -> bool {
    let across = vec2f(-direction.y, direction.x) / max(abs(direction.x) + abs(direction.y), 1e-30);
    return abs(dot(hull.center.xy, across)) <= half_side + dot(abs(across * mat3x2f(hull.x.xy, hull.y.xy, hull.z.xy)), vec3f(1.0));
}

const ANY_SHIFT = 1e20;

// The furthest that anything in a page has moved; or any distance over `enough`. `to_camera` leads from the page's eye to the
// camera's. What lies behind all that the page holds changes nothing in it.
fn shift_in(lens: Lens, to_camera: vec3f, farthest: u32, enough: f32) -> f32 {
    if shadows.change_count == EVERYTHING_CHANGED {
        return ANY_SHIFT;
    }
    var shift = 0.0;
    let axes = lens.view_from_world;
    let edge = f32(SHADOW_PAGE_SIDE / 2u + 1u) / lens.focal;
    for (var number = 0u; number < shadows.change_count && shift <= enough; number++) {
        let box = changed_boxes[number];
        let rounding = 2.0 * (box.rounding + ROUNDING * largest(abs(to_camera)));
        let hull = Hull(axes * (box.center + to_camera), axes * box.axes[0], axes * box.axes[1], axes * box.axes[2]);
        let reach = abs(hull.x) + abs(hull.y) + abs(hull.z) + rounding;
        let half_side = edge + rounding;
        var is_within = all(abs(hull.center.xy) - reach.xy <= vec2f(edge))
            && meets_across(hull, hull.x.xy, half_side) && meets_across(hull, hull.y.xy, half_side) && meets_across(hull, hull.z.xy, half_side);
        if lens.perspective != 0u {
            is_within = within_sides(hull, vec2f(edge), rounding);
        }
        if is_within && ordered(most_depth_from(hull.center.z - reach.z, lens)) >= farthest {
            shift = max(shift, box.shift);
        }
    }
    return shift;
}

// Pages that need not be drawn in every frame take turns, so that frames take equally long.
fn has_turn(page: ShadowPage, frames_of_patience: f32) -> bool {
    const LONGEST_WAIT = 7.0;
    let period = u32(min(frames_of_patience, LONGEST_WAIT)) + 1u;
    return (page.slow_frames + bitcast<u32>(page.place.x + 3 * page.place.y)) % period == 0u;
}

// Zero if this view has no use for it.
fn key_in_frame(page: ShadowPage) -> u32 {
    if shadows.has_sun != 0u && all(page.light == shadows.lights[SUN].id) {
        let level = u32(page.level - shadows.first_exponent);
        let place = page.place - shadows.sun_levels[level % SUN_LEVELS].eye_page;
        let has_key = level < SUN_LEVELS && all(vec2u(place + (KEY_MIDDLE - 1)) < vec2u(u32(2 * KEY_MIDDLE - 1)));
        return select(0u, key_of(PageName(SUN, 0u, level, place)), has_key);
    }
    for (var light = 1u; light <= shadows.lamp_count; light++) {
        if all(page.light == shadows.lights[light].id) {
            return key_of(PageName(light, page.face, u32(page.level), page.place));
        }
    }
    return 0u;
}

@compute @workgroup_size(CULL_LANES)
fn shadow_review(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= shadows.capacity || shadow_pages[slot].state == PAGE_EMPTY {
        return;
    }
    let page = shadow_pages[slot];
    var state = page.state;
    if state == PAGE_DRAWN || state == PAGE_DRAWN_COARSE {
        state = state_after_report(page);
    }
    let camera = shadows.lights[SUN];
    let to_camera = pin3(camera.eye_high - page.lens.eye_high) + pin3(camera.eye_low - page.lens.eye_low);
    // A lamp's texels have no one width.
    let most_lag = select(LAG_OF_ERROR * shadows.error_texels / page.lens.focal, 0.0, page.lens.perspective != 0u);
    var shift = 0.0;
    if state != PAGE_STALE {
        shift = shift_in(page.lens, to_camera, shadow_map[slot * SHADOW_PAGE_WORDS + FARTHEST_IN_PAGE], most_lag);
    }
    let slow_frames = select(0u, page.slow_frames + 1u, shift > 0.0 && shift < most_lag);
    // A single change shows at once, and a pose that has stopped shows exactly.
    let may_lag = slow_frames > 1u;
    let lag = page.lag + shift;
    if lag > 0.0 && (!may_lag || lag > most_lag || has_turn(page, most_lag / shift)) {
        state = PAGE_STALE;
    }
    shadow_pages[slot].lag = lag;
    shadow_pages[slot].slow_frames = slow_frames;
    shadow_pages[slot].state = state;

    let key = key_in_frame(page);
    var entry = NO_ENTRY;
    if key != 0u {
        entry = entry_for(key);
    }
    shadow_pages[slot].entry = entry + 1u;
    if entry != NO_ENTRY {
        atomicStore(&shadow_table.entries[entry].page, slot + 1u);
        atomicStore(&shadow_table.entries[entry].flags, select(0u, ENTRY_MAY_LAG, may_lag));
        shadow_table.entries[entry].depth_offset = select(-(page.lens.view_from_world * to_camera).z, 0.0, page.lens.perspective != 0u);
    }
}
