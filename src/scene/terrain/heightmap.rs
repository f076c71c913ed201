//! A grid of 16-bit heights.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::UVec2;
use image::{ImageBuffer, ImageFormat, ImageReader, Luma};

use crate::error::{Error, Fault, Result, ensure, fault};
use crate::files;
use crate::task::guarded;

const LONGEST_SIDE: u32 = 16_385;

/// Heights from 0 to 65,535, in columns along x and rows along z. Clones share the rows that they have in common.
#[derive(Clone)]
pub struct Heightmap {
    rows: Arc<Vec<Arc<[u16]>>>,
    /// By row, what brushes have added that is less than half a step. It is not drawn, compared or saved. Without it, the
    /// small dabs of a slow stroke would each round to nothing.
    remainders: Arc<BTreeMap<u32, Arc<[f32]>>>,
    /// Where it was read from, for as long as it is unchanged.
    pub(in crate::scene) file: Option<PathBuf>,
}

/// The samples from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scene) struct Region {
    pub first: UVec2,
    pub last: UVec2,
}

impl Region {
    pub fn samples(self) -> impl Iterator<Item = UVec2> {
        (self.first.y..=self.last.y).flat_map(move |y| (self.first.x..=self.last.x).map(move |x| UVec2::new(x, y)))
    }

    /// With the samples around it, within a map of this size.
    pub fn grown(self, size: UVec2) -> Self {
        Self { first: self.first.saturating_sub(UVec2::ONE), last: (self.last + 1).min(size - 1) }
    }
}

impl Heightmap {
    /// Asks `height` for each column and row. Each side has from 2 to 16,385 samples.
    pub fn from_fn(size: UVec2, mut height: impl FnMut(UVec2) -> u16) -> Result<Self> {
        check_size(size)?;
        let rows = (0..size.y).map(|y| (0..size.x).map(|x| height(UVec2::new(x, y))).collect());
        Ok(Self { rows: Arc::new(rows.collect()), remainders: Arc::default(), file: None })
    }

    /// Reads a grey PNG or TIFF, or a square `.r16` or `.raw` file of little-endian values. Eight bits are scaled to sixteen.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, bytes) = (path.as_ref(), files::read(path.as_ref())?);
        let is_raw =
            path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("r16") || kind.eq_ignore_ascii_case("raw"));
        let read = guarded(|| if is_raw { Self::from_raw(&bytes) } else { Self::from_image(&bytes) });
        read.map(|map| Self { file: Some(path.to_owned()), ..map }).map_err(|error| fault!("{error}").in_file(path))
    }

    fn from_raw(bytes: &[u8]) -> Result<Self> {
        let side = (bytes.len() / 2).isqrt();
        ensure!(2 * side * side == bytes.len(), "its {} bytes are no square of 16-bit values", bytes.len());
        Self::from_fn(UVec2::splat(side as u32), |at| {
            u16::from_le_bytes(bytes.as_chunks().0[at.y as usize * side + at.x as usize])
        })
    }

    fn from_image(bytes: &[u8]) -> Result<Self> {
        let broken = |error: image::ImageError| Error::Invalid(error.to_string());
        let format = image::guess_format(bytes)
            .map_err(|_| fault!("it is no PNG or TIFF, and its name does not end in .r16"))?;
        let reader = || ImageReader::with_format(Cursor::new(bytes), format);
        check_size(reader().into_dimensions().map_err(broken)?.into())?;
        let (mut reader, mut limits) = (reader(), image::Limits::default());
        limits.max_alloc = Some(9 * u64::from(LONGEST_SIDE).pow(2));
        reader.limits(limits);
        let image = reader.decode().map_err(broken)?;
        ensure!(
            image.color().bits_per_pixel() <= 16 * u16::from(image.color().channel_count()),
            "it holds floats, and not 16-bit values"
        );
        let grey = image.into_luma16();
        Self::from_fn(grey.dimensions().into(), |at| grey.get_pixel(at.x, at.y).0[0])
    }

    /// Its columns and rows.
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.rows[0].len() as u32, self.rows.len() as u32)
    }

    /// The height at a column and a row, or at the nearest that it has.
    pub fn get(&self, at: UVec2) -> u16 {
        let at = at.min(self.size() - 1);
        self.rows[at.y as usize][at.x as usize]
    }

    /// Changes one height. Beyond its edge, nothing changes.
    pub fn set(&mut self, at: UVec2, height: u16) {
        if at.cmplt(self.size()).all() && self.get(at) != height {
            Arc::make_mut(&mut Arc::make_mut(&mut self.rows)[at.y as usize])[at.x as usize] = height;
            self.file = None;
        }
    }

    /// Adds any part of a step to a height, which stops at the ends of its range.
    pub(super) fn raise(&mut self, at: UVec2, steps: f64) {
        let (height, columns) = (f64::from(self.get(at)), self.size().x as usize);
        let row = Arc::make_mut(&mut self.remainders).entry(at.y).or_insert_with(|| vec![0.0; columns].into());
        let remainder = &mut Arc::make_mut(row)[at.x as usize];
        let exact = (height + f64::from(*remainder) + steps).clamp(0.0, u16::MAX.into());
        *remainder = (exact - exact.round()) as f32;
        self.set(at, exact.round() as u16);
    }

    pub(super) fn lowest_and_highest(&self) -> [u16; 2] {
        self.rows
            .iter()
            .flat_map(|row| row.iter())
            .fold([u16::MAX, 0], |[low, high], &height| [low.min(height), high.max(height)])
    }

    /// Whether any height in a region is another there. Both must be of one size.
    pub(super) fn differs(&self, other: &Self, Region { first, last }: Region) -> bool {
        let columns = first.x as usize..last.x as usize + 1;
        let mut rows = (first.y..=last.y).map(|y| (&self.rows[y as usize], &other.rows[y as usize]));
        rows.any(|(a, b)| !Arc::ptr_eq(a, b) && a[columns.clone()] != b[columns.clone()])
    }

    pub(in crate::scene) fn to_png(&self) -> Result<Vec<u8>, Fault> {
        let (size, mut encoded) = (self.size(), Cursor::new(Vec::new()));
        let image = ImageBuffer::from_fn(size.x, size.y, |x, y| Luma([self.get(UVec2::new(x, y))]));
        image.write_to(&mut encoded, ImageFormat::Png).map_err(|error| fault!("{error}"))?;
        Ok(encoded.into_inner())
    }
}

fn check_size(size: UVec2) -> Result<()> {
    ensure!(
        size.min_element() >= 2 && size.max_element() <= LONGEST_SIDE,
        "the heightmap is {}x{}; each side must be from 2 to {LONGEST_SIDE}",
        size.x,
        size.y
    );
    Ok(())
}

impl PartialEq for Heightmap {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rows, &other.rows)
            || self.size() == other.size() && !self.differs(other, Region { first: UVec2::ZERO, last: self.size() - 1 })
    }
}

impl std::fmt::Debug for Heightmap {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Heightmap").field("size", &self.size()).finish_non_exhaustive()
    }
}
