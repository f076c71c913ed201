//! The demo's tree and grass. Every needle and blade is geometry.

use std::f32::consts::TAU;

use scree::glam::{DAffine3, DVec3, Quat, Vec3};
use scree::{Mesh, Model, Shape};

/// From -1 to 1, and the same in every run.
fn random_numbers() -> impl FnMut() -> f32 {
    let mut state = 1u64;
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 32) as i32 as f32 / i32::MAX as f32
    }
}

/// A triangle whose normal is that of the plant as a whole, which lights it softly.
fn add_leaf(mesh: &mut Mesh, corners: [Vec3; 3], outward: Vec3, colors: [Vec3; 3]) {
    let first = mesh.positions.len() as u32;
    let is_outward = (corners[1] - corners[0]).cross(corners[2] - corners[0]).dot(outward) > 0.0;
    mesh.triangles.push(if is_outward { [first, first + 1, first + 2] } else { [first, first + 2, first + 1] });
    mesh.positions.extend(corners.map(<[f32; 3]>::from));
    mesh.normals.extend([outward.normalize().to_array(); 3]);
    mesh.colors.extend(colors.map(|color| color.extend(255.0).to_array().map(|value| value as u8)));
}

fn matte(mesh: Mesh) -> Model {
    let mut model = Model::from(mesh);
    model.materials[0].roughness = 0.9;
    model
}

/// A spruce, nine units high.
pub fn tree() -> Model {
    const BRANCHES: u32 = 150;
    let (mut mesh, mut random) = (Mesh::default(), random_numbers());
    mesh.append(
        &Shape::Cone { radius: 0.2, height: 9.4, segments: 12 }.into(),
        &DAffine3::from_translation(DVec3::Y * 4.2),
    );
    (mesh.colors, mesh.uvs) = (vec![[84, 62, 44, 255]; mesh.positions.len()], Vec::new());
    for branch in 0..BRANCHES {
        let share = branch as f32 / BRANCHES as f32;
        // The golden angle spreads them evenly.
        let outward = Quat::from_rotation_y(2.4 * branch as f32) * Vec3::X;
        let (root, length) = (Vec3::Y * (1.3 + 7.7 * share), (2.3 * (1.0 - share) + 0.2) * (1.0 + 0.2 * random()));
        for _ in 0..(70.0 * length) as u32 {
            let along = random().abs().sqrt();
            let (side, jitter) = (outward.cross(Vec3::Y) * random(), Vec3::new(random(), random(), random()));
            let base = root
                + (outward * along + Vec3::Y * along * (0.25 * along - 0.55) + side * 0.45 * along * (1.1 - along))
                    * length;
            let toward = (outward + side + 0.5 * jitter - 0.3 * Vec3::Y).normalize();
            let width = toward.cross(Vec3::Y + 0.6 * jitter).normalize() * 0.045;
            let color =
                Vec3::new(44.0, 76.0, 40.0).lerp(Vec3::new(84.0, 116.0, 54.0), along * along) * (1.0 + 0.1 * random());
            add_leaf(
                &mut mesh,
                [base - width, base + width, base + toward * 0.32],
                outward + Vec3::Y + 0.4 * jitter,
                [color; 3],
            );
        }
    }
    matte(mesh)
}

/// A tuft.
pub fn grass() -> Model {
    let (mut mesh, mut random) = (Mesh::default(), random_numbers());
    for _ in 0..48 {
        let outward = Quat::from_rotation_y(TAU * random()) * Vec3::X;
        let (root, height, lean) =
            (outward * 0.24 * random().abs().sqrt(), 0.26 + 0.1 * random(), 0.16 * random().abs());
        let (middle, tip) =
            (root + Vec3::Y * 0.6 * height + outward * 0.3 * lean, root + Vec3::Y * height + outward * lean);
        let width = Quat::from_rotation_y(random()) * outward.cross(Vec3::Y) * 0.008;
        let (dark, light) = (Vec3::new(88.0, 112.0, 54.0), Vec3::new(138.0 + 26.0 * random(), 156.0, 76.0));
        let normal = Vec3::Y + 0.4 * outward;
        add_leaf(&mut mesh, [root - width, root + width, middle + width], normal, [dark, dark, light]);
        add_leaf(&mut mesh, [root - width, middle + width, middle - width], normal, [dark, light, light]);
        add_leaf(&mut mesh, [middle - width, middle + width, tip], normal, [light; 3]);
    }
    matte(mesh)
}
