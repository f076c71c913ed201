//! Materials as the renderer takes them, and the texture coordinates that go with them.

use glam::{Affine2, Vec2};

use crate::asset::cluster::encode_uv;
use crate::mesh::{Alpha, Material, Model};

pub(super) struct Materials {
    pub materials: Vec<Material>,
    /// For each material and each set of texture coordinates: what to apply to them, or none if no map uses them.
    uv_transforms: Vec<[Option<Affine2>; 2]>,
}

impl Materials {
    pub fn of(model: &Model) -> Self {
        let mut materials = model.materials.clone();
        let has_vertex_alpha = model.meshes.iter().flat_map(|mesh| &mesh.colors).any(|color| color[3] < 255);
        let uv_transforms = materials.iter_mut().map(|material| {
            let varies =
                has_vertex_alpha || material.base_color_map.is_some_and(|map| model.images[map.image].may_have_alpha());
            material.alpha = match material.alpha {
                Alpha::Mask(cutoff) if cutoff <= 0.0 || (!varies && material.base_color[3] >= cutoff) => Alpha::Opaque,
                Alpha::Blend if !varies && material.base_color[3] >= 1.0 => Alpha::Opaque,
                alpha => alpha,
            };
            [false, true].map(|second| take_transform(material, second))
        });
        Self { uv_transforms: uv_transforms.collect(), materials }
    }

    /// Coordinates that no map uses become zero, so that their seams cost nothing.
    pub fn encode_uvs(&self, material: u16, uvs: [Option<&[f32; 2]>; 2]) -> [i32; 4] {
        let encode = |set: usize| {
            let transform = self.uv_transforms[usize::from(material)][set];
            transform.map_or([0; 2], |transform| {
                encode_uv(transform.transform_point2(uvs[set].copied().map_or(Vec2::ZERO, Vec2::from)).into())
            })
        };
        let ([u, v], [s, t]) = (encode(0), encode(1));
        [u, v, s, t]
    }
}

/// Moves the first map's transform out of the maps, to be applied to the coordinates before they
/// are rounded. Quantised files keep the coordinates' scale there.
fn take_transform(material: &mut Material, second: bool) -> Option<Affine2> {
    let mut maps = material.maps_mut().into_iter().flatten().filter(|map| map.uses_second_uvs == second).peekable();
    let first = Some(maps.peek()?.transform).filter(|first| first.inverse().is_finite()).unwrap_or(Affine2::IDENTITY);
    maps.for_each(|map| {
        map.transform = if map.transform == first { Affine2::IDENTITY } else { map.transform * first.inverse() }
    });
    Some(first)
}
