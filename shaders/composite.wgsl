// Lays the finished picture into the host's target and depth buffer.

struct Composite {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

fn composite_at(place: vec2f) -> Composite {
    let pixel = place - vec2f(frame.target_origin);
    let depth = bitcast<f32>(visibility_at(pixel).depth);
    if depth == 0.0 && frame.host_depth.keeps_background != 0u {
        discard;
    }
    let host = frame.host_depth;
    let z = frame.lens.near / depth;
    let host_depth = select(host.offset + host.slope * z, host.offset / z + host.slope, frame.lens.perspective != 0u);
    // The sky lies on the far plane, so it shows only where the host has drawn nothing.
    return Composite(textureLoad(picture_texture, texel_at(pixel), 0), select(saturate(host_depth), host.far, depth == 0.0));
}

@fragment
fn composite(@builtin(position) place: vec4f) -> @location(0) vec4f {
    return composite_at(place.xy).color;
}

@fragment
fn composite_with_depth(@builtin(position) place: vec4f) -> Composite {
    return composite_at(place.xy);
}
