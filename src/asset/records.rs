//! How each record of the directory is stored.

use glam::{IVec3, Vec3};

use super::bytes::{Short, Stored, stored_as, stored_fields, stored_options};
use super::cluster::GridBox;
use super::directory::{BakedMesh, Child, Grid, Group, Page, Sphere};
use super::texture::Texture;
use crate::camera::{Camera, Projection};
use crate::error::Fault;
use crate::light::{Light, LightKind};
use crate::mesh::{Alpha, Map, Material, Node, Wrap};
use crate::spatial::Bounds;

const GROUP_CHILD: u32 = 1 << 31;

stored_fields!(Bounds: min, max);
stored_fields!(
    Material: name, base_color, metallic, roughness, emissive, alpha, transmission, double_sided, unlit, normal_scale,
    occlusion_strength, base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map
);
stored_fields!(Map: image, uses_second_uvs, transform, wrap, nearest);
stored_fields!(Texture: side, bytes, checksum);
stored_fields!(Node: name, parent, transform, mesh, light, camera);
stored_fields!(Light: kind, color, position, direction, range);
stored_fields!(Camera: eye, target, up, projection, near);
stored_fields!(Grid: origin, step, frame, span);
stored_fields!(BakedMesh: grid, source_triangles, has_colors, root);
stored_fields!(Group: page, cluster_count, triangle_count, level, bounds, sphere, error);
stored_fields!(Page: bytes, checksum, groups, dependencies);
stored_options!(Map, Light, Camera);

stored_as!(Vec3, [f32; 3], Vec3::to_array, Vec3::from);
stored_as!(Sphere, [f32; 4], |sphere| sphere.to_array(), Sphere::from);
stored_as!(
    Wrap,
    u8,
    |&wrap| match wrap {
        Wrap::Repeat => 0,
        Wrap::Clamp => 1,
        Wrap::Mirror => 2,
    },
    checked | code | choice(code.into(), [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror])
);
stored_as!(
    GridBox,
    [[Short; 3]; 2],
    |bounds| [bounds.min, bounds.max.wrapping_sub(bounds.min)].map(|part| part.to_array().map(Short)),
    |parts| {
        let [min, size] = parts.map(|part| IVec3::from(part.map(|value| value.0)));
        GridBox { min, max: min.wrapping_add(size) }
    }
);
stored_as!(
    Child,
    u32,
    |&child| match child {
        Child::Node(node) => node,
        Child::Group(group) => group | GROUP_CHILD,
    },
    |word| if word & GROUP_CHILD == 0 { Child::Node(word) } else { Child::Group(word & !GROUP_CHILD) }
);
stored_as!(
    Alpha,
    [f32; 2],
    |&alpha| match alpha {
        Alpha::Opaque => [0.0; 2],
        Alpha::Mask(cutoff) => [1.0, cutoff],
        Alpha::Blend => [2.0, 0.0],
    },
    checked | [kind, cutoff] | choice(kind.into(), [Alpha::Opaque, Alpha::Mask(cutoff), Alpha::Blend])
);
stored_as!(
    LightKind,
    [f32; 3],
    |&kind| match kind {
        LightKind::Point => [0.0; 3],
        LightKind::Spot { inner_angle, outer_angle } => [1.0, inner_angle, outer_angle],
        LightKind::Directional => [2.0, 0.0, 0.0],
    },
    checked | [kind, inner_angle, outer_angle] | {
        choice(kind.into(), [LightKind::Point, LightKind::Spot { inner_angle, outer_angle }, LightKind::Directional])
    }
);
stored_as!(
    Projection,
    [f64; 2],
    |&projection| match projection {
        Projection::Perspective { fov_y } => [0.0, fov_y],
        Projection::Orthographic { height } => [1.0, height],
    },
    checked
        | [kind, size]
        | choice(kind, [Projection::Perspective { fov_y: size }, Projection::Orthographic { height: size }])
);

fn choice<T, const N: usize>(code: f64, choices: [T; N]) -> Option<T> {
    choices.into_iter().zip(0u8..).find(|&(_, number)| f64::from(number) == code).map(|(choice, _)| choice)
}

#[cfg(test)]
#[test]
fn an_unknown_choice_is_refused() {
    assert!(matches!(Wrap::pull(&mut &[2][..]), Ok(Wrap::Mirror)) && Wrap::pull(&mut &[3][..]).is_err());
    assert!([3.0, 0.5, f32::NAN].iter().all(|&kind| Alpha::pull(&mut bytemuck::bytes_of(&[kind, 0.0])).is_err()));
}
