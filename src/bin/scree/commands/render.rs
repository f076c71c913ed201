//! `scree render`: one picture, and what else was asked for of its frame.

use anyhow::Result;
use scree::Output;

use crate::arguments::Render;
use crate::content::Content;
use crate::gpu::Gpu;
use crate::headless::Headless;
use crate::{reports, saving};

pub fn run(arguments: &Render) -> Result<()> {
    let drawing = &arguments.drawing;
    // Before the bake, which may take long.
    let gpu = Gpu::headless(drawing.adapter.as_deref(), &drawing.renderer_settings())?;
    let content = Content::load(arguments.file.as_deref(), &drawing.baking.settings())?;
    let mut headless = Headless::new(&gpu, &content, drawing)?;

    let count = arguments.frames.unwrap_or(1);
    for number in 0..count {
        headless.settle(&headless.camera(number, count))?;
    }
    for number in 0..count - 1 {
        headless.draw(&headless.camera(number, count))?;
    }
    headless.view.settings.outputs.depth = arguments.depth.is_some();
    headless.view.settings.outputs.instances = arguments.ids.is_some();
    let camera = headless.camera(count - 1, count);
    let frame = headless.draw(&camera)?;

    let size = headless.view.size;
    saving::bytes(&arguments.output, &saving::png(size, &headless.read_picture()?)?)?;
    if let Some(path) = &arguments.depth {
        let mut values = headless.read(headless.view.output(Output::Depth))?;
        values.iter_mut().for_each(|value| *value = (camera.near as f32 / f32::from_le_bytes(*value)).to_le_bytes());
        saving::bytes(path, &saving::npy(size, "<f4", &values))?;
    }
    if let Some(path) = &arguments.ids {
        saving::bytes(path, &saving::npy(size, "<u4", &headless.read(headless.view.output(Output::Instances))?))?;
    }
    if let Some(path) = &arguments.stats {
        saving::bytes(path, format!("{:#}\n", reports::statistics(&frame.statistics)).as_bytes())?;
    }
    let (asked, in_force) = (headless.view.settings.error_px, frame.statistics.error_px);
    if in_force > asked {
        log::warn!("the error is {in_force:.2} px, not {asked}: no more detail could be loaded or drawn");
    }
    headless.check_streaming()
}
