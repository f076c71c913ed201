// Lists the leaves of the instance hierarchy that a pass must look into, a lane to a leaf.
//
// In the main pass a workgroup has a branch, and a layer of the dispatch a view. Leaves that seem hidden are set aside
// in a second list, and the post pass takes those.

const LISTED = 0u;
const SET_ASIDE = 1u;
const TESTED = 2u;
const INSTANCES_SET_ASIDE = 3u;

var<workgroup> tallies: array<atomic<u32>, 4>;
// Where the workgroup's share of each list starts.
var<workgroup> firsts: array<u32, 2>;

// For a box along the world's axes. The large parts cancel first, as for a chunk.
fn place_node(center_high: vec3f, center_low: vec3f, lens: Lens) -> Placement {
    let from_eye = pin3(center_high - lens.eye_high) + pin3(center_low - lens.eye_low);
    let axes = lens.view_from_world;
    return Placement(mat4x3f(axes[0], axes[1], axes[2], exact_product(axes, from_eye)), 1.0, false, 0u, false);
}

// The lane's leaf and view, as in a queue's entry, or zero.
fn leaf_of_lane(branch: u32, view: u32, lane: u32) -> u32 {
    if branch >= frame.branch_count {
        return 0u;
    }
    if cull_pass == POST_PASS {
        let place = (view * frame.branch_count + branch) * CULL_LANES + lane;
        if place >= min(atomicLoad(&counters.leaves_set_aside), frame.leaves_capacity) {
            return 0u;
        }
        return atomicLoad(&lists[frame.leaves_start + frame.leaves_capacity + place]);
    }
    if lane >= branches[branch].count {
        return 0u;
    }
    if lane == 0u {
        atomicAdd(&tallies[TESTED], 1u);
    }
    let lens = lens_of(view);
    let placement = place_node(branches[branch].center_high, branches[branch].center_low, lens);
    let area = footprint(Box(vec3f(0.0), branches[branch].half_size), placement.view_from_grid, lens);
    return select(0u, entry_owner(branches[branch].children[lane], view), area.on_screen);
}

@compute @workgroup_size(CULL_LANES)
fn hierarchy_cull(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if lane <= INSTANCES_SET_ASIDE {
        atomicStore(&tallies[lane], 0u);
    }
    workgroupBarrier();

    let owner = leaf_of_lane(folded_index(group), group.z, lane);
    var is_listed = false;
    var is_set_aside = false;
    if owner != 0u {
        let leaf = entry_instance(Entry(owner, 0u));
        let view = entry_view(Entry(owner, 0u));
        let lens = lens_of(view);
        let placement = place_node(leaves[leaf].center_high, leaves[leaf].center_low, lens);
        let box = Box(vec3f(0.0), leaves[leaf].half_size);
        let area = footprint(box, placement.view_from_grid, lens);
        var lie = 0u;
        if HAS_SECTIONS {
            lie = lie_of(box, placement.view_from_grid, lens);
        }
        let is_kept = area.on_screen && (lie & (BEFORE_ENTRANCE | PAST_EXIT)) == 0u;
        let may_be_capped = !SHADOW_PASS && (lie & ON_ENTRANCE) != 0u;
        is_listed = is_kept && (may_be_capped || !is_hidden(box, area, Instance(), placement, lens, view, cull_pass));
        is_set_aside = is_kept && !is_listed && cull_pass == MAIN_PASS;
        atomicAdd(&tallies[TESTED], 1u + select(0u, leaves[leaf].count, is_listed));
        atomicAdd(&tallies[INSTANCES_SET_ASIDE], select(0u, leaves[leaf].count, is_set_aside));
    }
    var slot = 0u;
    if is_listed || is_set_aside {
        slot = atomicAdd(&tallies[select(SET_ASIDE, LISTED, is_listed)], 1u);
    }
    workgroupBarrier();

    if lane == 0u && atomicLoad(&tallies[TESTED]) != 0u {
        firsts[LISTED] = atomicAdd(&counters.leaves[cull_pass], atomicLoad(&tallies[LISTED]));
        firsts[SET_ASIDE] = atomicAdd(&counters.leaves_set_aside, atomicLoad(&tallies[SET_ASIDE]));
        atomicAdd(&counters.instances_set_aside, atomicLoad(&tallies[INSTANCES_SET_ASIDE]));
        atomicAdd(&counters.instances_tested, atomicLoad(&tallies[TESTED]));
    }
    workgroupBarrier();

    // What does not fit is dropped, and the counters show it.
    let list = select(SET_ASIDE, LISTED, is_listed);
    if (is_listed || is_set_aside) && firsts[list] + slot < frame.leaves_capacity {
        atomicStore(&lists[frame.leaves_start + list * frame.leaves_capacity + firsts[list] + slot], owner);
    }
}
