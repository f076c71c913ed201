//! What a renderer holds of one content. It is handed over a little in each frame, so that the page stays live.

use std::rc::Rc;

use anyhow::Result;
use scree::{Alpha, Appearance, AssetId, InstanceId, Material, Renderer, Sides, Visibility};
use web_time::{Duration, Instant};

use crate::content::Content;

const TIME_PER_FRAME: Duration = Duration::from_millis(8);
const INSTANCES_AT_ONCE: usize = 1024;

pub struct Instances {
    pub content: Rc<Content>,
    /// A bit that no other content in the renderer has.
    pub layer: u32,
    assets: Vec<AssetId>,
    /// For each run that has been begun.
    runs: Vec<Vec<InstanceId>>,
    /// By the instance's number in the renderer.
    owners: Vec<Option<Owner>>,
    /// For each part, as the renderer has it.
    are_hidden: Vec<bool>,
}

/// Which instance of which run.
#[derive(Clone, Copy)]
pub struct Owner {
    pub run: usize,
    pub number: usize,
}

impl Instances {
    pub fn new(content: Rc<Content>, layer: u32) -> Self {
        let are_hidden = content.manifest.parts.iter().map(|part| part.is_hidden).collect();
        Self { content, layer, assets: Vec::new(), runs: Vec::new(), owners: Vec::new(), are_hidden }
    }

    /// Hands over some more. Tells whether the renderer has all.
    pub fn add_some(&mut self, renderer: &mut Renderer) -> Result<bool> {
        let (start, content) = (Instant::now(), self.content.clone());
        while start.elapsed() < TIME_PER_FRAME {
            if let Some(model) = content.models.get(self.assets.len()) {
                self.assets.push(renderer.add_asset(&model.asset)?);
                continue;
            }
            let unfinished =
                self.runs.len().checked_sub(1).filter(|&run| self.runs[run].len() <= content.manifest.runs[run].copies);
            match unfinished {
                Some(run) => self.add_to_run(run, renderer)?,
                None if self.runs.len() < content.manifest.runs.len() => self.runs.push(Vec::new()),
                None => return Ok(true),
            }
        }
        Ok(false)
    }

    fn add_to_run(&mut self, run: usize, renderer: &mut Renderer) -> Result<()> {
        let (own, appearance) = (&self.content.manifest.runs[run], self.appearance(run));
        let sides = own.double_sided.map_or(Sides::ByMaterial, |both| if both { Sides::Both } else { Sides::Front });
        for number in (self.runs[run].len()..=own.copies).take(INSTANCES_AT_ONCE) {
            let id =
                renderer.add_instance(self.assets[own.model], own.mesh, self.content.transform(run, number), sides)?;
            if appearance != Appearance::default() {
                renderer.set_appearance(id, &appearance)?;
            }
            self.runs[run].push(id);
            self.owners.resize(self.owners.len().max(id.index() as usize + 1), None);
            self.owners[id.index() as usize] = Some(Owner { run, number });
        }
        Ok(())
    }

    fn appearance(&self, run: usize) -> Appearance {
        let (own, mut appearance) = (&self.content.manifest.runs[run], Appearance::default());
        appearance.layers = self.layer;
        appearance.tint = own.tint;
        if let Some(color) = own.ghost_color {
            let material = appearance.material.insert(Material::default());
            material.base_color = color;
            material.alpha = Alpha::Blend;
            appearance.visibility = Visibility::WithoutShadow;
        }
        if self.are_hidden[own.part] {
            appearance.visibility = Visibility::Hidden;
        }
        appearance
    }

    /// Takes a flag for each part.
    pub fn hide(&mut self, are_hidden: Vec<bool>, renderer: &mut Renderer) -> Result<()> {
        let before = std::mem::replace(&mut self.are_hidden, are_hidden);
        for (run, (ids, own)) in self.runs.iter().zip(&self.content.manifest.runs).enumerate() {
            if before[own.part] != self.are_hidden[own.part] {
                let appearance = self.appearance(run);
                ids.iter().try_for_each(|&id| renderer.set_appearance(id, &appearance))?;
            }
        }
        Ok(())
    }

    pub fn owner_of(&self, instance: u32) -> Option<Owner> {
        *self.owners.get(instance as usize)?
    }

    pub fn remove(self, renderer: &mut Renderer) -> Result<()> {
        Ok(self.assets.into_iter().try_for_each(|asset| renderer.remove_asset(asset))?)
    }
}
