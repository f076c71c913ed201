//! When a pose that follows a player must be worked out again.

use crate::player::Player;
use crate::spatial::Bounds;

/// A pose may lag by this share of the allowed error, and by this many of its clip's seconds.
const LAG_OF_ERROR: f64 = 0.5;
const LONGEST_LAG: f64 = 0.125;

pub(super) struct Playing {
    player: Player,
    /// The clip and the time of the pose that is shown, if that is all that it was made of.
    shown: Option<(usize, f64)>,
    is_shown: bool,
    /// Whether the player has changed since the latest frame.
    is_moving: bool,
}

pub(super) enum Verdict {
    Due,
    /// It is seen, and near enough to the pose that is shown.
    Lags,
    Unseen,
}

impl Playing {
    pub fn new(player: &Player) -> Self {
        Self { player: player.clone(), shown: None, is_shown: false, is_moving: true }
    }

    pub fn follow(&mut self, player: &Player) {
        let has_same_pose = (player.clip(), player.time()) == (self.player.clip(), self.player.time());
        if !has_same_pose || player.is_fading() || self.player.is_fading() {
            self.is_shown &= *player == self.player;
            self.is_moving |= *player != self.player;
        }
        self.player.clone_from(player);
    }

    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    /// `errors_per_unit` tells for a box of the model how many allowed errors one of its units spans; none if nothing there can be seen.
    pub fn judge(&mut self, errors_per_unit: impl FnOnce(Bounds) -> Option<f64>) -> Verdict {
        let is_moving = std::mem::take(&mut self.is_moving);
        let Some((clip, time)) =
            self.shown.filter(|(clip, _)| self.player.clip() == Some(*clip) && !self.player.is_fading())
        else {
            return Verdict::Due;
        };
        let (sweep, lag) = (self.player.asset().sweep(clip), (self.player.time() - time).abs());
        match errors_per_unit(sweep.bounds) {
            None => Verdict::Unseen,
            // One that has stopped is shown exactly, so that a settled picture does not depend on how it came about.
            Some(density) if is_moving && lag < LONGEST_LAG && lag * sweep.top_speed * density < LAG_OF_ERROR => {
                Verdict::Lags
            }
            Some(_) => Verdict::Due,
        }
    }

    pub fn work_out(&mut self) -> crate::mesh::Pose {
        self.shown = self.player.clip().filter(|_| !self.player.is_fading()).map(|clip| (clip, self.player.time()));
        self.is_shown = true;
        self.player.pose()
    }
}
