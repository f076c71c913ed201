//! Feeds a bloom pass of the host's own from Scree's linear light, and writes `target/examples/bloom.png`.

mod bloom;

use anyhow::Result;
use scree::glam::{DAffine3, DVec3, UVec2, Vec3};
use scree::headless::Gpu;
use scree::{AntiAliasing, Appearance, Camera, Material, Mesh, Output, Renderer, RendererSettings, Shape, Sides, wgpu};

const SIZE: UVec2 = UVec2::new(640, 360);

fn main() -> Result<()> {
    let settings = RendererSettings::default();
    let gpu = Gpu::open(None, &settings)?;
    let mut renderer = gpu.create_renderer(&settings)?;
    add_rock_and_lamps(&mut renderer)?;

    let mut view = renderer.create_view(SIZE);
    view.settings.outputs.hdr = true;
    view.settings.anti_aliasing = AntiAliasing::Temporal;
    view.settings.lighting.exposure = 0.1;
    // No colour target: the host makes the picture.
    gpu.settle(&mut renderer, &mut view, &Camera::looking_at(DVec3::new(0.0, 0.6, 3.6), DVec3::ZERO), None)?;
    let light = view.output(Output::Hdr).expect("the view was asked for it").create_view(&Default::default());

    let picture = gpu.create_picture(SIZE, wgpu::TextureFormat::Rgba8UnormSrgb);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    bloom::Bloom::new(&gpu.device, SIZE, picture.texture().format()).record(&mut encoder, &light, &picture);
    gpu.queue.submit([encoder.finish()]);

    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/target/examples");
    std::fs::create_dir_all(folder)?;
    gpu.read_picture(&picture)?.save_png(format!("{folder}/bloom.png"))?;
    println!("wrote {folder}/bloom.png");
    Ok(())
}

/// The lamps are one mesh, each with a material of its own that is far brighter than white.
fn add_rock_and_lamps(renderer: &mut Renderer) -> Result<()> {
    let bake = |mesh: Mesh| scree::bake(&mesh.into(), &Default::default());
    let rock = renderer.add_asset(&bake(Mesh::rock(1, 64))?)?;
    renderer.add_instance(rock, 0, DAffine3::IDENTITY, Sides::ByMaterial)?;

    let ball = renderer.add_asset(&bake(Shape::Sphere { radius: 0.12, segments: 32 }.into())?)?;
    for (place, color) in [
        (DVec3::new(-1.7, 0.3, 0.4), Vec3::new(1.0, 0.15, 0.03)),
        (DVec3::new(0.3, -0.3, 1.5), Vec3::new(0.1, 1.0, 0.2)),
        (DVec3::new(1.6, 0.8, 0.0), Vec3::new(0.05, 0.3, 1.0)),
    ] {
        let lamp = renderer.add_instance(ball, 0, DAffine3::from_translation(place), Sides::ByMaterial)?;
        let mut glowing = Material::default();
        glowing.emissive = (200.0 * color).into();
        let mut appearance = Appearance::default();
        appearance.material = Some(glowing);
        renderer.set_appearance(lamp, &appearance)?;
    }
    Ok(())
}
