// Marks the pixels along which sections cut triangles: a workgroup to a visible cluster, and a lane to a triangle.
//
// It goes by the triangles and not by the picture, so that a plan of open walls, which cover no pixel, has its lines too.

// In pixels: how far behind a surface a line still shows. A pixel's centre lies beside the line, and its surface may be steep.
const DEPTH_TOLERANCE = 4.0;

// `shares` is a range along a line. This is the part of it where a value that is linear along the line is not above zero.
fn narrowed(shares: vec2f, at_start: f32, at_end: f32) -> vec2f {
    if at_start > 0.0 && at_end > 0.0 {
        return vec2f(1.0, 0.0);
    }
    let crossing = at_start / select(at_start - at_end, 1.0, at_start == at_end);
    return vec2f(select(shares.x, max(shares.x, crossing), at_start > 0.0), select(shares.y, min(shares.y, crossing), at_end > 0.0));
}

fn beyond(plane: vec4f, point: vec3f) -> f32 {
    return dot(plane, vec4f(point, 1.0)) - SECTION_SLACK * divisor(frame.lens, point.z) / frame.lens.focal;
}

// The part of a cut that lies in the picture, and that the other planes keep.
fn shown_shares(start: vec3f, end: vec3f, own_plane: u32) -> vec2f {
    let lens = frame.lens;
    var shares = narrowed(vec2f(0.0, 1.0), lens.near - start.z, lens.near - end.z);
    let sides = half_size().xyxy / lens.focal;
    let at_start = vec4f(start.xy, -start.xy) - sides * divisor(lens, start.z);
    let at_end = vec4f(end.xy, -end.xy) - sides * divisor(lens, end.z);
    for (var side = 0u; side < 4u; side++) {
        shares = narrowed(shares, at_start[side], at_end[side]);
    }
    for (var number = 0u; number < frame.section_count; number++) {
        if number != own_plane {
            shares = narrowed(shares, beyond(frame.sections[number], start), beyond(frame.sections[number], end));
        }
    }
    return shares;
}

// Nothing can hide what lies on a plane that faces the eye.
fn mark_line(start: vec3f, end: vec3f, can_be_hidden: bool) {
    let lens = frame.lens;
    let first = pixel_of(lens, start);
    let way = pixel_of(lens, end) - first;
    let steps = ceil(min(max(abs(way.x), abs(way.y)), f32(max(frame.size.x, frame.size.y))));
    for (var step = 0.0; step <= steps; step += 1.0) {
        let share = step / max(steps, 1.0);
        let index = pixel_index(texel_at(clamp(first + way * share, vec2f(0.0), vec2f(frame.size) - 0.5)));
        let z = select(mix(start.z, end.z, share), 1.0 / mix(1.0 / start.z, 1.0 / end.z, share), lens.perspective != 0u);
        let nearer = z - DEPTH_TOLERANCE * divisor(lens, z) / lens.focal;
        if !can_be_hidden || bitcast<f32>(visibility[index].depth) * nearer <= lens.near {
            atomicStore(&pixel_counts_out[2u * index + 1u], 1u);
        }
    }
}

fn mark_cut(corners: mat3x3f, number: u32) {
    let plane = frame.sections[number];
    let distances = vec3f(beyond(plane, corners[0]), beyond(plane, corners[1]), beyond(plane, corners[2]));
    let is_cut = distances > vec3f(0.0);
    if all(is_cut) || !any(is_cut) {
        return;
    }
    // The corner that is alone on its side, and the others.
    let order = (select(select(0u, 1u, is_cut.x == is_cut.z), 2u, is_cut.x == is_cut.y) + vec3u(0u, 1u, 2u)) % 3u;
    let alone = distances[order.x];
    let start = mix(corners[order.x], corners[order.y], alone / (alone - distances[order.y]));
    let end = mix(corners[order.x], corners[order.z], alone / (alone - distances[order.z]));
    let shares = shown_shares(start, end, number);
    if shares.x <= shares.y {
        mark_line(mix(start, end, shares.x), mix(start, end, shares.y), !faces_eye(plane, frame.lens));
    }
}

@compute @workgroup_size(CULL_LANES)
fn mark_cuts(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if folded_index(group) >= visible_count() {
        return;
    }
    let visible = visible_clusters[folded_index(group)];
    let transform = transform_of(visible);
    let skin = skin_of(visible);
    if (lie_of(posed_cluster_box(visible.address, skin.pose, skin.is_rough), transform, frame.lens) & ON_SECTION) == 0u {
        return;
    }
    let cluster = load_cluster(visible.address);
    for (var triangle = lane; triangle < cluster.triangle_count; triangle += CULL_LANES) {
        let vertices = cluster_triangle(cluster, triangle);
        let corners = mat3x3f(
            transform * vec4f(posed_position(cluster, skin, vertices.x), 1.0),
            transform * vec4f(posed_position(cluster, skin, vertices.y), 1.0),
            transform * vec4f(posed_position(cluster, skin, vertices.z), 1.0),
        );
        for (var number = 0u; number < frame.section_count; number++) {
            mark_cut(corners, number);
        }
    }
}
