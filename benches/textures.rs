//! A textured scan: the bake's memory and bytes, what its images lose, and a flight from an overview down to single texels.
//! The model must lie flat, with Y up. The memory figures need Linux.
//!
//! `cargo bench --bench textures -- MESH`

mod common;

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use common::peak_megabytes;
use scree::glam::{DVec3, UVec2};
use scree::headless::Gpu;
use scree::{Asset, BakeSettings, Camera, Model, RendererSettings, Sides};

const SIZE: UVec2 = UVec2::new(1920, 1080);
const FLIGHT_FRAMES: u32 = 200;
/// Each is baked once more, alone, and read back whole.
const IMAGES_COMPARED: usize = 2;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bake", mesh, baked] => bake(mesh, baked),
        ["fly", _, baked] => fly(baked),
        [mesh] => {
            let folder = tempfile::tempdir()?;
            // A process for each, so that each has a peak of its own.
            for step in ["bake", "fly"] {
                let mut own = Command::new(std::env::current_exe()?);
                ensure!(own.args([step, mesh]).arg(folder.path().join("a.scree")).status()?.success(), "{step} failed");
            }
            Ok(())
        }
        _ => anyhow::bail!("usage: cargo bench --bench textures -- MESH"),
    }
}

fn bake(mesh: &str, baked: &str) -> Result<()> {
    let start = Instant::now();
    let model = scree::import(mesh)?;
    let asset = scree::bake(&model, &BakeSettings::default())?;
    asset.save(baked)?;
    let texels: u64 = model.images.iter().map(|image| image.size().as_u64vec2().element_product()).sum();
    let (seconds, peak) = (start.elapsed().as_secs_f64(), peak_megabytes());
    println!("{:.2} gigatexels: {seconds:.1} s, peak {peak:.0} MB", texels as f64 / 1e9);

    // A file that has its images within it counts whole.
    let images = Some(scree::side_files(mesh)?).filter(|files| !files.is_empty()).unwrap_or(vec![mesh.into()]);
    let source: u64 = images.iter().map(|file| Ok(file.metadata()?.len())).sum::<Result<_>>()?;
    let (baked, source) = (asset.info().file_bytes as f64 / 1e6, source as f64 / 1e6);
    println!("  {baked:.1} MB from {source:.1} MB of images: {:.2} times", baked / source);
    drop(asset);

    let mut largest: Vec<_> = model.images.iter().collect();
    largest.sort_by_key(|image| std::cmp::Reverse(image.size().element_product()));
    for image in largest.into_iter().take(IMAGES_COMPARED) {
        let mut alone = Model::from(scree::Mesh::rock(1, 1));
        (alone.images, alone.materials[0].base_color_map) = (vec![image.clone()], Some(scree::Map::new(0)));
        let found = scree::bake(&alone, &BakeSettings::default())?.to_model()?.images[0].pixels()?;
        let squared = |(a, b): (&[u8; 4], [u8; 4])| (0..3).map(|i| u64::from(a[i].abs_diff(b[i])).pow(2)).sum::<u64>();
        let noise = found.iter().zip(image.pixels()?).map(squared).sum::<u64>() as f64 / (3 * found.len()) as f64;
        println!("  an image of {}: {:.1} dB", image.size(), 10.0 * (255.0 * 255.0 / noise).log10());
    }
    Ok(())
}

fn fly(baked: &str) -> Result<()> {
    let (asset, settings) = (Asset::open(baked)?, RendererSettings::default());
    let gpu = Gpu::open(None, &settings)?;
    let mut renderer = gpu.create_renderer(&settings)?;
    let id = renderer.add_asset(&asset)?;
    for placement in asset.placements() {
        renderer.add_instance(id, placement.mesh, placement.transform, Sides::Both)?;
    }
    let mut view = renderer.create_view(SIZE);
    let picture = gpu.create_picture(SIZE, scree::wgpu::TextureFormat::Rgba8UnormSrgb);

    // The first half descends, from all of it to a hundredth. The second crosses it at that height.
    let bounds = asset.info().bounds;
    let camera_at = |frame: u32| {
        let time = 2.0 * f64::from(frame) / f64::from(FLIGHT_FRAMES - 1);
        let across = bounds.size().with_y(0.0) * 0.45 * (time - 1.0).max(0.0);
        let target = bounds.center() + across;
        let mut camera = Camera::looking_at(target + DVec3::new(0.0, 1.0, 0.3) * bounds.size().length(), target);
        let height = bounds.size().z * 0.01f64.powf(time.min(1.0));
        (camera.projection, camera.near) = (scree::Projection::Orthographic { height }, 0.01 * height);
        camera
    };
    let (mut times, mut most_resident) = (Vec::new(), 0);
    for frame in 0..FLIGHT_FRAMES {
        let drawn = gpu.draw(&mut renderer, &mut view, &camera_at(frame), Some((&picture).into()))?;
        times.push(drawn.time);
        most_resident = most_resident.max(drawn.statistics.texture_bytes);
    }
    let settled = gpu.settle(&mut renderer, &mut view, &camera_at(FLIGHT_FRAMES - 1), Some((&picture).into()))?;
    ensure!(settled.settled && renderer.take_streaming_error().is_none(), "the last picture is not complete");
    times.sort();
    let median = times.get(times.len() / 2).context("no frames")?.as_secs_f64() * 1e3;
    println!(
        "  {FLIGHT_FRAMES} frames of {median:.0} ms on {}: {} MiB of tiles at most, {} MB streamed, peak {:.0} MB",
        gpu.name(),
        most_resident >> 20,
        settled.streamed_bytes / 1_000_000,
        peak_megabytes()
    );
    Ok(())
}
