//! Generated scans of 5 and of 50 million triangles: the bake's time and memory, the bytes that the
//! first picture reads, and a flight in a small pool. It needs 2 GB of temporary files, and Linux for the memory figures.
//!
//! `cargo bench --bench large [-- MILLIONS...]`

mod common;

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use common::{peak_megabytes, process_figure};
use scree::glam::{DAffine3, DVec3, UVec2};
use scree::{Asset, BakeSettings, Camera, Mesh, Output, Renderer, RendererSettings, Sides, Statistics, View, wgpu};

const SIZE: UVec2 = UVec2::new(1920, 1080);
const FLIGHT_FRAMES: u32 = 300;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bake", ply, baked] => bake(ply, baked),
        ["fly", baked] => fly(baked),
        [] => ["5", "50"].into_iter().try_for_each(measure),
        ref sizes => sizes.iter().copied().try_for_each(measure),
    }
}

fn measure(millions: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (ply, baked) = (folder.path().join("scan.ply"), folder.path().join("scan.scree"));
    write_ply(&Mesh::rock(1, (millions.parse::<f64>()? * 1e6 / 8.0).sqrt().round() as u32), &ply)?;
    // A process for each, so that each has a peak of its own.
    let step = |name: &str, files: &[&Path]| {
        Ok(Command::new(std::env::current_exe()?).arg(name).args(files).status()?.success())
    };
    ensure!(
        step("bake", &[&ply, &baked])
            .and_then(|baked_well| Ok::<_, std::io::Error>(baked_well && step("fly", &[&baked])?))?,
        "a step failed"
    );
    Ok(())
}

fn write_ply(mesh: &Mesh, path: &Path) -> Result<()> {
    let mut file = std::io::BufWriter::new(std::fs::File::create(path)?);
    let (vertices, faces) = (mesh.positions.len(), mesh.triangles.len());
    writeln!(
        file,
        "ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\nproperty float x\nproperty float y"
    )?;
    writeln!(file, "property float z\nelement face {faces}\nproperty list uchar uint vertex_indices\nend_header")?;
    file.write_all(bytemuck::cast_slice(&mesh.positions))?;
    for corners in &mesh.triangles {
        file.write_all(&[3]).and_then(|()| file.write_all(bytemuck::cast_slice(corners)))?;
    }
    Ok(file.flush()?)
}

fn bake(ply: &str, baked: &str) -> Result<()> {
    let start = Instant::now();
    let asset = scree::bake(&scree::import(ply)?, &BakeSettings::default())?;
    asset.save(baked)?;
    let (seconds, info) = (start.elapsed().as_secs_f64(), asset.info());
    let each = seconds * 1e6 / info.triangles as f64;
    println!(
        "{} triangles: {seconds:.1} s, {each:.2} us each, peak {:.0} MB, file {} MB",
        info.triangles,
        peak_megabytes(),
        info.file_bytes / 1_000_000
    );
    Ok(())
}

struct Flight {
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    view: View,
}

impl Flight {
    /// The frame's statistics, and how many of its pixels show nothing.
    fn draw(&mut self, camera: &Camera) -> Result<(Statistics, usize)> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut encoder, &mut self.view, camera, None)?;
        self.queue.submit([encoder.finish()]);
        let depth = scree::read_texture(
            &self.device,
            &self.queue,
            self.view.output(Output::Depth).expect("depth was asked for"),
        )?;
        let empty = depth.as_chunks().0.iter().filter(|&&depth| depth == [0; 4]).count();
        Ok((self.renderer.statistics(&mut self.view).cloned().expect("the device is idle"), empty))
    }
}

fn fly(baked: &str) -> Result<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let mut settings = RendererSettings::default();
    settings.pool_bytes = 32 << 20;
    let (device, queue) = pollster::block_on(adapter.request_device(&settings.device_descriptor(&adapter)))?;
    let mut renderer = Renderer::new(&device, &queue, &settings)?;
    let mut view = renderer.create_view(SIZE);
    view.settings.outputs.depth = true;

    let read_before = process_figure("io", "rchar:");
    let asset = Asset::open(baked)?;
    let (directory_bytes, info) = (process_figure("io", "rchar:") - read_before, asset.info());
    let id = renderer.add_asset(&asset)?;
    // Only front faces, so that a hole shows the background.
    renderer.add_instance(id, 0, DAffine3::IDENTITY, Sides::Front)?;
    let mut flight = Flight { device, queue, renderer, view };
    let whole = Camera::framing(info.bounds, scree::Projection::Perspective { fov_y: 60.0 }, 16.0 / 9.0);
    let settled = loop {
        flight.renderer.wait_for_pages();
        if let (statistics @ Statistics { settled: true, .. }, _) = flight.draw(&whole)? {
            break statistics;
        }
    };
    let share = 100.0 * (directory_bytes + settled.streamed_bytes as f64) / info.file_bytes as f64;
    println!("  on {}: the first settled picture reads {share:.2}% of the file", adapter.get_info().name);

    // So close that the rock fills the picture, and so fine that the pool must turn over.
    flight.view.settings.error_px = 0.1;
    let (mut holes, mut last, mut most_resident) = (0, settled, 0);
    for frame in 0..FLIGHT_FRAMES {
        let angle = f64::from(frame) * 0.04;
        let eye = DVec3::new(angle.cos(), (0.37 * angle).sin(), angle.sin()).normalize() * 1.15;
        let mut camera = Camera::looking_at(eye, DVec3::ZERO);
        camera.projection = scree::Projection::Perspective { fov_y: 35.0 };
        let (statistics, empty) = flight.draw(&camera)?;
        (holes, most_resident, last) = (holes + empty, most_resident.max(statistics.resident_bytes), statistics);
    }
    let (resident, streamed) = (most_resident as f64 / f64::from(1 << 20), last.streamed_bytes / 1_000_000);
    println!(
        "  {FLIGHT_FRAMES} frames: {holes} holes, {resident:.1} MiB resident, {streamed} MB streamed, peak {:.0} MB",
        peak_megabytes()
    );
    Ok(())
}
