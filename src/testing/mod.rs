//! What the tests of several modules share: seeded numbers, meshes, and cuts of the LOD graph.

pub mod cases;
pub mod worm;

use std::sync::LazyLock;

use glam::{DAffine3, DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::asset::cluster::Cluster;
pub(crate) use crate::random::Random;
use crate::{Asset, BakeSettings, Mesh, Model};

impl Random {
    /// In the cube from -1 to 1.
    pub fn point(&mut self) -> DVec3 {
        DVec3::from(std::array::from_fn(|_| self.between(-1.0, 1.0)))
    }
}

pub fn baked(model: impl Into<Model>) -> Asset {
    crate::bake(&model.into(), &BakeSettings::default()).unwrap()
}

/// A closed mesh of 73,728 triangles, in some twenty pages.
pub static ROCK: LazyLock<Asset> = LazyLock::new(|| baked(Mesh::rock(1, 96)));

/// A square of `2 * cells * cells` triangles that faces +Y, from `corner` to one unit further in x and z.
pub fn terrain(cells: u32, corner: [f32; 2], height: impl Fn(f32, f32) -> f32) -> Mesh {
    let places = |count: u32| (0..count).flat_map(move |row| (0..count).map(move |column| (row, column)));
    let positions = places(cells + 1).map(|(row, column)| {
        let (x, z) = (corner[0] + column as f32 / cells as f32, corner[1] + row as f32 / cells as f32);
        [x, height(x, z), z]
    });
    let triangles = places(cells).flat_map(|(row, column)| {
        let [a, b] = [row, row + 1].map(|row| row * (cells + 1) + column);
        [[a, b, a + 1], [a + 1, b, b + 1]]
    });
    Mesh::new(positions.collect(), triangles.collect())
}

pub fn hills(x: f32, z: f32) -> f32 {
    0.08 * (7.0 * x).sin() * (5.0 * z).cos() + 0.01 * (43.0 * x + 17.0 * z).sin() + 0.002 * (131.0 * z).sin()
}

/// Thin rods and small loose parts, which quadrics alone would let shrink or vanish unnoticed.
pub fn scaffold(random: &mut Random) -> Mesh {
    let mut mesh = Mesh::default();
    for part in 0..120 {
        let (rock, first) = (Mesh::rock(part, 4), mesh.positions.len() as u32);
        let mut size = Vec3::splat(0.02);
        size[random.below(3)] = if part % 2 == 0 { 0.6 } else { 0.03 };
        let center = random.point().as_vec3();
        mesh.positions.extend(rock.positions.iter().map(|&position| (Vec3::from(position) * size + center).to_array()));
        mesh.triangles.extend(rock.triangles.iter().map(|corners| corners.map(|corner| corner + first)));
    }
    mesh
}

/// A closed rock as four meshes, each in a space of its own.
pub fn broken_rock() -> Model {
    let (whole, mut model) = (Mesh::rock(1, 48), Model::from(Mesh::default()));
    (model.meshes, model.nodes) = Default::default();
    let scales = [DVec3::ONE, DVec3::splat(3.7), DVec3::new(-1.0, 1.0, 1.0), DVec3::new(0.5, 2.0, 1.0)];
    for (index, (triangles, scale)) in whole.triangles.chunks(whole.triangles.len() / 4).zip(scales).enumerate() {
        let offset = DVec3::new(0.3, -0.7, 0.1) * index as f64;
        let transform = DAffine3::from_scale_rotation_translation(scale, glam::DQuat::from_scaled_axis(offset), offset);
        let positions = whole
            .positions
            .iter()
            .map(|&position| transform.inverse().transform_point3(Vec3::from(position).as_dvec3()).as_vec3().into());
        let wound = triangles.iter().map(|&[a, b, c]| if scale.x < 0.0 { [c, b, a] } else { [a, b, c] });
        model.meshes.push(Mesh::new(positions.collect(), wound.collect()));
        model.nodes.push(crate::Node { transform, mesh: Some(index), ..Default::default() });
    }
    model
}

/// Every cluster, with the number of its group.
pub fn clusters_of(asset: &Asset) -> Vec<(usize, Cluster)> {
    let directory = asset.directory();
    let groups =
        directory.groups.iter().enumerate().flat_map(|(number, group)| vec![number; group.cluster_count.into()]);
    groups.zip((0..directory.pages.len()).flat_map(|page| asset.read_page(page).unwrap())).collect()
}

/// The clusters that are drawn if just these groups are too coarse in their simplified form.
pub fn cut(clusters: &[(usize, Cluster)], is_open: impl Fn(usize) -> bool) -> Vec<&Cluster> {
    let is_drawn = |(group, cluster): &&(usize, Cluster)| {
        is_open(*group) && !cluster.finer_group.is_some_and(|finer| is_open(finer as usize))
    };
    clusters.iter().filter(is_drawn).map(|(_, cluster)| cluster).collect()
}

pub fn triangles_of<'a>(clusters: impl IntoIterator<Item = &'a Cluster>) -> Vec<[[i32; 3]; 3]> {
    let of_cluster = |cluster: &'a Cluster| {
        cluster.triangles.iter().map(|corners| corners.map(|corner| cluster.vertices[usize::from(corner)].position))
    };
    clusters.into_iter().flat_map(of_cluster).collect()
}

/// The edges that no edge in the other direction cancels.
pub fn open_edges<P: Copy + Ord + std::hash::Hash>(triangles: &[[P; 3]]) -> Vec<[P; 2]> {
    let mut balance: FxHashMap<[P; 2], i32> = FxHashMap::default();
    for (a, b) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *balance.entry([a.min(b), a.max(b)]).or_default() += a.cmp(&b) as i32;
    }
    balance.into_iter().filter(|&(_, balance)| balance != 0).map(|(edge, _)| edge).collect()
}

#[track_caller]
pub fn assert_fails<T>(result: crate::Result<T>, expected: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error; expected {expected:?}")).to_string();
    assert!(message.contains(expected), "{message:?} does not say {expected:?}");
}

pub fn picture(size: glam::UVec2, mut pixel: impl FnMut(glam::UVec2) -> [u8; 4]) -> crate::Image {
    let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| glam::UVec2::new(x, y)));
    crate::Image::from_pixels(size, places.map(&mut pixel).collect()).unwrap()
}

/// A unit square that faces up. From above, with -z at the top, its texture coordinates run as the picture's do.
pub fn card(cells: u32, image: crate::Image, change: impl FnOnce(&mut crate::Material)) -> Model {
    let mut mesh = terrain(cells, [-0.5; 2], |_, _| 0.0);
    mesh.uvs = mesh.positions.iter().map(|[x, _, z]| [x + 0.5, z + 0.5]).collect();
    mesh.second_uvs = mesh.uvs.iter().map(|[u, v]| [1.0 - u, *v]).collect();
    let mut model = Model { images: vec![image], ..mesh.into() };
    model.materials[0] =
        crate::Material { base_color: [1.0; 4], base_color_map: Some(crate::Map::new(0)), ..Default::default() };
    change(&mut model.materials[0]);
    model
}
