//! Materials as the renderer takes them, and the texture coordinates that go with them.

use glam::{Affine2, Vec2};

use crate::asset::cluster::encode_uv;
use crate::mesh::{Alpha, Map, MapRole, Material, Mesh, Model, Opacity, Wrap};

/// How far an atlas's coordinates may stray beyond its image.
const UV_SLACK: f32 = 0.01;

pub(super) struct Materials {
    pub materials: Vec<Material>,
    /// For each material: whether its vertices hold [paint](crate::asset::paint).
    pub is_painted: Vec<bool>,
    /// For each material: whether they could.
    is_paintable: Vec<bool>,
    /// For each material and each set of texture coordinates: what to apply to them, or none if no map uses them.
    uv_transforms: Vec<[Option<Affine2>; 2]>,
}

impl Materials {
    pub fn of(model: &Model) -> Self {
        let mut usages = Usages::new(model);
        model.meshes.iter().for_each(|mesh| usages.note(mesh));
        Self::used_as(model, usages)
    }

    pub fn used_as(model: &Model, Usages { has_vertex_alpha, of_materials: usages, .. }: Usages) -> Self {
        let originals = Vec::from_iter(model.materials.iter().map(|material| material.fitted_to(model.images.len())));
        let mut materials = originals.clone();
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
        let uv_transforms = uv_transforms.collect();
        let mut is_paintable = Vec::new();
        for ((material, original), usage) in materials.iter_mut().zip(&originals).zip(usages) {
            for (map, original) in material.maps_mut().into_iter().flatten().zip(original.maps().iter().flatten()) {
                // An image whose edges are never reached is no tile. Its far side must not show at coarse mip levels.
                if usage
                    .range_on(original)
                    .is_some_and(|[low, high]| low.min_element() > 0.0 && high.max_element() < 1.0)
                {
                    map.wrap = [Wrap::Clamp; 2];
                }
            }
            let range = original.base_color_map.and_then(|map| usage.range_on(&map));
            let is_atlas =
                range.is_some_and(|[low, high]| low.min_element() > -UV_SLACK && high.max_element() < 1.0 + UV_SLACK);
            // Paint stands for the base colour. Normal and occlusion maps average out from afar, but the others do not.
            let shows_only_color = MapRole::ALL.into_iter().zip(material.maps()).all(|(role, map)| {
                map.is_none() || matches!(role, MapRole::BaseColor | MapRole::Normal | MapRole::Occlusion)
            });
            is_paintable
                .push(is_atlas && shows_only_color && material.opacity() == Opacity::Solid && !usage.has_colors);
        }
        Self { uv_transforms, is_painted: vec![false; materials.len()], is_paintable, materials }
    }

    /// The base colour's map, if paint could stand for it.
    pub fn paintable_map(&self, material: u16) -> Option<Map> {
        self.materials[usize::from(material)].base_color_map.filter(|_| self.is_paintable[usize::from(material)])
    }

    /// The one of a vertex's [encoded coordinates](Self::encode_uvs) that a map of its material goes by.
    pub fn uv_for(&self, map: &Map, material: u16, mesh: &Mesh, vertex: u32) -> [i32; 2] {
        self.encode_uvs(material, mesh, vertex).as_chunks().0[usize::from(map.uses_second_uvs)]
    }

    /// Coordinates that no map uses become zero, so that their seams cost nothing.
    pub fn encode_uvs(&self, material: u16, mesh: &Mesh, vertex: u32) -> [i32; 4] {
        let encode = |set: usize| {
            let transform = self.uv_transforms[usize::from(material)][set];
            transform.map_or([0; 2], |transform| encode_uv(transform.transform_point2(uv_of(mesh, set, vertex)).into()))
        };
        let ([u, v], [s, t]) = (encode(0), encode(1));
        [u, v, s, t]
    }
}

fn uv_of(mesh: &Mesh, set: usize, vertex: u32) -> Vec2 {
    [&mesh.uvs, &mesh.second_uvs][set].get(vertex as usize).copied().map_or(Vec2::ZERO, Vec2::from)
}

/// What the triangles of a material with maps are like.
#[derive(Clone, Copy)]
struct Usage {
    /// For each set of texture coordinates, the lowest and the highest.
    ranges: [[Vec2; 2]; 2],
    has_colors: bool,
}

/// What a model's meshes make of its materials.
pub(super) struct Usages {
    has_images: bool,
    has_vertex_alpha: bool,
    of_materials: Vec<Usage>,
}

impl Usages {
    /// Before any mesh is noted.
    pub fn new(model: &Model) -> Self {
        let unused = Usage { ranges: [[Vec2::INFINITY, Vec2::NEG_INFINITY]; 2], has_colors: false };
        let of_materials = vec![unused; model.materials.len()];
        Self { has_images: !model.images.is_empty(), has_vertex_alpha: false, of_materials }
    }

    pub fn note(&mut self, mesh: &Mesh) {
        self.has_vertex_alpha |= mesh.colors.iter().any(|color| color[3] < 255);
        if !self.has_images {
            return;
        }
        let has_colors = mesh.colors.iter().any(|&color| color != [u8::MAX; 4]);
        for (triangle, corners) in mesh.triangles.iter().enumerate() {
            let usage = &mut self.of_materials[usize::from(mesh.material_of(triangle))];
            usage.has_colors |= has_colors;
            for (set, [low, high]) in usage.ranges.iter_mut().enumerate() {
                let [a, b, c] = corners.map(|vertex| uv_of(mesh, set, vertex));
                *low = low.min(a).min(b).min(c);
                *high = high.max(a).max(b).max(c);
            }
        }
    }
}

impl Usage {
    /// The lowest and the highest coordinates in a map's image. None if no triangle has the material.
    fn range_on(&self, map: &Map) -> Option<[Vec2; 2]> {
        let [low, high] = self.ranges[usize::from(map.uses_second_uvs)];
        let [a, b, c, d] =
            [low, low.with_x(high.x), high.with_x(low.x), high].map(|uv| map.transform.transform_point2(uv));
        low.is_finite().then(|| [a.min(b).min(c).min(d), a.max(b).max(c).max(d)])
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
