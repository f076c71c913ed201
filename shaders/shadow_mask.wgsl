// How much of the sun reaches the host's surfaces.

@fragment
fn shadow_mask(@builtin(position) pixel: vec4f) -> @location(0) f32 {
    let z = receiver_z(pixel.xy);
    if !HAS_SHADOWS || shadows.has_sun == 0u || z <= 0.0 {
        return 1.0;
    }
    // They are in no page, so they cannot shade themselves, and their normal does not matter.
    return shade_of_sun(frame.world_from_view * view_position(frame.lens, pixel.xy, z), frame.sun_direction, z, 0.0).lit_share;
}
