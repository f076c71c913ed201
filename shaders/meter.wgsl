// Chooses the exposure from a grid of the G-buffer's pixels, as if nothing shaded them. So shadows and occlusion do not change it.

const LANES_ACROSS = 16u;
const SAMPLES_ACROSS = 4u;
// A picture that is full of surfaces is brightened until their mean is this, and any is darkened toward the second.
const DIM = 0.135;
const BRIGHT = 0.6;
const EXPOSURES = vec2f(0.7, 3.0);

// The sum of the logarithms of brightness, and their count.
var<workgroup> sums: array<vec2f, LANES_ACROSS * LANES_ACROSS>;

fn sample_at(texel: vec2u) -> vec2f {
    let facing = textureLoad(normal_texture, texel, 0);
    let normal = decode_normal(facing.xy);
    let light = surroundings(normal, 1.0) + frame.sun_color * saturate(dot(normal, frame.sun_direction)) / PI;
    let brightness = dot(textureLoad(albedo_texture, texel, 0).rgb * light, vec3f(0.2126, 0.7152, 0.0722));
    // Neither the background nor what is unlit counts.
    return select(vec2f(0.0), vec2f(log2(brightness + 0.01), 1.0), facing.a > 0.5);
}

@compute @workgroup_size(LANES_ACROSS, LANES_ACROSS)
fn meter(@builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    const ACROSS = LANES_ACROSS * SAMPLES_ACROSS;
    var sum = vec2f(0.0);
    for (var sample = 0u; sample < SAMPLES_ACROSS * SAMPLES_ACROSS; sample++) {
        let place = id.xy * SAMPLES_ACROSS + vec2u(sample % SAMPLES_ACROSS, sample / SAMPLES_ACROSS);
        sum += sample_at((2u * place + 1u) * frame.size / (2u * ACROSS));
    }
    sums[lane] = sum;
    workgroupBarrier();

    if lane == 0u {
        for (var other = 1u; other < LANES_ACROSS * LANES_ACROSS; other++) {
            sum += sums[other];
        }
        let mean = exp2(sum.x / max(sum.y, 1.0));
        let covered = sum.y / f32(ACROSS * ACROSS);
        // A dark thing before a background is meant to look dark, and a few samples say little.
        let brighter = mix(1.0, clamp(DIM / mean, 1.0, EXPOSURES.y), smoothstep(0.6, 0.95, covered));
        let darker = mix(1.0, clamp(BRIGHT / mean, EXPOSURES.x, 1.0), smoothstep(0.0, 0.05, covered));
        metered = frame.exposure * brighter * darker;
    }
}
