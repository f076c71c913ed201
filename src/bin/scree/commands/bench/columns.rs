//! Results as a table and as CSV.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Row;
use crate::reports::grouped;

/// A heading, where its value is in a report, and what to divide that by.
pub const COLUMNS: &[(&str, &str, f64)] = &[
    ("median ms", "/frame_ms/median", 1.0),
    ("p95 ms", "/frame_ms/p95", 1.0),
    ("CPU ms", "/cpu_ms", 1.0),
    ("source tris", "/stats/source_triangles", 1.0),
    ("triangles", "/stats/triangles_rasterized", 1.0),
    ("import s", "/import_ms", 1e3),
    ("bake s", "/bake_ms", 1e3),
    ("file B/tri", "/bytes_per_triangle/file", 1.0),
    ("GPU B/tri", "/bytes_per_triangle/gpu", 1.0),
    ("peak MB", "/peak_memory_bytes", 1e6),
    ("speed-up", "/baseline/speedup", 1.0),
];

pub fn cell(report: &Value, &(_, pointer, unit): &(&str, &str, f64)) -> String {
    let value = report.pointer(pointer).unwrap_or(&Value::Null);
    let whole = value.as_u64().filter(|_| unit == 1.0).map(grouped);
    whole.or(value.as_f64().map(|value| format!("{:.2}", value / unit))).unwrap_or_else(|| "-".to_owned())
}

fn line(has_baseline: bool, cell: impl Fn(&(&str, &str, f64)) -> String, name: &str) -> String {
    COLUMNS[..COLUMNS.len() - usize::from(!has_baseline)]
        .iter()
        .map(|column| format!("{:>1$} ", cell(column), if column.0 == "source tris" { 15 } else { 10 }))
        .collect::<String>()
        + " "
        + name
}

pub fn table_head(has_baseline: bool) -> String {
    line(has_baseline, |column| column.0.to_owned(), "scene")
}

/// The input's own, and then one for each setting of a sweep.
pub fn table_lines(report: &Value, has_baseline: bool) -> String {
    let lines = with_sweep(report).map(|report| {
        let name = report["scene"].as_str().map_or_else(|| format!("  {}", text(&report["setting"])), str::to_owned);
        line(has_baseline, |column| cell(report, column), &(name + report.get("error").map_or("", |_| " (failed)")))
    });
    lines.collect::<Vec<_>>().join("\n")
}

pub fn with_sweep(report: &Value) -> impl Iterator<Item = &Value> {
    [report].into_iter().chain(report["sweep"].as_array().into_iter().flatten())
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A column for every single value, named by its path.
pub fn csv(rows: &[Row]) -> String {
    let mut records = Vec::new();
    for Row { report: input, .. } in rows {
        for report in with_sweep(input) {
            let mut record = BTreeMap::from([("scene".to_owned(), field(&input["scene"]))]);
            flatten("", report, &mut record);
            records.push(record);
        }
    }
    let others: BTreeSet<&str> =
        records.iter().flat_map(BTreeMap::keys).map(String::as_str).filter(|name| *name != "scene").collect();
    let names: Vec<&str> = ["scene"].into_iter().chain(others).collect();
    let lines = records.iter().map(|record| {
        names.iter().map(|name| record.get(*name).map_or("", String::as_str)).collect::<Vec<_>>().join(",")
    });
    [names.join(",")].into_iter().chain(lines).map(|line| line + "\r\n").collect()
}

fn flatten(path: &str, value: &Value, record: &mut BTreeMap<String, String>) {
    match value {
        Value::Object(entries) => entries
            .iter()
            .for_each(|(key, value)| flatten(format!("{path}.{key}").trim_start_matches('.'), value, record)),
        Value::Array(_) => {}
        single => _ = record.insert(path.to_owned(), field(single)),
    }
}

fn field(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => crate::markup::csv_text(text),
        other => other.to_string(),
    }
}
