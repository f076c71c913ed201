//! The flags that choose a clip.

use anyhow::{Result, bail};
use clap::Args;
use scree::scene::{NodeId, Scene};

use super::values;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Animation")]
pub struct Playing {
    /// Play the clip of this name, or of this number from 0, in every model that has it [default: none]
    #[arg(long, value_name = "NAME|N")]
    pub animation: Option<String>,
    /// Where the clips start. Alone, it is of a scene's own clips, or else of each model's first
    #[arg(long, value_name = "SECONDS", value_parser = values::not_negative)]
    time: Option<f64>,
    /// Spread the copies of a grid over this many places in their clip
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4096))]
    phases: Option<u32>,
}

impl Playing {
    pub fn is_asked_for(&self) -> bool {
        self.animation.is_some() || self.time.is_some() || self.phases.is_some()
    }

    /// The meshes must be loaded.
    pub fn apply(&self, scene: &mut Scene) -> Result<()> {
        if !self.is_asked_for() {
            return Ok(());
        }
        let own: Vec<NodeId> = scene.nodes().filter(|&id| scene.player(id).is_some()).collect();
        let clip = self.animation.as_deref().or(own.is_empty().then_some("0"));
        for id in clip.map_or(Ok(own), |clip| nodes_with(scene, clip))? {
            scene.change(id, |node| {
                let animation = node.animation.get_or_insert_default();
                animation.clip = clip.map(str::to_owned).or(animation.clip.take());
                animation.time = self.time.unwrap_or(animation.time);
                animation.phases = self.phases.unwrap_or(animation.phases);
            })?;
        }
        // What was playing must not fade into the first picture.
        Ok(scene.restart()?)
    }
}

/// It is an error if there is none.
fn nodes_with(scene: &Scene, clip: &str) -> Result<Vec<NodeId>> {
    let assets = || scene.nodes().filter_map(|id| Some((id, scene.mesh_asset(scene.node(id)?.mesh.as_ref()?)?)));
    let nodes: Vec<NodeId> = assets().filter(|(_, asset)| asset.find_clip(clip).is_ok()).map(|(id, _)| id).collect();
    if nodes.is_empty() {
        // The one with the most clips has the most useful message.
        let Some((_, asset)) = assets().max_by_key(|(_, asset)| asset.clips().len()) else {
            bail!("it has no model to play a clip of")
        };
        asset.find_clip(clip)?;
    }
    Ok(nodes)
}
