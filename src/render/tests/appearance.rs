//! Instances that look other than their asset, and materials that change without a bake.

use glam::{DAffine3, DVec3, Vec3};
use wgpu::TextureFormat;

use super::stage::*;
use crate::testing::*;
use crate::*;

const SIDE: usize = 40;
/// On the raised square, in its shadow, and on the open ground.
const PIXELS: [usize; 3] = [20 * SIDE + 22, 20 * SIDE + 10, 3 * SIDE + 36];

/// A square of half a unit over grey ground, with the sun from +X.
struct Yard {
    stage: Stage,
    asset: AssetId,
    square: InstanceId,
}

impl Yard {
    fn new(asset: &Asset) -> Self {
        let mut stage = Stage::new(SIDE as u32, SIDE as u32).with_picture(TextureFormat::Rgba8UnormSrgb);
        stage.view.settings.shadows.enabled = true;
        stage.view.settings.lighting.sun_direction = Vec3::new(1.0, 2.0, 0.0);
        stage.add(&baked(terrain(2, [-0.5; 2], |_, _| 0.0)), &[DAffine3::from_scale(DVec3::splat(3.0))], Sides::Both);
        let asset = stage.renderer.add_asset(asset).unwrap();
        let raised = DAffine3::from_translation(DVec3::Y) * DAffine3::from_scale(DVec3::splat(0.5));
        Self { square: stage.renderer.add_instance(asset, 0, raised, Sides::Both).unwrap(), stage, asset }
    }

    fn colors(&mut self) -> [[u8; 4]; 3] {
        self.stage.settle(&from_above());
        PIXELS.map(|pixel| self.stage.colors()[pixel])
    }

    fn with(&mut self, appearance: Appearance) -> [[u8; 4]; 3] {
        self.stage.renderer.set_appearance(self.square, &appearance).unwrap();
        self.colors()
    }
}

fn plain(base_color: [f32; 4]) -> Material {
    Material { base_color, ..Material::default() }
}

fn square_of(material: Material) -> Asset {
    baked(Model { materials: vec![material], ..terrain(4, [-0.5; 2], |_, _| 0.0).into() })
}

#[test]
fn an_instance_is_hidden_from_the_camera_from_the_sun_or_from_a_view() {
    let mut yard = Yard::new(&square_of(plain([0.0, 0.0, 1.0, 1.0])));
    let [square, shadow, ground] = yard.colors();
    assert!(square[2] > 2 * square[0] && shadow[0] + 30 < ground[0], "{square:?} {shadow:?} {ground:?}");
    for (visibility, expected) in [
        (Visibility::Hidden, [ground, ground]),
        (Visibility::OnlyShadow, [ground, shadow]),
        (Visibility::WithoutShadow, [square, ground]),
        (Visibility::Shown, [square, shadow]),
    ] {
        assert_eq!(yard.with(Appearance { visibility, ..Default::default() })[..2], expected, "{visibility:?}");
    }
    assert_eq!(yard.with(Appearance { layers: 4, ..Default::default() }), [ground; 3]);
    yard.stage.view.settings.layers = 5;
    assert_eq!(yard.colors(), [square, shadow, ground]);
}

#[test]
fn a_tint_or_an_override_draws_what_a_bake_of_it_would() {
    let glass = Material { alpha: Alpha::Blend, ..plain([1.0, 0.0, 0.0, 0.5]) };
    let glowing = Material { emissive: [0.0, 2.0, 0.0], ..plain([0.2; 4]) };
    let mut mapped = Yard::new(&CHECKERED);
    let before = mapped.colors();
    for material in [glass, glowing] {
        let expected = Yard::new(&square_of(material.clone())).colors();
        assert_eq!(mapped.with(Appearance { material: Some(material), ..Default::default() }), expected);
        assert_ne!(expected, before);
    }
    let with_map = Some(CHECKERED.materials()[0].clone());
    assert_fails(
        mapped.stage.renderer.set_appearance(mapped.square, &Appearance { material: with_map, ..Default::default() }),
        "maps",
    );
    assert_eq!(mapped.with(Appearance::default()), before);

    let mut white = Yard::new(&square_of(plain([1.0; 4])));
    let tinted = white.with(Appearance { tint: Vec3::new(0.5, 0.25, 1.0), ..Default::default() });
    assert_eq!(tinted, Yard::new(&square_of(plain([0.5, 0.25, 1.0, 1.0]))).colors());
    // It outlasts a move.
    let raised = DAffine3::from_translation(DVec3::Y * 1.001) * DAffine3::from_scale(DVec3::splat(0.5));
    white.stage.renderer.set_transform(white.square, raised).unwrap();
    assert_eq!(white.colors(), tinted);
}

#[test]
fn a_changed_material_draws_what_a_bake_of_it_would() {
    let materials = [
        plain([0.0, 0.0, 1.0, 1.0]),
        Material { alpha: Alpha::Blend, ..plain([1.0, 0.0, 0.0, 0.5]) },
        Material { alpha: Alpha::Mask(0.5), ..plain([1.0, 0.0, 0.0, 0.2]) },
        Material { unlit: true, ..plain([0.0, 1.0, 0.0, 1.0]) },
    ];
    let expected = materials.clone().map(|material| Yard::new(&square_of(material)).colors());
    assert!(expected.windows(2).all(|pair| pair[0] != pair[1]));
    for first in &materials[..2] {
        let mut yard = Yard::new(&square_of(first.clone()));
        yard.colors();
        for (material, expected) in materials.iter().zip(expected).rev() {
            yard.stage.renderer.set_material(yard.asset, 0, material).unwrap();
            assert_eq!(yard.colors(), expected, "{material:?}");
        }
        let mut set = |number, material| yard.stage.renderer.set_material(yard.asset, number, &material);
        assert_fails(set(1, first.clone()), "material 1 does not exist");
        assert_fails(set(0, Material { double_sided: false, ..first.clone() }), "sides");
        assert_fails(set(0, CHECKERED.materials()[0].clone()), "texture 0 does not exist");
    }
}
