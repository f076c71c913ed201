// From the visibility buffer to the textures that later passes and the host read.

@fragment
fn emit_depth(@builtin(position) pixel: vec4f) -> @builtin(frag_depth) f32 {
    return bitcast<f32>(visibility_at(pixel.xy).depth);
}

// Also marks, for each tile, the material bins that it holds.
@fragment
fn emit_material_depth(@builtin(position) pixel: vec4f) -> @builtin(frag_depth) f32 {
    let sample = visibility_at(pixel.xy);
    if sample.depth == 0u {
        return 0.0;
    }
    let bin = material_bin(sample.id);
    let tile = texel_at(pixel.xy) / MATERIAL_TILE;
    let index = tile.y * frame.tiles.x + tile.x;
    if (atomicLoad(&tile_bins_out[index]) & (1u << bin)) == 0u {
        atomicOr(&tile_bins_out[index], 1u << bin);
    }
    return material_depth(bin);
}

@fragment
fn emit_stencil(@builtin(position) pixel: vec4f) {
    if visibility_at(pixel.xy).depth == 0u {
        discard;
    }
}

@fragment
fn emit_velocity(@builtin(position) pixel: vec4f) -> @location(0) vec2f {
    let sample = visibility_at(pixel.xy);
    if sample.depth == 0u {
        return vec2f(0.0);
    }
    return velocity_at(pixel.xy, sample);
}

@fragment
fn emit_instance(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    let sample = visibility_at(pixel.xy);
    if sample.depth == 0u {
        return 0xffffffffu;
    }
    return instance_of(sample.id);
}

@fragment
fn emit_occlusion(@builtin(position) pixel: vec4f) -> @location(0) f32 {
    return select(textureLoad(glow_texture, texel_at(pixel.xy), 0).a, 1.0, visibility_at(pixel.xy).depth == 0u);
}
