// From a triangle under a pixel to its surface.

fn vertex_colors(hit: Hit, coding: AttributeCoding) -> vec4f {
    if (hit.cluster.streams & CLUSTER_HAS_COLORS) == 0u {
        return vec4f(1.0);
    }
    let colors = array(cluster_color(coding, hit.corners.x), cluster_color(coding, hit.corners.y), cluster_color(coding, hit.corners.z));
    let linear = mat3x3f(linear_from_srgb(colors[0].rgb), linear_from_srgb(colors[1].rgb), linear_from_srgb(colors[2].rgb));
    return vec4f(linear * hit.weights, dot(vec3f(colors[0].a, colors[1].a, colors[2].a), hit.weights));
}

// A surface whose normal is still in view space and on the triangle's front.
struct Draft {
    surface: Surface,
    material: u32,
    // How fast the normal turns from pixel to pixel.
    spread: f32,
}

fn posed_normal(morphed: vec3f, skin: Skin, joints: JointMatrix) -> vec3f {
    let normal = cofactors(turn_of(joints, skin)) * morphed;
    return normal * inverseSqrt(max(dot(normal, normal), 1e-30));
}

fn corner_normals(hit: Hit, coding: AttributeCoding) -> mat3x3f {
    let normals = mat3x3f(cluster_normal(coding, hit.corners.x), cluster_normal(coding, hit.corners.y), cluster_normal(coding, hit.corners.z));
    if is_posed(hit.skin) {
        let morphed = normals + hit.normal_offsets;
        return mat3x3f(posed_normal(morphed[0], hit.skin, hit.joints[0]), posed_normal(morphed[1], hit.skin, hit.joints[1]), posed_normal(morphed[2], hit.skin, hit.joints[2]));
    }
    return normals;
}

fn normal_in_view(hit: Hit, on_grid: vec3f) -> vec3f {
    let linear = linear_part(transform_of(hit.visible));
    let normal = cofactors(linear * (1.0 / rough_scale(linear))) * on_grid;
    // Mirroring turns the cofactors inside out.
    return select(normal, -normal, (hit.visible.materials & VISIBLE_MIRRORED) != 0u);
}

// All but its vertex colours and maps.
fn draft_surface(hit: Hit, coding: AttributeCoding) -> Draft {
    let address = material_address(hit.visible, coding, hit.corners.x);
    let material = load_material(address);
    let normals = corner_normals(hit, coding);
    var normal = normal_in_view(hit, normals * hit.weights);
    normal = select(normal, select(1.0, -1.0, hit.is_back) * (hit.face_normal - vec3f(0.0, 0.0, 1e-9)), all(normal == vec3f(0.0)));

    var surface = Surface(material.base_color, material.metallic, material.roughness, normal, vec3f(0.0), 1.0, false);
    if (hit.visible.materials & VISIBLE_STYLED) != 0u {
        surface.color *= vec4f(load_style(hit.visible.materials & VISIBLE_MATERIALS_MASK).tint, 1.0);
    }
    if HAS_GLOW {
        surface.emissive = material.emissive;
        surface.is_unlit = (material.flags & MATERIAL_UNLIT) != 0u;
    }
    let turn_x = normals * hit.weights_dx;
    let turn_y = normals * hit.weights_dy;
    return Draft(surface, address, min(0.3 * (dot(turn_x, turn_x) + dot(turn_y, turn_y)), 0.18));
}

fn finish_surface(hit: Hit, draft: Draft) -> Surface {
    var surface = draft.surface;
    // A normal that turns fast would sparkle, so it widens the highlight instead (Kaplanyan et al.,
    // "Filtering distributions of normals for shading antialiasing", 2016).
    let alpha = surface.roughness * surface.roughness;
    surface.roughness = min(sqrt(sqrt(alpha * alpha + draft.spread)), 1.0);
    surface.normal = select(1.0, -1.0, hit.is_back) * direction_of(surface.normal * frame.lens.view_from_world);
    return surface;
}

