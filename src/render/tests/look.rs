//! At the default error, a picture looks as it does at full detail, and draws about a triangle a pixel at most.

use glam::{DAffine3, DVec3, UVec2, Vec2, Vec3};

use super::stage::*;
use crate::asset::cluster::decode_normal;
use crate::scene::{Heightmap, Link, Scene, Terrain};
use crate::testing::{cases, *};
use crate::*;

/// What a settled frame shows.
struct Picture {
    is_covered: Vec<bool>,
    normals: Vec<Vec3>,
    /// In sRGB levels.
    colors: Vec<Vec3>,
    triangles: usize,
}

fn stage_with(model: impl Into<Model>, side: u32) -> Stage {
    let mut stage = Stage::new(side, side);
    stage.view.settings.outputs.g_buffer = true;
    stage.add(&baked(model), &[DAffine3::IDENTITY], Sides::ByMaterial);
    stage
}

fn picture(stage: &mut Stage, camera: &Camera, error_px: f32) -> Picture {
    stage.view.settings.error_px = error_px;
    let triangles = stage.settle(camera).triangles_rasterized as usize;
    let normal = |texel: u32| decode_normal([texel & 1023, texel >> 10 & 1023].map(|value| value.min(1022) as u16));
    let color = |[red, green, blue, _]: [u8; 4]| Vec3::from([red, green, blue].map(f32::from));
    Picture {
        is_covered: stage.depth().iter().map(|&bits| bits != 0).collect(),
        normals: stage.output(Output::Normal).into_iter().map(normal).collect(),
        colors: stage.output(Output::Albedo).into_iter().map(color).collect(),
        triangles,
    }
}

impl Picture {
    fn covered(&self) -> usize {
        self.is_covered.iter().filter(|&&is_covered| is_covered).count()
    }

    /// The shares of pixels whose normals are 4 degrees off, and whose colours 8 levels, after a blur of a pixel.
    /// Pixels near an outline do not count.
    fn wrong_shares(&self, reference: &Self) -> [f32; 2] {
        const BLUR: [f32; 5] = [1.0 / 16.0, 0.25, 0.375, 0.25, 1.0 / 16.0];
        let side = self.normals.len().isqrt();
        let window =
            |first: usize| (0..25).map(move |tap| (first + tap / 5 * side + tap % 5, BLUR[tap / 5] * BLUR[tap % 5]));
        let firsts = (0..side * (side - 4)).filter(|first| first % side < side - 4);
        let judged: Vec<usize> =
            firsts.filter(|&first| window(first).all(|(at, _)| reference.is_covered[at])).collect();
        let share = |own: &[Vec3], right: &[Vec3], is_wrong: fn(Vec3) -> bool| {
            let differences =
                judged.iter().map(|&first| window(first).map(|(at, weight)| (own[at] - right[at]) * weight).sum());
            differences.filter(|&difference| is_wrong(difference)).count() as f32 / judged.len() as f32
        };
        [
            share(&self.normals, &reference.normals, |difference| difference.length().to_degrees() > 4.0),
            share(&self.colors, &reference.colors, |difference| difference.abs().max_element() > 8.0),
        ]
    }
}

/// From this direction, so far off that a unit of length is this many pixels wide in a picture of `side`.
fn camera_from(direction: [f64; 3], target: [f64; 3], pixels: f64, side: u32) -> Camera {
    let distance = f64::from(side) / 2.0 / 30f64.to_radians().tan() / pixels;
    Camera::looking_at(DVec3::from(target) + DVec3::from(direction).normalize() * distance, target.into())
}

const ABOVE: [f64; 3] = [0.0, 1.1, 0.4];
const MIDDLE: [f64; 3] = [0.5, 0.0, 0.5];

#[test]
fn relief_flats_and_colours_look_as_at_full_detail() {
    let mut painted = terrain(160, [0.0; 2], |_, _| 0.0);
    let stripe = |t: f32| (127.5 + 127.5 * (2.0 * (60.0 * t).sin()).tanh()) as u8;
    painted.colors = painted.positions.iter().map(|&[x, _, z]| [stripe(x), stripe(z * z), 90, 255]).collect();
    let camera = camera_from(ABOVE, MIDDLE, 230.0, 256);
    for (name, model) in [
        ("relief", cases::relief(200).into()),
        ("landscape", terrain(200, [0.0; 2], cases::rough).into()),
        ("domes", cases::domes_on_plates().into()),
        ("colours", painted.into()),
        ("atlas", cases::atlas(16, 10)),
    ] {
        let mut stage = stage_with(model, 256);
        let [coarse, usual, full] = [6.0, 1.0, 0.0].map(|error| picture(&mut stage, &camera, error));
        let is_right = |[normals, colors]: [f32; 2]| normals <= 0.02 && colors <= 0.005;
        assert!(is_right(usual.wrong_shares(&full)), "{name}: {:?}", usual.wrong_shares(&full));
        assert!(!is_right(coarse.wrong_shares(&full)), "{name} has no look to lose");
        assert!(4 * usual.triangles <= 5 * usual.covered(), "{name}: {} triangles", usual.triangles);
    }
}

