//! What a host gets: outputs, pictures, errors, and its own encoder.

use glam::{DAffine3, DVec3, UVec2};
use wgpu::TextureFormat;

use super::stage::*;
use crate::testing::*;
use crate::*;

fn half_to_f32(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7fff) << 13) * 2f32.powi(112)
}

#[test]
fn stencil_instances_and_velocity_describe_the_same_pixels_as_depth() {
    let mut stage = Stage::new(90, 40);
    let at = |x: f64, y: f64| DAffine3::from_translation(DVec3::new(x, y, 0.0));
    let rocks = stage.add(&ROCK, &[at(-2.0, 0.0), at(2.0, 0.0)], Sides::Front);
    stage.view.settings.outputs =
        Outputs { depth: true, stencil: true, velocity: true, instances: true, ..Outputs::default() };
    // Ten pixels to a unit.
    let camera = |x: f64| Camera {
        projection: Projection::Orthographic { height: 4.0 },
        ..looking([x, 0.0, 5.0], [x, 0.0, 0.0])
    };
    stage.settle(&camera(0.0));
    stage.renderer.set_transform(rocks[1], at(2.0, 0.3)).unwrap();
    for velocities in [[[-2.0, 0.0], [-2.0, -3.0]], [[0.0; 2]; 2]] {
        stage.draw(&camera(0.2));
        let (stencil, instances) = (stage.output::<u8>(Output::Stencil), stage.output::<u32>(Output::Instances));
        assert!(covered(&stage.depth()) > 300);
        for (pixel, (depth, velocity)) in
            stage.depth().into_iter().zip(stage.output::<[u16; 2]>(Output::Velocity)).enumerate()
        {
            let rock = (depth != 0).then_some(pixel % 90 / 45);
            assert_eq!((stencil[pixel], instances[pixel]), rock.map_or((0, u32::MAX), |rock| (1, rocks[rock].index())));
            let expected = rock.map_or([0.0; 2], |rock| velocities[rock]);
            assert!(glam::Vec2::from(velocity.map(half_to_f32)).abs_diff_eq(expected.into(), 0.01));
        }
    }
}

/// A square that fills the picture: red by its material on the left, and green by its vertices on the right.
fn two_colors(format: TextureFormat) -> (Stage, Camera) {
    let mut stage = Stage::new(140, 70).with_picture(format);
    let mut red = Model::from(terrain(8, [-1.0, -0.5], |_, _| 0.0));
    red.materials[0].base_color = [0.5, 0.0, 0.0, 1.0];
    let mut green = terrain(8, [0.0, -0.5], |_, _| 0.0);
    green.colors = vec![[0, 200, 0, 255]; green.positions.len()];
    for asset in [baked(red), baked(green)] {
        stage.add(&asset, &[DAffine3::IDENTITY], Sides::Front);
    }
    (stage, looking([0.0, 0.8, 0.0], [0.0; 3]))
}

#[test]
fn each_material_bin_shades_its_own_pixels() {
    let (mut stage, camera) = two_colors(TextureFormat::Rgba8UnormSrgb);
    stage.settle(&camera);
    for (pixel, [red, green, blue, _]) in stage.output::<[u8; 4]>(Output::Albedo).into_iter().enumerate() {
        let expected = if pixel % 140 < 70 { [188, 0, 0] } else { [0, 200, 0] };
        assert!(
            [red, green, blue].iter().zip(expected).all(|(value, expected)| value.abs_diff(expected) <= 1),
            "pixel {pixel}"
        );
    }
}

