//! `scree doctor`: tries an adapter, and prints a report. Each line is printed as it is known, so that a hang shows where it is.

mod checks;
mod samples;

use anyhow::{Result, ensure};
use scree::glam::UVec2;
use scree::wgpu::Features;

use super::bench::measure;
use crate::arguments::{self, Doctor};
use crate::player::Player;
use crate::reports::grouped;
use crate::terminal::print;
use scree::headless::Gpu;

pub fn run(doctor: &Doctor) -> Result<()> {
    let mut drawing = arguments::drawing_with(&["--no-shadows", "--no-ao", "--aa", "none"]);
    let gpu = Gpu::open(doctor.adapter.as_deref(), &drawing.renderer_settings())?;
    print(&describe(&gpu))?;

    print("\nChecks")?;
    let mut failures = 0;
    checks::run(&gpu, doctor.adapter.as_deref(), &mut |name, outcome| {
        failures += u32::from(outcome.is_err());
        print(&outcome.map_or_else(|error| format!("  FAILED  {name}: {error:#}"), |()| format!("  ok      {name}")))
    })?;
    ensure!(failures == 0, "{failures} checks failed on {}. Please report this, with all the lines above", gpu.name());

    let size = doctor.size.unwrap_or(if gpu.is_software() { UVec2::new(960, 540) } else { UVec2::new(1920, 1080) });
    drawing.size = Some(size);
    let mut player = Player::new(&gpu, samples::field()?, &drawing)?;
    player.settle()?;
    let triangles = grouped(player.draw()?.statistics.source_triangles);
    print(&format!(
        "\nMilliseconds for {triangles} triangles at {}x{}, the median of {} frames",
        size.x, size.y, doctor.frames
    ))?;
    for (name, settings) in measure::variations(&player.view.settings) {
        player.view.settings = settings;
        let report = measure::timed(&mut player, doctor.frames, 2)?;
        print(&format!("  {name:<22}{:>9.2}", report["frame_ms"]["median"].as_f64().unwrap_or(f64::NAN)))?;
    }
    print("\nAll checks passed.")
}

fn describe(gpu: &Gpu) -> String {
    let (info, features, limits) = (gpu.adapter.get_info(), gpu.device.features(), gpu.device.limits());
    let has = |feature| if features.contains(feature) { "yes" } else { "no" }.to_owned();
    let facts = [
        ("Scree", format!("{} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH)),
        ("Adapter", gpu.name()),
        ("Kind", format!("{:?}, vendor {:#06x}, device {:#06x}", info.device_type, info.vendor, info.device)),
        (
            "Atomics",
            if gpu.create_renderer(&Default::default()).is_ok_and(|renderer| renderer.uses_64_bit_atomics()) {
                "64 bits"
            } else {
                "32 bits"
            }
            .to_owned(),
        ),
        ("Timestamps", has(Features::TIMESTAMP_QUERY)),
        (
            "Storage",
            format!(
                "{} buffers of {} MiB",
                limits.max_storage_buffers_per_shader_stage,
                limits.max_storage_buffer_binding_size >> 20
            ),
        ),
    ];
    facts.map(|(name, value)| format!("{name:<13}{value}")).join("\n")
}
