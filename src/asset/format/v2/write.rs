//! From a directory to the records of the latest version.

use super::gloss::Gloss;
use super::motion::{Clip, Rig};
use super::{CLIPS, GLOSS, Geometry, LEVELS, Levels, PAINT, PARTS, Parts, RIGS, Texture, Tile, VERSION, WARNINGS};
use crate::asset::format::bytes::{Index, Short, Stored};
use crate::asset::format::{sections, v1};
use crate::asset::{self, Child, Directory};
use crate::{Alpha, LightKind, Projection, Wrap};

/// All of a file that comes before its pages.
pub(in crate::asset) fn write_front(directory: &Directory, preview: Option<Vec<u8>>) -> Vec<u8> {
    fn list<T, R: Stored>(values: &[T], record: impl Fn(&T) -> R) -> Vec<u8> {
        values.iter().map(record).collect::<Vec<R>>().to_bytes()
    }
    let levels = levels(directory.root_pages, &directory.meshes, &directory.groups);
    let mut contents = vec![
        (v1::SOURCE, directory.source_tag.to_bytes()),
        (v1::BOUNDS, [directory.bounds.min.to_array(), directory.bounds.max.to_array()].to_bytes()),
        (v1::MATERIALS, list(&directory.materials, material)),
        (v1::TEXTURES, list(&directory.textures, texture)),
        (v1::NODES, list(&directory.nodes, node)),
        (v1::MESHES, list(&directory.meshes, mesh)),
        (v1::GROUPS, list(&directory.groups, group)),
        (v1::TREE, list(&directory.tree, |own| children(own))),
        (v1::PAGE_TABLE, list(&directory.pages, page)),
        (LEVELS, levels.to_bytes()),
        (PAINT, directory.is_painted.to_bytes()),
        (WARNINGS, directory.warnings.to_bytes()),
    ];
    // First of all, so that a client's first request brings it.
    contents.splice(..0, preview.map(|file| (sections::PREVIEW, file)));
    contents.extend(directory.parts.as_ref().map(|own| (PARTS, parts(own).to_bytes())));
    let gloss = directory.materials.iter().enumerate().filter_map(|(number, material)| self::gloss(number, material));
    contents.extend(unless_empty(GLOSS, gloss));
    contents.extend(unless_empty(CLIPS, directory.clips.iter().map(Clip::of)));
    contents.extend(unless_empty(RIGS, (0..directory.meshes.len()).filter_map(|mesh| Rig::of(directory, mesh))));
    let of_parts = directory.parts.iter().flat_map(|parts| &parts.geometry).flat_map(|geometry| &geometry.pages);
    let page_ends = directory.pages.iter().chain(of_parts).map(|page| page.bytes.end);
    let page_bytes = page_ends.chain(directory.textures.iter().map(|texture| texture.bytes.end)).max().unwrap_or(0);
    sections::write(VERSION, &contents, v1::PAGES, page_bytes)
}

fn unless_empty<R: Stored>(tag: sections::Tag, records: impl Iterator<Item = R>) -> Option<(sections::Tag, Vec<u8>)> {
    Some(Vec::from_iter(records)).filter(|records| !records.is_empty()).map(|records| (tag, records.to_bytes()))
}

fn levels(root_pages: u32, meshes: &[asset::BakedMesh], groups: &[asset::Group]) -> Levels {
    Levels {
        root_pages,
        shares_graph: meshes.iter().map(|mesh| mesh.shares_graph).collect(),
        is_solid: meshes.iter().map(|mesh| mesh.is_solid).collect(),
        errors: groups.iter().map(|group| group.error).collect(),
    }
}

fn parts(parts: &asset::PartDirectory) -> Parts {
    let geometry = parts.geometry.as_ref().map(|own| Geometry {
        meshes: own.meshes.iter().map(mesh).collect(),
        groups: own.groups.iter().map(group).collect(),
        tree: own.tree.iter().map(|own| children(own)).collect(),
        pages: own.pages.iter().map(page).collect(),
        levels: levels(own.root_pages, &own.meshes, &own.groups),
    });
    Parts { nodes: parts.nodes.iter().map(node).collect(), geometry }
}

fn material(material: &crate::Material) -> v1::Material {
    let (alpha_mode, cutoff) = match material.alpha {
        Alpha::Opaque => (0.0, 0.0),
        Alpha::Mask(cutoff) => (1.0, cutoff),
        Alpha::Blend => (2.0, 0.0),
    };
    v1::Material {
        name: material.name.clone(),
        base_color: material.base_color,
        metallic: material.metallic,
        roughness: material.roughness,
        emissive: material.emissive,
        alpha_mode,
        cutoff,
        transmission: material.transmission,
        double_sided: material.double_sided,
        unlit: material.unlit,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        base_color_map: material.base_color_map.map(map),
        metallic_roughness_map: material.metallic_roughness_map.map(map),
        normal_map: material.normal_map.map(map),
        occlusion_map: material.occlusion_map.map(map),
        emissive_map: material.emissive_map.map(map),
    }
}

