//! Living in a host's program: its targets and its depth buffer, a long life, and a lost device.

use glam::{DAffine3, DVec3, UVec2};
use wgpu::{TextureFormat, TextureUsages};

use super::stage::*;
use crate::headless::read::finish;
use crate::render::gpu;
use crate::testing::*;
use crate::*;

/// A green wall at a z of 0, from an x of -9 to 0, as a host would draw it.
fn draw_wall(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    target: &ColorTarget,
    size: UVec2,
    camera: &Camera,
) {
    let (depth, range) = target.depth.unwrap();
    let matrix = camera.clip_from_world(f64::from(size.x) / f64::from(size.y), range).to_cols_array();
    let source = format!(
        "@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
            return mat4x4f({}) * vec4f(f32(i & 1u) * -9.0, f32(i >> 1u) * 18.0 - 9.0, 0.0, 1.0);
        }}
        @fragment fn green() -> @location(0) vec4f {{ return vec4f(0.0, 1.0, 0.0, 1.0); }}",
        matrix.map(|value| format!("{value:?}")).join(",")
    );
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let is_reversed = matches!(range, DepthRange::Reversed { .. });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: depth.texture().format(),
            depth_write_enabled: Some(true),
            depth_compare: Some(if is_reversed { wgpu::CompareFunction::Greater } else { wgpu::CompareFunction::Less }),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: depth.texture().sample_count(), ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(target.format.into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let mut pass = host_pass(encoder, target, false, None);
    pass.set_viewport(target.origin.x as f32, target.origin.y as f32, size.x as f32, size.y as f32, 0.0, 1.0);
    pass.set_pipeline(&pipeline);
    pass.draw(0..4, 0..1);
}

fn host_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &ColorTarget,
    clears: bool,
    resolve_target: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    let (view, range) = target.depth.unwrap();
    let far = f32::from(matches!(range, DepthRange::Forward { .. }));
    let (load, store) =
        (if clears { wgpu::LoadOp::Clear(wgpu::Color::BLUE) } else { wgpu::LoadOp::Load }, wgpu::StoreOp::Store);
    let depth_ops =
        Some(wgpu::Operations { load: if clears { wgpu::LoadOp::Clear(far) } else { wgpu::LoadOp::Load }, store });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: target.view,
            depth_slice: None,
            resolve_target,
            ops: wgpu::Operations { load, store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }),
        ..Default::default()
    })
}

