// Rasterises small triangles: a team of lanes to a cluster, a lane to a vertex and then to a triangle.
// The pass defines `BIN`, which sets the size of a team.
//
// A triangle's box is walked in tiles, and only the pixels that it covers are visited. Coverage is decided
// by exact integer edge functions and the top-left rule, as the hardware does. They fit 32 bits because no edge is longer than 128 pixels.

const TEAM_LANES = CLUSTER_LANES[BIN];
const TEAMS = RASTER_LANES / TEAM_LANES;

// In 1/256 of a pixel, from the centre of the first one.
var<workgroup> points: array<vec2i, TEAMS * CLUSTER_VERTICES[BIN]>;
// What is linear across the picture: z for an orthographic camera, and otherwise the depth.
var<workgroup> levels: array<f32, TEAMS * CLUSTER_VERTICES[BIN]>;

// Shadow pages of both kinds are drawn together.
fn is_parallel(visible: VisibleCluster) -> bool {
    return select(ORTHOGRAPHIC, lens_of(view_of(visible)).perspective == 0u, SHADOW_PASS);
}

fn z_of_level(level: f32, visible: VisibleCluster) -> f32 {
    return select(pin(lens_of(view_of(visible)).near * pin(1.0 / level)), select(level, -level, SHADOW_PASS), is_parallel(visible));
}

fn cross_2d(a: vec2i, b: vec2i) -> i32 {
    return a.x * b.y - a.y * b.x;
}

// A pixel on an edge belongs to the triangle only if that is a top or a left edge.
fn least_inside(edge: vec2i) -> i32 {
    return select(1, 0, edge.y < 0 || (edge.y == 0 && edge.x > 0));
}

fn draw_triangle(corners: vec3u, visible: VisibleCluster, cluster: Cluster, id: u32) {
    let flags = visible.materials;
    let a = points[corners.x];
    var b = points[corners.y];
    var c = points[corners.z];
    let area = cross_2d(b - a, c - a);
    let first = max((min(a, min(b, c)) + (PIXEL - 1)) >> vec2u(8u), vec2i(0));
    let last = min(max(a, max(b, c)) >> vec2u(8u), vec2i(frame.size) - 1);
    // With y down, a front face has a negative area.
    let is_back = (area > 0) != ((flags & VISIBLE_MIRRORED) != 0u);
    if area == 0 || any(first > last) || (is_back && (flags & VISIBLE_TWO_SIDED) == 0u && !counts_for_caps(visible)) {
        return;
    }
    let mask = triangle_mask(visible, cluster, select(corners, corners.xzy, area < 0), f32(abs(area)) / f32(PIXEL * PIXEL));
    let level = levels[corners.x];
    var slopes = pin3(vec3f(levels[corners.y] - level, levels[corners.z] - level, 0.0));
    slopes = pin3(slopes * pin(1.0 / f32(abs(area))));
    if area < 0 {
        let swapped = b;
        b = c;
        c = swapped;
        slopes = slopes.yxz;
    }

    // Each edge's function weighs the corner across from it: b, c, a.
    let start = first * PIXEL;
    let least = vec3i(least_inside(a - c), least_inside(b - a), least_inside(c - b));
    let step_x = vec3i(c.y - a.y, a.y - b.y, b.y - c.y) * PIXEL;
    let step_y = vec3i(a.x - c.x, b.x - a.x, c.x - b.x) * PIXEL;
    let at_first = vec3i(cross_2d(a - c, start - c), cross_2d(b - a, start - a), cross_2d(c - b, start - b));
    let edges = edges_of(step_x, step_y);
    var corner = first;
    // One loop for both axes, so that lanes with tall and with wide triangles do not wait for each other.
    loop {
        let at_corner = at_first + (corner.x - first.x) * step_x + (corner.y - first.y) * step_y;
        // Each round of this loop has a pixel for every lane that is still in it.
        for (var left = covered_in_tile(edges, least - at_corner, last - corner); any(left != vec2u(0u)); left = without_first(left)) {
            let offset = first_in_tile(left);
            let weights = at_corner + offset.x * step_x + offset.y * step_y;
            let value = pin(pin(pin(f32(weights.x) * slopes.x) + pin(f32(weights.y) * slopes.y)) + level);
            if (!HAS_SECTIONS || passes_sections(visible, vec2u(corner + offset), z_of_level(value, visible), is_back)) && passes_mask(mask, vec3f(weights.zxy)) {
                write_pixel(pixel_index(vec2u(corner + offset)), select(value, frame.lens.near / value, ORTHOGRAPHIC), id, writes_ids());
            }
        }
        corner = select(vec2i(corner.x + TILE, corner.y), vec2i(first.x, corner.y + TILE), corner.x + TILE > last.x);
        if corner.y > last.y {
            break;
        }
    }
}

@compute @workgroup_size(RASTER_LANES)
fn raster_software(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane_in_group: u32) {
    let team = select(lane_in_group / TEAM_LANES, 0u, TEAMS == 1u);
    let lane = lane_in_group % TEAM_LANES;
    let first_point = team * CLUSTER_VERTICES[BIN];
    let place = folded_index(group) * TEAMS + team;
    // The last group, and a folded dispatch, have spare teams.
    let is_spare = place >= arguments.ranges[BIN].end - arguments.ranges[BIN].first;
    let index = binned(select(place, 0u, is_spare));
    let visible = visible_clusters[index];
    let cluster = load_cluster(visible.address);
    let skin = skin_of(visible);
    let lens = lens_of(view_of(visible));

    let picture_center = (vec2i(frame.size) - 1) * (PIXEL / 2);
    for (var vertex = lane; vertex < cluster.vertex_count && !is_spare; vertex += TEAM_LANES) {
        let position = exact_transform(transform_of(visible), posed_position(cluster, skin, vertex));
        points[first_point + vertex] = vec2i(snap(position, lens)) * (PIXEL / i32(frame.subpixels)) + picture_center;
        levels[first_point + vertex] = select(lens.near * pin(1.0 / position.z), select(position.z, -position.z, SHADOW_PASS), is_parallel(visible));
    }
    workgroupBarrier();

    for (var triangle = lane; triangle < cluster.triangle_count && !is_spare; triangle += TEAM_LANES) {
        draw_triangle(first_point + cluster_triangle(cluster, triangle), visible, cluster, id_to_write(index, triangle, view_of(visible)));
    }
}
