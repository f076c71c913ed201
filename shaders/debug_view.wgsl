// Shows the renderer's workings in place of the lit picture. Colours here are sRGB-encoded.

fn label_color(label: u32) -> vec3f {
    return 0.2 + 0.8 * unpack4x8unorm(scramble(label)).rgb;
}

fn label_view(hit: Hit, sample: Sample) -> vec3f {
    let visible = hit.visible;
    let coding = attribute_coding(visible.address, hit.cluster);
    // A copy, since Metal cannot bitcast the member, which it packs.
    let corner = hit.cluster.corner;
    // Not the address, which depends on the order in which pages arrived.
    let name = bitcast<vec3u>(corner);
    let cluster = scramble(scramble(scramble(name.x) + name.y) + name.z) + coding.material;
    switch frame.debug_view {
        case VIEW_TRIANGLES: { return label_color(scramble(cluster) + sample.id % MAX_TRIANGLES); }
        case VIEW_CLUSTERS: { return label_color(cluster); }
        case VIEW_INSTANCES: { return label_color(visible.instance); }
        case VIEW_LOD: { return heat(f32(field(coding.material, MATERIAL_LEVEL)) / 12.0); }
        case VIEW_RASTER: { return select(vec3f(0.95, 0.5, 0.15), vec3f(0.2, 0.55, 0.95), (visible.materials & VISIBLE_SOFTWARE) != 0u); }
        // Small assets share slots.
        case VIEW_PAGES: { return label_color(scramble(mesh_of(instances[visible.instance]).page_table) + visible.address / PAGE_WORDS); }
        default: { return label_color(material_address(visible, coding, hit.corners.x)); }
    }
}

fn uv_view(hit: Hit) -> vec3f {
    let uvs = triangle_uvs(hit.cluster, attribute_coding(hit.visible.address, hit.cluster), hit.corners, false);
    return vec3f(fract(uvs * hit.weights), 0.0);
}

fn debug_color(pixel: vec2f, sample: Sample) -> vec3f {
    let normal = decode_normal(textureLoad(normal_texture, texel_at(pixel), 0).xy);
    switch frame.debug_view {
        case VIEW_ALBEDO: { return srgb_from_linear(textureLoad(albedo_texture, texel_at(pixel), 0).rgb); }
        case VIEW_NORMALS: { return 0.5 + 0.5 * normal; }
        // White at the near plane and black 2^20 times as far, with a band for each doubling.
        case VIEW_DEPTH: {
            let doublings = -log2(bitcast<f32>(sample.depth));
            return vec3f(saturate(1.0 - doublings / 20.0) * (1.0 - 0.4 * fract(doublings)));
        }
        // Grey at rest, and saturated at 16 pixels a frame.
        case VIEW_VELOCITY: { return vec3f(saturate(0.5 + velocity_at(pixel, sample) / 32.0), 0.5); }
        case VIEW_OVERDRAW: { return heat((f32(pixel_counts[pixel_index(texel_at(pixel))]) - 1.0) / 7.0); }
        default: {}
    }
    // A light at the eye keeps the shape readable.
    let light = 0.6 + 0.4 * abs((frame.lens.view_from_world * normal).z);
    if is_cap(sample.id) {
        return select(vec3f(0.5), label_color(instance_of(sample.id)), frame.debug_view == VIEW_INSTANCES) * light;
    }
    let hit = hit_at(pixel, sample.id);
    if frame.debug_view == VIEW_UVS {
        return uv_view(hit);
    }
    return label_view(hit, sample) * light;
}

@fragment
fn debug_view(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let sample = visibility_at(pixel.xy);
    var color = vec4f(0.0, 0.0, 0.0, select(1.0, 0.0, frame.is_transparent != 0u));
    if sample.depth != 0u {
        color = vec4f(linear_from_srgb(debug_color(pixel.xy, sample)), 1.0);
    }
    return for_target(with_lines(pixel.xy, color));
}
