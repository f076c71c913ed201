// Adds to the G-buffer what glossy materials have beyond it. It has no room left for that, and the base pass no registers.

@fragment
fn gloss_pass(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let sample = visibility_at(pixel.xy);
    if sample.depth == 0u || is_cap(sample.id) {
        return vec4u();
    }
    let visible = visible_clusters[sample.id / MAX_TRIANGLES];
    let cluster = load_cluster(visible.address);
    let coding = attribute_coding(visible.address, cluster);
    let material = material_address(visible, coding, cluster_triangle(cluster, sample.id % MAX_TRIANGLES).x);
    if (load_material(material).flags & MATERIAL_GLOSSY) == 0u {
        return vec4u();
    }
    return pack_gloss(glossy_surface(hit_at(pixel.xy, sample.id), coding).gloss);
}
