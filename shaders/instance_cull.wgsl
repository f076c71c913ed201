// Tests each instance's box, and seeds the node queue with the roots of those that may be seen.
// The dispatch has a layer for each view. `step` is the pass. The post pass tests again those that the main pass held to be hidden.

var<workgroup> seed_count: atomic<u32>;
var<workgroup> first_seed: u32;
var<workgroup> hidden_lanes: array<atomic<u32>, CULL_LANES / 32u>;

@compute @workgroup_size(CULL_LANES)
fn instance_cull(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = folded_index(group) * CULL_LANES + lane;
    let bit = 1u << (lane % 32u);
    let exists = index < frame.instance_count && field(frame.views, group.z, 1u) != 0u;
    if lane % 32u == 0u {
        atomicStore(&hidden_lanes[lane / 32u], 0u);
        atomicStore(&seed_count, 0u);
    }
    workgroupBarrier();

    var root = 0u;
    var seed = 0u;
    if exists && (step == MAIN_PASS || (hidden_instances[index / 32u] & bit) != 0u) && instances[index].chunk != 0u {
        let instance = instances[index];
        let mesh = mesh_address(instance);
        let box = Box(table_floats(mesh).xyz, table_floats(mesh + 1u).xyz);
        let shape = shape_of(instance);
        let lens = lens_of(group.z);
        let area = footprint(box, place(instance, shape, lens).view_from_grid, lens);
        if area.on_screen {
            if is_hidden(box, area, instance, shape, lens, step) {
                atomicOr(&hidden_lanes[lane / 32u], bit);
            } else {
                root = node_word(mesh_links(instance).x, 0xffu);
                seed = atomicAdd(&seed_count, 1u);
            }
        }
    }
    workgroupBarrier();

    if lane == 0u {
        first_seed = reserve(NODE_QUEUE + step, atomicLoad(&seed_count));
        publish(NODE_QUEUE + step, atomicLoad(&seed_count));
    }
    if exists && lane % 32u == 0u && step == MAIN_PASS && !SHADOW_PASS {
        hidden_instances[index / 32u] = atomicLoad(&hidden_lanes[lane / 32u]);
    }
    workgroupBarrier();

    if root != 0u {
        push(NODE_QUEUE + step, first_seed + seed, vec2u(entry_owner(index, group.z), root));
    }
}
