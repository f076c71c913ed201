// Fills the G-buffer, one material bin at a time. `step` is the bin.
//
// Each tile that holds the bin is drawn at the bin's material depth, so that the depth test leaves
// just its pixels.

@vertex
fn tile_vertex(@builtin(vertex_index) number: u32) -> @builtin(position) vec4f {
    let tile = number / 6u;
    if (tile_bins[tile] & (1u << step)) == 0u {
        return vec4f(0.0, 0.0, -1.0, 1.0);
    }
    // The bits are the x and the y of a quad's six corners.
    let corner = (vec2u(0x32u, 0x2cu) >> vec2u(number % 6u)) & vec2u(1u);
    let pixel = min((vec2u(tile % frame.tiles.x, tile / frame.tiles.x) + corner) * MATERIAL_TILE, frame.size);
    return vec4f((vec2f(pixel) / half_size() - 1.0) * vec2f(1.0, -1.0), material_depth(step), 1.0);
}

struct GBuffer {
    // Base colour and metallic.
    @location(0) albedo: vec4f,
    // The world's normal and roughness.
    @location(1) normal: vec4f,
}

fn shade(hit: Hit, coding: AttributeCoding, tint: vec3f) -> GBuffer {
    let material = (hit.visible.materials & VISIBLE_MATERIALS_MASK) + MATERIAL_SIZE * cluster_material(coding, hit.corners.x);
    let factors = table_floats(material + 1u);

    let normals = mat3x3f(cluster_normal(coding, hit.corners.x), cluster_normal(coding, hit.corners.y), cluster_normal(coding, hit.corners.z));
    let linear = linear_part(transform_of(hit.visible));
    var normal = cofactors(linear * (1.0 / rough_scale(linear))) * (normals * hit.weights);
    // Mirroring turns the cofactors inside out.
    normal = select(normal, -normal, hit.is_back != ((hit.visible.materials & VISIBLE_MIRRORED) != 0u));
    normal = select(normal, hit.face_normal - vec3f(0.0, 0.0, 1e-9), all(normal == vec3f(0.0)));

    // A normal that turns fast from pixel to pixel would sparkle, so it widens the highlight instead
    // (Kaplanyan et al., "Filtering distributions of normals for shading antialiasing", 2016).
    let turn_x = normals * hit.weights_dx;
    let turn_y = normals * hit.weights_dy;
    let spread = min(0.3 * (dot(turn_x, turn_x) + dot(turn_y, turn_y)), 0.18);
    let alpha = factors.y * factors.y;
    let roughness = sqrt(sqrt(alpha * alpha + spread));

    let in_world = normal * frame.lens.view_from_world;
    return GBuffer(vec4f(table_floats(material).rgb * tint, factors.x), vec4f(encode_normal(in_world), roughness, 1.0));
}

@fragment
fn base_plain(@builtin(position) pixel: vec4f) -> GBuffer {
    let hit = hit_at(pixel.xy, visibility_at(pixel.xy).x);
    return shade(hit, attribute_coding(hit.visible.address, hit.cluster), vec3f(1.0));
}

@fragment
fn base_vertex_color(@builtin(position) pixel: vec4f) -> GBuffer {
    let hit = hit_at(pixel.xy, visibility_at(pixel.xy).x);
    let coding = attribute_coding(hit.visible.address, hit.cluster);
    let colors = mat3x3f(
        linear_from_srgb(cluster_color(coding, hit.corners.x).rgb),
        linear_from_srgb(cluster_color(coding, hit.corners.y).rgb),
        linear_from_srgb(cluster_color(coding, hit.corners.z).rgb),
    );
    return shade(hit, coding, colors * hit.weights);
}
