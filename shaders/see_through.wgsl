// Shades blended and transmissive surfaces, in any order (McGuire and Bavoil, "Weighted blended
// order-independent transparency", 2013). What passes through all layers is exact. Their own colours
// are averaged, with more weight on the nearer ones.

struct Layer {
    // The weighted colour, and the weight.
    @location(0) color: vec4f,
    // Minus the logarithm of what passes: of red, green and blue, and as the weights count it.
    @location(1) density: vec4f,
}

// Their product must leave room for a sum in half floats.
const BRIGHTEST_LAYER = select(1.0, 1000.0, LINEAR_LIGHT);
const MOST_WEIGHT_DOUBLINGS = select(10.0, 4.0, LINEAR_LIGHT);

@fragment
fn see_through(in: Varyings, @builtin(front_facing) is_front: bool) -> Layer {
    if !is_front && (visible_clusters[in.id / MAX_TRIANGLES].materials & VISIBLE_TWO_SIDED) == 0u {
        discard;
    }
    if is_layer_hidden(in) {
        discard;
    }
    let hit = hit_at(in.position.xy, in.id);
    let draft = mapped_surface(hit, attribute_coding(hit.visible.address, hit.cluster));
    let surface = finish_surface(hit, draft);
    let material = load_material(draft.material);
    var alpha = saturate(surface.color.a);
    if (material.flags & MATERIAL_BLENDS) == 0u {
        alpha = select(0.0, 1.0, alpha >= material.present_from);
    }
    // Where it is solid, it is in the visibility buffer. A cluster may hold other materials, if some have changed since the bake.
    if alpha == 0.0 || (material.flags & MATERIAL_SEE_THROUGH) == 0u || (visibility_at(in.position.xy).id == in.id && visibility_at(in.position.xy).depth != 0u) {
        discard;
    }

    let z = in.z * frame.lens.near;
    let color = alpha * clamp(shown_color(surface, material.transmission, Place(in.position.xy, z, lamps_before_solid(in.position.xy), 1.0)), vec3f(0.0), vec3f(BRIGHTEST_LAYER));
    let fresnel = mix(0.04, max(1.0 - surface.roughness, 0.04), fifth_power(1.0 - abs(dot(surface.normal, ray_through(in.position.xy)))));
    let passing = max(1.0 - alpha + alpha * material.transmission * (1.0 - surface.metallic) * (1.0 - fresnel) * surface.color.rgb, vec3f(1e-4));
    let cover = clamp(max(1.0 - dot(passing, vec3f(1.0 / 3.0)), largest(color)), 1e-3, 0.999);
    let weight = exp2(clamp(6.0 * log2(frame.focus / z), -4.0, MOST_WEIGHT_DOUBLINGS));
    return Layer(vec4f(color, cover) * weight, -log2(vec4f(passing, 1.0 - cover)));
}
