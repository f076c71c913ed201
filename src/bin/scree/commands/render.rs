//! `scree render`: one picture, and what else was asked for of its frame.

use anyhow::Result;
use scree::glam::{Vec2, Vec3};
use scree::{AntiAliasing, Output};

use crate::arguments::Render;
use crate::content::Content;
use crate::gpu::Gpu;
use crate::headless::Headless;
use crate::{reports, saving};

pub fn run(arguments: &Render) -> Result<()> {
    let drawing = &arguments.drawing;
    // Before the bake, which may take long.
    let gpu = Gpu::headless(drawing.adapter.as_deref(), &drawing.renderer_settings())?;
    let mut headless = Headless::new(&gpu, Content::load_whole(arguments.file.as_deref(), drawing)?, drawing)?;

    let count = arguments.frames.unwrap_or(1);
    for number in 0..count {
        headless.go_to(number, count)?;
        headless.settle()?;
    }
    for number in 0..count - 1 {
        headless.draw_frame(number, count)?;
    }
    headless.go_to(count - 1, count)?;
    if count == 1 && headless.view.settings.anti_aliasing != AntiAliasing::None {
        headless.converge()?;
    }
    let outputs = &mut headless.view.settings.outputs;
    (outputs.depth, outputs.instances, outputs.velocity) =
        (arguments.depth.is_some(), arguments.ids.is_some(), arguments.velocity.is_some());
    headless.view.skip_jitter();
    let frame = headless.draw()?;
    if frame.statistics.overflow {
        log::warn!("a list on the GPU overflowed, so the picture lacks geometry");
    }

    let size = headless.view.size;
    saving::bytes(&arguments.output, &headless.read_picture()?.to_png()?)?;
    let arrays = [
        (&arguments.depth, Output::Depth),
        (&arguments.ids, Output::Instances),
        (&arguments.normals, Output::Normal),
        (&arguments.albedo, Output::Albedo),
        (&arguments.velocity, Output::Velocity),
    ];
    for (path, output) in arrays.into_iter().filter_map(|(path, output)| Some((path.as_ref()?, output))) {
        let (kind, values) = decoded(output, gpu.read(headless.view.output(output))?, headless.camera.near as f32);
        saving::bytes(path, &saving::npy(size, kind, &values))?;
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

/// NumPy's name for the type of an output's values, and the values.
fn decoded(output: Output, texels: Vec<[u8; 4]>, near: f32) -> (&'static str, Vec<[u8; 4]>) {
    let floats: Vec<f32> = match output {
        Output::Depth => texels.into_iter().map(|texel| near / f32::from_le_bytes(texel)).collect(),
        Output::Normal => texels.into_iter().flat_map(|texel| normal(u32::from_le_bytes(texel)).to_array()).collect(),
        Output::Albedo => texels.into_iter().flat_map(|[red, green, blue, _]| [red, green, blue].map(linear)).collect(),
        Output::Velocity => {
            texels.as_flattened().as_chunks().0.iter().map(|&bytes| half::f16::from_le_bytes(bytes).into()).collect()
        }
        _ => return ("<u4", texels),
    };
    ("<f4", floats.into_iter().map(f32::to_le_bytes).collect())
}

/// Zero for the background.
fn normal(texel: u32) -> Vec3 {
    let folded = Vec2::new((texel & 1023) as f32, (texel >> 10 & 1023) as f32) / 511.5 - 1.0;
    let z = 1.0 - folded.abs().element_sum();
    if texel >> 30 == 0 {
        Vec3::ZERO
    } else {
        (folded - Vec2::splat((-z).max(0.0)).copysign(folded)).extend(z).normalize()
    }
}

fn linear(srgb: u8) -> f32 {
    let encoded = f32::from(srgb) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