#[test]
fn a_hosts_meshes_and_screes_hide_each_other_in_a_viewport() {
    let (size, origin, mut stage) = (UVec2::new(64, 48), UVec2::new(9, 5), Stage::new(64, 48));
    let mut red = Model::from(Mesh::rock(1, 8));
    (red.materials[0].base_color, red.materials[0].unlit) = ([1.0, 0.0, 0.0, 1.0], true);
    stage.add(
        &baked(red),
        &[DVec3::new(0.0, 1.0, -0.5), DVec3::new(-1.0, -1.0, -2.0)].map(DAffine3::from_translation),
        Sides::Front,
    );
    let pinhole = Camera { near: 0.5, ..looking([0.0, 0.0, 5.0], [0.0; 3]) };
    let parallel = Camera { projection: Projection::Orthographic { height: 5.0 }, ..pinhole };
    let Gpu { device, queue, .. } = stage.gpu;
    for (camera, range, format, sample_count, is_host_first, keeps_background) in [
        (pinhole, DepthRange::Reversed { far: f64::INFINITY }, TextureFormat::Depth32Float, 1, true, false),
        (pinhole, DepthRange::Forward { far: 50.0 }, TextureFormat::Depth24PlusStencil8, 4, false, false),
        (parallel, DepthRange::Reversed { far: 50.0 }, TextureFormat::Depth32Float, 1, false, true),
        (parallel, DepthRange::Forward { far: 50.0 }, TextureFormat::Depth32Float, 1, true, true),
    ] {
        let texture = |format, sample_count| {
            let usage = TextureUsages::RENDER_ATTACHMENT
                | if sample_count == 1 && format == TextureFormat::Rgba8Unorm {
                    TextureUsages::COPY_SRC
                } else {
                    TextureUsages::empty()
                };
            let size = wgpu::Extent3d { width: 80, height: 60, depth_or_array_layers: 1 };
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage,
                view_formats: &[],
            };
            device.create_texture(&descriptor).create_view(&Default::default())
        };
        let (color, depth) = (texture(TextureFormat::Rgba8Unorm, sample_count), texture(format, sample_count));
        let resolved = (sample_count > 1).then(|| texture(TextureFormat::Rgba8Unorm, 1));
        let target = ColorTarget { origin, depth: Some((&depth, range)), keeps_background, ..(&color).into() };
        stage.settle(&camera);
        let mut encoder = device.create_command_encoder(&Default::default());
        drop(host_pass(&mut encoder, &target, true, None));
        for is_hosts_turn in [is_host_first, !is_host_first] {
            match is_hosts_turn {
                true => draw_wall(device, &mut encoder, &target, size, &camera),
                false => stage.renderer.draw(&mut encoder, &mut stage.view, &camera, Some(target)).unwrap(),
            }
        }
        drop(host_pass(&mut encoder, &target, false, resolved.as_ref()));
        finish(device, queue, encoder.finish()).unwrap();

        let (pixels, depths) = (
            read_texture(device, queue, resolved.as_ref().unwrap_or(&color).texture()).unwrap(),
            stage.output::<f32>(Output::Depth),
        );
        let mut seen = [0; 2];
        for (index, &[red, green, blue, _]) in (0..).zip(pixels.as_chunks().0) {
            let within = UVec2::new(index % 80, index / 80).checked_sub(origin).filter(|pixel| pixel.cmplt(size).all());
            let expected = match within
                .map(|pixel| (pixel.x < 32, camera.near / f64::from(depths[(pixel.y * 64 + pixel.x) as usize])))
            {
                Some((true, z)) if z.is_finite() => {
                    seen[usize::from(z < 5.0)] += 1;
                    if z < 5.0 { [255, 0, 0] } else { [0, 255, 0] }
                }
                Some((true, _)) => [0, 255, 0],
                Some((false, z)) if z.is_finite() => [255, 0, 0],
                Some(_) if !keeps_background => {
                    assert!(red > 20 && green > 20, "the sky is missing");
                    continue;
                }
                _ => [0, 0, 255],
            };
            assert_eq!([red, green, blue], expected, "{range:?} {within:?}");
        }
        assert!(seen[0] > 50 && seen[1] > 20, "{seen:?}");
    }
}

#[test]
fn a_frozen_camera_shows_what_it_kept_from_anywhere() {
    let (mut stage, front, side) =
        (Stage::new(96, 64), looking([0.0, 0.0, 1.15], [0.0; 3]), looking([16.0, 0.0, -3.0], [0.0, 0.0, -3.0]));
    stage.add(&ROCK, &[0.0, -6.0, 6.0].map(|z| DAffine3::from_translation(DVec3::Z * z)), Sides::Both);
    stage.view.settings.outputs.instances = true;
    let mut look = |camera: &Camera, frozen_camera| {
        stage.view.settings.frozen_camera = frozen_camera;
        (0..3).for_each(|_| _ = stage.settle(camera));
        let shown: std::collections::BTreeSet<u32> = stage.output(Output::Instances).into_iter().collect();
        (stage.depth(), Vec::from_iter(shown))
    };
    assert_same(&look(&front, None).0, &look(&front, Some(front)).0, "from where it froze");
    // One rock is hidden from there, and one is behind it.
    assert_eq!((look(&side, Some(front)).1, look(&side, None).1), (vec![0, u32::MAX], vec![0, 1, 2, u32::MAX]));
}

