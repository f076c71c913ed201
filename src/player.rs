//! Plays an asset's clips.

use crate::asset::Asset;
use crate::error::{Result, ensure};
use crate::mesh::Pose;

/// Clips that are still fading out. A host that starts a fade in every frame loses the oldest.
const MOST_FADING: usize = 4;

/// Plays an [`Asset`]'s [clips](Asset::clips): it loops, seeks, changes speed and cross-fades.
///
/// It only keeps time, and so costs next to nothing until its [pose](Player::pose) is asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    /// The clip's seconds in one of the host's. A negative speed plays it backward.
    pub speed: f64,
    /// Whether the clip starts again at its end. Otherwise it stays there.
    pub is_looping: bool,
    asset: Asset,
    current: Cursor,
    /// Oldest first.
    fading: Vec<Fading>,
}

/// A place in a clip, or the pose at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Cursor {
    clip: Option<usize>,
    time: f64,
    duration: f64,
}

/// What gives way to the clip that came after it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Fading {
    cursor: Cursor,
    speed: f64,
    is_looping: bool,
    /// From 0 to 1.
    progress: f64,
    seconds: f64,
}

impl Cursor {
    /// The very end counts as within a loop, so that a clip's last key can be shown.
    fn go_to(&mut self, time: f64, is_looping: bool) {
        let wraps = is_looping && self.duration > 0.0 && (time < 0.0 || time as f32 > self.duration as f32);
        if time.is_finite() {
            self.time = if wraps { time.rem_euclid(self.duration) } else { time.clamp(0.0, self.duration) };
        }
    }

    fn pose(&self, asset: &Asset) -> Pose {
        let mut pose = asset.rest_pose();
        if let Some(clip) = self.clip {
            pose.apply(&asset.clips()[clip], self.time, asset.nodes());
        }
        pose
    }
}

impl Player {
    /// One that shows the asset at rest. It loops, at a speed of 1.
    pub fn new(asset: &Asset) -> Self {
        Self { speed: 1.0, is_looping: true, asset: asset.clone(), current: Cursor::default(), fading: Vec::new() }
    }

    /// The asset whose clips it plays.
    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    /// Starts a clip at once, or goes back to rest. [`Asset::find_clip`] gives a name's number.
    pub fn play(&mut self, clip: Option<usize>) -> Result<()> {
        self.cross_fade(clip, 0.0)
    }

    /// Starts a clip, and blends it in over some seconds. What was playing goes on meanwhile, at the speed that it has now.
    pub fn cross_fade(&mut self, clip: Option<usize>, seconds: f64) -> Result<()> {
        let clips = self.asset.clips();
        if let Some(clip) = clip {
            ensure!(clip < clips.len(), "clip {clip} does not exist; the asset has {}", clips.len());
        }
        ensure!((0.0..f64::INFINITY).contains(&seconds), "a fade of {seconds} seconds is not possible");
        let Self { speed, is_looping, current: cursor, .. } = *self;
        self.fading.push(Fading { cursor, speed, is_looping, progress: 0.0, seconds });
        let kept = if seconds > 0.0 { MOST_FADING } else { 0 };
        self.fading.drain(..self.fading.len().saturating_sub(kept));
        self.current = Cursor { clip, time: 0.0, duration: clip.map_or(0.0, |clip| clips[clip].duration()) };
        Ok(())
    }

    /// The clip that was started last.
    pub fn clip(&self) -> Option<usize> {
        self.current.clip
    }

    /// Where it is in that clip, in seconds.
    pub fn time(&self) -> f64 {
        self.current.time
    }

    /// That clip's seconds.
    pub fn duration(&self) -> f64 {
        self.current.duration
    }

    /// Goes to a time in the clip. One outside it wraps around if the player loops, and is otherwise the nearer end.
    pub fn seek(&mut self, time: f64) {
        self.current.go_to(time, self.is_looping);
    }

    /// Lets some of the host's seconds pass. Fades take those whatever the speed.
    pub fn advance(&mut self, seconds: f64) {
        self.seek(self.current.time + self.speed * seconds);
        for fading in &mut self.fading {
            fading.cursor.go_to(fading.cursor.time + fading.speed * seconds, fading.is_looping);
            fading.progress += seconds.max(0.0) / fading.seconds;
        }
        // Sums of time steps fall just short of round numbers.
        let gone = self.fading.iter().rposition(|fading| fading.progress >= 1.0 - 1e-9).map_or(0, |last| last + 1);
        self.fading.drain(..gone);
    }

    /// Whether an earlier clip still shows.
    pub fn is_fading(&self) -> bool {
        !self.fading.is_empty()
    }

    /// Whether it does not loop, and has come to the end that it plays toward.
    pub fn has_ended(&self) -> bool {
        let Cursor { time, duration, .. } = self.current;
        !self.is_looping && if self.speed < 0.0 { time <= 0.0 } else { time >= duration * (1.0 - 1e-6) }
    }

    /// Works out the pose.
    pub fn pose(&self) -> Pose {
        let mut cursors = self.fading.iter().map(|fading| &fading.cursor).chain([&self.current]);
        let mut pose = cursors.next().unwrap_or(&self.current).pose(&self.asset);
        for (fading, next) in self.fading.iter().zip(cursors) {
            pose.blend(&next.pose(&self.asset), fading.progress);
        }
        pose
    }
}
