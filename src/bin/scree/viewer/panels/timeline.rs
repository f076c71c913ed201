//! A model's clips, and where it is in the one that it plays.

use anyhow::Result;
use egui::{ComboBox, DragValue, Slider, Ui};
use scree::scene::{NodeId, Scene};
use scree::{Asset, Clip};

use super::widgets;
use crate::viewer::core::command::Command;
use crate::viewer::core::requests::Commands;
use crate::viewer::handling::clips;

/// From one clip to the next while the scene plays, in seconds.
const FADE: f64 = 0.2;
const AT_REST: &str = "At rest";

/// None unless the node's mesh has clips.
pub fn asset_with_clips(scene: &Scene, id: NodeId) -> Option<&Asset> {
    scene.mesh_asset(scene.node(id)?.mesh.as_ref()?).filter(|asset| !asset.clips().is_empty())
}

fn title(number: usize, clip: &Clip) -> String {
    if clip.name.is_empty() { format!("Clip {number}") } else { clip.name.clone() }
}

pub fn show(ui: &mut Ui, scene: &mut Scene, id: NodeId, commands: &mut Commands) -> Result<()> {
    let Some(asset) = asset_with_clips(scene, id).cloned() else { return Ok(()) };
    let (player, clips) = (scene.player(id), asset.clips());
    let (playing, time, duration) = player.map_or((None, 0.0, 0.0), |own| (own.clip(), own.time(), own.duration()));
    let before = scene.node(id).and_then(|node| node.animation.clone());
    let (mut animation, mut chosen, mut sought) = (before.clone().unwrap_or_default(), playing, time);
    ui.horizontal(|ui| {
        let (label, now) = (ui.label("Clip").id, playing.map_or(AT_REST.to_owned(), |own| title(own, &clips[own])));
        let list = ComboBox::from_id_salt("clips").selected_text(now).width(180.0).truncate().height(400.0).show_ui(
            ui,
            |ui| {
                ui.selectable_value(&mut chosen, None, AT_REST);
                clips
                    .iter()
                    .enumerate()
                    .for_each(|(number, clip)| _ = ui.selectable_value(&mut chosen, Some(number), title(number, clip)));
            },
        );
        list.response.labelled_by(label);
        ui.add_enabled_ui(playing.is_some(), |ui| {
            widgets::labelled_command(
                ui,
                commands,
                Command::Play,
                if commands.is_on(Command::Play) { "Pause" } else { "Play" },
            );
            ui.checkbox(&mut animation.is_looping, "Loop");
            let label = ui.label("Speed").id;
            let speed =
                DragValue::new(&mut animation.speed).speed(0.01).range(-10.0..=10.0).clamp_existing_to_range(false);
            ui.add(speed.update_while_editing(false)).labelled_by(label);
            let label = ui.label("Time").id;
            ui.spacing_mut().slider_width = (ui.available_width() - 130.0).max(40.0);
            let slider =
                Slider::new(&mut sought, 0.0..=duration).clamping(egui::SliderClamping::Edits).fixed_decimals(2);
            if !ui.add(slider.suffix(format!(" of {duration:.2} s"))).labelled_by(label).changed() {
                sought = time;
            }
        });
    });
    if chosen != playing {
        animation.clip = chosen.map(|own| clips::choice_of(&asset, own));
        animation.time = 0.0;
        animation.fade = if commands.is_on(Command::Play) { FADE } else { 0.0 };
        if playing.is_none() && !commands.is_on(Command::Play) {
            commands.run(Command::Play);
        }
    }
    let wanted = Some(animation).filter(|own| own.clip.is_some() || !own.limbs.is_empty());
    if wanted != before && (playing.is_some() || chosen.is_some()) {
        scene.change(id, |node| node.animation = wanted)?;
    } else if sought != time {
        scene.seek(id, sought)?;
    }
    Ok(())
}
