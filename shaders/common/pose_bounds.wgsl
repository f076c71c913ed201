// Where a pose may take the vertices in a box or a sphere.
//
// A vertex lies between the places that its joints alone would take it to. That bounds it by the joints that move a cluster or
// a node, and their ranges of weights bound it more tightly: its *sway* has both. See `asset/binding.rs`.

// A mesh that is this many of its radii away is taken to be at one depth.
const FAR_RADII = 8.0;
// A box that more joints move spans most of theirs, so their matrices are not worth loading. From afar, nor are their boxes.
const FEW_SHARES = 8u;
// The loop iterations of one test.
const POSE_STEPS = select(0u, MASK_BITS + MOST_SHARES + 4u, HAS_POSES);

// Around all that one joint moves, in the pose.
struct JointBox {
    low: vec3f,
    // Of the first joint of a mask's bit: how far the others take their vertices from where this one would.
    slack: f32,
    @size(16) high: vec3f,
}

fn load_joint_box(address: u32) -> JointBox {
    let low = table_floats(address);
    return JointBox(low.xyz, low.w, table_floats(address + 1u).xyz);
}

fn box_of_joint(pose: u32, joint: u32) -> JointBox {
    return load_joint_box(pose + POSE_SIZE + 2u * joint);
}

// Around a whole instance.
fn whole_box(mesh: MeshRecord, pose: u32) -> Box {
    if HAS_POSES && pose != 0u {
        return Box(load_pose(pose).center, load_pose(pose).half_size);
    }
    return Box(mesh.center, mesh.half_size);
}

// Half the size of a box after a joint's transform.
fn spread_by(matrix: JointMatrix, half_size: vec3f) -> vec3f {
    return exact_product(linear_part(transpose(JointMatrix(abs(matrix[0]), abs(matrix[1]), abs(matrix[2])))), half_size);
}

// A box's joints. A cluster has them in the pool, counting down, and a node's child in the tables.
struct Shares {
    is_in_pool: bool,
    first: u32,
    // The SWAY_ fields.
    sway: u32,
}

fn share_at(shares: Shares, place: u32) -> u32 {
    if shares.is_in_pool {
        return pool_word(shares.first - place);
    }
    return tables[shares.first + place / 4u][place % 4u];
}

// Exact, since the box also chooses the rasteriser. No sway at all is that of a mesh that moves as a whole.
fn posed_box(box: Box, shares: Shares, address: u32, is_rough: bool) -> Box {
    let pose = load_pose(address);
    if shares.sway == 0u {
        let joint = load_joint(pose.motion, 0u);
        return Box(moved_by(joint, box.center), pin3(spread_by(joint, box.half_size) + pose.rounding));
    }
    let count = field(shares.sway, SWAY_SHARES);
    if count == 0u || (count > FEW_SHARES && is_rough) {
        return Box(pose.center, pose.half_size);
    }
    let half_size = pin3(box.half_size + select(vec3f(0.0), pose.reach, field(shares.sway, SWAY_MORPHS) != 0u));
    // A vertex is where the strongest joint takes it, plus its share of each other joint's difference from that.
    let strongest = share_at(shares, 0u) & 0xffffu;
    let base = load_joint(pose.motion, strongest);
    var middle = base;
    var doubt = vec3f(0.0);
    var low = box_of_joint(address, strongest).low;
    var high = box_of_joint(address, strongest).high;
    for (var place = 1u; place < min(count, MOST_SHARES); place++) {
        let share = share_at(shares, place);
        let own = box_of_joint(address, share & 0xffffu);
        low = min(low, own.low);
        high = max(high, own.high);
        if count > FEW_SHARES {
            continue;
        }
        let ends = vec2f(vec2i(bytes_of(share).zw));
        let difference = plus_joint(load_joint(pose.motion, share & 0xffffu), base, -1.0);
        middle = plus_joint(middle, difference, pin((ends.y + ends.x) * (0.5 / 255.0)));
        let furthest = pin3(abs(moved_by(difference, box.center)) + spread_by(difference, half_size));
        doubt = pin3(doubt + pin3(furthest * pin((ends.y - ends.x) * (0.5 / 255.0))));
    }
    if count <= FEW_SHARES {
        let center = moved_by(middle, box.center);
        let reach = pin3(spread_by(middle, half_size) + doubt);
        low = max(low, pin3(center - reach));
        high = min(high, pin3(center + reach));
    }
    return Box(pin3(0.5 * pin3(low + high)), pin3(pin3(0.5 * pin3(abs(high - low))) + pose.rounding));
}

fn posed_cluster_box(address: u32, pose: u32, is_rough: bool) -> Box {
    if !HAS_POSES || pose == 0u {
        return cluster_box(address);
    }
    var shares = Shares(true, bindings_of(address) - 2u, 0u);
    if has_bindings(address) {
        shares.sway = pool_word(bindings_of(address));
    }
    return posed_box(cluster_box(address), shares, pose, is_rough);
}

fn posed_child_box(child: NodeChild, node: u32, placement: Placement) -> Box {
    let box = Box(child.center, child.half_size);
    if !HAS_POSES || placement.pose == 0u {
        return box;
    }
    return posed_box(box, Shares(false, node + field(child.sway, SWAY_ROWS), child.sway), placement.pose, placement.is_rough);
}

// Of the group that a cluster was simplified from.
fn finer_joint_mask(address: u32, pose: u32) -> u32 {
    if HAS_POSES && pose != 0u && has_bindings(address) {
        return pool_word(bindings_of(address) - 1u);
    }
    return 0u;
}

// Like `deviation`. Masks nest as spheres do, so a group's is still never below that of a finer one.
fn posed_deviation(sphere: vec4f, error: f32, joint_mask: u32, placement: Placement, lens: Lens) -> Deviation {
    if !HAS_POSES || placement.pose == 0u {
        return deviation(sphere, error, placement, lens);
    }
    let pose = load_pose(placement.pose);
    let scale = pin(placement.scale * pose.stretch);
    let view = placement.view_from_grid;
    let radius = depth_radius(pose, view);
    var nearest = pin(exact_transform(view, pose.center).z - radius);
    if lens.perspective != 0u && nearest < FAR_RADII * radius {
        var least = 3e38;
        for (var bits = max(joint_mask, 1u); bits != 0u; bits &= bits - 1u) {
            let joint = firstTrailingBit(bits) * (pose.flags & POSE_JOINTS_PER_BIT);
            let z = exact_transform(view, moved_by(load_joint(pose.motion, joint), sphere.xyz)).z;
            least = min(least, pin(z - pin(box_of_joint(placement.pose, joint).slack * placement.scale)));
        }
        nearest = max(nearest, pin(least - pin(pin(sphere.w + exact_dot(pose.reach, vec3f(1.0))) * scale)));
    }
    return Deviation(pin(error * scale), divisor(lens, max(nearest, lens.near)));
}
