//! Models with one hard trait each, as users' files have them.

use std::f32::consts::TAU;

use glam::{DAffine3, UVec2, Vec2, Vec3};

use super::{Random, terrain};
use crate::{Image, Map, Material, Mesh, Model, Node};

/// Hills with detail at every scale.
pub fn rough(x: f32, z: f32) -> f32 {
    let octave = |k: f32| 0.06 / k.exp2() * (7.0 * k.exp2() * x + k).sin() * (6.0 * k.exp2() * z + 2.0 * k).cos();
    [0.0, 1.0, 2.0, 3.0, 4.0].map(octave).iter().sum()
}

/// A slab with worn strokes, a 300th of its width deep.
pub fn relief(cells: u32) -> Mesh {
    let ridge = |t: f32| (3.0 * (TAU * 14.0 * t).sin()).tanh();
    terrain(cells, [0.0; 2], |x, z| ridge(x) * ridge(z + 0.3 * x) / 600.0)
}

/// Every triangle with corners of its own, each up to `noise` off.
pub fn soup(mesh: &Mesh, noise: f32, random: &mut Random) -> Mesh {
    let corners = mesh.triangles.as_flattened().iter().map(|&corner| Vec3::from(mesh.positions[corner as usize]));
    let positions = corners.map(|corner| (corner + noise * random.point().as_vec3()).into()).collect();
    Mesh::new(positions, (0..mesh.triangles.len() as u32).map(|first| [0, 1, 2].map(|i| 3 * first + i)).collect())
}

/// The surface that a profile of radii and heights sweeps about the Y axis. It faces to the right of the profile's way.
pub fn turned(sides: u32, profile: &[[f32; 2]]) -> Mesh {
    let ring = |&[radius, y]: &[f32; 2]| {
        (0..sides)
            .map(move |side| Vec2::from_angle(TAU * side as f32 / sides as f32) * radius)
            .map(move |at| [at.x, y, at.y])
    };
    let quads = (0..sides * (profile.len() as u32 - 1)).flat_map(|a| {
        let b = a / sides * sides + (a + 1) % sides;
        [[a, a + sides, b], [b, a + sides, b + sides]]
    });
    Mesh::new(profile.iter().flat_map(ring).collect(), quads.collect())
}

pub fn joined(parts: impl IntoIterator<Item = (Mesh, DAffine3)>) -> Mesh {
    parts.into_iter().fold(Mesh::default(), |mut whole, (part, transform)| {
        whole.append(&part, &transform);
        whole
    })
}

/// Nine discs in the unit square, each with a dome on it and a bevelled rim.
pub fn domes_on_plates() -> Mesh {
    let dome = (0..=8).map(|step| Vec2::from_angle(TAU / 32.0 * step as f32) * 0.08).map(Vec2::into);
    let profile: Vec<[f32; 2]> = [[0.16, -0.05], [0.16, -0.004], [0.156, 0.0]].into_iter().chain(dome).collect();
    let place = |number: u32| glam::DVec3::new(f64::from(number % 3) + 0.5, 0.0, f64::from(number / 3) + 0.5) / 3.0;
    joined((0..9).map(|number| (turned(48, &profile), DAffine3::from_translation(place(number)))))
}

/// A rough landscape over the unit square, as `across` by `across` meshes of `cells` cells a side.
pub fn tiles(across: u32, cells: u32) -> Model {
    let mut model = Model { nodes: Vec::new(), meshes: Vec::new(), ..Mesh::default().into() };
    for tile in 0..across * across {
        let mut mesh = terrain(cells, [0.0; 2], |_, _| 0.0);
        for position in &mut mesh.positions {
            let within = (Vec2::new(position[0], position[2]) * cells as f32).round();
            let at = (within + (UVec2::new(tile % across, tile / across) * cells).as_vec2()) / (across * cells) as f32;
            *position = [at.x, rough(at.x, at.y), at.y];
        }
        model.nodes.push(Node { mesh: Some(model.meshes.len()), ..Node::default() });
        model.meshes.push(mesh);
    }
    model
}

