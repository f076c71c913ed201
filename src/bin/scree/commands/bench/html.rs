//! Results as one HTML file that needs no other.

use std::env::consts;
use std::time::SystemTime;

use anyhow::Context;
use base64::Engine;
use scree::glam::UVec2;

use super::columns::{COLUMNS, cell, text, with_sweep};
use super::{Row, plots};
use crate::arguments::Bench;
use crate::markup::xml_text;

/// Twice what the page shows, for screens with small pixels.
const THUMBNAIL_SIDE: u32 = 640;

/// Every pixel counts in it, whatever the two sizes are.
pub fn thumbnail(size: UVec2, pixels: &[[u8; 4]]) -> anyhow::Result<Vec<u8>> {
    let whole =
        image::RgbaImage::from_raw(size.x, size.y, pixels.as_flattened().to_vec()).context("it has no pixels")?;
    let shrink = f64::from(THUMBNAIL_SIDE) / f64::from(size.max_element().max(THUMBNAIL_SIDE));
    let small = (size.as_dvec2() * shrink).round().as_uvec2().max(UVec2::ONE);
    let shrunk = image::imageops::resize(&whole, small.x, small.y, image::imageops::FilterType::Triangle);
    Ok(scree::Image::from_pixels(small, shrunk.as_chunks().0.to_vec())?.to_png()?)
}

pub fn report(rows: &[Row], adapter: &str, arguments: &Bench) -> String {
    let headings: String = COLUMNS.iter().map(|column| format!("<th>{}", column.0)).collect();
    let lines = rows.iter().flat_map(|row| with_sweep(&row.report)).map(|report| {
        let cells = match report["error"].as_str() {
            Some(error) => format!("<td class=error colspan={}>{}", COLUMNS.len(), xml_text(error)),
            None => COLUMNS.iter().map(|column| format!("<td>{}", cell(report, column))).collect(),
        };
        format!(
            "<tr><td>{}{cells}\n",
            report["scene"].as_str().map_or_else(|| format!("&emsp;{}", text(&report["setting"])), xml_text)
        )
    });
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<title>Scree benchmark</title>\n<style>\n{}</style>\n\
         <h1>Scree benchmark</h1>\n<dl>\n{}</dl>\n<table>\n<tr><th>scene{headings}\n{}</table>\n{}",
        include_str!("report.css"),
        circumstances(adapter, arguments),
        lines.collect::<String>(),
        rows.iter().filter(|row| row.report.get("error").is_none()).map(section).collect::<String>(),
    )
}

/// All that it takes to repeat the run, but for the inputs.
fn circumstances(adapter: &str, arguments: &Bench) -> String {
    const OF_REPORTS: [&str; 4] = ["--json", "--csv=", "--html=", "--baseline="];
    let size = arguments.drawing.headless_size();
    let flags = arguments.given.iter().filter(|flag| !OF_REPORTS.iter().any(|start| flag.starts_with(start)));
    let flags = flags.map(String::as_str).collect::<Vec<_>>().join(" ");
    let facts = [
        ("Date", humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
        ("Version", format!("Scree {} on {} {}", env!("CARGO_PKG_VERSION"), consts::OS, consts::ARCH)),
        ("Adapter", adapter.to_owned()),
        ("Size", format!("{}x{}", size.x, size.y)),
        ("Frames", format!("{} timed, after {} to warm up", arguments.frames, arguments.warmup)),
        ("Settings", if flags.is_empty() { "the defaults".to_owned() } else { format!("the defaults, with {flags}") }),
    ];
    facts.iter().map(|(name, value)| format!("<dt>{name}<dd>{}\n", xml_text(value))).collect()
}

fn section(Row { report, thumbnail }: &Row) -> String {
    let name = xml_text(text(&report["scene"]));
    let picture = base64::engine::general_purpose::STANDARD.encode(thumbnail);
    let plots = plots::frames(&report["frames_ms"]) + &plots::passes(&report["passes_ms"]);
    format!(
        "<h2>{name}</h2>\n<section><img alt=\"The last frame\" src=\"data:image/png;base64,{picture}\">{plots}</section>\n"
    )
}
