//! What a renderer holds of one content. It is handed over a little in each frame, so that the page stays live.

use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;

use anyhow::Result;
use scree::{Alpha, Appearance, AssetId, InstanceId, Material, Player, PoseId, Renderer, Sides, Visibility};
use web_time::{Duration, Instant};

use crate::content::Content;
use crate::playback::Role;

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
    /// The clip that its instances were added for.
    animation: Option<String>,
    poses: HashMap<Role, PoseId>,
    /// The time that those are at.
    pub time: f64,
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
        let (assets, runs, owners, poses) = Default::default();
        Self { content, layer, assets, runs, owners, are_hidden, animation: None, poses, time: 0.0 }
    }

    /// Tells whether that is another clip. Its instances have to be added anew then, but its assets stay.
    pub fn choose(&mut self, animation: Option<&str>, renderer: &mut Renderer) -> Result<bool> {
        if animation == self.animation.as_deref() {
            return Ok(false);
        }
        self.animation = animation.map(str::to_owned);
        self.owners.clear();
        self.runs.drain(..).flatten().try_for_each(|id| renderer.remove_instance(id))?;
        self.poses.drain().try_for_each(|(_, pose)| renderer.remove_pose(pose))?;
        Ok(true)
    }

    pub fn has_poses(&self) -> bool {
        !self.poses.is_empty()
    }

    /// Tells whether its poses are others now.
    pub fn go_to(&mut self, time: f64, renderer: &mut Renderer) -> Result<bool> {
        let has_changed = std::mem::replace(&mut self.time, time) != time && self.has_poses();
        for (role, &pose) in self.poses.iter().filter(|_| has_changed) {
            renderer.play(pose, &role.player(&self.content, time)?)?;
        }
        Ok(has_changed)
    }

    /// None for an instance that is at rest.
    pub fn player_of(&self, Owner { run, number }: Owner, time: f64) -> Option<Player> {
        Role::of(&self.content, self.animation.as_deref(), run, number)?.player(&self.content, time).ok()
    }

    fn pose_for(&mut self, role: Role, renderer: &mut Renderer) -> Result<PoseId> {
        Ok(match self.poses.entry(role) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                let pose = *place.insert(renderer.add_pose(self.assets[role.model])?);
                renderer.play(pose, &role.player(&self.content, self.time)?)?;
                pose
            }
        })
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
        let (content, appearance) = (self.content.clone(), self.appearance(run));
        let own = &content.manifest.runs[run];
        let sides = own.double_sided.map_or(Sides::ByMaterial, |both| if both { Sides::Both } else { Sides::Front });
        for number in (self.runs[run].len()..=own.copies).take(INSTANCES_AT_ONCE) {
            let role = Role::of(&content, self.animation.as_deref(), run, number);
            let id = match role.zip(content.posed_place(run, number)) {
                Some((role, (node, world_from_model))) => {
                    let pose = self.pose_for(role, renderer)?;
                    renderer.add_posed_instance(pose, node, world_from_model, sides)?
                }
                None => {
                    renderer.add_instance(self.assets[own.model], own.mesh, content.transform(run, number), sides)?
                }
            };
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