/// Those tiles as one scan, whose atlas has a chart for each in a shuffled place.
pub fn atlas(across: u32, cells: u32) -> Model {
    const SIDE: u32 = 512;
    const PADDING: f32 = 1.0;
    let (mut slots, mut random) = ((0..across * across).collect::<Vec<u32>>(), Random(1));
    (1..slots.len()).for_each(|last| slots.swap(last, random.below(last + 1)));
    let (side, mut pixels) = (SIDE / across, vec![[0; 4]; (SIDE * SIDE) as usize]);
    let (mut model, inner) = (tiles(across, cells), side as f32 - 2.0 * PADDING);
    for ((mesh, slot), tile) in model.meshes.iter_mut().zip(slots).zip(0..) {
        let [slot, tile] = [slot, tile].map(|number| UVec2::new(number % across, number / across));
        for texel in (0..side * side).map(|index| UVec2::new(index % side, index / side)) {
            let at = (tile.as_vec2() + (texel.as_vec2() + 0.5 - PADDING) / inner) / across as f32;
            let color = [at.x, at.y, 0.5 + 0.5 * (12.0 * at.x).sin(), 1.0];
            pixels[(slot * side + texel).dot(UVec2::new(1, SIDE)) as usize] = color.map(|value| (255.0 * value) as u8);
        }
        let within = mesh.positions.iter().map(|&[x, _, z]| Vec2::new(x, z) * across as f32 - tile.as_vec2());
        mesh.uvs = within.map(|at| ((at * inner + PADDING + (slot * side).as_vec2()) / SIDE as f32).into()).collect();
    }
    Model {
        materials: vec![Material { base_color: [1.0; 4], base_color_map: Some(Map::new(0)), ..Material::default() }],
        images: vec![Image::from_pixels(UVec2::splat(SIDE), pixels).unwrap()],
        ..model.merged().into()
    }
}

/// Thin, bent hairs around the origin, out to a radius of 1.
pub fn hair(count: usize, random: &mut Random) -> Mesh {
    let mut strand = turned(3, &[0.3, 0.44, 0.58, 0.72, 0.86, 1.0].map(|y| [0.002, y]));
    strand.positions.iter_mut().for_each(|[x, y, _]| *x += 0.3 * (*y - 0.3).powi(2));
    let turn = |_| DAffine3::from_quat(glam::DQuat::from_array([0; 4].map(|_| random.between(-1.0, 1.0))).normalize());
    joined((0..count).map(turn).map(|turn| (strand.clone(), turn)))
}

/// A unit square in the x-y plane, of this many closed wires each way. They cover a twelfth of it.
pub fn fence(wires: u32) -> Mesh {
    let radius = 0.02 / wires as f32;
    let wire = turned(8, &[[0.0, 0.0], [radius, 0.0], [radius, 1.0], [0.0, 1.0]]);
    let places = (0..wires).map(|wire| DAffine3::from_translation(glam::DVec3::X * f64::from(wire) / f64::from(wires)));
    let lying = DAffine3::from_translation(glam::DVec3::X) * DAffine3::from_rotation_z(std::f64::consts::FRAC_PI_2);
    joined(places.flat_map(|place| [(wire.clone(), place), (wire.clone(), lying * place)]))
}

/// This many triangles on one edge.
pub fn book(pages: u32) -> Mesh {
    let tips = (0..pages).map(|page| Vec2::from_angle(TAU * page as f32 / pages as f32)).map(|at| [at.x, 0.5, at.y]);
    Mesh::new(
        tips.chain([[0.0; 3], [0.0, 1.0, 0.0]]).collect(),
        (0..pages).map(|page| [page, pages, pages + 1]).collect(),
    )
}

/// A unit square of [`terrain`](super::terrain), in parts of `side` by `side` tiles: `tile X Z` within `row Z`.
pub fn grouped(mut square: Mesh, side: usize) -> Mesh {
    let rows = (0..side).map(|z| crate::MeshPart { name: format!("row {z}"), parent: None });
    let tile = |index: usize| crate::MeshPart {
        name: format!("tile {} {}", index % side, index / side),
        parent: Some(index / side),
    };
    square.parts = rows.chain((0..side * side).map(tile)).collect();
    let part_of = |corners: &[u32; 3]| {
        let middle = corners.iter().map(|&corner| square.position(corner)).sum::<glam::DVec3>() / 3.0 * side as f64;
        (side + middle.z as usize * side + middle.x as usize) as u32
    };
    square.triangle_parts = square.triangles.iter().map(part_of).collect();
    square
}
