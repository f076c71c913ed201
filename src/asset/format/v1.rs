//! Version 1 of the file. It is released: no record here may change.

use std::ops::Range;

use glam::{Affine2, DAffine3, IVec3};

use super::bytes::{Index, Short, records};
use super::sections::{Sections, Tag};
use crate::asset::cluster::GridBox;
use crate::asset::{self, Child, Directory};
use crate::error::{Fault, fault};
use crate::{Alpha, Bounds, LightKind, Projection, Wrap};

pub(super) const VERSION: u32 = 1;

pub(super) const SOURCE: Tag = *b"SRCE";
pub(super) const BOUNDS: Tag = *b"BNDS";
pub(super) const MATERIALS: Tag = *b"MATS";
pub(super) const TEXTURES: Tag = *b"TEXS";
pub(super) const NODES: Tag = *b"NODE";
pub(super) const MESHES: Tag = *b"MESH";
pub(super) const GROUPS: Tag = *b"GRPS";
pub(super) const TREE: Tag = *b"TREE";
pub(super) const PAGE_TABLE: Tag = *b"PTAB";
pub(super) const PAGES: Tag = *b"PAGE";
pub(super) const TAGS: [Tag; 10] =
    [SOURCE, BOUNDS, MATERIALS, TEXTURES, NODES, MESHES, GROUPS, TREE, PAGE_TABLE, PAGES];

/// In a tree node's child: it is a group, and not a node.
pub(super) const GROUP_CHILD: u32 = 1 << 31;

records! {
    struct Material {
        name: String,
        base_color: [f32; 4],
        metallic: f32,
        roughness: f32,
        emissive: [f32; 3],
        alpha_mode: f32,
        cutoff: f32,
        transmission: f32,
        double_sided: bool,
        unlit: bool,
        normal_scale: f32,
        occlusion_strength: f32,
        base_color_map: Option<Map>,
        metallic_roughness_map: Option<Map>,
        normal_map: Option<Map>,
        occlusion_map: Option<Map>,
        emissive_map: Option<Map>,
    }

    struct Map {
        texture: u32,
        uses_second_uvs: bool,
        transform: [f32; 6],
        wrap: [u8; 2],
        nearest: bool,
    }

    struct Texture {
        side: u32,
        bytes: Range<u64>,
        checksum: u32,
    }

    struct Node {
        name: String,
        parent: Index,
        transform: [f64; 12],
        mesh: Index,
        light: Option<Light>,
        camera: Option<Camera>,
    }

    struct Light {
        kind: f32,
        inner_angle: f32,
        outer_angle: f32,
        color: [f32; 3],
        position: [f64; 3],
        direction: [f32; 3],
        range: f32,
    }

    struct Camera {
        eye: [f64; 3],
        target: [f64; 3],
        up: [f64; 3],
        kind: f64,
        /// The field of view, or the height.
        opening: f64,
        near: f64,
    }

    struct Mesh {
        origin: [f64; 3],
        step: f64,
        frame: [f64; 12],
        span: f64,
        source_triangles: u64,
        has_colors: bool,
        root: Index,
    }

    struct Group {
        page: u32,
        cluster_count: u8,
        triangle_count: u16,
        level: u8,
        box_min: [Short; 3],
        box_size: [Short; 3],
        sphere: [f32; 4],
        distance: f32,
    }

    struct Page {
        bytes: Range<u64>,
        checksum: u32,
        groups: Range<u32>,
        dependencies: Vec<u32>,
    }
}

pub(super) fn read(sections: &Sections) -> Result<Directory, Fault> {
    read_with(sections, sections.list(TEXTURES, Texture::load)?)
}

/// All sections but that of the textures, whose records are others in later versions.
pub(super) fn read_with(sections: &Sections, textures: Vec<asset::texture::Texture>) -> Result<Directory, Fault> {
    let [min, max] = sections.value::<[[f64; 3]; 2]>(BOUNDS)?;
    let materials = sections.list(MATERIALS, Material::load)?;
    let groups = sections.list(GROUPS, Group::load)?;
    let last_root = groups.iter().rfind(|group| group.error.is_infinite());
    Ok(Directory {
        source_tag: sections.value(SOURCE)?,
        warnings: Vec::new(),
        bounds: Bounds { min: min.into(), max: max.into() },
        is_painted: vec![false; materials.len()],
        materials,
        textures,
        nodes: sections.list(NODES, Node::load)?,
        meshes: sections.list(MESHES, Mesh::load)?,
        root_pages: last_root.map_or(0, |group| group.page.saturating_add(1)),
        groups,
        tree: sections.list(TREE, |children: Vec<u32>| Ok(children.into_iter().map(child).collect()))?,
        pages: sections.list(PAGE_TABLE, Page::load)?,
        parts: None,
        clips: Default::default(),
    })
}

pub(super) fn child(word: u32) -> Child {
    if word & GROUP_CHILD == 0 { Child::Node(word) } else { Child::Group(word & !GROUP_CHILD) }
}

