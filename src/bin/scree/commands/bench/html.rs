//! Results as one HTML file that needs no other.

use base64::Engine;
use scree::glam::{UVec2, UVec4};
use serde_json::Value;

use super::Row;
use super::columns::{COLUMNS, cell, text, with_sweep};
use crate::markup::xml_text;

const THUMBNAIL_SIDE: u32 = 320;

pub fn thumbnail(size: UVec2, pixels: &[[u8; 4]]) -> anyhow::Result<Vec<u8>> {
    let block = size.min(UVec2::splat(size.max_element().div_ceil(THUMBNAIL_SIDE)));
    let small = size / block;
    let places = |size: UVec2| (0..size.element_product()).map(move |index| UVec2::new(index % size.x, index / size.x));
    let mean = |corner: UVec2| {
        let values = places(block)
            .map(|offset| corner * block + offset)
            .map(|place| pixels[(place.y * size.x + place.x) as usize].map(u32::from));
        (values.map(UVec4::from).sum::<UVec4>() / block.element_product()).to_array().map(|value| value as u8)
    };
    Ok(scree::Image::from_pixels(small, places(small).map(mean).collect())?.to_png()?)
}

pub fn report(rows: &[Row], adapter: &str) -> String {
    let headings: String = COLUMNS.iter().map(|column| format!("<th>{}", column.0)).collect();
    let lines = rows.iter().flat_map(|row| with_sweep(&row.report)).map(|report| {
        let cells: String = COLUMNS.iter().map(|column| format!("<td>{}", cell(report, column))).collect();
        format!(
            "<tr><td>{}{cells}\n",
            report["scene"].as_str().map_or_else(|| format!("&emsp;{}", text(&report["setting"])), xml_text)
        )
    });
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<title>Scree benchmark</title>\n<style>\n{}</style>\n\
         <h1>Scree benchmark</h1>\n<p>{}\n<table>\n<tr><th>scene{headings}\n{}</table>\n{}",
        include_str!("report.css"),
        xml_text(adapter),
        lines.collect::<String>(),
        rows.iter().map(section).collect::<String>(),
    )
}

fn section(Row { report, thumbnail }: &Row) -> String {
    let name = xml_text(text(&report["scene"]));
    if let Some(error) = report["error"].as_str() {
        return format!("<h2>{name}</h2>\n<p class=error>{}\n", xml_text(error));
    }
    let picture = base64::engine::general_purpose::STANDARD.encode(thumbnail);
    let plots = frame_plot(&report["frames_ms"]) + &pass_plot(&report["passes_ms"]);
    format!(
        "<h2>{name}</h2>\n<section><img alt=\"The last frame\" src=\"data:image/png;base64,{picture}\">{plots}</section>\n"
    )
}

/// A column for each frame.
fn frame_plot(times: &Value) -> String {
    let times: Vec<f64> = times.as_array().into_iter().flatten().filter_map(Value::as_f64).collect();
    let (longest, step) = (times.iter().copied().fold(f64::MIN_POSITIVE, f64::max), 320.0 / times.len() as f64);
    let columns = times.iter().enumerate().map(|(index, time)| {
        let (x, width, height) = (index as f64 * step, 0.8 * step, 155.0 * time / longest);
        format!(
            "<rect x={x:.2} y={:.1} width={width:.2} height={height:.1}><title>{time:.2} ms</title></rect>",
            180.0 - height
        )
    });
    format!(
        "<svg width=320 height=180><text y=14>Each frame; the longest took {longest:.1} ms</text>{}</svg>",
        columns.collect::<String>()
    )
}

/// A bar for each pass, longest first.
fn pass_plot(passes: &Value) -> String {
    let mut passes: Vec<(&String, f64)> =
        passes.as_object().into_iter().flatten().filter_map(|(name, time)| Some((name, time.as_f64()?))).collect();
    passes.sort_by(|a, b| b.1.total_cmp(&a.1));
    let bars = passes.iter().zip((0..).step_by(18)).map(|(&(name, time), top)| {
        let (width, baseline) = (170.0 * time / passes[0].1.max(f64::MIN_POSITIVE), top + 12);
        format!("<text y={baseline}>{name}</text><rect x=110 y={top} width={width:.1} height=14></rect><text x={:.1} y={baseline}>{time:.2} ms</text>", 115.0 + width)
    });
    format!("<svg width=360 height={}>{}</svg>", 18 * passes.len(), bars.collect::<String>())
}