#[test]
fn views_of_one_renderer_do_not_disturb_each_other() {
    let (mut stage, cameras) =
        (Stage::new(70, 50), [looking([0.0, 1.0, 9.0], [0.0; 3]), looking([0.3, 0.0, 1.5], [0.0; 3])]);
    stage.add(&ROCK, &heap(30), Sides::Front);
    let alone = cameras.map(|camera| (stage.settle(&camera), stage.depth()).1);
    let mut other = stage.renderer.create_view(stage.view.size);
    other.settings = stage.view.settings.clone();
    for round in 0..6 {
        stage.settle(&cameras[round % 2]);
        assert_same(&stage.depth(), &alone[round % 2], round);
        std::mem::swap(&mut stage.view, &mut other);
    }
}

#[test]
fn a_lost_device_is_an_error() {
    let gpu: &Gpu = Box::leak(Box::new(open(Atomics::Auto)));
    let mut stage =
        Stage::around(gpu, Renderer::new(&gpu.device, &gpu.queue, &Default::default()).unwrap(), UVec2::splat(16));
    let (rocks, camera) = (stage.add(&ROCK, &heap(3), Sides::Front), looking([0.0, 0.0, 3.0], [0.0; 3]));
    let target = gpu::texture(
        &gpu.device,
        stage.view.size,
        None,
        TextureFormat::Rgba8Unorm,
        TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
    );
    stage.draw(&camera);
    gpu.device.destroy();
    for _ in 0..3 {
        stage.renderer.set_transform(rocks[0], DAffine3::IDENTITY).unwrap();
        _ = stage.renderer.add_asset(&ROCK);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        assert_fails(stage.renderer.draw(&mut encoder, &mut stage.view, &camera, Some((&target).into())), "lost");
        assert_fails(
            stage.renderer.capture(&gpu.queue, &mut stage.renderer.create_view(UVec2::splat(8)), &camera),
            "lost",
        );
        assert_fails(read_texture(&gpu.device, &gpu.queue, target.texture()), "GPU");
        assert_eq!(gpu.create_renderer(&Default::default()).unwrap_err().kind(), ErrorKind::DeviceLost);
        _ = gpu.device.poll(wgpu::PollType::Poll);
    }
}

#[test]
fn a_viewport_may_have_any_colour_format() {
    use TextureFormat::*;
    let (mut stage, camera) = (
        Stage::with(&RendererSettings { atomics: Atomics::Bits32, ..Default::default() }, 8, 8),
        looking([0.0, 0.0, 1.5], [0.0; 3]),
    );
    let mut grey = Model::from(Mesh::rock(1, 8));
    (grey.materials[0].base_color, grey.materials[0].unlit) = ([0.25, 0.25, 0.25, 1.0], true);
    stage.add(&baked(grey), &[DAffine3::IDENTITY], Sides::Front);
    stage.settle(&camera);
    let (Gpu { device, queue, .. }, usage) = (stage.gpu, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
    for format in [Rgba32Float, R32Float, Rgba16Float, Bgra8UnormSrgb, Rgb10a2Unorm] {
        let (color, mut encoder) = (
            gpu::texture(device, UVec2::splat(12), None, format, usage),
            device.create_command_encoder(&Default::default()),
        );
        stage.renderer.draw(&mut encoder, &mut stage.view, &camera, Some((&color).into())).unwrap();
        finish(device, queue, encoder.finish()).unwrap();
        let bytes = read_texture(device, queue, color.texture()).unwrap();
        let texel = *bytes[bytes.len() / 144 * (4 * 12 + 4)..].first_chunk::<4>().unwrap();
        let (found, expected) = match format {
            Rgba16Float => (half::f16::from_le_bytes([texel[0], texel[1]]).into(), 0.25),
            Bgra8UnormSrgb => (f32::from(texel[0]) / 255.0, 0.537),
            Rgb10a2Unorm => ((u32::from_le_bytes(texel) & 1023) as f32 / 1023.0, 0.537),
            _ => (f32::from_le_bytes(texel), 0.25),
        };
        assert!((found - expected).abs() < 0.01, "{format:?}: {found}");
    }
}
