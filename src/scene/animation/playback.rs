//! Where the animations have got to. A pose is worked out only when something asks for it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::settings::Animation;
use crate::asset::{Asset, PosedMesh};
use crate::mesh::Pose;
use crate::player::Player;
use crate::scene::core::id::{NodeId, unique};
use crate::spatial::Bounds;

/// One for all nodes that play in step.
#[derive(Clone)]
pub(in crate::scene) struct Playback {
    pub id: u64,
    /// New whenever its poses are others.
    pub version: u64,
    /// New whenever [`Playback::reach`] is another.
    pub reach_version: u64,
    pub player: Player,
    pub users: BTreeSet<NodeId>,
    /// What it was last told.
    animation: Animation,
    /// The player's pose with the limbs bent.
    pub solved: Option<Pose>,
    /// For each phase.
    poses: Vec<OnceLock<Posed>>,
    reach: OnceLock<Bounds>,
}

#[derive(Clone)]
pub(in crate::scene) struct Posed {
    pose: Pose,
    /// For each node, from its space to the model's.
    pub placed: Vec<DAffine3>,
    meshes: Vec<OnceLock<Arc<PosedMesh>>>,
}

impl Posed {
    /// What a node shows, in the model's space.
    pub fn mesh(&self, asset: &Asset, node: usize) -> &Arc<PosedMesh> {
        self.meshes[node].get_or_init(|| asset.posed_mesh(node, &self.pose, &self.placed).unwrap_or_default().1.into())
    }
}

impl Playback {
    fn new(asset: &Asset) -> Self {
        Self {
            id: unique(),
            version: 0,
            reach_version: 0,
            player: Player::new(asset),
            users: BTreeSet::new(),
            animation: Animation::default(),
            solved: None,
            poses: Vec::new(),
            reach: OnceLock::new(),
        }
    }

    /// Takes in what is new in an animation. `clip` is the number of its clip.
    fn follow(&mut self, animation: &Animation, clip: Option<usize>) {
        let is_new = self.version == 0;
        let is_other_clip = is_new || clip != self.player.clip();
        if is_other_clip {
            // Neither can fail: the clip has been found, and the fade checked.
            _ = self.player.cross_fade(clip, if is_new { 0.0 } else { animation.fade });
        }
        self.player.speed = animation.speed;
        self.player.is_looping = animation.is_looping;
        if is_other_clip || animation.time != self.animation.time {
            self.player.seek(animation.time);
        }
        self.solved.take_if(|_| animation.limbs.is_empty());
        self.animation.clone_from(animation);
        self.forget_poses(true);
    }

    fn forget_poses(&mut self, has_other_reach: bool) {
        self.version = unique();
        self.poses.clear();
        self.poses.resize(self.animation.phases as usize, OnceLock::new());
        if has_other_reach {
            self.reach_version = self.version;
            self.reach.take();
        }
    }

    /// Tells whether its poses are others now.
    pub fn advance(&mut self, seconds: f64) -> bool {
        let (time, was_fading) = (self.player.time(), self.player.is_fading());
        self.player.advance(seconds);
        let has_changed = was_fading || self.player.time() != time;
        if has_changed {
            self.forget_poses(was_fading);
        }
        has_changed
    }

    /// Tells whether that is another pose.
    pub fn set_solved(&mut self, pose: Pose) -> bool {
        let has_changed = self.solved.as_ref() != Some(&pose);
        if has_changed {
            self.solved = Some(pose);
            self.forget_poses(true);
        }
        has_changed
    }

    pub fn has_limb(&self, bone: &str) -> bool {
        self.animation.limbs.contains_key(bone)
    }

    pub fn phases(&self) -> usize {
        self.poses.len()
    }

    pub fn phase_of(&self, copy: usize) -> usize {
        copy % self.poses.len()
    }

    pub fn player_in(&self, phase: usize) -> Player {
        let mut player = self.player.clone();
        player.seek(player.time() + player.duration() * phase as f64 / self.poses.len() as f64);
        player
    }

    pub fn posed(&self, phase: usize) -> &Posed {
        self.poses[phase].get_or_init(|| {
            let pose = self.solved.clone().unwrap_or_else(|| self.player_in(phase).pose());
            let placed = pose.in_model_space(self.player.asset().nodes());
            Posed { meshes: vec![OnceLock::new(); placed.len()], pose, placed }
        })
    }

