//! `scree render`: one picture, and what else was asked for of its frame.

use std::path::Path;

use anyhow::{Result, ensure};
use scree::headless::{Gpu, Picture, PictureFormat, Shot};
use scree::scene::Scene;
use scree::{AntiAliasing, Output, Outputs};

use crate::arguments::{Background, Render};
use crate::camera_file::{self, Shooting};
use crate::content::Content;
use crate::player::Player;
use crate::survey::orthophoto::{self, Orthophoto};
use crate::survey::profile::{self, Profile};
use crate::survey::table;
use crate::{parts, reports, saving, terminal};

pub fn run(arguments: &Render) -> Result<()> {
    let mut drawing = arguments.drawing.clone();
    // A profile has a layer for each part, unless that would change the ids.
    drawing.by_parts = arguments.parts.is_some() || (arguments.profile.is_some() && arguments.ids.is_none());
    drawing.lights.background = drawing.lights.background.or(arguments.orthophoto.map(|_| Background::Transparent));
    drawing.aa = drawing.aa.or(arguments.orthophoto.map(|_| AntiAliasing::Spatial));
    let drawing = &drawing;
    // Before the bake, which may take long.
    Shot::check_size(drawing.headless_size())?;
    arguments.profile.as_deref().map(profile::Format::of).transpose()?;
    let format = PictureFormat::of(&arguments.output).unwrap_or_else(|| {
        log::warn!("{}: it is written as PNG; the other formats are .jpg, .tif and .exr", arguments.output.display());
        PictureFormat::Png
    });
    let gpu = Gpu::open(drawing.adapter.as_deref(), &drawing.renderer_settings())?;
    let mut player = Player::new(&gpu, Content::load_whole(arguments.file.as_deref(), drawing)?, drawing)?;

    let has_section = !player.content.scene.settings().cutters.is_empty();
    ensure!(has_section || arguments.profile.is_none(), "there is no section to take a profile of; add a --section");

    let mut outputs = Outputs::default();
    outputs.depth = arguments.depth.is_some();
    outputs.instances = arguments.ids.is_some();
    outputs.velocity = arguments.velocity.is_some();
    outputs.g_buffer = arguments.normals.is_some() || arguments.albedo.is_some();
    outputs.hdr = format == PictureFormat::Exr;
    let orthophoto =
        arguments.orthophoto.map(|resolution| Orthophoto::of(&player.content.scene, resolution)).transpose()?;
    let (picture, camera) = match arguments.frames {
        Some(count @ 2..) => (last_of_frames(&mut player, count, outputs)?, player.camera),
        _ => {
            let (size, camera) =
                orthophoto.as_ref().map_or((player.view.size, player.camera), |own| (own.size, own.camera));
            let mut shot = Shot::new(size, camera, player.view.settings.clone());
            shot.settings.outputs = outputs;
            shot.tile_side = arguments.tile;
            (terminal::with_bar("drawing".to_owned(), |progress| player.shoot(&shot, progress))?, camera)
        }
    };
    reports::warn_of_lacks(picture.statistics(), player.view.settings.error_px);

    saving::bytes(&arguments.output, &picture.encode(format)?)?;
    if let Some(orthophoto) = orthophoto {
        saving::bytes(&orthophoto::world_file_of(&arguments.output), orthophoto.world_file.as_bytes())?;
    }
    write_arrays(arguments, &picture)?;
    if let Some(path) = &arguments.camera_out {
        write_camera(arguments, path, Shooting::of(&camera, picture.size()))?;
    }
    if let Some(path) = &arguments.parts {
        let names = parts::names_of_instances(&player.content.scene, &player.link);
        saving::bytes(path, format!("{names:#}\n").as_bytes())?;
    }
    if let Some(path) = &arguments.stats {
        saving::bytes(path, format!("{:#}\n", reports::statistics(picture.statistics())).as_bytes())?;
    }
    write_survey(arguments, &player.content.scene)?;
    player.check_streaming()
}

/// Plays the frames once to load what they need, and once more for the picture.
fn last_of_frames(player: &mut Player, count: u32, outputs: Outputs) -> Result<Picture> {
    let mut has_textures = false;
    for number in 0..count {
        player.go_to(number, count)?;
        has_textures = player.settle()?;
    }
    // The frames before the last would push its tiles out.
    let _holder = has_textures.then(|| player.hold_tiles()).transpose()?;
    player.view.settings.outputs.hdr = outputs.hdr;
    for number in 0..count - 1 {
        player.draw_frame(number, count)?;
    }
    player.go_to(count - 1, count)?;
    player.view.settings.outputs = outputs;
    player.take_frame()
}

fn write_arrays(arguments: &Render, picture: &Picture) -> Result<()> {
    let arrays = [
        (&arguments.depth, Output::Depth),
        (&arguments.ids, Output::Instances),
        (&arguments.normals, Output::Normal),
        (&arguments.albedo, Output::Albedo),
        (&arguments.velocity, Output::Velocity),
    ];
    let mut asked = arrays.into_iter().filter_map(|(path, output)| Some((path.as_ref()?, output)));
    asked.try_for_each(|(path, output)| saving::bytes(path, &saving::npy(&picture.output(output)?)))
}

/// It names the files from its own folder, if they lie below that.
fn write_camera(arguments: &Render, path: &Path, shooting: Shooting) -> Result<()> {
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    let name = |file: &Path| -> Result<String> {
        let file = std::path::absolute(file)?;
        Ok(file.strip_prefix(&folder).unwrap_or(&file).display().to_string())
    };
    let mut transforms = camera_file::of(&[shooting]);
    let frame = &mut transforms["frames"][0];
    frame["file_path"] = name(&arguments.output)?.into();
    for (output, file) in [(Output::Depth, &arguments.depth), (Output::Normal, &arguments.normals)] {
        if let Some(file) = file {
            frame[camera_file::key_of(output)] = name(file)?.into();
        }
    }
    saving::bytes(path, format!("{transforms:#}\n").as_bytes())
}

fn write_survey(arguments: &Render, scene: &Scene) -> Result<()> {
    if let Some(path) = &arguments.measurements {
        saving::bytes(path, table::csv(scene).as_bytes())?;
    }
    if let Some(path) = &arguments.profile {
        let first = scene.settings().cutters.iter().position(|cutter| cutter.is_on).unwrap_or(0);
        let profile = terminal::with_bar("cutting".to_owned(), |progress| Profile::of(scene, first, progress))?;
        saving::bytes(path, profile.encode(profile::Format::of(path)?).as_bytes())?;
    }
    Ok(())
}
