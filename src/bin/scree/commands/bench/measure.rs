//! Measures one input.

use std::time::Duration;

use anyhow::Result;
use scree::{Asset, AssetInfo, Raster, Traversal, ViewSettings};
use serde_json::{Map, Value, json};

use super::{Row, html};
use crate::arguments::Bench;
use crate::content::Content;
use crate::player::Player;
use crate::reports::{self, rounded};
use scree::headless::Frame;
use scree::headless::Gpu;

pub fn run(gpu: &Gpu, load: impl FnOnce() -> Result<Content>, arguments: &Bench) -> Result<Row> {
    peak_memory::reset();
    let mut player = Player::new(gpu, load()?, &arguments.drawing)?;
    let mut report = timed(&mut player, arguments.frames, arguments.warmup)?;
    report["peak_memory_bytes"] = peak_memory::bytes().into();
    let thumbnail = if arguments.html.is_some() {
        // A frame in motion has ragged edges.
        player.converge()?;
        html::thumbnail(player.view.size, &player.read_picture()?.pixels()?)?
    } else {
        Vec::new()
    };

    let content = &player.content;
    let infos: Vec<AssetInfo> =
        content.scene.meshes().filter_map(|mesh| content.scene.mesh_asset(mesh)).map(Asset::info).collect();
    let total = |count: fn(&AssetInfo) -> u64| infos.iter().map(count).sum::<u64>() as f64;
    let per_triangle = |bytes| rounded(total(bytes) / total(|info| info.triangles));
    report["bytes_per_triangle"] = json!({ "file": per_triangle(|info| info.file_bytes - info.texture_bytes), "gpu": per_triangle(|info| info.gpu_bytes) });
    report["import_ms"] = content.times.map(|times| rounded(milliseconds(times.import))).into();
    report["bake_ms"] = content.times.map(|times| rounded(milliseconds(times.bake))).into();
    (report["scene"], report["adapter"], report["size"]) =
        (content.name.as_str().into(), gpu.name().into(), json!(player.view.size.to_array()));
    if arguments.sweep {
        let results = variations(&player.view.settings).into_iter().map(|(name, settings)| {
            player.view.settings = settings;
            timed(&mut player, arguments.frames, arguments.warmup).map(|mut result| {
                result["setting"] = name.into();
                result
            })
        });
        report["sweep"] = results.collect::<Result<Value>>()?;
    }
    player.check_streaming()?;
    Ok(Row { report, thumbnail })
}

/// Each changes one choice.
pub fn variations(base: &ViewSettings) -> Vec<(String, ViewSettings)> {
    let varied = |name: String, traversal, raster, software_edge_px| {
        let mut settings = base.clone();
        (settings.traversal, settings.raster, settings.tuning.software_edge_px) = (traversal, raster, software_edge_px);
        (name, settings)
    };
    let traversals = [Traversal::Persistent, Traversal::Levels]
        .map(|traversal| varied(format!("traversal {traversal:?}").to_lowercase(), traversal, base.raster, None));
    let rasters = [Raster::Software, Raster::Hardware]
        .map(|raster| varied(format!("raster {raster:?}").to_lowercase(), base.traversal, raster, None));
    let thresholds = [8.0, 16.0, 32.0, 64.0]
        .map(|edge| varied(format!("threshold {edge} px"), base.traversal, Raster::Auto, Some(edge)));
    [&traversals[..], &rasters, &thresholds].concat()
}

pub fn timed(player: &mut Player, count: u32, warmup: u32) -> Result<Value> {
    player.go_to(0, count)?;
    player.settle()?;
    for _ in 0..warmup {
        player.draw()?;
    }
    let frames = (0..count).map(|number| player.draw_frame(number, count));
    Ok(summary(&frames.collect::<Result<Vec<Frame>>>()?))
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn summary(frames: &[Frame]) -> Value {
    let times = || frames.iter().map(|frame| milliseconds(frame.time));
    let passes = || frames.iter().flat_map(|frame| &frame.statistics.passes_ms);
    let of_pass = |name: &str| {
        let in_frame = |frame: &Frame| {
            frame.statistics.passes_ms.iter().find(|pass| pass.0 == name).map_or(0.0, |pass| pass.1.into())
        };
        (name.to_owned(), percentile(frames.iter().map(in_frame), 0.5).into())
    };
    let names: std::collections::BTreeSet<&str> = passes().map(|pass| pass.0).collect();
    json!({
        "frame_ms": { "median": percentile(times(), 0.5), "p95": percentile(times(), 0.95), "min": percentile(times(), 0.0) },
        "frames_ms": times().map(rounded).collect::<Value>(),
        "cpu_ms": percentile(frames.iter().map(|frame| milliseconds(frame.cpu_time)), 0.5),
        "passes_ms": names.into_iter().map(of_pass).collect::<Map<String, Value>>(),
        "stats": frames.last().map(|frame| reports::statistics(&frame.statistics)),
    })
}

/// Interpolates between the two nearest values. There must be one.
fn percentile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let place = share * (values.len() - 1) as f64;
    rounded(values[place as usize] * (1.0 - place.fract()) + values[place.ceil() as usize] * place.fract())
}

/// The process's most resident memory. Only Linux has these files, and only it can start over for each input.
mod peak_memory {
    pub fn reset() {
        _ = std::fs::write("/proc/self/clear_refs", "5");
    }

    pub fn bytes() -> Option<u64> {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        Some(
            1024 * status
                .lines()
                .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok())?,
        )
    }
}