// Safe for vectors whose squared length would leave a float's range.
fn direction_of(vector: vec3f) -> vec3f {
    return normalize(vector / largest(abs(vector)));
}

// For a mesh without tangents. They come from the triangle's own mapping, so they fit it at every level of detail.
fn tilted(normal: vec3f, edges: mat2x3f, uv_edges: mat2x2f, tilt: vec3f) -> vec3f {
    let side = sign(determinant(uv_edges));
    let along_u = edges * vec2f(uv_edges[1].y, -uv_edges[0].y) * side;
    let along_v = edges * vec2f(-uv_edges[1].x, uv_edges[0].x) * side;
    let unit = direction_of(normal);
    let across = cross(unit, along_u);
    if all(across == vec3f(0.0)) {
        return unit;
    }
    let bitangent = direction_of(across);
    // Green points to the image's top, where v is less.
    return cross(bitangent, unit) * tilt.x + bitangent * select(tilt.y, -tilt.y, dot(bitangent, along_v) > 0.0) + unit * tilt.z;
}

// Vectors of view space, in a space whose angles and lengths are true.
fn unskewed(vectors: mat2x3f) -> mat2x3f {
    if frame.lens.is_skewed != 0u {
        return frame.world_from_view * vectors;
    }
    return vectors;
}

fn tilted_in_view(normal: vec3f, edges: mat2x3f, uv_edges: mat2x2f, tilt: vec3f) -> vec3f {
    let is_skewed = frame.lens.is_skewed != 0u;
    let result = tilted(select(normal, normal * frame.lens.view_from_world, is_skewed), unskewed(edges), uv_edges, tilt);
    return select(result, result * frame.world_from_view, is_skewed);
}

// The mesh's own tangent, with its bitangent's sign. Zero unless all three corners have one.
fn given_tangent(hit: Hit, coding: AttributeCoding) -> vec4f {
    let first_bit = tangent_bit(hit.cluster, coding);
    if first_bit == 0xffffffffu {
        return vec4f(0.0);
    }
    let corners = hit.corners;
    let tangents = mat3x4f(cluster_tangent(coding, first_bit, corners.x), cluster_tangent(coding, first_bit, corners.y), cluster_tangent(coding, first_bit, corners.z));
    var tangent = tangents * hit.weights;
    if is_posed(hit.skin) {
        let joints = hit.joints[0] * hit.weights.x + hit.joints[1] * hit.weights.y + hit.joints[2] * hit.weights.z;
        tangent = vec4f(turn_of(joints, hit.skin) * tangent.xyz, tangent.w);
    }
    return select(tangent, vec4f(0.0), tangents[0].w * tangents[1].w * tangents[2].w == 0.0);
}

// A map under a pixel.
struct MapSample {
    texel: vec4f,
    // From the triangle's first corner to the others.
    uv_edges: mat2x2f,
}

fn read_map(hit: Hit, coding: AttributeCoding, map: MapRecord) -> MapSample {
    return read_map_at(hit, map, triangle_uvs(hit.cluster, coding, hit.corners, uses_second_uvs(map)));
}

fn read_map_at(hit: Hit, map: MapRecord, uvs: mat3x2f) -> MapSample {
    let uv_edges = map.linear * mat2x2f(uvs[1] - uvs[0], uvs[2] - uvs[0]);
    let uv = map.linear * uvs[0] + map.offset + uv_edges * hit.weights.yz;
    return MapSample(filtered(map, uv, uv_edges * hit.weights_dx.yz, uv_edges * hit.weights_dy.yz), uv_edges);
}

