//! `scree bench`: times frames along each input's camera path.

mod columns;
mod html;
pub mod measure;
mod plots;
mod suite;

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::arguments::Bench;
use crate::content::Content;
use crate::inputs::{self, Input, Kind};
use crate::reports::rounded;
use crate::{saving, terminal, text};
use scree::headless::Gpu;
use suite::{Sample, Suite};

/// One input's result.
pub struct Row {
    report: Value,
    /// A PNG file; empty after a failure.
    thumbnail: Vec<u8>,
}

/// What is timed.
enum Subject<'a> {
    Demo,
    File(&'a Input),
    Generated(&'static Sample),
}

impl Subject<'_> {
    fn name(&self) -> String {
        match self {
            Self::Demo => "demo".to_owned(),
            Self::File(input) => input.path.display().to_string(),
            Self::Generated(sample) => sample.name.to_owned(),
        }
    }

    fn load(&self, arguments: &Bench, suite: &mut Suite) -> Result<Content> {
        match self {
            Self::Demo => Content::load_whole(None, &arguments.drawing),
            Self::File(input) => Content::load_whole(Some(input.file()?), &arguments.drawing),
            Self::Generated(sample) => suite.content(sample),
        }
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a result of `scree bench --json`")]
struct Earlier {
    scene: String,
    frame_ms: Option<Median>,
}

#[derive(Deserialize)]
struct Median {
    median: f64,
}

pub fn run(arguments: &Bench) -> Result<()> {
    let baseline = arguments
        .baseline
        .as_deref()
        .map(|path| read_baseline(path).with_context(|| path.display().to_string()))
        .transpose()?;
    let inputs = inputs::find(&arguments.paths, Kind::DRAWABLE);
    let generated = suite::SAMPLES.iter().filter(|_| arguments.suite).map(Subject::Generated);
    let inputs: Vec<Subject> = generated.chain(inputs.iter().map(Subject::File)).collect();
    let inputs = arguments.shard.select(if inputs.is_empty() { vec![Subject::Demo] } else { inputs });
    let mut suite = Suite::new(arguments.drawing.baking.recipe().bake);
    let open = || Gpu::open(arguments.drawing.adapter.as_deref(), &arguments.drawing.renderer_settings());
    let mut gpu = open()?;
    if !arguments.json {
        terminal::print(&format!("{}\n{}", gpu.name(), columns::table_head(baseline.is_some())))?;
    }
    let (mut rows, mut failures) = (Vec::new(), Vec::new());
    for input in &inputs {
        if gpu.check().is_err() {
            gpu = open()?;
        }
        let name = input.name();
        let mut row = measure::run(&gpu, || input.load(arguments, &mut suite), arguments).unwrap_or_else(|error| {
            let report = json!({ "scene": name, "error": format!("{error:#}") });
            failures.push(error);
            Row { report, thumbnail: Vec::new() }
        });
        let earlier = baseline
            .iter()
            .flatten()
            .find(|earlier| earlier.scene == name)
            .and_then(|earlier| earlier.frame_ms.as_ref());
        if let (Some(earlier), Some(now)) = (earlier, row.report["frame_ms"]["median"].as_f64()) {
            row.report["baseline"] = json!({ "frame_ms": earlier.median, "speedup": rounded(earlier.median / now) });
        }
        if !arguments.json {
            terminal::print(&columns::table_lines(&row.report, baseline.is_some()))?;
        }
        rows.push(row);
    }
    // First, so that a file that cannot be written loses no result.
    if arguments.json {
        terminal::print(&format!("{:#}", rows.iter().map(|row| row.report.clone()).collect::<Value>()))?;
    }
    let csv = arguments.csv.as_ref().map(|path| saving::bytes(path, columns::csv(&rows).as_bytes()));
    let html =
        arguments.html.as_ref().map(|path| saving::bytes(path, html::report(&rows, &gpu.name(), arguments).as_bytes()));
    inputs::conclude(failures, inputs.len()).and(csv.into_iter().chain(html).collect())
}

fn read_baseline(path: &Path) -> Result<Vec<Earlier>> {
    Ok(serde_json::from_str(&text::decode(std::fs::File::open(path)?)?)?)
}
