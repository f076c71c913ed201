// A line around the selected instances, from the picture of instance numbers.

@group(0) @binding(0) var instances: texture_2d<u32>;
// A bit for each instance.
@group(0) @binding(1) var<storage> selected: array<u32>;

const COLOR = vec4f(1.0, 0.62, 0.1, 1.0);

fn is_selected(pixel: vec2i) -> bool {
    let instance = textureLoad(instances, clamp(pixel, vec2i(0), vec2i(textureDimensions(instances)) - 1), 0).x;
    let word = instance / 32u;
    return word < arrayLength(&selected) && ((selected[word] >> (instance % 32u)) & 1u) != 0u;
}

@fragment
fn outline(corner: Corner) -> @location(0) vec4f {
    let pixel = vec2i(corner.position.xy);
    let here = is_selected(pixel);
    let is_edge = here != is_selected(pixel + vec2i(1, 0)) || here != is_selected(pixel - vec2i(1, 0))
        || here != is_selected(pixel + vec2i(0, 1)) || here != is_selected(pixel - vec2i(0, 1));
    return select(vec4f(0.0), COLOR, is_edge);
}
