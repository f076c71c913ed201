//! Generated scans of any size: the bake's time and memory, the bytes that the first picture reads, and a flight in a small
//! pool. It needs 80 bytes of temporary files a triangle, and Linux for the memory figures.
//!
//! `cargo bench --bench large [-- MILLIONS[:MEMORY_MB]...]`. With a limit, a scan is baked a second time, to the same bytes.

mod common;

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use common::{peak_megabytes, process_figure};
use rayon::prelude::*;
use scree::cache::{Cache, Recipe};
use scree::glam::{DAffine3, DVec3, UVec2, Vec3};
use scree::{Asset, Camera, Output, Renderer, RendererSettings, Sides, Statistics, View, wgpu};

const SIZE: UVec2 = UVec2::new(1920, 1080);
const FLIGHT_FRAMES: u32 = 100;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bake", ply, baked] => bake(ply, baked, None),
        ["bake", ply, baked, megabytes] => bake(ply, baked, Some(megabytes.parse()?)),
        ["fly", baked] => fly(baked),
        [] => ["5", "20:700"].into_iter().try_for_each(measure),
        ref sizes => sizes.iter().copied().try_for_each(measure),
    }
}

fn measure(size: &str) -> Result<()> {
    let (millions, limit) = size.split_once(':').map_or((size, None), |(millions, limit)| (millions, Some(limit)));
    let folder = tempfile::tempdir()?;
    let [ply, baked, limited] = ["scan.ply", "scan.scree", "limited.scree"].map(|name| folder.path().join(name));
    write_scan((millions.parse::<f64>()? * 1e6 / 12.0).sqrt().round() as u32, &ply)?;
    // A process for each, so that each has a peak of its own.
    let step = |name: &str, files: &[&Path], limit: Option<&str>| {
        let status = Command::new(std::env::current_exe()?).arg(name).args(files).args(limit).status()?;
        ensure!(status.success(), "the step {name} failed");
        Ok(())
    };
    step("bake", &[&ply, &baked], None)?;
    if limit.is_some() {
        step("bake", &[&ply, &limited], limit)?;
        ensure!(std::fs::read(&baked)? == std::fs::read(&limited)?, "the limit has changed the bytes");
    }
    // A bake may have taken hours.
    step("fly", &[&baked], None).inspect_err(|_| eprintln!("the files stay in {}", folder.keep().display()))
}

/// A closed ball with bumps at every scale, row by row. It is a swollen cube, with `cells` squares along each edge.
fn write_scan(cells: u32, path: &Path) -> Result<()> {
    let mut file = std::io::BufWriter::new(std::fs::File::create(path)?);
    let (side, faces) = (cells + 1, 12 * u64::from(cells).pow(2));
    writeln!(file, "ply\nformat binary_little_endian 1.0\nelement vertex {}", 6 * side * side)?;
    writeln!(file, "property float x\nproperty float y\nproperty float z\nelement face {faces}")?;
    writeln!(file, "property list uchar uint vertex_indices\nend_header")?;
    for (face, row) in (0..6).flat_map(|face| (0..side).map(move |row| (face, row))) {
        let position = |column: u32| {
            let [u, v] = [column, row].map(|step| (2 * i64::from(step) - i64::from(cells)) as f32 / cells as f32);
            let mut on_cube = if face < 3 { [u, v, 1.0] } else { [v, u, -1.0] };
            on_cube.rotate_right(face % 3);
            bumpy(Vec3::from(on_cube).normalize()).to_array()
        };
        file.write_all(bytemuck::cast_slice(&(0..side).into_par_iter().map(position).collect::<Vec<_>>()))?;
    }
    for row in (0..6 * side).filter(|row| row % side < cells) {
        for first in (0..cells).map(|column| row * side + column) {
            for corners in [[first, first + 1, first + side], [first + 1, first + side + 1, first + side]] {
                file.write_all(&[3]).and_then(|()| file.write_all(bytemuck::cast_slice(&corners)))?;
            }
        }
    }
    Ok(file.flush()?)
}

fn bumpy(direction: Vec3) -> Vec3 {
    let (mut height, mut place, mut size) = (0.85, 3.0 * direction, 0.06);
    for _ in 0..9 {
        height += size * (place.x + place.y.sin()).sin() * place.z.sin();
        // Turned, so that the waves of different sizes do not line up.
        place = 2.3 * Vec3::new(0.6 * place.y + 0.8 * place.z, 0.8 * place.y - 0.6 * place.z, place.x);
        size *= 0.4;
    }
    height * direction
}

fn bake(ply: &str, baked: &str, megabytes: Option<u64>) -> Result<()> {
    let (start, mut recipe) = (Instant::now(), Recipe::default());
    recipe.memory_bytes = megabytes.map(|megabytes| megabytes * 1_000_000);
    let cache = Cache::new(Path::new(ply).with_file_name("cache"), u64::MAX);
    let (asset, _) = cache.bake_file(ply.as_ref(), &recipe, &Default::default())?;
    asset.save(baked)?;
    let (seconds, info) = (start.elapsed().as_secs_f64(), asset.info());
    let [each, busy] = [seconds, processor_seconds()].map(|seconds| seconds * 1e6 / info.triangles as f64);
    println!(
        "{} triangles: {seconds:.1} s, {each:.2} us each, {busy:.2} us of all cores, peak {:.0} MB, file {} MB",
        info.triangles,
        peak_megabytes(),
        info.file_bytes / 1_000_000
    );
    Ok(())
}

/// Its own and the kernel's for it, over all threads. Other programs on the machine change it little.
fn processor_seconds() -> f64 {
    const TICKS_A_SECOND: f64 = 100.0;
    let text = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
    let after_name = text.rsplit(')').next().unwrap_or_default().split_whitespace();
    after_name.skip(11).take(2).map(|ticks| ticks.parse().unwrap_or(f64::NAN)).sum::<f64>() / TICKS_A_SECOND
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
    // Far below the default, so that it must turn over. The trees of a large scan take a tenth of a byte a triangle.
    settings.pool_bytes = (Asset::open(baked)?.info().triangles / 4).clamp(32 << 20, settings.pool_bytes);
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

    // So close that the scan fills the picture, and so fine that the pool must turn over.
    flight.view.settings.error_px = 0.1;
    let (mut holes, mut last, mut most_resident) = (0, settled, 0);
    for frame in 0..FLIGHT_FRAMES {
        let angle = f64::from(frame) * 0.08;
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
