//! Draws a mesh file, or a generated rock, into `headless.png`.

use scree::{Camera, Mesh, Projection, Renderer, RendererSettings, Sides, glam::UVec2, wgpu};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let asset = match std::env::args_os().nth(1) {
        Some(file) => scree::load(file)?,
        None => scree::bake(&Mesh::rock(1, 64).into(), &Default::default())?,
    };

    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let settings = RendererSettings::default();
    let (device, queue) = pollster::block_on(adapter.request_device(&settings.device_descriptor(&adapter)))?;

    let mut renderer = Renderer::new(&device, &queue, &settings)?;
    let id = renderer.add_asset(&asset)?;
    for placement in asset.placements() {
        renderer.add_instance(id, placement.mesh, placement.transform, Sides::ByMaterial)?;
    }

    let mut view = renderer.create_view(UVec2::new(960, 540));
    let camera = Camera::framing(asset.info().bounds, Projection::Perspective { fov_y: 50.0 }, 16.0 / 9.0);
    renderer.capture(&queue, &mut view, &camera)?.save_png("headless.png")?;
    println!("wrote headless.png");
    Ok(())
}
