//! The plots of the HTML report, as SVG.

use std::fmt::Write;

use serde_json::Value;

const WIDTH: f64 = 360.0;
const BAR_PITCH: f64 = 18.0;

/// Round values from zero to at least `most`, in three to five steps.
fn ticks(most: f64) -> Vec<f64> {
    let least_step = most.max(1e-3) / 5.0;
    let power = 10f64.powf(least_step.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= least_step);
    let step = step.unwrap_or(10.0 * power);
    (0..=(most / step).ceil().max(1.0) as u32).map(|number| crate::reports::rounded(f64::from(number) * step)).collect()
}

/// A column for each frame.
pub fn frames(times: &Value) -> String {
    let (left, top, bottom) = (48.0, 24.0, 164.0);
    let times: Vec<f64> = times.as_array().into_iter().flatten().filter_map(Value::as_f64).collect();
    let ticks = ticks(times.iter().copied().fold(0.0, f64::max));
    let level = |time: f64| bottom - (bottom - top) * time / ticks[ticks.len() - 1];
    let pitch = (WIDTH - left) / times.len() as f64;

    let mut svg = format!("<svg width={WIDTH} height=200><text y=12>Time of each frame, ms</text>");
    for &tick in &ticks {
        let (y, x) = (level(tick), left - 6.0);
        _ = write!(
            svg,
            "<line x1={left} x2={WIDTH} y1={y:.1} y2={y:.1}></line><text class=end x={x} y={:.1}>{tick}</text>",
            y + 4.0
        );
    }
    for (number, &time) in times.iter().enumerate() {
        let (x, y, width) = (left + (number as f64 + 0.1) * pitch, level(time), 0.8 * pitch);
        _ = write!(
            svg,
            "<rect x={x:.2} y={y:.1} width={width:.2} height={:.1}><title>{time:.2} ms</title></rect>",
            bottom - y
        );
        if number % times.len().div_ceil(8) == 0 {
            _ = write!(svg, "<text class=middle x={:.1} y={}>{}</text>", x + width / 2.0, bottom + 14.0, number + 1);
        }
    }
    format!("{svg}<text class=middle x={} y=196>frame</text></svg>", (left + WIDTH) / 2.0)
}

/// A bar for each pass, longest first. Nothing if the adapter has no timestamps.
pub fn passes(passes: &Value) -> String {
    let (left, right, top) = (120.0, WIDTH - 45.0, 22.0);
    let mut passes: Vec<(&String, f64)> =
        passes.as_object().into_iter().flatten().filter_map(|(name, time)| Some((name, time.as_f64()?))).collect();
    passes.sort_by(|a, b| b.1.total_cmp(&a.1));
    let Some(&(_, longest)) = passes.first() else { return String::new() };
    let (ticks, bottom) = (ticks(longest), top + BAR_PITCH * passes.len() as f64);
    let place = |time: f64| left + (right - left) * time / ticks[ticks.len() - 1];

    let mut svg = format!("<svg width={WIDTH} height={}><text y=12>Median time of each pass, ms</text>", bottom + 18.0);
    for &tick in &ticks {
        let (x, y) = (place(tick), bottom + 14.0);
        _ = write!(
            svg,
            "<line x1={x:.1} x2={x:.1} y1={top} y2={bottom}></line><text class=middle x={x:.1} y={y}>{tick}</text>"
        );
    }
    for (number, &(name, time)) in passes.iter().enumerate() {
        let (y, end) = (top + BAR_PITCH * number as f64, place(time));
        _ = write!(svg, "<text class=end x={} y={}>{name}</text>", left - 6.0, y + 12.0);
        _ = write!(svg, "<rect x={left} y={y} width={:.1} height=14></rect>", end - left);
        _ = write!(svg, "<text x={:.1} y={}>{time:.2}</text>", end + 4.0, y + 12.0);
    }
    svg + "</svg>"
}