/// None for a material that has nothing of the kind.
fn gloss(number: usize, material: &crate::Material) -> Option<Gloss> {
    let kept = |of: &crate::Material| (of.ior, of.transmission_map, of.specular, of.clearcoat, of.sheen, of.volume);
    let (ior, transmission_map, specular, clearcoat, sheen, volume) = kept(material);
    let map = |own: Option<crate::Map>| own.map(self::map);
    (kept(material) != kept(&crate::Material::default())).then(|| Gloss {
        material: number as u32,
        ior,
        transmission_map: map(transmission_map),
        specular: specular.strength,
        specular_color: specular.color,
        specular_map: map(specular.strength_map),
        specular_color_map: map(specular.color_map),
        coat: clearcoat.strength,
        coat_roughness: clearcoat.roughness,
        coat_normal_scale: clearcoat.normal_scale,
        coat_map: map(clearcoat.strength_map),
        coat_roughness_map: map(clearcoat.roughness_map),
        coat_normal_map: map(clearcoat.normal_map),
        sheen_color: sheen.color,
        sheen_roughness: sheen.roughness,
        sheen_color_map: map(sheen.color_map),
        sheen_roughness_map: map(sheen.roughness_map),
        thickness: volume.thickness,
        attenuation_color: volume.attenuation_color,
        attenuation_distance: volume.attenuation_distance,
        thickness_map: map(volume.thickness_map),
    })
}

fn map(map: crate::Map) -> v1::Map {
    v1::Map {
        texture: map.image as u32,
        uses_second_uvs: map.uses_second_uvs,
        transform: map.transform.to_cols_array(),
        wrap: map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 0,
            Wrap::Clamp => 1,
            Wrap::Mirror => 2,
        }),
        nearest: map.nearest,
    }
}

fn texture(texture: &asset::texture::Texture) -> Texture {
    let stored = (0..texture.chain().tile_count()).map_while(|tile| texture.stored_tile(tile));
    let tiles = stored.map(|(bytes, checksum)| Tile { length: (bytes.end - bytes.start) as u32, checksum });
    Texture { size: texture.size.into(), start: texture.bytes.start, tiles: tiles.collect() }
}

fn node(node: &crate::Node) -> v1::Node {
    v1::Node {
        name: node.name.clone(),
        parent: Index(node.parent.map(|parent| parent as u32)),
        transform: node.transform.to_cols_array(),
        mesh: Index(node.mesh.map(|mesh| mesh as u32)),
        light: node.light.map(light),
        camera: node.camera.map(camera),
    }
}

fn light(light: crate::Light) -> v1::Light {
    let (kind, inner_angle, outer_angle) = match light.kind {
        LightKind::Point => (0.0, 0.0, 0.0),
        LightKind::Spot { inner_angle, outer_angle } => (1.0, inner_angle, outer_angle),
        LightKind::Directional => (2.0, 0.0, 0.0),
    };
    v1::Light {
        kind,
        inner_angle,
        outer_angle,
        color: light.color.into(),
        position: light.position.into(),
        direction: light.direction.into(),
        range: light.range,
    }
}

fn camera(camera: crate::Camera) -> v1::Camera {
    let (kind, opening) = match camera.projection {
        Projection::Perspective { fov_y } => (0.0, fov_y),
        Projection::Orthographic { height } => (1.0, height),
    };
    v1::Camera {
        eye: camera.eye.into(),
        target: camera.target.into(),
        up: camera.up.into(),
        kind,
        opening,
        near: camera.near,
    }
}

fn mesh(mesh: &asset::BakedMesh) -> v1::Mesh {
    v1::Mesh {
        origin: mesh.grid.origin.into(),
        step: mesh.grid.step,
        frame: mesh.grid.frame.to_cols_array(),
        span: mesh.grid.span,
        source_triangles: mesh.source_triangles,
        has_colors: mesh.has_colors,
        root: Index(mesh.root),
    }
}

fn group(group: &asset::Group) -> v1::Group {
    v1::Group {
        page: group.page,
        cluster_count: group.cluster_count,
        triangle_count: group.triangle_count,
        level: group.level,
        box_min: group.bounds.min.to_array().map(Short),
        box_size: group.bounds.max.wrapping_sub(group.bounds.min).to_array().map(Short),
        sphere: group.sphere.to_array(),
        distance: group.distance,
    }
}

fn children(children: &[Child]) -> Vec<u32> {
    let word = |child: &Child| match *child {
        Child::Node(node) => node,
        Child::Group(group) => group | v1::GROUP_CHILD,
    };
    children.iter().map(word).collect()
}

fn page(page: &asset::Page) -> v1::Page {
    let asset::Page { bytes, checksum, groups, dependencies } = page.clone();
    v1::Page { bytes, checksum, groups, dependencies }
}
