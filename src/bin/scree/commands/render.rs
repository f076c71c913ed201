//! `scree render`: one picture, and what else was asked for of its frame.

use anyhow::Result;
use scree::{AntiAliasing, Output};

use crate::arguments::Render;
use crate::content::Content;
use crate::player::Player;
use crate::{parts, reports, saving};
use scree::headless::Gpu;

pub fn run(arguments: &Render) -> Result<()> {
    let mut drawing = arguments.drawing.clone();
    drawing.by_parts = arguments.parts.is_some();
    let drawing = &drawing;
    // Before the bake, which may take long.
    let gpu = Gpu::open(drawing.adapter.as_deref(), &drawing.renderer_settings())?;
    let mut player = Player::new(&gpu, Content::load_whole(arguments.file.as_deref(), drawing)?, drawing)?;

    let count = arguments.frames.unwrap_or(1);
    let mut has_textures = false;
    for number in 0..count {
        player.go_to(number, count)?;
        has_textures = player.settle()?;
    }
    // The frames before the last would push its tiles out.
    let _holder = (has_textures && count > 1).then(|| player.hold_tiles()).transpose()?;
    for number in 0..count - 1 {
        player.draw_frame(number, count)?;
    }
    player.go_to(count - 1, count)?;
    if count == 1 && player.view.settings.anti_aliasing != AntiAliasing::None {
        player.converge()?;
    }
    let outputs = &mut player.view.settings.outputs;
    (outputs.depth, outputs.instances, outputs.velocity) =
        (arguments.depth.is_some(), arguments.ids.is_some(), arguments.velocity.is_some());
    player.view.skip_jitter();
    let frame = player.draw()?;
    if frame.statistics.overflow {
        log::warn!("a list on the GPU overflowed, so the picture lacks geometry or shadows");
    }

    saving::bytes(&arguments.output, &player.read_picture()?.to_png()?)?;
    let arrays = [
        (&arguments.depth, Output::Depth),
        (&arguments.ids, Output::Instances),
        (&arguments.normals, Output::Normal),
        (&arguments.albedo, Output::Albedo),
        (&arguments.velocity, Output::Velocity),
    ];
    for (path, output) in arrays.into_iter().filter_map(|(path, output)| Some((path.as_ref()?, output))) {
        saving::bytes(path, &saving::npy(&gpu.read_output(&player.view, output)?))?;
    }
    if let Some(path) = &arguments.parts {
        let names = parts::names_of_instances(&player.content.scene, &player.link);
        saving::bytes(path, format!("{names:#}\n").as_bytes())?;
    }
    if let Some(path) = &arguments.stats {
        saving::bytes(path, format!("{:#}\n", reports::statistics(&frame.statistics)).as_bytes())?;
    }
    let (asked, in_force) = (player.view.settings.error_px, frame.statistics.error_px);
    if in_force > asked {
        log::warn!("the error is {in_force:.2} px, not {asked}: no more detail could be loaded or drawn");
    }
    player.check_streaming()
}