#[test]
fn the_sun_lights_what_faces_it_in_any_target_format() {
    let [srgb, plain] = [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm].map(|format| {
        let (mut stage, camera) = two_colors(format);
        [1.0, -1.0].map(|height| {
            stage.view.settings.lighting.sun_direction = glam::Vec3::new(1.0, height, 0.0);
            stage.settle(&camera);
            stage.colors()[35 * 140 + 20]
        })
    });
    let [lit, unlit] = srgb;
    assert!(lit[0] > unlit[0] + 40 && unlit[0] > 40 && lit[0] > 2 * lit[1], "{srgb:?}");
    assert!(srgb.as_flattened().iter().zip(plain.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn a_frame_runs_only_when_the_host_submits_it() {
    let (mut stage, camera) = (Stage::new(32, 32), looking([0.0, 0.0, 3.0], [0.0; 3]));
    stage.add(&ROCK, &[DAffine3::IDENTITY], Sides::Front);
    let mut encoder = stage.gpu.device.create_command_encoder(&Default::default());
    stage.renderer.draw(&mut encoder, &mut stage.view, &camera, None).unwrap();
    assert_eq!(covered(&stage.depth()), 0);
    assert!(stage.renderer.statistics(&mut stage.view).is_none());
    stage.gpu.queue.submit([encoder.finish()]);
    assert!(covered(&stage.depth()) > 0);
}

#[test]
fn uploads_follow_what_changed_and_not_the_instances() {
    let (mut stage, camera) = (Stage::new(16, 16), looking([0.0, 0.0, 300.0], [0.0; 3]));
    let rocks = stage.add(&ROCK, &heap(20_000), Sides::Front);
    assert!(stage.draw(&camera).uploaded_bytes > 32 * 20_000);
    stage.settle(&camera);
    assert_eq!(stage.draw(&camera).uploaded_bytes, size_of::<crate::render::gpu::records::Frame>() as u64);
    stage.renderer.set_transform(rocks[7_000], DAffine3::IDENTITY).unwrap();
    assert!((2048..8192).contains(&stage.draw(&camera).uploaded_bytes));
}

#[test]
fn a_dropped_encoder_is_made_up_for() {
    let camera = looking([0.0, 3.0, 2.0], [0.0; 3]);
    // Dropped before the next frame is recorded, after that, and never.
    let pictures = [Some(true), Some(false), None].map(|drops_at_once| {
        let mut stage = Stage::new(64, 48).with_picture(TextureFormat::Rgba8UnormSrgb);
        stage.view.settings.shadows.enabled = true;
        for (asset, x) in [(&*ROCK, -1.5), (&*CHECKERED, 1.5)] {
            stage.add(asset, &[DAffine3::from_translation(DVec3::X * x)], Sides::Both);
            let Some(drops_at_once) = drops_at_once else { continue };
            let mut encoder = Some(stage.gpu.device.create_command_encoder(&Default::default()));
            stage.renderer.draw(encoder.as_mut().unwrap(), &mut stage.view, &camera, None).unwrap();
            encoder.take_if(|_| drops_at_once);
            stage.draw(&camera);
        }
        stage.settle(&camera);
        let halves =
            [0, 32].map(|start| stage.depth().chunks(64).map(|row| covered(&row[start..][..32])).sum::<usize>());
        assert!(halves.iter().all(|&pixels| pixels > 50), "{drops_at_once:?}: {halves:?}");
        (stage.depth(), stage.colors())
    });
    assert!(pictures[0] == pictures[2] && pictures[1] == pictures[2]);
}

#[test]
fn encoders_that_are_dropped_frame_after_frame_do_not_pile_up() {
    let (mut stage, camera) = (Stage::new(16, 16), looking([0.0, 0.0, 3.0], [0.0; 3]));
    stage.add(&ROCK, &[DAffine3::IDENTITY], Sides::Front);
    let kept = [3, 20].map(|frames| {
        for _ in 0..frames {
            let mut encoder = stage.gpu.device.create_command_encoder(&Default::default());
            stage.renderer.draw(&mut encoder, &mut stage.view, &camera, None).unwrap();
        }
        stage.renderer.receipts.kept_transfers()
    });
    assert_eq!(kept[0], kept[1]);
    stage.settle(&camera);
    assert!(covered(&stage.depth()) > 20);
}

#[test]
fn frames_that_are_alike_make_no_new_bind_group_or_staging_buffer() {
    let mut stage = Stage::new(16, 16).with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
    let rock = stage.add(&ROCK, &[DAffine3::IDENTITY], Sides::Front)[0];
    stage.load_everything();
    let [first, later] = [(); 2].map(|()| {
        for step in 0..7 {
            stage.renderer.set_transform(rock, DAffine3::from_rotation_y(step.into())).unwrap();
            stage.draw(&looking([step.into(), 0.0, 3.0], [0.0; 3]));
        }
        (stage.view.groups.all(), stage.renderer.receipts.staging.buffers_made)
    });
    assert!(first == later && first.0.len() > 10 && first.1 > 0);

    // Another view makes the table of instances grow, and the idle one lets go of the old table.
    let idle = std::mem::replace(&mut stage.view, stage.renderer.create_view(glam::UVec2::splat(16)));
    stage.add(&ROCK, &heap(300), Sides::Front);
    stage.draw(&looking([0.0, 0.0, 3.0], [0.0; 3]));
    assert!(idle.groups.all().is_empty() && !stage.view.groups.all().is_empty());
}

#[test]
fn a_hidden_instance_that_moves_redraws_no_shadow() {
    let (mut stage, camera) = (Stage::new(32, 32), looking([0.0, 0.0, 4.0], [0.0; 3]));
    stage.view.settings.shadows.enabled = true;
    let rocks = stage.add(&ROCK, &[DAffine3::IDENTITY; 2], Sides::Front);
    let hidden = Appearance { visibility: Visibility::Hidden, ..Default::default() };
    stage.renderer.set_appearance(rocks[1], &hidden).unwrap();
    stage.settle(&camera);
    stage.renderer.set_transform(rocks[1], DAffine3::from_translation(DVec3::Y * 0.5)).unwrap();
    assert_eq!(stage.draw(&camera).cascades_drawn, 0);
    stage.renderer.set_appearance(rocks[1], &Appearance::default()).unwrap();
    assert!(stage.draw(&camera).cascades_drawn > 0);
}

#[test]
fn a_frame_waits_for_no_pipeline_that_was_compiled_ahead() {
    let mut stage = Stage::new(32, 32).with_picture(TextureFormat::Rgba8UnormSrgb);
    stage.renderer.pipelines = Default::default();
    let (asset, camera) = (stage.renderer.add_asset(&CHECKERED).unwrap(), looking([0.0, 1.0, 3.0], [0.0; 3]));
    stage.view.settings.shadows.enabled = true;
    stage.view.settings.anti_aliasing = AntiAliasing::Temporal;
    let task = stage.renderer.compile_pipelines(&stage.view, &camera, stage.picture.as_ref().map(Into::into)).unwrap();
    assert!(task.wait_for(std::time::Duration::from_secs(600)) && task.progress() == 1.0);
    task.wait().unwrap();
    stage.renderer.add_instance(asset, 0, DAffine3::IDENTITY, Sides::Both).unwrap();
    let frames = [(); 3].map(|()| stage.draw(&camera));
    assert!(
        frames[0].frame == 0
            && frames[0].cascades_drawn > 0
            && frames.iter().all(|frame| frame.pipelines_compiled == 0)
    );
    stage.view.settings.outputs.stencil = true;
    assert_eq!(stage.draw(&camera).pipelines_compiled, 1);
}

#[test]
fn instances_are_added_and_moved_in_bulk_or_not_at_all() {
    let (mut stage, camera) = (Stage::new(48, 48), looking([0.0, 1.0, 12.0], [0.0; 3]));
    let (asset, transforms) = (stage.renderer.add_asset(&ROCK).unwrap(), heap(10));
    let mut one_by_one = Stage::new(48, 48);
    one_by_one.add(&ROCK, &transforms, Sides::Front);
    one_by_one.settle(&camera);

    assert_fails(
        stage.renderer.add_instances(asset, 0, &[DAffine3::IDENTITY, DAffine3::NAN], Sides::Front),
        "not finite",
    );
    let rocks = stage.renderer.add_instances(asset, 0, &[DAffine3::IDENTITY; 10], Sides::Front).unwrap();
    stage.renderer.set_transforms(&rocks, &transforms).unwrap();
    assert_fails(stage.renderer.set_transforms(&rocks[1..3], &[DAffine3::IDENTITY, DAffine3::NAN]), "not finite");
    assert_fails(stage.renderer.set_transforms(&rocks, &transforms[1..]), "10 instances have 9");
    assert_eq!(stage.settle(&camera).instances, 10);
    assert_same(&stage.depth(), &one_by_one.depth(), "in bulk");
}

#[test]
fn handles_pass_through_integers_and_errors_have_kinds() {
    let Stage { mut renderer, .. } = Stage::new(8, 8);
    let asset = AssetId::from_bits(renderer.add_asset(&ROCK).unwrap().to_bits());
    let instance = renderer.add_instance(asset, 0, DAffine3::IDENTITY, Sides::Front).unwrap();
    assert_eq!(InstanceId::from_bits(instance.to_bits()), instance);
    let kind = |result: Result<()>| result.unwrap_err().kind();
    assert_eq!(kind(renderer.set_transform(instance, DAffine3::NAN)), ErrorKind::Invalid);
    renderer.remove_instance(instance).unwrap();
    renderer.add_instance(asset, 0, DAffine3::IDENTITY, Sides::Front).unwrap();
    for bits in [instance.to_bits(), 0, u64::MAX] {
        assert_eq!(kind(renderer.remove_instance(InstanceId::from_bits(bits))), ErrorKind::StaleHandle);
    }
    assert_eq!(kind(renderer.remove_asset(AssetId::from_bits(0))), ErrorKind::StaleHandle);
    assert_eq!(kind(Asset::open("no such file.scree").map(drop)), ErrorKind::NotFound);
    assert_eq!(kind(Asset::from_bytes(vec![1; 99]).map(drop)), ErrorKind::Content);
}

#[test]
fn bad_arguments_are_errors_and_change_nothing() {
    let (mut stage, camera) = (Stage::new(32, 32), looking([0.0, 0.0, 3.0], [0.0; 3]));
    assert_eq!((stage.draw(&camera).instances, covered(&stage.depth())), (0, 0));
    let rocks = stage.add(&ROCK, &[DAffine3::IDENTITY; 2], Sides::Front);
    stage.renderer.remove_instance(rocks[1]).unwrap();
    stage.settle(&camera);
    let expected = stage.depth();
    let nearer = DAffine3::from_translation(DVec3::Z * 2.0);
    stage.add(&ROCK, &[DVec3::ZERO, DVec3::X].map(|scale| nearer * DAffine3::from_scale(scale)), Sides::Both);

    let foreign = Stage::new(8, 8).add(&ROCK, &[DAffine3::IDENTITY], Sides::Front)[0];
    let Stage { renderer, gpu, .. } = &mut stage;
    assert_fails(renderer.remove_instance(foreign), "another renderer");
    assert_fails(renderer.set_transform(rocks[0], DAffine3::NAN), "not finite");
    assert_fails(renderer.remove_instance(rocks[1]), "has been removed");
    let asset = renderer.add_asset(&ROCK).unwrap();
    assert_fails(renderer.add_instance(asset, 1, DAffine3::IDENTITY, Sides::Both), "mesh 1 does not exist");
    renderer.remove_asset(asset).unwrap();
    assert_fails(renderer.add_instance(asset, 0, DAffine3::IDENTITY, Sides::Both), "has been removed");
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    for (size, camera, expected) in
        [(0, camera, "no pixels"), (1 << 20, camera, "limits"), (8, looking([1.0; 3], [1.0; 3]), "the same point")]
    {
        assert_fails(
            renderer.draw(&mut encoder, &mut renderer.create_view(UVec2::splat(size)), &camera, None),
            expected,
        );
    }
    stage.settle(&camera);
    assert_same(&stage.depth(), &expected, "after errors");
}
