//! Flaws in what a model can do without. Each kind is reported once, with its first place.

use std::collections::BTreeMap;
use std::fmt::Display;

pub(super) const BAD_NORMAL: &str = "a flawed normal";
pub(super) const BAD_TANGENT: &str = "a flawed tangent";
pub(super) const BAD_COLOR: &str = "a flawed colour";
pub(super) const BAD_UV: &str = "a flawed texture coordinate";
pub(super) const BAD_WEIGHT: &str = "joint weights that are negative or not finite, or whose sum is not 1";
pub(super) const BAD_TARGET: &str = "a flawed morph target";
pub(super) const BAD_MATERIAL: &str = "a material that does not exist";
pub(super) const SHORT_FACE: &str = "a face with fewer than three corners";
pub(super) const EXTRA_VALUES: &str = "extra values";
pub(super) const UNFILLED_COUNT: &str = "a count that was never filled in";

#[derive(Default)]
pub(super) struct Flaws {
    /// What is being read, such as `("line", 7)`.
    pub place: (&'static str, u64),
    /// The first place and the count of each kind.
    found: BTreeMap<&'static str, (String, u64)>,
}

impl Flaws {
    /// At the place that is being read.
    pub fn note(&mut self, kind: &'static str) {
        let (unit, number) = self.place;
        self.note_at(kind, format_args!("{unit} {number}"));
    }

    pub fn note_at(&mut self, kind: &'static str, place: impl Display) {
        self.found.entry(kind).or_insert_with(|| (place.to_string(), 0)).1 += 1;
    }

    pub fn append(&mut self, later: Self) {
        for (kind, (place, count)) in later.found {
            self.found.entry(kind).or_insert((place, 0)).1 += count;
        }
    }

    pub fn describe(&self) -> impl Iterator<Item = String> {
        self.found.iter().map(|(kind, (place, count))| match count {
            1 => format!("{kind} ({place})"),
            _ => format!("{kind} ({place}, and {} more)", count - 1),
        })
    }
}
