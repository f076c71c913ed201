//! The texels of one mip level: in memory, or in a scratch file if they are too many.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use glam::UVec2;
use rayon::prelude::*;

use crate::asset::texture::Texels;
use crate::error::Result;
use crate::scratch::{Extent, Scratch};

/// Rows that are made side by side, and then written.
const ROWS_AT_ONCE: u32 = 64;

/// Where levels are kept.
#[derive(Clone, Copy)]
pub(super) struct Room<'a> {
    pub most_texels_in_memory: u64,
    pub folder: &'a Path,
}

impl Room<'_> {
    pub fn holds(&self, size: UVec2) -> bool {
        size.as_u64vec2().element_product() <= self.most_texels_in_memory
    }
}

pub(super) enum Level {
    InMemory(Texels),
    /// Its size, and a file of nothing but its rows. See [`Level::check`] for a read that fails.
    OnDisk(UVec2, Scratch),
}

/// Rows of a level, to cut tiles from.
pub(super) struct Band<'a> {
    texels: Cow<'a, Texels>,
    /// Negative where a margin lies above the level's edge.
    first_row: i32,
}

impl Level {
    pub fn from_rows(size: UVec2, room: Room, row: impl Fn(u32, &mut [[u8; 4]]) + Sync) -> Result<Self> {
        let rows = |rows: Range<u32>| {
            let mut texels = Texels::blank(size.with_y(rows.len() as u32));
            texels.values.par_chunks_mut(size.x as usize).zip(rows).for_each(|(values, number)| row(number, values));
            texels
        };
        if room.holds(size) {
            return Ok(Self::InMemory(rows(0..size.y)));
        }
        let scratch = Scratch::new(room.folder)?;
        for first in (0..size.y).step_by(ROWS_AT_ONCE as usize) {
            scratch.put(&rows(first..size.y.min(first + ROWS_AT_ONCE)).values)?;
        }
        Ok(Self::OnDisk(size, scratch))
    }

    pub fn size(&self) -> UVec2 {
        match self {
            Self::InMemory(texels) => texels.size,
            Self::OnDisk(size, _) => *size,
        }
    }

    /// Fails if a read has, and gave zeros.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::InMemory(_) => Ok(()),
            Self::OnDisk(_, scratch) => scratch.check(),
        }
    }

    fn run(&self, first: UVec2, count: u32) -> Cow<'_, [[u8; 4]]> {
        let (index, count) = (u64::from(first.y) * u64::from(self.size().x) + u64::from(first.x), count as usize);
        match self {
            Self::InMemory(texels) => Cow::Borrowed(&texels.values[index as usize..][..count]),
            Self::OnDisk(_, scratch) => Cow::Owned(scratch.get_or_zeros(Extent { offset: 4 * index, count })),
        }
    }

    pub fn row(&self, number: u32) -> Cow<'_, [[u8; 4]]> {
        self.run(UVec2::new(0, number), self.size().x)
    }

    pub fn texel(&self, at: UVec2) -> [u8; 4] {
        self.run(at, 1)[0]
    }

    /// These rows at least, with `margin` more on each side as [`Texels::cut`] finds them.
    pub fn band(&self, rows: Range<u32>, margin: u32, repeats: [bool; 2]) -> Band<'_> {
        if let Self::InMemory(texels) = self {
            return Band { texels: Cow::Borrowed(texels), first_row: 0 };
        }
        let (height, rows) = (self.size().y as i32, rows.start as i32 - margin as i32..(rows.end + margin) as i32);
        let mut texels = Texels::blank(self.size().with_y(rows.len() as u32));
        for (values, row) in texels.values.chunks_mut(self.size().x as usize).zip(rows.clone()) {
            let within = if repeats[1] { row.rem_euclid(height) } else { row.clamp(0, height - 1) };
            values.copy_from_slice(&self.row(within as u32));
        }
        Band { texels: Cow::Owned(texels), first_row: rows.start }
    }
}

impl Band<'_> {
    /// Like [`Texels::cut`] of the level.
    pub fn cut(&self, corner: UVec2, size: UVec2, margin: u32, repeats: [bool; 2]) -> Texels {
        self.texels.cut(corner.with_y((corner.y as i32 - self.first_row) as u32), size, margin, repeats)
    }
}
