// Fills the G-buffer, one material bin at a time.
//
// Each tile that holds the bin is drawn at the bin's material depth, so that the depth test leaves
// just its pixels.

@vertex
fn tile_vertex(@builtin(vertex_index) number: u32) -> @builtin(position) vec4f {
    let tile = number / 6u;
    if (tile_bins[tile] & (1u << shaded_bin)) == 0u {
        return vec4f(0.0, 0.0, -1.0, 1.0);
    }
    let place = vec2u(tile % frame.tiles.x, tile / frame.tiles.x);
    return vec4f(tile_corner(place, MATERIAL_TILE, number % 6u), material_depth(shaded_bin), 1.0);
}

struct GBuffer {
    // Base colour and metallic.
    @location(0) albedo: vec4f,
    // The world's normal and roughness.
    @location(1) normal: vec4f,
    // Emitted light and occlusion. Attached only if a material has either.
    @location(2) glow: vec4f,
}

fn g_buffer(hit: Hit, draft: Draft) -> GBuffer {
    let surface = finish_surface(hit, draft);
    return GBuffer(
        vec4f(surface.color.rgb, surface.metallic),
        vec4f(encode_normal(surface.normal), surface.roughness, select(1.0, UNLIT_MARK, surface.is_unlit)),
        vec4f(surface.emissive, surface.occlusion),
    );
}

// A warm colour that few materials have, and a little different for each instance.
fn cap_at(pixel: vec2f, instance: u32) -> GBuffer {
    let shade = unpack4x8unorm(scramble(instance));
    let color = mix(vec3f(0.62, 0.2, 0.1), vec3f(0.7, 0.42, 0.14), shade.x) * (0.7 + 0.3 * shade.y);
    let normal = frame.sections[kept_span(pixel, frame.lens).entrance].xyz * frame.lens.view_from_world;
    return GBuffer(vec4f(color, 0.0), vec4f(encode_normal(normal), 0.9, 1.0), vec4f(0.0, 0.0, 0.0, 1.0));
}

fn plain_at(pixel: vec2f) -> GBuffer {
    if HAS_SECTIONS && is_cap(visibility_at(pixel).id) {
        return cap_at(pixel, instance_of(visibility_at(pixel).id));
    }
    let hit = hit_at(pixel, visibility_at(pixel).id);
    return g_buffer(hit, draft_surface(hit, attribute_coding(hit.visible.address, hit.cluster)));
}

@fragment
fn base_plain(@builtin(position) pixel: vec4f) -> GBuffer {
    return plain_at(pixel.xy);
}

// With no other bin in the frame, there is nothing to sort, and no material depth is emitted.
@fragment
fn base_only_plain(@builtin(position) pixel: vec4f) -> GBuffer {
    if visibility_at(pixel.xy).depth == 0u {
        discard;
    }
    return plain_at(pixel.xy);
}

@fragment
fn base_vertex_color(@builtin(position) pixel: vec4f) -> GBuffer {
    let hit = hit_at(pixel.xy, visibility_at(pixel.xy).id);
    let coding = attribute_coding(hit.visible.address, hit.cluster);
    var draft = draft_surface(hit, coding);
    draft.surface.color *= vertex_colors(hit, coding);
    return g_buffer(hit, draft);
}

@fragment
fn base_mapped(@builtin(position) pixel: vec4f) -> GBuffer {
    // This shader asks for tiles, so the depth test comes only after it.
    let sample = visibility_at(pixel.xy);
    if sample.depth == 0u || material_bin(sample.id) != MAPPED_BIN {
        return GBuffer();
    }
    let hit = hit_at(pixel.xy, sample.id);
    return g_buffer(hit, mapped_surface(hit, attribute_coding(hit.visible.address, hit.cluster)));
}
