// Copies one pixel's instance and depth into a target of two. A depth texture cannot be copied from in part.

@group(0) @binding(0) var instances: texture_2d<u32>;
@group(0) @binding(1) var depths: texture_depth_2d;

@fragment
fn probe(corner: Corner) -> @location(0) u32 {
    let width = textureDimensions(instances).x;
    let pixel = vec2u(corner.value % width, corner.value / width);
    return select(textureLoad(instances, pixel, 0).x, bitcast<u32>(textureLoad(depths, pixel, 0)), corner.position.x > 1.0);
}