    /// In the model's space: around all its poses, for as long as it only plays on.
    pub fn reach(&self) -> Bounds {
        *self.reach.get_or_init(|| {
            match self.player.clip().filter(|_| !self.player.is_fading() && self.solved.is_none()) {
                Some(clip) => self.player.asset().sweep(clip).bounds,
                None => {
                    let boxes =
                        (0..self.poses.len()).map(|phase| self.player.asset().bounds_in(&self.posed(phase).pose));
                    boxes.fold(Bounds::EMPTY, Bounds::union)
                }
            }
        })
    }
}

/// An asset's identity, a clip, and the bits of a time and a speed; whether it loops, and its phases.
type Start = (usize, Option<usize>, [u64; 2], bool, u32);

fn start_of(Playback { player, animation, .. }: &Playback) -> Start {
    let numbers = [player.time(), player.speed].map(f64::to_bits);
    (player.asset().identity(), player.clip(), numbers, player.is_looping, animation.phases)
}

#[derive(Clone, Default)]
pub(in crate::scene) struct Playbacks {
    pub all: BTreeMap<u64, Playback>,
    of_nodes: FxHashMap<NodeId, u64>,
    /// Those that others may join, since no time has passed for them.
    just_started: FxHashMap<Start, u64>,
}

impl Playbacks {
    pub fn of(&self, node: NodeId) -> Option<&Playback> {
        self.all.get(self.of_nodes.get(&node)?)
    }

    pub fn of_mut(&mut self, node: NodeId) -> Option<&mut Playback> {
        self.all.get_mut(self.of_nodes.get(&node)?)
    }

    #[cfg(test)]
    pub fn open_to_others(&self) -> usize {
        self.just_started.len()
    }

    /// Whether a node plays just this already.
    pub fn has(&self, node: NodeId, asset: &Asset, animation: &Animation) -> bool {
        self.of(node).is_some_and(|playback| playback.player.asset() == asset && playback.animation == *animation)
    }

    pub fn follow(&mut self, node: NodeId, asset: &Asset, animation: &Animation, clip: Option<usize>) {
        let mut playback = match self.leave(node) {
            Some(playback) if playback.player.asset() == asset => playback,
            _ => Playback::new(asset),
        };
        playback.follow(animation, clip);
        self.join(node, playback);
    }

    /// False for a node that plays nothing.
    pub fn seek(&mut self, node: NodeId, time: f64) -> bool {
        let Some(mut playback) = self.leave(node) else { return false };
        playback.player.seek(time);
        playback.forget_poses(playback.player.is_fading());
        self.join(node, playback);
        true
    }

    /// Gives its playback, which nobody else has.
    pub fn leave(&mut self, node: NodeId) -> Option<Playback> {
        let id = self.of_nodes.remove(&node)?;
        let playback = self.all.get_mut(&id)?;
        playback.users.remove(&node);
        if playback.users.is_empty() {
            if self.just_started.get(&start_of(playback)) == Some(&id) {
                self.just_started.remove(&start_of(playback));
            }
            return self.all.remove(&id);
        }
        let users = std::mem::take(&mut playback.users);
        let copy = Playback { id: unique(), ..playback.clone() };
        playback.users = users;
        Some(copy)
    }

    fn join(&mut self, node: NodeId, playback: Playback) {
        let Playback { player, animation, .. } = &playback;
        let start = start_of(&playback);
        let is_alike =
            |other: &&Playback| other.player == *player && other.animation == *animation && animation.limbs.is_empty();
        let id = self
            .just_started
            .get(&start)
            .and_then(|id| self.all.get(id))
            .filter(is_alike)
            .map_or(playback.id, |other| other.id);
        self.just_started.insert(start, id);
        self.of_nodes.insert(node, id);
        self.all.entry(id).or_insert(playback).users.insert(node);
    }

    /// Gives each the id that its first node had among others, unless that is taken.
    pub fn take_ids_of(&mut self, earlier: &Self) {
        self.just_started.clear();
        for (_, mut playback) in std::mem::take(&mut self.all) {
            let known = playback.users.first().and_then(|node| earlier.of_nodes.get(node));
            playback.id = known.copied().filter(|id| !self.all.contains_key(id)).unwrap_or(playback.id);
            self.of_nodes.extend(playback.users.iter().map(|&node| (node, playback.id)));
            self.all.insert(playback.id, playback);
        }
    }

    /// Gives those whose poses are others now.
    pub fn advance(&mut self, seconds: f64) -> Vec<u64> {
        self.just_started.clear();
        self.all.values_mut().filter_map(|playback| playback.advance(seconds).then_some(playback.id)).collect()
    }
}