/// The choice that `code` names, counting from 0.
fn choice<T, const N: usize>(code: impl Into<f64>, of: &str, choices: [T; N]) -> Result<T, Fault> {
    let code = code.into();
    let named = choices.into_iter().zip(0u8..).find(|&(_, number)| f64::from(number) == code);
    named.map(|(choice, _)| choice).ok_or_else(|| fault!("it has a kind of {of} that this Scree does not know"))
}

impl Material {
    fn load(self) -> Result<crate::Material, Fault> {
        let map = |map: Option<Map>| map.map(Map::load).transpose();
        Ok(crate::Material {
            name: self.name,
            base_color: self.base_color,
            metallic: self.metallic,
            roughness: self.roughness,
            emissive: self.emissive,
            alpha: choice(self.alpha_mode, "alpha", [Alpha::Opaque, Alpha::Mask(self.cutoff), Alpha::Blend])?,
            transmission: self.transmission,
            double_sided: self.double_sided,
            unlit: self.unlit,
            base_color_map: map(self.base_color_map)?,
            metallic_roughness_map: map(self.metallic_roughness_map)?,
            normal_map: map(self.normal_map)?,
            normal_scale: self.normal_scale,
            occlusion_map: map(self.occlusion_map)?,
            occlusion_strength: self.occlusion_strength,
            emissive_map: map(self.emissive_map)?,
            ..Default::default()
        })
    }
}

impl Map {
    pub(super) fn load(self) -> Result<crate::Map, Fault> {
        let [u, v] = self.wrap.map(|code| choice(code, "wrap", [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror]));
        Ok(crate::Map {
            image: self.texture as usize,
            uses_second_uvs: self.uses_second_uvs,
            transform: Affine2::from_cols_array(&self.transform),
            wrap: [u?, v?],
            nearest: self.nearest,
        })
    }
}

impl Texture {
    fn load(self) -> Result<asset::texture::Texture, Fault> {
        let form = asset::texture::Form::Blocks { checksum: self.checksum };
        Ok(asset::texture::Texture { size: glam::UVec2::splat(self.side), bytes: self.bytes, form })
    }
}

impl Node {
    pub fn load(self) -> Result<crate::Node, Fault> {
        Ok(crate::Node {
            name: self.name,
            parent: self.parent.0.map(|parent| parent as usize),
            transform: DAffine3::from_cols_array(&self.transform),
            mesh: self.mesh.0.map(|mesh| mesh as usize),
            light: self.light.map(Light::load).transpose()?,
            camera: self.camera.map(Camera::load).transpose()?,
        })
    }
}

impl Light {
    fn load(self) -> Result<crate::Light, Fault> {
        let spot = LightKind::Spot { inner_angle: self.inner_angle, outer_angle: self.outer_angle };
        Ok(crate::Light {
            kind: choice(self.kind, "light", [LightKind::Point, spot, LightKind::Directional])?,
            color: self.color.into(),
            position: self.position.into(),
            direction: self.direction.into(),
            range: self.range,
            radius: 0.0,
        })
    }
}

impl Camera {
    fn load(self) -> Result<crate::Camera, Fault> {
        let kinds =
            [Projection::Perspective { fov_y: self.opening }, Projection::Orthographic { height: self.opening }];
        Ok(crate::Camera {
            up: self.up.into(),
            projection: choice(self.kind, "projection", kinds)?,
            near: self.near,
            ..crate::Camera::looking_at(self.eye.into(), self.target.into())
        })
    }
}

impl Mesh {
    pub fn load(self) -> Result<asset::BakedMesh, Fault> {
        let frame = DAffine3::from_cols_array(&self.frame);
        Ok(asset::BakedMesh {
            grid: asset::Grid { origin: self.origin.into(), step: self.step, frame, span: self.span },
            source_triangles: self.source_triangles,
            has_colors: self.has_colors,
            shares_graph: false,
            is_solid: false,
            root: self.root.0,
            rig: None,
            in_bind_pose: None,
        })
    }
}

impl Group {
    pub fn load(self) -> Result<asset::Group, Fault> {
        let [min, size] = [self.box_min, self.box_size].map(|part| IVec3::from(part.map(|value| value.0)));
        Ok(asset::Group {
            page: self.page,
            cluster_count: self.cluster_count,
            triangle_count: self.triangle_count,
            level: self.level,
            bounds: GridBox { min, max: min.wrapping_add(size) },
            sphere: self.sphere.into(),
            distance: self.distance,
            error: self.distance,
            sway: None,
        })
    }
}

impl Page {
    pub fn load(self) -> Result<asset::Page, Fault> {
        let Self { bytes, checksum, groups, dependencies } = self;
        Ok(asset::Page { bytes, checksum, groups, dependencies })
    }
}

#[cfg(test)]
#[test]
fn an_unknown_choice_is_refused() {
    let map = |wrap| Map { texture: 0, uses_second_uvs: false, transform: [0.0; 6], wrap: [0, wrap], nearest: false };
    assert!(map(2).load().is_ok_and(|map| map.wrap[1] == Wrap::Mirror) && map(3).load().is_err());
    assert!([3.0, 0.5, f32::NAN].iter().all(|&code| choice(code, "alpha", [(); 3]).is_err()));
}
