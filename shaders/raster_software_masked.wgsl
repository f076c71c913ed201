// The compute rasteriser's alpha test.

struct Mask {
    material: u32,
    // Each corner's texture coordinate and alpha.
    values: mat3x3f,
    // What turns weights across the picture into weights across the triangle.
    corrections: vec3f,
    // Of a pixel.
    uv_area: f32,
}

fn triangle_mask(visible: VisibleCluster, cluster: Cluster, corners: vec3u, twice_the_pixels: f32) -> Mask {
    let coding = attribute_coding(visible.address, cluster);
    let material = material_address(visible, coding, corners.x);
    let uvs = triangle_uvs(cluster, coding, corners, uses_second_uvs(load_map(material, BASE_COLOR_MAP)));
    let values = mat3x3f(
        vec3f(uvs[0], vertex_alpha(cluster, coding, corners.x)),
        vec3f(uvs[1], vertex_alpha(cluster, coding, corners.y)),
        vec3f(uvs[2], vertex_alpha(cluster, coding, corners.z)),
    );
    let products = pin3(vec3f((uvs[1] - uvs[0]) * (uvs[2] - uvs[0]).yx, 0.0));
    let corrections = select(vec3f(levels[corners.x], levels[corners.y], levels[corners.z]), vec3f(1.0), is_parallel(visible));
    return Mask(material, values, corrections, pin(abs(products.x - products.y) / twice_the_pixels));
}

fn passes_mask(mask: Mask, weights: vec3f) -> bool {
    let corrected = pin3(weights * mask.corrections);
    let values = pin3(exact_product(mask.values, corrected) / pin(pin(corrected.x + corrected.y) + corrected.z));
    return is_solid(mask.material, values.xy, mask.uv_area, values.z);
}
