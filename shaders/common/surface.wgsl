// From a pixel of the visibility buffer back to what it shows.

// What the visibility buffer holds at a pixel.
struct Sample {
    @align(8) id: u32,
    // The bits of a float, which order as it does. Zero where nothing was drawn.
    depth: u32,
}

fn visibility_at(pixel: vec2f) -> Sample {
    return visibility[pixel_index(texel_at(pixel))];
}

fn instance_of(id: u32) -> u32 {
    if is_cap(id) {
        return id & ~CAP;
    }
    return visible_clusters[id / MAX_TRIANGLES].instance;
}

fn material_bin(id: u32) -> u32 {
    if is_cap(id) {
        return PLAIN_BIN;
    }
    let flags = visible_clusters[id / MAX_TRIANGLES].materials;
    return select(select(PLAIN_BIN, VERTEX_COLOR_BIN, (flags & VISIBLE_HAS_COLORS) != 0u), MAPPED_BIN, (flags & VISIBLE_HAS_MAPS) != 0u);
}

fn material_address(visible: VisibleCluster, coding: AttributeCoding, vertex: u32) -> u32 {
    var first = visible.materials & VISIBLE_MATERIALS_MASK;
    var material_step = MATERIAL_SIZE;
    if (visible.materials & VISIBLE_STYLED) != 0u {
        let style = load_style(first);
        first = style.materials;
        material_step = style.material_step;
    }
    return first + material_step * cluster_material(coding, vertex);
}

// Exact in a float. Zero is left for the background.
fn material_depth(bin: u32) -> f32 {
    return f32(bin + 1u) / 65536.0;
}

fn linear_part(transform: mat4x3f) -> mat3x3f {
    return mat3x3f(transform[0], transform[1], transform[2]);
}

fn rough_scale(matrix: mat3x3f) -> f32 {
    return largest(max(abs(matrix[0]), max(abs(matrix[1]), abs(matrix[2]))));
}

