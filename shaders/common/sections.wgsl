// Planes that cut the scene open, and the caps of the solids that they cut.
//
// What all planes keep is convex, so each pixel's ray has one span in it. The ray enters within a solid if, from there on, it
// leaves more solids than it enters. So the rasterisers count back faces up and front faces down, for every solid that a plane
// toward the eye may cut. Unlike a look at the nearest face, that also holds where solids touch or overlap.
//
// A pixel has two words for that. The first sums the count, and above it the instances, which cancel likewise. The second
// has the nearest back face's depth and instance; once the caps are drawn, it marks the line of a cut instead.

const COUNT_BITS = 4u;
// In a pixel's id, with the instance below it.
const CAP = 0x80000000u;
// In pixels. A face that lies in a plane is kept whole, whichever way it rounds.
const SECTION_SLACK = 1.0 / 64.0;

fn is_cap(id: u32) -> bool {
    return id >= CAP;
}

// The bits that hold any instance's number.
fn instance_mask() -> u32 {
    return ~0u >> countLeadingZeros(frame.instance_count | 1u);
}

// In z.
struct KeptSpan {
    enters: f32,
    leaves: f32,
    // The plane that it enters by.
    entrance: u32,
}

fn kept_span(pixel: vec2f, lens: Lens) -> KeptSpan {
    let across = pin2(pixel - half_size());
    var span = KeptSpan(-3e38, 3e38, 0u);
    for (var number = 0u; number < frame.section_count; number++) {
        let plane = section_plane(number, lens);
        let products = pin2(plane.xy * across);
        let aside = pin(pin(pin(products.x + products.y) - SECTION_SLACK) * pin(1.0 / lens.focal));
        // The distance beyond the plane is `start` plus `slope` times z.
        let start = pin(plane.w + select(aside, 0.0, lens.perspective != 0u));
        let slope = pin(plane.z + select(0.0, aside, lens.perspective != 0u));
        if abs(slope) < 1e-12 {
            span.leaves = select(span.leaves, -3e38, start > 0.0);
            continue;
        }
        let z = pin(-start * pin(1.0 / slope));
        if slope > 0.0 {
            span.leaves = min(span.leaves, z);
        } else if z > span.enters {
            span.enters = z;
            span.entrance = number;
        }
    }
    return span;
}

fn may_show_cap(span: KeptSpan) -> bool {
    return frame.lens.near <= span.enters && span.enters <= span.leaves;
}

// Whether rays can enter by a plane.
fn faces_eye(plane: vec4f, lens: Lens) -> bool {
    return select((plane.z < 0.0), (plane.w > 0.0), lens.perspective != 0u);
}

// How a box lies: wholly beyond a plane that faces the eye, or beyond another; and on one that faces the eye, or on any.
const BEFORE_ENTRANCE = 1u;
const PAST_EXIT = 2u;
const ON_ENTRANCE = 4u;
const ON_SECTION = 8u;

fn lie_of(box: Box, view_from_grid: mat4x3f, lens: Lens) -> u32 {
    let hull = hull_of(box, view_from_grid);
    let furthest = pin3(abs(hull.center) + exact_sum(abs(hull.x), abs(hull.y), abs(hull.z)));
    let margin = pin(pin(divisor(lens, furthest.z) * pin(1.0 / lens.focal)) + pin(4.0 * ROUNDING * pin(largest(furthest + abs(view_from_grid[3])))));
    var lie = 0u;
    // Exact, since all tests of one instance must agree on whether its faces are counted.
    for (var number = 0u; number < frame.section_count; number++) {
        let plane = section_plane(number, lens);
        let beyond = pin(exact_dot(plane.xyz, hull.center) + plane.w);
        let sides = abs(vec3f(exact_dot(plane.xyz, hull.x), exact_dot(plane.xyz, hull.y), exact_dot(plane.xyz, hull.z)));
        let reach = pin(exact_dot(sides, vec3f(1.0)) + margin);
        if beyond > reach {
            lie |= select(PAST_EXIT, BEFORE_ENTRANCE, faces_eye(plane, lens));
        } else if beyond >= -reach {
            lie |= ON_SECTION | select(0u, ON_ENTRANCE, faces_eye(plane, lens));
        }
    }
    return lie;
}

// What the sections make of a box within an instance.
struct Cut {
    is_gone: bool,
    // Its instance's faces are counted, so none may be culled for being hidden, or for facing away.
    is_capped: bool,
    has_line: bool,
}

// A see-through stand-in for an instance's materials makes it a ghost, which is hollow.
fn has_body(instance: Instance) -> bool {
    let address = chunk_of(instance).style;
    let is_ghost = address != 0u && load_style(address).material_step == 0u && (load_material(load_style(address).materials).flags & MATERIAL_SEE_THROUGH) != 0u;
    return mesh_of(instance).is_solid != 0u && !is_ghost;
}

fn cut_of(box: Box, instance: Instance, placement: Placement, lens: Lens) -> Cut {
    if !HAS_SECTIONS {
        return Cut();
    }
    let own = lie_of(box, placement.view_from_grid, lens);
    var is_capped = false;
    if !SHADOW_PASS && frame.has_caps != 0u && has_body(instance) {
        let whole = lie_of(whole_box(mesh_of(instance), placement.pose), placement.view_from_grid, lens);
        is_capped = (whole & (ON_ENTRANCE | BEFORE_ENTRANCE | PAST_EXIT)) == ON_ENTRANCE;
    }
    let is_gone = (own & BEFORE_ENTRANCE) != 0u || ((own & PAST_EXIT) != 0u && !is_capped);
    return Cut(is_gone, is_capped, !SHADOW_PASS && (own & ON_SECTION) != 0u);
}

// A visible cluster has no bit to spare but the last of its `nearest`, which is a bound with a wider margin than that.
fn with_capped_bit(nearest: f32, is_capped: bool) -> f32 {
    return select(nearest, bitcast<f32>((bitcast<u32>(nearest) & ~1u) | u32(is_capped)), HAS_SECTIONS);
}

fn counts_for_caps(visible: VisibleCluster) -> bool {
    return HAS_SECTIONS && !SHADOW_PASS && (bitcast<u32>(visible.nearest) & 1u) != 0u;
}
