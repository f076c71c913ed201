//! Draws a mesh file, or a generated rock, into `headless.png`.

use scree::{Camera, Mesh, Projection, Sides, glam::UVec2, headless::Gpu};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let asset = match std::env::args_os().nth(1) {
        Some(file) => scree::load(file)?,
        None => scree::bake(&Mesh::rock(1, 64).into(), &Default::default())?,
    };

    let gpu = Gpu::open(None, &Default::default())?;
    let mut renderer = gpu.create_renderer(&Default::default())?;
    let id = renderer.add_asset(&asset)?;
    for placement in asset.placements() {
        renderer.add_instance(id, placement.mesh, placement.transform, Sides::ByMaterial)?;
    }

    let mut view = renderer.create_view(UVec2::new(960, 540));
    let camera = Camera::framing(asset.info().bounds, Projection::Perspective { fov_y: 50.0 }, 16.0 / 9.0);
    renderer.capture(&gpu.queue, &mut view, &camera)?.save_png("headless.png")?;
    println!("wrote headless.png");
    Ok(())
}