// The inverse transpose times the determinant: what transforms normals.
fn cofactors(m: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

// On the grid: from the point at a pixel to where the previous frame's pose had it.
fn back_to_previous_pose(pixel: vec2f, id: u32) -> vec3f {
    let visible = visible_clusters[id / MAX_TRIANGLES];
    let pose = select(0u, load_style(style_of(visible)).pose, style_of(visible) != 0u);
    if pose == 0u || (load_pose(pose).flags & POSE_MOVED) == 0u {
        return vec3f(0.0);
    }
    let hit = hit_at(pixel, id);
    var skin = skin_in(pose, visible.address, hit.skin.is_rough);
    skin.motion = load_pose(pose).previous_motion;
    let morphed = corners_at_rest(hit.cluster, hit.corners) + morphing_of_corners(skin, hit.corners).positions;
    return (moved_corners(morphed, blended_corners(skin, hit.corners)) - hit.points) * hit.weights;
}

// How far the point at a pixel has moved across the picture since the previous frame, in pixels.
fn velocity_at(pixel: vec2f, sample: Sample) -> vec2f {
    let position = view_position(frame.lens, pixel, frame.lens.near / bitcast<f32>(sample.depth));
    var previous = (frame.previous_view_from_view * vec4f(position, 1.0)).xyz;
    let visible = visible_clusters[select(sample.id, 0u, is_cap(sample.id)) / MAX_TRIANGLES];
    let instance = instances[visible.instance];
    // A cap stays with its plane.
    var bending = vec3f(0.0);
    if HAS_POSES && !is_cap(sample.id) {
        bending = back_to_previous_pose(pixel, sample.id);
        previous += (frame.previous_view_from_view * vec4f(linear_part(transform_of(visible)) * bending, 0.0)).xyz;
    }
    if (instance.chunk & INSTANCE_MOVED) != 0u && !is_cap(sample.id) {
        let scale = 1.0 / rough_scale(linear_part(transform_of(visible)));
        let linear = linear_part(transform_of(visible)) * scale;
        let on_grid = ((position - visible.translation) * scale) * cofactors(linear) / determinant(linear);
        previous = view_from_grid_before_move(instance) * vec4f(on_grid + bending, 1.0);
    }
    return clamp(pixel - pixel_of(frame.previous_lens, previous) - frame.jitter_motion, vec2f(-60000.0), vec2f(60000.0));
}

// A triangle under a pixel.
struct Hit {
    visible: VisibleCluster,
    cluster: Cluster,
    corners: vec3u,
    // On the grid, in the pose.
    points: mat3x3f,
    skin: Skin,
    // What has moved each corner, if it is posed.
    joints: array<JointMatrix, 3>,
    normal_offsets: mat3x3f,
    // Barycentric, and their changes to the next pixel in x and in y.
    weights: vec3f,
    weights_dx: vec3f,
    weights_dy: vec3f,
    // From the first corner to the others, in view space but not to scale.
    edges: mat2x3f,
    // In view space, toward the side that is seen. Not of unit length.
    face_normal: vec3f,
    is_back: bool,
}

fn corners_at_rest(cluster: Cluster, corners: vec3u) -> mat3x3f {
    return mat3x3f(cluster_position(cluster, corners.x), cluster_position(cluster, corners.y), cluster_position(cluster, corners.z));
}

fn moved_corners(points: mat3x3f, joints: array<JointMatrix, 3>) -> mat3x3f {
    return mat3x3f(vec4f(points[0], 1.0) * joints[0], vec4f(points[1], 1.0) * joints[1], vec4f(points[2], 1.0) * joints[2]);
}

// Meets the pixel's ray with the triangle in view space, which also holds where it crosses the near plane.
fn hit_at(pixel: vec2f, id: u32) -> Hit {
    var hit: Hit;
    hit.visible = visible_clusters[id / MAX_TRIANGLES];
    hit.cluster = load_cluster(hit.visible.address);
    hit.corners = cluster_triangle(hit.cluster, id % MAX_TRIANGLES);
    let transform = transform_of(hit.visible);
    hit.points = corners_at_rest(hit.cluster, hit.corners);
    hit.skin = skin_of(hit.visible);
    if is_posed(hit.skin) {
        let morphed = morphing_of_corners(hit.skin, hit.corners);
        hit.normal_offsets = morphed.normals;
        hit.joints = blended_corners(hit.skin, hit.corners);
        hit.points = moved_corners(hit.points + morphed.positions, hit.joints);
    }
    let on_grid = hit.points[0];
    // In grid steps, so that the world's unit cannot push products out of a float's range.
    let scale = 1.0 / rough_scale(linear_part(transform));
    let linear = linear_part(transform) * scale;
    let first_edge = linear * (hit.points[1] - on_grid);
    let second_edge = linear * (hit.points[2] - on_grid);
    let corner = transform * vec4f(on_grid, 1.0);

    let lens = frame.lens;
    let direction = view_ray(pixel);
    // The ray's point at the corner's depth is close to it, so their difference is precise.
    let offset = (view_position(lens, pixel, corner.z) - corner) * scale;
    let normal = cross(first_edge, second_edge);
    let facing = dot(normal, direction);
    let inverse = select(1.0 / facing, 0.0, facing == 0.0);
    let to_first = cross(second_edge, direction) * inverse;
    let to_second = cross(direction, first_edge) * inverse;
    let pixel_width = divisor(lens, corner.z - dot(offset, normal) * inverse / scale) * scale / lens.focal;

    // Snapping lets a pixel's centre lie just outside its triangle.
    let shares = vec2f(dot(offset, to_first), dot(offset, to_second));
    let weights = max(vec3f(1.0 - shares.x - shares.y, shares), vec3f(0.0));
    hit.weights = weights / (weights.x + weights.y + weights.z);
    hit.weights_dx = vec3f(-to_first.x - to_second.x, to_first.x, to_second.x) * pixel_width;
    hit.weights_dy = vec3f(-to_first.y - to_second.y, to_first.y, to_second.y) * pixel_width;
    hit.edges = mat2x3f(first_edge, second_edge);
    hit.face_normal = select(normal, -normal, facing > 0.0);
    let flags = hit.visible.materials;
    hit.is_back = (flags & VISIBLE_TWO_SIDED) != 0u && (facing > 0.0) != ((flags & VISIBLE_MIRRORED) != 0u);
    return hit;
}
