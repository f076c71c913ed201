// Clusters through the hardware's pipeline: an instance of the draw to a cluster.

struct Varyings {
    @builtin(position) @invariant position: vec4f,
    @location(0) z: f32,
    @location(1) @interpolate(flat) id: u32,
    @location(2) @interpolate(flat) nearest: f32,
    // The visible cluster, if there are sections.
    @location(3) @interpolate(flat) index: u32,
}

// Of z. It is the near distance, so that w is of a sane size whatever the world's unit. The sun has no near plane.
fn depth_unit(lens: Lens) -> f32 {
    return select(lens.near, 1.0, SHADOW_PASS && lens.perspective == 0u);
}

fn cluster_corner(visible: VisibleCluster, cluster: Cluster, number: u32) -> u32 {
    let corner = select(number % 3u, 2u - number % 3u, (visible.materials & VISIBLE_MIRRORED) != 0u);
    return cluster_triangle(cluster, number / 3u)[corner];
}

fn varyings(number: u32, place: u32) -> Varyings {
    let index = binned(place);
    let visible = visible_clusters[index];
    let cluster = load_cluster(visible.address);
    let triangle = number / 3u;
    if triangle >= cluster.triangle_count {
        return Varyings(vec4f(0.0, 0.0, -1.0, 1.0), 0.0, 0u, 0.0, 0u);
    }
    let position = exact_transform(transform_of(visible), posed_position(cluster, skin_of(visible), cluster_corner(visible, cluster, number)));

    let lens = lens_of(view_of(visible));
    let unit = depth_unit(lens);
    let z = pin(position.z / unit);
    let w = select(1.0, z, lens.perspective != 0u);
    var pixel = pin3(vec3f(snap(position, lens) / frame.subpixels * w, 0.0)).xy;
    if z < 1.0 && lens.perspective != 0u {
        pixel = position.xy * (lens.focal / lens.near);
    }
    let clip = pin3(vec3f(pixel * frame.viewport_scale, 0.0)).xy + pin3(vec3f(frame.viewport_shift * w, 0.0)).xy;
    // A pinhole's near plane clips. Parallel rays have no far plane to scale z by, so they discard.
    let clip_z = select(0.5, 1.0, lens.perspective != 0u);
    return Varyings(vec4f(clip, clip_z, w), z, id_to_write(index, triangle, view_of(visible)), visible.nearest / unit, select(0u, index, HAS_SECTIONS));
}

@vertex
fn cluster_vertex(@builtin(vertex_index) number: u32, @builtin(instance_index) place: u32) -> Varyings {
    return varyings(number, place);
}

// Of a see-through surface, whose z is in units of the near distance. A decal may lie in the very surface that it is on.
fn is_layer_hidden(pixel: vec2f, z: f32) -> bool {
    let span = kept_span(pixel, frame.lens);
    let is_cut_away = z * frame.lens.near < span.enters || z * frame.lens.near > span.leaves;
    return is_cut_away || (z < 1.0 && frame.lens.perspective == 0u) || 1.00002 / z < bitcast<f32>(visibility_at(pixel).depth);
}
