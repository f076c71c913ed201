//! Whether the CPU's work grows with what a renderer holds and does not show.
//!
//! `cargo bench --bench streaming`

use std::time::Instant;

use anyhow::Result;
use scree::glam::{DAffine3, DVec3, UVec2};
use scree::headless::Gpu;
use scree::{Asset, Camera, Mesh, RendererSettings, Sides};

const PAIRS: usize = 5;
const FRAMES: usize = 101;

fn main() -> Result<()> {
    let gpu = Gpu::open(None, &RendererSettings::default())?;
    let rock = scree::bake(&Mesh::rock(1, 240).into(), &Default::default())?;
    let mut pairs = Vec::new();
    for _ in 0..PAIRS {
        pairs.push([measure(&gpu, &rock, 100_000)?, measure(&gpu, &rock, 1_000)?]);
    }
    println!("{}\n| Microseconds | 100,000 pages | 1,000 pages | Ratio |\n|---|---|---|---|", gpu.name());
    for (row, name) in ["Recording a frame, and acting on its report", "Adding an asset"].into_iter().enumerate() {
        let [many, few] = [0, 1].map(|side| median(pairs.iter().map(|pair| pair[side][row]).collect()));
        let ratio = median(pairs.iter().map(|[many, few]| many[row] / few[row]).collect());
        println!("| {name} | {many:.0} | {few:.0} | {ratio:.2} |");
    }
    Ok(())
}

/// With copies of an asset that have this many pages together, and one instance.
fn measure(gpu: &Gpu, rock: &Asset, pages: u32) -> Result<[f64; 2]> {
    let mut renderer = gpu.create_renderer(&RendererSettings::default())?;
    let shown = renderer.add_asset(rock)?;
    renderer.add_instance(shown, 0, DAffine3::IDENTITY, Sides::Front)?;
    let mut additions = Vec::new();
    for _ in 1..pages.div_ceil(rock.info().pages) {
        let start = Instant::now();
        renderer.add_asset(rock)?;
        additions.push(start.elapsed().as_secs_f64() * 1e6);
    }

    let mut view = renderer.create_view(UVec2::new(320, 180));
    let camera = Camera::looking_at(DVec3::Z * 2.0, DVec3::ZERO);
    gpu.settle(&mut renderer, &mut view, &camera, None)?;
    let mut frames = Vec::new();
    for _ in 0..FRAMES {
        // A frame starts by acting on the report of the one before.
        let start = Instant::now();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.draw(&mut encoder, &mut view, &camera, None)?;
        let commands = encoder.finish();
        frames.push(start.elapsed().as_secs_f64() * 1e6);
        gpu.queue.submit([commands]);
        gpu.device.poll(scree::wgpu::PollType::wait_indefinitely())?;
    }
    Ok([median(frames), median(additions)])
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
