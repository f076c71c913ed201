//! `scree bench`: times frames along each input's camera path.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::arguments::Bench;
use crate::content::Content;
use crate::gpu::Gpu;
use crate::headless::{Frame, Headless};
use crate::inputs::{self, Kind};
use crate::reports::{self, grouped, rounded};
use crate::terminal;

pub fn run(arguments: &Bench) -> Result<()> {
    let inputs = inputs::find(&arguments.paths, Kind::ALL);
    let inputs = arguments.shard.select(if inputs.is_empty() { vec![None] } else { inputs.iter().map(Some).collect() });
    let open = || Gpu::headless(arguments.drawing.adapter.as_deref(), &arguments.drawing.renderer_settings());
    let mut gpu = open()?;
    if !arguments.json {
        terminal::print(&format!(
            "{}\n{}",
            gpu.name(),
            row(["median ms", "p95 ms", "CPU ms", "triangles", "of source"].map(String::from), "scene")
        ))?;
    }
    let (mut results, mut failures) = (Vec::new(), Vec::new());
    for input in &inputs {
        if gpu.check().is_err() {
            gpu = open()?;
        }
        let name = input.map_or("demo".to_owned(), |input| input.path.display().to_string());
        match input.map(inputs::Input::file).transpose().and_then(|file| measure(&gpu, file, arguments)) {
            Ok(frames) => {
                let result = summary(&name, &gpu, &frames);
                if !arguments.json {
                    terminal::print(&table_row(&name, &result))?;
                }
                results.push(result);
            }
            Err(error) => {
                results.push(json!({ "scene": name, "error": format!("{error:#}") }));
                failures.push(error);
            }
        }
    }
    if arguments.json {
        terminal::print(&format!("{:#}", Value::from(results)))?;
    }
    inputs::conclude(failures, inputs.len())
}

fn measure(gpu: &Gpu, file: Option<&Path>, arguments: &Bench) -> Result<Vec<Frame>> {
    let content = Content::load(file, &arguments.drawing.baking.recipe())?;
    let mut headless = Headless::new(gpu, &content, &arguments.drawing)?;
    let start = headless.path.start;
    headless.settle(&start)?;
    for _ in 0..arguments.warmup {
        headless.draw(&start)?;
    }
    let frames = (0..arguments.frames)
        .map(|number| headless.draw(&headless.camera(number, arguments.frames)))
        .collect::<Result<_>>()?;
    headless.check_streaming()?;
    Ok(frames)
}

fn summary(name: &str, gpu: &Gpu, frames: &[Frame]) -> Value {
    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    let frame_ms = |share: f64| percentile(frames.iter().map(|frame| milliseconds(frame.time)), share);
    let last = &frames[frames.len() - 1].statistics;
    let passes = last.passes_ms.iter().map(|&(pass, _)| {
        let times = frames.iter().flat_map(|frame| &frame.statistics.passes_ms).filter(|(other, _)| *other == pass);
        (pass.to_owned(), percentile(times.map(|&(_, time)| time.into()), 0.5).into())
    });
    json!({
        "scene": name,
        "adapter": gpu.name(),
        "frame_ms": { "median": frame_ms(0.5), "p95": frame_ms(0.95), "min": frame_ms(0.0) },
        "cpu_ms": percentile(frames.iter().map(|frame| milliseconds(frame.cpu_time)), 0.5),
        "passes_ms": passes.collect::<Map<String, Value>>(),
        "stats": reports::statistics(last),
    })
}

/// Interpolates between the two nearest values. There must be one.
fn percentile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let place = share * (values.len() - 1) as f64;
    rounded(values[place as usize] * (1.0 - place.fract()) + values[place.ceil() as usize] * place.fract())
}

fn table_row(name: &str, result: &Value) -> String {
    let time = |value: &Value| format!("{:.2}", value.as_f64().unwrap_or(f64::NAN));
    let count = |key: &str| grouped(result["stats"][key].as_u64().unwrap_or(0));
    let frame = &result["frame_ms"];
    row(
        [
            time(&frame["median"]),
            time(&frame["p95"]),
            time(&result["cpu_ms"]),
            count("triangles_rasterized"),
            count("source_triangles"),
        ],
        name,
    )
}

fn row([median, p95, cpu, triangles, source]: [String; 5], name: &str) -> String {
    format!("{median:>10} {p95:>10} {cpu:>8} {triangles:>12} {source:>18}  {name}")
}