// `share` is how much of the tilt applies.
fn with_normal_map(draft: Draft, hit: Hit, coding: AttributeCoding, found: MapSample, scale: f32, share: f32) -> Draft {
    var result = draft;
    let stored = found.texel.rgb * 2.0 - 1.0;
    let tilt = vec3f(stored.xy * (scale * share), max(stored.z, 0.05));
    let tangent = given_tangent(hit, coding);
    var normal = vec3f(0.0);
    if tangent.w != 0.0 {
        normal = corner_normals(hit, coding) * hit.weights;
    }
    let across = cross(normal, tangent.xyz);
    if dot(across, across) > 1e-6 {
        // On the grid, where the map was made: an instance that is stretched stretches the relief too.
        let frame_on_grid = mat3x3f(normalize(cross(across, normal)), normalize(across) * sign(tangent.w), normalize(normal));
        result.surface.normal = normal_in_view(hit, frame_on_grid * tilt);
    } else {
        result.surface.normal = tilted_in_view(draft.surface.normal, hit.edges, found.uv_edges, tilt);
    }
    // Averaging shortens normals that disagree (Toksvig, "Mipmapping normal maps", 2005).
    result.spread += saturate(0.97 - length(stored)) * abs(scale);
    return result;
}

// How much of the base colour is paint (see `asset/paint.rs`), from 0 to 1.
fn paint_share(hit: Hit, coding: AttributeCoding) -> f32 {
    let corners = hit.corners;
    let code = 255.0 * min(vertex_alpha(hit.cluster, coding, corners.x), min(vertex_alpha(hit.cluster, coding, corners.y), vertex_alpha(hit.cluster, coding, corners.z)));
    let linear = linear_part(transform_of(hit.visible));
    let step_length = length(unskewed(mat2x3f(linear[0], linear[1]))[0] * (1.0 / rough_scale(linear)));
    let edges = unskewed(hit.edges);
    let footprint = sqrt(length(cross(edges * hit.weights_dx.yz, edges * hit.weights_dy.yz))) / step_length;
    return select(smoothstep(PAINT_ONSET, 1.0, footprint * exp2(-code / PAINT_CODES_PER_OCTAVE)), 1.0, code < 0.5);
}

// With vertex colours and the maps that the G-buffer holds.
fn mapped_surface(hit: Hit, coding: AttributeCoding) -> Draft {
    var draft = draft_surface(hit, coding);
    var surface = draft.surface;
    let material = load_material(draft.material);
    let colors = select(vertex_colors(hit, coding), vec4f(1.0), (material.flags & MATERIAL_OVERRIDES) != 0u);
    var slots = material.flags & BASE_MAPS_MASK;
    var paint = 0.0;
    if (material.flags & MATERIAL_PAINTED) == 0u {
        surface.color *= colors;
    } else {
        paint = paint_share(hit, coding);
    }
    if paint == 1.0 {
        surface.color *= vec4f(colors.rgb, 1.0);
        slots = 0u;
    }
    let first_uvs = triangle_uvs(hit.cluster, coding, hit.corners, false);
    // One loop, so that the filter is compiled once.
    for (; slots != 0u; slots &= slots - 1u) {
        let slot = firstTrailingBit(slots);
        let map = load_map(draft.material, slot);
        var uvs = first_uvs;
        if uses_second_uvs(map) {
            uvs = triangle_uvs(hit.cluster, coding, hit.corners, true);
        }
        let found = read_map_at(hit, map, uvs);
        let texel = found.texel;
        if slot == BASE_COLOR_MAP {
            surface.color *= vec4f(mix(linear_from_srgb(texel.rgb), colors.rgb, paint), texel.a);
        } else if slot == METALLIC_ROUGHNESS_MAP {
            surface.metallic *= texel.b;
            surface.roughness *= texel.g;
        } else if slot == NORMAL_MAP {
            draft = with_normal_map(draft, hit, coding, found, material.normal_scale, 1.0 - paint);
            surface.normal = draft.surface.normal;
        } else if slot == OCCLUSION_MAP {
            surface.occlusion = mix(1.0, texel.r, material.occlusion_strength * (1.0 - paint));
        } else {
            surface.emissive *= linear_from_srgb(texel.rgb);
        }
    }
    draft.surface = surface;
    return draft;
}
