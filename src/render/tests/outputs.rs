//! Linear light, emission and occlusion, for a host's own passes.

use glam::{DAffine3, DVec3, UVec2};

use super::stage::*;
use crate::testing::*;
use crate::*;

fn square(material: Material) -> Model {
    Model { materials: vec![material], ..terrain(2, [-0.5; 2], |_, _| 0.0).into() }
}

fn glowing() -> Material {
    Material { base_color: [0.0, 0.0, 0.0, 1.0], emissive: [40.0, 10.0, 2.0], ..Material::default() }
}

/// Without any light but its own.
fn dark_stage() -> Stage {
    let mut stage = Stage::new(32, 32);
    let lighting = &mut stage.view.settings.lighting;
    [lighting.sun_color, lighting.sky_color, lighting.ground_color] = [glam::Vec3::ZERO; 3];
    stage.view.settings.outputs.hdr = true;
    stage
}

#[test]
fn linear_light_is_not_tone_mapped_and_passes_through_glass() {
    let mut stage = dark_stage();
    stage.view.settings.lighting.exposure = 0.5;
    stage.add(&baked(square(glowing())), &[DAffine3::IDENTITY], Sides::Both);
    let veil = Material { base_color: [0.0, 0.0, 0.0, 0.75], alpha: Alpha::Blend, ..Material::default() };
    stage.add(&baked(square(veil)), &[DAffine3::from_translation(DVec3::new(0.5, 1.0, 0.0))], Sides::Both);
    stage.settle(&from_above());
    let light = stage.floats(Output::Hdr);
    for (column, expected) in [(2, [0.0; 3]), (12, [20.0, 5.0, 1.0]), (20, [5.0, 1.25, 0.25])] {
        let found = glam::Vec3::from_slice(&light[3 * (16 * 32 + column)..]);
        assert!(found.abs_diff_eq(expected.into(), 0.03), "column {column}: {found}");
    }
}

#[test]
fn linear_light_is_anti_aliased_and_leaves_the_picture_as_it_was() {
    let [with, without] = [true, false].map(|hdr| {
        let mut stage = dark_stage().with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
        stage.view.settings.outputs.hdr = hdr;
        stage.view.settings.anti_aliasing = AntiAliasing::Temporal;
        stage.add(&baked(square(glowing())), &[DAffine3::from_rotation_y(0.3)], Sides::Both);
        (0..40).for_each(|_| _ = stage.draw(&from_above()));
        stage
    });
    assert!(with.colors() == without.colors());
    let reds: Vec<f32> = with.floats(Output::Hdr).into_iter().step_by(3).collect();
    // The square covers 256 pixels, and its outline some 70.
    assert!((reds.iter().sum::<f32>() / 40.0 - 256.0).abs() < 3.0);
    assert!(reds.iter().filter(|red| (4.0..36.0).contains(*red)).count() > 30);
}

#[test]
fn emission_and_occlusion_are_the_materials() {
    let mut model = checkered();
    model.images[0] = Image::from_pixels(UVec2::splat(4), vec![[64, 0, 0, 255]; 16]).unwrap();
    model.materials[0] = Material { occlusion_map: Some(Map::new(0)), ..glowing() };
    let mut stage = Stage::new(32, 32);
    stage.view.settings.outputs = Outputs { emission: true, occlusion: true, ..Outputs::default() };
    stage.add(&baked(model), &[DAffine3::IDENTITY], Sides::Both);
    stage.settle(&from_above());
    let (emission, occlusion, middle) = (stage.floats(Output::Emission), stage.floats(Output::Occlusion), 16 * 32 + 16);
    assert_eq!((&emission[3 * middle..][..3], &emission[..3]), (&[40.0, 10.0, 2.0][..], &[0.0; 3][..]));
    assert!((occlusion[middle] - 0.25).abs() < 0.01 && occlusion[0] == 1.0);
}
