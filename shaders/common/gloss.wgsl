// From a triangle under a pixel to what its material has beyond metallic and roughness.

struct Glossy {
    gloss: Gloss,
    // The share of it that is glass, and how deep that is, in its mesh's units.
    transmission: f32,
    thickness: f32,
}

fn glossy_surface(hit: Hit, coding: AttributeCoding) -> Glossy {
    var coat = draft_surface(hit, coding);
    let material = load_material(coat.material);
    var record = load_gloss(coat.material + MATERIAL_GLOSS);
    var transmission = material.transmission;
    for (var slots = material.flags & GLOSS_MAPS_MASK; HAS_GLOSS && slots != 0u; slots &= slots - 1u) {
        let slot = firstTrailingBit(slots);
        let found = read_map(hit, coding, load_map(coat.material, slot));
        switch slot {
            case TRANSMISSION_MAP: { transmission *= found.texel.r; }
            case THICKNESS_MAP: { record.thickness *= found.texel.g; }
            case SPECULAR_MAP: { record.specular *= found.texel.a; }
            case SPECULAR_COLOR_MAP: { record.reflectance *= linear_from_srgb(found.texel.rgb); }
            case COAT_MAP: { record.coat *= found.texel.r; }
            case COAT_ROUGHNESS_MAP: { record.coat_roughness *= found.texel.g; }
            case COAT_NORMAL_MAP: { coat = with_normal_map(coat, hit, coding, found, record.coat_normal_scale, 1.0); }
            case SHEEN_COLOR_MAP: { record.sheen *= linear_from_srgb(found.texel.rgb); }
            default: { record.sheen_roughness *= found.texel.a; }
        }
    }
    coat.surface.roughness = record.coat_roughness;
    let top = finish_surface(hit, coat);
    let f0 = min(record.reflectance, vec3f(1.0)) * record.specular;
    return Glossy(Gloss(f0, record.specular, record.sheen, record.sheen_roughness, top.normal, record.coat, top.roughness), transmission, record.thickness);
}
