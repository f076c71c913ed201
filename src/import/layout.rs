//! Where a file keeps its vertices, for a reader that starts in its middle.

use glam::DVec3;

use super::text::{self, Lines};

/// Gives the position in a record or a line, if it has one.
pub(super) type PositionIn = Box<dyn Fn(&[u8]) -> Option<DVec3>>;

/// How to find a vertex from the middle of a file.
pub(super) enum Layout {
    Records { first_byte: u64, bytes: u64, count: u64, position_in: PositionIn },
    Lines(PositionIn),
}

impl Layout {
    /// Of text whose vertices stand on lines that start with this word.
    pub fn after_keyword(keyword: &'static str) -> Self {
        Self::Lines(Box::new(move |line| {
            let mut lines = Lines::new(line);
            (lines.advance().ok()? && lines.starts_with(keyword))
                .then(|| text::vector(&mut lines.words().skip(1)).ok())?
        }))
    }
}