#[test]
fn a_look_costs_nothing_where_there_is_none_nor_in_shadows() {
    let camera = camera_from(ABOVE, MIDDLE, 230.0, 256);
    assert!(picture(&mut stage_with(terrain(100, [0.0; 2], |x, _| 0.1 * x), 256), &camera, 1.0).triangles < 200);

    let mut stage = stage_with(cases::relief(200), 256).with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
    let seen = stage.settle(&camera).triangles_rasterized;
    stage.view.settings.shadows = Shadows { enabled: true, resolution: Some(128), ..Shadows::default() };
    let shadows = stage.draw(&camera);
    assert!((1..seen / 10).contains(&(shadows.shadow_triangles / shadows.cascades_drawn)), "{seen} and {shadows:?}");
}

#[test]
fn a_fragmented_atlas_keeps_its_colours_from_afar() {
    let camera = camera_from(ABOVE, MIDDLE, 20.0, 32);
    let whole = picture(&mut stage_with(cases::atlas(1, 128), 32), &camera, 1.0);
    for across in [8, 32] {
        let mut stage = stage_with(cases::atlas(across, 128 / across), 32);
        for error in [1.0, 0.0] {
            let own = picture(&mut stage, &camera, error);
            let both = (0..32 * 32).filter(|&at| own.is_covered[at] && whole.is_covered[at]);
            let right = both.clone().filter(|&at| own.colors[at].abs_diff_eq(whole.colors[at], 24.0)).count();
            assert!(right > 300 && 100 * right >= 95 * both.count(), "{across} at {error}: {right}");
            assert!(error == 0.0 || own.triangles <= 1000);
        }
    }
}

#[test]
fn hair_and_fences_cover_as_much_from_afar() {
    for (name, mesh, target, width) in
        [("hair", cases::hair(1200, &mut Random(1)), [0.0; 3], 2.0), ("fence", cases::fence(300), [0.5, 0.5, 0.0], 1.0)]
    {
        let source_triangles = mesh.triangles.len();
        // Four times the pixels at four times the error: the same triangles, with less left to chance.
        let mut stage = stage_with(mesh, 256);
        for (pixels, direction) in [(50.0, [0.13, 0.21, 1.0]), (25.0, [0.13, 0.21, 1.0]), (25.0, [0.7, -0.4, 1.0])] {
            let camera = camera_from(direction, target, 4.0 * pixels / width, 256);
            let [far, full] = [4.0, 0.0].map(|error| picture(&mut stage, &camera, error));
            let ratio = far.covered() as f32 / full.covered() as f32;
            assert!((ratio - 1.0).abs() < 0.15, "{name} at {pixels} px covers {ratio} times as much");
            assert!(
                far.triangles as f64 <= source_triangles as f64 * pixels / 80.0,
                "{name} at {pixels} px: {} triangles",
                far.triangles
            );
        }
    }
}

/// No pixel shows through the unit square at any distance, and from afar it costs little.
fn assert_seams_simplify(mut stage: Stage, target: [f64; 3]) {
    for pixels in [300.0, 140.0, 90.0, 60.0, 41.0, 30.0, 20.0, 11.0, 6.0] {
        let camera = camera_from([0.02, 1.0, 0.03], target, pixels, 96);
        let seen = picture(&mut stage, &camera, 1.0);
        let is_inside = |at: &usize| {
            let offset = Vec2::new((at % 96) as f32, (at / 96) as f32) - 47.5;
            offset.length() < 0.45 * pixels as f32 - 1.5
        };
        assert!((0..96 * 96).filter(is_inside).all(|at| seen.is_covered[at]), "a crack at {pixels} px");
        assert!(pixels > 20.0 || seen.triangles <= 1000, "{} triangles at {pixels} px", seen.triangles);
    }
}

#[test]
fn the_seams_of_meshes_that_meet_simplify_without_cracks() {
    assert_seams_simplify(stage_with(cases::tiles(20, 8), 96), MIDDLE);
}

#[test]
fn the_seams_of_a_terrain_simplify_without_cracks() {
    let height = |at: UVec2| (65_535.0 * (0.5 + 3.0 * cases::rough(at.x as f32 / 300.0, at.y as f32 / 300.0))) as u16;
    let terrain = Terrain::new(Heightmap::from_fn(UVec2::splat(301), height).unwrap(), 1.0 / 300.0, 0.2);
    let mut node = scene::Node::named("ground");
    node.terrain = Some(Terrain { tile_cells: 32, ..terrain }.into());
    let (mut scene, mut stage) = (Scene::new(), Stage::new(96, 96));
    scene.add(node).unwrap();
    scene.wait_for_terrain().unwrap();
    Link::new().update(&mut scene, &mut stage.renderer).unwrap();
    stage.view.settings.outputs.g_buffer = true;
    assert_seams_simplify(stage, [0.0, 0.1, 0.0]);
}

#[test]
fn a_soup_and_a_stray_vertex_draw_as_the_clean_mesh_does() {
    let control = terrain(100, [0.0; 2], cases::rough);
    let mut stray = control.clone();
    stray.positions.push([0.5, -1e6, 0.5]);
    stray.triangles.push([5100, 5101, 101 * 101]);
    let camera = camera_from(ABOVE, MIDDLE, 230.0, 256);
    let [clean, loose, stray] = [control.clone(), cases::soup(&control, 1e-5, &mut Random(1)), stray]
        .map(|mesh| picture(&mut stage_with(mesh, 256), &camera, 1.0));
    for other in [loose, stray] {
        assert!(
            other.wrong_shares(&clean)[0] < 0.02 && other.covered().abs_diff(clean.covered()) < clean.covered() / 100
        );
        assert!(2 * other.triangles < 3 * clean.triangles);
    }
}
