//! Where an asset's bytes come from.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;

use crate::error::{Result, ensure};

/// A read of a [`Source`] that is under way. Dropping it gives it up.
pub type Reading<'a> = Pin<Box<dyn Future<Output = io::Result<Vec<u8>>> + Send + 'a>>;

/// The bytes of a `.scree` file, wherever they are kept. [`Asset::from_source`](super::Asset::from_source) opens one.
///
/// A renderer asks for many ranges at once, and polls their futures on a thread of its own, or in a browser between frames,
/// so no frame waits for them. They may finish in any order, and one that no view wants any more is dropped.
///
/// A read that fails is tried again, unless a local one has met the data's end. One that is not local
/// has failed after 30 seconds, and one more for each 16 KiB.
pub trait Source: Send + Sync + 'static {
    /// How many bytes there are.
    fn length(&self) -> u64;

    /// Starts to read a range, which lies within the length.
    fn read(&self, range: Range<u64>) -> Reading<'_>;

    /// What messages call it.
    fn name(&self) -> Option<&Path> {
        None
    }

    /// Whether its reads are as quick as a disk's. [`Renderer::add_asset`](crate::Renderer::add_asset) then waits for the
    /// asset's roots, so that it shows in the very next frame.
    fn is_local(&self) -> bool {
        false
    }
}

impl Source for Vec<u8> {
    fn length(&self) -> u64 {
        self.len() as u64
    }

    fn read(&self, range: Range<u64>) -> Reading<'_> {
        let bytes = self.get(range.start as usize..range.end as usize);
        Box::pin(async move { bytes.map(<[u8]>::to_vec).ok_or_else(|| io::ErrorKind::UnexpectedEof.into()) })
    }

    fn is_local(&self) -> bool {
        true
    }
}

/// Bytes that have been read from another source. If that is not local, they too are decoded a little at a time.
pub(super) struct Excerpt {
    pub bytes: Vec<u8>,
    pub name: PathBuf,
    pub is_local: bool,
}

impl Source for Excerpt {
    fn length(&self) -> u64 {
        self.bytes.length()
    }

    fn read(&self, range: Range<u64>) -> Reading<'_> {
        Source::read(&self.bytes, range)
    }

    fn name(&self) -> Option<&Path> {
        Some(&self.name)
    }

    fn is_local(&self) -> bool {
        self.is_local
    }
}

/// A range of another [`Source`], such as one uncompressed entry of a host's archive.
pub struct SourceRange {
    whole: Arc<dyn Source>,
    range: Range<u64>,
}

impl SourceRange {
    /// It is an error if the range does not lie within `whole`.
    pub fn new(whole: Arc<dyn Source>, range: Range<u64>) -> Result<Self> {
        let length = whole.length();
        ensure!(range.start <= range.end && range.end <= length, "the range {range:?} is not within {length} bytes");
        Ok(Self { whole, range })
    }
}

impl Source for SourceRange {
    fn length(&self) -> u64 {
        self.range.end - self.range.start
    }

    fn read(&self, range: Range<u64>) -> Reading<'_> {
        self.whole.read(self.range.start + range.start..self.range.start + range.end)
    }

    fn name(&self) -> Option<&Path> {
        self.whole.name()
    }

    fn is_local(&self) -> bool {
        self.whole.is_local()
    }
}

impl std::fmt::Debug for SourceRange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("SourceRange").field("of", &self.name()).field("range", &self.range).finish()
    }
}
