//! Each debug view shows what it says, by the measure of an output or a count.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3, Vec3};

use super::stage::*;
use crate::mesh::color::srgb_from_linear;
use crate::testing::*;
use crate::*;

/// The colours of the covered pixels, from 0 to 1 as they are encoded, each with its pixel's number.
fn shown(stage: &mut Stage, view: DebugView, camera: &Camera) -> Vec<(usize, Vec3)> {
    stage.view.settings.debug_view = view;
    stage.settle(camera);
    covered_colors(stage)
}

fn covered_colors(stage: &Stage) -> Vec<(usize, Vec3)> {
    let pixels = stage.colors().into_iter().zip(stage.depth()).enumerate().filter(|(_, (_, depth))| *depth != 0);
    let colors = pixels
        .map(|(pixel, ([red, green, blue, _], _))| (pixel, Vec3::from([red, green, blue].map(f32::from)) / 255.0));
    Some(colors.collect::<Vec<_>>()).filter(|colors| colors.len() > 100).expect("the picture is empty")
}

#[track_caller]
fn assert_shows(colors: Vec<(usize, Vec3)>, expected: impl Fn(usize) -> Vec3) {
    for (pixel, color) in colors {
        assert!(color.abs_diff_eq(expected(pixel), 0.02), "pixel {pixel} is {color}, and not {}", expected(pixel));
    }
}

fn stage() -> Stage {
    let mut stage = Stage::new(64, 64).with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
    stage.view.settings.outputs = Outputs { depth: true, instances: true, velocity: true, ..Outputs::default() };
    stage
}

#[test]
fn views_of_measures_agree_with_the_outputs() {
    let (mut stage, camera) = (stage(), looking([0.0, 2.0, 3.0], [0.0; 3]));
    stage.add(&ROCK, &[DAffine3::IDENTITY], Sides::Front);
    stage.add(&CHECKERED, &[DAffine3::from_scale(DVec3::splat(4.0))], Sides::Front);
    let vector = |values: &[f32], pixel: usize| Vec3::from_slice(&values[3 * pixel..]);
    let (colors, albedo) = (shown(&mut stage, DebugView::Albedo, &camera), stage.floats(Output::Albedo));
    assert_shows(colors, |pixel| vector(&albedo, pixel).map(srgb_from_linear));
    let (colors, normals) = (shown(&mut stage, DebugView::Normals, &camera), stage.floats(Output::Normal));
    assert_shows(colors, |pixel| 0.5 + 0.5 * vector(&normals, pixel));
    let (colors, depths) = (shown(&mut stage, DebugView::Depth, &camera), stage.output::<f32>(Output::Depth));
    assert_shows(colors, |pixel| {
        Vec3::splat((1.0 + depths[pixel].log2() / 20.0) * (1.0 - 0.4 * (-depths[pixel].log2()).fract()))
    });

    stage.view.settings.debug_view = DebugView::Velocity;
    stage.draw(&looking([0.3, 2.2, 3.0], [0.3, 0.2, 0.0]));
    let velocities = stage.floats(Output::Velocity);
    assert!(velocities.iter().any(|&pixels| pixels < -3.0));
    assert_shows(covered_colors(&stage), |pixel| {
        0.5 + glam::Vec2::from_slice(&velocities[2 * pixel..]).extend(0.0) / 32.0
    });
}

/// Flat squares face the eye, so that each label has one colour.
#[test]
fn views_of_labels_have_a_colour_for_each_thing() {
    let (mut stage, camera) = (stage(), from_above());
    let mut model = Model::from(terrain(4, [-1.0, -0.5], |_, _| 0.0));
    model.materials.push(Material::default());
    model.meshes[0].triangle_materials = (0..32).map(|triangle| triangle / 16).collect();
    stage.add(&baked(model), &[DAffine3::IDENTITY, DAffine3::from_translation(DVec3::X)], Sides::Front);
    stage.add(&CHECKERED, &[DAffine3::from_translation(DVec3::Z)], Sides::Front);
    stage.view.settings.error_px = 0.0;
    let mut labels = |view| {
        let mut labels: BTreeMap<[u32; 3], BTreeSet<u32>> = BTreeMap::new();
        let (colors, instances) = (shown(&mut stage, view, &camera), stage.output::<u32>(Output::Instances));
        colors.into_iter().for_each(|(pixel, color)| {
            _ = labels.entry(color.to_array().map(f32::to_bits)).or_default().insert(instances[pixel])
        });
        let mut owners: Vec<Vec<u32>> = labels.into_values().map(Vec::from_iter).collect();
        owners.sort();
        owners
    };
    assert_eq!(labels(DebugView::Instances), [[0], [1], [2]]);
    assert_eq!(labels(DebugView::Materials), [vec![0, 1], vec![0, 1], vec![2]]);
    assert_eq!(labels(DebugView::Pages), [vec![0, 1], vec![2]]);
    assert_eq!(labels(DebugView::Clusters), [vec![0, 1], vec![2]]);
    // Half of the third square is in the picture.
    assert_eq!(labels(DebugView::Triangles).len(), 32 + 16);
}

#[test]
fn views_of_the_renderers_work_agree_with_its_settings() {
    let (mut stage, camera) = (stage(), from_above());
    stage.add(&CHECKERED, &[DAffine3::IDENTITY, DAffine3::from_translation(DVec3::new(0.5, -1.0, 0.0))], Sides::Front);
    stage.view.settings.error_px = 0.0;
    stage.view.settings.occlusion = false;
    for (raster, color) in
        [(Raster::Software, Vec3::new(0.2, 0.55, 0.95)), (Raster::Hardware, Vec3::new(0.95, 0.5, 0.15))]
    {
        stage.view.settings.raster = raster;
        assert_shows(shown(&mut stage, DebugView::Raster, &camera), |_| color);
    }
    let [once, twice] = [Vec3::new(0.0, 0.0, 0.9), Vec3::new(0.0, 0.357, 1.0)];
    assert_shows(shown(&mut stage, DebugView::Overdraw, &camera), |pixel| {
        if (32..48).contains(&(pixel % 64)) { twice } else { once }
    });
    assert_shows(shown(&mut stage, DebugView::Lod, &camera), |_| once);
    // The map repeats every 16 pixels.
    let along = |place: usize| (place % 16) as f32 / 16.0 + 1.0 / 32.0;
    assert_shows(shown(&mut stage, DebugView::Uvs, &camera), |pixel| Vec3::new(along(pixel), along(pixel / 64), 0.0));

    let mut coarse = self::stage();
    coarse.add(&ROCK, &[DAffine3::IDENTITY], Sides::Front);
    // The ramp runs from blue at full detail to red.
    let [fine, middle, far] = [0.0, 1.0, 4.0].map(|error| {
        coarse.view.settings.error_px = error;
        let colors = shown(&mut coarse, DebugView::Lod, &camera);
        colors.iter().map(|(_, color)| color.x - color.z).sum::<f32>() / colors.len() as f32
    });
    assert!(fine < -0.5 && fine < middle && middle < far && far > 0.0, "{fine} {middle} {far}");
}
