//! Clips: how a model's nodes move over time.

use glam::{DAffine3, Vec4};

use crate::error::{Fault, ensure};

/// One motion of a model, such as a walk. It starts at time 0.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// May be empty, and need not be unique.
    pub name: String,
    /// What it moves. All else stays at rest.
    pub channels: Vec<Channel>,
    /// From the space that the keys of nodes without a parent are in, to the model's. [`Model::transform`](super::Model::transform)
    /// changes it.
    pub model_from_roots: DAffine3,
}

/// The keys of one property of one node. Before the first and after the last, it stands still.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// The node's index.
    pub node: usize,
    /// What the keys set.
    pub property: Property,
    /// How it gets from key to key.
    pub interpolation: Interpolation,
    /// In seconds. None comes before the one before it.
    pub times: Vec<f32>,
    /// The keys' numbers, end to end. A cubic key is three values: the slope before it, its own, and the slope after it.
    pub values: Vec<f32>,
}

/// What a [`Channel`] sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// Three numbers.
    Translation,
    /// A quaternion: x, y, z and w.
    Rotation,
    /// Three numbers.
    Scale,
    /// A number for each [morph target](super::MorphTarget) of the node's mesh.
    Weights,
}

/// How a [`Channel`] gets from key to key. These are glTF's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// It keeps each key's value until the next.
    Step,
    /// At an even speed. A rotation takes the shorter way.
    Linear,
    /// Along a Hermite spline, whose slopes are per second.
    Cubic,
}

impl Clip {
    /// A clip of these channels.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        Self { name: name.into(), channels, ..Self::default() }
    }

    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f64 {
        self.channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max).into()
    }

    pub(crate) fn check(&self, node_count: usize) -> Result<(), Fault> {
        ensure!(self.model_from_roots.is_finite(), "its transform is not finite");
        self.channels.iter().enumerate().try_for_each(|(number, channel)| {
            ensure!(channel.node < node_count, "channel {number} names a node that does not exist");
            channel.check().map_err(|fault| fault.at(format_args!("channel {number}")))
        })
    }
}

impl Channel {
    /// With linear keys.
    pub fn new(node: usize, property: Property, times: Vec<f32>, values: Vec<f32>) -> Self {
        Self { node, property, interpolation: Interpolation::Linear, times, values }
    }

    fn values_per_key(&self) -> usize {
        if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }

    /// The numbers in one value.
    pub(crate) fn width(&self) -> usize {
        match self.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights => self.values.len() / (self.times.len() * self.values_per_key()).max(1),
        }
    }

    fn has_whole_keys(&self) -> bool {
        !self.values.is_empty() && self.values.len() == self.times.len() * self.values_per_key() * self.width()
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        ensure!(self.times.iter().all(|time| time.is_finite()), "a key's time is NaN or infinite");
        ensure!(self.times.is_sorted(), "its keys' times are out of order");
        ensure!(self.has_whole_keys(), "it has {} numbers for {} keys", self.values.len(), self.times.len());
        ensure!(self.values.iter().all(|value| value.is_finite()), "a key's value is NaN or infinite");
        Ok(())
    }

    /// Leaves one that never changes only its last key. Exporters write thousands of those.
    #[cfg(feature = "import")]
    pub(crate) fn shortened(mut self) -> Self {
        let width = self.width();
        let is_constant = self.values.chunks(width).all(|value| *value == self.values[..width]);
        if is_constant && self.interpolation != Interpolation::Cubic {
            self.times = self.times.split_off(self.times.len() - 1);
            self.values = self.values[..width].to_vec();
        }
        self
    }

    /// Replaces `value` with its own at a time. False if it has no whole keys.
    pub(crate) fn sample(&self, time: f64, value: &mut Vec<f32>) -> bool {
        if !self.has_whole_keys() {
            return false;
        }
        let (width, per_key) = (self.width(), self.values_per_key());
        let part = |key: usize, part: usize| &self.values[(key * per_key + part) * width..][..width];
        let own = |key: usize| part(key, per_key / 2);
        // In single precision, or a time that is given as a key's would fall just short of it.
        let next = self.times.partition_point(|&key| key <= time as f32);
        value.clear();
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            value.extend(own(next.saturating_sub(1)));
            return true;
        }
        let (from, to, span) = (own(next - 1), own(next), self.times[next] - self.times[next - 1]);
        let t = (((time - f64::from(self.times[next - 1])) / f64::from(span)) as f32).clamp(0.0, 1.0);
        match (self.interpolation, self.property) {
            (Interpolation::Cubic, _) => {
                let (leaving, arriving, rest) = (part(next - 1, 2), part(next, 0), 1.0 - t);
                let share = t * t * (3.0 - 2.0 * t);
                let slopes = |i: usize| span * t * rest * (rest * leaving[i] - t * arriving[i]);
                value.extend((0..width).map(|i| from[i] + share * (to[i] - from[i]) + slopes(i)));
            }
            (_, Property::Rotation) => {
                let [from, to] =
                    [from, to].map(|key| glam::Quat::from_vec4(Vec4::from_slice(key).normalize_or(Vec4::W)));
                value.extend(from.slerp(to, t).to_array());
            }
            _ => value.extend(from.iter().zip(to).map(|(from, to)| from + t * (to - from))),
        }
        true
    }
}
