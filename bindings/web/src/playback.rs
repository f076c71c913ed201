//! Which clips play, and where they have got to.

use anyhow::Result;
use scree::Player;
use serde::{Deserialize, Serialize};
use web_time::Instant;

use crate::content::Content;
use crate::manifest::Playing;

/// After a longer wait, as in a hidden tab, the clips go on from where they were.
const LONGEST_STEP: f64 = 1.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Playback {
    /// The clip for every model that has it, in place of what the scene plays.
    pub animation: Option<String>,
    /// The seconds that have been played.
    pub time: f64,
    pub speed: f64,
    pub paused: bool,
    #[serde(skip)]
    advanced_at: Option<Instant>,
}

/// What one pose plays.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Role {
    pub model: usize,
    clip: usize,
    /// The bits of two numbers.
    start_and_speed: [u64; 2],
    is_looping: bool,
}

impl Default for Playback {
    fn default() -> Self {
        Self { animation: None, time: 0.0, speed: 1.0, paused: false, advanced_at: None }
    }
}

impl Playback {
    /// Lets the time since the call before pass, if something shows that plays. Tells whether it runs.
    pub fn advance(&mut self, has_poses: bool) -> bool {
        let is_running = has_poses && !self.paused && self.speed != 0.0;
        let before = std::mem::replace(&mut self.advanced_at, is_running.then(Instant::now));
        if let Some((before, now)) = before.zip(self.advanced_at) {
            self.time += self.speed * (now - before).as_secs_f64().min(LONGEST_STEP);
        }
        is_running
    }
}

impl Role {
    /// Of a run's instance. None for one that is at rest.
    pub fn of(content: &Content, animation: Option<&str>, run: usize, number: usize) -> Option<Self> {
        let run = &content.manifest.runs[run];
        let (own, asset) = (run.motion?.playing, &content.models[run.model].asset);
        let phases = own.map_or(1, |own| own.phases.max(1));
        let chosen = animation.and_then(|name| asset.find_clip(name).ok());
        let chosen = chosen.map(|clip| Playing { clip, time: 0.0, speed: 1.0, is_looping: true, phases });
        let Playing { clip, time, speed, is_looping, .. } = chosen.or(own)?;
        let phase = run.motion?.first_copy.wrapping_add(number) % phases as usize;
        let lead = asset.clips().get(clip)?.duration() * phase as f64 / f64::from(phases);
        Some(Self { model: run.model, clip, start_and_speed: [time + lead, speed].map(f64::to_bits), is_looping })
    }

    /// After so many seconds.
    pub fn player(&self, content: &Content, time: f64) -> Result<Player> {
        let mut player = Player::new(&content.models[self.model].asset);
        let [start, speed] = self.start_and_speed.map(f64::from_bits);
        player.is_looping = self.is_looping;
        player.play(Some(self.clip))?;
        player.seek(start + speed * time);
        Ok(player)
    }
}
