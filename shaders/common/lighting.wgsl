// Lights a surface. Positions are in the world's axes, from the eye.

// Khronos PBR Neutral: base colours come through unchanged, and highlights roll off toward white.
fn tone_map(exposed: vec3f) -> vec3f {
    const KNEE = 0.76;
    let darkest = min(exposed.r, min(exposed.g, exposed.b));
    let color = exposed - select(0.04, darkest * (1.0 - darkest / 0.16), darkest < 0.08);
    let peak = max(largest(color), KNEE);
    let mapped = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(mapped), color * (mapped / peak), 1.0 / (1.0 + 0.15 * (peak - mapped)));
}

// From the light that reaches the eye to what this run of shading writes.
fn developed(radiance: vec3f) -> vec3f {
    if LINEAR_LIGHT {
        return radiance * frame.exposure;
    }
    return tone_map(radiance * frame.exposure);
}

fn ray_through(pixel: vec2f) -> vec3f {
    return normalize(frame.world_from_view * view_ray(pixel));
}

// Where a surface is lit.
struct Place {
    pixel: vec2f,
    z: f32,
    // The set of the lamps that may reach it.
    lamps: u32,
    // The share of its surroundings that nearby surfaces leave open.
    openness: f32,
}

fn from_lamp(number: u32, own: Reflectance, position: vec3f, z: f32) -> vec3f {
    var beam = beam_at(lamps[number], position);
    if beam.strength == 0.0 || dot(own.base.normal, beam.toward) <= 0.0 {
        return vec3f(0.0);
    }
    if HAS_SHADOWS && number < shadows.lamp_count {
        let shade = shade_of_lamp(number, position, own.base.normal, z, own_error(z));
        beam.strength *= lit_share(shade, position, own.base.normal, beam.toward, z);
    }
    return reflected(own, beam.toward) * lamps[number].color * beam.strength;
}

fn from_lamps(own: Reflectance, position: vec3f, place: Place) -> vec3f {
    var sum = vec3f(0.0);
    var words = lamp_sets[place.lamps];
    var word = 0u;
    var bits = 0u;
    // One loop, so that lanes whose lamps lie in different words do not wait for each other.
    while (words | bits) != 0u {
        if bits == 0u {
            word = firstTrailingBit(words);
            bits = lamp_sets[place.lamps + 1u + word];
            words &= words - 1u;
        }
        sum += from_lamp(32u * word + firstTrailingBit(bits), own, position, place.z);
        bits &= bits - 1u;
    }
    return sum;
}

// How far a surface at this depth may lie from its source.
fn own_error(z: f32) -> f32 {
    return frame.error_per_depth * divisor(frame.lens, z);
}

// What nearby surfaces of the same colour give back of the light that they take (Jimenez et al., "Practical real-time strategies for
// accurate indirect occlusion", 2016).
fn with_bounces(openness: f32, albedo: vec3f) -> vec3f {
    let fit = (((2.0404 * albedo - 0.3324) * openness + (0.6417 - 4.7951 * albedo)) * openness + (2.7552 * albedo + 0.6903)) * openness;
    return clamp(fit, vec3f(openness), vec3f(1.0));
}

// What a lobe mirrors of the surroundings. The rougher it is, the nearer to its normal it looks.
fn mirrored_by(lobe: Lobe, ray: vec3f) -> vec3f {
    let direction = normalize(mix(reflect(ray, lobe.normal), lobe.normal, 0.9 * lobe.roughness * lobe.roughness));
    return lobe.albedo * surroundings(direction, lobe.roughness);
}

// The surface's colour in the picture.
fn shown_color(surface: Surface, own: Reflectance, place: Place) -> vec3f {
    if surface.is_unlit {
        return surface.color.rgb;
    }
    let normal = surface.normal;
    let position = frame.world_from_view * view_position(frame.lens, place.pixel, place.z);

    var radiance = reflected(own, frame.sun_direction) * frame.sun_color;
    if HAS_SHADOWS && shadows.has_sun != 0u && dot(normal, frame.sun_direction) > 0.0 {
        let shade = shade_of_sun(position, normal, place.z, own_error(place.z));
        radiance *= lit_share(shade, position, normal, frame.sun_direction, place.z);
    }
    if HAS_LAMPS {
        radiance += from_lamps(own, position, place);
    }
    var scattered = (own.diffuse + own.sheen_albedo) * surroundings(normal, 1.0);
    var mirrored = mirrored_by(own.base, own.ray);
    if HAS_GLOSS && own.coat.albedo.r > 0.0 {
        mirrored += mirrored_by(own.coat, own.ray);
    }
    if HAS_OCCLUSION && place.openness < surface.occlusion {
        // A map of occlusion has counted the same neighbours.
        let rest = place.openness / surface.occlusion;
        scattered *= with_bounces(rest, own.diffuse);
        mirrored *= with_bounces(rest, own.base.albedo);
    }
    return developed(radiance + (scattered + mirrored) * surface.occlusion + surface.emissive * (1.0 - own.coat.albedo));
}
