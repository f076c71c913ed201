// What the compute rasteriser does about alpha for solid clusters: nothing.

fn triangle_mask(visible: VisibleCluster, cluster: Cluster, corners: vec3u, twice_the_pixels: f32) -> u32 {
    return 0u;
}

fn passes_mask(mask: u32, weights: vec3f) -> bool {
    return true;
}
