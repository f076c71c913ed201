// One triangle over the whole target. The instance's number is a value for the fragment shader.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) value: u32,
}

@vertex
fn cover(@builtin(vertex_index) corner: u32, @builtin(instance_index) value: u32) -> Corner {
    return Corner(vec4f(4.0 * vec2f(vec2u(corner & 1u, corner >> 1u)) - 1.0, 0.0, 1.0), value);
}
