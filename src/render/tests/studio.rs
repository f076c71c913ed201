//! What shows a model off: the studio, a floor, a background, the exposure and bloom.

use glam::{DAffine3, DVec3, Vec3};

use super::lighting::{SIDE, above, at, square};
use super::stage::*;
use crate::testing::*;
use crate::*;

fn in_linear_light() -> Stage {
    let mut stage = Stage::new(SIDE as u32, SIDE as u32);
    stage.view.settings.outputs.hdr = true;
    stage
}

fn greens(stage: &mut Stage, camera: &Camera) -> Vec<f32> {
    stage.settle(camera);
    stage.floats(Output::Hdr).into_iter().skip(1).step_by(3).collect()
}

fn square_of(change: impl FnOnce(&mut Material)) -> Asset {
    let mut model = Model::from(terrain(2, [-0.5; 2], |_, _| 0.0));
    change(&mut model.materials[0]);
    baked(model)
}

#[test]
fn a_studio_shows_relief_from_every_side_and_burns_nothing_out() {
    let mut stage = in_linear_light();
    stage.add(&ROCK, &[DAffine3::IDENTITY], Sides::Front);
    stage.view.settings.lighting = Lighting::studio();
    for side in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let light = greens(&mut stage, &Camera::looking_at(3.0 * side, DVec3::ZERO));
        let mut on_rock =
            Vec::from_iter(light.into_iter().zip(stage.depth()).filter(|pixel| pixel.1 != 0).map(|pixel| pixel.0));
        on_rock.sort_by(f32::total_cmp);
        let [dark, bright] = [1, 9].map(|tenths| on_rock[on_rock.len() * tenths / 10]);
        assert!(dark > 0.04 && bright > 1.5 * dark && bright < 0.9, "from {side}: {dark} to {bright}");
    }
}

#[test]
fn a_floor_shows_only_its_shade_and_only_in_the_picture() {
    let mut stage = in_linear_light();
    stage.add(&square(), &[at(-1.0, 1.0, 0.0)], Sides::Both);
    let settings = &mut stage.view.settings;
    settings.lighting =
        Lighting { sun_direction: Vec3::new(-1.0, 1.0, 0.0), background: Some(Vec3::splat(0.5)), ..Lighting::studio() };
    settings.shadows.enabled = true;
    let (bare, depth) = (greens(&mut stage, &above()), stage.depth());
    stage.view.settings.floor = Some(Floor { center: DVec3::ZERO, radius: 5.0 });
    let light = greens(&mut stage, &above());
    let [shaded, beside] = [SIDE / 2, SIDE - 10].map(|column| SIDE * SIDE / 2 + column);
    assert!(bare[shaded] == 0.5 && light[shaded] < 0.3 && light[beside] == 0.5, "{}", light[shaded]);
    assert_same(&stage.depth(), &depth, "depth");
    assert!(greens(&mut stage, &looking([1.0, -3.0, 0.0], [1.5, 0.0, 0.0]))[SIDE * SIDE / 2..][..SIDE].contains(&0.5));
    stage.view.settings.floor = Some(Floor { center: DVec3::NAN, radius: 5.0 });
    let mut encoder = stage.gpu.device.create_command_encoder(&Default::default());
    assert_fails(stage.renderer.draw(&mut encoder, &mut stage.view, &above(), None), "the floor's centre");
}

#[test]
fn exposure_lifts_a_dim_room_but_no_dark_thing_and_ignores_shadows() {
    let gain = |albedo: f32, side: f64, has_shadows: bool| {
        let mut stage = in_linear_light();
        let floor = square_of(|material| material.base_color = [albedo, albedo, albedo, 1.0]);
        stage.add(
            &floor,
            &[DAffine3::from_scale(DVec3::splat(side)), at(0.0, 20.0, 0.0) * DAffine3::from_scale(DVec3::splat(99.0))],
            Sides::Front,
        );
        stage.view.settings.shadows.enabled = has_shadows;
        let [adapted, fixed] = [true, false].map(|adapts| {
            stage.view.settings.lighting.adapts_exposure = adapts;
            greens(&mut stage, &above())[SIDE * SIDE / 2 + SIDE / 2]
        });
        adapted / fixed
    };
    let gains = [(0.06, 9.0, false), (0.06, 9.0, true), (0.06, 2.0, false), (0.3, 9.0, false), (0.9, 9.0, false)];
    let [dim, shaded, thing, middling, white] =
        gains.map(|(albedo, side, has_shadows)| gain(albedo, side, has_shadows));
    assert!((1.5..3.0).contains(&dim) && (shaded / dim - 1.0).abs() < 0.01, "{dim} {shaded}");
    assert!(thing == 1.0 && middling == 1.0 && (0.69..0.8).contains(&white), "{thing} {middling} {white}");
}

#[test]
fn bloom_spreads_its_share_of_bright_emission_and_nothing_else() {
    let spread = |emission: f32| {
        let mut stage = in_linear_light();
        let lamp = square_of(|material| material.emissive = [emission; 3]);
        stage.add(&lamp, &[DAffine3::from_scale(DVec3::splat(0.5))], Sides::Front);
        let plain = greens(&mut stage, &above());
        stage.view.settings.bloom = 0.25;
        Vec::from_iter(greens(&mut stage, &above()).into_iter().zip(plain).map(|(with, without)| with - without))
    };
    let (bright, row) = (spread(8.0), SIDE * SIDE / 2);
    // The lamp covers twelve pixels by twelve.
    let share = bright.iter().sum::<f32>() / (8.0 * 144.0);
    assert!(
        (0.22..0.28).contains(&share) && bright[row + 20..row + 42].is_sorted() && bright[row + 38] > 0.02,
        "{share}"
    );
    assert!(spread(0.6).iter().all(|&added| added == 0.0));
}
