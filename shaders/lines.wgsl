// The lines that lie over the picture, as one premultiplied colour.

const CUT_COLOR = vec4f(0.85, 0.07, 0.02, 1.0);
const INK = vec4f(0.004, 0.004, 0.006, 0.95);
const GRID_COLOR = vec4f(0.4, 0.4, 0.42, 1.0);
// Neighbouring pixels lie across a crease if their normals' cosine is less, and across an outline if each lies so many pixels
// off the other's plane.
const CREASE_COSINE = 0.8;
const OUTLINE_GAP = 2.5;

fn within_picture(pixel: vec2f) -> vec2f {
    return clamp(pixel, vec2f(0.5), vec2f(frame.size) - 0.5);
}

// The marks are a pixel wide, and the line two.
fn is_on_cut(pixel: vec2f) -> bool {
    var marks = 0u;
    for (var corner = 0u; corner < 4u; corner++) {
        let other = within_picture(pixel - vec2f(vec2u(corner & 1u, corner >> 1u)));
        marks |= pixel_counts[2u * pixel_index(texel_at(other)) + 1u];
    }
    return marks != 0u;
}

fn normal_at(pixel: vec2f) -> vec3f {
    return decode_normal(textureLoad(normal_texture, texel_at(pixel), 0).xy);
}

// Of two neighbours, only the nearer one has the line.
fn has_edge_toward(pixel: vec2f, own: Sample, step: vec2f) -> bool {
    let beside = within_picture(pixel + step);
    let other = visibility_at(beside);
    if other.depth == 0u {
        return true;
    }
    let normals = mat2x3f(normal_at(pixel), normal_at(beside));
    let z = frame.lens.near / bitcast<vec2f>(vec2u(own.depth, other.depth));
    let offset = frame.world_from_view * (view_position(frame.lens, beside, z.y) - view_position(frame.lens, pixel, z.x));
    let gaps = abs(offset * normals) * frame.lens.focal / divisor(frame.lens, z.x);
    if min(gaps.x, gaps.y) > OUTLINE_GAP {
        return own.depth > other.depth;
    }
    // Open meshes that meet are mostly the tiles of one surface.
    let instance = instance_of(own.id);
    let are_bodies = instance != instance_of(other.id) && mesh_of(instances[instance]).is_solid != 0u;
    return step.x + step.y > 0.0 && (are_bodies || dot(normals[0], normals[1]) < CREASE_COSINE);
}

fn is_on_edge(pixel: vec2f, own: Sample) -> bool {
    var step = vec2f(1.0, 0.0);
    for (var side = 0u; side < 4u; side++) {
        if has_edge_toward(pixel, own, step) {
            return true;
        }
        step = vec2f(-step.y, step.x);
    }
    return false;
}

fn wire_cover(pixel: vec2f, id: u32) -> f32 {
    let hit = hit_at(pixel, id);
    let pixels = hit.weights * inverseSqrt(hit.weights_dx * hit.weights_dx + hit.weights_dy * hit.weights_dy + 1e-20);
    return saturate(1.0 - min(pixels.x, min(pixels.y, pixels.z)));
}

// Where a pixel's ray meets the grid's plane: x and z from its centre, and the z of view space.
fn on_ground(pixel: vec2f) -> vec3f {
    let start = frame.world_from_view * view_position(frame.lens, pixel, 0.0) - frame.grid_center;
    let ray = frame.world_from_view * view_ray(pixel);
    let z = select(-start.y / ray.y, 0.0, abs(ray.y) < 1e-6);
    return vec3f((start + ray * z).xz, z);
}

// Lines fade before they crowd.
fn ruled_cover(place: vec2f, per_pixel: vec2f, step: f32) -> f32 {
    let pixels = abs(place - round(place / step) * step) / per_pixel;
    let cover = saturate(1.0 - pixels) * saturate(step / per_pixel / 8.0 - 0.4);
    return max(cover.x, cover.y);
}

fn grid_cover(pixel: vec2f, depth: f32) -> f32 {
    let here = on_ground(pixel);
    // A surface that lies in the plane hides it.
    if here.z <= frame.lens.near || depth * (here.z + divisor(frame.lens, here.z) / frame.lens.focal) > frame.lens.near {
        return 0.0;
    }
    let across = on_ground(pixel + vec2f(1.0, 0.0)).xy - here.xy;
    let down = on_ground(pixel + vec2f(0.0, 1.0)).xy - here.xy;
    let per_pixel = max(abs(across), abs(down)) + 1e-6 * frame.grid_step;
    let cover = max(0.25 * ruled_cover(here.xy, per_pixel, frame.grid_step), 0.7 * ruled_cover(here.xy, per_pixel, 10.0 * frame.grid_step));
    return cover * saturate(3.0 - 3.0 * length(here.xy / frame.grid_radius));
}

@fragment
fn lines(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let pixel = place.xy;
    let own = visibility_at(pixel);
    if frame.has_caps != 0u && is_on_cut(pixel) {
        return CUT_COLOR;
    }
    var color = vec4f(0.0);
    if own.depth != 0u && frame.draws_edges != 0u && is_on_edge(pixel, own) {
        color = INK;
    } else if own.depth != 0u && frame.debug_view == VIEW_WIREFRAME && !is_cap(own.id) {
        color = INK * wire_cover(pixel, own.id);
    }
    if frame.grid_radius > 0.0 {
        color = over(GRID_COLOR * grid_cover(pixel, bitcast<f32>(own.depth)), color);
    }
    return color;
}
