// Shades blended and transmissive surfaces, in any order (McGuire and Bavoil, "Weighted blended
// order-independent transparency", 2013). What passes through all layers is exact. Their own colours
// are averaged, with more weight on the nearer ones. How they shift and blur what is behind them adds up, in any order too.

struct Layer {
    // The weighted colour, and the weight.
    @location(0) color: vec4f,
    // Minus the logarithm of what passes: of red, green and blue, and as the weights count it.
    @location(1) density: vec4f,
    // In pixels: how far it shifts what is behind it; and the square of its blur, in BLUR_UNITs. Attached only if a material does either.
    @location(2) bend: vec4f,
}

struct LayerVaryings {
    @builtin(position) @invariant position: vec4f,
    @location(0) z: f32,
    @location(1) @interpolate(flat) id: u32,
    // How long one of the mesh's units is in the world.
    @location(2) @interpolate(flat) unit: f32,
}

// The fragment stage has no binding left for the instances.
@vertex
fn layer_vertex(@builtin(vertex_index) number: u32, @builtin(instance_index) place: u32) -> LayerVaryings {
    let own = varyings(number, place);
    let instance = instances[visible_clusters[binned(place)].instance];
    let linear = linear_of(instance);
    let step = linear.scale * pow(max(abs(determinant(linear.matrix * (1.0 / linear.scale))), 1e-12), 1.0 / 3.0);
    return LayerVaryings(own.position, own.z, own.id, step * mesh_of(instance).steps_per_unit);
}

// How far across the picture a ray has moved when it leaves the glass.
fn refracted_shift(pixel: vec2f, z: f32, path: vec3f) -> vec2f {
    let exit = view_position(frame.lens, pixel, z) + frame.lens.view_from_world * path;
    let within = clamp(pixel_of(frame.lens, exit), vec2f(0.5), vec2f(frame.size) - 0.5);
    // What stands before the glass does not show in it.
    return select(within - pixel, vec2f(0.0), bitcast<f32>(visibility_at(within).depth) > frame.lens.near / z);
}

// In pixels. What is behind is taken to be a fixed share further away: by its own depth, its outlines would stay sharp.
fn frosted_blur(roughness: f32, inverse_ior: f32) -> f32 {
    const FURTHER = 0.35;
    let focal = select(frame.whole_size.y, frame.lens.focal, frame.lens.perspective != 0u);
    return roughness * roughness * (1.0 - inverse_ior) * FURTHER * focal;
}

// Their product must leave room for a sum in half floats.
const BRIGHTEST_LAYER = select(1.0, 1000.0, LINEAR_LIGHT);
const MOST_WEIGHT_DOUBLINGS = select(10.0, 4.0, LINEAR_LIGHT);

@fragment
fn see_through(in: LayerVaryings, @builtin(front_facing) is_front: bool) -> Layer {
    if !is_front && (visible_clusters[in.id / MAX_TRIANGLES].materials & VISIBLE_TWO_SIDED) == 0u {
        discard;
    }
    if is_layer_hidden(in.position.xy, in.z) {
        discard;
    }
    let hit = hit_at(in.position.xy, in.id);
    let coding = attribute_coding(hit.visible.address, hit.cluster);
    let draft = mapped_surface(hit, coding);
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
    let ray = ray_through(in.position.xy);
    let glossy = glossy_surface(hit, coding);
    let own = reflectance_of(surface, glossy.gloss, glossy.transmission, ray);
    let place = Place(in.position.xy, z, lamps_before_solid(in.position.xy), 1.0);
    let color = alpha * clamp(shown_color(surface, own, place), vec3f(0.0), vec3f(BRIGHTEST_LAYER));

    // The front has counted the whole way through.
    let depth = select(glossy.thickness * in.unit, 0.0, hit.is_back);
    let glass = load_gloss(draft.material + MATERIAL_GLOSS);
    let passing = max(1.0 - alpha + alpha * own.passing * exp2(-glass.absorption * depth), vec3f(1e-4));
    let through_glass = alpha * glossy.transmission / max(1.0 - alpha + alpha * glossy.transmission, 1e-6);
    var shift = vec2f(0.0);
    if depth > 0.0 {
        shift = refracted_shift(in.position.xy, z, refract(ray, surface.normal, glass.inverse_ior) * depth);
    }
    let blur = min(frosted_blur(surface.roughness, glass.inverse_ior) / f32(BLUR_UNIT), 100.0);

    let cover = clamp(max(1.0 - dot(passing, vec3f(1.0 / 3.0)), largest(color)), 1e-3, 0.999);
    let weight = exp2(clamp(6.0 * log2(frame.focus / z), -4.0, MOST_WEIGHT_DOUBLINGS));
    return Layer(vec4f(color, cover) * weight, -log2(vec4f(passing, 1.0 - cover)), vec4f(shift, blur * blur, 0.0) * through_glass);
}
