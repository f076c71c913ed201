//! Looks, transparent backgrounds, and pictures in tiles.

use glam::{DAffine3, DVec2, DVec3, UVec2};

use super::stage::*;
use crate::headless::{Picture, PictureFormat, Shot, Values};
use crate::testing::*;
use crate::*;

fn shoot(stage: &mut Stage, camera: Camera, tile_side: Option<u32>) -> Picture {
    let shot = Shot { tile_side, ..Shot::new(stage.view.size, camera, stage.view.settings.clone()) };
    stage.gpu.shoot(&mut stage.renderer, &shot, &Progress::default()).unwrap()
}

fn floats(picture: &Picture, output: Output) -> Vec<f32> {
    let Values::Floats(values) = picture.output(output).unwrap().values else { panic!("{output:?} holds integers") };
    values
}

#[test]
fn a_picture_in_tiles_equals_one_in_a_frame() {
    let mut stage = Stage::new(700, 90);
    let row: Vec<DAffine3> =
        (-6..=6).map(|place| DAffine3::from_translation(DVec3::X * 1.5 * f64::from(place))).collect();
    stage.add(&ROCK, &row, Sides::Front);
    stage.add(&CHECKERED, &[between([-6.0, -0.6, 0.0], [6.0, 0.4, 5.0])], Sides::Front);
    let settings = &mut stage.view.settings;
    settings.lighting = Lighting { adapts_exposure: true, ..Lighting::studio() };
    settings.shadows.enabled = true;
    settings.ambient_occlusion = AmbientOcclusion { enabled: true, radius: 0.8 };
    let camera = Camera { projection: Projection::Perspective { fov_y: 12.0 }, ..looking([1.0, 5.0, 13.0], [0.0; 3]) };
    let [whole, tiled] = [None, Some(320)].map(|side| shoot(&mut stage, camera, side));

    let depths = floats(&whole, Output::Depth).into_iter().zip(floats(&tiled, Output::Depth));
    let moved = depths.filter(|&(a, b)| a != b && (a - b).abs() > 1e-3 * a.min(b)).count();
    let gap = |(a, b): (&[u8; 4], &[u8; 4])| (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap();
    let differing = whole.pixels().iter().zip(tiled.pixels()).map(gap).filter(|&gap| gap > 2).count();
    // Each tile rounds its vertices about its own middle.
    assert!(moved < 30 && differing < 120, "of 63,000 pixels, {moved} differ in depth and {differing} in colour");
    assert!(floats(&whole, Output::Depth).iter().filter(|depth| depth.is_finite()).count() > 20_000);

    let too_large = Shot::new(UVec2::splat(40_000), camera, ViewSettings::default());
    assert_fails(stage.gpu.shoot(&mut stage.renderer, &too_large, &Progress::default()), "passes the limits");
}

#[test]
fn a_transparent_background_has_straight_alpha_with_soft_edges_and_clear_glass() {
    let mut stage = Stage::new(64, 64);
    let unlit = |alpha: f32| {
        let mut model = Model::from(terrain(1, [-0.5; 2], |_, _| 0.0));
        let blend = if alpha < 1.0 { Alpha::Blend } else { Alpha::Opaque };
        model.materials[0] =
            Material { base_color: [1.0, 0.2, 0.0, alpha], unlit: true, alpha: blend, ..Material::default() };
        baked(model)
    };
    let turned = DAffine3::from_rotation_y(0.3) * DAffine3::from_scale(DVec3::splat(0.6));
    stage.add(&unlit(1.0), &[DAffine3::from_translation(DVec3::X * -0.5) * turned], Sides::Front);
    stage.add(&unlit(0.4), &[DAffine3::from_translation(DVec3::X * 0.5) * turned], Sides::Front);
    stage.view.settings.transparent_background = true;
    stage.view.settings.anti_aliasing = AntiAliasing::Temporal;
    stage.view.settings.outputs.hdr = true;
    let picture = shoot(&mut stage, from_above(), None);
    let pixels = picture.pixels();
    assert_eq!([pixels[0][3], pixels[32 * 64 + 16][3]], [0, 255]);
    assert!(pixels[32 * 64 + 48][3].abs_diff(102) <= 2);
    // The edges have the surface's own colour, and all alphas add up to its area.
    assert!(pixels.iter().filter(|pixel| pixel[3] > 20).all(|pixel| pixel[0] > 250 && pixel[1].abs_diff(124) < 4));
    let left: Vec<u8> = pixels.chunks(64).flat_map(|row| &row[..32]).map(|pixel| pixel[3]).collect();
    let area = left.iter().map(|&alpha| f64::from(alpha) / 255.0).sum::<f64>();
    assert!((area - 19.2 * 19.2).abs() < 2.0 && left.iter().filter(|&&alpha| (30..225).contains(&alpha)).count() > 40);

    let decoded = |format| image::load_from_memory(&picture.encode(format).unwrap()).unwrap();
    for format in [PictureFormat::Png, PictureFormat::Tiff] {
        assert_eq!(decoded(format).into_rgba8().as_raw(), pixels.as_flattened());
    }
    assert!(decoded(PictureFormat::Jpeg).into_rgb8()[(0, 0)].0.iter().all(|&value| value > 250));
    let [red, green, _, alpha] = decoded(PictureFormat::Exr).into_rgba32f()[(48, 32)].0;
    assert!([red - 0.4, green - 0.08, alpha - 0.4].iter().all(|gap| gap.abs() < 0.01), "{red} {green} {alpha}");
}

#[test]
fn looks_change_the_picture_and_no_output() {
    let mut stage = Stage::new(64, 64);
    stage.add(&CHECKERED, &[DAffine3::IDENTITY], Sides::Front);
    stage.add(&baked(unit_cube()), &[between([0.625, 0.0, -0.25], [0.875, 1.0, 0.25])], Sides::Front);
    stage.view.settings.outputs.g_buffer = true;
    stage.view.settings.error_px = 0.0;
    stage.view.settings.lighting.background = Some(glam::Vec3::ONE);
    let (usual, plain) = (stage.view.settings.clone(), shoot(&mut stage, from_above(), None));
    let mut with = |change: &dyn Fn(&mut ViewSettings)| {
        stage.view.settings = usual.clone();
        change(&mut stage.view.settings);
        let picture = shoot(&mut stage, from_above(), None);
        for output in [Output::Depth, Output::Normal, Output::Albedo] {
            assert_eq!(picture.output(output).unwrap(), plain.output(output).unwrap());
        }
        picture.pixels()[30 * 64..][..64].to_vec()
    };
    let darker = |row: &[[u8; 4]], than: &[[u8; 4]]| -> Vec<usize> {
        let light = |pixel: [u8; 4]| pixel.into_iter().map(u32::from).sum::<u32>();
        (0..64).filter(|&x| light(row[x]) + 30 < light(than[x])).collect()
    };
    let lit = with(&|_| {});
    assert_eq!(darker(&with(&|settings| settings.edges = true), &lit), [16, 47, 52, 59]);
    // The lines at whole numbers: the picture's sides, and its middle where nothing hides it.
    let grid = with(&|settings| settings.grid = Some(Floor { center: DVec3::new(0.2, -1.0, 0.0), radius: 9.0 }));
    assert!(grid[0][0] < 250 && grid[63][0] < 250 && grid[1..63] == lit[1..63]);

    let clay = with(&|settings| settings.debug_view = DebugView::Clay);
    assert!(
        lit[20] != lit[28] && clay[16..48].iter().all(|&pixel| pixel == clay[16] && pixel[0].abs_diff(pixel[2]) < 25)
    );
    let wires = darker(&with(&|settings| settings.debug_view = DebugView::Wireframe), &clay);
    assert!([23, 24, 31, 32, 39, 40].iter().all(|x| wires.contains(x)) && wires.len() < 28, "{wires:?}");
    let heights = with(&|settings| settings.debug_view = DebugView::Height);
    assert!(heights[32][2] > 2 * heights[32][0] && heights[56][0] > 2 * heights[56][2], "{heights:?}");
}

#[test]
fn spatial_anti_aliasing_gives_edges_their_coverage_in_one_frame() {
    let mut stage = Stage::new(64, 64);
    let mut model = Model::from(terrain(8, [-0.5; 2], |_, _| 0.0));
    model.materials[0] = Material { base_color: [1.0, 0.2, 0.0, 1.0], unlit: true, ..Material::default() };
    let asset = bake(&model, &BakeSettings { least_triangles_for_levels: 1000, ..Default::default() }).unwrap();
    assert_eq!((asset.info().levels, asset.info().root_triangles), (1, 128));
    stage.add(&asset, &[DAffine3::from_scale(DVec3::splat(1.2))], Sides::Front);
    stage.view.settings.transparent_background = true;
    let mut view = stage.renderer.create_view(UVec2::ONE);
    for angle in [0.0, 0.1, 0.3, 0.7] {
        let camera = Camera { up: DVec3::new(f64::sin(angle), 0.0, -f64::cos(angle)), ..from_above() };
        let is_within =
            |place: DVec2| camera.ray(place, DVec2::splat(64.0)).at(0.0).with_y(0.0).abs().max_element() < 0.6;
        let coverage = |pixel: usize| {
            let corner = DVec2::new((pixel % 64) as f64, (pixel / 64) as f64);
            let places = (0..64).map(|n| corner + (DVec2::new(f64::from(n % 8), f64::from(n / 8)) + 0.5) / 8.0);
            places.filter(|&place| is_within(place)).count() as f64 / 64.0
        };
        let [hard, smooth] = [AntiAliasing::None, AntiAliasing::Spatial].map(|anti_aliasing| {
            let settings = ViewSettings { anti_aliasing, ..stage.view.settings.clone() };
            let (shot, before) = (Shot::new(UVec2::splat(64), camera, settings), view.frames());
            let picture = stage.gpu.shoot_in(&mut stage.renderer, &mut view, &shot, &Progress::default()).unwrap();
            assert!(before == 0 || view.frames() == before + 1, "{} frames", view.frames() - before);
            assert!(picture.pixels().iter().all(|pixel| pixel[3] < 20 || pixel[1].abs_diff(124) < 4));
            let gaps = picture.pixels().iter().enumerate().map(|(n, pixel)| f64::from(pixel[3]) / 255.0 - coverage(n));
            gaps.map(|gap| gap * gap).sum::<f64>()
        });
        // An edge along the pixels has no steps to go by, and its corners stay.
        assert!(hard < 30.0, "the square is not where it should be");
        assert!(if angle == 0.0 { smooth == hard } else { smooth < 0.4 * hard }, "at {angle}: {smooth} and {hard}");
    }
}

#[test]
fn leaving_out_empty_tiles_changes_no_bit() {
    let mut stage = Stage::new(101, 75);
    stage.add(
        &ROCK,
        &heap(6).into_iter().map(|own| own * DAffine3::from_scale(DVec3::splat(0.5))).collect::<Vec<_>>(),
        Sides::Front,
    );
    stage.view.settings.transparent_background = true;
    stage.view.settings.anti_aliasing = AntiAliasing::Spatial;
    stage.view.settings.outputs.g_buffer = true;
    for eye in [[0.0, 9.0, 9.0], [7.0, 2.0, 1.0], [-3.0, 1.0, 3.0]] {
        // A floor makes the picture dense, though this one has no size.
        let [sparse, dense] = [None, Some(Floor { center: DVec3::NEG_Y * 50.0, radius: 0.0 })].map(|floor| {
            stage.view.settings.floor = floor;
            shoot(&mut stage, looking(eye, [0.0; 3]), None)
        });
        assert_eq!(sparse.statistics().dispatches, dense.statistics().dispatches + 1);
        assert!(sparse.pixels().iter().any(|pixel| pixel[3] > 0) && sparse.pixels() == dense.pixels());
        assert!([Output::Depth, Output::Normal].iter().all(|&own| floats(&sparse, own) == floats(&dense, own)));
    }
}
